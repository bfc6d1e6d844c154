"""Show where the size of a CpSat or a Cnf model goes, and which constraints earn their place.

There is a row for each group: a function that build calls itself, or a line of build.
The option without=NAME leaves a group out, wherever a strategy is named."""

import json
import sys
from argparse import ArgumentParser, Namespace
from functools import partial
from textwrap import shorten

from rps_cp.cli.display import print_table, progress, warn
from rps_cp.cli.parsing import positive_int, positive_number
from rps_cp.cli.remarks import FAILURE, OK, BadInputs, most_severe, print_error
from rps_cp.lab.ablation import Row
from rps_cp.lab.bench.instances import read_instances
from rps_cp.lab.bench.loop import BenchOptions
from rps_cp.lab.profile import SECONDS_FOR_A_RUN, Profile, profile_model, total_stats
from rps_cp.messages import plural, printable
from rps_cp.strategies.catalogue import DEFAULT, find_strategy

EXAMPLES = """
  rps-cp profile examples/hardest.in
  rps-cp profile sweep -s ./mine.py --ablate --time-limit 10 --jobs 2
  rps-cp solve examples/hardest.in -s unrolled:without=the_score_fixes_the_places"""

_LONGEST_SUMMARY = 100
_LEGEND = """\
redundant: no difference was found in the plays of small instances, which is not a proof.
effort: the conflicts without the group over those with it, so above 1 the group helps.
An unsolved run counts as twice the conflicts of whichever of the two runs made more."""


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="+", metavar="PATH", help="instance files, or folders of .in files")
    add("-s", "--strategy", default=DEFAULT, metavar="MODEL", help=f"default: {DEFAULT}")
    add("--ablate", action="store_true", help="leave each group out in turn")
    add(
        "--time-limit",
        type=positive_number,
        default=SECONDS_FOR_A_RUN,
        metavar="S",
        help=f"seconds of processor time for each run (default: {SECONDS_FOR_A_RUN:g})",
    )
    add("--jobs", type=positive_int, default=1, metavar="J", help="runs at a time (default: 1)")
    add("--json", action="store_true", help="print one object for each row")


def main(args: Namespace) -> int:
    model, bad_inputs = find_strategy(args.strategy), BadInputs()
    instances = read_instances(args.paths, warn, bad_inputs.report)
    options = BenchOptions(args.time_limit, jobs=args.jobs)
    steps = partial(progress, plain_every=10)
    found = profile_model(instances, model, args.ablate, options, steps)
    if args.json:
        for row in found.rows:
            print(json.dumps(row))
    else:
        _print_sizes(found)
        if args.ablate:
            _print_roles(found)
    for sentence in found.conclusions:
        print(printable(sentence), file=sys.stderr if args.json else sys.stdout)
    failed = [each for each in found.results if each.cause and not each.cause.is_limit]
    status = print_error(failed[0].why_unknown, FAILURE) if failed else OK
    return most_severe([status, bad_inputs.status])


def _print_sizes(found: Profile) -> None:
    rows, results = found.rows, found.results
    keys = "variables", "constraints", "build_share"
    total = {"name": "total", "summary": ""} | {key: sum(row[key] for row in rows) for key in keys}
    table = [["group", "what it states", "variables", "constraints", "building"]]
    for row in [*rows, total]:
        sizes = f"{row['variables']:,}", f"{row['constraints']:,}", f"{row['build_share']:.0%}"
        table.append([row["name"], shorten(row["summary"], _LONGEST_SUMMARY), *sizes])
    print_table(table, text_columns=2)
    print("The rest of the building time goes to work that adds nothing to the model.")
    stats, solved = total_stats(results), sum(not result.cause for result in results)
    if "booleans" in stats:
        print(f"CP-SAT searches {plural(stats['booleans'], 'Boolean')}.")
    effort = f"{plural(stats['conflicts'], 'conflict')} and " if "conflicts" in stats else ""
    print(
        f"Solved {solved} of {plural(len(results), 'instance')}, with {effort}"
        f"{sum(result.solve_seconds for result in results):.2f} s of solving "
        f"after {sum(result.build_seconds for result in results):.2f} s of building."
    )


def _print_roles(found: Profile) -> None:
    table = [["group", "role", "without it", "solved", "effort", "95% interval"]]
    for row in found.rows:
        solved = "" if row["solved"] is None else f"{row['solved']}/{len(found.results)}"
        ratio = f"{row['effort_ratio']:.2f}" if row["effort_ratio"] else ""
        interval = f"{row['ratio_low']:.2f} to {row['ratio_high']:.2f}" if row["ratio_low"] else ""
        table.append([row["name"], row["role"], _difference(row), solved, ratio, interval])
    print()
    print_table(table, text_columns=3)
    print(f"{_LEGEND}\n")


def _difference(row: Row) -> str:
    if row["difference"]:
        return str(row["difference"])
    if not row["constraints"]:
        return "another order for search=fixed"
    return "the same plays" if row["tested_on"] else "no small instance has this group"
