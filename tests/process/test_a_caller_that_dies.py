"""A signal may end the caller at any moment of a worker's start. The worker must just go."""

import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from threading import Thread

import psutil
import pytest

from rps_cp.process import tree
from rps_cp.process.connection import WorkerConnection
from rps_cp.process.pool import WorkerPool

from support import eventually, is_gone, posix_only

pytestmark = posix_only

# It sends part of a message to its worker, and gets a signal just then. The worker is slowed in its
# exit, so that a job on another thread has time to complain.
CALLER = """import os, signal, sys
from rps_cp.process.connection import WorkerConnection
from rps_cp.process.pool import WorkerPool
from rps_cp.process.worker import pack

number, cut_message, share, in_place = map(float, sys.argv[1:])
signal.signal(int(number), signal.SIG_DFL)
sent = []

def send(connection, value):
    line, is_cut = pack(value), len(sent) == cut_message
    os.write(connection._process.stdin.fileno(), line[: int(share * len(line))] if is_cut else line)
    sent.append(value)
    if is_cut:
        signal.raise_signal(int(number))

WorkerConnection._send = send
WorkerPool().call(len, "x" * 1000, imports=["slow_exit"], in_place=bool(in_place))
"""
SLOW_EXIT = """import time
from rps_cp.process import worker
remove = worker.rmtree
worker.rmtree = lambda *given, **named: (time.sleep(0.05), remove(*given, **named))
"""
SETUP, JOB = 0, 1


@pytest.mark.parametrize(
    ("name", "message", "share", "in_place"),
    [
        ("SIGTERM", SETUP, 0, False),
        ("SIGTERM", SETUP, 0.5, False),
        ("SIGTERM", JOB, 0, False),
        ("SIGTERM", JOB, 0.5, False),
        ("SIGTERM", JOB, 0.5, True),
        ("SIGTERM", JOB, 1, False),
        ("SIGINT", JOB, 0.5, True),
        ("SIGHUP", JOB, 0.5, True),
    ],
)
def test_the_worker_ends_silently_and_leaves_nothing(name, message, share, in_place, monkeypatch):
    Path("slow_exit.py").write_text(SLOW_EXIT)
    (scratch := Path("scratch").absolute()).mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    number = getattr(signal, name)
    arguments = map(str, [number.value, message, share, int(in_place)])
    # The worker shares this standard error, so reading to its end also waits for the worker.
    caller = subprocess.run([sys.executable, "-c", CALLER, *arguments], stderr=subprocess.PIPE)
    assert (caller.returncode, caller.stderr, list(scratch.iterdir())) == (-number, b"", [])


# Kissat never solves this, and lets no other thread of its process run.
STUCK_IN_KISSAT = """import rps_cp
from pysat.examples.genhard import PHP
from rps_cp.engines.sat import Cnf, Formula

def build(instance):
    formula, pigeons = Formula(), PHP(20)
    formula.variable_count = pigeons.nv
    formula.clauses.extend(pigeons.clauses)
    return Cnf(formula, [], None)

rps_cp.solve(rps_cp.generate("random", 2), build)
"""
STUCK_IN_AN_IMPORT = """from rps_cp.process.pool import WorkerPool
open("endless.py", "w").write("sum(range(10**18))")
WorkerPool().call(len, "", imports=["endless"])
"""


@pytest.mark.parametrize("script", [STUCK_IN_KISSAT, STUCK_IN_AN_IMPORT], ids=["kissat", "import"])
def test_no_worker_outlives_its_caller_though_it_is_stuck_in_compiled_code(script):
    with subprocess.Popen([sys.executable, "-c", script]) as caller:
        children = psutil.Process(caller.pid).children
        try:
            eventually(lambda: tree.cpu_and_memory(each.pid for each in children())[0] > 1)
        finally:
            family = children(recursive=True)
            caller.terminate()
    try:
        assert eventually(lambda: all(is_gone(each.pid) for each in family))
    finally:
        for each in family:
            with suppress(psutil.Error):
                each.kill()


def test_ctrl_c_during_the_start_leaves_no_worker(monkeypatch):
    start = Thread.start

    def start_and_interrupt(thread):
        start(thread)
        raise KeyboardInterrupt

    before = set(psutil.Process().children())
    with monkeypatch.context() as patch, WorkerPool() as pool:
        patch.setattr(Thread, "start", start_and_interrupt)
        with pytest.raises(KeyboardInterrupt):
            pool.call(len, "")
    assert set(psutil.Process().children()) <= before


def test_ctrl_c_leaves_no_job_that_was_forked_while_its_worker_was_killed(monkeypatch):
    jobs = []

    def interrupt_once_it_has_forked(connection):
        worker = psutil.Process(connection._process.pid)
        jobs.extend(eventually(lambda: Path("begun").exists() and worker.children()))
        raise KeyboardInterrupt

    monkeypatch.setattr(WorkerConnection, "_next_reply", interrupt_once_it_has_forked)
    monkeypatch.setattr(tree, "_members", lambda pid: [psutil.Process(pid)])  # as a moment before
    with WorkerPool() as pool, pytest.raises(KeyboardInterrupt):
        pool.call(exec, "import time; open('begun', 'w'); time.sleep(100)")
    assert eventually(lambda: is_gone(jobs[0].pid))
