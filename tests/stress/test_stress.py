"""The command as a whole, on models and on small scripts."""

import subprocess
import sys
from itertools import islice
from pathlib import Path

import pytest

from rps_cp import generate, read_instance, replay, solve
from rps_cp.formats.match import MATCH_READER
from rps_cp.game.judge import beyond_judge
from rps_cp.lab.families.stable_random import StableRandom
from rps_cp.process.watcher import Limits
from rps_cp.stress.inputs import aimed_inputs
from rps_cp.stress.shrink import shrink, simpler_matches
from rps_cp.stress.simulator import Rules, can_win
from rps_cp.stress.testing import DEFAULT_RUNS

from support import (
    HARDEST,
    MUST_LOSE,
    ROOT,
    cli,
    is_yes,
    match,
    posix_only,
    program,
    save,
    small_instance,
)

pytestmark = pytest.mark.usefixtures("warm_workers")

SHEETS = ROOT / "tests" / "formats" / "pasted"
CNF = ROOT / "models" / "cnf.py"


def stress(strategy, *more, runs=30):
    return cli("stress", strategy, *more, "--runs", runs, "--seed", 1)


def script(code):
    """A shell starts far faster than Python."""
    return "cmd:sh " + save("solution.sh", code)


def size_of(instance):
    return instance.hand_count, instance.wins_needed


@pytest.fixture(scope="module")
def inputs():
    return list(aimed_inputs(StableRandom("test"), DEFAULT_RUNS))


def test_the_simulator_plays_the_true_rules_by_default():
    for instance in map(small_instance, range(300)):
        assert can_win(instance) == is_yes(instance)


def test_inputs_are_valid_different_balanced_and_small_first(inputs):
    for each in inputs[::5]:
        assert MATCH_READER.read_path(save("x.in", each), strict=True)[0].instance == each
    assert len(set(inputs)) == DEFAULT_RUNS
    assert 200 < sum(map(can_win, inputs)) < 300
    assert max(each.hand_count for each in inputs[:100]) <= 4
    assert {(1, 1), (9, 6)} <= set(map(size_of, inputs))
    assert any(each.wins_needed > each.hand_count > 1 for each in inputs)


def test_some_input_needs_all_13_games(inputs):
    largest = (each for each in inputs if size_of(each) == (9, 5) and can_win(each))
    longest = [each for each in largest if not can_win(each, Rules(most_losses=3))]
    assert len(replay(longest[0], solve(longest[0], "matching").hands).games) == 13


def test_inputs_for_models_go_beyond_the_judge_and_are_made_only_when_wanted():
    made = list(islice(aimed_inputs(StableRandom("test"), 10**11, beyond_judge=True), DEFAULT_RUNS))
    breaches = " ".join(str(b) for each in made for b in beyond_judge(*each[:2]))
    assert "draw" in breaches
    assert max(each.wins_needed for each in made) > 10


def test_shrinking_passes_from_long_scripts_to_the_judges():
    small = shrink(generate("random", 13), simpler_matches, lambda each: each.wins_needed >= 9)
    assert size_of(small) == (1, 9)


@posix_only
@pytest.mark.usefixtures("any_platform")
def test_a_program_costs_no_new_python_for_each_run():
    out = stress(script("echo $PPID >> parents; exit 1"), runs=5)[1]
    assert "Verdict: crash on 5 inputs." in out
    assert len(set(Path("parents").read_text().split()[:5])) == 1


