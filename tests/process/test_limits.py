"""Limits, Ctrl-C and closed pipes, for every strategy, with no process left behind."""

import itertools
import signal
import subprocess
import sys
import time
from collections import deque
from pathlib import Path

import psutil
import pytest

from rps_cp import Cause, generate, read_instance, solve
from rps_cp.events import Settings
from rps_cp.process.pool import WorkerPool
from rps_cp.strategies.catalogue import find_strategy
from rps_cp.strategies.run import run

from support import (
    COMMAND,
    MUST_LOSE,
    ROOT,
    cli,
    endless_file,
    eventually,
    is_gone,
    linux_only,
    model_file,
    posix_only,
    program,
    save,
)

SPAWNS_A_CHILD = """import subprocess, sys, time, os
child = subprocess.Popen([sys.executable, "-S", "-c", "import time; time.sleep(999)"])
open("pids.part", "w").write(f"{os.getpid()} {child.pid}")
os.rename("pids.part", "pids")
"""


def sat_model(line):
    """A model that runs this line and then wins. It loads far faster than one for CP-SAT."""
    source = f"""from rps_cp.engines.sat import Cnf, Formula
def build(instance):
    {line}
    formula = Formula()
    return Cnf(formula, [formula.variable("free")], lambda is_true: [[2, 1, 3]])
"""
    return "./" + save("mine.py", source)


def recorded_pids():
    eventually(Path("pids").exists)
    return [int(pid) for pid in Path("pids").read_text().split()]


@pytest.mark.parametrize("strategy", ["dfs", "unrolled:redundant=off"])
def test_the_time_limit_is_never_a_no(strategy):
    before = set(psutil.Process().children(recursive=True))
    status, out, err = cli("solve", endless_file(), "-s", strategy, "--time-limit", 0.3)
    assert (status, out, err) == (3, "", f"rps-cp: {strategy}: time: not finished within 0.3 s\n")
    assert set(psutil.Process().children(recursive=True)) <= before


@pytest.mark.usefixtures("any_platform")
def test_the_time_limit_covers_building():
    result = solve(read_instance(MUST_LOSE), sat_model("while True: pass"), time_limit=0.3)
    assert (result.cause, result.solve_seconds) == (Cause.TIME, 0)
    assert result.build_seconds >= 0.3


@pytest.mark.usefixtures("any_platform")
def test_children_die_with_a_run_that_is_stopped():
    result = solve(read_instance(MUST_LOSE), program(SPAWNS_A_CHILD + "time.sleep(999)"), 1.5)
    assert result.cause is Cause.TIME
    assert eventually(lambda: all(map(is_gone, recorded_pids())))


def test_children_die_with_a_run_that_ends():
    assert solve(read_instance(MUST_LOSE), program(SPAWNS_A_CHILD + "print(1)")).verdict == "yes"
    assert eventually(lambda: all(map(is_gone, recorded_pids())))


@linux_only
@pytest.mark.parametrize("kind", ["program", "model"])
def test_a_daemon_dies_with_its_run(kind):
    starter = save("daemon.py", SPAWNS_A_CHILD.replace('"])', '"], start_new_session=True)'))
    line = f"import subprocess as s; s.run({[sys.executable, starter]}, stdout=s.DEVNULL)"
    strategy = program(f"{line}; print(1)") if kind == "program" else sat_model(line)
    with WorkerPool() as pool:
        (result,) = run(read_instance(MUST_LOSE), find_strategy(strategy), Settings(), pool)
        assert result.verdict == "yes"
        assert eventually(lambda: all(map(is_gone, recorded_pids())))


@posix_only
@pytest.mark.usefixtures("any_platform")
@pytest.mark.parametrize("how", ["SIGINT", "SIGKILL"])
def test_children_die_with_the_command(how):
    strategy = program(SPAWNS_A_CHILD + "time.sleep(999)")
    with subprocess.Popen([*COMMAND, "solve", MUST_LOSE, "-s", strategy]) as command:
        recorded_pids()
        family = [child.pid for child in psutil.Process(command.pid).children(recursive=True)]
        command.send_signal(getattr(signal, how))
    assert len(family) >= 3
    assert eventually(lambda: all(map(is_gone, family)))


