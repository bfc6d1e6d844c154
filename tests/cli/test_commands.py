import json
import re
from pathlib import Path

import pytest

from rps_cp import __version__, generate, read_instance
from rps_cp.cli import COMMANDS, main
from rps_cp.strategies.catalogue import built_in_names

from support import (
    ALWAYS_NO,
    HARDEST,
    MUST_LOSE,
    ROOT,
    cli,
    endless_file,
    match,
    model_file,
    save,
    shell,
    true_plays,
)

pytestmark = pytest.mark.usefixtures("warm_workers")


def test_plain_output_is_the_judges_and_nothing_else():
    assert shell("solve", given=Path(HARDEST).read_text()) == (0, "0\n", "")
    assert shell("solve", "-", given=Path(MUST_LOSE).read_text()) == (0, "1\n", "")
    examples = ROOT / "examples"
    given, expected = ((examples / f"rounds.{end}").read_text() for end in ("in", "out"))
    assert shell("rounds", given=given) == (0, expected, "")


def test_a_bad_file_among_several_costs_no_other_answer():
    status, out, err = cli("solve", HARDEST, "missing.in", "-s", "matching", MUST_LOSE)
    assert (status, out) == (2, f"{HARDEST}: 0\n{MUST_LOSE}: 1\n")
    assert "missing.in" in err


def test_json_has_the_contracts_keys():
    yes, no = map(
        json.loads, cli("solve", MUST_LOSE, HARDEST, "--json", "-s", "flow")[1].splitlines()
    )
    assert (yes["verdict"], len(yes["hands"]), no["verdict"], no["hands"]) == ("yes", 3, "no", None)
    assert min(no["build_seconds"], no["solve_seconds"], no["stats"]["variables"]) > 0
    status, out, _ = cli("solve", endless_file(), "--json", "-s", "dfs", "--time-limit", 0.1)
    assert (status, json.loads(out)["verdict"], json.loads(out)["cause"]) == (3, "unknown", "time")


@pytest.mark.parametrize("options", [[], ["-s", "cnf", "--time-limit", 60]])
def test_all_prints_a_play_a_line(options):
    status, out, err = cli("solve", MUST_LOSE, "--all", *options)
    plays = sorted(tuple(map(int, line.split(" "))) for line in out.splitlines())
    assert (status, plays, err) == (0, true_plays(read_instance(MUST_LOSE)), "")
    assert cli("solve", save("no.in", match(1, 1, [], [1], [1])), "--all", *options) == (0, "", "")


def test_replay_says_why_each_game_was_won():
    status, out, _ = cli("replay", MUST_LOSE, 2, 1, 1)
    assert status == 0
    assert re.search(r"2 +Kyunghee \(2\) v Minho \(2\) +Minho +draw: later player wins +0-1-1", out)
    assert "repeats hand 1" in out


@pytest.mark.parametrize(
    "arguments",
    [
        "",
        "sovle",
        "solve --time-limit 0",
        "solve --time-limit nan",
        "solve --fast",
        "replay x.in 9",
        "gen keys",
        "bench",
    ],
)
def test_a_usage_error_is_one_line(arguments):
    save("x.in", read_instance(MUST_LOSE))
    status, out, err = cli(*arguments.split())
    assert (status, out, err.count("\n")) == (2, "", 1)


def test_help_has_examples_and_version_the_version(capsys):
    for command in [[], *([name] for name in COMMANDS)]:
        with pytest.raises(SystemExit, match="0"):
            main([*command, "--help"])
        assert "examples:\n  " in capsys.readouterr().out
    assert shell("--version") == (0, f"rps-cp {__version__}\n", "")


def test_strategies_lists_options_with_their_defaults():
    out = cli("strategies")[1]
    assert re.findall(r"^(\w+) \(", out, re.M) == [*built_in_names(), "auto"]
    assert re.search(r"amo=\w+ +The encoding .* pairwise, seqcounter", out)


def test_compare_marks_what_trimming_settled():
    strategies = ["-sdfs", "-smatching", "-splaces", "-scsp"]
    status, out, _ = cli("compare", save("x.in", match(2, 3, [(1, 2)], [2], [2])), *strategies)
    assert (status, re.findall(r"^(\w+) .* no\* ", out, re.M)) == (0, ["matching", "places", "csp"])
    assert "no*" not in cli("compare", HARDEST, "-s", "cnf")[1]


def test_compare_marks_what_reach_settled_but_not_what_presolve_did():
    labels = ["matching", "places", "flow", "unrolled", "flow:reach=off"]
    file = save("x.in", generate("keys", 12, seed=3))
    out = cli("compare", file, *(f"-s{label}" for label in labels), "--json")[1]
    marks = [json.loads(line)["settled_by_trimming"] for line in out.splitlines()]
    assert marks == [True, True, True, True, False]


def test_compare_takes_a_time_out_as_a_result_and_a_disagreement_as_an_error():
    status, out, _ = cli(
        "compare", endless_file(), "-s", "dfs", "-s", "matching", "--time-limit", 0.5, "--json"
    )
    assert (status, [json.loads(line)["verdict"] for line in out.splitlines()]) == (
        0,
        ["unknown", "no"],
    )
    status, _, err = cli("compare", MUST_LOSE, "-s", "dfs", "-s", model_file(ALWAYS_NO))
    assert status == 1
    assert "./mine.py: wrong: answers 0, but dfs wins with 2 1 3" in err
