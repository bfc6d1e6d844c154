"""Large inputs for models, the naming of a faulty line, and `stress_test`."""

from collections import Counter
from itertools import islice
from pathlib import Path
from runpy import run_path

import pytest

from rps_cp import InputError, generate, replay
from rps_cp.engines.sat import Cnf, Formula
from rps_cp.lab.families.stable_random import StableRandom
from rps_cp.process.pool import WorkerPool
from rps_cp.result import Cause
from rps_cp.strategies.catalogue import find_strategy, strategy_from_argument
from rps_cp.strategies.run import run
from rps_cp.stress.api import stress_test
from rps_cp.stress.findings import Findings, Trial
from rps_cp.stress.models.deep_inputs import FAMILIES, losses_anywhere, model_inputs, planted
from rps_cp.stress.models.loss_bound import describe_loss_bound
from rps_cp.stress.models.subject import ModelSubject
from rps_cp.stress.models.suspects import find_suspects
from rps_cp.stress.problems import MATCH, true_answer
from rps_cp.stress.simulator import Rules, can_win
from rps_cp.stress.testing import run_tests
from rps_cp.stress.wording import describe_verdict, save_and_describe

from support import MUST_LOSE, ROOT, cli, match, model_file, save, tutorial_model

pytestmark = pytest.mark.usefixtures("warm_workers")

NO_HAND_TWICE = "    # No hand is played twice.\n"
LOSSES = "sum(m for (edge, _), m in moves.items() if not edge.won)"
HAND_1_WINS = match(2, 1, [(1, 2)], [2], [2])


@pytest.fixture(scope="module")
def pool():
    with WorkerPool() as workers:
        yield workers


def tutorial_with(line):
    """Save the tutorial's model with one more line, and return its path and that line's number."""
    path = tutorial_model()
    before, after = Path(path).read_text().split(NO_HAND_TWICE)
    save(path, f"{before}    {line}\n{after}")
    return path, before.count("\n") + 1


def planted_with(wins, losses, **shape):
    random = StableRandom(f"{wins} {losses}")
    return planted(random, losses_anywhere(random, wins, losses), **shape).instance


def test_a_planted_match_cannot_be_won_with_fewer_losses():
    for wins in range(2, 8):
        for losses in range(1, wins):
            instance = planted_with(wins, losses, most_beaters=1 + losses % 3)
            assert can_win(instance, Rules(most_losses=losses))
            assert not can_win(instance, Rules(most_losses=losses - 1))


def test_the_default_inputs_reach_every_extreme_at_k_30():
    inputs = list(model_inputs(StableRandom("test"), 500))
    largest = [each for each in inputs if each.instance.wins_needed == 30]
    assert (len(inputs), {each.source for each in largest}) == (500, {"planted", *FAMILIES})
    matches = [replay(each.instance, each.play).games for each in largest if each.play]
    assert {(30, 29, 29), (30, 0, 0)} <= {games[-1].score for games in matches}
    assert max(sum(1 in game.players for game in games) for games in matches) == 59
    assert any(len(each.play or ()) == each.instance.hand_count for each in largest)


def test_a_large_no_needs_a_certificate_that_passes(monkeypatch, pool):
    assert true_answer(generate("pigeonhole", 12), pool) == ("0",)
    monkeypatch.setattr("json.loads", lambda _: {})
    with pytest.raises(InputError):
        true_answer(generate("pigeonhole", 13), pool)


def test_a_large_failure_is_shrunk_and_gets_its_line_and_its_cause(pool, monkeypatch):
    monkeypatch.setattr("rps_cp.stress.testing.MOST_TRIALS", 12)  # the planted matches come first
    path, number = tutorial_with(f"model.add({LOSSES} <= 1)")
    subject = ModelSubject(find_strategy(path), pool, seconds=60, lists_plays=False)
    _, found = islice(run_tests(subject, [("large", planted_with(7, 6))]), 2)
    assert (found.instance.hand_count, found.instance.wins_needed) == (5, 3)
    text = save_and_describe(found, MATCH, "found")
    assert f"\n  mine.py:{number}: model.add({LOSSES} <= 1)\n" in text
    assert "Likely cause: a bound on losses" in text


@pytest.mark.parametrize(
    ("most_losses", "said"),
    [
        (lambda wins: 1, "must lose 1 of"),
        (lambda wins: wins - 2, "must lose K-2 of"),
        (lambda wins: 7 - wins, None),  # a bound on the turns
        (lambda wins: wins, None),
    ],
)
def test_a_bound_on_losses_is_named_only_if_fresh_inputs_bear_it_out(most_losses, said):
    def ask(instance):
        wins = can_win(instance, Rules(most_losses=most_losses(instance.wins_needed)))
        return Trial(instance, ("1",), 0, 0).answered((str(int(wins)),))

    sentence = describe_loss_bound(planted_with(3, 2), ask)
    assert said in sentence if said else not sentence


def test_a_constraint_from_a_helper_belongs_to_the_models_own_lines(pool):
    source = """from rps_cp.engines.sat import Cnf, Formula
def forbid(formula, literal):
    formula.at_most(0, [literal])
def build(instance):
    formula = Formula()
    one, two = formula.variable("1"), formula.variable("2")
    formula.exactly(1, [one, two])
    forbid(formula, two)
    forbid(formula, one)
    return Cnf(formula, [one, two], lambda is_true: [[1] * is_true(one) + [2] * is_true(two)])
"""
    path = "./" + save("mine.py", source)
    (suspect,), note = find_suspects(find_strategy(path), HAND_1_WINS, False, pool)
    assert suspect[:4] == (path, 3, "formula.at_most(0, [literal])", ((path, 9),))
    assert not note


