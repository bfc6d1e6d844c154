"""Run matching. If it does not answer at once, race models against it on the other cores.

The first answer wins. Prices and clause learning each settle instances that the other cannot, and
the time of one solver on one instance varies widely with its settings.
"""

import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from math import inf
from typing import NamedTuple

from rps_cp.errors import StrategyError, TooLargeError
from rps_cp.events import Counters, Event, Exhausted, Found, Settings, Started, Stopped
from rps_cp.game.instance import Instance
from rps_cp.lattice.grid import MOST_VARIABLES, estimated_spots, estimated_variables
from rps_cp.lattice.hands import beaters
from rps_cp.lattice.scores import estimated_scores
from rps_cp.options.labels import Option, resolve_options
from rps_cp.process.clock import Deadline, usable_cores
from rps_cp.result import Cause, Result
from rps_cp.strategies.base import Description, Strategy, first_line
from rps_cp.strategies.race import Race

# Where each win calls for one particular hand, the problem is purely Boolean, and a SAT solver is
# the fastest: Kissat at a YES, and the tuned CaDiCaL at a NO. Elsewhere games must be counted,
# which CP-SAT does with integers.
_BOOLEAN_FLOW = "flow:presolve=on,initial_polarity=POLARITY_TRUE,variable_activity_decay=0.95"
FOR_SINGLE_BEATERS = ("places", "places:solver=cadical300-tuned", _BOOLEAN_FLOW, "flow")
FOR_SEVERAL_BEATERS = ("flow", "flow:lp=1", "places", "flow:presolve=on")

_MOST_CORES = 4
_OPTIONS = {
    "moment": Option(0.035, help="The seconds that matching runs alone, or more on a large grid."),
    "cores": Option(0, help=f"How many cores to use. 0 means all, up to {_MOST_CORES}."),
}
_NODES_PER_MOMENT = 4000  # a model of a larger grid takes longer to build, so it is worth a wait
_STATES_PER_SECOND = 100_000  # if matching answers at all, it mostly does so at about this pace
_REST_PER_WORK, _LONGEST_REST = 19, 1.0  # after that, it works a twentieth of the time


class Schedule(NamedTuple):
    """How the cores are shared as time goes by.

    Attributes:
        cores: How many there are.
        most_models: How many models fit in memory at once.
        head_start: The seconds for which the search runs alone.
        turn: The seconds for which it has a core of its own. A model then takes that core too.
    """

    cores: int
    most_models: int
    head_start: float
    turn: float

    def models_at(self, seconds: float) -> int:
        """Return how many models run after so many seconds."""
        if seconds < self.head_start:
            return 0
        return min(self.most_models, self.cores - 1 if seconds < self.turn else self.cores)

    def rest_after(self, seconds: float, work: float) -> float:
        """Return how long the search rests after a piece of work, if a model needs its core."""
        is_core_taken = self.models_at(seconds) == self.cores
        return min(_REST_PER_WORK * work, _LONGEST_REST) if is_core_taken else 0


class Auto(Strategy):
    """`search` runs in this process, and alone if all plays or a proof are wanted.

    Each of the two lists of models is in the order in which they start.
    """

    def __init__(
        self,
        label: str,
        given_options: Mapping[str, str],
        search: Strategy,
        for_single_beaters: Sequence[Strategy],
        for_several_beaters: Sequence[Strategy],
    ) -> None:
        super().__init__(label, given_options)
        self.search = search
        self.for_single_beaters, self.for_several_beaters = for_single_beaters, for_several_beaters

    @property
    def definition(self) -> str:
        models = *self.for_single_beaters, *self.for_several_beaters
        return "".join(model.definition for model in models)

    def describe(self) -> Description:
        options = resolve_options(_OPTIONS, self.given_options)
        if int(options["cores"]) < 0:
            raise StrategyError(f"cores cannot be {options['cores']}; it takes 0 or more")
        summary = first_line(__doc__)
        return Description("a race", summary, _OPTIONS, options=options, writes_proofs=True)

    def preloads(self) -> list[str]:
        return [*super().preloads(), *self.search.preloads()]

    def models_for(self, instance: Instance) -> Sequence[Strategy]:
        """Return the models that may join the search on this instance."""
        has_choice = any(hands.bit_count() > 1 for hands in beaters(instance).values())
        return self.for_several_beaters if has_choice else self.for_single_beaters

    def schedule_for(self, instance: Instance) -> Schedule:
        """Return the schedule for this instance on this machine."""
        options, nodes = self.describe().options, estimated_spots(instance)
        cores = int(options["cores"]) or min(_MOST_CORES, usable_cores())
        head_start = float(options["moment"]) * max(1, nodes / _NODES_PER_MOMENT)
        turn = head_start + estimated_scores(instance) / _STATES_PER_SECOND
        most_models = max(1, MOST_VARIABLES // estimated_variables(instance, nodes))
        return Schedule(cores, most_models, head_start, turn)

    def events(self, instance: Instance, settings: Settings) -> Iterator[Event]:
        schedule = self.schedule_for(instance)
        may_race = not (settings.all_plays or settings.proof)
        with closing(Race(instance, self.models_for(instance), settings.seed)) as race:
            try:
                for event in self.search.events(instance, settings):
                    if isinstance(event, Started):
                        event = Started(f"{self.search.label} ({event.engine})")
                        clock, worked_until = Deadline(settings), 0.0
                    yield event
                    # The search reports its counters often, which is when we look after the race.
                    if may_race and isinstance(event, Counters):
                        seconds = clock.seconds_used()
                        rest = schedule.rest_after(seconds, work=seconds - worked_until)
                        ended = race.go_on(schedule.models_at(seconds), rest)
                        worked_until = clock.seconds_used()
                        if last_events := self._last_events(ended, settings):
                            yield from last_events
                            return
            except TooLargeError:  # the search declines, but a model may not
                while may_race and not race.is_over:
                    ended = race.go_on(schedule.models_at(inf), _LONGEST_REST)
                    if last_events := self._last_events(ended, settings):
                        yield from last_events
                        return
                raise

    def _last_events(self, ended: Result | None, settings: Settings) -> list[Event]:
        """Return the events with which a model's result ends the run. A failure has none."""
        if not ended:
            return []
        if settings.log:
            outcome = ended.why_unknown if ended.cause else f"{ended.strategy} has answered first"
            print(f"{self.label}: {outcome}", file=sys.stderr)
        if settings.is_measured and ended.cause is Cause.KILLED:
            # The others could still answer, but not in the time that auto takes.
            return [Stopped(Cause.KILLED, f"{ended.strategy}: {ended.detail}")]
        if ended.cause:
            return []
        return [
            Started(f"{ended.strategy} ({ended.engine})", ended.is_from_cp_sat),
            Counters(ended.stats),
            Found(ended.hands) if ended.hands else Exhausted(),
        ]
