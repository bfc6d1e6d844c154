"""A formula takes PySAT's clauses. A constraint is stated in full, or refused."""

from itertools import product

import numpy as np
import pytest
from pysat.card import CardEnc, EncType
from pysat.solvers import Solver

from rps_cp import InputError
from rps_cp.engines.formula import Formula

ENCODINGS = [name for name in vars(EncType) if not name.startswith("_")]


@pytest.mark.parametrize("encoding", [None, *ENCODINGS, "unknown"])
@pytest.mark.parametrize("bound", range(-1, 6))
def test_at_most_allows_just_the_right_assignments(encoding, bound):
    formula = Formula()
    literals = [formula.variable(name) for name in "abcde"]
    only_for_one = encoding in ("pairwise", "bitwise", "ladder")
    if encoding in ("native", "unknown") or (only_for_one and bound in (2, 3)):
        with pytest.raises(InputError, match=f"'{encoding}' gives no clauses"):
            formula.at_most(bound, literals, encoding)
        return
    formula.at_most(bound, literals, encoding)
    with Solver(name="minisat22") as solver:
        solver.append_formula(formula.clauses)
        for assignment in product(*((literal, -literal) for literal in literals)):
            assert solver.solve(assignment) == (sum(x > 0 for x in assignment) <= bound)


def test_exactly_takes_an_encoding():
    sizes = set()
    for encoding in ("seqcounter", "totalizer"):
        formula = Formula()
        literals = [formula.variable(name) for name in "abcde"]
        formula.exactly(2, literals, encoding)
        sizes.add((formula.variable_count, len(formula.clauses)))
        with Solver(name="minisat22", bootstrap_with=formula.clauses) as solver:
            for assignment in product(*((literal, -literal) for literal in literals)):
                assert solver.solve(assignment) == (sum(x > 0 for x in assignment) == 2)
    assert len(sizes) == 2


WAYS_TO_ADD = {
    "add": lambda formula, literal: formula.add(1, literal),
    "define": lambda formula, literal: formula.define(literal, [1]),
    "cases": lambda formula, literal: formula.define(1, [literal]),
    "any_of": lambda formula, literal: formula.any_of([literal], ""),
    "at_most": lambda formula, literal: formula.at_most(2, [1, literal]),
    "exactly": lambda formula, literal: formula.exactly(1, [1, literal]),
}


@pytest.mark.parametrize("way", WAYS_TO_ADD)
@pytest.mark.parametrize("literal", [7, -7, np.int64(-7)])
def test_the_number_of_variables_follows_the_highest_literal(way, literal):
    formula = Formula()
    WAYS_TO_ADD[way](formula, literal)
    assert formula.variable("next") == (9 if way == "any_of" else 8)
    assert all(type(each) is int for clause in formula.clauses for each in clause)


@pytest.mark.parametrize("way", WAYS_TO_ADD)
@pytest.mark.parametrize("literal", [0, [1, 2], 1.0, "1", None, True])
def test_anything_else_is_no_literal(way, literal):
    with pytest.raises(ValueError, match="a literal is an integer other than 0"):
        WAYS_TO_ADD[way](Formula(), literal)


def test_two_of_pysats_encodings_share_no_variable():
    formula = Formula()
    literals = [formula.variable(name) for name in "abcdef"]
    for half in (literals[:3], literals[3:]):
        for clause in CardEnc.atmost(half, 1, top_id=formula.variable_count).clauses:
            formula.add(*clause)
    with Solver(name="minisat22", bootstrap_with=formula.clauses) as solver:
        assert all(solver.solve(pair) for pair in product(literals[:3], literals[3:]))
