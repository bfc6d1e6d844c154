import sys
from pathlib import Path

import pytest

from rps_cp import Cause, InputError, Verdict, generate, read_instance, solve
from rps_cp.strategies.programs.command_line import split_command

from support import MUST_LOSE, program, save

pytestmark = pytest.mark.usefixtures("warm_workers")

INSTANCE = read_instance(MUST_LOSE)


@pytest.mark.usefixtures("any_platform")
@pytest.mark.parametrize(
    ("code", "cause", "detail"),
    [
        ("print(0); 1 / 0", Cause.CRASH, "exit status 1: ZeroDivisionError"),
        ("import time; print(0, flush=True); time.sleep(999)", Cause.TIME, "not finished"),
        ("while True: print(0)", Cause.BAD_OUTPUT, "endless output"),
        ("print('NO')", Cause.BAD_OUTPUT, "printed 'NO', not 0 or 1"),
        ("print(0); print(0)", Cause.BAD_OUTPUT, "not 0 or 1"),
        ("", Cause.BAD_OUTPUT, "printed nothing"),
    ],
)
def test_a_failure_is_reported_as_just_that(code, cause, detail):
    result = solve(INSTANCE, program(code), time_limit=0.5 if cause is Cause.TIME else None)
    assert (result.verdict, result.cause) == (Verdict.UNKNOWN, cause)
    assert detail in result.detail


@pytest.mark.usefixtures("any_platform")
def test_it_gets_the_judges_format_and_no_shell():
    code = "import sys; open('got', 'w').write(sys.stdin.read() + sys.argv[1]); print(1)"
    result = solve(INSTANCE, program(code) + " $HOME;*")
    assert (result.verdict, result.hands) == (Verdict.YES, None)
    assert Path("got").read_text() == Path(MUST_LOSE).read_text() + "$HOME;*"


def test_it_gets_larger_instances_only_on_request():
    label, large = program("print(1)"), generate("random", 8)
    assert solve(large, label).cause is Cause.TOO_LARGE
    assert solve(generate("keys", 2), label).cause is Cause.TOO_LARGE  # its hands draw
    assert solve(large, label.replace("cmd:", "cmd-any:")).verdict is Verdict.YES


def test_windows_paths_keep_their_backslashes():
    command = r'"C:\Program Files\python.exe" .\new\sol.py'
    assert split_command(command) == [r"C:\Program Files\python.exe", r".\new\sol.py"]


@pytest.mark.parametrize(
    ("command", "arguments"),
    [
        (r"C:\O'Brien\a.exe", [r"C:\O'Brien\a.exe"]),
        ("it's/a.out it's/data", ["it's/a.out", "it's/data"]),
        ("./a.out 'one word' --name='x y'", ["./a.out", "one word", "--name=x y"]),
    ],
)
def test_an_apostrophe_in_a_path_is_no_quote(command, arguments):
    save("it's/a.out", "")
    assert split_command(command) == arguments


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("sol.cpp", "give it without cmd:"),
        ("sol.rs", "compiled first"),
        ("python3", "put the whole command in quotes"),
        (f'"{sys.executable}" nosuch.py', "cannot run nosuch.py; there is no such file"),
        (f'"{sys.executable}" -m nosuch', "cannot start: .*No module named nosuch"),
        (f'"{sys.executable}" sol.cpp', "not compile: SyntaxError.*line 1"),
        ("./nothing", "no such"),
        ("", "needs a program"),
    ],
)
def test_what_cannot_run_says_why(command, message):
    save("sol.cpp", "int main() {}")
    with pytest.raises(InputError, match=message):
        solve(INSTANCE, f"cmd:{command}")
