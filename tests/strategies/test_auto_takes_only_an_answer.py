"""A part of `auto` may end the run only with an answer, and with all that was asked for."""

import json
import sys
import time
from contextlib import contextmanager
from itertools import count, islice
from pathlib import Path
from types import SimpleNamespace

import pytest

from rps_cp import Cause, Result, Verdict, all_plays, generate, replay, solve, verify
from rps_cp.errors import StoppedError, TooLargeError
from rps_cp.events import Counters, Exhausted, Found, Settings, Started
from rps_cp.strategies.auto import Auto
from rps_cp.strategies.base import Strategy
from rps_cp.strategies.race import Race
from rps_cp.strategies.run import run

from support import cli, match, save

# matching makes tens of thousands of calls on each, and places answers each at once.
YES, NO = generate("ring", 40), generate("ring", 40, seed=3)


@pytest.fixture(scope="module", autouse=True)
def _import_everything_before_any_delay():
    solve(NO, "auto:moment=0")


class Search(Strategy):
    """Stands in for the search. It reports its counters until the race is over, and then ends."""

    def __init__(self, ending, races):
        super().__init__("search", {})
        self.ending, self.races = ending, races

    def describe(self):
        raise NotImplementedError

    def events(self, instance, settings):
        yield Started("Python")
        while not isinstance(self.ending, TooLargeError) and not self.races[0].is_over:
            yield Counters({})
        if isinstance(self.ending, Exception):
            raise self.ending
        yield self.ending


@pytest.fixture
def race(monkeypatch):
    """Run `auto` on YES with parts that end as they are told: with a result, or an exception."""
    races = []

    class Watched(Race):
        def __init__(self, *arguments):
            super().__init__(*arguments)
            races.append(self)

    def run_model(instance, model, *_):
        if isinstance(model.ending, Exception):
            raise model.ending
        return [model.ending]

    def race(search, *endings, cores, is_measured=False):
        models = [SimpleNamespace(label="model", ending=ending) for ending in endings]
        options = {"moment": "0", "cores": str(cores)}
        auto = Auto("auto", options, Search(search, races), models, models)
        (result,) = run(YES, auto, Settings(is_measured=is_measured))
        return result

    monkeypatch.setattr("rps_cp.strategies.auto.Race", Watched)
    monkeypatch.setattr("rps_cp.strategies.race.run", run_model)
    return race


PLAY = solve(YES, "places").hands
ANSWER = Result("model", Verdict.YES, PLAY)
FAILURES = [
    *(Result("model", cause=cause) for cause in Cause),
    MemoryError(),
    OSError(),
    KeyError(),
]
every_failure = pytest.mark.parametrize("failure", FAILURES, ids=[*Cause, "raises", "os", "bug"])


@every_failure
@pytest.mark.parametrize("cores", [2, 4])
@pytest.mark.parametrize("answering", range(4))
def test_models_that_fail_leave_the_answer_to_another(failure, cores, answering, race):
    endings = [ANSWER if number == answering else failure for number in range(4)]
    assert race(TooLargeError("it declines"), *endings, cores=cores).hands == PLAY


@every_failure
def test_models_that_fail_leave_the_answer_to_the_search(failure, race):
    assert race(Found(PLAY), failure, failure, cores=4).hands == PLAY


@every_failure
@pytest.mark.parametrize("is_measured", [False, True])
@pytest.mark.parametrize(
    "search",
    [TooLargeError(), MemoryError(), TimeoutError(), KeyError(), *map(StoppedError, Cause, Cause)],
    ids=repr,
)
def test_if_every_part_fails_there_is_no_answer(search, is_measured, failure, race):
    result = race(search, failure, failure, cores=4, is_measured=is_measured)
    assert result.verdict is Verdict.UNKNOWN
    assert result.cause


def test_these_stand_ins_can_give_a_no(race):
    assert race(Exhausted(), cores=2).verdict is Verdict.NO


@contextmanager
def slowed(pause, until=lambda: False):
    """Pause now and then in this thread, which slows the first solver but not the second.

    The pauses end half a second after `until` holds.
    """
    end, calls = None, count()

    def delay(*_):
        nonlocal end
        if next(calls) % 100:
            return
        time.sleep(pause)
        if end is None and until():
            end = time.monotonic() + 0.5
        if end is not None and time.monotonic() > end:
            sys.setprofile(None)

    sys.setprofile(delay)
    try:
        yield
    finally:
        sys.setprofile(None)


@pytest.mark.parametrize("failure", ["raise RuntimeError", "raise MemoryError", "os._exit(0)"])
@pytest.mark.slow
def test_a_failure_of_the_second_solver_leaves_a_slow_yes_a_yes(failure, monkeypatch):
    stand_in = f"""import os, sys
sys.modules["pysolvers"] = sys.modules[__name__]  # in place of PySAT's compiled part
def __getattr__(name):
    if not name.endswith("_new"):
        raise AttributeError(name)
    open({str(Path("failed").absolute())!r}, "w").close()
    {failure}
"""
    save("site/sitecustomize.py", stand_in)
    monkeypatch.setenv("PYTHONPATH", str(Path("site").absolute()))
    with slowed(0.02, until=Path("failed").exists):
        result = solve(YES, "auto:moment=0")
    assert Path("failed").exists()
    assert (result.verdict, result.cause) == (Verdict.YES, None)
    assert replay(YES, result.hands).won


@pytest.mark.slow
def test_a_proof_is_written_though_the_second_solver_would_answer_sooner():
    command = "solve", save("x.in", NO), "-s", "auto:moment=0", "--proof", "no.json"
    with slowed(0.001):
        assert cli(*command) == (0, "0\n", "")
    assert verify(NO, json.loads(Path("no.json").read_text())).proved


def test_a_list_that_is_read_slowly_is_not_ended_by_the_second_solver():
    countless = match(20, 12, [(hand, 20) for hand in range(1, 20)], [20] * 24, [20] * 24)
    plays = set()
    for play in islice(all_plays(countless, "auto:moment=0"), 30):
        plays.add(play)
        time.sleep(0.05)
    assert len(plays) == 30
