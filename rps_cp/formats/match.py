"""The input format of the match: N and K, the matrix, and the two scripts."""

import os

from rps_cp.arguments import require_path, require_text
from rps_cp.errors import InputError
from rps_cp.files.folders import InputFile
from rps_cp.formats.input_files import NamedTest
from rps_cp.formats.match_lines import MatchReader
from rps_cp.formats.strict import match_faults
from rps_cp.game.instance import Instance, require_instance
from rps_cp.messages import Warn, spaced
from rps_cp.result import Verdict

MatchTest = NamedTest[Instance, Verdict]
MATCH_READER = MatchReader(match_faults)


def parse_instance(text: str) -> Instance:
    r"""Read one instance from a string.

    Args:
        text: N and K, the N rows of the matrix, Kyunghee's script and Minho's. Any text around
            them is passed over, as the commands do.

    Returns:
        The validated `Instance`.

    Raises:
        InputError: The text does not hold one instance. The message names line and cause.

    Example:
        >>> import rps_cp
        >>> text = "2 1\n1 2\n0 1\n" + "2 " * 20 + "\n" + "1 " * 20
        >>> rps_cp.parse_instance(text).matrix
        ((1, 2), (0, 1))
    """
    return MATCH_READER.parse_one(require_text(text, "the match"))


def read_instance(path: str | os.PathLike[str]) -> Instance:
    """Read one instance from a file, which may be in any usual encoding.

    Args:
        path: The name of the file, or "-" for standard input.

    Returns:
        The validated `Instance`.

    Raises:
        InputError: The file cannot be read, or does not hold one instance. The message names
            the file, the line and the cause.

    Example:
        >>> import rps_cp
        >>> instance = rps_cp.read_instance("examples/hardest.in")
        >>> instance.hand_count, instance.wins_needed
        (9, 6)
    """
    return read_one_instance(require_path(path, "the file name"))


def read_one_instance(
    path: str, warn: Warn | None = None, if_several: str = "give a file with one"
) -> Instance:
    """Return the instance in a file, for a command that takes only one."""
    first, *others = MATCH_READER.read_file(InputFile(path), warn=warn)
    if others:
        raise InputError(f"{path} holds {len(others) + 1} instances, so {if_several}")
    return first.instance


def format_instance(instance: Instance) -> str:
    """Write an instance as the judge would.

    Args:
        instance: The match.

    Returns:
        Its text, with a line for N and K, one for each row of the matrix, and one for each script.

    Raises:
        InputError: The argument is not an `Instance`.

    Example:
        >>> import rps_cp
        >>> instance = rps_cp.Instance([[1, 2], [0, 1]], 1, [2] * 20, [1] * 20)
        >>> rps_cp.format_instance(instance).splitlines()[:3]
        ['2 1', '1 2', '0 1']
    """
    require_instance(instance)
    header = instance.hand_count, instance.wins_needed
    rows = [header, *instance.matrix, instance.kyunghee, instance.minho]
    return "".join(f"{spaced(row)}\n" for row in rows)