@posix_only
def test_a_failure_is_shrunk_and_saved_beside_older_ones():
    older = save("found/wrong-answer-1.in", "older")
    status, out, _ = stress(script("echo 1"), HARDEST, "-o", "found", runs=2)
    assert status == 1
    assert "expected: 0\ngot:      1\n\nJiwoo cannot win" in out
    assert "all its answers were 1." in out
    saved = {path.name: path.read_text() for path in Path("found").iterdir()}
    assert sorted(saved) == ["wrong-answer-1.in", "wrong-answer-2.in", "wrong-answer-2.out"]
    (smallest,) = MATCH_READER.read_path("found/wrong-answer-2.in", strict=True)
    assert size_of(smallest.instance) == (1, 1)
    assert (Path(older).read_text(), saved["wrong-answer-2.out"]) == ("older", "0\n")
    assert (
        "wrong-answer-2.in: wrong answer (expected 0, got 1)"
        in (stress(script("echo 1"), "found/wrong-answer-2.in", runs=0)[1])
    )


@posix_only
def test_the_seed_repeats_the_run():
    wrong = script("read n k; echo $((n % 2))")
    first = cli("stress", wrong, "--runs", 10)[1].partition("slowest")[0]
    assert "Verdict: wrong answer" in first
    assert cli("stress", wrong, "--runs", 10, "--seed", first.split()[1])[1].startswith(first)


@posix_only
@pytest.mark.slow
def test_each_kind_of_failure_is_shown_and_the_hunt_goes_on():
    code = """read n k
        case $n$k in 96) while :; do :; done;; 11) echo x;; 21) exit 3;; *) echo 0;; esac"""
    own = [save(f"{n}.in", match(n, 1, [(1, 2)], [1], [1])) for n in (1, 2)]
    status, out, _ = stress(script(code), HARDEST, *own, MUST_LOSE, "--time-limit", 0.1, runs=1)
    assert status == 1
    assert "no answer within 0.1 s of CPU time\nThat counts as slow" in out
    assert f"against 0.1 s, on {HARDEST} (N=9, K=6)" in out
    saved = sorted(path.stem for path in Path("counterexamples").glob("*.in"))
    assert saved == ["bad-output-1", "crash-1", "slow-1", "wrong-answer-1"]
    assert read_instance("counterexamples/slow-1.in") == read_instance(HARDEST)


@posix_only
@pytest.mark.parametrize(("nap", "verdict"), [(0.3, ": right, "), (999, "it may be waiting")])
@pytest.mark.slow
def test_slow_goes_by_cpu_time_with_a_guard_for_sleep(nap, verdict):
    _, out, _ = stress(script(f"sleep {nap}; echo 1"), MUST_LOSE, "--time-limit", 0.2, runs=0)
    assert verdict in out


def test_a_busy_machine_accuses_nobody():
    assert Limits(seconds=2).passed(cpu_seconds=1.9, wall_seconds=15, megabytes=1) is None
    assert Limits(seconds=2).passed(cpu_seconds=2.1, wall_seconds=2.1, megabytes=1) == "time"


@pytest.mark.skipif(sys.platform != "linux", reason="the peaks are Linux's")
def test_the_peak_memory_is_the_programs_own():
    def peak(strategy):
        out = stress(strategy, MUST_LOSE, runs=0)[1]
        return float(out.split("memory:  ")[1].split()[0]), out

    assert peak(script("echo 1"))[0] < 5
    assert 100 < peak(program("hog = b'x' * (100 << 20); print(1)"))[0] < 120
    hog = script(f"exec '{sys.executable}' -Sc 'hog = b\"x\" * (70 << 20); print(input())'")
    out = stress(hog, "--rounds", save("x.in", "1\nRock Rock\n"), runs=0)[1]
    assert "Verdict: too much memory on 1 input." in out


@posix_only
def test_debugging_lines_do_not_hide_a_wrong_answer():
    status, out, _ = stress(script("read n k; echo n is $n; echo and k; echo 0"), runs=5)
    assert status == 1
    assert "2 lines before the answer, from 'n is 1' on" in out
    assert "expected: 1\ngot:      0" in out


@posix_only
def test_escape_codes_never_reach_the_terminal():
    code = r"read n k; printf '\033[2J\n' >&2; printf '\033[2J\n'; exit $((n % 2))"
    named = save("\033[2J.in", read_instance(HARDEST))
    for runs in (0, 3):
        status, out, err = stress(script(code), named, "-o", "\033[2J", runs=runs)
        assert (status, "\033" in out + err, r"\x1b[2J" in out) == (1, False, True)


