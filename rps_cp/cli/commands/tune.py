"""Find a strategy's fastest setting on half of the instances, and test it on the other half.

It varies each Boolean and Literal option of the model, and a few options of its engine. In the
label, NAME=1|2|3 lists an option's values, and NAME=1 holds it fixed. The one line on standard
output is the label to use."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Mapping
from textwrap import shorten

from rps_cp.answering.steps import require_seed
from rps_cp.cli.display import progress, warn
from rps_cp.cli.parsing import FORCE_HELP, STRATEGY_HELP, positive_int, positive_number
from rps_cp.cli.remarks import DISAGREEMENT, FAILURE, LIMIT, OK, BadInputs, most_severe, print_error
from rps_cp.lab.bench.instances import read_instances
from rps_cp.lab.bench.loop import DEFAULT_MEGABYTES, DEFAULT_SECONDS, BenchOptions
from rps_cp.lab.tuning.procedure import DEFAULT_BUDGET, Tuning, TuningInterrupted, tune_strategy
from rps_cp.messages import plural
from rps_cp.options.labels import parse_options, split_label
from rps_cp.strategies.catalogue import find_strategy

EXAMPLES = """
  rps-cp tune sweep -s ./mine.py
  rps-cp tune sweep -s "./mine.py:window=0|4|7,lp=0" --budget 60 --jobs 2 -o tuned.jsonl"""
_MOST_NAMED, _LONGEST_LIST, _PLAIN_LINES = 3, 500, 10


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="+", metavar="PATH", help="twelve or more instances, or folders of them")
    add("-s", "--strategy", required=True, help=STRATEGY_HELP)
    for flag, default, unit, what in (
        ("--budget", DEFAULT_BUDGET, "S", "CPU seconds for the search"),
        ("--time-limit", DEFAULT_SECONDS, "S", "CPU seconds for a run"),
        ("--memory-limit", DEFAULT_MEGABYTES, "MB", "for a run"),
    ):
        described = f"{what} (default: {default:g})"
        add(flag, type=positive_number, default=default, metavar=unit, help=described)
    add("--jobs", type=positive_int, default=1, metavar="J", help="runs at a time (default: 1)")
    add("--seed", type=int, default=0, metavar="N", help="chooses the halves and what is tried")
    add("-o", "--output", metavar="RESULTS.jsonl", help="add the runs of the test to this file")
    add("--force", action="store_true", help=FORCE_HELP)


def main(args: Namespace) -> int:
    strategy, bad_inputs = find_strategy(args.strategy), BadInputs()
    options = BenchOptions(args.time_limit, args.memory_limit, jobs=args.jobs, force=args.force)
    try:
        tuning = tune_strategy(
            strategy,
            read_instances(args.paths, warn, bad_inputs.report),
            args.budget,
            require_seed(args.seed),
            args.output,
            options,
            warn,
            lambda steps: progress(steps, plain_every=max(1, steps // _PLAIN_LINES)),
        )
    except TuningInterrupted as interruption:
        if interruption.label:
            print_error(f"interrupted: {interruption}")
            print(interruption.label)
        raise
    for sentence in _sentences(tuning):
        print_error(sentence)
    if tuning.label:
        print(tuning.label)
    return most_severe([_status(tuning), bad_inputs.status])


def _status(tuning: Tuning) -> int:
    if tuning.wrong:
        return DISAGREEMENT
    if any(tuning.solved.values()):
        return OK
    return FAILURE if tuning.start in tuning.failed else LIMIT


def _sentences(tuning: Tuning) -> Iterator[str]:
    yield f"tried {plural(tuning.tried, 'setting')} on {plural(tuning.trained_on, 'instance')}"
    if tuning.untried:
        yield f"never tried: {shorten(' '.join(tuning.untried), _LONGEST_LIST, placeholder=' ...')}"
    yield from _dropped(tuning.failed, "crashed or refused")
    yield from _dropped(tuning.wrong, "wrong")
    yield f"on the {tuning.kept_back} instances that were kept back:"
    yield from (f"  {label} solves {count}" for label, count in tuning.solved.items())
    if tuning.ratio:
        value, interval, p = tuning.ratio.cells()
        yield f"  the ratio of their times is {value} (95% interval {interval}, p {p})"
    if not tuning.label:
        yield "no right setting was found"
    elif tuning.start in tuning.wrong:
        yield "the starting setting is wrong, so there is no ratio"
    elif tuning.label == tuning.start:
        yield "no gain was shown, so the starting setting stays"
    elif not tuning.has_gain:
        yield "no gain was shown, as the interval holds 1; bench this label on new instances"


def _dropped(reasons: Mapping[str, str], why: str) -> Iterator[str]:
    """The options that they share, and the shortest labels, show best which one is at fault."""
    if not reasons:
        return
    first, *others = (parse_options(split_label(label)[1]).items() for label in reasons)
    shared = [f"{name}={value}" for name, value in first if all((name, value) in o for o in others)]
    all_with = f", all with {','.join(shared)}" if shared and others else ""
    yield f"{plural(len(reasons), 'setting')} dropped as {why}{all_with}:"
    for label in sorted(reasons, key=len)[:_MOST_NAMED]:
        yield f"  {label}: {reasons[label]}"
    if len(reasons) > _MOST_NAMED:
        yield f"  and {len(reasons) - _MOST_NAMED:,} more"
