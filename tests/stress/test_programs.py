"""What a program prints, the files that it is tested on, and its limits, for both problems."""

import json
from pathlib import Path

import pytest

from rps_cp.process.command import CommandOutput
from rps_cp.process.termination import Termination
from rps_cp.strategies.catalogue import find_strategy
from rps_cp.stress.findings import Fault, Trial
from rps_cp.stress.problems import MATCH, ROUNDS
from rps_cp.stress.programs.output import judge_output
from rps_cp.stress.programs.sanitizers import SanitizedCopy
from rps_cp.stress.programs.subject import ProgramSubject

from support import HARDEST, ROOT, cli, needs, posix_only, save

pytestmark = pytest.mark.usefixtures("warm_workers")

PROGRAMS = ROOT / "tests" / "stress" / "programs"
RIGHT_ROUNDS = """read n
while read a b; do case $a$b in
    $a$a) echo Tie;; RockS*|ScissorsP*|PaperR*) echo Player1;; *) echo Player2;;
esac; %s done"""


def stress(*arguments, runs):
    return cli("stress", *arguments, "--runs", runs, "--seed", 1, "--time-limit", 20)


def script(code):
    return "cmd:sh " + save("solution.sh", code)


def changed(name, *changes):
    text = (PROGRAMS / name).read_text()
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    return save(name, text)


def output(printed, dropped_lines=0, how="finished"):
    ended = Termination(how, 0, 0, 0, None)
    return CommandOutput(ended, printed, "", False, True, 9 * dropped_lines, dropped_lines)


@pytest.mark.parametrize(
    ("printed", "dropped", "expected", "answer", "faults"),
    [
        ("1\n0", 0, "1", None, {"too many answers": "2 answers, not 1: 1 0"}),
        ("1\n0", 7, "1", None, {"too many answers": "at least 2 answers"}),
        ("x\n1\n0", 0, "1", None, {"too many answers": "2 ans", "extra output": "1 line before"}),
        ("0\n1\n2\n1", 0, "1", "1", {"extra output": "3 lines before"}),
        ("x\n0", 7, "1", "0", {"extra output": "8 lines", "wrong answer": "0"}),
        ("0\nTie\n1\nTie", 0, "Tie Tie", "Tie Tie", {"extra output": "2 lines"}),
        ("Tie\nTie\nTie", 0, "Tie Tie", None, {"too many answers": "3 answers, not 2"}),
        ("x\nTie", 0, "Tie Tie", None, {"bad output": "printed 1 of 2"}),
        ("x\nTie", 7, "Tie Tie", None, {"extra output": "8 lines"}),
    ],
)
def test_answers_are_told_from_debugging_lines(printed, dropped, expected, answer, faults):
    words = (ROUNDS if "Tie" in expected else MATCH).words
    trial = judge_output(Trial((), tuple(expected.split()), 0, 0), output(printed, dropped), words)
    assert trial.answer == (answer and tuple(answer.split()))
    assert trial.faults.keys() == faults.keys()
    assert all(trial.faults[kind].startswith(start) for kind, start in faults.items())


@posix_only
def test_only_the_time_limit_suggests_that_an_output_is_endless(monkeypatch):
    subject = ProgramSubject(find_strategy(script("")), MATCH)
    monkeypatch.setattr(subject.program, "run", lambda *_, **__: output("x\n", 99, "time"))
    detail = subject.try_on(MATCH.samples[0]).faults[Fault.SLOW]
    assert "after 100 lines: its output is endless, or too long" in detail


@posix_only
def test_too_many_answers_are_reported_for_their_pairs():
    doubled = script(RIGHT_ROUNDS % "if [ $a = $b ]; then echo Player2; fi;")
    status, out, _ = stress("--rounds", doubled, runs=9)
    assert (status, "Verdict: too many answers on 3 inputs." in out) == (1, True)
    assert "too many answers on 3 of the nine pairs: Rock Rock, Scissors Scissors, Paper P" in out


