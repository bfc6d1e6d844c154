"""The two clocks by which a run is timed and limited, as they are read from inside it."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from math import inf
from time import monotonic, process_time
from typing import Any, NamedTuple

from rps_cp.events import Clock, Settings


class Times(NamedTuple):
    """Seconds on the wall clock, and seconds of processor time."""

    wall: float = 0.0
    cpu: float = 0.0

    def plus(self, other: "Times") -> "Times":
        return Times(self.wall + other.wall, self.cpu + other.cpu)

    def minus(self, other: "Times") -> "Times":
        return Times(self.wall - other.wall, self.cpu - other.cpu)

    def on(self, clock: Clock) -> float:
        return self.cpu if clock == "cpu" else self.wall


_unbilled_so_far = ContextVar("unbilled_so_far", default=Times())  # noqa: B039 (it is immutable)

tell_watcher: Callable[[Any, Any], None] = lambda kind, value: None  # noqa: E731
"""Sends a reply to the process that enforces the limits. A worker sets it for each job."""


def cpu_so_far() -> float:
    """Return the processor time of this process, and of its children that have ended."""
    times = os.times()
    return process_time() + times.children_user + times.children_system


def now() -> Times:
    """Read both clocks, less the unbilled work. Only the difference of two readings has meaning."""
    return Times(monotonic(), cpu_so_far()).minus(_unbilled_so_far.get())


def start_time_limit() -> None:
    """Have the time limit of this job count from now."""
    tell_watcher("started", (os.getpid(), cpu_so_far()))


@contextmanager
def unbilled() -> Iterator[None]:
    """Leave the work in this block out of the run's time and its time limit, on either clock.

    The memory limit still holds. Yield no event from inside the block.
    """
    started = now()
    tell_watcher("unbilled", None)
    try:
        yield
    finally:
        spent = now().minus(started)
        _unbilled_so_far.set(_unbilled_so_far.get().plus(spent))
        tell_watcher("unbilled", spent)


class Deadline:
    """The end of the `time_limit` in these settings, from now on, by the run's own clock."""

    def __init__(self, settings: Settings) -> None:
        self._clock, self._limit, self._started = settings.clock, settings.time_limit or inf, now()

    def seconds_used(self) -> float:
        """Return the seconds since this deadline was set."""
        return now().minus(self._started).on(self._clock)

    def seconds_left(self) -> float:
        """Return the seconds until the deadline. Without a limit, that is infinity."""
        return self._limit - self.seconds_used()

    def has_passed(self) -> bool:
        """Return whether the time is up."""
        return self._limit < inf and self.seconds_left() < 0


def usable_cores() -> int:
    """Return how many processors this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
