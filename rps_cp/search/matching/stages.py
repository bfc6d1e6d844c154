"""Search the paths of the grid, and give each path distinct hands by bipartite matching."""

from collections.abc import Generator, Iterator
from time import monotonic

from rps_cp.events import Counters, Event, Exhausted, Found, Settings
from rps_cp.game.instance import Instance, Play
from rps_cp.lattice.assignment import Assignment, assignments
from rps_cp.lattice.grid import Grid
from rps_cp.lattice.hands import HandSet, beaters, hand_set, union
from rps_cp.lattice.positions import Position
from rps_cp.proofs.certificate_format import refuse_too_many_states
from rps_cp.result import Stats
from rps_cp.search.matching.path_search import Demands, PathSearch, TryLossFirst

WRITES_PROOFS = True
# NumPy takes longer to load than most runs take, so this module is only imported when needed.
LATE_IMPORTS = ("rps_cp.search.matching.branch_and_bound",)

_COUNTERS = "nodes", "reach_cuts", "memo_cuts", "price_cuts", "regions", "splits", "trims", "beams"
_SECONDS_BETWEEN_COUNTERS = 0.02


def search(
    instance: Instance,
    settings: Settings,
    *,
    greedy: bool = True,
    reach: bool = True,
    memo: bool = True,
    prices: bool = True,
    patience: int = 300,
) -> Iterator[Event]:
    """Yield every winning play.

    Args:
        greedy: First try the path that wins every game for which a hand is left.
        reach: Turn back when too few hands can win the games that lie ahead.
        memo: Remember why each state has failed, and turn back when the same reason applies.
        prices: Hand over to branch and bound, with prices on the hands, once patience is used up.
        patience: The number of nodes that the depth-first search may visit before that.
    """
    stages, counters_due = _Stages(instance, settings, reach, memo, patience), 0.0
    for play in stages.plays(greedy, prices):
        if play or monotonic() > counters_due:
            yield Counters(dict(stages.stats))
            counters_due = monotonic() + _SECONDS_BETWEEN_COUNTERS
        if play:
            yield Found(play)
    yield Counters(dict(stages.stats))
    yield Exhausted(stages.proof)


class _Stages:
    """One run of the search.

    Its generators, and those of the other files here, yield None every so often. That lets the
    caller report the counters, or stop the search.
    """

    def __init__(
        self, instance: Instance, settings: Settings, reach: bool, memo: bool, patience: int
    ) -> None:
        self.instance, self.settings = instance, settings
        self.reach, self.memo, self.patience = reach, memo, patience
        self.stats: Stats = dict.fromkeys(_COUNTERS, 0)
        self.proof: str | None = None

    def plays(self, greedy: bool, prices: bool) -> Iterator[Play | None]:
        """Yield every play once."""
        instance, winning = self.instance, beaters(self.instance)
        first_play = _greedy_play(instance, winning) if greedy else None
        if first_play:
            yield first_play

        can_win = union(winning.values())
        if self.reach and can_win.bit_count() < instance.wins_needed:
            self.stats.update(reach_cuts=1, scores=0)
            self._prove_by_counting(can_win)
            return
        if not first_play and (prices or self.settings.proof):  # branch and bound lists all states
            refuse_too_many_states(instance, instance.most_turns)
        yield None

        grid = Grid(instance)
        self.stats["scores"] = sum(map(int.bit_count, grid.losses))
        if not grid:
            self._prove_by_counting(0)
            return
        yield None

        path_search = PathSearch(instance, grid, self.stats, reach=self.reach, memo=self.memo)
        if not first_play:
            demands = yield from self._first_path(path_search, prices)
            if not demands:
                return
            first_play = next(assignments(demands))
            yield first_play

        # Only a caller that wants all plays gets this far.
        for demands in path_search.paths():
            if demands:
                yield from (play for play in assignments(demands) if play != first_play)
            else:
                yield None

    def _first_path(
        self, path_search: PathSearch, prices: bool
    ) -> Generator[None, None, Demands | None]:
        """Return the demands of a path that has distinct hands, or None if there is none."""
        instance, settings, grid = self.instance, self.settings, path_search.grid
        most_nodes = self.patience if prices else None
        for demands in path_search.paths(most_nodes, _seeded_order(settings.seed)):
            if demands:
                return demands
            yield None
        # That search leaves no record, so a proof needs branch and bound even if the NO is known.
        if path_search.is_exhausted and not settings.proof:
            return None
        from rps_cp.proofs.certificate_format import format_certificate
        from rps_cp.search.matching.branch_and_bound import BranchAndBound

        yield None
        branch_and_bound = BranchAndBound(instance, grid, self.stats, settings)
        for outcomes in branch_and_bound.playable_paths():
            if outcomes:
                return tuple(grid.demands(outcomes))
            yield None
        if settings.proof:
            steps = yield from branch_and_bound.certificate()
            self.proof = format_certificate(instance, steps)
        return None

    def _prove_by_counting(self, hands: HandSet) -> None:
        """Write the proof that every winning path needs more of these hands than there are."""
        if self.settings.proof:
            from rps_cp.proofs.certificate_format import Leaf, format_certificate

            prices = tuple(hands >> hand & 1 for hand in self.instance.hands)
            self.proof = format_certificate(self.instance, [Leaf(prices)])


def _greedy_play(instance: Instance, winning: dict[int, HandSet]) -> Play | None:
    """Win each game if the hands allow it, and lose it otherwise. An easy YES needs no more."""
    every_hand, assignment = hand_set(instance.hands), Assignment()
    position: Position | None = Position()
    losses = 0
    while position:
        jiwoo, *rivals = position.score(losses)
        if jiwoo == instance.wins_needed:
            return tuple(assignment.hands)
        if max(rivals) >= instance.wins_needed or jiwoo + losses == instance.most_turns:
            break
        demand = winning[position.place.hand(instance)]
        if assignment.push(demand) is None:
            position = position.after_win()
        elif assignment.push(every_hand ^ demand) is None:
            position, losses = position.after_loss(instance), losses + 1
        else:
            break
    return None


def _seeded_order(seed: int) -> TryLossFirst | None:
    """A seed renumbers the hands, which this search does not notice. So it also reorders it."""
    if not seed:
        return None
    from random import Random

    random = Random(seed)
    return lambda node, losses: random.random() < 0.1
