"""What reaches the terminal, a pipe or a full disk."""

import json
import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest

from rps_cp import format_instance, read_instance
from rps_cp.cli.parsing import expand_wildcards

from support import COMMAND, HARDEST, MUST_LOSE, cli, endless_file, model_file, posix_only, save

YES, NO = (format_instance(read_instance(path)) for path in (MUST_LOSE, HARDEST))


def limited(name, amount):
    import resource

    return lambda: resource.setrlimit(getattr(resource, name), (amount, amount))


@posix_only
@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize("command", ["gen random -k 30", f"export {HARDEST} -s cnf -o -"])
def test_a_short_write_is_an_error(command, unbuffered):
    with open("out", "w") as out:
        done = subprocess.run(
            [*COMMAND, *command.split()],
            stdout=out,
            stderr=subprocess.PIPE,
            env=os.environ | {"PYTHONUNBUFFERED": unbuffered, "PYTHONDONTWRITEBYTECODE": "1"},
            preexec_fn=limited("RLIMIT_FSIZE", 1000),
        )
    assert done.returncode == 2
    assert done.stderr == b"rps-cp: standard output: cannot write it: File too large\n"


@pytest.mark.parametrize(
    "failure",
    [
        "raise MemoryError",
        "raise RuntimeError('std::bad_alloc')",
        "raise ImportError('no') from ImportError('failed to map segment from shared object')",
    ],
)
def test_running_out_of_memory_is_one_line_and_a_limit(failure):
    for strategy in (model_file(failure), save("loading.py", f"import rps_cp\n{failure}")):
        for command in (["solve"], ["export", "-o", "x"]):
            status, out, err = cli(*command, MUST_LOSE, "-s", strategy)
            assert (status, out, err.count("\n"), "memory" in err) == (3, "", 1, True)


@posix_only
def test_escape_codes_in_a_name_do_not_reach_the_terminal():
    _, out, err = cli("solve", save("\x1b[2J.in", YES), "\x1b[31m가.in", "-s", "dfs")
    assert out == "\\x1b[2J.in: 1\n"
    assert err.startswith("rps-cp: \\x1b[31m가.in: ")


@posix_only
@pytest.mark.parametrize("strategy", ["dfs", "cnf:redundant=off,solver=kissat404"])
@pytest.mark.slow
def test_a_long_run_shows_life_on_a_terminal(strategy):
    """Kissat holds the interpreter for as long as it solves."""
    ours, theirs = os.openpty()
    arguments, shown = ["solve", endless_file(), "-s", strategy], b""
    with subprocess.Popen([*COMMAND, *arguments], stderr=theirs) as command:
        try:
            while not re.search(rb"\rsolving: \d+ s", shown):
                shown += os.read(ours, 100)
            assert command.poll() is None
        finally:
            command.kill()
            os.close(ours)
            os.close(theirs)


def test_each_case_gets_a_line_and_a_wrong_stated_answer_is_said():
    status, out, err = cli("solve", save("sheet", f"{YES}0\n{NO}0\n{YES}"), "-s", "matching")
    assert (status, out) == (1, "sheet case 1: 1\nsheet case 2: 0\nsheet case 3: 1\n")
    assert err == "rps-cp: sheet case 1: the stated answer is 0, but the true one is 1\n"
    assert cli("solve", save("one", f"{YES}1\n")) == (0, "1\n", "")
    assert json.loads(cli("solve", "one", "--json")[1])["stated"] == "yes"
    assert cli("solve", "sheet", "--proof", "no.json")[:2] == (2, "")


@pytest.mark.parametrize("strict", [[], ["--strict"]])
def test_a_folder_is_its_files(strict):
    path = save(Path("cases", "1.in"), YES)
    assert cli("solve", "cases", "-s", "dfs", *strict) == (0, f"{path}: 1\n", "")


def test_wildcards_are_expanded_as_a_shell_would():
    for name in ("b.in", "a[1].in", "c.out"):
        save(name, "")
    assert expand_wildcards(["*.in", "a[1].i?", "*.no"]) == ["a[1].in", "b.in", "a[1].in", "*.no"]


@posix_only
@pytest.mark.parametrize(
    "command",
    [
        "solve d --proof d/sub/a.in",
        "solve d --proof d/sub/a.out",
        "solve d --strict --proof d/sub/a.in",
        "solve --proof d/sub/a.in < d/sub/a.in",
        "solve hard-link.in --proof d/sub/a.in",
        "solve d/sub/a.in --proof soft-link.in",
        "export - -s cnf -o d/sub/a.in < d/sub/a.in",
        "export d/sub/a.in -s ./mine.py -o mine.py",
    ],
)
def test_no_command_writes_over_a_file_that_it_reads(command):
    files = {"d/sub/a.in": NO, "d/sub/a.out": "0\n", "mine.py": "import rps_cp\n"}
    for name, text in files.items():
        save(name, text)
    os.link("d/sub/a.in", "hard-link.in")
    os.symlink("d/sub/a.in", "soft-link.in")
    done = subprocess.run(f"{shlex.join(COMMAND)} {command}", shell=True, capture_output=True)
    assert (done.returncode, b"there already" in done.stderr) == (2, True)
    assert {name: Path(name).read_text() for name in files} == files


@posix_only
@pytest.mark.parametrize("redirection", ["2>&-", "2>/dev/full"])
@pytest.mark.parametrize(
    ("command", "status", "printed"),
    [
        (f"solve {MUST_LOSE} -s dfs --log", 0, b"1\n"),
        (f"solve {MUST_LOSE} -s matching --log --time-limit 60", 0, b"1\n"),
        (f"solve {MUST_LOSE} -s ./prints.py --time-limit 60", 0, b"1\n"),
        ("solve missing.in", 2, b""),
    ],
    ids=["log", "log in a worker", "prints in a worker", "bad input"],
)
def test_the_answer_does_not_depend_on_standard_error(command, status, printed, redirection):
    model = "from rps_cp.models.cnf import build\nprint('loaded', flush=True)\n"
    save("prints.py", model)
    line = f"{shlex.join(COMMAND)} {command} {redirection}"
    done = subprocess.run(line, shell=True, stdout=subprocess.PIPE)
    assert (done.returncode, done.stdout) == (status, printed)
