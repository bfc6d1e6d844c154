"""`auto`, which races models against a search."""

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


def race(instance, search, *models, cores=2, **how):
    lists = [list(map(find_strategy, models))] * 2
    auto = Auto("auto", {"moment": "0", "cores": str(cores)}, find_strategy(search), *lists)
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
    ("family", "first"),
    [("ring", "places"), ("keys", "places"), ("upsets", "flow"), ("ring:beaters=2", "flow")],
)
def test_four_cores_get_different_models_on_both_engines_chosen_by_the_matrix(family, first):
    auto, instance = find_strategy("auto:cores=4"), generate(family, 60)
    models, schedule = auto.models_for(instance), auto.schedule_for(instance)
    assert (models[0].label, len({model.label for model in models})) == (first, 4)
    assert {model.describe().engine for model in models[:3]} == {"PySAT", "CP-SAT"}
    times = 0, schedule.head_start, 5
    assert [schedule.models_at(seconds) for seconds in times] == [0, 3, 4]
    assert [schedule.rest_after(seconds, work=0.05) for seconds in times] == pytest.approx(
        [0, 0, 0.95]
    )


@pytest.mark.parametrize(("usable", "used"), [(1, 1), (2, 2), (4, 4), (64, 4)])
def test_it_uses_up_to_four_of_the_cores_that_there_are(usable, used, monkeypatch):
    monkeypatch.setattr("rps_cp.strategies.auto.usable_cores", lambda: usable)
    assert find_strategy("auto").schedule_for(generate("ring", 60)).cores == used


def test_a_large_grid_gets_one_model_at_a_time():
    assert find_strategy("auto:cores=4").schedule_for(generate("ladder", 500)).models_at(1e9) == 1


def test_a_change_to_any_model_changes_the_code_hash():
    dfs, places, flow = map(find_strategy, ("dfs", "places", "flow"))
    pairs = [([places], [flow]), ([places], [places]), ([places, flow], [flow])]
    assert len({Auto("auto", {}, dfs, *pair).code_hash() for pair in pairs}) == 3


def test_on_one_core_a_model_takes_over_from_a_search_that_gets_nowhere():
    assert race(ENDLESS_NO, "dfs", "places", cores=1).verdict is Verdict.NO


def test_if_one_part_declines_the_others_go_on(monkeypatch):
    declining = model_file("from rps_cp.engines.base import refuse_above\nrefuse_above(1, 2, 'x')")
    ring = generate("ring", 24, seed=3)
    monkeypatch.setattr("rps_cp.proofs.certificate_format.MOST_STATES", 1)
    assert race(ring, "matching", declining, "places").engine == "places (kissat404 through PySAT)"
    assert race(ring, "matching", declining).cause is Cause.TOO_LARGE


def test_the_second_answers_where_the_first_cannot_and_only_its_counters_are_kept():
    result = race(ENDLESS_NO, "dfs", "flow")
    assert (result.verdict, result.engine) == (Verdict.NO, "flow (CP-SAT)")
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
