"""Answer plain rock-paper-scissors rounds: print Player1, Player2 or Tie for each."""

import sys
from argparse import ArgumentParser, Namespace

from rps_cp.answering.rounds import misstatement
from rps_cp.cli.remarks import (
    DISAGREEMENT,
    BadInputs,
    files_or_standard_input,
    most_severe,
    print_error,
)
from rps_cp.errors import InputError
from rps_cp.formats.rounds import WINNERS_READER
from rps_cp.messages import printable

EXAMPLES = """
  rps-cp rounds examples/rounds.in
  echo Rock Paper | rps-cp rounds"""
_ROUNDS_A_WRITE = 8192


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="*", metavar="FILE", help="inputs, or a folder; default: standard input")
    add("--strict", action="store_true", help="accept only what the judge could give")


def main(args: Namespace) -> int:
    paths, statuses, bad_inputs = files_or_standard_input(args.files), [], BadInputs()
    for path in paths:
        try:
            tests = WINNERS_READER.read_path(path, args.strict, print_error, bad_inputs.report)
        except InputError as error:
            bad_inputs.report(error)
            continue
        for name, winners, stated in tests:
            prefix = "" if [name] == paths else f"{printable(name)}: "
            _print_winners(winners, prefix)
            if remark := misstatement(stated, winners):
                statuses.append(print_error(prefix + remark, DISAGREEMENT))
    return most_severe([*statuses, bad_inputs.status])


def _print_winners(winners: list[str], prefix: str) -> None:
    for start in range(0, len(winners), _ROUNDS_A_WRITE):
        lines = f"\n{prefix}".join(winners[start : start + _ROUNDS_A_WRITE])
        sys.stdout.write(f"{prefix}{lines}\n")
    sys.stdout.flush()  # so that a remark on standard error comes after its answers
