"""Write instances of the families random, cyclic, ladder, pigeonhole, keys and sparse.

One instance goes to standard output; a sweep goes to -o DIR, as FAMILY-kK-nN-sSEED.in."""

import sys
from argparse import ArgumentParser, Namespace
from itertools import product

from rps_cp.cli.common import OK, positive_int
from rps_cp.errors import InputError
from rps_cp.formats.files import make_folder
from rps_cp.formats.match import format_instance
from rps_cp.lab.families import generate, write_instance

EXAMPLES = """
  rps-cp gen keys -k 20 | rps-cp solve -s matching
  rps-cp gen keys ladder -k 4,8,12 --count 5 -o sweep"""


def arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("families", nargs="+", metavar="FAMILY")
    add("-k", type=_whole_numbers, required=True, metavar="K[,K...]", help="wins needed")
    add("-n", type=positive_int, help="number of hands (default: the family's own)")
    add("--seed", type=int, default=0, metavar="S", help="the first seed (default: 0)")
    add("--count", type=positive_int, default=1, metavar="C", help="seeds for each size")
    add("-o", "--output", metavar="DIR", help="the folder to write to")


def main(args: Namespace) -> int:
    sizes = list(dict.fromkeys(product(args.families, args.k)))
    for family, wins_needed in sizes:  # refuse a bad size before any file is written
        instance = generate(family, wins_needed, args.n, args.seed)
    if not args.output:
        if len(sizes) * args.count > 1:
            raise InputError("several instances need a folder: add -o DIR")
        sys.stdout.buffer.write(format_instance(instance).encode())
        return OK
    make_folder(args.output)
    for (family, wins_needed), seed in product(sizes, range(args.seed, args.seed + args.count)):
        print(write_instance(args.output, family, wins_needed, args.n, seed))
    return OK


def _whole_numbers(text: str) -> list[int]:
    return list(map(positive_int, text.split(",")))
