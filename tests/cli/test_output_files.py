"""An output replaces only an empty file or an unchanged output, and nothing is ignored."""

import errno
import os
import subprocess
from pathlib import Path

import pytest

from support import COMMAND, HARDEST, MUST_LOSE, ROOT, cli, needs, program, save

pytestmark = pytest.mark.usefixtures("warm_workers")

RESULTS = ROOT / "tests" / "lab" / "results" / "results-v1.jsonl"
INSTANCE = Path(MUST_LOSE).read_text()
WRITERS = {
    "certificate": ("solve", HARDEST, "--proof"),
    "drat": ("solve", HARDEST, "-s", "cnf", "--proof"),
    "export": ("export", MUST_LOSE, "-s", "cnf", "-o"),
    "csv": ("report", RESULTS, "--csv"),
    "latex": ("report", RESULTS, "--latex"),
    "markdown": ("report", RESULTS, "--markdown"),
}
every_writer = pytest.mark.parametrize("command", WRITERS.values(), ids=WRITERS)
on_posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files")


@every_writer
@pytest.mark.parametrize("mine", [INSTANCE, "1\n", "0\n", "1 0\n0\n"])
def test_another_file_is_replaced_only_by_force(command, mine):
    status, out, err = cli(*command, save("out", mine))
    assert (status, out, Path("out").read_text()) == (2, "", mine)
    assert "--force" in err
    assert cli(*command, "out", "--force")[0] == 0
    assert Path("out").read_text() != mine


@on_posix
@every_writer
def test_an_empty_file_and_an_earlier_output_are_replaced_unless_protected(command):
    Path(save("real", "")).chmod(0o640)
    os.symlink("real", "out")
    assert cli(*command, "out")[0] == cli(*command, "out")[0] == 0
    assert (Path("out").is_symlink(), Path("real").stat().st_mode & 0o777) == (True, 0o640)
    Path("real").chmod(0o440)
    assert "write-protected" in cli(*command, "out")[2]
    assert sorted(os.listdir()) == ["out", "real"]


@every_writer
@pytest.mark.parametrize("name", ["missing/out", "file/out", "file/"])
def test_an_output_that_cannot_be_written_is_refused_before_any_answer(command, name):
    save("file", "")
    assert cli(*command, name)[:2] == (2, "")


@pytest.mark.parametrize("kind", ["certificate", "drat", "latex"])
def test_the_answer_is_printed_although_writing_fails(kind, monkeypatch):
    expected = cli(*WRITERS[kind], "first")[1]
    monkeypatch.setattr(os, "replace", full_disk)
    status, out, err = cli(*WRITERS[kind], "out")
    assert (status, out, os.listdir()) == (2, expected, ["first"])
    assert "out: cannot write it: No space" in err


def full_disk(*_):
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def test_a_counterexample_is_printed_although_it_cannot_be_saved(monkeypatch):
    monkeypatch.setattr(os, "replace", full_disk)
    status, out, _ = cli("stress", program("print(0)"), MUST_LOSE, "--runs", 1, "--seed", 1)
    assert status == 1
    assert "is not saved" in out
    assert "expected: 1" in out


@every_writer
@pytest.mark.parametrize(
    "edit",
    [lambda text: text + b"\n", lambda text: text[:-1], lambda text: text.replace(b"0", b"1", 1)],
    ids=["longer", "shorter", "as long"],
)
def test_an_edited_output_is_replaced_only_by_force(command, edit):
    cli(*command, "out")
    edited = edit(Path("out").read_bytes())
    status, _, err = cli(*command, save("out", edited))
    assert status == 2
    assert "--force" in err
    assert Path("out").read_bytes() == edited
    assert cli(*command, "out", "--force")[0] == 0
    assert cli(*command, "out")[0] == 0


def test_a_copy_of_an_output_is_the_users_own():
    cli(*WRITERS["certificate"], "out")
    assert cli(*WRITERS["drat"], save("copy", Path("out").read_bytes()))[0] == 2


def test_a_report_on_more_results_replaces_the_last_one_or_writes_nothing():
    fewer = save("one.jsonl", RESULTS.read_text().splitlines()[0])
    outputs = ("--csv", "runs.csv", "--markdown", "tables.md")
    assert cli("report", fewer, *outputs)[0] == 0
    first = Path("runs.csv").read_text()
    assert cli("report", RESULTS, *outputs)[0] == 0
    second = Path("runs.csv").read_text()
    assert len(second) > len(first)
    save("tables.md", Path("tables.md").read_text() + "We conclude.\n")
    assert cli("report", fewer, *outputs)[0] == 2
    assert Path("runs.csv").read_text() == second


@pytest.mark.slow
def test_a_page_and_figures_are_replaced_unless_one_was_edited():
    results = save("one.jsonl", RESULTS.read_text().splitlines()[0])
    command = ("report", results, "-o", "page.html", "--figures", "figures")
    assert cli(*command)[0] == cli(*command, "--figure-width", 4)[0] == 0
    for name in "figures/cactus.pdf", "figures/cactus.svg", "page.html":
        save(name, Path(name).read_bytes() + b"\n")
        assert f"{Path(name).name}: this file is there already" in cli(*command)[2]


