"""Show where the size of a CpSat or a Cnf model goes, and which constraints earn their place.

There is a row for each group: a function that runs under build, or a line of build.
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
from rps_cp.lab.report.significance import Ratio
from rps_cp.messages import plural, printable
from rps_cp.strategies.catalogue import DEFAULT, find_strategy

EXAMPLES = """
  rps-cp profile examples/hardest.in
  rps-cp profile sweep -s ./mine.py --ablate --time-limit 10 --jobs 2
  rps-cp solve examples/hardest.in -s unrolled:without=the_score_fixes_the_places"""

_LONGEST_SUMMARY = 100
_LEGEND = """\
redundant: no wrong play was found without it on small instances, which is not a proof.
time: the processor time without the group over that with it, so above 1 the group helps.
An unsolved run counts as twice the limit. conflicts: the same ratio for those that were made."""


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="+", metavar="PATH", help="instance files, or folders of .in files")
    add("-s", "--strategy", default=DEFAULT, metavar="MODEL", help=f"default: {DEFAULT}")
    add("--ablate", action="store_true", help="run again without each innermost group in turn")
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
    total = {key: sum(row[key] for row in rows if not row["parent"]) for key in keys}
    table = [["group", "what it states", "variables", "constraints", "building"]]
    for row in [*rows, total | {"name": "total", "summary": "", "depth": 0}]:
        sizes = f"{row['variables']:,}", f"{row['constraints']:,}", f"{row['build_share']:.0%}"
        name = "  " * row["depth"] + row["name"]
        table.append([name, shorten(row["summary"], _LONGEST_SUMMARY), *sizes])
    print_table(table, text_columns=2)
    if left_out := "+".join(found.left_out):
        print(printable(f"The constraints of {left_out} are left out, and are not counted."))
    if round(total["build_share"], 2) < 1:
        print("The rest of the building time goes to work that adds nothing to the model.")
    stats, solved = total_stats(results), sum(not result.cause for result in results)
    if "booleans" in stats:
        booleans = plural(stats["booleans"], "Boolean")
        print(f"Once CP-SAT has expanded and simplified the model, it searches {booleans}.")
    effort = f"{plural(stats['conflicts'], 'conflict')} and " if "conflicts" in stats else ""
    print(
        f"Solved {solved} of {plural(len(results), 'instance')}, with {effort}"
        f"{sum(result.solve_seconds for result in results):.2f} s of solving "
        f"after {sum(result.build_seconds for result in results):.2f} s of building. "
        "The answers are not checked."
    )


def _print_roles(found: Profile) -> None:
    table = [["group", "role", "without it", "solved", "time", "95% interval", "conflicts"]]
    for name, row in {row["name"]: row for row in found.rows if row["role"]}.items():
        solved = "" if row["solved"] is None else f"{row['solved']}/{len(found.results)}"
        time = _cells(row["time_ratio"], row["ratio_low"], row["ratio_high"])
        conflicts, _ = _cells(row["effort_ratio"])
        table.append([name, row["role"], _difference(row), solved, *time, conflicts])
    print()
    print_table(table, text_columns=3)
    print(f"{_LEGEND}\n")


def _cells(ratio: float | None, *interval: float | None) -> tuple[str, str]:
    return Ratio(ratio, *interval).cells()[:2] if ratio else ("", "")


def _difference(row: Row) -> str:
    if row["difference"]:
        return str(row["difference"])
    if not row["constraints"]:
        return "another order for search=fixed"
    return "the same plays" if row["tested_on"] else "no small instance has this group"
