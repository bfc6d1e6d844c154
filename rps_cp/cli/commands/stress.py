"""Find a small input on which a solution or a model is wrong, and give a judge's verdict."""

import os
import sys
from argparse import ArgumentParser, Namespace
from functools import partial

from rps_cp.cli.parsing import FORCE_HELP, positive_int, positive_number
from rps_cp.cli.remarks import (
    DISAGREEMENT,
    LIMIT,
    BadInputs,
    print_error,
    show_status,
)
from rps_cp.errors import InputError
from rps_cp.files.reading import OnBadFile, refuse
from rps_cp.files.writing import check_folder
from rps_cp.messages import plural, printable
from rps_cp.strategies.base import Strategy
from rps_cp.strategies.catalogue import find_strategy
from rps_cp.stress import wording
from rps_cp.stress.api import refuse_beyond_judge, stress_test
from rps_cp.stress.findings import Counterexample, InputsMade, OwnTest, SeedChosen, StressProgress
from rps_cp.stress.problems import MATCH, ROUNDS, Input, Problem
from rps_cp.stress.testing import PROGRESS_STEP, total_inputs

EXAMPLES = """
  rps-cp stress sol.cpp
  rps-cp stress Main.java samples.txt --runs 0
  rps-cp stress --rounds sol.py
  rps-cp stress "cmd:pypy3 sol.py" --time-limit 8
  rps-cp stress ./mine.py examples/hardest.in --seed 7"""
_PLAIN_LINES = 5


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("strategy", metavar="SOLUTION", help="a .c, .cpp, .java, .py or .js file, or any STRATEGY")
    add("files", nargs="*", metavar="FILE", help="your own tests, or a folder; they go first")
    add("--rounds", action="store_true", help="it solves the rounds problem, not the match")
    runs = "inputs to run (default: as many as fit into a minute); with 0, only your own tests"
    add("--runs", type=_count, metavar="R", help=runs)
    add("--seed", type=int, metavar="S", help="make an earlier run's inputs (default: a new seed)")
    seconds = "CPU seconds a run (default: 2, or 1 for rounds, and an allowance for the language)"
    add("--time-limit", type=positive_number, metavar="S", help=seconds)
    add("-o", "--output", default="counterexamples", metavar="DIR", help="default: %(default)s")
    add("--force", action="store_true", help=FORCE_HELP)


def main(args: Namespace) -> int:
    if args.runs == 0 and not args.files:
        raise InputError("--runs 0 runs only your own tests, so give a FILE")
    if args.runs != 0:
        check_folder(args.output)
    strategy = find_strategy(args.strategy)
    problem = ROUNDS if args.rounds else MATCH
    bad_inputs = BadInputs()
    own, misstated = _own_tests(args.files, problem, strategy, bad_inputs.report)
    findings = stress_test(
        strategy,
        own,
        runs=args.runs,
        seed=args.seed,
        time_limit=args.time_limit,
        rounds=args.rounds,
        on_progress=partial(_print_progress, args, problem, misstated),
    )
    show_status("")
    if not findings.tried:
        return print_error(f"{strategy.label} declined every input", LIMIT)
    if findings.causes:
        print("", *findings.causes, sep="\n")
    notes = dict(findings.notes)
    if misstated:
        notes["tests"] = f"the stated answer is wrong in {plural(len(misstated), 'test')} of yours"
    if findings.faults and args.runs == 0:
        notes["next"] = "without --runs 0, stress shrinks a failing test and explains it"
    print(f"\n{wording.describe_verdict(findings._replace(notes=notes), problem)}")
    return DISAGREEMENT if findings.faults or misstated else bad_inputs.status


def _count(text: str) -> int:
    return 0 if text == "0" else min(positive_int(text), sys.maxsize)


def _own_tests(
    paths: list[str], problem: Problem, strategy: Strategy, on_bad_file: OnBadFile
) -> tuple[list[tuple[str, Input]], list[str]]:
    """Return the named inputs, and a line for each whose stated answer is not the true one."""
    tests, misstated = [], []
    for path in paths:
        for name, given, stated in problem.read(path, warn=print_error, on_bad_file=on_bad_file):
            try:
                refuse_beyond_judge(strategy, name, given)
            except InputError as error:
                (on_bad_file if os.path.isdir(path) else refuse)(error)
            else:
                tests.append((name, given))
                misstated.append(problem.misstatement(name, given, stated))
    return tests, list(filter(None, misstated))


def _print_progress(
    args: Namespace, problem: Problem, misstated: list[str], progress: StressProgress
) -> None:
    """Print each counterexample as it is found, and the count of inputs on standard error."""
    total = total_inputs(args.runs)
    plain_step = max(1, total // PROGRESS_STEP // _PLAIN_LINES) * PROGRESS_STEP
    show_status(f"[{progress.inputs_made}/{total}]" if isinstance(progress, InputsMade) else "")
    match progress:
        case SeedChosen(seed):
            if total:
                print(
                    f"seed {seed} (--seed {seed} --runs {total} runs the same inputs)", flush=True
                )
            for line in misstated:
                print(printable(line))
        case InputsMade(done) if not sys.stderr.isatty() and done % plain_step == 0:
            print(f"[{done}/{total}]", file=sys.stderr, flush=True)
        case OwnTest(name, trial) if not total or trial.is_declined:
            print(wording.describe_own_test(name, trial), flush=True)
        case str():
            print(f"\n{progress}", flush=True)
        case Counterexample():
            folder = args.output if total else None
            text = wording.save_and_describe(progress, problem, folder, args.force)
            print(f"\n{text}", flush=True)
