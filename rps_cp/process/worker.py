"""The worker's own side: import the slow libraries once, then run each job that arrives.

In both directions a message is one line, a pickle in base64. So a job that is killed while it
writes spoils only that line. When the worker's input closes, even in the middle of a line, its
caller is gone, and the worker kills the running job and ends without a word.
"""

import gc
import os
import pickle
import select
import signal
import sys
import traceback
from binascii import a2b_base64, b2a_base64
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from importlib import import_module
from itertools import takewhile
from queue import SimpleQueue
from shutil import rmtree
from threading import Thread
from time import monotonic
from typing import Any, BinaryIO, Literal, NamedTuple, NoReturn

from rps_cp.errors import InputError
from rps_cp.process import clock, tree
from rps_cp.process.failures import is_out_of_memory
from rps_cp.process.listener import sitecustomize as listener
from rps_cp.process.stderr import make_stderr_harmless

TORN_LINE = (EOFError, ValueError, pickle.PickleError)
"""The errors of `unpack` on a line that was cut short."""

ReplyKind = Literal[
    "started",  # the time limit begins; the value is the job's process id and processor time
    "value",  # the job has yielded the value
    "unbilled",  # such work begins if the value is None, and else has taken these `Times`
    "input error",  # the job has raised the value
    "finished",  # the job has returned
    "memory",  # the job has run out of memory
    "ended",  # the last reply about a job; the value is its status, processor time and peak
    "gone",  # the same, but made up by the caller, because the worker itself has died
    "quiet",  # made up by the caller, when nothing has arrived for a moment
]

is_serving = False
"""Whether this process is a worker, or a fork of one."""


class WorkerSetup(NamedTuple):
    """The first message to a worker: what to import, and whether to fork and to log files."""

    imports: tuple[str, ...]
    forks: bool
    logs_files: bool = False


class Reply(NamedTuple):
    """A message from a worker, with the time at which it was sent."""

    kind: ReplyKind
    time: float
    value: Any


def pack(value: Any) -> bytes:
    """Return a message as one line."""
    return b2a_base64(pickle.dumps(value))


def unpack(line: bytes) -> Any:
    """Return the message on a line."""
    return pickle.loads(a2b_base64(line))


def file_log(scratch: str) -> str:
    """Return the path at which a worker with this folder logs the files that its job names."""
    return os.path.join(scratch, "files.log")


def serve(scratch: str) -> NoReturn:
    """Be a worker until the input closes. `scratch` is the folder for temporary files."""
    global is_serving
    is_serving = True
    make_stderr_harmless()
    tree.adopt_orphans()
    # Jobs get neither of the two pipes. What they print goes to standard error.
    jobs, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    os.environ["TMPDIR"] = scratch
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # its threads would not survive a fork
    with suppress(OSError, *TORN_LINE):  # the caller has died
        setup: WorkerSetup = unpack(jobs.readline())
        if log := file_log(scratch) if setup.logs_files else "":
            listener.listen_in_all_descendants(log)
        with _ending_with_the_caller(jobs, scratch):
            _import_ahead(setup.imports)
        listener.count_for_every_job()
        if setup.forks:
            _serve_in_forks(jobs, replies, log)
        else:
            _serve_in_place(jobs, replies, log, scratch)
    _clean_up_and_exit(scratch)


def _import_ahead(modules: tuple[str, ...]) -> None:
    gc.disable()  # imports make many objects, and hardly any garbage
    for module in modules:
        with suppress(Exception):  # the job will meet the same error, and can say where
            import_module(module)
    gc.freeze()
    gc.enable()


@contextmanager
def _ending_with_the_caller(jobs: BinaryIO, scratch: str) -> Iterator[None]:
    """Have a fork watch the pipe during this block. A user's module may never finish loading."""
    if not hasattr(os, "fork"):  # on Windows, the worker's Job Object ends with the caller
        yield
        return
    worker = os.getpid()
    if not (guard := os.fork()):
        pipe = select.poll()
        pipe.register(jobs, select.POLLHUP)
        pipe.poll()
        with suppress(ProcessLookupError):
            os.kill(worker, signal.SIGKILL)
        tree.kill_session(worker)
        _clean_up_and_exit(scratch)
    try:
        yield
    finally:
        os.kill(guard, signal.SIGKILL)
        os.waitpid(guard, 0)


def _whole_lines(jobs: BinaryIO) -> Iterator[bytes]:
    """A long job waits in the pipe while the worker starts. If the caller dies then, it is cut."""
    return takewhile(lambda line: line.endswith(b"\n"), jobs)


def _clean_up_and_exit(scratch: str) -> NoReturn:
    with suppress(OSError):  # a job on another thread must not complain that its files are gone
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    rmtree(scratch, ignore_errors=True)
    tree.kill(os.getpid())
    os._exit(0)


def _serve_in_forks(jobs: BinaryIO, replies: BinaryIO, log: str) -> None:
    for job in _whole_lines(jobs):
        # This pipe closes when the fork ends, so one `select` waits for that and for the caller.
        fork_ended, held_by_fork = os.pipe()
        if not (pid := os.fork()):
            os.setpgid(0, 0)
            tree.adopt_orphans()
            os._exit(_run_job(job, replies, log))
        os.close(held_by_fork)
        reaped = 0
        while not reaped:
            ready = select.select([jobs.fileno(), fork_ended], [], [], 0.1)[0]
            if jobs.fileno() in ready:  # no job is sent while one runs, so the caller is gone
                tree.kill(pid)
            reaped, status, usage = os.wait4(pid, 0 if ready else os.WNOHANG)
        os.close(fork_ended)
        tree.kill_group(pid)
        cpu_seconds, peak_mb = tree.cpu_and_peak(usage)
        cpu_seconds += tree.end_orphans()
        replies.write(b"\n")  # a killed job may have left half a line
        _reply(replies, "ended", (os.waitstatus_to_exitcode(status), cpu_seconds, peak_mb))


def _serve_in_place(jobs: BinaryIO, replies: BinaryIO, log: str, scratch: str) -> None:
    waiting = SimpleQueue[bytes]()

    def listen() -> None:
        for job in _whole_lines(jobs):
            waiting.put(job)
        _clean_up_and_exit(scratch)

    Thread(target=listen, daemon=True).start()
    while True:
        status = _run_job(waiting.get(), replies, log)
        tree.end_orphans()
        _reply(replies, "ended", (status, clock.cpu_so_far(), tree.own_peak_mb()))


def _run_job(line: bytes, replies: BinaryIO, log: str) -> int:
    """Run one job, and return its exit status. Unpacking it is not part of its time."""
    clock.tell_watcher = partial(_reply, replies)
    try:
        if log:
            listener.restart_log(log)
        job, arguments = unpack(line)
        clock.start_time_limit()
        try:
            for value in job(*arguments):
                _reply(replies, "value", value)
        except InputError as error:
            _reply(replies, "input error", error)
        sys.stdout.flush()
        _reply(replies, "finished", None)
    except BaseException as error:
        if is_out_of_memory(error):
            _reply(replies, "memory", None)
        elif not isinstance(error, BrokenPipeError):
            traceback.print_exc()
        return 1
    return 0


def _reply(replies: BinaryIO, kind: ReplyKind, value: Any) -> None:
    replies.write(pack(Reply(kind, monotonic(), value)))
    replies.flush()
