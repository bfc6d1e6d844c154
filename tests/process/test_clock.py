"""What a run is billed for, on either clock."""

import pytest

from rps_cp import Cause, benchmark, read_instance
from rps_cp.engines.base import Deadline
from rps_cp.events import Settings
from rps_cp.lab.results.file import read_records
from rps_cp.process import clock
from rps_cp.process.pool import WorkerPool
from rps_cp.strategies.catalogue import find_strategy
from rps_cp.strategies.run import run

from support import MUST_LOSE, posix_only, save

MODEL = """
import subprocess, sys, time
from rps_cp.engines.base import Engine, Found
from rps_cp.process.clock import unbilled

BURN = "import time; end = time.process_time() + %s\\nwhile time.process_time() < end: pass"

class Knows(Engine):
    def solve(self, options, settings):
        {}
        yield Found([2, 1, 3])

def build(instance):
    return Knows()
"""


@pytest.fixture(scope="module")
def measure():
    def result_of(statement, seconds, clock="cpu"):
        model = find_strategy(save("mine.py", MODEL.format(statement)))
        settings = Settings(seconds, clock=clock, is_measured=True)
        (result,) = run(read_instance(MUST_LOSE), model, settings, pool)
        return result

    with WorkerPool() as pool:
        yield result_of


def test_waiting_counts_only_on_the_wall_but_does_not_go_on_for_ever(measure):
    waited = measure("time.sleep(0.3)", 0.2)
    assert waited.verdict == "yes"
    assert waited.cpu_seconds < 0.2 < waited.seconds
    assert measure("time.sleep(0.3)", 0.2, "wall").cause is Cause.TIME
    assert measure("time.sleep(999)", 0.01).cause is Cause.TIME


@posix_only
def test_the_time_of_a_child_counts_whether_or_not_it_has_ended(measure):
    assert measure("subprocess.run([sys.executable, '-c', BURN % 999])", 0.2).cause is Cause.TIME
    assert measure("subprocess.run([sys.executable, '-c', BURN % 0.1])", 60).cpu_seconds > 0.08
    child = "[sys.executable, '-c', BURN % 0.1 + '\\nprint(flush=True); time.sleep(999)']"
    assert measure(f"subprocess.Popen({child}, stdout=-1).stdout.read(1)", 60).cpu_seconds > 0.08


def test_unbilled_work_counts_towards_neither_the_time_nor_the_limit(measure):
    result = measure("with unbilled(): exec(BURN % 0.4)", 0.2)
    assert (result.verdict, result.cpu_seconds < 0.2) == ("yes", True)


def test_a_deadline_goes_by_the_runs_clock_and_stands_still_in_unbilled_work(monkeypatch):
    def set_clocks(wall, cpu):
        monkeypatch.setattr(clock, "monotonic", lambda: wall)
        monkeypatch.setattr(clock, "cpu_so_far", lambda: cpu)

    set_clocks(0, 0)
    deadlines = [Deadline(Settings(10, clock=name)) for name in ("wall", "cpu")]
    with clock.unbilled(), clock.unbilled():
        set_clocks(100, 50)
    set_clocks(112, 53)
    assert [each.seconds_left() for each in deadlines] == pytest.approx([-2, 7])
    assert [each.has_passed() for each in deadlines] == [True, False]


def test_resuming_never_mixes_clocks():
    for name in ("cpu", "wall", "cpu"):
        benchmark(MUST_LOSE, "dfs", "runs.jsonl", clock=name)
    on_cpu, on_wall = read_records("runs.jsonl", print)
    assert (on_cpu.seconds, on_wall.seconds) == (on_cpu.result.cpu_seconds, on_wall.result.seconds)
