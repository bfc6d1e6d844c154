import random
from itertools import product

import pytest
from pysat.solvers import Solver

from rps_cp import InputError, Verdict, solve
from rps_cp.game.instance import KYUNGHEE, MINHO
from rps_cp.game.judge import beyond_judge
from rps_cp.lab.families.reduction import match_of_formula
from rps_cp.proofs.reasons import states_along


def formula(seed, most_variables):
    """Short clauses out of two copies of each literal. About half can be satisfied."""
    chance = random.Random(seed)
    variables = range(1, chance.randint(1, most_variables) + 1)
    deck = [sign * variable for variable in variables for sign in (1, 1, -1, -1)]
    chance.shuffle(deck)
    clauses = []
    while deck and chance.random() < 0.95:
        width = chance.choice((1, 1, 2, 2, 3))
        clauses.append(deck[:width])
        del deck[:width]
    return clauses


def is_satisfiable(clauses):
    with Solver("minisat22", bootstrap_with=clauses) as solver:
        return solver.solve()


@pytest.mark.parametrize(
    ("strategy", "count", "most_variables"),
    [("matching", 60, 5), ("places", 12, 2), ("flow", 12, 2)],
)
def test_jiwoo_wins_just_if_the_formula_can_be_satisfied(strategy, count, most_variables):
    answers = []
    for seed in range(count):
        clauses = formula(seed, most_variables)
        answers.append(is_satisfiable(clauses))
        expected = Verdict.YES if answers[-1] else Verdict.NO
        assert solve(match_of_formula(clauses), strategy).verdict is expected, clauses
    assert count / 4 <= sum(answers) <= count * 3 / 4


@pytest.mark.parametrize(
    ("clauses", "verdict"),
    [([], "yes"), ([[]], "no"), ([[1, -1]], "yes"), ([[1, 1], [-1]], "no"), ([[9], [-9]], "no")],
)
def test_odd_formulas(clauses, verdict):
    assert solve(match_of_formula(clauses), "matching").verdict == verdict


def test_different_hands_never_draw():
    for seed in range(10):
        instance = match_of_formula(formula(seed, 5))
        assert not any("draw" in str(each) for each in beyond_judge(instance.matrix, 1))


def test_four_lines_pass_a_block_and_each_beats_the_locks_of_one_literal():
    instance, unbeatable = match_of_formula([[1], [2]]), 1
    beaten = {}
    for outcomes in map("".join, product("WL", repeat=7)):
        positions, places = states_along(instance, outcomes), []
        for outcome, before, after in zip(outcomes, positions, positions[1:], strict=False):
            rival = before.pair[1]
            hers = instance.kyunghee[before.played[KYUNGHEE] : after.played[KYUNGHEE]]
            if outcome == "W" and before.next_hand(instance, rival) != unbeatable:
                places.append((rival, before.played[rival] + 1))
            elif outcome == "W" or unbeatable not in hers:
                break
        else:
            assert (after.pair[1], after.played[1:]) == (KYUNGHEE, (6, 5))
            beaten[outcomes] = places[:2]
    first, second = [(KYUNGHEE, 1), (MINHO, 1)], [(KYUNGHEE, 3), (MINHO, 2)]
    assert beaten == {"WWLWLWW": first, "WWLLWWW": first, "LWWWLWW": second, "LWWLWWW": second}


@pytest.mark.parametrize(
    ("clauses", "cause"),
    [([[1], [1], [1]], "at most twice"), ([[1, 0]], "nonzero"), ([[60]], "K is")],
)
def test_a_formula_outside_the_theorem_is_refused(clauses, cause):
    with pytest.raises(InputError, match=cause):
        match_of_formula(clauses)