@every_writer
def test_without_a_cache_a_command_can_be_repeated_and_loses_nothing(command, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", os.path.abspath(save("not-a-folder", "")))
    assert cli(*command, "out")[0] == 0
    assert cli(*command, "out")[0] == 0
    assert cli(*command, save("out", "mine"))[0] == 2
    assert Path("out").read_text() == "mine"


@on_posix
@pytest.mark.parametrize("cache", ["", "relative"])
def test_the_cache_is_in_the_home_folder_unless_another_is_named_in_full(cache, monkeypatch):
    monkeypatch.setenv("HOME", os.path.abspath("home"))
    monkeypatch.setenv("XDG_CACHE_HOME", cache)
    cli(*WRITERS["csv"], "out")
    assert sorted(os.listdir()) == ["home", "out"]
    assert os.listdir("home/.cache") == ["rps-cp"]


@every_writer
def test_a_generated_instance_is_never_replaced_by_an_output(command):
    path = cli("gen", "keys", "-k", 4, "-o", "sweep")[1].strip()
    assert cli(*command, path)[0] == 2


def test_a_drat_proof_is_refused_a_json_name():
    status, out, err = cli("solve", HARDEST, "-s", "places", "--proof", "x.json", "--force")
    assert (status, out, os.listdir()) == (2, "", [])
    assert "is for a certificate" in err


@on_posix
def test_standard_output_is_added_to_even_where_it_is_a_file():
    with open(save("log", "before\n"), "a") as log:
        subprocess.run([*COMMAND, *WRITERS["certificate"], "/dev/stdout"], stdout=log, check=True)
    before, certificate, answer = Path("log").read_text().splitlines()
    assert (before, answer, "rps-cp-certificate" in certificate) == ("before", "0", True)


def test_gen_writes_nothing_if_another_instance_has_one_of_its_names():
    command = ("gen", "keys", "-k", 4, "--count", 2, "-o", "sweep")
    first, last = cli(*command)[1].split()
    assert cli(*command)[0] == 0
    os.remove(first)
    save(last, INSTANCE)
    assert cli(*command)[:2] == (2, "")
    assert (Path(first).exists(), Path(last).read_text()) == (False, INSTANCE)
    assert cli(*command, "--force")[0] == 0
    assert Path(last).read_text() != INSTANCE


def test_bench_replaces_another_file_only_by_force_and_keeps_results_even_then():
    command = ("bench", MUST_LOSE, "-s", "dfs", "-o", save("out", INSTANCE))
    assert "--force" in cli(*command)[2]
    assert Path("out").read_text() == INSTANCE
    assert cli(*command, "--force")[0] == 0
    assert "resuming: 1 runs are done" in cli(*command, "--force")[2]
    Path("out").chmod(0o444)
    assert "write-protected" in cli(*command)[2]


@pytest.mark.parametrize(
    ("command", "good", "shown"),
    [
        ("solve tests -s dfs", INSTANCE, "b.in: 1"),
        ("rounds tests", "1\nRock Paper\n", "b.in: Player2"),
        ("export tests -s cnf -o out", INSTANCE, "b.cnf"),
        ("bench tests -s dfs -o out", INSTANCE, "dfs"),
        ("stress dfs tests --runs 0", INSTANCE, "b.in: right"),
    ],
)
def test_a_bad_file_in_a_folder_does_not_stop_the_others(command, good, shown):
    save("tests/a.in", "3 2\n1 x\n")
    save("tests/b.in", good)
    status, out, err = cli(*command.split())
    assert (status, shown in out, "a.in" in err) == (2, True, True)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("solve x -s flow --strategy places", "rps-cp compare"),
        ("export x -s cnf -o a -o b", "-o can be given only once"),
        ("bench x -o a --jobs 1 --jobs 2", "--jobs can be given only once"),
        ("gen keys -k 4 -k 8", "-k can be given only once"),
    ],
)
def test_a_second_value_of_a_flag_is_refused(command, message):
    status, _, err = cli(*command.split())
    assert (status, message in err) == (2, True)


SOURCES = {
    "a.py": 'import os\nprint(int(not os.listdir()))\nopen("output.txt", "w")',
    "a.js": 'require("fs").writeFileSync("output.txt", "", {flag: "wx"}); console.log(1)',
    "a.c": '#include <stdio.h>\nint main() { printf("%d", !!fopen("output.txt", "wx")); '
    'fopen("output.txt", "w"); }',
}


@pytest.mark.parametrize(
    "name",
    ["a.py", pytest.param("a.js", marks=needs("node")), pytest.param("a.c", marks=needs("gcc"))],
)
def test_a_source_file_runs_in_an_empty_folder(name):
    save("output.txt", "mine")
    assert cli("solve", MUST_LOSE, "-s", save(name, SOURCES[name]))[:2] == (0, "1\n")
    assert cli("stress", name, MUST_LOSE, "--runs", 0)[0] == 0
    assert Path("output.txt").read_text() == "mine"


def test_a_command_runs_where_the_user_is():
    save("answer.txt", "1")
    reader = program('print(open("answer.txt").read())')
    assert cli("solve", MUST_LOSE, "-s", reader)[:2] == (0, "1\n")
