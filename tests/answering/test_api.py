"""The library, as a notebook calls it."""

import itertools
import json
from pathlib import Path

import numpy as np
import pytest

import rps_cp
from rps_cp import InputError, Instance, Verdict, generate, read_instance, replay, solve
from rps_cp.events import Exhausted
from rps_cp.strategies.catalogue import find_strategy

from support import ALWAYS_NO, HARDEST, MUST_LOSE, ROOT, cli, model_file, true_plays

pytestmark = pytest.mark.usefixtures("warm_workers")

INSTANCE = read_instance(MUST_LOSE)


def test_it_takes_numpy_values_and_a_path():
    instance = Instance(*map(np.array, INSTANCE.parts))
    assert instance == INSTANCE
    options = {"lp": np.int64(1), "presolve": np.True_}
    flow = Path(ROOT, "models", "flow.py")
    result = solve(instance, flow, np.float32(60), options=options, seed=np.int64(3))
    assert replay(INSTANCE, result.hands).won


def test_options_join_and_override_those_in_the_name():
    result = solve(INSTANCE, "flow:lp=9", options={"lp": 1, "presolve": True})
    assert (result.strategy, result.verdict) == ("flow:lp=1,presolve=on", Verdict.YES)


@pytest.mark.parametrize("time_limit", [None, 60])
def test_a_build_function_is_a_strategy(time_limit):
    play = [2, 1, 3]

    def build(instance, *, last=3):
        from ortools.sat.python.cp_model import CpModel

        from rps_cp.engines.cpsat import CpSat

        return CpSat(CpModel(), [], lambda value: [[*play[:2], last]])

    assert solve(INSTANCE, build, time_limit).hands == (2, 1, 3)
    assert solve(INSTANCE, build, time_limit, options={"last": 1}).cause == "wrong play"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: solve("file.in"), "not str"),
        (lambda: solve(INSTANCE, 3), "strategy must be .* not int"),
        (lambda: solve(INSTANCE, "dfs", "10"), "time limit must be .* not str"),
        (lambda: solve(INSTANCE, "dfs", float("nan")), "above 0"),
        (lambda: solve(INSTANCE, "flow", options="lp=1"), "options must be a dict, not str"),
        (lambda: solve(INSTANCE, "flow", options={"lp": [1]}), "lp must be .* not list"),
        (lambda: solve(INSTANCE, seed=1.5), "seed must be .* not float"),
        (lambda: solve(INSTANCE, seed=-1), "0 or more"),
        (lambda: rps_cp.all_plays(None), "not NoneType"),
        (lambda: INSTANCE._replace(wins_needed=0), "K"),
    ],
)
def test_a_wrong_argument_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_all_plays_is_lazy_and_never_silently_incomplete():
    assert sorted(rps_cp.all_plays(INSTANCE, "cnf")) == true_plays(INSTANCE)
    endless = generate("random", 15, 40)
    assert len(set(itertools.islice(rps_cp.all_plays(endless, "matching"), 50))) == 50
    with pytest.raises(RuntimeError, match=r"incomplete.*ZeroDivisionError"):
        list(rps_cp.all_plays(INSTANCE, model_file("1 / 0")))


def test_a_fingerprint_covers_the_model_and_the_library_under_it(monkeypatch):
    monkeypatch.setattr("rps_cp.strategies.base.PACKAGE", "package")
    seen = {find_strategy(name).code_hash() for name in ("flow", "cnf")}
    for part in ("game", "lattice", "search", "engines", "strategies"):
        Path("package", part, "subfolder").mkdir(parents=True)
        Path("package", part, "subfolder", "changed.py").write_text("pass")
        seen.add(find_strategy("flow").code_hash())
    assert len(seen) == 7


def test_without_a_strategy_each_function_chooses_as_the_command_does():
    large = generate("random", 7)
    for instance, expected in ((INSTANCE, "unrolled"), (large, "auto")):
        assert solve(instance).strategy == expected
        assert rps_cp.shortest_play(instance).result.strategy == expected
        assert rps_cp.cross_check(instance).result.strategy == expected
    too_large_for_unrolled = generate("random", 200, 400)
    assert replay(too_large_for_unrolled, next(rps_cp.all_plays(too_large_for_unrolled))).won
    assert solve(large, options={"lp": 1}).strategy == "unrolled:lp=1"


@pytest.mark.parametrize("function", [solve, rps_cp.shortest_play])
def test_the_default_answer_is_confirmed_by_dfs_at_the_judges_sizes(function, monkeypatch):
    monkeypatch.setattr("rps_cp.engines.cpsat.CpSat.solve", lambda *_: iter([Exhausted()]))
    with pytest.raises(rps_cp.Error, match=r"unrolled answers 0 \(no\), but dfs answers 1"):
        function(INSTANCE)
    assert function(INSTANCE, "unrolled").hands is None
    assert function(read_instance(HARDEST)).hands is None


@pytest.mark.parametrize("name", ["mine.py", "flow.py"])
def test_at_the_judges_sizes_a_model_that_is_not_built_in_is_checked(name):
    path = model_file(ALWAYS_NO, name)
    with pytest.raises(RuntimeError, match="but dfs answers 1"):
        rps_cp.solve(rps_cp.read_instance(MUST_LOSE), path)
    for flags in ([], ["--all"], ["--shortest"]):
        assert cli("solve", MUST_LOSE, "-s", path, *flags)[:2] == (1, "")
    assert rps_cp.solve(rps_cp.generate("ring", 12), path).verdict == "no"


@pytest.mark.parametrize("label", ["dfs", "auto", "places:spare=off"])
def test_a_built_in_strategy_that_is_named_runs_alone(label):
    assert "check" not in json.loads(cli("solve", MUST_LOSE, "-s", label, "--json")[1])
