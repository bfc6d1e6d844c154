"""The table of `profile`: the sizes of groups, their roles, and the time without them."""

import json
import linecache
import re
from pathlib import Path

import pytest

import rps_cp
from rps_cp import Cause, InputError, Result, generate
from rps_cp.lab import ablation, roles
from rps_cp.process.pool import WorkerPool
from rps_cp.strategies.catalogue import find_strategy

from support import (
    MUST_LOSE,
    ROOT,
    cli,
    match,
    run_examples,
    save,
    tutorial_model,
)

pytestmark = pytest.mark.usefixtures("warm_workers")

HAND_1_WINS = match(2, 1, [(1, 2)], [2], [2])
ONE_TURN = '''from rps_cp.engines.sat import Cnf, Formula
def _wins(formula, instance, shows):
    """The hand wins."""
    for hand in shows:
        if not instance.beats(hand, instance.kyunghee[0]):
            formula.add(-shows[hand])
def _wins_again(formula, instance, shows):
    [formula.add(-shows[h]) for h in shows if not instance.beats(h, instance.kyunghee[0])]
def _not_the_second(formula, shows):
    formula.add(shows[1], -shows[2])
def build(instance):
    formula = Formula()
    shows = {hand: formula.variable(str(hand)) for hand in instance.hands}
    formula.add(*shows.values())
    _wins(formula, instance, shows)
    _wins_again(formula, instance, shows)
    def plays(is_true):
        yield [next(hand for hand in shows if is_true(shows[hand]))]
    return Cnf(formula, shows.values(), plays)
'''
RULES = '''from rps_cp.engines.sat import Formula
class Rules:
    def __init__(self):
        self.formula = Formula()
        self.shows = [self.formula.variable(hand) for hand in "12"]
    def state(self):
        self._some_hand()
        self._implied()
    def _some_hand(self):
        self.formula.add(*self.shows)
    def _implied(self):
        self._not_two()
        self._not_both()
    def _not_two(self):
        """The second hand loses."""
        self._forbid(2)
    def _not_both(self):
        self._forbid(1, 2)
    def _forbid(self, *literals):
        self.formula.add(*(-literal for literal in literals))
'''
NESTED = """from rps_cp.engines.sat import Cnf
from rules import Rules
def build(instance):
    rules = Rules()
    rules.state()
    return Cnf(rules.formula, [1, 2], lambda is_true: [[1]] * (is_true(1) or is_true(2)))
"""


@pytest.fixture(scope="module")
def pool():
    with WorkerPool() as workers:
        yield workers


def grouped(label, instance):
    model = find_strategy(label)
    return model.grouped(model.load(), instance)


@pytest.mark.parametrize("label", ["unrolled", "flow", "places"])
def test_the_top_rows_add_up(label):
    table = rps_cp.profile(MUST_LOSE, label, time_limit=60)
    top = table[table["parent"].isna()]
    for key in ("variables", "constraints"):
        assert top[key].sum() == table.attrs["stats"][key]


def test_the_groups_are_a_tree_and_the_innermost_are_ablated(monkeypatch):
    monkeypatch.setattr(ablation, "small_instances", lambda: [HAND_1_WINS])
    save("rules.py", RULES)
    arguments = "profile", save("a.in", HAND_1_WINS), "-s", save("nested.py", NESTED)
    out = cli(*arguments, "--ablate", "--json", "--time-limit", 60)[1]
    rows = [json.loads(line) for line in out.splitlines()]
    keys = "name", "parent", "variables", "constraints", "role"
    assert [tuple(row[key] for key in keys) for row in rows] == [
        ("Rules", None, 2, 0, "needed"),
        ("state", None, 0, 3, None),
        ("_some_hand", "state", 0, 1, "needed"),
        ("_implied", "state", 0, 2, None),
        ("_not_two", "_implied", 0, 1, "redundant"),
        ("_forbid", "_not_two", 0, 1, "redundant"),
        ("_not_both", "_implied", 0, 1, "redundant"),
        ("_forbid", "_not_both", 0, 1, "redundant"),
    ]
    assert [row["time_ratio"] is not None for row in rows] == [False] * 4 + [True] * 4
    out = cli(*arguments, "--time-limit", 60)[1]
    assert re.search(r"\n    _not_two +The second hand loses\. +0 +1 ", out)
    assert re.search(r"\ntotal +2 +3 ", out)


@pytest.mark.parametrize("arguments", [["profile", "-s", "dfs"], ["solve", "-s", "csp:without=x"]])
def test_other_engines_are_refused(arguments):
    status, _, err = cli(*arguments, MUST_LOSE)
    assert status == 2
    assert "only a CpSat or a Cnf model has groups" in err


def test_two_groups_of_unrolled_cover_for_each_other(pool):
    first, score = "_jiwoo_meets_kyunghee_first", "the_score_fixes_the_places"
    instance = match(2, 1, [(1, 2)], [1], [2])  # he can beat Minho, but loses to Kyunghee first
    found = roles.Roles(find_strategy("unrolled"), [first, score], pool)
    found.test_on(instance)
    assert (found.redundant, found.covers) == ([first, score], [(first, score)])
    found = roles.Roles(find_strategy("unrolled:redundant=off"), [first], pool)
    found.test_on(instance)
    assert found.differences == {first: "a wrong play"}


def test_the_small_instances_reach_a_group_that_only_large_instances_have():
    assert "beaten_places_lie_on_a_path" in grouped("unrolled", roles.small_instances()[-1]).names


