"""Read the inputs of the rounds problem that a FILE argument names, with their stated answers."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from rps_cp.errors import InputError
from rps_cp.files.reading import OnBadFile, decode, open_input, refuse
from rps_cp.formats.lines import Warn
from rps_cp.formats.rounds import Rounds, Winners, hands_of, read_if_plain, winner_of

if TYPE_CHECKING:
    from rps_cp.formats.input_files import NamedTest


def read_winners(
    path: str, strict: bool = False, warn: Warn | None = None, on_bad_file: OnBadFile = refuse
) -> Sequence[tuple[str, list[str], Winners | None]]:
    """Return the name, the true winners and the stated ones of each test under a path.

    A plain input is answered before the readers of pasted tests are loaded, which would add a
    tenth to the time of a small run.
    """
    if not strict and (path == "-" or not os.path.isdir(path)):
        with open_input(path) as stream:
            text = decode(stream)
            if (winners := read_if_plain(text, winner_of)) is not None:
                return [(path, winners, None)]
            from rps_cp.formats.input_files import read_tests_in_text
            from rps_cp.formats.pasted_rounds import RoundsFormat

            return read_tests_in_text(text, path, RoundsFormat(winner_of), warn)
    from rps_cp.formats.input_files import read_tests
    from rps_cp.formats.pasted_rounds import RoundsFormat

    return read_tests(path, RoundsFormat(winner_of), strict, warn, on_bad_file)


def read_judge_rounds(
    path: str, warn: Warn | None = None, on_bad_file: OnBadFile = refuse
) -> "list[NamedTest[Rounds, Winners]]":
    """Return the tests under a path with their hands. Refuse a size that the judge never gives."""
    from rps_cp.formats.input_files import NamedTest, read_tests
    from rps_cp.formats.pasted_rounds import RoundsFormat
    from rps_cp.game.judge import JUDGE_ROUNDS

    tests = []
    for name, rounds, answer in read_tests(path, RoundsFormat(hands_of), False, warn, on_bad_file):
        if 1 <= len(rounds) <= JUDGE_ROUNDS:
            tests.append(NamedTest(name, tuple(rounds), answer))
        else:
            error = InputError(f"{name}: the judge gives 1 to {JUDGE_ROUNDS} rounds")
            (on_bad_file if os.path.isdir(path) else refuse)(error)
    return tests


def misstatement(stated: Winners | None, true: Sequence[str]) -> str:
    """Return a sentence on the first round whose stated answer is wrong, or an empty string."""
    if stated is None:
        return ""
    wrong = [index for index, winner in enumerate(true) if stated[index] != winner]
    if not wrong:
        return ""
    first = wrong[0]
    others = f" ({len(wrong):,} of the {len(true):,} are wrong)" if len(wrong) > 1 else ""
    claim = f"the stated answer of round {first + 1} is {stated[first]}"
    return f"{claim}, but the true one is {true[first]}{others}"
