"""Carry out runs on this machine, and turn each into a record."""

import os
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing
from itertools import islice
from time import time
from typing import NamedTuple, Protocol

from rps_cp.errors import InputError
from rps_cp.events import Settings
from rps_cp.formats.match import parse_instance
from rps_cp.lab.bench.instances import InstanceText
from rps_cp.lab.bench.provenance import Loaded, load
from rps_cp.lab.bench.used_files import file_hash, hash_as_read, path_of, stored_name
from rps_cp.lab.results.records import Provenance, Record, RunLimits
from rps_cp.messages import Warn
from rps_cp.process.pool import WorkerPool
from rps_cp.result import Cause, Result
from rps_cp.strategies.base import Strategy
from rps_cp.strategies.run import run

TRIES = 3  # of a run that the machine may have ruined


class Task(NamedTuple):
    """One run that is still to be done, with all that it needs."""

    instance: InstanceText
    strategy: Strategy
    limits: RunLimits


class Executor(Protocol):
    """Where a benchmark's runs are carried out: on this machine, or on a cluster."""

    def provenances(self, strategy: Strategy) -> list[Provenance]:
        """Return the strategy's provenance on each machine, or raise a StrategyError."""

    def file_hashes(self, strategy: Strategy, names: Iterable[str]) -> list[dict[str, str]]:
        """Return for each machine the present hashes of the files that records list by name."""

    def records(self, tasks: Iterable[Task]) -> Generator[tuple[Task, Record], None, None]:
        """Take tasks as there is room for them, and yield each with its record as it ends."""

    def close(self) -> None:
        """Stop whatever still runs."""


def carry_out(
    tasks: Sequence[Task],
    executor: Executor,
    warn: Warn,
    is_worth_trying: Callable[[Task], bool] = lambda task: True,
) -> Iterator[Record]:
    """Yield the record of each task as it ends. A task is judged only when its turn comes.

    A run that is lost to a kill or a failing machine is tried again after the others. If it is lost
    at every try, its record has the cause `KILLED`.
    """
    for tries_left in reversed(range(TRIES)):
        killed, reasons = [], set()
        with closing(executor.records(filter(is_worth_trying, tasks))) as ended:
            for task, record in ended:
                is_lost, reason = record.result.cause is Cause.KILLED, record.result.why_unknown
                if is_lost and reason not in reasons:
                    warn(f"{record.info.instance}: {reason}; it is not stored")
                    reasons.add(reason)
                if is_lost and tries_left:
                    killed.append(task)
                else:
                    yield record
        tasks = killed


class LocalMachine:
    """This machine, with `jobs` runs at a time. It `is_remote` if it serves a cluster."""

    def __init__(self, jobs: int = 1, is_remote: bool = False) -> None:
        self.pool, self._jobs, self._is_remote = WorkerPool(logs_files=True), jobs, is_remote
        self._loaded: dict[str, Loaded] = {}

    def provenances(self, strategy: Strategy) -> list[Provenance]:
        return [self._load(strategy).provenance]

    def file_hashes(self, strategy: Strategy, names: Iterable[str]) -> list[dict[str, str]]:
        model = self._load(strategy).strategy.path
        return [{name: file_hash(path_of(name, model)) for name in names}]

    def record(self, task: Task) -> Record:
        """Carry out a run. Any failure of the machine comes back with the cause `KILLED`.

        A solver may answer a kill with an ordinary error status. MiniZinc, for one, exits with 1
        and no message, whether its own solver crashed or was killed. Such an end is the strategy's
        crash only if it happens at every try.
        """
        loaded, started = self._load(task.strategy), time()
        result = self._result(task, loaded)
        runs_outside_solver = task.strategy.needs_worker and not task.strategy.is_program
        if result.cause is Cause.CRASH and runs_outside_solver:
            repeats = (self._result(task, loaded) for _ in range(TRIES - 1))
            if any(repeat.cause is not Cause.CRASH for repeat in repeats):
                detail = f"{result.detail}, but not at every try, so it counts as killed"
                result = result._replace(cause=Cause.KILLED, detail=detail)
        known = set(map(os.path.abspath, loaded.files))
        further = (path for path in result.files_read if os.path.abspath(path) not in known)
        hashes = loaded.files | {path: hash_as_read(path, started) for path in further}
        files = {stored_name(path, loaded.strategy.path): hashes[path] for path in hashes}
        origin = loaded.provenance._replace(files=files, made_at=time())
        return Record(result, task.instance.info, task.limits, origin)

    def records(self, tasks: Iterable[Task]) -> Generator[tuple[Task, Record], None, None]:
        pool, waiting = ThreadPoolExecutor(self._jobs), iter(tasks)
        running: dict[Future[Record], Task] = {}
        try:
            while True:
                for task in islice(waiting, self._jobs - len(running)):
                    running[pool.submit(self.record, task)] = task
                if not running:
                    return
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    yield running.pop(future), future.result()
        finally:
            pool.shutdown(wait=False)

    def close(self) -> None:
        self.pool.close()

    def _load(self, strategy: Strategy) -> Loaded:
        if strategy.label not in self._loaded:
            here = strategy.on_this_machine() if self._is_remote else strategy
            self._loaded.setdefault(strategy.label, load(here, self.pool))
        return self._loaded[strategy.label]

    def _result(self, task: Task, loaded: Loaded) -> Result:
        """A run counts only if the files in its `code_hash` are unchanged before and after it."""
        if not (changed := loaded.changed_file()):
            result = self._run(task._replace(strategy=loaded.strategy))
            if not (changed := loaded.changed_file()):
                return result
        detail = f"{changed} has changed since the benchmark began"
        return Result(task.strategy.label, cause=Cause.KILLED, detail=detail)

    def _run(self, task: Task) -> Result:
        (text, _), strategy, limits = task
        settings = Settings(**limits._asdict(), is_measured=True, is_remote=self._is_remote)
        try:
            (result,) = run(parse_instance(text), strategy, settings, self.pool)
        except OSError as error:  # in this process, which runs none of the strategy's code
            return Result(strategy.label, cause=Cause.KILLED, detail=f"the machine failed: {error}")
        except InputError as error:  # it did load, so this is a failure on this instance
            return Result(strategy.label, cause=Cause.CRASH, detail=str(error))
        return result
