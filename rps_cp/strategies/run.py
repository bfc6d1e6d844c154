"""Run a strategy, here or under limits in a worker, and collect its events into a result."""

import sys
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, closing
from math import inf
from typing import TYPE_CHECKING, TypeVar

from rps_cp.errors import InputError, StoppedError, StrategyError, TooLargeError, WorkerError
from rps_cp.events import (
    Built,
    Clock,
    Counters,
    Event,
    Exhausted,
    Found,
    ResourceUse,
    Settings,
    Started,
    Stopped,
    TimedEvent,
)
from rps_cp.game.instance import Instance
from rps_cp.game.referee import replay
from rps_cp.messages import spaced
from rps_cp.process import clock
from rps_cp.process.failures import is_out_of_memory, machine_failure_behind
from rps_cp.result import Cause, Result, Stats, Verdict
from rps_cp.strategies.base import Description, Strategy

if TYPE_CHECKING:
    from rps_cp.process.pool import WorkerPool
    from rps_cp.process.termination import Termination


T = TypeVar("T")

_SECONDS_BETWEEN_LOG_LINES = 1.0
_SECONDS_TO_LOAD = 60
_SECONDS_OF_GRACE = 0.1  # after the limit, in which an engine may still report its counters


def run(
    instance: Instance, strategy: Strategy, settings: Settings, pool: "WorkerPool | None" = None
) -> Generator[Result, None, None]:
    """Yield the one result. If all plays are wanted, yield a YES for each of them instead.

    The result of a listing that finds no play, or that stops early, comes last.

    The run is in a worker if it has a limit, if the strategy needs one, or if a `pool` is given.
    """
    with ExitStack() as cleanup:
        if not pool and (settings.time_limit or settings.memory_limit or strategy.needs_worker):
            from rps_cp.process.pool import WorkerPool

            pool = cleanup.enter_context(WorkerPool())
        # A proof speaks of the hands by their numbers, so these must then stay as they are.
        as_solved, numbering = instance, None
        if settings.seed and not settings.proof:
            from rps_cp.strategies.numbering import Numbering

            numbering = Numbering(instance, settings.seed)
            as_solved = numbering.instance
        if pool:
            events = _run_in_worker(as_solved, strategy, settings, pool)
        else:
            events = _run_in_this_process(as_solved, strategy, settings)
        cleanup.enter_context(closing(events))
        in_own_numbers = numbering.undone_in(events) if numbering else events
        yield from _collect(instance, strategy.label, settings, in_own_numbers)


def _run_in_this_process(
    instance: Instance, strategy: Strategy, settings: Settings
) -> Generator[TimedEvent, None, None]:
    """Yield the strategy's events with their times, up to the one that ends the run."""
    started, logged_at, unlogged_counters = None, 0.0, ""
    for event in _guarded_events(instance, strategy, settings):
        now = clock.now()
        started = started or now
        seconds, cpu_seconds = now.minus(started)
        is_answer = isinstance(event, Found) and not settings.all_plays
        is_last = is_answer or isinstance(event, Exhausted | Stopped)
        if is_last and settings.is_measured:  # the job's own figure includes loading and the fork
            from rps_cp.process.tree import cpu_of_descendants

            yield seconds, ResourceUse(cpu_seconds + cpu_of_descendants())
        yield seconds, event
        if settings.log and isinstance(event, Counters):
            unlogged_counters = ", ".join(f"{n:,} {name}" for name, n in event.stats.items())
        if unlogged_counters and (is_last or seconds - logged_at > _SECONDS_BETWEEN_LOG_LINES):
            print(f"{strategy.label}: {unlogged_counters}", file=sys.stderr)
            logged_at, unlogged_counters = seconds, ""
        if is_last:
            return


def _run_as_job(instance: Instance, strategy: Strategy, settings: Settings) -> Iterator[TimedEvent]:
    """Loading comes before the first event. It is not billed, so the limit begins anew there."""
    for number, timed_event in enumerate(_run_in_this_process(instance, strategy, settings)):
        if number == 0:
            clock.start_time_limit()
        yield timed_event


def _run_in_worker(
    instance: Instance, strategy: Strategy, settings: Settings, pool: "WorkerPool"
) -> Generator[TimedEvent, None, None]:
    """Yield the same events from a worker, and then those that say how its job ended."""
    from rps_cp.process.termination import Termination

    messages = pool.run(
        _run_as_job,
        instance,
        strategy,
        settings,
        imports=strategy.preloads(),
        seconds=settings.time_limit and settings.time_limit + _SECONDS_OF_GRACE,
        megabytes=settings.memory_limit,
        in_place=strategy.is_program,
        clock=settings.clock,
    )
    with closing(messages):
        for message in messages:
            if not isinstance(message, Termination):
                yield message
                continue
            if stopped := why_stopped(message, settings.time_limit, settings.clock):
                yield message.seconds, stopped
            use = ResourceUse(message.cpu_seconds, message.peak_mb, message.files_read)
            yield message.seconds, use


