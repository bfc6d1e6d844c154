"""Show a play game by game: who met whom, with which hands, who won and why, and the score."""

from argparse import ArgumentParser, Namespace

from rps_cp.cli.remarks import OK, print_error
from rps_cp.errors import InputError
from rps_cp.formats.lines import is_number, split_values
from rps_cp.formats.match import read_one_instance
from rps_cp.game.instance import Instance, Play
from rps_cp.game.referee import replay
from rps_cp.messages import quoted

EXAMPLES = """
  rps-cp replay examples/must-lose-a-game.in 3 1 2"""


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a match; - is standard input")
    parser.add_argument("hands", nargs="+", metavar="HAND", help="Jiwoo's hands, in order")


def main(args: Namespace) -> int:
    instance = read_one_instance(args.file, print_error)
    print(replay(instance, parse_play(instance, args.hands)))
    return OK


def parse_play(instance: Instance, words: list[str]) -> Play:
    """Read the hands on a command line, and refuse any that the instance does not have."""
    hands = split_values(" ".join(words))
    for hand in hands:
        if not is_number(hand) or int(hand) not in instance.hands:
            raise InputError(f"no hand {quoted(hand)}: the hands are 1 to {instance.hand_count}")
    return tuple(map(int, hands))
