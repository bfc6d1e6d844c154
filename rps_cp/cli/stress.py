"""Hunt for a small input, valid on the judge, on which a program or a model file is wrong."""

from argparse import ArgumentParser, Namespace
from random import randrange

from rps_cp.cli.common import (
    DISAGREEMENT,
    LIMIT,
    OK,
    STRATEGY_HELP,
    complain,
    positive_int,
    positive_number,
)
from rps_cp.cli.display import progress
from rps_cp.errors import InputError
from rps_cp.formats.files import check_folder
from rps_cp.formats.match import read_instance
from rps_cp.game.instance import Instance, judge_breaches
from rps_cp.lab.bench.provenance import provenance
from rps_cp.lab.stress.hunt import DEFAULT_RUNS, hunt
from rps_cp.lab.stress.trial import Subject
from rps_cp.lab.stress.writeup import describe_suspects, save_and_describe
from rps_cp.process.runner import Runner
from rps_cp.solving.catalogue import resolve

EXAMPLES = """
  rps-cp stress cmd:./a.out
  rps-cp stress 'cmd:python3 examples/never_loses.py' --time-limit 8
  rps-cp stress ./mine.py examples/hardest.in --seed 7"""
_PLAIN_LINES = 5


def arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("strategy", metavar="STRATEGY", help=STRATEGY_HELP)
    add("files", nargs="*", metavar="FILE", help="your own inputs, which are tried first")
    add("--runs", type=positive_int, default=DEFAULT_RUNS, metavar="R", help="default: %(default)s")
    add("--seed", type=int, metavar="S", help="repeat an earlier run (default: a new seed)")
    add("--time-limit", type=positive_number, default=2.0, metavar="S", help="a run (default: 2)")
    add("-o", "--output", default="counterexamples", metavar="DIR", help="default: %(default)s")


def main(args: Namespace) -> int:
    strategy, own_inputs = resolve(args.strategy), list(map(_judge_input, args.files))
    check_folder(args.output)
    seed = randrange(10**6) if args.seed is None else args.seed
    total = len(own_inputs) + args.runs
    with Runner() as runner:
        provenance(strategy, runner)  # a strategy that cannot start is a usage error, not a finding
        print(f"seed {seed} (--seed {seed} repeats this run)", flush=True)
        subject = Subject(strategy, args.time_limit, runner)
        with progress(total, plain_every=max(1, total // _PLAIN_LINES)) as step:
            findings = hunt(subject, own_inputs, args.runs, seed, step)
    for failure in findings.failures:
        print(f"\n{save_and_describe(failure, args.output)}")
    if findings.suspects is not None:
        print(f"\n{describe_suspects(findings.suspects, len(subject.answers))}")
        return DISAGREEMENT
    skipped = f"; skipped {findings.skipped} as too slow or too large" * bool(findings.skipped)
    if findings.failures:
        print(f"\nTried {findings.tried} inputs{skipped}.")
        return DISAGREEMENT
    if not findings.tried:
        return complain(f"{strategy.label} declined every input", LIMIT)
    print(f"No wrong answer on {findings.tried} inputs{skipped}.")
    return OK


def _judge_input(path: str) -> Instance:
    instance = read_instance(path)
    for breach in judge_breaches(instance.matrix, instance.wins_needed):
        raise InputError(f"{path}: {breach}; stress only uses inputs that the judge could give")
    return instance
