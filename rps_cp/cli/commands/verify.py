"""Check a proof that Jiwoo cannot win, by the rules of the match alone.

Exit status: 0 if it proves the NO, 1 if it does not, 2 if it cannot be read."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from rps_cp.cli.remarks import DISAGREEMENT, OK, print_error, show_status
from rps_cp.errors import InputError
from rps_cp.formats.match import read_one_instance
from rps_cp.proofs.api import verify

EXAMPLES = """
  rps-cp solve examples/hardest.in --proof no.json
  rps-cp verify examples/hardest.in no.json
  rps-cp solve examples/hardest.in --explain --json | rps-cp verify examples/hardest.in -"""


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="a match; - is standard input")
    add("proof", metavar="PROOF", help="from solve --proof, or from solve --explain --json")


def main(args: Namespace) -> int:
    if args.file == args.proof == "-":
        raise InputError("only one of FILE and PROOF can be standard input")
    instance = read_one_instance(args.file, print_error)
    try:
        proved, fault = verify(instance, Path(args.proof), progress=_show_progress)
    finally:
        show_status()
    if not proved:
        return print_error(f"not proved: {fault}", DISAGREEMENT)
    print("Verified: Jiwoo cannot win.")
    return OK


def _show_progress(done: int, total: int) -> None:
    show_status(f"checking {total:,} steps: {100 * done // total:3}%")
