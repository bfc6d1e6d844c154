"""Which groups a model has, however it is written, and the option `without`."""

from collections import Counter
from time import thread_time

import pytest

import rps_cp
from rps_cp import Cause, InputError
from rps_cp.engines.sat import Cnf, Formula
from rps_cp.inspection.groups import GroupedModel
from rps_cp.inspection.timing import seconds_by_group
from rps_cp.strategies.catalogue import find_strategy

import support
from support import MUST_LOSE, cli, match, model_file, save, tutorial_model

pytestmark = pytest.mark.usefixtures("warm_workers")

HAND_1_WINS = match(2, 1, [(1, 2)], [2], [2])
ENGINES = {
    "CpSat": """from ortools.sat.python.cp_model import CpModel as Stated
from rps_cp.engines.cpsat import CpSat as Engine
rule = lambda stated: stated.add_bool_or([])""",
    "Cnf": """from rps_cp.engines.sat import Formula as Stated
from rps_cp.engines.sat import Cnf as Engine
rule = lambda stated: stated.add()""",
}
HELPERS = """from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, wraps
from engine import rule
def logged(function):
    @wraps(function)
    def wrapper(*arguments):
        return function(*arguments)
    return wrapper
def plain(stated):
    rule(stated)
@logged
@cache
def decorated(stated):
    plain(stated)
def generator(stated):
    for _ in range(2):
        yield rule(stated)
def closure_of(stated):
    def closure():
        rule(stated)
    return closure
def recursive(stated, depth):
    rule(stated)
    depth and recursive(stated, depth - 1)
def failing(stated):
    rule(stated)
    raise KeyError
@contextmanager
def around(stated):
    rule(stated)
    yield
    rule(stated)
@dataclass
class Data:
    stated: object
    def __post_init__(self):
        self.method()
    def method(self):
        self.static(self.stated)
    @staticmethod
    def static(stated):
        rule(stated)
    @logged
    def unused(self): ...
"""
FORMS = [
    ("decorated(stated)", {"decorated/plain": 1}),
    ("for _ in generator(stated):\n    rule(stated)", {"generator": 2, "line_6": 2}),
    ("next(generator(stated))\nrule(stated)", {"generator": 1, "line_6": 1}),
    ("closure_of(stated)()", {"closure": 1}),
    ("def local():\n    plain(stated)\nlocal()", {"local/plain": 1}),
    ("recursive(stated, 2)", {"recursive": 3}),
    ("try: failing(stated)\nexcept KeyError: rule(stated)", {"failing": 1, "line_6": 1}),
    ("with around(stated):\n    plain(stated)", {"around": 2, "plain": 1}),
    ("Data(stated)", {"Data/method/static": 1}),
    ("list(map(lambda _: plain(stated), 'ab'))", {"plain": 2}),
    ("[\n  {\n    rule(stated) for _ in 'ab'\n  }\n  for _ in 'ab'\n]", {"line_5": 4}),
    ("{\n  n: 0\n  for n in [rule(stated)]\n}", {"line_5": 1}),
    ("list(\n  rule(stated)\n  for _ in 'ab'\n)", {"line_5": 2}),
    ("from parts import late\nlate.rule_of(stated)", {"rule_of/plain": 1}),
]


def grouped(label, instance):
    model = find_strategy(label)
    return model.grouped(model.load(), instance)


def constraints(model):
    counts = Counter()
    for stack, parts in model.added.items():
        stated = [part for part in parts if part.kind in ("constraints", "assumptions")]
        counts["/".join(model.path(stack))] += sum(len(part.positions) for part in stated)
    return +counts


def model_with(body, engine="Cnf"):
    """A model whose `build` goes on with `body`, from line 5."""
    save("engine.py", ENGINES[engine])
    save("helpers.py", HELPERS)
    save("parts/late.py", "import helpers\ndef rule_of(stated): helpers.plain(stated)")
    lines = ["stated = Stated()", *body.split("\n"), "return Engine(stated, [], lambda _: [[1]])"]
    head = "from engine import *\nfrom helpers import *\ndef build(instance):\n"
    return save("mine.py", head + "".join(f"    {line}\n" for line in lines))


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(("body", "expected"), FORMS)
def test_a_group_is_found_and_left_out_however_it_is_called(body, expected, engine):
    path = model_with(body, engine)
    assert constraints(grouped(path, HAND_1_WINS)) == expected
    innermost = "+".join(groups.rpartition("/")[2] for groups in expected)
    assert rps_cp.solve(HAND_1_WINS, f"{path}:without={innermost}").hands == (1,)


@pytest.mark.parametrize("label", ["unrolled", "flow", "places", None])
def test_each_group_takes_its_constraints_along(label):
    model = grouped(label or tutorial_model(), rps_cp.read_instance(MUST_LOSE))
    whole, counts = model.engine.size(), constraints(model)
    assert counts.total() == whole["constraints"]
    for name in model.names:
        others = sum(count for path, count in counts.items() if name not in path.split("/"))
        assert model.without([name]).size() == whole | {"constraints": others}


def test_an_assumption_is_a_constraint_of_its_group():
    body = """x = model.new_bool_var('')
model.add_assumptions([x, x])
model.clear_assumptions()
model.add_assumption(x)
model.add_assumption(~x)
return CpSat(model, [x], lambda value: [[value(x)]])"""
    path = model_file(body)
    assert constraints(grouped(path, HAND_1_WINS)) == {"line_9": 1, "line_10": 1}
    assert rps_cp.solve(HAND_1_WINS, f"{path}:without=line_10").hands == (1,)


