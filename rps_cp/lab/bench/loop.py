"""The benchmark itself: do the runs that a results file still lacks, and add them to it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, closing
from itertools import product
from typing import NamedTuple, get_args

from rps_cp.arguments import require_positive
from rps_cp.errors import InputError
from rps_cp.events import Clock
from rps_cp.files.reading import OnBadFile, refuse
from rps_cp.lab.bench.checks import as_check, checks_needed, stored_evidence
from rps_cp.lab.bench.cluster import Cluster
from rps_cp.lab.bench.give_up import GiveUp
from rps_cp.lab.bench.instances import (
    InstanceText,
    folder_beside,
    read_instances,
    write_starter_sweep,
)
from rps_cp.lab.bench.machine import Executor, LocalMachine, Task, carry_out
from rps_cp.lab.bench.strategies import LabelOrFunction, load_strategies
from rps_cp.lab.results.file import appending
from rps_cp.lab.results.grouping import grouped
from rps_cp.lab.results.records import Provenance, Record, RunKey, RunLimits
from rps_cp.lab.results.versions import with_files_in_code_hash
from rps_cp.messages import Warn
from rps_cp.process.clock import usable_cores
from rps_cp.result import LARGEST_NUMBER, Cause
from rps_cp.strategies.base import Strategy

DEFAULT_SECONDS, DEFAULT_MEGABYTES = 10.0, 2048.0
MOST_REPEATS, MOST_JOBS, MOST_RUNS = 10_000, 1024, 1_000_000
_MOST_SKIPS_IN_A_LINE = 2000  # which keeps it well below the longest line that is read

ProgressDisplay = Callable[[int, int], AbstractContextManager[Callable[[Record], object]]]
"""Takes the numbers of runs done and to go, and gives a function to call with each new record."""


class BenchOptions(NamedTuple):
    """How a benchmark is run. `rps_cp.benchmark` describes each field."""

    time_limit: float = DEFAULT_SECONDS
    memory_limit: float = DEFAULT_MEGABYTES
    repeat: int = 1
    jobs: int = 1
    scheduler: str | None = None
    give_up: int | None = None
    force: bool = False
    clock: Clock = "cpu"

    def check(self) -> None:
        """Refuse a value that is out of range."""
        require_positive(self.time_limit, "time limit", LARGEST_NUMBER)
        require_positive(self.memory_limit, "memory limit", LARGEST_NUMBER)
        require_positive(self.repeat, "repeat", MOST_REPEATS)
        require_positive(self.jobs, "jobs", MOST_JOBS)
        if self.give_up is not None:
            require_positive(self.give_up, "give up", LARGEST_NUMBER)
        if self.clock not in get_args(Clock):
            raise InputError(f'the clock must be "cpu" or "wall", not {self.clock!r}')

    def limits(self, seed: int = 0) -> RunLimits:
        return RunLimits(self.time_limit, self.memory_limit, seed, self.clock)


def run_benchmark(
    paths: Sequence[str],
    wanted: Sequence[LabelOrFunction] | None,
    output: str,
    options: BenchOptions,
    warn: Warn,
    progress: ProgressDisplay,
    on_bad_file: OnBadFile = refuse,
) -> tuple[list[Record], int]:
    """Return the records of all runs asked for, old or new, and the number lost to the machine.

    Before those records come the checks that bear on their answers.
    Without paths it runs the starter sweep, and with no strategies `wanted` the built-in ones.
    """
    options.check()
    instances = read_instances(paths, warn, on_bad_file)
    if paths and not instances:
        raise InputError("none of the files holds an instance")
    with closing(_executor(options, warn)) as executor:
        strategies = load_strategies(wanted, executor, warn)
        if warning := _overbooking_warning(options, [each[0] for each in strategies.values()]):
            warn(warning)
        with appending(output, warn, options.force) as (stored, append):
            instances = instances or read_instances(
                write_starter_sweep(folder_beside(output), options.force), warn
            )

            # Reuse the stored runs that still hold. They may already call for giving up.
            unchanged = _with_unchanged_helpers(stored, strategies, executor)
            reused, tasks = _plan(instances, strategies, options, unchanged)
            give_up = GiveUp(options.give_up, tasks)
            reused = list(map(give_up.with_skips, reused))
            _store_new_skips(reused, stored, append)
            tasks = list(filter(give_up.is_worth_trying, tasks))

            # Do the other runs.
            ended = carry_out(tasks, executor, warn, give_up.is_worth_trying)
            with progress(len(reused), len(tasks)) as step:
                new, lost = _store_each(ended, give_up.with_skips, append, step)
            runs = [*reused, *new]

            # Check the answers that nothing confirms yet.
            evidence = stored_evidence(stored)
            if checks := checks_needed([*evidence, *runs], instances, options.limits()):
                ended = carry_out(checks, executor, warn)
                with progress(0, len(checks)) as step:
                    checked, lost_checks = _store_each(ended, as_check, append, step)
                evidence, lost = [*evidence, *checked], lost + lost_checks
    return [*evidence, *with_files_in_code_hash(runs)], lost


def _executor(options: BenchOptions, warn: Warn) -> Executor:
    if options.scheduler:
        # A run that is already submitted cannot be given up.
        return Cluster(options.scheduler, warn, submits_ahead=not options.give_up)
    return LocalMachine(options.jobs)


def _with_unchanged_helpers(
    stored: Sequence[Record],
    strategies: Mapping[Strategy, Sequence[Provenance]],
    executor: Executor,
) -> list[Record]:
    """Return, under today's labels, the records whose helpers are as they were on some machine."""
    ranked = (record for record in stored if not record.is_check)
    by_configuration = grouped(ranked, lambda record: record.configuration)
    unchanged = []
    for strategy, provenances in strategies.items():
        own = by_configuration[provenances[0].configuration(strategy.label)]
        machines = executor.file_hashes(strategy, {n for r in own for n in r.provenance.files})
        for record in own:
            if any(record.provenance.files.items() <= now.items() for now in machines):
                result = record.result._replace(strategy=strategy.label)
                unchanged.append(record._replace(result=result))
    return unchanged


