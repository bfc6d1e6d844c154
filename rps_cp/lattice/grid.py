"""The grid: an acyclic graph of O(K²) positions, in which every match of an instance is a path.

An edge is one outcome of one of Jiwoo's games, and its *demand* is the set of hands that give that
outcome. A play is a path from START to GOAL with exactly K wins, together with distinct hands for
its demands. docs/encodings.md has the proof.

The nodes are numbered from START, which is 0. GOAL is the node after Jiwoo's K-th win.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from rps_cp.game.instance import Instance
from rps_cp.lattice.hands import HandSet, beaters, hand_set, reachable_hands
from rps_cp.lattice.positions import Place, Position

T = TypeVar("T")

# DEAD is the target of an edge that does not exist. GOAL and DEAD are negative, so that a list
# with a value for each node can hold theirs as two more entries at its end.
START, GOAL, DEAD = 0, -1, -2

MOST_VARIABLES = 1_100_000
"""The `estimated_variables` that fit in 4 GB, as CP-SAT takes a little over 3 KB for each."""

Outcomes = tuple[bool, ...]
"""A path from START, given by whether Jiwoo wins each of his games."""

LossCounts = int
"""A set of numbers of losses, in which bit l stands for l losses."""


class GridEdge(NamedTuple):
    """One outcome of one of Jiwoo's games.

    Attributes:
        source: The node at which he plays the game.
        target: The node of his next game, or GOAL.
        won: Whether he wins the game.
        demand: The set of hands that give this outcome.
    """

    source: int
    target: int
    won: bool
    demand: HandSet


class Reached(NamedTuple):
    """A position that a match can reach, before it is known whether he can win from there."""

    position: Position
    losses: LossCounts
    against: int
    after_win: Position
    after_loss: Position | None


def estimated_spots(instance: Instance) -> int:
    """Return roughly how many nodes the grid of `instance` has, without building it."""
    return (instance.wins_needed + instance.most_losses) * (instance.most_losses + 1)


def estimated_variables(instance: Instance, nodes: int) -> int:
    """Return roughly the most variables for a path among so many nodes, and hands for its demands.

    The trees of demands have up to N nodes for each different hand that the rivals show.
    """
    return 4 * nodes + 2 * len(set(reachable_hands(instance))) * instance.hand_count


class Grid:
    """The positions at which Jiwoo plays and can still win, as nodes in order of depth.

    A node has up to three edges: his K-th win, any other win, and his loss. The grid is *pruned*,
    so each edge lies on some path with K wins. If there is no such path, it has no nodes. A path
    may still have too few or too many wins, so a model must count them. `len(grid)` is the number
    of nodes.

    Args:
        instance: The match.
        count_hands: Whether to prune the paths that have more games than he has hands.

    Attributes:
        beaters: For each hand that a rival may show, the set of hands that beat it.
        every_hand: The set of all hands.
    """

    def __init__(self, instance: Instance, count_hands: bool = True) -> None:
        self.wins_needed = instance.wins_needed
        self.beaters = beaters(instance)
        self.every_hand = hand_set(instance.hands)
        # Each of these lists has an entry for each node.
        self.positions: list[Position] = []
        self.losses: list[LossCounts] = []  # with which he can arrive there, and go on to win
        self.against: list[int] = []  # the hand that he meets
        self.on_win: list[int] = []  # the next node, unless that win is his K-th
        self.on_loss: list[int] = []
        # For each depth, the number of losses with which he has K - 1 wins there, if there is one.
        self._one_win_short: dict[int, LossCounts] = defaultdict(int)
        for losses in range(self.wins_needed):
            self._one_win_short[self.wins_needed - 1 + 3 * losses] = 1 << losses
        most_turns = instance.most_turns if count_hands else instance.most_places
        self._keep_winnable(self.reachable(instance, most_turns - self.wins_needed))

    def __len__(self) -> int:
        return len(self.positions)

    @cached_property
    def edges(self) -> list[GridEdge]:
        """All edges, in order of depth. So the edges of any path come in the order of play."""
        return [edge for node in range(len(self)) for edge in self.leaving(node)]

    def leaving(self, node: int) -> Iterator[GridEdge]:
        """Yield the edges out of a node: the K-th win, any other win, and the loss."""
        winning = self.beaters[self.against[node]]
        if self.can_end(node):
            yield GridEdge(node, GOAL, True, winning)
        if self.on_win[node] != DEAD:
            yield GridEdge(node, self.on_win[node], True, winning)
        if self.on_loss[node] != DEAD:
            yield GridEdge(node, self.on_loss[node], False, self.every_hand ^ winning)

    def incidence(self, labels: Iterable[T]) -> dict[int, tuple[list[T], list[T]]]:
        """Sort labels of the edges, such as a model's variables, by the nodes that they touch.

        Args:
            labels: One label for each edge, in the order of `edges`.

        Returns:
            For each node, the labels of the edges that enter it, and of those that leave it.
            START and GOAL are always there, even if the grid is empty.

        Raises:
            ValueError: There are more or fewer labels than edges.
        """
        return incidence(len(self), self.edges, labels)

    def places(self, edge: GridEdge) -> tuple[Place, ...]:
        """Return the places that `edge` uses up: the one that he meets, and two more on a loss."""
        return self.positions[edge.source].places(edge.won)

    def name(self, edge: GridEdge) -> str:
        """Return a name for the variable of `edge`, such as "win against Minho at 4,2"."""
        outcome = "last win" if edge.target == GOAL else "win" if edge.won else "loss"
        return f"{outcome} against {self.positions[edge.source]}"

    @cached_property
    def most_losses(self) -> int:
        """The most losses on any path with K wins."""
        return max(self.losses, default=1).bit_length() - 1

    def can_end(self, node: int) -> bool:
        """Return whether Jiwoo's game at this node can be his K-th win."""
        is_one_short = self.losses[node] & self._one_win_short[self.positions[node].depth]
        return bool(is_one_short and self.beaters[self.against[node]])

    def demand(self, node: int, won: bool) -> HandSet:
        """Return the hands that win Jiwoo's game at this node, or those that lose it."""
        winning = self.beaters[self.against[node]]
        return winning if won else self.every_hand ^ winning

    def demands(self, outcomes: Outcomes) -> Iterator[HandSet]:
        """Yield the demands of a path."""
        node = START
        for won in outcomes:
            yield self.demand(node, won)
            node = (self.on_win if won else self.on_loss)[node]

    def successors(self, node: int, losses: int) -> tuple[tuple[int, int], tuple[int, int]]:
        """Return the states after a win and after a loss. A state is a node and Jiwoo's losses.

        The node is DEAD if he cannot go on to win from that state.
        """
        won, lost = self.on_win[node], self.on_loss[node]
        if won == DEAD or not (self.losses[won] >> losses) & 1:
            is_last = self.positions[node].depth - 3 * losses == self.wins_needed - 1
            won = GOAL if is_last and self.can_end(node) else DEAD
        if lost != DEAD and not (self.losses[lost] >> (losses + 1)) & 1:
            lost = DEAD
        return (won, losses), (lost, losses + 1)

    def reachable(self, instance: Instance, most_losses: int) -> list[Reached]:
        """The forward pass: list the positions that a match can reach, in order of depth."""
        reached = []
        by_depth: dict[int, dict[Position, LossCounts]] = defaultdict(lambda: defaultdict(int))
        if most_losses >= 0:
            by_depth[0][Position()] = 1 << 0
        while by_depth:
            depth = min(by_depth)
            for position, losses in by_depth.pop(depth).items():
                against = position.place.hand(instance)
                after_win, after_loss = position.after_win(), position.after_loss(instance)
                reached.append(Reached(position, losses, against, after_win, after_loss))
                going_on = losses & ~self._one_win_short[depth]
                if going_on and self.beaters[against]:
                    by_depth[depth + 1][after_win] |= going_on
                if after_loss:
                    # At one position, each further loss of his is one more win for each rival.
                    rivals_best = abs(after_loss.lead)
                    most = min(most_losses, self.wins_needed - 1 - rivals_best)
                    up_to_most = (1 << max(0, most + 1)) - 1
                    if one_more := (losses << 1) & up_to_most:
                        by_depth[depth + 3][after_loss] |= one_more
        return reached

    def _keep_winnable(self, reached: list[Reached]) -> None:
        """The backward pass: keep the numbers of losses with which he can go on to win."""
        winnable: dict[Position | None, LossCounts] = {}
        kept = []
        for position, losses, against, after_win, after_loss in reversed(reached):
            if_he_wins = losses if self.beaters[against] else 0
            by_last_win = if_he_wins & self._one_win_short[position.depth]
            by_win = if_he_wins & winnable.get(after_win, 0)
            by_loss = losses & (winnable.get(after_loss, 0) >> 1)
            if counts := by_last_win | by_win | by_loss:
                winnable[position] = counts
                targets = after_win if by_win else None, after_loss if by_loss else None
                kept.append((position, against, *targets))
        kept.reverse()
        node_at: dict[Position | None, int] = {row[0]: node for node, row in enumerate(kept)}
        for position, against, win_target, loss_target in kept:
            self.positions.append(position)
            self.losses.append(winnable[position])
            self.against.append(against)
            self.on_win.append(node_at.get(win_target, DEAD))
            self.on_loss.append(node_at.get(loss_target, DEAD))


def incidence(
    node_count: int, edges: Sequence[Any], labels: Iterable[T]
) -> dict[int, tuple[list[T], list[T]]]:
    """Return, for each node of a graph, the labels of the edges that enter it and that leave it."""
    touching: dict[int, tuple[list[T], list[T]]] = {
        node: ([], []) for node in (START, *range(1, node_count), GOAL)
    }
    for edge, label in zip(edges, labels, strict=True):
        touching[edge.target][0].append(label)
        touching[edge.source][1].append(label)
    return touching
