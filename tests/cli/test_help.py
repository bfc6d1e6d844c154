"""The help and the messages are enough for everyday use."""

import os
import subprocess
from pathlib import Path

import pytest

from rps_cp import generate
from rps_cp.cli import COMMANDS

from support import COMMAND, HARDEST, cli, posix_only, save, shell


def test_solve_is_the_first_command():
    status, out, _ = shell("help")
    assert (status, out.partition("commands:")[2].split()[0]) == (0, "solve")
    assert shell("--help") == (0, out, "")


@pytest.mark.parametrize("command", ["solve", "gen"])
def test_help_takes_a_command(command):
    status, out, _ = shell("help", command)
    assert (status, out.startswith(f"usage: rps-cp {command} ")) == (0, True)
    assert shell(command, "--help")[1] == out


@pytest.mark.parametrize(
    ("arguments", "meant"),
    [
        ("help slove", "solve"),
        ("hlep", "help"),
        ("--verison", "--version"),
        ("solve x.in --explian", "--explain"),
        ("solve x.in --timelimit=3", "--time-limit"),
        ("solve x.in -check", "--check"),
        ("solve x.in -seed 3", "--seed"),
        ("bench sweep --ouptut x.jsonl", "--output"),
    ],
)
def test_a_misspelling_gets_a_suggestion(arguments, meant):
    status, out, err = cli(*arguments.split())
    assert (status, out, f"(did you mean {meant}?)" in err) == (2, "", True)


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_names_an_unknown_flag(command):
    assert "no flag --zzz (see" in cli(command, "--zzz")[2]


def test_a_flag_may_be_cut_short_or_run_into_its_value_and_a_file_may_look_like_one():
    assert cli("solve", HARDEST, "-smatching", "--stri") == (0, "0\n", "")
    save("--odd", Path(HARDEST).read_text())
    assert cli("solve", "-s", "matching", "./--odd") == (0, "0\n", "")


@posix_only
@pytest.mark.parametrize(
    ("command", "typed", "answer"),
    [("solve -s matching", Path(HARDEST).read_text(), "0"), ("rounds", "Rock Rock\n", "Tie")],
    ids=["solve", "rounds"],
)
def test_on_a_terminal_it_says_that_it_is_waiting_and_one_ctrl_d_ends_the_input(
    command, typed, answer
):
    ours, theirs = os.openpty()
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*COMMAND, *command.split()], stdin=theirs, **pipes) as running:
        try:
            assert "waiting for input" in running.stderr.readline()
            os.write(ours, typed.encode() + b"\x04")
            assert running.communicate(timeout=30) == (f"{answer}\n", "")
        finally:
            running.kill()
            os.close(ours)
            os.close(theirs)


def test_a_certificate_that_comes_too_late_points_to_drat():
    hard = save("hard.in", generate("ring", 200))
    status, out, err = cli("solve", hard, "--proof", "no.json", "--time-limit", 0.05)
    assert (status, out, Path("no.json").exists()) == (3, "", False)
    assert "-s places can write a DRAT proof instead" in err
    _, _, err = cli("solve", hard, "-s", "places", "--proof", "no.drat", "--time-limit", 0.05)
    assert ("not finished" in err, "instead" in err) == (True, False)


def test_a_proof_in_the_place_of_its_instance_is_named():
    assert cli("solve", HARDEST, "--proof", "no.json")[0] == 0
    status, _, err = cli("verify", "no.json", HARDEST)
    assert (status, "this is a proof, and no instance" in err) == (2, True)


@pytest.mark.parametrize(("others", "status"), [([], 2), (["-s", "cnf:solver=cadical195"], 0)])
def test_a_ranking_by_conflicts_says_why_the_default_sat_solver_has_none(others, status):
    assert cli("bench", HARDEST, "-s", "cnf", *others, "-o", "runs.jsonl")[0] == 0
    ended, _, err = cli("report", "runs.jsonl", "--metric", "conflicts")
    assert (ended, "Kissat has no counters" in err, "did you mean" in err) == (status, True, False)


def test_a_solution_in_the_place_of_an_instance_points_to_stress():
    status, _, err = cli("solve", save("sol.cpp", "int main() {}"))
    assert (status, "use `rps-cp stress sol.cpp`" in err) == (2, True)


def test_a_command_that_is_suggested_keeps_a_file_name_as_one_word():
    assert "`rps-cp stress 'my $(sol).cpp'`" in cli("solve", save("my $(sol).cpp", "int x;"))[2]


def test_a_misspelt_counter_gets_its_suggestion_beside_runs_of_kissat():
    assert cli("bench", HARDEST, "-s", "cnf:solver=auto|cadical195", "-o", "runs.jsonl")[0] == 0
    status, _, err = cli("report", "runs.jsonl", "--metric", "conflict")
    assert (status, "did you mean conflicts?" in err, "Kissat" in err) == (2, True, False)