@posix_only
def test_a_crash_on_a_pair_that_was_passed_over_is_in_the_verdict_too():
    code = """read n; read a b
        case $a$b in PaperPaper) exit 1;; RockRock) echo Player1;; *) echo Tie;; esac"""
    out = stress("--rounds", script(code), runs=2)[1]
    assert "It crashed on 1 of the nine pairs: Paper Paper." in out
    assert "crash on 1 input" in out


@needs("gcc")
def test_a_long_output_is_judged_by_its_end_and_costs_few_starts():
    # Shrinking could go on for long here, because only large inputs have debugging lines.
    debugging = f"""fputc('.', fopen("{Path("starts").absolute().as_posix()}", "a"));
    for (int i = 0; n == 9 && k == 6 && i < 150000; i++) puts("looking");
    k += (has"""
    status, out, _ = stress(changed("contestant.c", ("k += (has", debugging)), HARDEST, runs=30)
    assert (status, "Verdict: extra output on" in out, "31 of 31" in out) == (1, True, True)
    assert len(Path("starts").read_text()) <= 70


@posix_only
def test_rounds_are_read_from_pages_json_and_folders_with_their_answers():
    page = "【输入样例】\n1\nRock Paper\n【输出样例】\nPlayer2\n【提示】\n布胜石头\n"
    tests = [{"input": "", "output": ""}, {"input": "1\nRock Rock", "output": "Tie"}]
    save("folder/a.in", "1\nPaper Rock\n")
    save("folder/a.out", "Player1\n")
    files = save("page.txt", page.encode("gbk")), save("x.prob", json.dumps({"tests": tests}))
    arguments = "--rounds", script(RIGHT_ROUNDS % ""), *files, "folder"
    status, out, err = stress(*arguments, runs=0)
    assert (status, "right:   3 of 3" in out, "empty" in err) == (0, True, True)
    save("folder/a.out", "Tie\n")
    status, out, _ = stress(*arguments, runs=0)
    assert (status, "right:   3 of 3" in out) == (1, True)
    assert "a.in: the stated answer of round 1 is Tie, but the true one is Player1" in out


@posix_only
def test_an_empty_test_of_the_match_gets_a_warning():
    tests = [{"input": Path(HARDEST).read_text(), "output": "0"}, {"input": "", "output": ""}]
    status, _, err = stress(script("echo 0"), save("x.prob", json.dumps({"tests": tests})), runs=0)
    assert (status, "empty" in err) == (0, True)


@posix_only
def test_more_rounds_than_the_judge_gives_are_refused_and_do_not_stop_a_folder():
    long = save("folder/long.in", "101\n" + "Rock Rock\n" * 101)
    save("folder/short.in", "1\nRock Rock\n")
    for path, others_run in (long, False), ("folder", True):
        status, out, err = stress("--rounds", script(RIGHT_ROUNDS % ""), path, runs=0)
        assert (status, "right:   1 of 1" in out) == (2, others_run)
        assert "long.in: the judge gives 1 to 100 rounds" in err


def test_the_rounds_problem_has_its_own_limits():
    right = save("sol.py", "print('Tie')")
    out = cli("stress", "--rounds", right, save("x.in", "1\nRock Rock\n"), "--runs", 0)[1]
    assert "against 5 s" in out
    assert "against 64 MB (160 MB for this language)" in out
    assert "limits:  those of OpenJudge NOI 1.7 04, with Baekjoon's allowance for Python" in out


