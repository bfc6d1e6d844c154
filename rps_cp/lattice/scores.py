"""The score lattice: all matches of an instance as paths in one acyclic graph.

The score alone says who meets whom with which hand; docs/encodings.md has the proof.
"""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple, TypeVar

from rps_cp.game.instance import WIN, Instance
from rps_cp.lattice.hands import HandSet, beaters, hand_set, is_inside

T = TypeVar("T")

Score = tuple[int, int, int]
"""The wins of Jiwoo, Kyunghee and Minho."""

START, GOAL, DEAD = 0, -1, -2
"""Nodes: the first game, Jiwoo's K-th win, and every line that cannot reach it.

A pass over the nodes keeps two more entries in its list, which DEAD and GOAL index from the back.
"""


def rival_hand(instance: Instance, score: Score) -> int:
    """The hand that Jiwoo meets at a score where he plays."""
    jiwoo, kyunghee, minho = score
    games = jiwoo + kyunghee + minho
    if (jiwoo + minho) % 2:
        return instance.minho[(games + minho) // 2]
    return instance.kyunghee[(games + kyunghee) // 2]


def after_loss(instance: Instance, score: Score) -> Score | None:
    """The score at Jiwoo's next game if he loses this one; None if a rival reaches K first."""
    jiwoo, kyunghee, minho = score
    if (jiwoo + minho) % 2:
        minho += 1
    else:
        kyunghee += 1
    games, target = jiwoo + kyunghee + minho, instance.wins_needed
    if kyunghee == target or minho == target:
        return None
    her_hand = instance.kyunghee[(games + kyunghee) // 2]
    his_hand = instance.minho[(games + minho) // 2]
    if instance.matrix[her_hand - 1][his_hand - 1] == WIN:
        return (jiwoo, kyunghee + 1, minho) if kyunghee + 1 < target else None
    return (jiwoo, kyunghee, minho + 1) if minho + 1 < target else None


def estimated_scores(instance: Instance) -> int:
    """Roughly how many nodes the lattice has, to be known before it is built."""
    losses = max(0, instance.most_turns - instance.wins_needed)
    return instance.wins_needed * (losses + 1) ** 2 // 2


class Edge(NamedTuple):
    """One outcome of Jiwoo's game number `turn` (from 0), and the hands that bring it about."""

    source: int
    target: int
    turn: int
    won: bool
    demand: HandSet


class Lattice:
    """The scores at which Jiwoo plays and can still win, as nodes numbered in order of turn.

    Dead ends are trimmed: a rival at K, a hand that nothing beats, too few hands for the
    wins left (unless `count_hands` is off). With no way to win at all, there are no nodes.
    """

    def __init__(self, instance: Instance, count_hands: bool = True) -> None:
        self.beaters = beaters(instance)
        self.every_hand = hand_set(instance.hands)
        self.scores: list[Score] = []
        self.against: list[int] = []
        self.on_win: list[int] = []
        self.on_loss: list[int] = []
        target = instance.wins_needed
        self._grow(instance, spare_hands=instance.hand_count - target if count_hands else target)
        self._trim()

    def __len__(self) -> int:
        return len(self.scores)

    def turn(self, node: int) -> int:
        """How many games Jiwoo has played. Each loss of his gives the rivals two wins."""
        jiwoo, kyunghee, minho = self.scores[node]
        return jiwoo + (kyunghee + minho) // 2

    def leaving(self, node: int) -> Iterator[Edge]:
        """The edges out of a node, the win first."""
        winning, turn = self.beaters[self.against[node]], self.turn(node)
        if self.on_win[node] != DEAD:
            yield Edge(node, self.on_win[node], turn, True, winning)
        if self.on_loss[node] != DEAD:
            yield Edge(node, self.on_loss[node], turn, False, self.every_hand ^ winning)

    @cached_property
    def edges(self) -> list[Edge]:
        """All edges, in order of turn."""
        return [edge for node in range(len(self)) for edge in self.leaving(node)]

    def name(self, edge: Edge) -> str:
        """A name for an edge's variable, such as "win at 2-1-1"."""
        jiwoo, kyunghee, minho = self.scores[edge.source]
        return f"{'win' if edge.won else 'loss'} at {jiwoo}-{kyunghee}-{minho}"

    def incidence(self, labels: Iterable[T]) -> dict[int, tuple[list[T], list[T]]]:
        """Given a label for each edge: for each node, those that enter it and those that leave.

        START and GOAL are always there, also when the lattice is empty.
        """
        nodes = (START, *range(1, len(self)), GOAL)
        touching: dict[int, tuple[list[T], list[T]]] = {node: ([], []) for node in nodes}
        for edge, label in zip(self.edges, labels, strict=True):
            touching[edge.target][0].append(label)
            touching[edge.source][1].append(label)
        return touching

    def winning_hands_ahead(self) -> list[HandSet]:
        """For each node, the hands that win some game from there on."""
        ahead = [0] * (len(self) + 2)
        for node in reversed(range(len(self))):
            on_win = self.on_win[node]
            here = 0 if on_win == DEAD else self.beaters[self.against[node]]
            ahead[node] = here | ahead[on_win] | ahead[self.on_loss[node]]
        return ahead

    def fewest_inside(self, hands: HandSet) -> list[int]:
        """For each node, the fewest demands inside `hands` that any way on to the goal makes."""
        costs = {
            shown: (is_inside(winning, hands), is_inside(self.every_hand ^ winning, hands))
            for shown, winning in self.beaters.items()
        }
        fewest = [0] * len(self) + [len(self) + 1, 0]
        for node in reversed(range(len(self))):
            win, loss = costs[self.against[node]]
            fewest[node] = min(win + fewest[self.on_win[node]], loss + fewest[self.on_loss[node]])
        return fewest

    def _grow(self, instance: Instance, spare_hands: int) -> None:
        target = instance.wins_needed
        layer: dict[Score, int] = {(0, 0, 0): START} if spare_hands >= 0 else {}
        while layer:
            self.scores += layer
            first, following = len(self.scores), dict[Score, int]()
            for score in layer:
                jiwoo, kyunghee, minho = score
                against = rival_hand(instance, score)
                on_win = on_loss = DEAD
                if self.beaters[against] and jiwoo + 1 == target:
                    on_win = GOAL
                elif self.beaters[against]:
                    won = jiwoo + 1, kyunghee, minho
                    on_win = following.setdefault(won, first + len(following))
                if kyunghee + minho < 2 * spare_hands and (lost := after_loss(instance, score)):
                    on_loss = following.setdefault(lost, first + len(following))
                self.against.append(against)
                self.on_win.append(on_win)
                self.on_loss.append(on_loss)
            layer = following

    def _trim(self) -> None:
        alive = [False] * len(self) + [False, True]
        for node in reversed(range(len(self))):
            alive[node] = alive[self.on_win[node]] or alive[self.on_loss[node]]
        kept = [node for node in range(len(self)) if alive[node]]
        renamed = [DEAD] * len(self) + [DEAD, GOAL]
        for new, old in enumerate(kept):
            renamed[old] = new
        self.scores = [self.scores[node] for node in kept]
        self.against = [self.against[node] for node in kept]
        self.on_win = [renamed[self.on_win[node]] for node in kept]
        self.on_loss = [renamed[self.on_loss[node]] for node in kept]
