"""A lattice edge and a hand for each of Jiwoo's games, tied by binary constraints."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations, pairwise
from operator import ne
from typing import Literal

from constraint import AllDifferentConstraint, FunctionConstraint, Problem, Unassigned

from rps_cp.engines.base import refuse_above
from rps_cp.engines.csp import Csp
from rps_cp.game.instance import Instance
from rps_cp.lattice.hands import HandSet, is_inside, scarce_sets
from rps_cp.lattice.scores import GOAL, START, Edge, Lattice, estimated_scores


def build(
    instance: Instance, *, redundant: bool = True, alldifferent: Literal["whole", "pairs"] = "whole"
) -> Csp:
    refuse_above(100_000, estimated_scores(instance), "scores")
    lattice, problem = Lattice(instance), Problem()
    turns = range(instance.most_turns)

    # edges[t] is the edge of Jiwoo's game t, and hands[t] his hand in it. Once he has won, he
    # rests on a loop at the goal and holds a blank: a number above N that is that turn's own.
    edges = [f"edge_{turn}" for turn in turns]
    hands = [f"hand_{turn}" for turn in turns]
    for turn in turns:
        blank = instance.hand_count + 1 + turn
        rest = Edge(GOAL, GOAL, turn, won=False, demand=1 << blank)
        # The solver tries values from the back of a domain, so wins go last.
        outcomes = sorted((e for e in lattice.edges if e.turn == turn), key=lambda e: e.won)
        problem.addVariable(edges[turn], [rest, *outcomes])
        problem.addVariable(hands[turn], [blank, *instance.hands])

    # The edges form a path from the start to the goal.
    problem.addConstraint(lambda edge: edge.source == START, [edges[0]])
    problem.addConstraint(lambda edge: edge.target == GOAL, [edges[-1]])
    for pair in pairwise(edges):
        problem.addConstraint(lambda edge, following: edge.target == following.source, pair)

    # Each hand meets the demand of its edge.
    for pair in zip(edges, hands, strict=True):
        problem.addConstraint(lambda edge, hand: edge.demand >> hand & 1, pair)

    # No hand is played twice.
    if alldifferent == "whole":
        problem.addConstraint(AllDifferentConstraint(), hands)
    else:
        for pair in combinations(hands, 2):
            problem.addConstraint(ne, pair)

    # Redundant: refuses a path that overdraws a scarce set before any hands are tried for it.
    if redundant:
        scarce = scarce_sets(lattice.beaters.values(), instance.wins_needed)
        problem.addConstraint(FunctionConstraint(partial(_within, scarce), assigned=False), edges)

    def plays(value: Callable[[str], int]) -> Iterator[list[int]]:
        yield [hand for hand in map(value, hands) if hand in instance.hands]

    return Csp(problem, hands, plays, lattice=lattice)


def _within(scarce: list[HandSet], *edges: Edge) -> bool:
    demands = [edge.demand for edge in edges if edge is not Unassigned]
    return all(sum(is_inside(d, hands) for d in demands) <= hands.bit_count() for hands in scarce)
