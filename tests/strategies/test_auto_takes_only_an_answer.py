"""`auto` with a slow first solver: the second may end the run only with all that was asked for."""

import json
import sys
import time
from contextlib import contextmanager
from itertools import count, islice
from pathlib import Path

import pytest

from rps_cp import Verdict, all_plays, generate, replay, solve, verify

from support import cli, match, save

# matching makes tens of thousands of calls on each, and places answers each at once.
YES, NO = generate("ring", 40), generate("ring", 40, seed=3)


@pytest.fixture(scope="module", autouse=True)
def _import_everything_before_any_delay():
    solve(NO, "auto:moment=0")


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
