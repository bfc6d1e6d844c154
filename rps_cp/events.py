"""How a strategy is asked to run, and the events in which it reports back.

Every strategy is a generator of these events. `strategies/run.py` turns them into a `Result`.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

from rps_cp.result import Cause

Clock = Literal["cpu", "wall"]
"""What a time limit counts: the processor time of all processes of a run, or elapsed time."""


class Settings(NamedTuple):
    """What is asked of one run. A run with a limit gets a process of its own.

    Attributes:
        time_limit: The seconds for building and solving, or None.
        memory_limit: The megabytes for the run and all that it starts, or None.
        all_plays: Whether every winning play is wanted, and not only the first.
        log: Whether the solver's log should go to standard error.
        seed: A number that selects another search. The seed 0 leaves the instance as it is.
        proof: Whether a NO should come with a proof.
        is_measured: Whether the run is part of a benchmark, so that its time is a result too.
        shortest: Whether the run is part of the search for a shortest play.
        clock: The clock of the time limit.
        is_remote: Whether the run is on a cluster, where a missing file is the machine's fault.
    """

    time_limit: float | None = None
    memory_limit: float | None = None
    all_plays: bool = False
    log: bool = False
    seed: int = 0
    proof: bool = False
    is_measured: bool = False
    shortest: bool = False
    clock: Clock = "wall"
    is_remote: bool = False


class Started(NamedTuple):
    """The event that names the engine at work. The first one starts the run's clock."""

    engine: str
    is_cp_sat: bool = False


class Built(NamedTuple):
    """The event that says that the time up to here was building, and that solving begins.

    Args:
        size: Numbers for the result's `stats`, such as `{"variables": 120}`. It may be empty.
        engine: The name of the engine, if that was not known before building.
    """

    size: Mapping[str, int | float]
    engine: str = ""


class Counters(NamedTuple):
    """The event that reports the effort so far. A run that is stopped keeps the latest one.

    Args:
        stats: Numbers for the result's `stats`, such as `{"nodes": 7}`.
    """

    stats: Mapping[str, int | float]


class Found(NamedTuple):
    """The event that reports a winning play, which the referee then replays.

    Args:
        play: Jiwoo's hands, in order. Only an outside program, which just prints 1, gives None.
    """

    play: Iterable[int] | None


class Exhausted(NamedTuple):
    """The event that says that there is no further play. It is the only way to answer NO.

    Args:
        proof: The text of a proof, if the settings ask for one and no play was found.
    """

    proof: str | None = None


class Stopped(NamedTuple):
    """The event that says that there will be no answer, and why."""

    cause: Cause
    detail: str


class ResourceUse(NamedTuple):
    """The event that reports what the run took of the machine. A figure's first report counts."""

    cpu_seconds: float
    peak_mb: float | None = None
    files_read: Sequence[str] = ()


Event = Started | Built | Counters | Found | Exhausted | Stopped | ResourceUse

TimedEvent = tuple[float, Event]
"""The seconds since the start of the run, and an event."""