@posix_only
def test_runs_0_gives_a_verdict_for_each_case_and_runs_nothing_else():
    sheet = SHEETS / "pasted-korean.txt"
    status, out, _ = stress(script("echo 1"), sheet, runs=0)
    assert (status, Path("counterexamples").exists()) == (1, False)
    assert out.startswith(f"{sheet} case 1: right, 0.0")
    assert f"{sheet} case 2: wrong answer (expected 0, got 1), 0.0" in out
    assert "right:   1 of 2" in out


@posix_only
def test_a_stated_answer_that_is_wrong_is_not_held_against_the_program():
    status, out, _ = stress(
        script("echo 1"), save("x.txt", Path(MUST_LOSE).read_text() + "0"), runs=0
    )
    assert status == 1
    assert out.startswith("x.txt states 0, but the true answer is 1\nx.txt: right")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["cmd:python3", "sol.py"], "put the whole command in quotes"),
        ([f'cmd:"{sys.executable}" nosuch.py'], "no such file"),
        ([f'cmd:"{sys.executable}" -m nosuch'], "cannot start"),
        (["sol.py", "--runs", 0], "give a FILE"),
        (["sol.py", "keys.in"], "only gets what the judge could give"),
        (["sol.py:fast=on"], "it is a program"),
        (["nosuch.cpp"], "cannot read it"),
        (["--rounds", "matching"], "checks a program"),
    ],
)
def test_a_mistake_of_usage_saves_nothing(arguments, message):
    save("sol.py", "print(0)")
    save("keys.in", generate("keys", 2))
    status, _, err = cli("stress", *arguments)
    assert (status, Path("counterexamples").exists()) == (2, False)
    assert message in err


def changed_cnf(old, new):
    assert old in CNF.read_text()
    return "./" + save("mine.py", CNF.read_text().replace(old, new))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("    if symmetry:", "    if True:", "too tight"),
        ("formula.at_most(1, (hands[hand] for hands in shows.values()), amo)", "pass", "too loose"),
    ],
)
def test_a_model_with_other_plays_is_caught_though_its_verdicts_may_agree(old, new, message):
    two_alike = save("x.in", match(3, 2, [(2, 1), (3, 1)], [1], [1]))
    status, out, _ = stress(changed_cnf(old, new), two_alike, runs=4)
    assert status == 1
    assert message in out


def test_a_model_that_mishandles_draws_is_caught_and_takes_its_counter_example(monkeypatch):
    monkeypatch.setattr("rps_cp.stress.testing.MOST_TRIALS", 10)
    monkeypatch.setattr("rps_cp.stress.testing.find_patterns", lambda *_: [])  # hundreds of runs
    model = save(
        "mine.py",
        CNF.read_text()
        + """
true_build = build
def build(instance):
    rows = [[2 * (i < j) if a == 1 and i != j else a for j, a in enumerate(row)]
            for i, row in enumerate(instance.matrix)]
    return true_build(instance.changed(matrix=rows))
""",
    )
    status, out, _ = stress(model, runs=24)
    assert status == 1
    assert "draw, which the judge does not allow" in out
    assert stress(model, "counterexamples", runs=0)[0] == 1
    assert stress("matching", "counterexamples", save("x.in", generate("keys", 9)), runs=0)[0] == 0


def test_a_right_model_passes():
    status, out, _ = stress(CNF, runs=20)
    assert (status, Path("counterexamples").exists()) == (0, False)
    assert "Verdict: passed." in out
    assert "tested:  up to K=" in out


def test_stress_starts_without_a_solver_or_a_table_library():
    code = "import sys, rps_cp.cli.commands.stress; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"numpy", "ortools", "pandas", "rich"}.isdisjoint(loaded)
