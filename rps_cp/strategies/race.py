"""Run strategies on other cores, while this process goes on with its own work."""

from collections.abc import Sequence
from queue import Empty, SimpleQueue
from threading import Thread
from typing import TYPE_CHECKING

from rps_cp.events import Settings
from rps_cp.game.instance import Instance
from rps_cp.process.failures import machine_failure_behind
from rps_cp.result import Cause, Result
from rps_cp.strategies.base import Strategy
from rps_cp.strategies.run import run

if TYPE_CHECKING:
    from rps_cp.process.pool import WorkerPool


class Race:
    """Strategies that start in order, as cores come free. Closing it ends those that still run.

    They descend from this process, so its limits cover them too.
    """

    def __init__(self, instance: Instance, strategies: Sequence[Strategy], seed: int) -> None:
        self._instance, self._settings = instance, Settings(seed=seed)
        self._waiting, self._running = list(strategies), 0
        self._results = SimpleQueue[Result]()
        self._pool: WorkerPool | None = None

    @property
    def is_over(self) -> bool:
        """Whether every strategy has ended."""
        return not self._waiting and not self._running

    def go_on(self, at_once: int, seconds: float) -> Result | None:
        """Have so many run at once, and return the result of one that ends within these seconds."""
        while self._waiting and self._running < at_once:
            from rps_cp.process.pool import WorkerPool

            self._pool = self._pool or WorkerPool()
            Thread(target=self._run, args=[self._waiting.pop(0)], daemon=True).start()
            self._running += 1
        try:
            result = self._results.get(timeout=seconds if self._running else 0)
        except Empty:
            return None
        self._running -= 1
        return result

    def close(self) -> None:
        if self._pool:
            self._pool.close()

    def _run(self, strategy: Strategy) -> None:
        try:
            (result,) = run(self._instance, strategy, self._settings, self._pool)
        except Exception as error:  # this also happens if the race is closed first
            cause = Cause.KILLED if machine_failure_behind(error) else Cause.CRASH
            result = Result(strategy.label, cause=cause, detail=str(error))
        self._results.put(result)
