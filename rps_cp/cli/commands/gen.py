"""Write instances of the families ring, upsets, random, cyclic, ladder, pigeonhole, keys, sparse.

A FAMILY may also be a FILE.py of your own. Options follow as in sparse:density=3 or ring:beaters=2.
One instance goes to standard output; a sweep goes to -o DIR, as FAMILY-kK-nN-sSEED.in.
--suite standard writes the standard suite: a fixed set of hard instances, with their answers."""

import sys
from argparse import ArgumentParser, Namespace

from rps_cp.cli.parsing import FORCE_HELP, positive_int
from rps_cp.cli.remarks import OK
from rps_cp.errors import InputError
from rps_cp.formats.match import format_instance
from rps_cp.lab.families.catalogue import find_family
from rps_cp.lab.families.suites import MANIFESTS, write_named_suite
from rps_cp.lab.families.sweeps import write_sweep
from rps_cp.options.labels import expand_alternatives

EXAMPLES = """
  rps-cp gen keys -k 20 | rps-cp solve -s matching
  rps-cp gen keys ladder -k 4,8,12 --count 5 -o sweep
  rps-cp gen ring -k 30 -n 33,36,39,42,45 --count 10 -o threshold
  rps-cp gen "sparse:density=2|3|4" ./mine.py -k 20 -o sweep
  rps-cp gen --suite standard -o standard"""


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("families", nargs="*", metavar="FAMILY")
    add("-k", type=_whole_numbers, metavar="K[,K...]", help="wins needed")
    add("-n", type=_whole_numbers, metavar="N[,N...]", help="hands (default: the family's own)")
    add("--seed", type=int, metavar="S", help="the first seed (default: 0)")
    add("--count", type=positive_int, metavar="C", help="seeds for each size")
    add("--suite", metavar="NAME", help="write this suite instead of a FAMILY: standard")
    add("-o", "--output", metavar="DIR", help="the folder to write to")
    add("--force", action="store_true", help=FORCE_HELP)


def main(args: Namespace) -> int:
    if args.suite is None:
        _write_families(args)
    else:
        _write_suite(args)
    return OK


def _write_families(args: Namespace) -> None:
    if not args.families:
        raise InputError("name a FAMILY, or write --suite standard (see rps-cp gen --help)")
    if args.families[0] in MANIFESTS:
        raise InputError(f"{args.families[0]} is no family; write --suite {args.families[0]}")
    if not args.k:
        raise InputError("a FAMILY needs -k, the wins needed (see rps-cp gen --help)")
    families, hands = list(map(find_family, expand_alternatives(args.families))), args.n or [None]
    first_seed, count = args.seed or 0, args.count or 1
    if args.output:
        seeds = range(first_seed, first_seed + count)
        for path in write_sweep(args.output, families, args.k, hands, seeds, args.force):
            print(path)
    elif len(families) * len(args.k) * len(hands) * count > 1:
        raise InputError("several instances need a folder: add -o DIR")
    else:
        instance = families[0].instance(args.k[0], hands[0], first_seed)
        sys.stdout.buffer.write(format_instance(instance).encode())


def _write_suite(args: Namespace) -> None:
    choices = {
        "FAMILY": args.families or None,
        "-k": args.k,
        "-n": args.n,
        "--seed": args.seed,
        "--count": args.count,
    }
    if given := [name for name, value in choices.items() if value is not None]:
        raise InputError(f"a suite has fixed instances, so --suite takes no {' or '.join(given)}")
    if not args.output:
        raise InputError("a suite needs a folder: add -o DIR")
    for path in write_named_suite(args.suite, args.output, args.force):
        print(path)


def _whole_numbers(text: str) -> list[int]:
    return list(dict.fromkeys(map(positive_int, text.split(","))))