@needs("gcc")
@pytest.mark.parametrize(
    ("name", "old", "new", "start"),
    [
        ("rounds.c", "    while", "    seen[101 - count] = 1; while", "1\n"),
        ("rounds.c", "        char pair", "        seen[count + 1] = 1; char pair", "100\n"),
        ("contestant.c", "    int rival_k", "    seen[game + 87] = 1; int rival_k", "9 "),
    ],
)
@pytest.mark.slow
def test_an_overflow_at_the_limits_is_found_with_its_line(name, old, new, start):
    path = changed(
        name, (old, new), ("#include <string.h>", "#include <string.h>\nchar seen[100];")
    )
    status, out, _ = stress(path, *["--rounds"] * (name == "rounds.c"), runs=1)
    number = Path(path).read_text().partition(new)[0].count("\n") + 1
    assert (status, f"{name} line {number}: index 10" in out) == (1, True)
    assert Path("counterexamples/undefined-behaviour-1.in").read_text().startswith(start)
    assert ("  ... 89 more ...\n" in out) == (start == "100\n")


@needs("g++")
@pytest.mark.slow
def test_a_word_too_long_for_its_array_gets_its_cause_and_the_standard_is_named():
    # Only the first letters are read again, so no later line trips over the missing end of a word.
    code = """#include <iostream>
int main() {
    int count;
    char a[8], b[8];
    for (std::cin >> count; count-- && std::cin >> a >> b;) {
        bool wins = *b == (*a == 'R' ? 'S' : *a == 'S' ? 'P' : 'R');
        std::cout << (*a == *b ? "Tie" : wins ? "Player1" : "Player2") << std::endl;
    }
}"""
    out = stress("--rounds", save("s.cpp", code), runs=1)[1]
    assert "s.cpp line 5: stack-buffer-overflow" in out
    assert "built:   as C++17" in out


@needs("gcc")
def test_ones_own_tests_run_under_the_sanitizers_too():
    overflow = "    static char seen[9]; seen[9 * (count == 3)] = 1; while"
    own = save("x.in", "3\n" + "Rock Rock\n" * 3)
    status, out, _ = stress("--rounds", changed("rounds.c", ("    while", overflow)), own, runs=0)
    assert (status, "rounds.c line 10: index 9" in out) == (1, True)
    assert not Path("counterexamples").exists()


SIZES = ("char", "short", "int", "long", "long long")
NUMBER_TYPES = [f"{sign} {size}" for sign in ("signed", "unsigned") for size in SIZES]
NUMBER_TYPES += ["bool", "char", "float", "double", "long double"]


@needs("g++")
@pytest.mark.parametrize(
    "types", [["int", "long long", "char"], pytest.param(NUMBER_TYPES, marks=pytest.mark.slow)]
)
@pytest.mark.slow
def test_a_number_that_cin_reads_past_an_array_is_blamed_on_its_line(types):
    cases = "".join(
        f"case {number}: {{ static {name} a[2]; std::cin >> a[at]; "
        "return a[1] != 1 && a[1] != '1'; }\n"
        for number, name in enumerate(types)
    )
    head = (
        "#include <iostream>\nint main() { int type, at; std::cin >> type >> at; switch (type) {\n"
    )
    copy = SanitizedCopy(find_strategy(save("s.cpp", head + cases + "}}")))
    for number in range(len(types)):
        assert copy.blame(f"{number} 1 1") == []
        assert f"s.cpp line {number + 3}: global-buffer-overflow" in copy.blame(f"{number} 2 1")[0]
    assert copy.clean_runs == len(types)


@posix_only
@pytest.mark.parametrize("problem", [[], ["--rounds"]])
@pytest.mark.parametrize("code", ["echo 1", "echo Tie", "echo $$", ""])
def test_a_program_that_ignores_its_input_is_told_so_first(code, problem):
    status, out, _ = stress(*problem, script(code), runs=2)
    assert status == 1
    assert out.split("\n")[2].startswith("It seems to ignore its input")
    assert ("It printed nothing on each of" in out) == ("echo" not in code)


@posix_only
def test_a_program_that_reads_unseen_is_not_said_to_ignore_its_input():
    out = stress(script("read n k < /dev/stdin; echo size $n"), runs=1)[1]
    assert ("Verdict: bad output" in out, "ignore" in out) == (True, False)
