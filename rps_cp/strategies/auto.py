"""Run matching. If it does not answer quickly, also start places or flow on a second core.

The second is `places` if no hand in the scripts has two beaters, and `flow` otherwise. The first
answer wins. Prices and clause learning each settle instances that the other cannot.
"""

import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from rps_cp.events import Counters, Event, Exhausted, Found, Settings, Started, Stopped
from rps_cp.game.instance import Instance
from rps_cp.lattice.grid import estimated_spots
from rps_cp.lattice.hands import beaters
from rps_cp.options.labels import Option, resolve_options
from rps_cp.process.clock import Deadline
from rps_cp.process.failures import machine_failure_behind
from rps_cp.result import Cause, Result
from rps_cp.strategies.base import Description, Strategy, first_line
from rps_cp.strategies.run import run

if TYPE_CHECKING:
    from queue import SimpleQueue


_OPTIONS = {
    "moment": Option(0.3, help="The seconds that matching runs alone, or more on a large grid.")
}
_POSITIONS_PER_MOMENT = 2000


class Auto(Strategy):
    """`first` runs in this process. It runs alone if all plays or a proof are wanted.

    Args:
        for_single_beaters: The second strategy where each win calls for one particular hand. The
            problem is then purely Boolean, and a SAT solver is the fastest.
        for_several_beaters: The second strategy elsewhere. Games must then be counted, which
            CP-SAT does with integers.
    """

    def __init__(
        self,
        label: str,
        given_options: Mapping[str, str],
        first: Strategy,
        for_single_beaters: Strategy,
        for_several_beaters: Strategy,
    ) -> None:
        super().__init__(label, given_options)
        self.first = first
        self.for_single_beaters, self.for_several_beaters = for_single_beaters, for_several_beaters

    @property
    def definition(self) -> str:
        return self.for_single_beaters.definition + self.for_several_beaters.definition

    def second_for(self, instance: Instance) -> Strategy:
        """Return the strategy that joins the first on this instance."""
        has_choice = any(hands.bit_count() > 1 for hands in beaters(instance).values())
        return self.for_several_beaters if has_choice else self.for_single_beaters

    def describe(self) -> Description:
        options = resolve_options(_OPTIONS, self.given_options)
        summary = first_line(__doc__)
        return Description("two cores", summary, _OPTIONS, options=options, writes_proofs=True)

    def events(self, instance: Instance, settings: Settings) -> Iterator[Event]:
        # On a large grid the second needs long to build, and much memory, so it waits longer.
        moments = max(1, estimated_spots(instance) / _POSITIONS_PER_MOMENT)
        head_start = moments * float(self.describe().options["moment"])
        deadline = Deadline(settings)
        may_race = not (settings.all_plays or settings.proof)
        second, results = self.second_for(instance), None
        with ExitStack() as cleanup:
            for event in self.first.events(instance, settings):
                if isinstance(event, Started):
                    event = self._started(self.first, event.engine, settings)
                yield event
                # The first reports its counters often, which is when we look after the second.
                if not (may_race and isinstance(event, Counters)):
                    continue
                if results is None and deadline.seconds_used() > head_start:
                    # The limits of this process also cover the second, which descends from it.
                    running = _in_background(instance, second, Settings(seed=settings.seed))
                    results = cleanup.enter_context(running)
                elif results and not results.empty():
                    last_events = self._events_of_second(second, results.get(), settings)
                    yield from last_events
                    if last_events:
                        return

    def preloads(self) -> list[str]:
        return [*super().preloads(), *self.first.preloads()]

    def _events_of_second(
        self, second: Strategy, result: Result, settings: Settings
    ) -> list[Event]:
        """Return the events that end the run. If the second has failed, the first goes on."""
        if not result.cause:
            answer = Found(result.hands) if result.hands else Exhausted()
            return [
                self._started(second, result.engine, settings)._replace(
                    is_cp_sat=result.is_from_cp_sat
                ),
                Counters(result.stats),
                answer,
            ]
        if settings.is_measured and result.cause is Cause.KILLED:
            # The first could still answer alone, but not in the time that auto takes.
            return [Stopped(Cause.KILLED, f"{second.label}: {result.detail}")]
        return []

    def _started(self, strategy: Strategy, engine: str, settings: Settings) -> Started:
        """Return the event that makes the result's `engine` say which of the two answered."""
        if settings.log:
            doing = "starts" if strategy is self.first else "has answered first"
            print(f"{self.label}: {strategy.label} {doing}", file=sys.stderr)
        return Started(f"{strategy.label} ({engine})")


@contextmanager
def _in_background(
    instance: Instance, strategy: Strategy, settings: Settings
) -> "Iterator[SimpleQueue[Result]]":
    """Give a queue in which the run's result will arrive. Leaving the block ends the run."""
    from queue import SimpleQueue
    from threading import Thread

    from rps_cp.process.pool import WorkerPool

    results = SimpleQueue[Result]()

    def wait_for_result(pool: WorkerPool) -> None:
        try:
            (result,) = run(instance, strategy, settings, pool)
        except Exception as error:  # this also happens if the pool is closed first
            cause = Cause.KILLED if machine_failure_behind(error) else Cause.CRASH
            result = Result(strategy.label, cause=cause, detail=str(error))
        results.put(result)

    with WorkerPool() as pool:
        Thread(target=wait_for_result, args=[pool], daemon=True).start()
        yield results
