"""A cardinality constraint is stated in full, or refused."""

from itertools import product

import pytest
from pysat.card import EncType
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
