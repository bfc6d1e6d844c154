"""A check confirms all that was printed, within the time limit, or says that it did not."""

import json
import re
from pathlib import Path

import pytest

from rps_cp import all_plays, cross_check, generate, read_instance

from support import HARDEST, MUST_LOSE, cli, match, save, shell

pytestmark = pytest.mark.usefixtures("warm_workers")

# One hand more than the judge allows, so that a single answer is not checked by dfs.
TEN_HANDS = match(10, 2, [(1, 10), (2, 10), (3, 10)], [10], [10])
COUNTLESS = match(20, 12, [(hand, 20) for hand in range(1, 20)], [20] * 24, [20] * 24)

SLOW_DFS = """import sys, time
left = 1000
def delay(frame, event, argument):
    global left
    if frame.f_code.co_filename.endswith("dfs.py") and frame.f_code.co_name != "<module>":
        time.sleep(0.05)
        if (left := left - 1) == 0:
            sys.setprofile(None)
sys.setprofile(delay)
"""


def model_that_lists(plays):
    source = f"""from rps_cp.engines.base import Engine, Exhausted, Found
class Listed(Engine):
    def solve(self, options, settings):
        yield from [*map(Found, {plays}), Exhausted()]
def build(instance):
    return Listed()
"""
    return "./" + save("mine.py", source)


def once_it_answers(run, *command):
    """The limit grows until the answer fits in it, so that a busy machine cannot fail a test."""
    for limit in ("0.3", "2", "20"):
        status, out, err = run(*command, "--time-limit", limit)
        if status != 3 or "unchecked" in err:
            break
    assert all(float(had) <= float(limit) for had in re.findall(r"within ([\d.]+) s", err))
    return status, out, err


def test_an_answer_is_unchecked_if_dfs_runs_out_of_time(monkeypatch):
    save("site/sitecustomize.py", SLOW_DFS)
    monkeypatch.setenv("PYTHONPATH", str(Path("site").absolute()))
    status, out, err = once_it_answers(
        shell, "solve", HARDEST, "-s", "matching", "--check", "--json"
    )
    shown = json.loads(out)
    assert (shown["verdict"], shown["check"], shown["confirmed_by"]) == ("no", "unchecked", None)
    assert (status, "unchecked" in err) == (3, True)


def test_a_list_is_unchecked_if_dfs_cannot_finish_its_own_in_time():
    mine = model_that_lists([list(range(1, 13))])
    command = "solve", save("x.in", COUNTLESS), "-s", mine, "--all", "--check"
    status, out, err = once_it_answers(cli, *command)
    assert (status, out.count("\n"), "unchecked" in err) == (3, 1, True)


@pytest.mark.parametrize(
    ("change", "status", "message"),
    [
        (lambda plays: plays, 0, "confirmed by dfs"),
        (lambda plays: plays[:1], 1, "misses"),
        (lambda plays: plays[:-1], 1, "misses"),
        (lambda plays: [*plays[:-1], plays[0]], 1, "misses"),
        (lambda plays: [*plays, plays[0]], 1, "too often"),
        (lambda plays: [], 1, "answers 0"),
    ],
    ids=["whole", "only one", "all but one", "one for another", "one twice", "none"],
)
def test_a_list_is_checked_as_a_whole_above_the_judges_sizes(change, status, message):
    mine = model_that_lists(change(list(all_plays(TEN_HANDS, "matching"))))
    actual, _, err = cli("solve", save("x.in", TEN_HANDS), "-s", mine, "--all", "--check")
    assert (actual, message in err) == (status, True)


@pytest.mark.parametrize("flag", ["--check", "--explain"])
def test_the_drat_proof_is_not_replaced_by_the_certificate_that_checks_the_answer(flag):
    command = "solve", save("x.in", generate("pigeonhole", 7, 12)), "-s", "cnf", "--proof"
    assert cli(*command, "alone.drat")[0] == cli(*command, "checked.drat", flag)[0] == 0
    assert Path("checked.drat").read_text() == Path("alone.drat").read_text()


def test_a_run_that_fails_is_neither_agreed_nor_explained():
    mine = model_that_lists([[1]])
    checked = cross_check(read_instance(HARDEST), mine)
    assert (checked.status, checked.confirmed_by) == ("unchecked", None)
    status, out, _ = cli("solve", HARDEST, "-s", mine, "--explain", "--json")
    assert (status, "reason" in json.loads(out)) == (4, False)


@pytest.mark.parametrize("flag", ["--check", "--explain"])
def test_no_proof_is_written_of_a_no_that_is_refuted(flag):
    source = """from rps_cp.engines.base import Engine, Exhausted
class Wrong(Engine):
    writes_proofs = True
    def solve(self, options, settings):
        yield Exhausted("0")
def build(instance):
    return Wrong()
"""
    mine = "./" + save("mine.py", source)
    assert cli("solve", MUST_LOSE, "-s", mine, "--proof", "no.drat", flag)[:2] == (1, "")
    assert not Path("no.drat").exists()