def test_the_innermost_line_is_named_in_whichever_file_it_is(pool):
    helper = """class Rules:
    def outer(self, model, x):
        self.inner(model, x)
    def inner(self, model, x):
        model.add(x >= 0)
        [
            model.add_assumption(~x)
            for _ in range(2)
        ]
"""
    save("home/rules.py", helper)
    body = """from rules import Rules
x = model.new_bool_var('')
model.add(x == 1)
Rules().outer(model, x)
return CpSat(model, [x], lambda value: [[value(x)]])"""
    path, rules = model_file(body, "home/mine.py"), "./home/rules.py"
    (suspect,), _ = find_suspects(find_strategy(path), HAND_1_WINS, False, pool)
    assert suspect[:4] == (rules, 7, "model.add_assumption(~x)", ((rules, 3), (path, 9)))


def test_the_model_is_blamed_as_without_leaves_it(pool):
    body = "x = model.new_bool_var('')\nmodel.add(x == 0)\nmodel.add(x != 1)\n"
    path = model_file(f"{body}return CpSat(model, [x], lambda value: [[value(x)]])")
    blame = find_suspects(find_strategy(f"{path}:without=line_7"), HAND_1_WINS, False, pool)
    assert [suspect.number for suspect in blame.suspects] == [8]


@pytest.mark.parametrize(
    ("variable", "numbers", "note"),
    [
        ("model.new_int_var(2, 2, '')", [6], "states a rule wrongly"),
        ("model.new_constant(2)", [], "A variable or a value is missing"),
    ],
)
def test_a_missing_value_is_not_blamed_on_a_constraint(variable, numbers, note, pool):
    body = f"x = {variable}\nmodel.add(x != 2)\nreturn CpSat(model, [x], lambda v: [[v(x)]])"
    blame = find_suspects(find_strategy(model_file(body)), HAND_1_WINS, False, pool)
    assert [suspect.number for suspect in blame.suspects] == numbers
    assert note in blame.note


def test_other_engines_have_no_line(pool):
    for name in ("dfs", "csp"):
        suspects, note = find_suspects(find_strategy(name), HAND_1_WINS, False, pool)
        assert not suspects
        assert "not available" in note


def test_a_build_function_that_misses_a_play_gets_its_line(pool):
    path, number = tutorial_with(f"model.add({LOSSES} == 0)")
    strategy = strategy_from_argument(run_path(path)["build"])
    either_way = match(3, 2, [(2, 1), (3, 1)], [1], [1])
    (suspect,), _ = find_suspects(strategy, either_way, True, pool)
    assert suspect[:3] == (path, number, f"model.add({LOSSES} == 0)")


def test_a_build_function_gets_its_findings_as_they_come_and_as_data():
    def build(instance):
        formula = Formula()
        return Cnf(formula, [formula.variable("free")], lambda is_true: [[1]])

    reported, always_lost = [], match(1, 1, [], [1], [1])
    findings = stress_test(build, [always_lost], runs=1, time_limit=60, on_progress=reported.append)
    (found,) = findings.counterexamples
    assert (found.kind, found.instance, found.suspects) == ("wrong plays", always_lost, ())
    assert "too loose" in found.hints[0]
    assert found in reported


def test_plays_that_yields_nothing_is_a_finding():
    path = model_file("return CpSat(model, [], lambda value: [])")
    status, out, _ = cli("stress", path, "--runs", 1, "--seed", 1, "--time-limit", 60)
    assert status == 1
    assert "mine.py: line 6: for a solution, plays must yield a list of hands" in out


@pytest.mark.parametrize(("flags", "seconds"), [([], 60), (["--time-limit", 7], 7)])
def test_a_large_file_of_ones_own_gets_more_time_and_is_named_if_skipped(
    flags, seconds, monkeypatch
):
    def too_slow_if_large(instance, strategy, settings, pool):
        (result,) = run(instance, strategy, settings._replace(time_limit=60), pool)
        if instance.wins_needed > 6:
            allowed.append(settings.time_limit)
            return [result._replace(cause=Cause.TIME)]
        return [result]

    allowed = []
    monkeypatch.setattr("rps_cp.stress.models.subject.run", too_slow_if_large)
    monkeypatch.setattr(ModelSubject, "_with_faults_in_plays", lambda _, trial, __: trial)
    large = save("large.in", planted_with(7, 1))
    out = cli("stress", "matching", large, "--runs", 1, "--seed", 1, *flags)[1]
    assert allowed == [seconds]
    assert f"large.in: skipped, and not judged: no answer within {seconds} s" in out
    assert "  skipped: large.in (not judged)" in out


def test_the_verdict_says_how_far_a_model_was_tested():
    findings = Findings(Counter(), MATCH.limits, largest_k={"": 12, "planted": 20, "ring": 9})
    line = "tested:  up to K=20 (planted 20, ring 9), in this setting of its options only\n"
    assert line in describe_verdict(findings)


@pytest.mark.parametrize(
    "arguments",
    [
        {"runs": -1},
        {"runs": 0},
        {"seed": "1"},
        {"time_limit": 0},
        {"tests": MUST_LOSE},
        {"tests": [MUST_LOSE]},
        {"tests": [generate("keys", 9)]},
        {"tests": [[("Rock", "Well")]], "rounds": True},
        {"tests": [[]], "rounds": True},
        {"tests": [[("Rock", "Rock")] * 101], "rounds": True},
        {"on_progress": 1},
    ],
)
def test_a_bad_argument_is_refused(arguments):
    with pytest.raises(InputError):
        stress_test(ROOT / "examples" / "never_loses.py", **arguments)
