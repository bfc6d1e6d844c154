"""The caller's side of one worker: send it a job, relay the replies, and enforce the limits.

The limits are enforced from here, because a compiled search would keep any thread inside the job
from running.
"""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from os import scandir
from queue import Empty, Full, Queue
from shutil import rmtree
from tempfile import mkdtemp
from threading import Thread
from time import monotonic
from typing import Any

from rps_cp.process import tree
from rps_cp.process.termination import How, Termination, failure_kind
from rps_cp.process.worker import TORN_LINE, Reply, WorkerSetup, pack, unpack

_LAUNCH = """import sys
sys.path[:] = sys.argv[2:]
from rps_cp.process.worker import serve
serve(sys.argv[1])"""
_POLL_SECONDS = 0.05
_LAST_REPLY_SECONDS = 0.5
_IMPORT_SECONDS = 120


class WorkerConnection:
    """Starts a worker process, and runs one job at a time in it."""

    def __init__(self, setup: WorkerSetup) -> None:
        self.is_idle, self._forks = False, setup.forks
        self._job_pid: int | None = None
        self._replies: Queue[Reply] = Queue(maxsize=256)
        self._is_listening = True
        self._scratch = mkdtemp(prefix="rps-cp-")  # a killed job cannot remove its own files
        # In a session of its own, it outlives a kill of our group just long enough to clean up.
        try:
            self._process = tree.start(
                [sys.executable, "-c", _LAUNCH, self._scratch, *map(str, sys.path)],
                new_session=True,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
            )
        except OSError:
            rmtree(self._scratch, ignore_errors=True)
            raise
        self._listener = Thread(target=self._listen, daemon=True)
        try:
            self._listener.start()
            self._send(setup)
        except BaseException:  # as on Ctrl-C; no pool knows of this worker yet
            self.close()
            raise

    def run(self, job: Any, seconds: float, megabytes: float) -> Iterator[Any]:
        """Yield the job's values, and then its `Termination`.

        Each reply is judged by the time at which it was sent. So a job loses nothing if this
        process is suspended for a while, as by Ctrl-Z.
        """
        self.is_idle = False
        self._send(job)
        how: How | None = None
        meter, input_error = _JobMeter(monotonic(), 0.0), None
        while (reply := self._next_reply()).kind not in ("ended", "gone"):
            if reply.kind == "started":
                self._job_pid, cpu_before = reply.value
                meter = _JobMeter(reply.time, cpu_before)
            if not self._job_pid and reply.time - meter.started > _IMPORT_SECONDS:
                how = "crash"
                tree.kill(self._process.pid)
            if how or not self._job_pid:
                continue
            if how := meter.limit_passed(self._job_pid, reply.time, seconds, megabytes):
                tree.kill(self._job_pid)
            elif reply.kind == "value":
                yield reply.value
            elif reply.kind == "input error":
                input_error = reply.value
            elif reply.kind in ("finished", "memory"):
                how = reply.kind

        if reply.kind == "ended":
            self._job_pid, self.is_idle = None, how == "finished" or self._forks
        tree.kill_session(self._process.pid)
        self._empty_scratch()
        if input_error:
            raise input_error
        status, cpu_seconds, peak_mb = reply.value
        yield Termination(
            how or failure_kind(status),
            status,
            min(reply.time - meter.started, seconds),
            max(meter.cpu_seconds, cpu_seconds),
            round(max(meter.peak_mb, peak_mb), 1) or None,
        )

    def close(self) -> None:
        """Kill the worker and its job, and remove their temporary files."""
        self._is_listening = False
        if self._job_pid:
            tree.kill(self._job_pid)
            self._job_pid = None
        if self._process.poll() is None:
            tree.kill(self._process.pid)
        tree.kill_group(self._process.pid)
        self._process.wait()
        with suppress(OSError):
            assert self._process.stdin
            self._process.stdin.close()
        rmtree(self._scratch, ignore_errors=True)

    def _empty_scratch(self) -> None:
        with suppress(OSError):  # another thread has closed this connection meanwhile
            for entry in scandir(self._scratch):
                rmtree(entry.path, ignore_errors=True)

    def _send(self, value: Any) -> None:
        line = pack(value)
        with suppress(OSError, ValueError):  # a dead worker shows in its replies
            assert self._process.stdin
            self._process.stdin.write(line)
            self._process.stdin.flush()

    def _next_reply(self) -> Reply:
        """Return the next reply, or a "quiet" one with a time before which no other was sent."""
        while True:
            asked = monotonic()
            if self._process.poll() is not None:
                # A job that outlives its worker could keep replying, and so hide the worker's end.
                tree.kill_session(self._process.pid)
            with suppress(Empty):
                return self._replies.get(timeout=_POLL_SECONDS)
            if self._process.poll() is None:
                return Reply("quiet", asked, None)
            # Let its last replies arrive. The pipe stays open if a job has outlived the worker.
            self._listener.join(_LAST_REPLY_SECONDS)
            if self._replies.empty():
                return self._worker_is_gone()

    def _worker_is_gone(self) -> Reply:
        return Reply("gone", monotonic(), (self._process.wait(), 0.0, 0.0))

    def _listen(self) -> None:
        """On a thread of its own, move the replies from the pipe into the queue."""
        assert self._process.stdout
        with self._process.stdout as replies:
            for line in replies:
                with suppress(*TORN_LINE):
                    self._enqueue(unpack(line))
        self._enqueue(self._worker_is_gone())

    def _enqueue(self, reply: Reply) -> None:
        while self._is_listening:
            with suppress(Full):
                self._replies.put(reply, timeout=_POLL_SECONDS)
                return


class _JobMeter:
    """Samples what a job uses. Its time limit is on the wall clock, as a benchmark's is."""

    def __init__(self, started: float, cpu_before: float) -> None:
        self.started, self._sampled, self._cpu_before = started, started, cpu_before
        self.cpu_seconds = self.peak_mb = 0.0

    def limit_passed(self, pid: int, now: float, seconds: float, megabytes: float) -> How | None:
        """Take a sample if one is due, and return the limit that the job has passed, if any."""
        is_late = now - self.started > seconds
        if is_late or now - self._sampled >= _POLL_SECONDS:
            cpu_seconds, memory = tree.cpu_and_memory(pid)
            self.cpu_seconds = max(self.cpu_seconds, cpu_seconds - self._cpu_before)
            self.peak_mb, self._sampled = max(self.peak_mb, memory), now
        if is_late:
            return "time"
        return "memory" if self.peak_mb > megabytes else None
