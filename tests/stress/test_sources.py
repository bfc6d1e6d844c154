"""Source files in each language, with the mistakes that real solutions make."""

import os
import pickle
import re
import subprocess
import sys
from pathlib import Path

import pytest

from rps_cp import InputError, Verdict, benchmark, read_instance, solve
from rps_cp.strategies.catalogue import find_strategy
from rps_cp.strategies.programs.languages import is_source_of_program
from rps_cp.stress.programs.sanitizers import SanitizedCopy
from rps_cp.stress.programs.source_hints import opens_standard_input, why_input_is_ignored

from support import (
    COMMAND,
    MUST_LOSE,
    ROOT,
    cli,
    eventually,
    linux_only,
    match,
    needs,
    posix_only,
    run_examples,
    save,
)

pytestmark = pytest.mark.usefixtures("warm_workers")

PROGRAMS = Path(__file__).with_name("programs")
TOOLS = {".c": "gcc", ".cpp": "g++", ".java": "javac", ".js": "node"}
ROUND_ROBIN_BY_GAME = [
    ("p < q ? p : q, y = p + q - x", "game % 3 == 2, y = game % 3 ? 2 : 1"),
    ("[played[x]]", "[game]"),
    ("[played[y]]", "[game]"),
]


def source(name, *changes):
    text = (PROGRAMS / name).read_text("utf-8")
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    return save(name, text)


def each(*rows):
    """Parameters that start with a file, and skip without its compiler."""
    tools = [TOOLS.get(Path(row[0]).suffix) for row in rows]
    marks = {tool: [needs(tool)] for tool in filter(None, tools)}
    for tool in marks.keys() & {"g++", "javac"}:  # each compilation takes seconds
        marks[tool].append(pytest.mark.slow)
    return [
        pytest.param(*row, marks=marks.get(tool, ()), id=row[0])
        for row, tool in zip(rows, tools, strict=True)
    ]


def stress(*arguments, runs=10):
    return cli("stress", *arguments, "--runs", runs, "--seed", 1)


@pytest.mark.parametrize(
    ("name", "limits"),
    each(
        ("contestant.c", r"2 s.*\n.*against 512 MB\n"),
        ("sol.cpp", r"2 s.*\n.*against 512 MB\n"),
        ("Main.java", r"5 s.*\n.*1040 MB"),
        ("sol.py", r"8 s.*\n.*1056 MB"),
        ("sol.js", r"8 s.*\n.*1024 MB"),
    ),
)
def test_a_right_solution_passes_with_its_allowance_and_leaves_no_file(name, limits):
    no = save("no.in", match(2, 1, [(1, 2)], [1], [1]))
    status, out, _ = stress(source(name), MUST_LOSE, no, runs=0)
    assert (status, sorted(os.listdir())) == (0, sorted([name, no]))
    assert re.search(rf"right:   2 of 2\n.*against {limits}", out)
    assert solve(read_instance(MUST_LOSE), Path(name)).verdict is Verdict.YES


@pytest.mark.parametrize(
    ("name", "old", "new", "shown"),
    each(
        ("sol.cpp", "    play(0, 1, 0);", "    throw 7;", "sol.cpp line 30: int"),
        ("sol.cpp", "i < 40", "i < 41", "sol.cpp line 29: index 3 out of bounds"),
        (
            "Main.java",
            "i < 40",
            "i < 40 + in.nextInt() * 0",
            "NoSuchElement.* line 30",
        ),
        ("sol.py", "a[hand - 1]", "a[hand + 99]", "IndexError: list index.*, at sol.py line 13"),
        ("sol.js", "a[shown - 1]", "a[shown + 99]", "TypeError: Cannot read.*, at sol.js line 12"),
    ),
)
def test_a_crash_shows_the_exception_and_its_place(name, old, new, shown):
    termination = [('printf("%d", found);', "return 1;")] * (
        new == "i < 41"
    )  # a crash on any machine
    tiny = save("x.in", match(1, 1, [], [1], [1]))
    status, out, _ = stress(
        source(name, (old, new), *termination), tiny, runs=int(name == "sol.cpp")
    )
    assert status == 1
    assert re.search(shown, out)


@pytest.mark.parametrize(
    ("name", "text", "said"),
    each(
        ("a.c", "int main( {\n\033[2J", "a.c:1:"),
        ("a.py", "n = (\n", "line 1.*SyntaxError"),
        ("a.js", "let = (\n", "SyntaxError"),
    ),
)
def test_a_compilers_error_ends_the_run(name, text, said):
    status, out, err = stress(save(name, text))
    assert (status, out, os.listdir(), "\033" in err) == (2, "", [name], False)
    assert re.search(f"{name} does not compile:.*{said}", err, re.S)


