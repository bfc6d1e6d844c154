"""The far side of the runner: import the slow libraries once, then fork for each job.

It reads a setup and then jobs, and writes [kind, value] pairs, all as lines of JSON. When its
input closes, the caller is gone, and it takes the running job down with it.
"""

import gc
import json
import os
import select
import sys
import traceback
from contextlib import suppress
from importlib import import_module
from threading import Thread
from typing import Any, NoReturn, TextIO

from rps_cp.process import tree


def serve() -> None:
    """Run jobs until the input closes; without fork, run one."""
    # Jobs get neither pipe: what they print goes to standard error.
    jobs, replies = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # its threads would not survive a fork
    with suppress(BrokenPipeError, json.JSONDecodeError):  # the caller died in mid-sentence
        setup = json.loads(jobs.readline())
        for module in setup["imports"]:
            with suppress(Exception):  # the job meets the same error, and knows where it is
                import_module(module)
        gc.freeze()
        for line in jobs:
            if not setup["fork"]:
                Thread(target=_die_with_caller, args=[jobs], daemon=True).start()
                _work(line, replies)
            _fork(line, jobs, replies)
    os._exit(0)


def _fork(job: str, jobs: TextIO, replies: TextIO) -> None:
    ended, held_by_job = os.pipe()
    if not (pid := os.fork()):
        os.setpgid(0, 0)
        _work(job, replies)
    os.close(held_by_job)
    reaped = 0
    while not reaped:
        ready = select.select([jobs.fileno(), ended], [], [], 0.1)[0]
        if jobs.fileno() in ready:
            tree.kill(pid)
        reaped, status, usage = os.wait4(pid, 0 if ready else os.WNOHANG)
    os.close(ended)
    tree.kill_group(pid)
    peak_mb = usage.ru_maxrss / (tree.MEGABYTE if sys.platform == "darwin" else 1024)
    replies.write("\n")  # a killed job may have left half a line
    _reply(replies, "ended", [os.waitstatus_to_exitcode(status), peak_mb])


def _work(job: str, replies: TextIO) -> NoReturn:
    status = 1
    try:
        _reply(replies, "started", os.getpid())
        module, function, payload = json.loads(job)
        for message in getattr(import_module(module), function)(payload):
            _reply(replies, "message", message)
        sys.stdout.flush()
        _reply(replies, "finished", None)
        status = 0
    except BrokenPipeError:
        pass
    except Exception:
        traceback.print_exc()
    finally:
        os._exit(status)


def _die_with_caller(jobs: TextIO) -> None:
    jobs.read()
    tree.kill(os.getpid())


def _reply(replies: TextIO, kind: str, value: Any) -> None:
    replies.write(json.dumps([kind, value]) + "\n")
    replies.flush()
