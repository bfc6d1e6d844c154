"""Find the edges of a graph from which too few different hands are within reach.

K wins take K different hands. The hands *within reach* of an edge are those that can win a game on
some path through it. If they are fewer than K, no play follows that edge.
"""

from collections.abc import Iterable
from typing import TypeVar

from rps_cp.lattice.grid import GOAL, START
from rps_cp.lattice.hands import HandSet
from rps_cp.lattice.places import Graph

T = TypeVar("T")

_Arc = tuple[int, int, int, HandSet]
"""The index of an edge, its source, its target, and the hands that can win on it."""


def short_of_hands(graph: Graph, labels: Iterable[T], wins_needed: int) -> list[T]:
    """Return the labels of the edges that no play follows, as too few hands are within reach.

    Args:
        graph: A `Grid` or a `Lattice`.
        labels: One label for each edge, such as a model's variable, in the order of `graph.edges`.
        wins_needed: K.

    Raises:
        ValueError: There are more or fewer labels than edges.
    """
    arcs = [
        (index, edge.source, edge.target, edge.demand if edge.won else 0)
        for index, edge in enumerate(graph.edges)
    ]
    labelled = dict(zip(range(len(arcs)), labels, strict=True))
    # Dropping an edge can put hands out of the reach of others, so repeat until none is dropped.
    while len(kept := _with_enough_hands(arcs, wins_needed)) < len(arcs):
        arcs = kept
    usable = {index for index, _, _, _ in arcs}
    return [label for index, label in labelled.items() if index not in usable]


def _with_enough_hands(arcs: list[_Arc], wins_needed: int) -> list[_Arc]:
    """Return the arcs that lie on a path made of `arcs`, and have enough hands within reach."""
    # For each node, the hands that can win on the way there, and those that can win from there on.
    before: dict[int, HandSet] = {START: 0}
    after: dict[int, HandSet] = {GOAL: 0}
    for _, source, target, hands in arcs:
        if source in before:
            before[target] = before.get(target, 0) | before[source] | hands
    kept = []
    for arc in reversed(arcs):
        _, source, target, hands = arc
        if source in before and target in after:
            from_here = hands | after[target]
            if (before[source] | from_here).bit_count() >= wins_needed:
                after[source] = after.get(source, 0) | from_here
                kept.append(arc)
    return kept[::-1]