@posix_only
def test_children_die_with_a_job_that_is_killed_from_outside():
    kills_its_parent = SPAWNS_A_CHILD + "os.kill(os.getppid(), 9); time.sleep(999)"
    assert solve(read_instance(MUST_LOSE), program(kills_its_parent)).cause is Cause.KILLED
    assert eventually(lambda: all(map(is_gone, recorded_pids())))


@posix_only
def test_a_kill_of_the_worker_ends_a_job_that_keeps_replying():
    with WorkerPool() as pool:
        before = set(psutil.Process().children())
        replies = pool.run(itertools.count, seconds=60)
        next(replies)
        (worker,) = set(psutil.Process().children()) - before
        worker.kill()
        (termination,) = deque(replies, maxlen=1)
    assert termination.how == "killed"


@posix_only
def test_commands_hear_ctrl_c_though_the_tests_were_started_with_it_ignored():
    test_process = """import signal, subprocess
signal.signal(signal.SIGINT, signal.SIG_IGN)
import support
print(subprocess.run(["sh", "-c", "kill -INT $$"]).returncode)"""
    printed = subprocess.check_output([sys.executable, "-c", test_process], cwd=ROOT / "tests")
    assert int(printed) == -signal.SIGINT


class SlowToArrive:
    def __reduce__(self):
        return time.sleep, (1.2,)


def test_handing_a_job_over_is_not_billed_to_its_time_limit():
    with WorkerPool() as pool:
        assert pool.call(repr, SlowToArrive(), seconds=1) == "None"


@pytest.mark.usefixtures("any_platform")
def test_a_peak_of_memory_counts_however_brief_it_is():
    hog = sat_model("b'x' * (150 << 20)")
    (result,) = run(read_instance(MUST_LOSE), find_strategy(hog), Settings(memory_limit=130))
    assert result.cause is Cause.MEMORY


FORKS = """import os, time
table = b"x" * ({before} << 20)
for _ in range(4):
    if not os.fork():
        own = b"y" * ({after} << 20)
        time.sleep({seconds})
        os._exit(0)
for _ in range(4):
    os.wait()
print(1)
"""


@linux_only
def test_a_shared_page_counts_once_and_the_pages_of_each_process_add_up():
    def result_of(**sizes):
        strategy = find_strategy(program(FORKS.format(**sizes)))
        return next(run(read_instance(MUST_LOSE), strategy, Settings(60, memory_limit=200)))

    shared = result_of(before=100, after=0, seconds=0.3)
    assert shared.verdict == "yes"
    assert shared.peak_memory_mb > 100
    assert result_of(before=0, after=60, seconds=999).cause is Cause.MEMORY


@posix_only
@pytest.mark.parametrize("options", [["-s", "flow"], ["-s", "matching", "--time-limit", "99"]])
def test_all_plays_stream_into_a_pipe_that_closes(options):
    command = [*COMMAND, "solve", save("x.in", generate("random", 12)), "--all", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert len(process.stdout.readline().split()) >= 12
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


@posix_only
def test_a_worker_carries_on_after_a_hog_a_crash_and_its_own_death():
    instance, limits = read_instance(MUST_LOSE), Settings(time_limit=60, memory_limit=200)
    bodies = {
        "import time; hog = b'x' * (300 << 20); time.sleep(999)": Cause.MEMORY,
        "import os; os.kill(os.getpid(), 11)": Cause.CRASH,
        "import os; os._exit(0)": Cause.CRASH,
        "import os, time; os.kill(os.getppid(), 9); time.sleep(999)": Cause.KILLED,
        "return CpSat(model, [], lambda value: [[2, 1, 3]])": None,
    }
    with WorkerPool() as pool:
        causes = [
            result.cause
            for body in bodies
            for result in run(instance, find_strategy(model_file(body)), limits, pool)
        ]
    assert causes == list(bodies.values())
