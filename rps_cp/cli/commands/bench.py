"""Run each strategy on each instance, in a process of its own under limits, into a results file.

The same command resumes where it stopped. With no PATH, it runs the starter sweep,
which takes a few minutes."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rps_cp.cli.display import print_standings, progress, warn
from rps_cp.cli.parsing import FORCE_HELP, STRATEGY_HELP, positive_int, positive_number
from rps_cp.cli.remarks import FAILURE, OK, BadInputs, most_severe, print_error
from rps_cp.lab.bench.cluster import ClusterError
from rps_cp.lab.bench.instances import STARTER_SECONDS
from rps_cp.lab.bench.loop import DEFAULT_MEGABYTES, DEFAULT_SECONDS, BenchOptions, run_benchmark
from rps_cp.lab.report.standings import standings
from rps_cp.lab.results.records import Record
from rps_cp.result import Cause

EXAMPLES = """
  rps-cp bench -o starter.jsonl
  rps-cp bench sweep -s flow -s cnf -s ./mine.py -o sweep.jsonl --repeat 3 --jobs 2
  rps-cp bench sweep -s "flow:lp=0|1,presolve=on|off" -o variants.jsonl"""


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help="instance files, or folders of .in files")
    add("-s", "--strategy", action="append", help=f"{STRATEGY_HELP} (default: all built-in)")
    add("-o", "--output", required=True, metavar="RESULTS.jsonl", help="the file to append to")
    add(
        "--time-limit",
        type=positive_number,
        metavar="S",
        help="a run (default: 10; with no PATH, 2)",
    )
    add(
        "--memory-limit",
        type=positive_number,
        default=DEFAULT_MEGABYTES,
        metavar="MB",
        help="default: 2048",
    )
    add(
        "--clock",
        choices=("cpu", "wall"),
        default="cpu",
        help="the time to limit and rank by (default: cpu; wall suits parallel strategies)",
    )
    add("--repeat", type=positive_int, default=1, metavar="R", help="solver seeds 0 to R-1")
    add("--jobs", type=positive_int, default=1, metavar="J", help="runs at a time (default: 1)")
    add("--give-up", type=positive_int, metavar="U", help="leave a family at a K with U unsolved")
    add("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    add("--force", action="store_true", help=FORCE_HELP)


def main(args: Namespace) -> int:
    seconds = args.time_limit or (DEFAULT_SECONDS if args.paths else STARTER_SECONDS)
    options = BenchOptions(
        seconds,
        args.memory_limit,
        args.repeat,
        args.jobs,
        args.scheduler,
        args.give_up,
        args.force,
        args.clock,
    )
    bad_inputs = BadInputs()
    try:
        records, killed = run_benchmark(
            args.paths, args.strategy, args.output, options, warn, _progress, bad_inputs.report
        )
    except ClusterError as error:
        return print_error(f"the cluster failed ({error}); the same command resumes", FAILURE)
    from rps_cp.lab.report.tables import tables  # it loads NumPy, which no run needs

    ranked = standings(records)
    status = print_standings(ranked, tables(ranked)) if ranked.runs else OK
    if killed:
        lost = f"runs lost at every try, to a kill, a failing machine or an edit: {killed}"
        return print_error(f"{lost}; the same command tries again", status or FAILURE)
    return most_severe([status, bad_inputs.status])


@contextmanager
def _progress(done: int, to_go: int) -> Iterator[Callable[[Record], None]]:
    if done:
        print_error(f"resuming: {done} runs are done, {to_go} to go")
    with progress(to_go) as step:
        yield lambda record: step(_summary(record))


def _summary(record: Record) -> str:
    result = record.result
    is_plain_time_out = result.cause is Cause.TIME and record.seconds >= record.limits.time_limit
    why = f" ({result.detail})" if result.cause and not is_plain_time_out else ""
    outcome = f"{result.cause or result.verdict}, {record.seconds:.3f} s{why}"
    role = ", as a check" if record.is_check else ""
    return f"{record.info.instance} {result.strategy}{role}: {outcome}"
