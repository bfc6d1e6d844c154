"""Hold a job or a program to its limits, by sampling what its tree of processes uses."""

from collections.abc import Iterable
from math import inf
from time import thread_time
from typing import NamedTuple

from rps_cp.events import Clock
from rps_cp.process import tree
from rps_cp.process.clock import Times
from rps_cp.process.termination import How, Termination

POLL_SECONDS = 0.05
# A sample of several processes is costly, and takes its time from a run that uses every core.
_PAUSE_PER_WORK, _LONGEST_PAUSE = 50, 0.25
_WORST_SLOWDOWN = 10  # on a busy machine, a second of processor time may take this many


class Limits(NamedTuple):
    """The seconds and the megabytes that a tree of processes may take."""

    seconds: float = inf
    megabytes: float = inf

    def passed(
        self, cpu_seconds: float, wall_seconds: float, megabytes: float, clock: Clock = "cpu"
    ) -> How | None:
        """Return the limit that is passed. On either clock, a process that only waits is late."""
        most_wall_seconds = self.seconds + 1 + _WORST_SLOWDOWN * cpu_seconds
        seconds = Times(wall_seconds, cpu_seconds).on(clock)
        if seconds > self.seconds or wall_seconds > most_wall_seconds:
            return "time"
        return "memory" if megabytes > self.megabytes else None


class Watcher:
    """Keeps the account of one tree of processes, whose two clocks read `started` at its start."""

    def __init__(self, limits: Limits, clock: Clock, started: Times) -> None:
        self._limits, self._clock, self._started = limits, clock, started
        self._sample_due, self._cpu, self._peak_mb = started.wall + POLL_SECONDS, started.cpu, 0.0
        self._pauses = 0

    def note_unbilled(self, spent: Times | None) -> None:
        """Suspend the time limit as unbilled work begins. At its end, take off what it `spent`."""
        self._pauses += -1 if spent else 1
        self._started = self._started.plus(spent or Times())

    def limit_passed(self, roots: Iterable[int], now: float) -> How | None:
        """Take a sample if one is due, and return any limit that these trees have passed."""
        if (now >= self._sample_due and self._limits != Limits()) or self._passed(now):
            before = thread_time()
            self._note(*tree.cpu_and_memory(roots))
            pause = _PAUSE_PER_WORK * (thread_time() - before)
            self._sample_due = now + min(max(POLL_SECONDS, pause), _LONGEST_PAUSE)
        return self._passed(now)

    def termination(
        self, how: How, status: int, now: float, cpu: float, peak_mb: float | None
    ) -> Termination:
        """Combine the system's final figures with the samples."""
        self._note(cpu, peak_mb or 0)
        wall, cpu = self._used(now)
        return Termination(how, status, wall, cpu, round(self._peak_mb, 1) or None)

    def _note(self, cpu: float, megabytes: float) -> None:
        self._cpu, self._peak_mb = max(self._cpu, cpu), max(self._peak_mb, megabytes)

    def _used(self, now: float) -> Times:
        wall, cpu = Times(now, self._cpu).minus(self._started)
        return Times(max(0.0, wall), max(0.0, cpu))

    def _passed(self, now: float) -> How | None:
        wall, cpu = Times() if self._pauses else self._used(now)
        return self._limits.passed(cpu, wall, self._peak_mb, self._clock)
