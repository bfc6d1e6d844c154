"""Run a strategy, under limits if there are any, and have the referee replay what it finds."""

from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing
from math import inf
from typing import TYPE_CHECKING

from rps_cp.errors import InputError, StrategyError
from rps_cp.formats.match import format_instance
from rps_cp.game.instance import Instance
from rps_cp.game.referee import replay
from rps_cp.result import Cause, Result, Verdict
from rps_cp.solving.attempt import Settings, attempt, attempt_job
from rps_cp.solving.catalogue import DEFAULT, Strategy, resolve, slow_imports

if TYPE_CHECKING:
    from rps_cp.process.runner import Ending, Runner


def solve(instance: Instance, strategy: str = DEFAULT, time_limit: float | None = None) -> Result:
    """Can Jiwoo take the match? `time_limit` is in seconds, for building and solving together.

    A limit or a failure is an unknown verdict. Only a mistaken argument raises (InputError).
    """
    return run(instance, resolve(strategy), Settings(time_limit))


def run(
    instance: Instance, strategy: Strategy, settings: Settings, runner: "Runner | None" = None
) -> Result:
    """The result of a run that wants one play."""
    (result,) = results(instance, strategy, settings, runner)
    return result


def results(
    instance: Instance, strategy: Strategy, settings: Settings, runner: "Runner | None" = None
) -> Generator[Result, None, None]:
    """Yield a YES for each play wanted, or a NO. An unknown, if there is one, comes last.

    With a `runner`, the run is in another process even without limits.
    """
    if settings.time_limit is not None and not 0 < settings.time_limit <= inf:
        raise InputError(f"the time limit must be above 0, not {settings.time_limit}")
    with ExitStack() as cleanup:
        if not runner and (
            settings.time_limit or settings.memory_limit or strategy.kind == "program"
        ):
            from rps_cp.process.runner import Runner

            runner = cleanup.enter_context(Runner())
        stream: Iterator[Result] = (
            cleanup.enter_context(closing(_elsewhere(instance, strategy, settings, runner)))
            if runner
            else filter(_is_final, attempt(instance, strategy, settings))
        )
        for result in stream:
            if result.hands is not None and (fault := replay(instance, result.hands).fault):
                detail = f"the referee rejects [{' '.join(map(str, result.hands))}]: {fault}"
                yield _unknown(result, Cause.WRONG_PLAY, detail)
                return
            yield result


def _is_final(result: Result) -> bool:
    return result.verdict is not Verdict.UNKNOWN or result.cause is not None


def _unknown(result: Result, cause: Cause, detail: str) -> Result:
    return result._replace(verdict=Verdict.UNKNOWN, hands=None, cause=cause, detail=detail)


def _elsewhere(
    instance: Instance, strategy: Strategy, settings: Settings, runner: "Runner"
) -> Generator[Result, None, None]:
    payload = [format_instance(instance), strategy, settings]
    limits = settings.time_limit, settings.memory_limit
    latest, refusal = Result(strategy=strategy.label), None
    with closing(runner.run(attempt_job, payload, slow_imports(strategy), *limits)) as messages:
        for message in messages:
            if not isinstance(message, dict):
                ending: Ending = message
            elif not (refusal := message.get("refused")):
                latest = Result.from_dict(message)
                if settings.all_plays and latest.verdict is Verdict.YES:
                    yield latest
    if refusal:
        raise StrategyError(refusal)
    latest = latest._replace(peak_memory_mb=ending.peak_mb)
    if ending.how != "finished":
        yield _cut_short(latest, ending, settings)
    elif not (settings.all_plays and latest.verdict is Verdict.YES):
        yield latest


def _cut_short(latest: Result, ending: "Ending", settings: Settings) -> Result:
    from rps_cp.process.runner import describe_exit

    if latest.build_seconds or latest.engine.startswith("program"):
        latest = latest._replace(solve_seconds=ending.seconds - latest.build_seconds)
    else:
        latest = latest._replace(build_seconds=ending.seconds)
    if ending.how == "time":
        return _unknown(latest, Cause.TIME, f"not finished within {settings.time_limit:g} s")
    if ending.how == "memory":
        return _unknown(latest, Cause.MEMORY, f"needs more than {settings.memory_limit:g} MB")
    return _unknown(latest, Cause.CRASH, f"its process {describe_exit(ending.status)}")
