"""`stress` puts no false cause first, and tells a wrong layout from a wrong word."""

import pytest

from rps_cp.process.command import CommandOutput
from rps_cp.stress.findings import Fault, Trial
from rps_cp.stress.problems import MATCH, ROUNDS
from rps_cp.stress.programs.output import judge_output

from support import cli, needs, save


def stress(name, code, *flags):
    status, out, _ = cli("stress", save(name, code), "--runs", 2, "--seed", 1, *flags)
    assert status == 1
    return out


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("sys.setrecursionlimit(9)\ninput()", "NameError"),
        ("print(1)\nraise SystemExit(3)", "3"),
        ("n = input()\n1 / 0", "ZeroDivisionError"),
    ],
)
@pytest.mark.slow
def test_a_crash_shows_nothing_about_the_input_or_the_output(code, cause):
    out = stress("a.py", code)
    assert out.split("\n")[2].startswith("Crash on")
    assert cause in out.partition("got:")[2].split("\n")[0]
    assert "ignore" not in out
    assert "on each of" not in out


def test_a_time_out_does_not_either():
    out = stress("a.py", "while True: pass", "--time-limit", 0.1)
    assert "Verdict: slow" in out
    assert "ignore" not in out


@needs("gcc")
@pytest.mark.slow
def test_a_crash_that_names_no_line_is_shown_the_file_that_it_reads():
    code = '#include <stdio.h>\nint main() {\n  return !freopen("input.txt", "r", stdin);\n}'
    assert "a.c line 3: reads a file" in stress("a.c", code).partition("Crash on")[2]


def fault_of(printed, expected, problem):
    fields = dict.fromkeys(CommandOutput._fields, 0) | {"printed": printed}
    trial = judge_output(Trial(None, expected, 0, 0), CommandOutput(**fields), problem.words)
    return trial.faults.get(Fault.BAD_OUTPUT, "")


@pytest.mark.parametrize(
    ("printed", "is_layout"),
    [
        ("Tie Player1 Tie ", True),
        ("TiePlayer1Tie", True),
        ("Tie\tPlayer1\nTie\n", True),
        ("Tie, Player1, Tie\n", True),
        ("['Tie', 'Player1', 'Tie']\n", True),
        ("Tie\nPlayer1\nTie\n", False),
        ("Tie Player2 Tie", False),
        ("Tie Player1", False),
        ("tie player1 tie", False),
        ("Tie\nPlayer 1\nTie\n", False),
    ],
)
def test_the_layout_is_blamed_only_if_the_words_are_right(printed, is_layout):
    assert ("wrong layout" in fault_of(printed, ("Tie", "Player1", "Tie"), ROUNDS)) == is_layout


@pytest.mark.parametrize(("printed", "is_layout"), [("[1]", True), ("-1", False), ("11", False)])
def test_a_number_is_right_only_with_its_sign_and_all_its_digits(printed, is_layout):
    assert ("wrong layout" in fault_of(printed, ("1",), MATCH)) == is_layout


@pytest.mark.parametrize("name", ["sol.kt", "main.rs", "a.out", "solution"])
def test_a_file_in_another_language_is_pointed_to_a_command(name):
    status, _, err = cli("stress", save(name, "fun main() {}"))
    assert status == 2
    assert "builds only C, C++, Java, Python and JavaScript" in err
    assert "cmd:" in err
