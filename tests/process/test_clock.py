"""What a run is billed for, on either clock."""

import sys
from pathlib import Path

import pytest

from rps_cp import Cause, benchmark, read_instance
from rps_cp.engines.base import Deadline
from rps_cp.events import Settings
from rps_cp.lab.results.file import read_records
from rps_cp.process import clock
from rps_cp.process.command import run_command
from rps_cp.process.pool import WorkerPool
from rps_cp.process.watcher import Limits
from rps_cp.strategies.catalogue import find_strategy
from rps_cp.strategies.run import run

from support import MUST_LOSE, linux_only, posix_only, save

MODEL = """
import subprocess, sys, time
from rps_cp.engines.base import Counters, Deadline, Engine, Found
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
    asleep = measure("time.sleep(999)", 0.2)
    assert asleep.cause is Cause.TIME
    assert "only waiting" in asleep.detail
    assert measure("exec(BURN % 999)", 0.2).detail == "not finished within 0.2 s"


@pytest.mark.parametrize("name", ["cpu", "wall"])
def test_an_answer_just_after_the_limit_does_not_count(measure, name):
    result = measure("exec(BURN % 0.21)", 0.2, name)
    assert result.cause is Cause.TIME
    assert result.hands is None
    assert (result.cpu_seconds if name == "cpu" else result.seconds) == pytest.approx(0.2)


def test_an_engine_may_search_until_the_limit_and_still_report_its_counters(measure):
    search = """deadline = Deadline(settings)
        while not deadline.has_passed(): pass
        yield Counters({"seconds": deadline.seconds_used()})
        raise TimeoutError"""
    result = measure(search, 0.5)
    assert result.cause is Cause.TIME
    assert result.stats["seconds"] > 0.47


def test_loading_takes_nothing_from_the_limit():
    text = MODEL.format("exec(BURN % 0.6)") + "exec(BURN % 0.6)"
    settings = Settings(1, clock="cpu", is_measured=True)
    (result,) = run(read_instance(MUST_LOSE), find_strategy(save("mine.py", text)), settings)
    assert result.verdict == "yes"


@posix_only
def test_the_time_of_a_child_counts_whether_or_not_it_has_ended(measure):
    assert measure("subprocess.run([sys.executable, '-c', BURN % 999])", 0.2).cause is Cause.TIME
    assert measure("subprocess.run([sys.executable, '-c', BURN % 0.1])", 60).cpu_seconds > 0.08
    child = "[sys.executable, '-c', BURN % 0.1 + '\\nprint(flush=True); time.sleep(999)']"
    assert measure(f"subprocess.Popen({child}, stdout=-1).stdout.read(1)", 60).cpu_seconds > 0.08


BURNS_AND_TELLS = """import time
while time.process_time() < 0.3: pass
print(1, flush=True)
time.sleep({})
"""
LEAVES_IT_BEHIND = {
    "in the background": "{python} burn.py &",
    "in a session of its own": "setsid {python} burn.py &",
    "under a parent that has waited for it": "({python} burn.py; sleep 999) &",
}


@linux_only
@pytest.mark.parametrize("lingers", [0, 999])
@pytest.mark.parametrize("start", LEAVES_IT_BEHIND.values(), ids=LEAVES_IT_BEHIND)
@pytest.mark.parametrize("kind", ["program", "model"])
def test_a_process_that_nobody_waits_for_is_billed(kind, start, lingers):
    save("burn.py", BURNS_AND_TELLS.format(lingers))
    script = save("start.sh", f"({start.format(python=sys.executable)}) | head -1 > answer &")
    script = save("run.sh", f"mkfifo answer; sh {script}; cat answer")
    model = save("mine.py", MODEL.format(f"subprocess.run(['sh', {script!r}], stdout=-3)"))
    strategy = find_strategy(model if kind == "model" else f"cmd:sh {script}")
    settings = Settings(60, clock="cpu", is_measured=True)
    (result,) = run(read_instance(MUST_LOSE), strategy, settings)
    assert result.verdict == "yes"
    assert result.cpu_seconds > 0.27


@linux_only
def test_a_process_in_the_background_is_held_to_the_limit(measure):
    save("burn.py", "while True: pass")
    start = f"{sys.executable} {Path('burn.py').absolute()} &"
    result = measure(f"subprocess.run({start!r}, shell=True); time.sleep(999)", 0.2)
    assert result.cpu_seconds == 0.2
    output = run_command(["sh", "-c", f"({start}); sleep 999"], limits=Limits(0.2))
    assert output.termination.how == "time"
    assert output.termination.cpu_seconds > 0.2


@linux_only
@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_the_workers_of_multiprocessing_are_billed(method):
    code = f"""import multiprocessing, time
def burn(seconds):
    while time.process_time() < seconds: pass
if __name__ == "__main__":
    with multiprocessing.get_context({method!r}).Pool(1) as pool:
        pool.apply(burn, [0.5])
"""
    assert run_command([sys.executable, save("pool.py", code)]).termination.cpu_seconds > 0.5


def test_unbilled_work_counts_towards_neither_the_time_nor_the_limit(measure):
    result = measure("with unbilled(): exec(BURN % 0.4)", 0.2)
    assert result.verdict == "yes"
    assert result.cpu_seconds < 0.2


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
