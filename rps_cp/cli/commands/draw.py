"""Draw the grid of a match, with a winning play, the nearest miss, or the play that you give."""

import os
from argparse import ArgumentParser, Namespace

from rps_cp.cli.commands.replay import parse_play
from rps_cp.cli.parsing import FORCE_HELP, positive_number
from rps_cp.cli.remarks import LIMIT, OK, counting_seconds, print_error
from rps_cp.errors import InputError, TimeLimitError
from rps_cp.files.writing import Output
from rps_cp.formats.match import read_one_instance
from rps_cp.lab.drawing import DEFAULT_SECONDS, PICTURES, SizeLimitError, draw

EXAMPLES = """
  rps-cp draw examples/four-hands.in -o grid.svg
  rps-cp draw examples/must-lose-a-game.in 3 1 2 -o play.png"""


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="a match; - is standard input")
    add("hands", nargs="*", default=[], metavar="HAND", help="Jiwoo's hands (default: solve it)")
    add("-o", "--output", required=True, metavar="OUT", help="a .svg, .pdf or .png file")
    add(
        "--time-limit",
        type=positive_number,
        default=DEFAULT_SECONDS,
        metavar="S",
        help="seconds for solving (default: %(default)g)",
    )
    add(
        "--figure-width",
        type=positive_number,
        metavar="INCHES",
        help="a narrow picture has fewer labels (default: 9 or more)",
    )
    add("--force", action="store_true", help=FORCE_HELP)


def main(args: Namespace) -> int:
    file_format = os.path.splitext(args.output)[1][1:].lower()
    if file_format not in PICTURES:
        raise InputError(f"{args.output}: the name of a picture must end in .svg, .pdf or .png")
    output = Output(args.output, args.force)
    output.check()
    instance = read_one_instance(args.file, print_error)
    hands = parse_play(instance, args.hands) if args.hands else None
    try:
        with counting_seconds("drawing"):
            picture = draw(instance, hands, args.time_limit, args.figure_width)
            content = picture.as_bytes(file_format)
    except TimeLimitError as error:
        return print_error(f"{error}; raise --time-limit, or give a play", LIMIT)
    except SizeLimitError as error:
        return print_error(error, LIMIT)
    output.write(content)
    return OK
