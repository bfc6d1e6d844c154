"""`auto`, which runs two strategies side by side."""

import json
from pathlib import Path

import psutil
import pytest

from rps_cp import Cause, Verdict, generate, read_instance, replay, solve
from rps_cp.events import Settings
from rps_cp.strategies.auto import Auto
from rps_cp.strategies.catalogue import find_strategy
from rps_cp.strategies.run import run

from support import (
    ALWAYS_HAND_1,
    HARDEST,
    MUST_LOSE,
    cli,
    eventually,
    is_gone,
    model_file,
    save,
)

ENDLESS_NO = generate("pigeonhole", 24)  # for dfs


def race(instance, first, second, **how):
    auto = Auto("auto", {"moment": "0"}, *map(find_strategy, (first, second, second)))
    (result,) = run(instance, auto, Settings(**how))
    return result


@pytest.fixture(autouse=True)
def _no_process_is_left():
    before = set(psutil.Process().children(recursive=True))
    yield
    assert set(psutil.Process().children(recursive=True)) <= before


def test_an_easy_instance_is_answered_by_matching():
    result = solve(read_instance(MUST_LOSE), "auto")
    assert (result.strategy, result.engine) == ("auto", "matching (Python)")


@pytest.mark.parametrize(
    ("family", "second"),
    [("ring", "places"), ("keys", "places"), ("upsets", "flow"), ("ring:beaters=2", "flow")],
)
def test_the_second_is_chosen_by_the_matrix(family, second):
    assert find_strategy("auto").second_for(generate(family, 20)).label == second


def test_a_change_to_either_second_changes_the_code_hash():
    dfs, places, flow = map(find_strategy, ("dfs", "places", "flow"))
    pairs = [(places, flow), (places, places), (flow, flow)]
    assert len({Auto("auto", {}, dfs, *pair).code_hash() for pair in pairs}) == 3


def test_the_second_answers_where_the_first_cannot_and_only_its_counters_are_kept():
    result = race(ENDLESS_NO, "dfs", "places")
    assert (result.verdict, result.engine) == (Verdict.NO, "places (PySAT)")
    assert "conflicts" in result.stats
    assert "nodes" not in result.stats
    ring = generate("ring", 24, 36)
    assert replay(ring, race(ring, "dfs", "places", seed=5, time_limit=100).hands).won


@pytest.mark.parametrize("body", ["1 / 0", ALWAYS_HAND_1, "while True: pass"])
@pytest.mark.slow
def test_a_second_that_fails_or_stalls_leaves_the_answer_to_the_first(body):
    assert race(read_instance(HARDEST), "dfs", model_file(body)).verdict is Verdict.NO


def test_both_processes_count_against_the_memory_limit():
    body = "import os, time\nopen('pid', 'w').write(str(os.getpid()))\nhog = b'x' * (300 << 20)\n"
    result = race(ENDLESS_NO, "dfs", model_file(body + "time.sleep(999)"), memory_limit=280)
    assert result.cause is Cause.MEMORY
    assert eventually(lambda: is_gone(int(Path("pid").read_text())))


@pytest.mark.parametrize(("wins_needed", "strategy"), [(6, "unrolled"), (7, "auto"), (200, "auto")])
def test_plain_solve_chooses_by_size(wins_needed, strategy):
    instance = generate("random", wins_needed, 9 if wins_needed < 9 else None)
    status, out, err = cli("solve", save("x.in", instance), "--json")
    assert (status, json.loads(out)["strategy"], err) == (0, strategy, "")