DEEP = {  # each recurses DEPTH times on line 2, and then prints 1
    "deep.c": "#include <stdio.h>\n"
    "int go(long n) { volatile char frame[80] = {1}; return n ? go(n - 1) * frame[0] : 1; }\n"
    'int main() { getchar(); printf("%d", go(DEPTH)); }',
    "Deep.java": "class Deep {\n"
    "static long go(long n) { return n == 0 ? 1 : Math.min(go(n - 1), n); }\n"
    "public static void main(String[] a) throws Exception "
    "{ System.in.read(); System.out.println(go(DEPTH)); } }",
    "deep.js": "require('fs').readFileSync(0);\n"
    "function go(n) { return n ? Math.min(go(n - 1), n) : 1; }\n"
    "console.log(go(DEPTH));",
    "deep.py": "import functools, sys; sys.setrecursionlimit(10**9); input()\n"
    "go = functools.cache(lambda n: go(n - 1) if n else 1)\n"
    "print(go(DEPTH))",
}


@linux_only
@pytest.mark.parametrize(
    ("name", "depth"),
    each(("deep.c", 10**6), ("Deep.java", 200_000), ("deep.js", 10**6), ("deep.py", 50_000)),
)
def test_the_stack_may_grow_to_the_memory_limit(name, depth):
    if name == "deep.py" and sys.version_info >= (3, 12):
        depth = 300  # these count the calls through C themselves
    save(name, DEEP[name].replace("DEPTH", str(depth)))
    status, out, _ = stress(name, MUST_LOSE, "--time-limit", 60, runs=0)
    assert status == 0, out
    assert ("1 of 1 chosen input ran to the end" in out) == (name == "deep.c")
    assert solve(read_instance(MUST_LOSE), Path(name)).verdict is Verdict.YES


@linux_only
@needs("gcc")
def test_a_command_gets_such_a_stack_too_and_a_smaller_limit_still_holds():
    subprocess.run(["gcc", save("deep.c", DEEP["deep.c"].replace("DEPTH", "1000000"))], check=True)
    assert benchmark(MUST_LOSE, "cmd:./a.out", "runs.jsonl", 60)["outcome"][0] == "yes"
    assert (
        benchmark(MUST_LOSE, "cmd:./a.out", "runs.jsonl", 60, memory_limit=60).cause[0] == "memory"
    )


@linux_only
@needs("gcc")
def test_a_stack_that_only_the_sanitized_copy_overflows_is_no_fault(monkeypatch):
    monkeypatch.setattr("rps_cp.stress.programs.sanitizers._LARGEST_STACK_MB", 8)
    copy = SanitizedCopy(find_strategy(save("deep.c", DEEP["deep.c"].replace("DEPTH", "1000000"))))
    assert copy.blame("1") == []
    assert copy.clean_runs == 0


@linux_only
@pytest.mark.parametrize(
    ("name", "effect"),
    each(("deep.c", "stack-overflow"), ("Deep.java", "it crashes"), ("deep.js", "it crashes")),
)
@pytest.mark.slow
def test_endless_recursion_is_traced_to_its_line(name, effect):
    save(name, DEEP[name].replace("DEPTH", "-1"))
    status, out, _ = stress(name, MUST_LOSE, "--time-limit", 60, runs=1)
    assert status == 1
    assert f"as endless recursion would.\n{name} line 2: {effect}" in out


@needs("g++")
@pytest.mark.slow
def test_an_index_past_the_size_is_blamed_on_its_line_though_it_is_inside_the_capacity():
    uses = [
        "numbers[3]",
        "numbers.data()[3]",
        "*numbers.end()",
        "bits[3]",
        "std::as_const(bits)[3]",
        "word[4]",
        "numbers[2] + bits[2] + word[3]",
    ]
    lines = [
        "#include <bits/stdc++.h>",
        'int main() { int use; std::cin >> use; std::string word = "abc";',
        "std::vector<int> numbers(3); numbers.reserve(20); std::vector<bool> bits(3);",
        *(f"if (use == {number}) std::cout << {use};" for number, use in enumerate(uses)),
        "}",
    ]
    copy = SanitizedCopy(find_strategy(save("a.cpp", "\n".join(lines))))
    past, overflow = "an index is past the size", "container-overflow"
    for number, effect in enumerate([past, overflow, overflow, past, past, past]):
        (hint,) = copy.blame(str(number))
        assert hint.startswith(f"a.cpp line {number + 4}: {effect}\n")
    assert copy.blame("6") == []
    assert copy.clean_runs == 1


