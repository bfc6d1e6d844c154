"""Find a winning play with the fewest games of Jiwoo's, by bisection on a bound.

Each run of the strategy gets the same match with a lower `most_turns`. A play lowers the upper
bound, and a NO raises the lower bound. So a strategy needs no objective: it only has to respect
`most_turns`, as everything that is built on the grid or the lattice does.
"""

from collections.abc import Iterator
from contextlib import ExitStack
from typing import TYPE_CHECKING, NamedTuple

from rps_cp.answering.evidence import seconds_left
from rps_cp.errors import StrategyError
from rps_cp.events import Settings
from rps_cp.game.instance import Instance, Play
from rps_cp.result import Cause, Result
from rps_cp.strategies.base import Strategy
from rps_cp.strategies.run import run

if TYPE_CHECKING:
    from rps_cp.process.pool import WorkerPool


class ShortestPlay(NamedTuple):
    """What `shortest_play` returns. Read its fields by name, as more may be added.

    Attributes:
        result: The result of the run that found the best play, or the NO, or the unknown verdict.
            Its times are those of all runs together.
        lower_bound: If a play was found, the number of games that every winning play is proved to
            need. Otherwise None.
        cause: The kind of limit or failure that ended the search early, or None if it finished.
        detail: If it ended early, a sentence on what happened.
    """

    result: Result
    lower_bound: int | None = None
    cause: Cause | None = None
    detail: str = ""

    @property
    def hands(self) -> Play | None:
        """The best play that was found, which the referee has replayed, or None."""
        return self.result.hands

    @property
    def proved_shortest(self) -> bool:
        """Whether there is a play, and no winning play has fewer games."""
        return self.hands is not None and len(self.hands) == self.lower_bound


def ever_shorter_plays(
    instance: Instance, strategy: Strategy, settings: Settings, pool: "WorkerPool | None" = None
) -> Iterator[ShortestPlay]:
    """Run the strategy until its best play is proved shortest, and yield what each run leaves.

    The time limit is for all runs together.
    """
    if not strategy.can_be_bounded:
        raise StrategyError(
            f"{strategy.label} cannot find a shortest play, as its input has no place for a bound "
            "on Jiwoo's games; -s matching can"
        )
    with ExitStack() as cleanup:
        if not pool and (settings.time_limit or strategy.needs_worker):
            from rps_cp.process.pool import WorkerPool

            pool = cleanup.enter_context(WorkerPool())  # or each run would start its own worker
        yield from _bisect(instance, strategy, settings, pool)


def _bisect(
    instance: Instance, strategy: Strategy, settings: Settings, pool: "WorkerPool | None"
) -> Iterator[ShortestPlay]:
    (best,) = run(instance, strategy, settings, pool)
    if not best.hands:
        yield ShortestPlay(best, None, best.cause, best.detail)
        return

    lower_bound = instance.wins_needed
    yield ShortestPlay(best, lower_bound)
    while best.hands and lower_bound < len(best.hands):
        bound = (lower_bound + len(best.hands) - 1) // 2
        seconds = settings.time_limit and seconds_left(instance, best, settings.time_limit)
        # A proof is about the whole match, and cannot express the bound.
        bounded_settings = settings._replace(time_limit=seconds, proof=False)
        (latest,) = run(instance.changed(turn_bound=bound), strategy, bounded_settings, pool)

        if latest.hands and len(latest.hands) > bound:
            raise StrategyError(
                f"{strategy.label} cannot find a shortest play: it gave {len(latest.hands)} games "
                f"where instance.most_turns was {bound}; a model must allow no more than that"
            )
        best = _with_usage_added(latest, best) if latest.hands else _with_usage_added(best, latest)
        if latest.cause:
            detail = f"in the search for a play of at most {bound} games, {latest.why_unknown}"
            yield ShortestPlay(best, lower_bound, latest.cause, detail)
            return
        if not latest.hands:
            lower_bound = bound + 1
        yield ShortestPlay(best, lower_bound)


def _with_usage_added(kept: Result, other: Result) -> Result:
    """Return the result `kept`, with the time and the memory of the `other` run counted in."""
    both = kept, other
    cpu_seconds = [each.cpu_seconds for each in both if each.cpu_seconds is not None]
    peaks = [each.peak_memory_mb for each in both if each.peak_memory_mb is not None]
    return kept._replace(
        build_seconds=kept.build_seconds + other.build_seconds,
        solve_seconds=kept.solve_seconds + other.solve_seconds,
        cpu_seconds=sum(cpu_seconds) if cpu_seconds else None,
        peak_memory_mb=max(peaks, default=None),
    )
