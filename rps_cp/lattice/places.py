"""The grid or the lattice as seen from the scripts: what its edges do to each place."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, Protocol, TypeVar

from rps_cp.game.instance import Instance
from rps_cp.lattice.hands import HandSet, beaters, members, reachable_hands, union
from rps_cp.lattice.positions import Place

__all__ = ["Fates", "Graph", "Place", "fates", "losses_need_hands"]

T = TypeVar("T")


class Graph(Protocol):
    """What `Grid` and `Lattice` have in common, for a model that runs on either of them."""

    beaters: dict[int, HandSet]
    every_hand: HandSet

    @property
    def edges(self) -> Sequence[Any]: ...
    def __len__(self) -> int: ...
    def name(self, edge: Any) -> str: ...
    def places(self, edge: Any) -> tuple[Place, ...]: ...
    def incidence(self, labels: Iterable[T]) -> dict[int, tuple[list[T], list[T]]]: ...


@dataclass
class Fates(Generic[T]):
    """The labels of the edges that use up one place. A path takes at most one of these edges.

    Attributes:
        won: Jiwoo beats the place.
        lost: He loses to it.
        passed: It is played in the game between the rivals that follows a loss of his.
    """

    won: list[T] = field(default_factory=list)
    lost: list[T] = field(default_factory=list)
    passed: list[T] = field(default_factory=list)


def fates(graph: Graph, labels: Iterable[T]) -> dict[Place, Fates[T]]:
    """Sort labels of the edges, such as a model's variables, by the places that they use up.

    Args:
        graph: A `Grid` or a `Lattice`.
        labels: One label for each edge, in the order of `graph.edges`.

    Returns:
        The `Fates` of each place that some edge uses up.

    Raises:
        ValueError: There are more or fewer labels than edges.
    """
    by_place = defaultdict[Place, Fates[T]](Fates)
    for edge, label in zip(graph.edges, labels, strict=True):
        met, *passed = graph.places(edge)
        (by_place[met].won if edge.won else by_place[met].lost).append(label)
        for place in passed:
            by_place[place].passed.append(label)
    return dict(by_place)


def losses_need_hands(instance: Instance) -> bool:
    """Say whether a model of `instance` must assign hands to Jiwoo's losses.

    N - K hands win no game. Often these can serve any losses, whichever hands they are. That holds
    if enough hands beat nothing, or if no hand beats many places and no place has many beaters.
    docs/encodings.md derives both conditions from Hall's theorem.

    Returns:
        False if distinct hands for the wins of a path are enough to make it a play.
    """
    spare_hands = instance.hand_count - instance.wins_needed
    winning = beaters(instance)
    beating_nothing = instance.hand_count - union(winning.values()).bit_count()
    if beating_nothing >= instance.most_losses:
        return False
    places_beaten = Counter(
        hand for shown in reachable_hands(instance) for hand in members(winning[shown])
    )
    most_places_beaten = min(instance.most_losses, max(places_beaten.values(), default=0))
    most_beaters = max(hands.bit_count() for hands in winning.values())
    return most_places_beaten + most_beaters > spare_hands
