"""Run several strategies on one instance, and print one table. Exit status 1 if they disagree."""

import json
from argparse import ArgumentParser, Namespace

from rps_cp.answering.steps import require_seed
from rps_cp.cli.display import print_table, warn
from rps_cp.cli.parsing import STRATEGY_HELP, positive_number
from rps_cp.cli.remarks import DISAGREEMENT, FAILURE, OK, print_error
from rps_cp.events import Settings
from rps_cp.formats.match import read_one_instance
from rps_cp.lab.bench.strategies import compare
from rps_cp.lab.results.audit import answer_faults
from rps_cp.messages import printable
from rps_cp.result import Cause, Result, Verdict

EXAMPLES = """
  rps-cp compare examples/hardest.in
  rps-cp compare examples/hardest.in -s "cnf:redundant=on|off" --time-limit 2"""
_HEADINGS = ["strategy", "engine", "verdict", "build ms", "solve ms", "size", "Booleans", "effort"]


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="a match; - is standard input")
    add("-s", "--strategy", action="append", help=f"{STRATEGY_HELP} (default: all built-in)")
    add("--time-limit", type=positive_number, default=10.0, metavar="S", help="each (default: 10)")
    add("--seed", type=int, default=0, metavar="N", help="repeat bench's run with this seed")
    add("--json", action="store_true", help="print one JSON object a strategy")


def main(args: Namespace) -> int:
    instance = read_one_instance(args.file, print_error)
    results = compare(
        instance, args.strategy, Settings(args.time_limit, seed=require_seed(args.seed)), warn
    )
    faults = answer_faults(results)
    for result, fault in zip(results, faults, strict=True):
        if fault:
            print_error(f"{result.strategy}: {fault}")
    if args.json:
        for result in results:
            more = {"instance": args.file, "settled_by_trimming": _is_settled_by_pruning(result)}
            print(json.dumps(result.as_dict() | more))
    else:
        print_table([_HEADINGS, *map(_row, results)], text_columns=3)
        print("size: variables/constraints, or nodes in the graph. Booleans: as CP-SAT expands it")
        if any(map(_is_settled_by_pruning, results)):
            print("*: pruning the graph had settled this before the engine began")
        for result in results:
            if result.cause not in (None, Cause.TIME):
                print(printable(result.why_unknown))
    if any(faults):
        return DISAGREEMENT
    return FAILURE if any(r.cause and not r.cause.is_limit for r in results) else OK


def _is_settled_by_pruning(result: Result) -> bool:
    stats = result.stats
    is_cut_at_the_root = stats.get("reach_cuts") and not stats.get("nodes")
    has_no_path = stats.get("scores") == 0 or stats.get("settled") or is_cut_at_the_root
    return result.verdict is Verdict.NO and bool(has_no_path)


def _row(result: Result) -> list[str]:
    stats = result.stats
    size = "/".join(str(stats[key]) for key in ("variables", "constraints") if key in stats)
    units = [unit for unit in ("conflicts", "nodes", "regions") if unit in stats]
    effort = ", ".join(
        f"{stats[unit]:,} {unit}" for unit in units if stats[unit] or unit == units[0]
    )
    return [
        result.strategy,
        result.engine,
        f"unknown ({result.cause})"
        if result.cause
        else result.verdict + "*" * _is_settled_by_pruning(result),
        f"{1000 * result.build_seconds:,.1f}",
        f"{1000 * result.solve_seconds:,.1f}",
        size or str(stats.get("scores", "-")),
        str(stats.get("booleans", "-")),
        effort or "-",
    ]
