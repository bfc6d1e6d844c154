"""Run a generator function in another process, and enforce its limits from this one."""

import json
import os
import signal
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import suppress
from queue import Empty, Full, Queue
from threading import Lock, Thread
from time import monotonic
from typing import Any, Literal, NamedTuple, Self

from rps_cp.process import tree

_LAUNCH = "import sys; sys.path[:] = sys.argv[1:]; from rps_cp.process.worker import serve; serve()"
_POLL_SECONDS = 0.05
_LAST_WORDS_SECONDS = 0.5
_IMPORT_SECONDS = 120

Job = Callable[[Any], Iterator[Any]]


class Ending(NamedTuple):
    """How a job ended. `status` is its exit status, negative for a signal."""

    how: Literal["finished", "time", "memory", "crash"]
    seconds: float
    peak_mb: float | None
    status: int


def describe_exit(status: int) -> str:
    """An exit status in words."""
    with suppress(ValueError):
        return f"was killed by {signal.Signals(-status).name}"
    return f"ended with exit status {status}"


class Runner:
    """Keeps warm workers for each list of imports. Threads may share one."""

    def __init__(self) -> None:
        self._idle: dict[tuple[str, ...], list[_Worker]] = defaultdict(list)
        self._workers: set[_Worker] = set()
        self._lock = Lock()
        self._closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Stop all workers, and the jobs that they are running."""
        with self._lock:
            self._closed = True
        for worker in list(self._workers):
            worker.close()

    def run(
        self,
        job: Job,
        payload: Any,
        imports: Sequence[str] = (),
        seconds: float | None = None,
        megabytes: float | None = None,
    ) -> Generator[Any, None, None]:
        """Yield what `job(payload)` yields, then an Ending. All of it travels as JSON.

        The clock starts once `imports` are loaded.
        """
        modules = (job.__module__, *imports)
        with self._lock:
            if self._closed:
                raise RuntimeError("the runner is closed")
            worker = self._idle[modules].pop() if self._idle[modules] else _Worker(modules)
            self._workers.add(worker)
        try:
            yield from worker.run([job.__module__, job.__name__, payload], seconds, megabytes)
        finally:
            if worker.is_idle:
                self._idle[modules].append(worker)
            else:
                worker.close()
                self._workers.discard(worker)


class _Worker:
    def __init__(self, imports: Sequence[str]) -> None:
        self.is_idle = False
        self._job: int | None = None
        self._replies: Queue[tuple[str, Any]] = Queue(maxsize=256)
        self._listening = True
        # In a session of its own, it outlives a kill of our group just long enough to clean up.
        self._process = subprocess.Popen(
            [sys.executable, "-c", _LAUNCH, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
        )
        self._listener = Thread(target=self._listen, daemon=True)
        self._listener.start()
        self._send({"imports": imports, "fork": hasattr(os, "fork")})

    def run(self, job: Any, seconds: float | None, megabytes: float | None) -> Iterator[Any]:
        self.is_idle = False
        self._send(job)
        started = polled = monotonic()
        how: Any = None
        peak = 0.0
        while True:
            kind, value = self._reply()
            now = monotonic()
            if kind in ("ended", "gone"):
                break
            if kind == "started":
                self._job, started = value, now
            elif kind == "finished":
                how = how or "finished"
            elif kind == "message" and not how:
                yield value
            if megabytes and self._job and now - polled >= _POLL_SECONDS:
                peak, polled = max(peak, tree.resident_mb(self._job)), now
            if not how and (how := self._limit_passed(now - started, seconds, peak, megabytes)):
                tree.kill(self._job or self._process.pid)
        self.is_idle = kind == "ended"
        if self.is_idle:
            self._job = None
        peak = max(peak, value[1])
        if megabytes and peak > megabytes:
            how = "memory"
        yield Ending(how or "crash", now - started, round(peak, 1) or None, value[0])

    def close(self) -> None:
        self._listening = False
        if self._job:
            tree.kill(self._job)
            self._job = None
        with suppress(OSError):
            assert self._process.stdin
            self._process.stdin.close()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(0.2)
        self._process.kill()
        self._process.wait()

    def _limit_passed(
        self, elapsed: float, seconds: float | None, peak: float, megabytes: float | None
    ) -> str | None:
        if not self._job:
            return "crash" if elapsed > _IMPORT_SECONDS else None
        if megabytes and peak > megabytes:
            return "memory"
        return "time" if seconds is not None and elapsed > seconds else None

    def _send(self, value: Any) -> None:
        with suppress(OSError, ValueError):  # a dead worker shows in its replies
            assert self._process.stdin
            self._process.stdin.write(json.dumps(value).encode() + b"\n")
            self._process.stdin.flush()

    def _reply(self) -> tuple[str, Any]:
        try:
            return self._replies.get(timeout=_POLL_SECONDS)
        except Empty:
            if (status := self._process.poll()) is None:
                return "quiet", None
        # Let its last replies arrive. The pipe itself stays open if a job has outlived the worker.
        self._listener.join(_LAST_WORDS_SECONDS)
        return ("gone", [status, 0]) if self._replies.empty() else ("quiet", None)

    def _listen(self) -> None:
        assert self._process.stdout
        with self._process.stdout as replies:
            for line in replies:
                with suppress(ValueError):
                    self._pass_on(json.loads(line))
        self._pass_on(("gone", [self._process.wait(), 0]))

    def _pass_on(self, reply: Any) -> None:
        while self._listening:
            with suppress(Full):
                self._replies.put(reply, timeout=_POLL_SECONDS)
                return
