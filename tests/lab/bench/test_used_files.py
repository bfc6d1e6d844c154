"""A model is run again after a change to a file of the user's that it has read."""

import shutil
from pathlib import Path

import pytest

from rps_cp import Cause, benchmark
from rps_cp.lab.bench.instances import read_instances
from rps_cp.lab.bench.machine import LocalMachine, Task
from rps_cp.lab.results.file import read_files
from rps_cp.lab.results.records import RunLimits
from rps_cp.strategies.catalogue import find_strategy

from support import MUST_LOSE, ROOT, needs, save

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
    assert (result.cause, "my_engine.py has changed" in result.detail) == (Cause.KILLED, True)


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
