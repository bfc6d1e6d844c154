"""Read the instances of the match that a FILE argument names, with their stated answers."""

from typing import NamedTuple

from rps_cp.errors import InputError
from rps_cp.files.reading import OnBadFile, refuse
from rps_cp.formats.input_files import InputFile, read_tests, read_tests_in_file
from rps_cp.formats.lines import Warn
from rps_cp.formats.pasted_match import MatchFormat
from rps_cp.game.instance import Instance
from rps_cp.result import Verdict


class NamedInstance(NamedTuple):
    """A `NamedTest` of the match, whose input is called `instance`."""

    name: str
    instance: Instance
    answer: Verdict | None = None


def read_inputs(
    path: str, strict: bool = False, warn: Warn | None = None, on_bad_file: OnBadFile = refuse
) -> list[NamedInstance]:
    """Return all the instances in a file, in standard input for "-", or under a folder."""
    tests = read_tests(path, MatchFormat(), strict, warn, on_bad_file)
    return [NamedInstance(*test) for test in tests]


def read_file(
    file: InputFile, strict: bool = False, warn: Warn | None = None
) -> list[NamedInstance]:
    """Return the instances in one file. If `strict`, accept only what the judge could give."""
    return [NamedInstance(*test) for test in read_tests_in_file(file, MatchFormat(), strict, warn)]


def read_one_instance(path: str, warn: Warn, if_several: str = "give a file with one") -> Instance:
    """Return the instance in a file, for a command that takes only one."""
    first, *others = read_file(InputFile(path), warn=warn)
    if others:
        raise InputError(f"{path} holds {len(others) + 1} instances, so {if_several}")
    return first.instance
