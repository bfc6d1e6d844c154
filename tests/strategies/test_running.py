import json
import re
import subprocess
import sys

import pytest

import rps_cp
from rps_cp import Cause, InputError, Verdict, cross_check, generate, read_instance, solve
from rps_cp.events import Exhausted

from support import (
    ALWAYS_HAND_1,
    ALWAYS_NO,
    HARDEST,
    MUST_LOSE,
    ROOT,
    all_plays,
    cli,
    model_file,
    program,
    save,
)

pytestmark = pytest.mark.usefixtures("warm_workers")

INSTANCE = read_instance(MUST_LOSE)


def test_the_cross_check_catches_a_wrong_no():
    wrong = model_file(ALWAYS_NO)
    status, out, err = cli("solve", MUST_LOSE, "-s", wrong)
    assert (status, out) == (1, "")
    assert "./mine.py answers 0 (no), but dfs answers 1 (yes)" in err
    assert cross_check(INSTANCE, wrong).status == "disagreed"
    assert cli("solve", MUST_LOSE, "-s", wrong, "--explain")[:2] == (1, "")


def test_plain_solve_cross_checks_within_the_judges_limits(monkeypatch):
    monkeypatch.setattr("rps_cp.search.dfs.search", lambda *_, memo=False: iter([Exhausted()]))
    assert cli("solve", MUST_LOSE)[0] == 1
    assert cli("solve", MUST_LOSE, "-s", "unrolled")[0] == 0
    assert "check" not in json.loads(cli("solve", save("x.in", generate("random", 7)), "--json")[1])


def test_the_cross_check_catches_a_wrong_yes_and_a_missing_play():
    assert cli("solve", HARDEST, "-s", program("print(1)"), "--check")[:2] == (1, "")
    one_play = model_file("return CpSat(model, [], lambda value: [[2, 1, 3]])")
    status, _, err = cli("solve", MUST_LOSE, "-s", one_play, "--all", "--check")
    assert status == 1
    assert "too tight" in err


def test_the_referee_catches_a_wrong_play():
    status, out, err = cli("solve", MUST_LOSE, "-s", model_file(ALWAYS_HAND_1))
    assert (status, out) == (4, "")
    assert "the referee rejects [1]" in err


@pytest.mark.parametrize("strategy", ["unrolled", "automaton", "flow:graph=lattice", "csp", "cnf"])
def test_a_model_declines_what_it_cannot_build(strategy):
    result = solve(generate("ladder", 200, 400), strategy)
    assert (result.verdict, result.cause) == (Verdict.UNKNOWN, Cause.TOO_LARGE)
    assert "-s matching" in result.detail


def test_a_limit_among_cp_sats_parameters_is_no_verdict():
    limited = "unrolled:redundant=off,max_number_of_conflicts=1"
    assert solve(read_instance(HARDEST), limited).cause is Cause.TIME


@pytest.mark.parametrize(
    ("strategy", "message"),
    [
        ("floww", r"did you mean flow\?.*dfs, matching, automaton"),
        ("flow:redundnat=on", r"did you mean redundant\?.*redundant, .*presolve"),
        ("flow:random_sed=1", r"did you mean random_seed\?"),
        ("flow:redundant=maybe", "it takes on, off"),
        ("cnf:amo=ladders", "pairwise, seqcounter, ladder, bitwise"),
        ("flow:workers=two", "a whole number"),
        ("flow:workers=-1", "CP-SAT refuses"),
        ("flow:search_branching=best", "FIXED_SEARCH"),
        ("dfs:fast=on", "options: memo"),
        ("flow:lp=1,lp=2", "twice"),
        ("missing.py", "cannot read it"),
    ],
)
@pytest.mark.parametrize("time_limit", [None, 60])
def test_a_mistyped_strategy_lists_what_is_valid(strategy, message, time_limit):
    with pytest.raises(InputError, match=message):
        solve(INSTANCE, strategy, time_limit)


def test_parameters_reach_cp_sat_and_the_log_reaches_the_user():
    strategy = "unrolled:presolve=on,workers=2,random_seed=77,search_branching=lp_search"
    status, out, err = cli("solve", MUST_LOSE, "-s", strategy, "--log")
    assert (status, out) == (0, "1\n")
    for parameter in ("presolve: true", "num_workers: 2", "random_seed: 77", "LP_SEARCH"):
        assert parameter in err


