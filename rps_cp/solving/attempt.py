"""One strategy on one instance, in this process and without limits."""

from collections.abc import Iterator
from operator import index
from time import perf_counter
from typing import Any, NamedTuple

from rps_cp.engines.base import Request
from rps_cp.errors import InputError, StrategyError, TooLargeError
from rps_cp.formats.match import parse_instance
from rps_cp.game.instance import Instance, judge_breaches
from rps_cp.result import Cause, Result, Stats, Verdict
from rps_cp.solving.catalogue import ANY_SIZE_PROGRAM, Strategy
from rps_cp.solving.loading import blame, load


class Settings(NamedTuple):
    """What is asked of a run. With any limit, it gets a process of its own."""

    time_limit: float | None = None
    memory_limit: float | None = None
    all_plays: bool = False
    log: bool = False
    seed: int = 0
    proof: str | None = None


def attempt(instance: Instance, strategy: Strategy, settings: Settings) -> Iterator[Result]:
    """Yield a YES for each play wanted, or a NO; an unknown with a cause ends it early.

    Unknowns without a cause are progress: what to report if the run is killed now.
    """
    if strategy.kind == "program":
        yield from _run_program(instance, strategy, settings)
        return
    loaded = load(strategy)
    if settings.proof and not loaded.engine.writes_proofs:
        raise StrategyError(f"{strategy.label} cannot write a proof; use -s cnf")
    result, stats = Result(strategy=strategy.label, engine=loaded.engine.engine), Stats()
    yield result
    started = perf_counter()

    def now(**changes: Any) -> Result:
        solving = perf_counter() - started - result.build_seconds
        return result._replace(solve_seconds=solving, stats=dict(stats), **changes)

    try:
        model = loaded.build(instance, settings.all_plays)
        result = result._replace(build_seconds=perf_counter() - started)
        stats |= model.size() | ({} if model.lattice is None else {"scores": len(model.lattice)})
        yield now()
        request = Request(
            loaded.engine_values,
            stats,
            settings.all_plays,
            settings.log,
            settings.seed,
            settings.proof,
        )
        found = False
        for play in model.solve(request):
            found = True
            yield now(verdict=Verdict.YES, hands=tuple(map(index, play)))
            if not settings.all_plays:
                return
        if not found:
            yield now(verdict=Verdict.NO)
    except TooLargeError as error:
        yield now(cause=Cause.TOO_LARGE, detail=f"{error}; -s matching takes every size")
    except TimeoutError as error:
        yield now(cause=Cause.TIME, detail=str(error))
    except MemoryError:
        yield now(cause=Cause.MEMORY, detail="the machine has no more")
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        yield now(cause=Cause.CRASH, detail=blame(error, strategy))


def attempt_job(payload: list[Any]) -> Iterator[dict[str, Any]]:
    """`attempt`, as the runner calls it in another process."""
    text, strategy, settings = payload
    try:
        for result in attempt(parse_instance(text), Strategy(*strategy), Settings(*settings)):
            yield result.as_dict()
    except InputError as error:
        yield {"refused": str(error)}


def _run_program(instance: Instance, strategy: Strategy, settings: Settings) -> Iterator[Result]:
    from rps_cp.engines.program import ENGINE, run_program

    if settings.all_plays or settings.proof:
        raise StrategyError("a program only prints 0 or 1, so it gives no plays and no proof")
    waiting = Result(strategy=strategy.label, engine=ENGINE)
    breach = next(judge_breaches(instance.matrix, instance.wins_needed), None)
    if breach and not strategy.label.startswith(ANY_SIZE_PROGRAM):
        advice = f"write {ANY_SIZE_PROGRAM}: for cmd: to run it anyway, or use -s matching"
        yield waiting._replace(cause=Cause.TOO_LARGE, detail=f"{breach}; {advice}")
    else:
        yield waiting
        yield run_program(strategy.label, strategy.target, instance)
