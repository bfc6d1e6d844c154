"""Collect the events of a run into its result. Every play passes the referee here."""

from collections.abc import Iterable, Iterator

from rps_cp.events import (
    Built,
    Counters,
    Event,
    Exhausted,
    Found,
    ResourceUse,
    Settings,
    Started,
    Stopped,
)
from rps_cp.game.instance import Instance
from rps_cp.game.referee import replay
from rps_cp.messages import spaced
from rps_cp.result import Cause, Result, Stats, Verdict

TimedEvent = tuple[float, Event]
"""The seconds since the start of the run, and an event."""


def collect(
    instance: Instance, label: str, settings: Settings, events: Iterable[TimedEvent]
) -> Iterator[Result]:
    """Yield the one result. If all plays are wanted, yield a YES for each of them instead.

    The result of a listing that finds no play, or that stops early, comes last.
    """
    result, built_at, size = Result(label), None, Stats()
    for seconds, event in events:
        if isinstance(event, Stopped) and _is_complete(result, settings):
            continue  # the run had answered, and was only clearing up
        if isinstance(event, Built):
            built_at, size = seconds, {**size, **event.size}
            result = result._replace(stats=size)
        elif isinstance(event, Counters):
            result = result._replace(stats={**size, **event.stats})
        if not isinstance(event, ResourceUse):
            building = seconds if built_at is None else built_at
            result = result._replace(build_seconds=building, solve_seconds=seconds - building)
        result = _after(event, result, instance)
        if result.cause is Cause.WRONG_PLAY:
            break
        if settings.all_plays and isinstance(event, Found):
            yield result
    if settings.memory_limit and (result.peak_memory_mb or 0) > settings.memory_limit:
        result = _unknown(result, Cause.MEMORY, f"needs more than {settings.memory_limit:g} MB")
    if not (settings.all_plays and result.verdict is Verdict.YES):
        yield result


def _is_complete(result: Result, settings: Settings) -> bool:
    if result.verdict is Verdict.YES:
        return not settings.all_plays
    return result.verdict is Verdict.NO


def _after(event: Event, result: Result, instance: Instance) -> Result:
    """Return the result as this event leaves it. Only `Exhausted` makes a NO."""
    match event:
        case Started(engine):
            return result._replace(engine=engine)
        case Found(None):
            return result._replace(verdict=Verdict.YES)
        case Found(play):
            hands = tuple(play or ())
            if fault := replay(instance, hands).fault:
                detail = f"the referee rejects [{spaced(hands)}]: {fault}"
                return _unknown(result, Cause.WRONG_PLAY, detail)
            return result._replace(verdict=Verdict.YES, hands=hands)
        case Exhausted(proof) if result.verdict is Verdict.UNKNOWN:
            return result._replace(verdict=Verdict.NO, proof=proof)
        case Stopped(cause, detail):
            return _unknown(result, cause, detail)
        case ResourceUse(cpu_seconds, peak_mb) if result.cpu_seconds is None:
            return result._replace(cpu_seconds=cpu_seconds, peak_memory_mb=peak_mb)
    return result


def _unknown(result: Result, cause: Cause, detail: str) -> Result:
    return result._replace(
        verdict=Verdict.UNKNOWN, hands=None, proof=None, cause=cause, detail=detail
    )