def test_a_missing_compiler_is_named(monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(InputError, match="Java needs javac"):
        find_strategy(source("Main.java"))


@pytest.mark.parametrize(
    ("name", "changes", "clue"),
    each(
        ("sol.cpp", [("#ifndef ONLINE_JUDGE", ""), ("#endif", "")], "line 25: reads a file"),
    ),
)
def test_an_answer_that_never_changes_is_traced_to_its_line(name, changes, clue):
    status, out, _ = stress(source(name, *changes))
    assert status == 1
    assert re.search(rf"all its answers were [01]\.\n{name} {clue}.*\n.*\n\nWrong answer", out)


@pytest.mark.parametrize(
    ("name", "code", "clue"),
    [
        ("a.py", "# open('x')\nsys.stdin = open('x')", "line 2: reads a file"),
        ("a.js", "fs.readFileSync('./in.txt')", "line 1: reads a file"),
        ("a.js", "path = linux ? '/dev/stdin' : 'in.txt'\nfs.readFileSync(path)", ""),
        ("a.java", 'System.setIn(new FileInputStream("x"));', "line 1: reads a file"),
        ("a.c", 'freopen("out.txt", "w", stdout);', "line 1: sends the output to a file"),
        ("a.c", '/* freopen("x", "r", stdin); */\nint main() {\n  else if (x) {\n}}', ""),
    ],
)
def test_clues_are_found_in_code_and_not_in_comments(name, code, clue):
    clues = why_input_is_ignored(save(name, code), opens_standard_input(name), has_printed=False)
    assert [clue in each for each in clues] == [True] * bool(clue)


@pytest.mark.parametrize("lines_before", [0, 3])
def test_a_source_that_python_cannot_decode_is_a_compile_error(lines_before):
    name = save("a.py", b"\n" * lines_before + "# 연습\nprint(0)\n".encode("cp949"))
    status, _, err = stress(name)
    assert (status, os.listdir()) == (2, [name])
    assert re.search(r"(?s)does not compile:.*SyntaxError", err)


@pytest.mark.parametrize(
    ("code", "is_program"),
    [
        ("open('ran', 'w')\nprint(input())", True),
        ('"""\nimport rps_cp\n"""\n# from rps_cp import x\nimport rps_cpx', True),
        ("def build(tree): pass\nbuild(input())", True),
        ("print 'Python 2'", True),
        ("", True),
        ("import os, rps_cp.engines.sat as sat", False),
        ("def make(instance):\n    from rps_cp.engines.sat import Cnf", False),
        ("from rps_cp.engines.sat import Cnf\ndef build(:", False),
        ("from my_models import encode as build", False),
        ("import helpers\ndef build(instance):\n    return helpers.cnf(instance)", False),
    ],
)
def test_a_python_file_is_told_from_a_model_by_reading_it(code, is_program):
    assert is_source_of_program(save("x.py", code)) == is_program
    assert os.listdir() == ["x.py"]


@needs("gcc")
def test_a_source_is_built_once_but_again_after_an_edit_or_a_journey():
    first = find_strategy(save("a.c", 'int puts(); int main() { puts("0"); }'))
    assert find_strategy("a.c").arguments == pickle.loads(pickle.dumps(first)).arguments
    edited = find_strategy(save("a.c", 'int puts(); int main() { puts("1"); }'))
    assert edited.code_hash() != first.code_hash()
    first.arguments = []  # on another machine, where a.c holds something else
    assert pickle.loads(pickle.dumps(first)).on_this_machine().run("").printed == "0\n"


@posix_only
@needs("gcc")
def test_the_build_goes_when_the_command_is_killed(monkeypatch, tmp_path):
    os.mkdir("tmp")
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    endless = [*COMMAND, "stress", source("contestant.c"), "--runs", str(10**11)]
    with subprocess.Popen(endless, stdout=subprocess.PIPE) as command:
        assert command.stdout.readline().startswith(b"seed")
        assert list(Path("tmp").rglob("*.exe"))
        command.kill()
    assert eventually(lambda: not os.listdir("tmp"))


@needs("gcc")
def test_rounds_are_checked_and_each_problem_has_a_hint_for_the_other():
    status, out, _ = stress("--rounds", source("rounds.c"), ROOT / "examples/rounds.in", runs=12)
    assert (status, "No wrong answer on 13 inputs." in out) == (0, True)
    for arguments, hint in (["rounds.c"], "add"), (["--rounds", source("contestant.c")], "out"):
        status, _, err = stress(*arguments)
        assert (status, f"{hint} --rounds" in err) == (2, True)
    assert not Path("counterexamples").exists()


@needs("gcc")
def test_scissors_in_eight_bytes_is_found_and_saved():
    status, out, _ = stress("--rounds", source("rounds.c", ("[9]", "[8]")))
    assert status == 1
    assert "3 of the nine pairs: Rock Scissors, Scissors Scissors, Paper Scissors." in out
    saved = [path.read_text() for path in sorted(Path("counterexamples").glob("bad-output-1.*"))]
    assert saved == ["1\nRock Scissors\n", "Player1\n"]
    assert "printed nothing" in stress("--rounds", "rounds.c", "counterexamples", runs=0)[1]


@needs("g++")
@pytest.mark.parametrize("page", ["ko.md", "stress.md"])
@pytest.mark.slow
def test_the_examples_in_the_docs_print_what_they_show(page):
    save("samples.txt", (ROOT / "tests/formats/pasted/pasted-korean.txt").read_bytes())
    source("sol.cpp", *ROUND_ROBIN_BY_GAME)
    source("rounds.c", ("[9]", "[8]"))
    text = (ROOT / "docs" / page).read_text("utf-8")
    assert run_examples(text)
    assert not re.search(r"rps-cp [^`\n]*'", text)  # cmd.exe would keep single quotes
