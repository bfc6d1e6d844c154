"""`export` with several instances writes a folder, and loses none of them without a word."""

from itertools import chain
from pathlib import Path

import pytest

from rps_cp import format_instance, generate

from support import cli, model_file, save, shell

FIRST, SECOND = (generate("random", 2, seed=seed) for seed in range(2))


def export(*arguments):
    defaults = [pair for pair in (("-s", "cnf"), ("-o", "out")) if pair[0] not in arguments]
    status, out, err = cli("export", *chain(*defaults), *arguments)
    files = [file for file in Path("out").rglob("*") if file.is_file()]
    assert all(Path(line) in files for line in out.splitlines())
    return status, sorted(file.relative_to("out").as_posix() for file in files), err


def test_a_folder_keeps_its_layout_and_each_file_is_the_export_of_its_instance():
    inputs = [save("sweep/x.in", FIRST), save("sweep/sub/x.in", SECOND)]
    save("sweep/x.out", "no answer at all")
    for _ in range(2):
        assert export("sweep", "./sweep/x.in") == (0, ["sub/x.cnf", "x.cnf"], "")
    for file, name in zip(inputs, ["x.cnf", "sub/x.cnf"], strict=True):
        assert Path("out", name).read_text() == cli("export", Path(file), "-s", "cnf", "-o", "-")[1]


def test_files_of_one_name_keep_their_folders():
    assert export(save("a/1.in", FIRST), save("b/1.in", SECOND))[:2] == (0, ["a/1.cnf", "b/1.cnf"])


@pytest.mark.parametrize("other", ["x.txt", "X.txt"])
def test_names_that_collide_are_reported(other):
    status, files, err = export(save("x.in", FIRST), save(other, SECOND))
    assert (status, files) == (2, ["x.cnf"])
    assert f"{other}: not exported, as x.in has the name" in err


def test_a_file_of_several_instances_gives_a_file_for_each():
    text = format_instance(FIRST) + format_instance(SECOND)
    status, files, err = export(save("two.in", text))
    assert (status, files, "holds 2 instances, so write -o DIR/" in err) == (2, [], True)
    assert export("two.in", "-o", "out/")[:2] == (0, ["two-case1.cnf", "two-case2.cnf"])
    printed = shell("export", "-", "-s", "cnf", "-o", "out", given=text)[1]
    assert [Path(line).name for line in printed.split()] == ["stdin-case1.cnf", "stdin-case2.cnf"]


def test_bad_inputs_are_named_and_the_good_ones_are_exported():
    Path("empty").mkdir()
    save("sweep/1.in", "nonsense")
    save("sweep/2.in", FIRST)
    status, files, err = export("empty", "/missing.in", "sweep")
    assert (status, files) == (2, ["sweep/2.cnf"])
    assert [name in err for name in ("empty:", "missing.in:", "1.in:")] == [True] * 3


def test_a_model_that_fails_on_one_instance_exports_the_others():
    mine = model_file("1 / (instance.wins_needed - 3)\nreturn CpSat(model, [], None)")
    inputs = save("a.in", generate("random", 3)), save("b.in", FIRST)
    status, files, err = export(*inputs, "-s", mine)
    assert (status, files) == (4, ["b.pb.txt"])
    assert "a.in: ./mine.py: line 6: ZeroDivisionError" in err


def test_a_file_in_the_folder_that_is_no_export_is_kept():
    save("out/a.cnf", "mine")
    status, files, err = export(save("a.in", FIRST), save("b.in", SECOND))
    assert (status, files, Path("out/a.cnf").read_text()) == (2, ["a.cnf", "b.cnf"], "mine")
    assert "a.cnf: this file is there already" in err


@pytest.mark.parametrize(("strategy", "name"), [("cnf", ".DIMACS"), ("unrolled", "dzn")])
def test_the_format_can_be_chosen(strategy, name):
    save("sweep/x.in", FIRST)
    expected = [f"x.{name.lower().strip('.')}"]
    assert export("sweep", "-s", strategy, "--format", name) == (0, expected, "")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("a.in b.in --format mps", "only as .cnf"),
        ("a.in b.in --format cfn", "no format cfn"),
        ("a.in b.in --format .", "needs a file ending"),
        ("a.in --format cnf", "--format is for a folder"),
        ("a.in b.in -s dfs", "no model to export"),
        ("a.in b.in -o -", "need a folder"),
        ("a.in b.in -o out.cnf", "need a folder"),
        ("a.in b.in -o a.in", "not a folder"),
    ],
)
def test_a_mistake_is_refused_once_and_nothing_is_written(arguments, message):
    inputs = {save("a.in", FIRST), save("b.in", SECOND)}
    status, _, err = export(*arguments.split())
    assert (status, err.count("\n"), {file.name for file in Path().iterdir()}) == (2, 1, inputs)
    assert message in err
