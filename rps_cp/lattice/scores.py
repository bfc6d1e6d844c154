"""The lattice: the grid, with a copy of each node for each number of Jiwoo's losses.

Such a copy is a *state*, and the score tells states apart. The lattice has O(K³) of them. In
return, every path from START to GOAL has exactly K wins, and each edge belongs to one turn.
"""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple, TypeVar

from rps_cp.game.instance import Instance
from rps_cp.lattice.grid import DEAD, GOAL, START, Grid, incidence
from rps_cp.lattice.hands import HandSet, is_inside
from rps_cp.lattice.positions import Place, Position, Score

__all__ = ["DEAD", "GOAL", "START", "Edge", "Lattice", "Score", "estimated_scores"]

T = TypeVar("T")


def rival_hand(instance: Instance, score: Score) -> int:
    """Return the hand that Jiwoo meets at a score at which he plays next."""
    return Position.at(score).place.hand(instance)


def after_loss(instance: Instance, score: Score) -> Score | None:
    """Return the score at Jiwoo's next game if he loses this one, or None if a rival gets to K."""
    position = Position.at(score).after_loss(instance)
    if position is None:
        return None
    _, kyunghee, minho = score
    after = position.score(losses=(kyunghee + minho) // 2 + 1)
    return after if max(after) < instance.wins_needed else None


def estimated_scores(instance: Instance) -> int:
    """Return roughly how many nodes the lattice of `instance` has, without building it."""
    losses = instance.most_losses
    return instance.wins_needed * (losses + 1) ** 2 // 2


class Edge(NamedTuple):
    """An edge of the lattice: one outcome of one of Jiwoo's games.

    Attributes:
        source: The node at which he plays the game.
        target: The node of his next game, or GOAL.
        turn: The number of games that he has played before this one.
        won: Whether he wins the game.
        demand: The set of hands that give this outcome.
    """

    source: int
    target: int
    turn: int
    won: bool
    demand: HandSet


class Lattice:
    """The states in which Jiwoo plays and can still win, as nodes in order of turn.

    It is pruned as the `Grid` is, and has no nodes if no path has K wins. `len(lattice)` is the
    number of nodes.

    Args:
        instance: The match.
        count_hands: Whether to prune the paths that have more games than he has hands.

    Attributes:
        scores: For each node, the wins of Jiwoo, Kyunghee and Minho.
        beaters: For each hand that a rival may show, the set of hands that beat it.
        every_hand: The set of all hands.
    """

    def __init__(self, instance: Instance, count_hands: bool = True) -> None:
        grid = Grid(instance, count_hands)
        self.beaters, self.every_hand = grid.beaters, grid.every_hand
        self.scores: list[Score] = []
        self.against: list[int] = []
        self.on_win: list[int] = []
        self.on_loss: list[int] = []
        # The states of one turn, each a node of the grid with a number of losses, and their nodes.
        states = {(START, 0): START} if grid else {}
        while states:
            first_node = len(self) + len(states)
            next_states: dict[tuple[int, int], int] = {}
            for grid_node, losses in states:
                self.scores.append(grid.positions[grid_node].score(losses))
                self.against.append(grid.against[grid_node])
                successors = grid.successors(grid_node, losses)
                for targets, state in zip((self.on_win, self.on_loss), successors, strict=True):
                    if (target := state[0]) not in (DEAD, GOAL):
                        target = next_states.setdefault(state, first_node + len(next_states))
                    targets.append(target)
            states = next_states

    def __len__(self) -> int:
        return len(self.scores)

    @cached_property
    def edges(self) -> list[Edge]:
        """All edges, in order of turn."""
        return [edge for node in range(len(self)) for edge in self.leaving(node)]

    def leaving(self, node: int) -> Iterator[Edge]:
        """Yield the edges out of `node`, the win first."""
        winning, turn = self.beaters[self.against[node]], self.turn(node)
        if self.on_win[node] != DEAD:
            yield Edge(node, self.on_win[node], turn, True, winning)
        if self.on_loss[node] != DEAD:
            yield Edge(node, self.on_loss[node], turn, False, self.every_hand ^ winning)

    def turn(self, node: int) -> int:
        """Return how many games Jiwoo has played. Each loss of his gives the rivals two wins."""
        jiwoo, kyunghee, minho = self.scores[node]
        return jiwoo + (kyunghee + minho) // 2

    def incidence(self, labels: Iterable[T]) -> dict[int, tuple[list[T], list[T]]]:
        """Sort labels of the edges, such as a model's variables, by the nodes that they touch.

        Args:
            labels: One label for each edge, in the order of `edges`.

        Returns:
            For each node, the labels of the edges that enter it, and of those that leave it.
            START and GOAL are always there, even if the lattice is empty.

        Raises:
            ValueError: There are more or fewer labels than edges.
        """
        return incidence(len(self), self.edges, labels)

    def places(self, edge: Edge) -> tuple[Place, ...]:
        """Return the places that `edge` uses up: the one that he meets, and two more on a loss."""
        return Position.at(self.scores[edge.source]).places(edge.won)

    def name(self, edge: Edge) -> str:
        """Return a name for the variable of `edge`, such as "win at 2-1-1"."""
        jiwoo, kyunghee, minho = self.scores[edge.source]
        return f"{'win' if edge.won else 'loss'} at {jiwoo}-{kyunghee}-{minho}"

    def winning_hands_ahead(self) -> list[HandSet]:
        """Return, for each node, the hands that can win some game from there on."""
        ahead = [0] * (len(self) + 2)
        for node in reversed(range(len(self))):
            on_win = self.on_win[node]
            here = 0 if on_win == DEAD else self.beaters[self.against[node]]
            ahead[node] = here | ahead[on_win] | ahead[self.on_loss[node]]
        return ahead

    def fewest_inside(self, hands: HandSet) -> list[int]:
        """Count how many hands of a set Jiwoo must still use, at the least.

        Args:
            hands: A set of hands.

        Returns:
            For each node, the fewest edges whose demands lie inside `hands` on any path from
            there to GOAL. The list can also be indexed by GOAL.
        """
        costs = {
            shown: (is_inside(winning, hands), is_inside(self.every_hand ^ winning, hands))
            for shown, winning in self.beaters.items()
        }
        fewest = [0] * (len(self) + 2)
        fewest[DEAD] = len(self) + 1
        for node in reversed(range(len(self))):
            win, loss = costs[self.against[node]]
            fewest[node] = min(win + fewest[self.on_win[node]], loss + fewest[self.on_loss[node]])
        return fewest