def _plan(
    instances: Sequence[InstanceText],
    strategies: Mapping[Strategy, Sequence[Provenance]],
    options: BenchOptions,
    stored: Sequence[Record],
) -> tuple[list[Record], list[Task]]:
    """Return the stored records that still hold, and the tasks that are left to run."""
    if (runs := len(instances) * len(strategies) * options.repeat) > MOST_RUNS:
        raise InputError(f"a benchmark has at most {MOST_RUNS:,} runs, not {runs:,}")
    # If an answer file has changed, the run is repeated, so that a record states the new answer.
    known = {(r.result.strategy, r.run_key, r.info.expected): r for r in stored}
    repeats = list(map(options.limits, range(options.repeat)))
    records, tasks = [], []
    for instance, strategy, limits in product(instances, strategies, repeats):
        info, label = instance.info, strategy.label
        same = (RunKey.of(label, origin, info, limits) for origin in strategies[strategy])
        keys = ((label, key, info.expected) for key in same)
        if record := next(filter(None, map(known.get, keys)), None):
            records.append(record)
        else:
            tasks.append(Task(instance, strategy, limits))
    return records, tasks


def _store_each(
    ended: Iterable[Record],
    complete: Callable[[Record], Record],
    append: Callable[[Record], None],
    show: Callable[[Record], object],
) -> tuple[list[Record], int]:
    """Complete, store and show each run as it ends. Return those records, and the number lost."""
    records, lost = [], 0
    for record in ended:
        if record.result.cause is Cause.KILLED:
            lost += 1
        else:
            records.append(complete(record))
            _store(records[-1], append)
            show(records[-1])
    return records, lost


def _store(record: Record, append: Callable[[Record], None]) -> None:
    """Append a record. A long list of skipped runs is spread over copies, which count once."""
    skips = record.skipped
    for start in range(0, max(1, len(skips)), _MOST_SKIPS_IN_A_LINE):
        append(record._replace(skipped=skips[start : start + _MOST_SKIPS_IN_A_LINE]))


def _store_new_skips(
    reused: Sequence[Record], stored: Sequence[Record], append: Callable[[Record], None]
) -> None:
    """Store a reused record once more if it now skips runs that the file does not list yet."""
    listed = {record.in_place_of(skip).run_key for record in stored for skip in record.skipped}
    for record in reused:
        if new := tuple(s for s in record.skipped if record.in_place_of(s).run_key not in listed):
            _store(record._replace(skipped=new), append)


def _overbooking_warning(options: BenchOptions, provenances: Sequence[Provenance]) -> str:
    if options.scheduler:
        ignored = "--jobs has no effect on a cluster, where each worker thread is a job"
        return ignored if options.jobs > 1 else ""
    if options.clock == "cpu":
        return ""
    workers = (each.options.get("workers") for each in provenances)
    threads = options.jobs * max((count for count in workers if type(count) is int), default=1)
    overbooked = f"{threads} threads overbook the {usable_cores()} cores, so times will be too long"
    return overbooked if threads > usable_cores() else ""
