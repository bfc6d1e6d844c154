"""A strategy is run again after a change to a helper, which is a user's file that it has used."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from hashlib import sha256
from pathlib import Path

import pytest

from rps_cp import Cause, benchmark
from rps_cp.lab.bench.instances import read_instances
from rps_cp.lab.bench.machine import LocalMachine, Task
from rps_cp.lab.results.file import read_files
from rps_cp.lab.results.records import RunLimits
from rps_cp.strategies.catalogue import find_strategy

from support import MUST_LOSE, ROOT, needs, posix_only, save

pytestmark = pytest.mark.usefixtures("warm_workers")

ENGINE = """
from rps_cp.engines.base import Engine, Exhausted, Found
from rps_cp.search.dfs import plays

class Listing(Engine):
    def __init__(self, instance):
        self.instance = instance
    def solve(self, options, settings):
        yield from map(Found, plays(self.instance))
        yield Exhausted()
"""
MODEL = """
import importlib, os, sys
import rps_cp
sys.path.insert(0, os.path.dirname(__file__))
from my_engine import Listing
importlib.import_module("my_" + "computed")

class Mine(Listing): ...

def build(instance):
    if instance.wins_needed > 1:  # so not while it is described
        import my_late
        open(os.path.join(os.path.dirname(__file__), "data")).close()
    return Mine(instance)
