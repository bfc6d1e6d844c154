"""Groups: their sizes, the option `without`, their roles, and the effort without them."""

import json
import linecache
from functools import wraps
from itertools import combinations
from pathlib import Path
from time import thread_time

import pytest

import rps_cp
from rps_cp import Cause, InputError, Result, generate
from rps_cp.engines.sat import Cnf, Formula
from rps_cp.inspection.groups import GroupedModel, Groups
from rps_cp.inspection.timing import seconds_by_group
from rps_cp.lab import ablation, roles
from rps_cp.process.pool import WorkerPool
from rps_cp.strategies.catalogue import find_strategy
from rps_cp.stress.models.suspects import find_suspects

import support
from support import (
    MUST_LOSE,
    ROOT,
    cli,
    match,
    model_file,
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
    _wins(formula, instance, shows)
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


@pytest.fixture(scope="module")
def pool():
    with WorkerPool() as workers:
        yield workers


def grouped(label, instance):
    model = find_strategy(label)
    return model.grouped(model.load(), instance)


def sizes(model):
    return {name: (len(a.variables), len(a.constraints)) for name, a in model.added.items()}


def logged(function):
    @wraps(function)
    def wrapper(*arguments, **options):
        return function(*arguments, **options)

    return wrapper


class MyCnf(Cnf):
    pass


@pytest.mark.parametrize("label", ["unrolled", "flow", "places", None])
def test_the_groups_add_up_and_each_takes_its_constraints_along(label):
    model = grouped(label or tutorial_model(), rps_cp.read_instance(MUST_LOSE))
    whole = model.engine.size()
    assert [*map(sum, zip(*sizes(model).values(), strict=True))] == [*whole.values()]
    for name, (_, constraints) in sizes(model).items():
        left = whole | {"constraints": whole["constraints"] - constraints}
        assert model.without([name]).size() == left


def test_a_group_is_found_however_build_calls_it():
    def variable(formula):
        return formula.variable("")

    @logged
    def pair(formula, one, other):
        formula.add(one, other, variable(formula))

    class Rules:
        def forbid(self, formula, literal):
            formula.clauses.append((-literal,))

    @logged
    def build():
        formula = Formula()
        literals = [variable(formula) for _ in range(3)]
        formula.at_most(1, (variable(formula) for _ in range(2)))
        for one, other in combinations(literals, 2):
            pair(formula, one, other)
        Rules().forbid(formula, 1)
        return MyCnf(formula, literals, None)

    line = f"line_{build.__wrapped__.__code__.co_firstlineno + 4}"
    expected = {"variable": (5, 0), line: (0, 1), "pair": (3, 3), "forbid": (0, 1)}
    assert sizes(GroupedModel(build, build)) == expected


@pytest.mark.parametrize("label", ["unrolled", "flow", "places"])
def test_the_option_leaves_out_exactly_what_the_recorder_finds(label):
    instance = match(3, 2, [(2, 1), (3, 1)], [1], [1])
    model = grouped(label, instance)
    ending = model.engine.endings[0]
    for name in model.added:
        exported = find_strategy(f"{label}:without={name}").export(instance, f"x{ending}", "")
        assert exported.text == model.without([name]).export(ending, "")


def test_an_interval_keeps_its_position():
    body = """x = model.new_int_var(0, 1, '')
model.add(x == 0)
model.add_no_overlap([model.new_fixed_size_interval_var(at, 1, '') for at in (0, x)])
return CpSat(model, [x], lambda value: [[value(x)]])"""
    path = model_file(body)
    assert rps_cp.solve(HAND_1_WINS, f"{path}:without=line_7").hands == (1,)


def test_the_time_goes_to_the_group_that_takes_it():
    def slow():
        started = thread_time()
        while thread_time() < started + 0.05:
            pass

    def build():
        slow()

    seconds = seconds_by_group(Groups(build), build, 0.1)
    assert max(seconds, key=seconds.get) == "slow"


def test_without_takes_any_group_that_build_may_call_and_refuses_other_names():
    instance = rps_cp.read_instance(MUST_LOSE)
    whole = rps_cp.solve(instance, "unrolled").stats["constraints"]
    names = "jiwoo_meets_kyunghee_first+_beaten_places_lie_on_a_path+equal_hands_come_in_order"
    assert rps_cp.solve(instance, f"unrolled:without={names}").stats["constraints"] == whole - 1
    for name in ("_choice", "add", "refuse_above", "line_1"):
        with pytest.raises(InputError, match=f"no group '{name}'.*groups: _permutation, _game"):
            rps_cp.solve(instance, f"unrolled:without={name}")
    with pytest.raises(InputError, match="no group 'x'"):
        find_strategy("places:without=x").describe()


def test_the_time_of_tracing_is_not_billed(monkeypatch):
    """The clock of this test runs only while the model is traced."""
    body = "import sys, support\nsupport.traced += sys.gettrace() is not None\n"
    path = model_file(f"{body}model.add_bool_or([])\nreturn CpSat(model, [], lambda _: [[1]])")
    monkeypatch.setattr(support, "traced", 1, raising=False)
    monkeypatch.setattr("rps_cp.process.clock.monotonic", lambda: support.traced)
    result = rps_cp.solve(HAND_1_WINS, f"{path}:without=line_8")
    assert (result.hands, result.seconds, support.traced > 1) == ((1,), 0, True)


def test_without_is_listed_and_recorded():
    assert "    without=  " in cli("strategies", "places")[1]
    assert "without" not in find_strategy("places:without=").describe().options
    label = "places:without=edges_form_a_path"
    assert find_strategy(label).describe().options["without"] == "edges_form_a_path"


def test_stress_blames_the_model_as_without_leaves_it(pool):
    body = "x = model.new_bool_var('')\nmodel.add(x == 0)\nmodel.add(x != 1)\n"
    path = model_file(f"{body}return CpSat(model, [x], lambda value: [[value(x)]])")
    blame = find_suspects(find_strategy(f"{path}:without=line_7"), HAND_1_WINS, False, pool)
    assert [suspect.number for suspect in blame.suspects] == [8]


@pytest.mark.parametrize("arguments", [["profile", "-s", "dfs"], ["solve", "-s", "csp:without=x"]])
def test_other_engines_are_refused(arguments):
    status, _, err = cli(*arguments, MUST_LOSE)
    assert (status, "only a CpSat or a Cnf model has groups" in err) == (2, True)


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
    assert "beaten_places_lie_on_a_path" in grouped("unrolled", roles.small_instances()[-1]).added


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


def test_a_function_in_a_notebook_gets_its_lines(monkeypatch):
    cell, source = {"__name__": "__main__"}, Path(tutorial_model()).read_text()
    monkeypatch.setitem(linecache.cache, "<cell>", (0, None, source.splitlines(True), "<cell>"))
    exec(compile(source, "<cell>", "exec"), cell)
    table = rps_cp.profile(
        [generate("ring", 4), generate("pigeonhole", 3)], cell["build"], time_limit=60
    )
    assert table["constraints"].sum() == table.attrs["stats"]["constraints"]
    assert "model.add(sum(moves.values()) <= instance.hand_count)" in list(table["summary"])


def test_an_unsolved_run_is_the_worse_and_only_a_whole_interval_decides():
    def result(conflicts, cause=None):
        return Result("", cause=cause, stats={"conflicts": conflicts})

    assert ablation._efforts(result(9, Cause.TIME), result(99)) == (200, 100)
    assert ablation._efforts(result(9, Cause.TIME), result(99, Cause.TIME)) is None
    assert ablation._efforts(result(9, Cause.CRASH), result(99)) is None
    whole = [result(99)] * 12
    effects = {"a": [999] * 12, "b": [9] * 12, "c": [9, 999] * 6}
    rows = [
        {"name": name, "role": "redundant", **ablation._effect([*map(result, conflicts)], whole)}
        for name, conflicts in effects.items()
    ]
    assert rows[0]["effort_ratio"] == pytest.approx(10)
    assert ablation._verdict(rows, 12).endswith(
        "a helps, b hurts, and c makes no clear difference."
    )


def test_the_manuals_commands_print_what_it_shows():
    assert run_examples((ROOT / "docs" / "profile.md").read_text("utf-8")) == 2