def test_an_interval_keeps_its_position():
    body = """x = model.new_int_var(0, 1, '')
model.add(x == 0)
model.add_no_overlap([model.new_fixed_size_interval_var(at, 1, '') for at in (0, x)])
return CpSat(model, [x], lambda value: [[value(x)]])"""
    path = model_file(body)
    assert rps_cp.solve(HAND_1_WINS, f"{path}:without=line_7").hands == (1,)


def test_without_takes_a_function_that_has_not_run_and_refuses_other_names():
    instance = rps_cp.read_instance(MUST_LOSE)
    whole = rps_cp.solve(instance, "unrolled").stats["constraints"]
    names = "jiwoo_meets_kyunghee_first+_beaten_places_lie_on_a_path+equal_hands_come_in_order"
    assert rps_cp.solve(instance, f"unrolled:without={names}").stats["constraints"] == whole - 1
    assert rps_cp.solve(HAND_1_WINS, f"{model_with('')}:without=unused").hands == (1,)
    for name in ("add", "refuse_above", "build"):
        with pytest.raises(InputError, match=f"no group '{name}'.*groups: _permutation, _choice"):
            rps_cp.solve(instance, f"unrolled:without={name}")


@pytest.mark.parametrize(
    ("names", "hint"),
    [
        ("Rules.choice", "without the class"),
        ("a|b", "only bench"),
        ("_permutation,_fillers", r"\+ joins the items"),
    ],
)
def test_a_name_in_another_form_gets_the_right_form(names, hint):
    with pytest.raises(InputError, match=hint):
        rps_cp.solve(HAND_1_WINS, f"unrolled:without={names}")


LINES = """# a comment
plain(stated)
unused = [
    len('')
    for _ in 'ab']
if instance.wins_needed > 6:
    rule(stated)
if instance.wins_needed > 20:
    rule(stated)"""


@pytest.mark.parametrize("line", [*range(11), 12, 14, 99])
def test_a_line_that_is_no_group_is_refused(line):
    label = f"{model_with(LINES)}:without=line_{line}"
    with pytest.raises(InputError, match=f"no group 'line_{line}'"):
        rps_cp.solve(HAND_1_WINS, label)
    with pytest.raises(InputError, match=f"no group 'line_{line}'"):
        find_strategy(label).describe()


def test_a_line_may_be_a_group_only_on_other_instances():
    path = model_with(LINES)
    assert rps_cp.solve(HAND_1_WINS, f"{path}:without=plain+line_11").hands == (1,)
    label = f"{path}:without=plain+line_11+line_13"
    assert find_strategy(label).describe().options["without"] == "plain+line_11+line_13"
    assert rps_cp.solve(rps_cp.generate("ring", 21), label).stats["constraints"] == 0
    with pytest.raises(InputError, match="no group 'line_13'"):
        rps_cp.solve(HAND_1_WINS, label)


@pytest.mark.parametrize("plays", ["[]", "[[2]]", "None", "[[1 // 0]]"])
def test_a_run_that_gives_no_winning_play_has_failed_and_names_without(plays):
    path = model_file(f"model.add_bool_or([])\nreturn CpSat(model, [], lambda _: {plays})")
    result = rps_cp.solve(HAND_1_WINS, f"{path}:without=line_6")
    assert result.cause is Cause.WRONG_PLAY
    assert result.detail.startswith("without=line_6 leaves a solution that gives no winning play")


def test_compare_keeps_its_table_if_a_needed_group_is_left_out():
    path = save("no.in", match(2, 1, [], [1], [1]))
    mine = model_file("model.add_bool_or([])\nreturn CpSat(model, [], lambda _: [])")
    status, out, _ = cli("compare", path, "-s", mine, "-s", f"{mine}:without=line_6")
    assert status == 1
    assert "unknown (wrong play)" in out


def test_the_time_of_tracing_is_not_billed(monkeypatch):
    """The clock of this test runs only while the model is traced."""
    body = "import sys, support\nsupport.traced += sys.gettrace() is not None\n"
    path = model_file(f"{body}model.add_bool_or([])\nreturn CpSat(model, [], lambda _: [[1]])")
    monkeypatch.setattr(support, "traced", 1, raising=False)
    monkeypatch.setattr("rps_cp.process.clock.monotonic", lambda: support.traced)
    result = rps_cp.solve(HAND_1_WINS, f"{path}:without=line_8")
    assert result.hands == (1,)
    assert result.seconds == 0
    assert support.traced > 1


def test_without_is_listed_and_recorded():
    assert "    without=  " in cli("strategies", "places")[1]
    assert "without" not in find_strategy("places:without=").describe().options
    label = "places:without=edges_form_a_path"
    assert find_strategy(label).describe().options["without"] == "edges_form_a_path"


def test_the_time_goes_to_the_group_that_takes_it():
    def slow():
        started = thread_time()
        while thread_time() < started + 0.05:
            pass

    def outer():
        slow()

    def build():
        outer()
        return Cnf(Formula(), [], None)

    seconds = seconds_by_group(GroupedModel(build, build), build, 0.1)
    assert max(seconds, key=seconds.get) == ("outer", "slow")
