"""A variable for each move: an edge of the lattice, taken with one hand.

Every path in the lattice has K wins, so the model need not count them.
"""

from itertools import chain

from rps_cp.engines.sat import Cnf, Formula
from rps_cp.lattice.hands import members
from rps_cp.lattice.scores import GOAL, START, Lattice


def build(instance):
    lattice, formula = Lattice(instance), Formula()
    moves = {
        (edge, hand): formula.variable(f"{lattice.name(edge)} with {hand}")
        for edge in lattice.edges
        for hand in members(edge.demand)
    }
    by_edge = [[moves[edge, hand] for hand in members(edge.demand)] for edge in lattice.edges]
    for node, sides in lattice.incidence(by_edge).items():
        entering, leaving = (list(chain(*side)) for side in sides)
        formula.at_most(1, leaving)
        if node == START:
            formula.add(*leaving)
        elif node != GOAL:
            formula.define(formula.any_of(entering, f"node {node}"), leaving)
    for hand in instance.hands:
        formula.at_most(1, [move for (_, h), move in moves.items() if h == hand])

    def plays(is_true):
        yield [hand for (_, hand), move in moves.items() if is_true(move)]

    return Cnf(formula, moves.values(), plays, lattice=lattice)
