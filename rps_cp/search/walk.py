"""Depth-first search over the lattice's paths, with a matching kept up along the way."""

from collections import Counter, defaultdict
from collections.abc import Generator, Iterator, Sequence
from functools import cache
from math import inf

from rps_cp.game.instance import Instance
from rps_cp.lattice.assignment import Assignment
from rps_cp.lattice.hands import HandSet, is_inside, reachable_places
from rps_cp.lattice.scores import DEAD, GOAL, START, Lattice
from rps_cp.result import Stats

Path = tuple[HandSet, ...]

Bag = int
"""A multiset of demands. Each demand has a run of bits, and its count is written there in unary,
so that a sub-multiset is a subset."""


class OutOfStepsError(Exception):
    """The walk was cut short, and proves nothing."""


class Walk:
    """The search, and the failures that it remembers from one attempt to the next."""

    def __init__(
        self, instance: Instance, lattice: Lattice, stats: Stats, *, reach: bool, memo: bool
    ) -> None:
        self.lattice, self.stats, self.memo = lattice, stats, memo
        self.wins_needed = instance.wins_needed
        self.reach = lattice.winning_hands_ahead() if reach else None
        self.failures: dict[int, list[Bag]] = defaultdict(list)
        runs = self.runs = _bit_runs(instance, lattice)
        self.inside = cache(
            lambda hands: sum(run for demand, run in runs.items() if is_inside(demand, hands))
        )

    def paths(self, steps: float = inf, lose_first: Sequence[int] = b"") -> Iterator[Path]:
        """Yield the demands of each path that has distinct hands, visiting up to `steps` nodes.

        At a node where `lose_first` is true, the loss is tried before the win.
        """
        lattice, stats, matching = self.lattice, self.stats, Assignment()
        last_step = stats["nodes"] + steps

        def visit(node: int, held: Bag) -> Generator[Path, None, Bag | None]:
            """Return the part of `held` that is to blame if there is no path from here."""
            if node == GOAL:
                yield tuple(matching.demands)
                return None
            if (known := self._known_failure(node, held)) is not None:
                return known
            if stats["nodes"] >= last_step:
                raise OutOfStepsError
            stats["nodes"] += 1
            winning = lattice.beaters[lattice.against[node]]
            ways = [
                (lattice.on_win[node], winning),
                (lattice.on_loss[node], lattice.every_hand ^ winning),
            ]
            blamed, failed = 0, True
            for target, demand in reversed(ways) if lose_first and lose_first[node] else ways:
                if target == DEAD:
                    continue
                if (hall_set := matching.push(demand)) is not None:
                    blamed |= held & self.inside(hall_set)
                    continue
                run = self.runs[demand]
                one_more = (held & run) + (run & -run)
                below = yield from visit(target, held | one_more)
                matching.pop()
                failed &= below is not None
                blamed |= (below or 0) & ~one_more
            if failed and self.memo:
                self.failures[node].append(blamed)
            return blamed if failed else None

        if lattice:
            yield from visit(START, 0)

    def _known_failure(self, node: int, held: Bag) -> Bag | None:
        if self.reach:
            # Every win still to come needs a hand out of this set.
            hands = self.reach[node]
            spent = held & self.inside(hands)
            wins_left = self.wins_needed - self.lattice.scores[node][0]
            if spent.bit_count() + wins_left > hands.bit_count():
                self.stats["reach_cuts"] += 1
                return spent
        missing = ~held
        for blamed in self.failures.get(node, ()):
            if not blamed & missing:
                self.stats["memo_cuts"] += 1
                return blamed
        return None


def _bit_runs(instance: Instance, lattice: Lattice) -> dict[HandSet, Bag]:
    """Give each demand a bit for every place in the scripts at which it could arise."""
    places = Counter[HandSet]()
    for hand in reachable_places(instance):
        places[lattice.beaters[hand]] += 1
        places[lattice.every_hand ^ lattice.beaters[hand]] += 1
    runs, width = {}, 0
    for demand, count in places.items():
        runs[demand] = ((1 << count) - 1) << width
        width += count
    return runs
