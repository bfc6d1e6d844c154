"""The benchmark itself: do the runs that a results file still lacks, and add them to it."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, closing
from itertools import product
from typing import NamedTuple, get_args

from rps_cp.arguments import require_positive
from rps_cp.errors import InputError
from rps_cp.events import Clock
from rps_cp.files.reading import OnBadFile, refuse
from rps_cp.lab.bench.checks import checks_needed, stored_evidence
from rps_cp.lab.bench.cluster import Cluster
from rps_cp.lab.bench.give_up import GiveUp
from rps_cp.lab.bench.instances import (
    InstanceText,
    folder_beside,
    read_instances,
    write_starter_sweep,
)
from rps_cp.lab.bench.machine import TRIES, Executor, LocalMachine, Task
from rps_cp.lab.bench.strategies import LabelOrFunction, load_strategies
from rps_cp.lab.results.file import appending
from rps_cp.lab.results.records import InstanceInfo, Provenance, Record, RunLimits, Skip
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
            current = _with_unchanged_files(stored, strategies, executor)
            records, tasks = _plan(instances, strategies, options, current)
            give_up = GiveUp(options.give_up, tasks)
            records = [each._replace(skipped=give_up.skips_after(each)) for each in records]
            _store_new_skips(records, stored, append)
            tasks = list(filter(give_up.is_worth_trying, tasks))
            evidence = stored_evidence(stored)

            def keep(record: Record) -> Record:
                records.append(record._replace(skipped=give_up.skips_after(record)))
                _store(records[-1], append)
                return records[-1]

            def keep_check(record: Record) -> Record:
                evidence.append(record._replace(is_check=True))
                append(evidence[-1])
                return evidence[-1]

            with progress(len(records), len(tasks)) as step:
                lost = _carry_out(
                    tasks, executor, lambda r: step(keep(r)), warn, give_up.is_worth_trying
                )
            if checks := checks_needed([*evidence, *records], instances, options.limits()):
                with progress(0, len(checks)) as step:
                    lost += _carry_out(checks, executor, lambda r: step(keep_check(r)), warn)
    return [*evidence, *with_files_in_code_hash(records)], lost


def _executor(options: BenchOptions, warn: Warn) -> Executor:
    if options.scheduler:
        # A run that is already submitted cannot be given up.
        return Cluster(options.scheduler, warn, submits_ahead=not options.give_up)
    return LocalMachine(options.jobs)


def _with_unchanged_files(
    stored: Sequence[Record],
    strategies: Mapping[Strategy, Sequence[Provenance]],
    executor: Executor,
) -> list[Record]:
    """Return these strategies' records whose further files are, on some machine, as they were."""
    by_configuration = defaultdict(list)
    for record in stored:
        if not record.is_check:
            by_configuration[record.configuration].append(record)
    unchanged = []
    for strategy, provenances in strategies.items():
        own = by_configuration[provenances[0].configuration(strategy.label)]
        machines = executor.file_hashes(strategy, {n for r in own for n in r.provenance.files})
        for record in own:
            if any(record.provenance.files.items() <= now.items() for now in machines):
                unchanged.append(record)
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
    known = {_identity(r.info, r.result.strategy, r.provenance, r.limits): r for r in stored}
    repeats = list(map(options.limits, range(options.repeat)))
    records, tasks = [], []
    for instance, strategy, limits in product(instances, strategies, repeats):
        same = (_identity(instance.info, strategy.label, p, limits) for p in strategies[strategy])
        if record := next(filter(None, map(known.get, same)), None):
            records.append(record._replace(result=record.result._replace(strategy=strategy.label)))
        else:
            tasks.append(Task(instance, strategy, limits))
    return records, tasks


def _identity(info: InstanceInfo, label: str, provenance: Provenance, limits: RunLimits) -> object:
    """Return all that must be equal for a stored run to stand in for a new one."""
    code = provenance.code_hash, provenance.solver_version, frozenset(provenance.versions.items())
    return info.key, info.expected, provenance.configuration(label), code, limits


def _carry_out(
    tasks: Sequence[Task],
    executor: Executor,
    keep: Callable[[Record], object],
    warn: Warn,
    is_worth_trying: Callable[[Task], bool] | None = None,
) -> int:
    """Run the tasks. Return how many were lost at every try, to a kill or a failing machine."""
    for _ in range(TRIES):
        killed, reasons = [], set()
        # The filter is lazy, so each task is judged when its turn comes.
        with closing(executor.records(filter(is_worth_trying, tasks))) as ended:
            for task, record in ended:
                if record.result.cause is Cause.KILLED:
                    if (reason := record.result.why_unknown) not in reasons:
                        warn(f"{record.info.instance}: {reason}; it is not stored")
                    reasons.add(reason)
                    killed.append(task)
                else:
                    keep(record)
        tasks = killed
    return len(tasks)


def _store(record: Record, append: Callable[[Record], None]) -> None:
    """Append a record. A long list of skipped runs is spread over copies, which count once."""
    skips = record.skipped
    for start in range(0, max(1, len(skips)), _MOST_SKIPS_IN_A_LINE):
        append(record._replace(skipped=skips[start : start + _MOST_SKIPS_IN_A_LINE]))


def _store_new_skips(
    reused: Sequence[Record], stored: Sequence[Record], append: Callable[[Record], None]
) -> None:
    """Store a reused record once more if it now skips runs that the file does not list yet."""

    def identity(record: Record, skip: Skip) -> object:
        limits = record.limits._replace(seed=skip.seed)
        return _identity(skip.info, record.result.strategy, record.provenance, limits)

    listed = {identity(record, skip) for record in stored for skip in record.skipped}
    for record in reused:
        if new := tuple(s for s in record.skipped if identity(record, s) not in listed):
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