def _guarded_events(instance: Instance, strategy: Strategy, settings: Settings) -> Iterator[Event]:
    """Yield the strategy's events, and turn every failure into `Stopped`. Bad usage is raised."""
    try:
        yield from strategy.events(instance, settings)
        yield Stopped(Cause.CRASH, "it ended without Exhausted, the only way to say NO")
    except StoppedError as error:
        yield Stopped(*error.args)
    except TooLargeError as error:
        yield Stopped(Cause.TOO_LARGE, f"{error}{_advice_on_size(instance)}")
    except TimeoutError as error:
        yield Stopped(Cause.TIME, str(error) or _too_late(settings.time_limit))
    except (Exception, SystemExit) as error:
        from rps_cp.strategies.user_code import describe_error

        if failure := machine_failure_behind(error):
            yield Stopped(Cause.KILLED, f"the machine failed: {failure.strerror or failure}")
        elif isinstance(error, InputError):
            raise
        elif is_out_of_memory(error):
            yield Stopped(Cause.MEMORY, "the machine has no more")
        elif settings.is_remote and isinstance(error, FileNotFoundError | ModuleNotFoundError):
            yield Stopped(Cause.KILLED, f"a worker lacks a file: {error}")
        else:
            yield Stopped(Cause.CRASH, describe_error(error, strategy.path))


def _advice_on_size(instance: Instance) -> str:
    """Point to the search that takes the largest instances, unless it declines this one too."""
    from rps_cp.proofs.certificate_format import refuse_too_many_states

    try:
        refuse_too_many_states(instance, instance.most_turns)
    except TooLargeError:
        return ""
    return "; try -s matching"


def _too_late(time_limit: float | None) -> str:
    return f"not finished within {time_limit:g} s" if time_limit else "timed out"


def _collect(
    instance: Instance, label: str, settings: Settings, events: Iterable[TimedEvent]
) -> Iterator[Result]:
    """Turn the events into the results that `run` yields. Every play passes the referee here.

    No answer counts after the time limit, and a run that has reached its limit is billed just that.
    """
    result, built_at, size = Result(label), None, Stats()
    limit, too_late = settings.time_limit or inf, _too_late(settings.time_limit)
    for seconds, event in events:
        if settings.clock == "wall" and seconds > limit:
            seconds = limit
            event = Stopped(Cause.TIME, too_late) if isinstance(event, Found | Exhausted) else event
        if isinstance(event, Stopped) and _is_complete(result, settings):
            continue  # the run had answered, and was only clearing up
        if isinstance(event, Built):
            built_at, size = seconds, {**size, **event.size}
            result = result._replace(stats=size, engine=event.engine or result.engine)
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
    if settings.clock == "cpu" and (result.cpu_seconds or 0) > limit:
        result = result if result.cause else _unknown(result, Cause.TIME, too_late)
        result = result._replace(cpu_seconds=limit)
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
        case Started(engine, is_cp_sat):
            return result._replace(engine=engine, is_from_cp_sat=is_cp_sat)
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
        case ResourceUse(cpu_seconds, peak_mb, files_read):
            return result._replace(
                cpu_seconds=cpu_seconds if result.cpu_seconds is None else result.cpu_seconds,
                peak_memory_mb=result.peak_memory_mb or peak_mb,
                files_read=files_read,
            )
    return result


def _unknown(result: Result, cause: Cause, detail: str) -> Result:
    return result._replace(
        verdict=Verdict.UNKNOWN, hands=None, proof=None, cause=cause, detail=detail
    )


def describe_in_worker(strategy: Strategy, pool: "WorkerPool") -> Description:
    """Describe a strategy from a worker, where a model file cannot harm this process."""
    return load_in_worker(strategy, pool, strategy.describe)


def load_in_worker(strategy: Strategy, pool: "WorkerPool", load: Callable[[], T]) -> T:
    """Call a function that loads the strategy in a worker, and return its value."""
    try:
        return pool.call(load, imports=strategy.preloads(), seconds=_SECONDS_TO_LOAD)
    except WorkerError as error:
        raise StrategyError(f"{strategy.label} fails to load: {error}") from None


def why_stopped(
    termination: "Termination", time_limit: float | None, limited_clock: Clock = "wall"
) -> Stopped | None:
    """Return why a job in a worker did not finish, or None if it did."""
    how, _, seconds, cpu_seconds, *_ = termination
    if how == "finished":
        return None
    if how != "time":
        return Stopped(Cause(how), f"its process {termination}")
    if limited_clock == "cpu" and cpu_seconds < (time_limit or inf):
        used = f"{cpu_seconds:.2f} s of processor time in {seconds:.1f} s"
        return Stopped(Cause.TIME, f"stopped because it was only waiting, with {used}")
    return Stopped(Cause.TIME, _too_late(time_limit))
