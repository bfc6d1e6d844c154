"""What `--all` costs, in the solutions that the solver visits and in its starts."""

from collections import Counter

import pytest

from rps_cp import generate
from rps_cp.engines import base, cpmpy, csp, sat
from rps_cp.engines.cpsat_listing import _SolutionListener
from rps_cp.strategies.catalogue import SEARCHES, built_in_names

from support import all_plays, model_file, true_plays

INSTANCE = generate("random", 3, 9, seed=1)  # it has 902 plays
MODELS = [name for name in built_in_names() if name not in SEARCHES]


@pytest.fixture
def effort(monkeypatch):
    """CP-SAT shows every solution to a listener. The other engines read each one's plays."""
    counts = Counter()

    def counted(what, function):
        def call(*arguments):
            counts[what] += 1
            return function(*arguments)

        return call

    for what, method in ("solutions", "on_solution_callback"), ("starts", "solve"):
        counting = counted(what, getattr(_SolutionListener, method))
        monkeypatch.setattr(_SolutionListener, method, counting)
    for engine in cpmpy, csp, sat:
        monkeypatch.setattr(engine, "new_plays", counted("solutions", base.new_plays))
    monkeypatch.setattr(sat, "_must_hear_ctrl_c", lambda: False)  # or a worker might do the rest
    return counts


@pytest.mark.parametrize("model", MODELS)
def test_a_built_in_model_visits_few_solutions_for_each_play(model, effort):
    plays = all_plays(INSTANCE, model)
    assert plays == true_plays(INSTANCE)
    assert 0 < effort["solutions"] <= 3 * len(plays)
    assert effort["starts"] <= len(plays) / 30


@pytest.mark.parametrize(
    "free",
    [
        "[model.new_bool_var('') for _ in range(30)]",
        "model.new_int_var(0, 10**9, '')",
        "model.add(model.new_int_var(0, 10**9, '') >= play)",
        "model.add(model.new_int_var(0, 10**9, '') != model.new_int_var(0, 10**9, '') + play)",
    ],
)
@pytest.mark.parametrize("is_first", [False, True])
def test_free_variables_do_not_cost_a_start_for_each_play(free, is_first, effort):
    expected = true_plays(INSTANCE)
    lines = [f"play = model.new_int_var(0, {len(expected) - 1}, '')", free]
    if is_first and "play" not in free:
        lines.reverse()
    lines += [f"return CpSat(model, [play], lambda value: [{expected}[value(play)]])"]
    assert all_plays(INSTANCE, model_file("\n".join(lines))) == expected
    assert effort["solutions"] <= 10 * len(expected)
    assert effort["starts"] <= len(expected) / 10


def test_a_pin_that_suits_only_one_play_loses_no_other():
    expected = true_plays(INSTANCE)[:20]
    lines = [
        "play, free = model.new_int_var(0, 19, ''), model.new_int_var(0, 10**9, '')",
        "model.add_linear_constraint(free - 1000 * play, 0, 999)",
        f"return CpSat(model, [play], lambda value: [{expected}[value(play)]])",
    ]
    assert all_plays(INSTANCE, model_file("\n".join(lines))) == expected
