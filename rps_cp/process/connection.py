"""The caller's side of one worker: send it a job, relay the replies, and enforce the limits.

The limits are enforced from here, because a compiled search would keep any thread inside the job
from running.
"""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from queue import Empty, Full, Queue
from shutil import rmtree
from tempfile import mkdtemp
from threading import Thread
from time import monotonic
from typing import Any

from rps_cp.events import Clock
from rps_cp.process import tree
from rps_cp.process.clock import Times
from rps_cp.process.listener.sitecustomize import SCRATCH_PREFIX, files_read
from rps_cp.process.termination import How, failure_kind
from rps_cp.process.watcher import POLL_SECONDS, Limits, Watcher
from rps_cp.process.worker import TORN_LINE, Reply, WorkerSetup, file_log, pack, unpack

_LAUNCH = """import sys
sys.path[:] = sys.argv[2:]
from rps_cp.process.worker import serve
serve(sys.argv[1])"""
_LAST_REPLY_SECONDS = 0.5
_IMPORT_SECONDS = 120


class WorkerConnection:
    """Starts a worker process, and runs one job at a time in it."""

    def __init__(self, setup: WorkerSetup) -> None:
        self.is_idle, self._setup = False, setup
        self._job_pid: int | None = None
        self._replies: Queue[Reply] = Queue(maxsize=256)
        self._is_listening = True
        self._scratch = mkdtemp(prefix=SCRATCH_PREFIX)  # a killed job cannot remove its own files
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

    def run(self, job: Any, limits: Limits, clock: Clock) -> Iterator[Any]:
        """Yield the job's values, and then its `Termination`.

        Each reply is judged by the time at which it was sent. So a job loses nothing if this
        process is suspended for a while, as by Ctrl-Z.
        """
        self.is_idle = False
        self._send(job)
        how: How | None = None
        sent, input_error = monotonic(), None
        watcher = Watcher(limits, clock, Times(sent))
        while (reply := self._next_reply()).kind not in ("ended", "gone"):
            if reply.kind == "started":
                self._job_pid, cpu_before = reply.value
                watcher = Watcher(limits, clock, Times(reply.time, cpu_before))
            elif reply.kind == "unbilled":
                watcher.note_unbilled(reply.value)
            if not self._job_pid and reply.time - sent > _IMPORT_SECONDS:
                how = "crash"
                tree.kill(self._process.pid)
            if how or not self._job_pid:
                continue
            if how := watcher.limit_passed([self._job_pid], reply.time):
                tree.kill(self._job_pid)
            elif reply.kind == "value":
                yield reply.value
            elif reply.kind == "input error":
                input_error = reply.value
            elif reply.kind in ("finished", "memory"):
                how = reply.kind

        self._clean_up_after_job(how, has_ended=reply.kind == "ended")
        if input_error:
            raise input_error
        status, cpu_seconds, peak_mb = reply.value
        how = how or failure_kind(status)
        termination = watcher.termination(how, status, reply.time, cpu_seconds, peak_mb)
        if self._setup.logs_files and os.path.exists(log := file_log(self._scratch)):
            read = files_read(log, os.getcwd())  # a worker that died at its start has left none
            termination = termination._replace(files_read=read)
        yield termination

    def close(self) -> None:
        """Kill the worker and its job, and remove their temporary files."""
        was_open, self._is_listening = self._is_listening, False
        if self._job_pid:
            tree.kill(self._job_pid)
            self._job_pid = None
        if self._process.poll() is None:
            tree.kill(self._process.pid)
        tree.kill_group(self._process.pid)
        self._process.wait()
        if was_open:  # a job that was forked just now is in neither the tree nor the group
            tree.kill_session(self._process.pid)
        with suppress(OSError):
            assert self._process.stdin
            self._process.stdin.close()
        rmtree(self._scratch, ignore_errors=True)

    def _clean_up_after_job(self, how: How | None, has_ended: bool) -> None:
        if has_ended:
            self._job_pid, self.is_idle = None, how == "finished" or self._setup.forks
        tree.kill_session(self._process.pid)
        with suppress(OSError):  # another thread has closed this connection meanwhile
            for entry in os.scandir(self._scratch):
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
                return self._replies.get(timeout=POLL_SECONDS)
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
                self._replies.put(reply, timeout=POLL_SECONDS)
                return
