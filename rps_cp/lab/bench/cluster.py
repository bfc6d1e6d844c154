"""Carry out runs on a Dask cluster: each Dask worker keeps a `LocalMachine` for them."""

import logging
from collections.abc import Callable, Generator, Iterable
from contextlib import closing, suppress
from functools import partial
from itertools import islice
from queue import Empty, SimpleQueue
from threading import Timer
from typing import Any, TypeVar
from uuid import uuid4

from rps_cp.errors import Error, InputError, MissingSolverError, StrategyError
from rps_cp.lab.bench.machine import LocalMachine, Task
from rps_cp.lab.results.records import Provenance, Record
from rps_cp.messages import Warn
from rps_cp.strategies.base import Strategy

T = TypeVar("T")

_CONNECT_SECONDS = 10
_WORKER_SECONDS = 30
_MOST_SUBMITTED = 10_000
_IDLE_SECONDS = 60
# These two are used on a worker, and have an entry for each benchmark.
_machines: dict[str, LocalMachine] = {}
_idle_timers: dict[str, Timer] = {}


class ClusterError(Error):
    """The cluster failed, which says nothing about a strategy, and so is not recorded."""


class Cluster:
    """A connection to a scheduler. If a worker dies, Dask gives its tasks to another.

    With `submits_ahead`, tasks wait at the scheduler, so that no worker waits for this process.
    Without it, a task is taken only when a worker thread is free, so that the results so far can
    decide which task comes next.
    """

    def __init__(self, address: str, warn: Warn, submits_ahead: bool = True) -> None:
        try:
            import distributed
        except ImportError:
            raise InputError('--scheduler needs Dask: run pip install ".[cluster]"') from None
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        dask: Any = distributed
        self._benchmark, self._warn = uuid4().hex, warn
        self._submits_ahead = submits_ahead
        try:
            self._client = dask.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None
        if not self._has_workers():
            self._client.close()
            raise InputError(f"the scheduler at {address} has no workers")

    def provenances(self, strategy: Strategy) -> list[Provenance]:
        try:
            return self._ask_workers(LocalMachine.provenances, strategy)
        except MissingSolverError:
            raise
        except StrategyError as error:
            with closing(LocalMachine()) as here:  # a mistake of the user's is raised here too
                here.provenances(strategy)
            raise ClusterError(f"a worker cannot load what loads here: {error}") from None

    def file_hashes(self, strategy: Strategy, names: Iterable[str]) -> list[dict[str, str]]:
        return self._ask_workers(LocalMachine.file_hashes, strategy, list(names))

    def records(self, tasks: Iterable[Task]) -> Generator[tuple[Task, Record], None, None]:
        waiting = iter(tasks)
        running: dict[Any, Task] = {}
        ended: SimpleQueue[Any] = SimpleQueue()
        try:
            while True:
                for task in islice(waiting, max(0, self._capacity() - len(running))):
                    # In a partial, a task is opaque to Dask, which would search it for keys.
                    call = partial(_ask, self._benchmark, LocalMachine.record, task)
                    future = self._client.submit(call, key=f"run-{uuid4().hex}")
                    future.add_done_callback(ended.put)
                    running[future] = task
                if not running:
                    return
                future, record = self._next(ended)
                yield running.pop(future), record
        except ClusterError:
            raise
        except Exception as error:
            raise ClusterError(f"{type(error).__name__}: {error}") from None
        finally:
            with suppress(Exception):  # the scheduler may be gone
                self._client.cancel(list(running))

    def close(self) -> None:
        with suppress(Exception):
            # Cancelling does not stop a task that is running; closing its machine does.
            if self._client.status == "running":
                self._client.run(_ask, self._benchmark, LocalMachine.close, on_error="ignore")
        self._client.close()

    def _ask_workers(self, method: Callable[..., list[T]], *arguments: Any) -> list[T]:
        """Call a method of each worker's `LocalMachine`, and join the lists that they return."""
        try:
            answers = self._client.run(_ask, self._benchmark, method, *arguments)
        except (ImportError, OSError) as error:
            raise ClusterError(f"a worker is down or lacks rps-cp: {error}") from None
        if not answers:
            raise ClusterError("no worker is left")
        return [each for answer in answers.values() for each in answer]

    def _capacity(self) -> int:
        """Return how many tasks may be submitted and unfinished. Workers may come and go."""
        if self._submits_ahead:
            return _MOST_SUBMITTED
        return max(1, sum(self._client.nthreads().values()))

    def _next(self, ended: SimpleQueue[Any]) -> tuple[Any, Record]:
        """Wait for the next future to end, and return it with its record."""
        while True:
            with suppress(Empty):
                future = ended.get(timeout=1)
                with suppress(TimeoutError):
                    return future, future.result(timeout=_CONNECT_SECONDS)
                future.add_done_callback(ended.put)  # its worker died before handing it over
            if not self._has_workers():
                raise ClusterError("no worker is left")

    def _has_workers(self) -> bool:
        if self._client.nthreads():
            return True
        self._warn(f"the cluster has no worker; waiting {_WORKER_SECONDS} s for one")
        with suppress(TimeoutError):
            self._client.wait_for_workers(1, timeout=_WORKER_SECONDS)
        return bool(self._client.nthreads())


def _ask(benchmark: str, method: Callable[..., T], *arguments: Any) -> T:
    """On a worker, call a method of the benchmark's `LocalMachine`.

    A benchmark that is killed cannot close its machines. So they stop their idle processes by
    themselves, once no call has ended for a while.
    """
    machine = _machines.setdefault(benchmark, LocalMachine(is_remote=True))
    try:
        return method(machine, *arguments)
    finally:
        if earlier := _idle_timers.pop(benchmark, None):
            earlier.cancel()
        timer = _idle_timers[benchmark] = Timer(_IDLE_SECONDS, machine.pool.close_idle)
        timer.daemon = True
        timer.start()