"""


def stored_after_bench(model):
    assert benchmark(MUST_LOSE, model, "runs.jsonl", 600)["solved"].all()
    return len(Path("runs.jsonl").read_text().splitlines())


def edit(path, comment="# Changed.\n"):
    save(path, Path(path).read_text() + comment)


def save_python_model():
    for name, text in {"engine": ENGINE, "computed": "", "late": "", "unused": ""}.items():
        save(f"home/my_{name}.py", text)
    save("home/data", "")
    return save("home/mine.py", MODEL)


def test_a_python_model_is_run_again_after_a_change_to_its_files_and_no_others():
    model = save_python_model()
    for stored, name in enumerate(["my_unused.py", "my_engine.py", "my_computed.py"], 1):
        edit(f"home/{name}")
        assert stored_after_bench(model) == stored
    edit("home/my_unused.py")
    shutil.move("home", "moved")
    assert stored_after_bench("moved/mine.py") == 3


def test_a_file_that_only_a_real_run_reads_counts_and_its_versions_are_told_apart():
    model = save_python_model()
    assert stored_after_bench(model) == 1
    edit("home/my_late.py")
    assert stored_after_bench(model) == 2
    shutil.copytree("home", "copy")
    edit("copy/data")
    assert stored_after_bench("copy/mine.py") == 3
    records = read_files(["runs.jsonl"], print)
    assert len({record.provenance.code_hash for record in records}) == 3


def test_a_run_does_not_count_once_its_code_has_been_edited():
    (instance,), machine = read_instances([MUST_LOSE], print), LocalMachine()
    task = Task(instance, find_strategy(save_python_model()), RunLimits(60, 2048, 0))
    try:
        assert machine.record(task).result.verdict == "yes"
        edit("home/my_engine.py")
        result = machine.record(task).result
    finally:
        machine.close()
    assert result.cause is Cause.KILLED
    assert "my_engine.py has changed" in result.detail


def last_helpers():
    records = map(json.loads, Path("runs.jsonl").read_text().splitlines())
    return [record["files"] for record in records if not record["is_check"]][-1]


def test_the_record_names_each_helper():
    stored_after_bench(save_python_model())
    names = {"my_engine.py", "my_computed.py", "my_late.py", "data"}
    assert set(last_helpers()) == {os.path.join("{model}", name) for name in names}
    assert last_helpers()[os.path.join("{model}", "data")] == sha256(b"").hexdigest()


def model_that_does(statement):
    """Return a model that does this in a real run, but not while it is described."""
    imports = "import ctypes, io, os, pathlib, shutil, sqlite3, subprocess, sys\n"
    build = f"def build(instance):\n    if instance.wins_needed > 1:\n        {statement}\n"
    return save("mine.py", f"{imports}{ENGINE}{build}    return Listing(instance)\n")


def assert_it_is_a_helper(strategy, path, change=edit):
    assert stored_after_bench(strategy) == 1
    assert Path(path).name in [Path(name).name for name in last_helpers()]
    assert stored_after_bench(strategy) == 1
    change(path)
    assert stored_after_bench(strategy) == 2


@pytest.mark.parametrize(
    "statement",
    [
        *(f"open('in/my data', {mode!r}).close()" for mode in ("r", "rb", "r+", "rb+", "a+")),
        *(f"os.close(os.open('in/my data', os.{flag}))" for flag in ("O_RDONLY", "O_RDWR")),
        "open('in/my data', 'a').close(); open('in/my data').close()",
        "open(b'in/my data').close()",
        "pathlib.Path('in/my data').read_text()",
        "io.open_code(os.path.abspath('in/my data')).close()",
        "shutil.copy('in/my data', 'copy'); open('copy').close()",
        "os.chdir('in'); open('my data').close()",
        "subprocess.run([sys.executable, '-S', 'in/my data'])",
        "subprocess.run([sys.executable, '-S', 'my data'], cwd='in')",
        "subprocess.run([sys.executable, '-S', '-c', '', '--table=in/my data'])",
        "subprocess.run([sys.executable, '-c', 'open(\"in/\" + \"my data\")'])",
        pytest.param("subprocess.run('sh \"in/my data\"', shell=True)", marks=posix_only),
        pytest.param("os.system('sh <in/my\\\\ data; date >> log')", marks=posix_only),
    ],
)
def test_a_file_counts_however_a_model_reads_or_runs_it(statement):
    assert_it_is_a_helper(model_that_does(statement), save("in/my data", "# A comment.\n"))


@pytest.mark.parametrize("mode", ["w", "w+", "wb", "a"])
def test_a_file_that_a_run_only_writes_is_no_helper(mode):
    model = model_that_does(f"open('log', {mode!r}).write({'b' * ('b' in mode)}'x')")
    assert stored_after_bench(model) == 1
    assert last_helpers() == {}


def test_a_run_is_not_reused_if_its_helper_changed_while_it_ran():
    save("data", "old")
    writer = "import time; time.sleep(0.05); open('data', 'w').write('new')"
    model = model_that_does(f"open('data').close(); exec({writer!r})")
    assert stored_after_bench(model) == 1
    assert stored_after_bench(model) == 2


def test_a_model_may_keep_a_log_that_it_also_reads():
    keeps_a_log = "import time\ntime.sleep(0.05)\nprint(file=open('log', 'a+'), flush=True)\n"
    model = model_that_does("pass")
    edit(model, keeps_a_log)
    assert stored_after_bench(model) == 1


@pytest.mark.parametrize("name", ["'my.db'", "'file:my.db?mode=ro', uri=True"])
def test_an_sqlite_file_counts(name):
    def add_table(path):
        with closing(sqlite3.connect(path)) as database:
            database.execute(f"create table t{os.path.getsize(path)} (x)")

    add_table(save("my.db", ""))
    model = model_that_does(f"sqlite3.connect({name}).execute('select * from t0')")
    assert_it_is_a_helper(model, "my.db", add_table)


@needs("gcc")
@posix_only
@pytest.mark.parametrize(
    "statement",
    [
        "ctypes.CDLL('./fast.so')",
        "sys.path.append(os.getcwd())\n        try: import fast\n        except ImportError: pass",
    ],
)
def test_a_compiled_module_counts(statement):
    def compile_with(number):
        source = save("fast.c", f"int number = {number};")
        subprocess.run(["gcc", "-shared", "-fPIC", "-o", "fast.so", source], check=True)

    compile_with(1)
    assert_it_is_a_helper(model_that_does(statement), "fast.so", lambda _: compile_with(2))


@pytest.mark.filterwarnings("ignore:.*wrong")
@pytest.mark.parametrize(
    "strategy",
    [
        "home/sol.py",
        f'cmd:"{sys.executable}" home/sol.py',
        f'cmd:"{sys.executable}" -S home/sol.py',
        f'cmd:"{sys.executable}" -u -E home/sol.py',
        pytest.param("cmd:sh run.sh", marks=posix_only),
    ],
    ids=["source", "command", "no site", "no environment", "script"],
)
def test_a_module_that_a_python_program_imports_counts(strategy):
    save("home/sol.py", "from rules import ANSWER\nif __name__ == '__main__': print(ANSWER)")
    save("run.sh", f"cd home; '{sys.executable}' -m sol")
    for digit, verdict in [(0, "no"), (1, "yes"), (1, "yes")]:
        os.utime(save("home/rules.py", f"ANSWER = {digit}"), (0, 0))  # as if in the same second
        assert benchmark(MUST_LOSE, strategy, "runs.jsonl").verdict[0] == verdict
    assert Path("runs.jsonl").read_text().count('"is_check": false') == 2


def test_a_time_out_is_not_reused_after_its_helper_is_mended():
    source = save("sol.py", "import rules\nprint(1)")
    save("rules.py", "while True: pass")
    assert benchmark(MUST_LOSE, source, "runs.jsonl", 0.5)["outcome"][0] == "time-out"
    save("rules.py", "")
    assert benchmark(MUST_LOSE, source, "runs.jsonl", 0.5)["outcome"][0] == "yes"


@pytest.mark.filterwarnings("ignore:.*wrong")
def test_two_copies_of_a_program_keep_their_own_helpers():
    for digit in "01":
        save(f"{digit}/sol.py", "from rules import ANSWER\nprint(ANSWER)")
        save(f"{digit}/rules.py", f"ANSWER = {digit}")
    for _ in range(2):
        runs = benchmark(MUST_LOSE, ["0/sol.py", "1/sol.py"], "runs.jsonl")
        assert list(runs["verdict"]) == ["no", "yes"]
    assert Path("runs.jsonl").read_text().count('"is_check": false') == 2


def test_a_program_does_not_inherit_the_helpers_of_the_one_before():
    benchmark(MUST_LOSE, [save(name, "print(1)") for name in ("one.py", "two.py")], "runs.jsonl")
    assert list(last_helpers()) == [os.path.join("{model}", "two.py")]


def test_the_users_own_sitecustomize_is_still_loaded(monkeypatch):
    save("site/sitecustomize.py", "import builtins\nbuiltins.ANSWER = 1")
    monkeypatch.setenv("PYTHONPATH", os.path.abspath("site"))
    assert benchmark(MUST_LOSE, save("sol.py", "print(ANSWER)"), "runs.jsonl").verdict[0] == "yes"


@needs("javac")
@pytest.mark.filterwarnings("ignore:.*wrong")
def test_a_java_program_is_built_and_run_again_after_a_change_to_a_second_source():
    main = "public static void main(String[] a) { System.out.println(Rules.ANSWER); }"
    source = save("Main.java", f"public class Main {{ {main} }}")
    for digit, verdict in [(1, "yes"), (0, "no")]:
        save("Rules.java", f"class Rules {{ static final int ANSWER = {digit}; }}")
        assert benchmark(MUST_LOSE, source, "runs.jsonl").verdict[0] == verdict
    assert os.path.join("{model}", "Rules.java") in last_helpers()


@needs("gcc")
@pytest.mark.filterwarnings("ignore:.*wrong")
def test_a_c_program_is_built_and_run_again_after_a_change_to_a_header():
    source = save("sol.c", '#include <stdio.h>\n#include "my #1.h"\nint main() { puts(ANSWER); }')
    for digit, verdict in [(0, "no"), (1, "yes"), (1, "yes")]:
        save("my #1.h", f'#define ANSWER "{digit}"')
        assert benchmark(MUST_LOSE, source, "runs.jsonl").verdict[0] == verdict
    assert len(Path("runs.jsonl").read_text().splitlines()) == 2


@needs("minizinc")
def test_a_minizinc_model_is_run_again_after_a_change_to_an_included_file():
    model = save("home/mine.mzn", 'include "parts/outer.mzn";')
    save("home/parts/outer.mzn", 'include "rules.mzn";')
    rules = save("home/parts/rules.mzn", (ROOT / "models" / "unrolled.mzn").read_text())
    assert stored_after_bench(model) == stored_after_bench(model) == 1
    edit(rules, "% Changed.\n")
    assert stored_after_bench(model) == 2