def test_symmetry_breaking_is_not_needed_and_a_wrong_model_is_refused(pool):
    either = match(3, 1, [(1, 3), (2, 3)], [3], [3])
    source = ONE_TURN.replace("    def plays", "    _not_the_second(formula, shows)\n    def plays")
    found = roles.Roles(find_strategy(save("one.py", source)), ["_not_the_second"], pool)
    found.test_on(either)
    assert found.differences == {"_not_the_second": "more winning plays"}
    assert found.redundant == ["_not_the_second"]
    with pytest.raises(InputError, match="wrong as it stands"):
        roles.Roles(find_strategy("one.py:without=wins+wins_again"), [], pool).test_on(
            match(2, 1, [], [1], [1])
        )


def test_an_ablation_ends_by_naming_a_group_that_excludes_winning_plays(monkeypatch):
    either = match(3, 1, [(1, 3), (2, 3)], [3], [3])
    monkeypatch.setattr("rps_cp.lab.ablation.small_instances", lambda: [either])
    source = ONE_TURN.replace("    def plays", "    _not_the_second(formula, shows)\n    def plays")
    table = rps_cp.profile(either, save("one.py", source), ablate=True, time_limit=60)
    assert table.attrs["conclusions"][-1].startswith("_not_the_second excludes winning plays")


def test_the_command_gives_sizes_roles_and_conclusions(monkeypatch):
    monkeypatch.setattr(ablation, "small_instances", lambda: [HAND_1_WINS])
    arguments = "profile", save("a.in", HAND_1_WINS), "-s", save("one.py", ONE_TURN), "--ablate"
    status, out, err = cli(*arguments, "--json", "--time-limit", 60)
    rows = [json.loads(line) for line in out.splitlines()]
    keys = "name", "summary", "variables", "constraints", "role", "solved"
    assert [tuple(row[key] for key in keys) for row in rows[1:]] == [
        ("line_14", "formula.add(*shows.values())", 0, 1, "needed", None),
        ("_wins", "The hand wins.", 0, 1, "redundant", 1),
        ("_wins_again", "", 0, 1, "redundant", 1),
    ]
    assert (status, rows[1]["difference"]) == (0, "`plays` fails")
    assert "_wins and _wins_again cover for each other" in err


def test_the_table_says_what_the_label_leaves_out():
    label = f"{save('one.py', ONE_TURN)}:without=_wins"
    out = cli("profile", save("a.in", HAND_1_WINS), "-s", label, "--time-limit", 60)[1]
    assert "The constraints of _wins are left out" in out
    save("one.py", ONE_TURN.replace("build(instance)", "build(instance, without='')"))
    status, out, _ = cli("profile", "a.in", "-s", label, "--time-limit", 60)
    assert (status, "left out" in out) == (0, False)  # the option is now the model's own


def test_a_function_in_a_notebook_gets_its_lines(monkeypatch):
    cell, source = {"__name__": "__main__"}, Path(tutorial_model()).read_text()
    monkeypatch.setitem(linecache.cache, "<cell>", (0, None, source.splitlines(True), "<cell>"))
    exec(compile(source, "<cell>", "exec"), cell)
    table = rps_cp.profile(
        [generate("ring", 4), generate("pigeonhole", 3)], cell["build"], time_limit=60
    )
    assert table["constraints"].sum() == table.attrs["stats"]["constraints"]
    assert "model.add(sum(moves.values()) <= instance.hand_count)" in list(table["summary"])


def result(seconds, conflicts=0, cause=None):
    return Result("", cause=cause, cpu_seconds=seconds, stats={"conflicts": conflicts})


def test_an_unsolved_run_counts_as_twice_the_limit_and_a_failed_one_not_at_all():
    without = [result(5, cause=Cause.TIME), result(5, cause=Cause.TIME), result(1, 0, Cause.CRASH)]
    effect = ablation._effect(without, [result(2), result(5, cause=Cause.TIME), result(2)], 5)
    assert effect["time_ratio"] == pytest.approx(5)
    assert effect["solved"] == 0
    assert effect["ratio_low"] is None


def test_the_time_decides_and_only_by_a_whole_interval():
    whole = [result(1, 99)] * 12
    runs = {
        "a": [result(3, 9)] * 12,
        "b": [result(0.5, 999)] * 12,
        "c": [result(0.5), result(2)] * 6,
    }
    rows = [
        {"name": name, "role": "redundant", **ablation._effect(without, whole, 5)}
        for name, without in runs.items()
    ]
    assert rows[0]["time_ratio"] == pytest.approx(3)
    assert rows[0]["effort_ratio"] == pytest.approx(0.1)
    assert ablation._verdict(rows, 12).startswith(
        "For the time to find one play, a helps, b hurts, and c makes no clear difference."
    )


def test_the_manuals_commands_print_what_it_shows():
    assert run_examples((ROOT / "docs" / "profile.md").read_text("utf-8")) == 2


def test_a_group_that_loses_an_answer_is_not_said_to_help():
    model = Path(tutorial_model())
    too_tight = "    if instance.wins_needed == 8:\n        model.add_bool_or([])\n\n    def plays"
    model.write_text(model.read_text().replace("    def plays", too_tight))
    status, out, err = cli(
        "profile", save("yes.in", generate("cyclic", 8)), "-s", model, "--ablate"
    )
    assert (status, out) == (2, "")
    assert "it answers 0 on yes.in, but finds a winning play without line_" in err
