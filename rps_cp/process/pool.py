"""Run a generator function in a worker process, under limits of time and memory."""

import os
from collections import defaultdict
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from math import inf
from threading import RLock
from typing import Any, Self, TypeVar

from rps_cp.errors import WorkerError
from rps_cp.events import Clock
from rps_cp.process.connection import WorkerConnection
from rps_cp.process.termination import Termination
from rps_cp.process.watcher import Limits
from rps_cp.process.worker import WorkerSetup

T = TypeVar("T")


class WorkerPool:
    """Starts workers as they are needed, and keeps them for later jobs. Threads may share one.

    With `logs_files`, each job's `Termination` names the user's files that the job has read.
    """

    def __init__(self, logs_files: bool = False) -> None:
        self._logs_files = logs_files
        self._idle: dict[WorkerSetup, list[WorkerConnection]] = defaultdict(list)
        self._workers: set[WorkerConnection] = set()
        self._lock = RLock()  # the garbage collector may end a run while the lock is held
        self._closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Stop all workers, and the jobs that they are running."""
        with self._lock:
            self._closed = True
        for worker in list(self._workers):
            worker.close()

    def close_idle(self) -> None:
        """Stop the workers that have no job. A later job starts a new one."""
        with self._lock:
            idle = [worker for workers in self._idle.values() for worker in workers]
            self._idle.clear()
            self._workers.difference_update(idle)
        for worker in idle:
            worker.close()

    def run(
        self,
        job: Callable[..., Iterable[T]],
        *arguments: Any,
        imports: Sequence[str] = (),
        seconds: float | None = None,
        megabytes: float | None = None,
        in_place: bool = False,
        clock: Clock = "wall",
    ) -> Generator[T | Termination, None, None]:
        """Yield what `job(*arguments)` yields within the limits, and then a `Termination`.

        Args:
            job: A generator function. It, its arguments and what it yields must be picklable.
            imports: The modules that the worker loads before the job's clock starts.
            seconds: The limit on the job's time.
            megabytes: The limit on the memory of the job and its descendants.
            in_place: Whether the job leaves its process as it found it, and never keeps a
                thread from noticing that the caller is gone, as a compiled search would. It then
                runs in the worker itself, and otherwise in a fork or in a worker of its own.
            clock: The clock that `seconds` are counted on.

        Raises:
            InputError: The job raised this error.
        """
        can_fork = hasattr(os, "fork")
        setup = WorkerSetup(tuple(imports), can_fork and not in_place, self._logs_files)
        with self._lock:
            if self._closed:
                raise WorkerError("the pool of workers is closed")
            worker = self._idle[setup].pop() if self._idle[setup] else WorkerConnection(setup)
            self._workers.add(worker)
        try:
            yield from worker.run((job, arguments), Limits(seconds or inf, megabytes or inf), clock)
        finally:
            if worker.is_idle and (in_place or can_fork):
                with self._lock:
                    self._idle[setup].append(worker)
            else:
                worker.close()
                self._workers.discard(worker)

    def call(self, function: Callable[..., T], *arguments: Any, **keywords: Any) -> T:
        """Return `function(*arguments)`, computed in a worker. The keywords are those of `run`.

        Raises:
            WorkerError: The function did not return.
        """
        returned: list[T] | None
        returned, termination = self.last_value(_yield_result, function, arguments, **keywords)
        if returned is None:
            is_late = termination.how == "time"
            raise WorkerError("it takes too long" if is_late else f"it {termination}")
        return returned[0]

    def last_value(
        self, job: Callable[..., Iterable[T]], *arguments: Any, **keywords: Any
    ) -> tuple[T | None, Termination]:
        """Run a job to its end. Return the last value that it yielded, and how it ended."""
        last = None
        for message in self.run(job, *arguments, **keywords):
            if isinstance(message, Termination):
                termination = message
            else:
                last = message
        return last, termination


def _yield_result(function: Callable[..., T], arguments: Sequence[Any]) -> Iterator[list[T]]:
    """The result goes in a list, so that a function may return None."""
    yield [function(*arguments)]
