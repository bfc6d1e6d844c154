"""Depth-first search over the paths of the grid, which keeps distinct hands for the path so far.

When a state fails, the search records a *nogood*: the demands so far that caused the failure. No
path on from that state can have distinct hands together with those demands. So the state fails
again whenever it is reached with at least those demands, whatever the path to it.

- If an edge's demand cannot be added, the nogood is the demands so far inside its Hall set.
- If the state behind an edge fails, it is that state's nogood, less the edge's own demand.
- The nogood of a state is the union of those of its edges.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from functools import lru_cache

from rps_cp.game.instance import Instance
from rps_cp.lattice.assignment import Assignment
from rps_cp.lattice.grid import DEAD, GOAL, START, Grid
from rps_cp.lattice.hands import HandSet, is_inside, reachable_hands
from rps_cp.result import Stats

Demands = tuple[HandSet, ...]
"""The demands of a path, in the order of play."""

TryLossFirst = Callable[[int, int], object]
"""Says, for a node and a number of losses, whether to try the loss before the win."""

Multiset = int
"""A multiset of demands, stored so that `&` and `|` are its intersection and its union.

Each demand has a field of bits, long enough for any path. If the multiset holds the demand n
times, the lowest n bits of its field are set.
"""

_NODES_BETWEEN_PAUSES = 1024
_MOST_NOGOODS, _MOST_HALL_SETS = 2_000_000, 100_000  # that are kept, so that memory stops growing


class _NodeLimitError(Exception):
    """Leaves all visits at once, so that none of them is recorded as a failure."""


class PathSearch:
    """The search, with the nogoods that it keeps from one call of `paths` to the next."""

    def __init__(
        self, instance: Instance, grid: Grid, stats: Stats, *, reach: bool, memo: bool
    ) -> None:
        self.grid, self.stats = grid, stats
        self.winning_hands_ahead = _winning_hands_ahead(grid) if reach else None
        self.nogoods: dict[tuple[int, int], list[Multiset]] = defaultdict(list)
        self.room_for_nogoods = _MOST_NOGOODS if memo else 0
        self.is_exhausted = False
        self.bit_fields = _bit_fields(instance, grid)
        self._demands_inside = lru_cache(_MOST_HALL_SETS)(self._fields_inside)

    def paths(
        self, most_nodes: int | None = None, lose_first: TryLossFirst | None = None
    ) -> Iterator[Demands | None]:
        """Yield the demands of each winning path that has distinct hands, and None in between.

        It visits at most `most_nodes` nodes. If that was enough to end it, `is_exhausted` is set.
        """
        grid, stats, assignment = self.grid, self.stats, Assignment()
        node_limit = float("inf") if most_nodes is None else stats["nodes"] + most_nodes

        def visit(
            node: int, losses: int, so_far: Multiset
        ) -> Generator[Demands | None, None, Multiset | None]:
            """Return the nogood of this state, or None if some path from here succeeds."""
            if node == GOAL:
                yield tuple(assignment.demands)
                return None
            if (known := self._known_nogood(node, losses, so_far)) is not None:
                return known
            if stats["nodes"] >= node_limit:
                raise _NodeLimitError
            stats["nodes"] += 1
            if stats["nodes"] % _NODES_BETWEEN_PAUSES == 0:
                yield None

            after_win, after_loss = grid.successors(node, losses)
            is_loss_first = lose_first and lose_first(node, losses)
            successors = (after_loss, after_win) if is_loss_first else (after_win, after_loss)
            nogood, has_failed = 0, True
            for target, later_losses in successors:
                if target == DEAD:
                    continue
                demand = grid.demand(node, won=later_losses == losses)
                if (hall_set := assignment.push(demand)) is not None:
                    nogood |= so_far & self._demands_inside(hall_set)
                    continue
                # Adding a field's lowest bit to the bits that are set in it gives the next bit.
                field = self.bit_fields[demand]
                this_edge = (so_far & field) + (field & -field)
                below = yield from visit(target, later_losses, so_far | this_edge)
                assignment.pop()
                has_failed &= below is not None
                nogood |= (below or 0) & ~this_edge
            if has_failed and self.room_for_nogoods:
                self.room_for_nogoods -= 1
                self.nogoods[node, losses].append(nogood)
            return nogood if has_failed else None

        with suppress(_NodeLimitError):
            yield from visit(START, 0, 0) if grid else ()
            self.is_exhausted = True

    def _known_nogood(self, node: int, losses: int, so_far: Multiset) -> Multiset | None:
        """Return a part of the demands so far with which this state is known to fail."""
        if self.winning_hands_ahead:
            # Every win still to come needs one of these hands.
            hands = self.winning_hands_ahead[node]
            competing = so_far & self._demands_inside(hands)
            wins_left = self.grid.wins_needed - (self.grid.positions[node].depth - 3 * losses)
            if competing.bit_count() + wins_left > hands.bit_count():
                self.stats["reach_cuts"] += 1
                return competing
        missing = ~so_far
        for nogood in self.nogoods.get((node, losses), ()):
            if not nogood & missing:
                self.stats["memo_cuts"] += 1
                return nogood
        return None

    def _fields_inside(self, hands: HandSet) -> Multiset:
        return sum(field for demand, field in self.bit_fields.items() if is_inside(demand, hands))


def _winning_hands_ahead(grid: Grid) -> list[HandSet]:
    """Return, for each node, the hands that can win some game from there on."""
    ahead = [0] * (len(grid) + 2)
    for node in reversed(range(len(grid))):
        on_win = grid.on_win[node]
        here = grid.demand(node, won=True) if on_win != DEAD or grid.can_end(node) else 0
        ahead[node] = here | ahead[on_win] | ahead[grid.on_loss[node]]
    return ahead


def _bit_fields(instance: Instance, grid: Grid) -> dict[HandSet, Multiset]:
    """Give each demand a field with one bit for each place at which the demand can arise."""
    places = Counter[HandSet]()
    for hand in reachable_hands(instance):
        places[grid.beaters[hand]] += 1
        places[grid.every_hand ^ grid.beaters[hand]] += 1
    fields, start = {}, 0
    for demand, width in places.items():
        fields[demand] = ((1 << width) - 1) << start
        start += width
    return fields