@pytest.mark.parametrize("strategy", ["dfs", "matching", "csp", "cnf:solver=cadical195"])
def test_the_other_engines_log_their_counters(strategy):
    assert re.search("nodes|conflicts", cli("solve", MUST_LOSE, "-s", strategy, "--log")[2])


@pytest.mark.parametrize(
    ("body", "status", "message"),
    [
        ("model.add(", 2, "mine.py: line 6: SyntaxError"),
        ("pass\nmodel.new_int_var(1, size, 'x')", 4, "mine.py: line 7: NameError"),
        ("model.add_bool_or(['x'])", 4, "mine.py: line 6: TypeError"),
        ("return CpSat(model, [], lambda value: 1 / 0)", 4, "mine.py: line 6: ZeroDivisionError"),
        ("raise SystemExit", 4, "mine.py: line 6: SystemExit"),
        ("return CpSat(model, [], lambda value: None)", 4, "mine.py: line 6: for a solution"),
        ("return CpSat(model, [], lambda value: [2, 1, 3])", 4, "must yield a list of hands"),
        ("return model", 2, "mine.py: line 4: build returned CpModel, not CpSat"),
        ("model.new_int_var(2, 1, 'x')\nreturn CpSat(model, [], None)", 4, "refuses the model"),
    ],
)
def test_a_mistake_in_a_model_file_points_at_its_line(body, status, message):
    actual, out, err = cli("solve", MUST_LOSE, "-s", model_file(body))
    assert (actual, out, err.count("\n")) == (status, "", 1)
    assert message in err


def test_free_variables_neither_repeat_a_play_nor_stall_the_listing():
    body = (
        "free = [model.new_bool_var('') for _ in range(60)]\n"
        "first = model.new_int_var(0, 1, 'first')\n"
        "return CpSat(model, [first], lambda value: [[(2, 1, 3), (2, 3, 1)][value(first)]])"
    )
    assert all_plays(INSTANCE, model_file(body)) == [(2, 1, 3), (2, 3, 1)]


def test_an_objective_hides_no_play():
    body = (
        "first = model.new_int_var(0, 1, 'first')\nmodel.minimize(first)\n"
        "return CpSat(model, [first], lambda value: [[(2, 1, 3), (2, 3, 1)][value(first)]])"
    )
    assert all_plays(INSTANCE, model_file(body)) == [(2, 1, 3), (2, 3, 1)]


def test_postponed_annotations_need_no_imports_and_still_give_choices():
    source = (
        (ROOT / "models" / "csp.py").read_text().replace("instance: Instance", "instance: Lost")
    )
    mine = save(
        "mine.py", source.replace("\nfrom ", "\nfrom __future__ import annotations\nfrom ", 1)
    )
    assert solve(INSTANCE, mine).verdict is Verdict.YES
    with pytest.raises(InputError, match="whole, pairs"):
        solve(INSTANCE, f"{mine}:alldifferent=x")


def test_a_verdict_is_not_a_bool():
    with pytest.raises(TypeError):
        bool(solve(INSTANCE, "dfs").verdict)


def test_the_public_names_resolve_and_the_library_prints_nothing(capfd):
    assert all(callable(getattr(rps_cp, name)) for name in rps_cp.__all__)
    assert rps_cp.round_winner("Rock", "s") == "Player1"
    assert cross_check(INSTANCE, time_limit=60).status == "agreed"
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    "arguments",
    [
        ["--help"],
        ["rounds", ROOT / "examples/rounds.in"],
        ["solve", "-s", "dfs", MUST_LOSE],
        ["solve", "-s", "matching", HARDEST],
    ],
)
def test_light_commands_load_no_library(arguments):
    command = [sys.executable, "-X", "importtime", "-m", "rps_cp", *arguments]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "rps_cp.cli" in imported
    heavy = "ortools|pysat|constraint|numpy|rich|matplotlib|psutil"
    heavy += "|dataclasses|inspect" * (sys.version_info < (3, 14))  # later, argparse loads them
    assert not re.search(rf"\| +({heavy})\b", imported)
