"""Run an outside program to its end, without a shell, and keep what it printed."""

import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from tempfile import TemporaryDirectory, TemporaryFile
from threading import Event, Thread
from time import monotonic
from typing import IO, NamedTuple

from rps_cp.errors import StrategyError
from rps_cp.process import tree, worker
from rps_cp.process.clock import Times
from rps_cp.process.failures import tells_of_machine_failure
from rps_cp.process.pool import WorkerPool
from rps_cp.process.termination import How, Termination, failure_kind
from rps_cp.process.watcher import POLL_SECONDS, Limits, Watcher

MOST_OUTPUT = 1 << 16
_PRINT_CHILDRENS_PEAK = "from resource import *; print(getrusage(RUSAGE_CHILDREN).ru_maxrss)"


class CommandOutput(NamedTuple):
    """What a program did.

    Attributes:
        termination: How it ended.
        printed: The end of its standard output.
        errors: The end of its standard error.
        overflowed: Whether it printed more than it may, and was stopped for that.
        read_input: Whether it read any input. This is not seen if it opens /dev/stdin anew.
        dropped_bytes: How many bytes of its standard output came before `printed`.
        dropped_lines: How many line ends were among those bytes.
    """

    termination: Termination
    printed: str
    errors: str
    overflowed: bool
    read_input: bool
    dropped_bytes: int = 0
    dropped_lines: int = 0

    @property
    def is_machine_failure(self) -> bool:
        """Whether it was killed from outside, or failed for want of disk or files."""
        if self.termination.how == "crash":
            return tells_of_machine_failure(self.errors)
        return self.termination.how == "killed"


def run_command(
    arguments: Sequence[str],
    given: str = "",
    most_bytes: int = MOST_OUTPUT,
    limits: Limits | None = None,
    may_print_more: bool = False,
    in_empty_folder: bool = False,
    stack_mb: float = 0,
) -> CommandOutput:
    """Run a program on the input `given`, and let it print `most_bytes`. Its children end with it.

    A program that prints more is stopped, unless `may_print_more` is set. Then it runs on, and only
    the end of its output is kept.

    Without `limits`, it is only held to those of the job that calls this. With `in_empty_folder`,
    it runs in a temporary folder of its own, so the paths in `arguments` must be absolute. Its
    stack may grow to `stack_mb`, or else as far as that of this process.
    """
    if not worker.is_serving:  # only a worker takes the program down if this process is killed
        with WorkerPool() as pool:
            job = arguments, given, most_bytes, limits, may_print_more, in_empty_folder, stack_mb
            return pool.call(run_command, *job, in_place=True)
    place = TemporaryDirectory(ignore_cleanup_errors=True) if in_empty_folder else nullcontext()
    with place as folder, TemporaryFile(buffering=0) as stdin:
        unwritten = given.encode()
        while unwritten:  # on a full disk, a write stops short, and only the next one fails
            unwritten = unwritten[stdin.write(unwritten) :]
        stdin.seek(0)
        earlier, started, pipe = tree.existing(), monotonic(), subprocess.PIPE
        try:
            with tree.stack_for_children(stack_mb):
                process = tree.start(arguments, stdin=stdin, stdout=pipe, stderr=pipe, cwd=folder)
        except OSError as error:
            raise StrategyError(f"cannot run {arguments[0]}: {error.strerror}") from None
        stop = None if may_print_more else lambda: tree.kill(process.pid)
        printed = _PipeReader(process.stdout, most_bytes, when_full=stop)
        errors = _PipeReader(process.stderr, max(most_bytes, MOST_OUTPUT))
        termination = _wait_within(limits, process, started, earlier)
        has_read = stdin.tell() > 0
        return CommandOutput(
            termination,
            printed.text(),
            errors.text(),
            printed.dropped_bytes > 0 and not may_print_more,
            has_read,
            printed.dropped_bytes,
            printed.dropped_lines,
        )


def remeasure_peak_mb(
    arguments: Sequence[str], given: str, limits: Limits, in_empty_folder: bool = False
) -> float | None:
    """Run a program once more, to measure a peak of memory that is below this process's own.

    Linux starts a child's peak at its parent's. So a shell, which is small, starts the program,
    and then turns into a Python that can ask for the figure.
    """
    if sys.platform != "linux":
        return None
    script = f'"$@" >/dev/null; exec "$0" -ISc "{_PRINT_CHILDRENS_PEAK}"'
    command = ["/bin/sh", "-c", script, sys.executable, *arguments]
    output = run_command(
        command, given, limits=limits, in_empty_folder=in_empty_folder, stack_mb=limits.megabytes
    )
    kilobytes = output.printed.strip()
    return int(kilobytes) / 1024 if kilobytes.isdecimal() else None


def _wait_within(
    limits: Limits | None, process: "subprocess.Popen[bytes]", started: float, earlier: set[int]
) -> Termination:
    """Wait for a program to end, while a thread kills it if it passes a limit.

    Every child of this process is the program's, unless it was there `earlier`. So what the program
    leaves behind is held to its limits, is killed at its end, and is billed to it.
    """
    watcher, ended = Watcher(limits or Limits(), "cpu", Times(started)), Event()
    passed: How | None = None

    def watch() -> None:
        nonlocal passed
        while not passed and not ended.wait(POLL_SECONDS):
            roots = {process.pid, *tree.children_besides(earlier)}
            passed = watcher.limit_passed(roots, monotonic())
        if not ended.is_set():
            tree.kill(process.pid)

    if limits or sys.platform == "win32":  # where the figures at the end may lack the peak
        Thread(target=watch, daemon=True).start()
    status, cpu, peak_mb = tree.wait(process)
    ended.set()
    ended_at = monotonic()
    tree.kill_group(process.pid)
    cpu += tree.end_orphans(earlier)
    how = failure_kind(status) if status else "finished"
    end = watcher.termination(how, status, ended_at, cpu, peak_mb)
    passed_at_last = limits and limits.passed(end.cpu_seconds, 0, end.peak_mb or 0)
    return end._replace(how=passed or passed_at_last or how)


class _PipeReader(Thread):
    """Keeps a pipe from filling up, and keeps the end of what came through it."""

    def __init__(
        self, pipe: IO[bytes] | None, most: int, when_full: Callable[[], None] | None = None
    ) -> None:
        super().__init__(daemon=True)
        self._pipe, self._most, self._when_full = pipe, most, when_full
        self._tail = bytearray()
        self.dropped_bytes = self.dropped_lines = 0
        self.start()

    def run(self) -> None:
        assert self._pipe
        with self._pipe:
            while chunk := os.read(self._pipe.fileno(), MOST_OUTPUT):
                self._tail += chunk
                if len(self._tail) > self._most:
                    if self._when_full:
                        self._when_full()
                    self._drop(len(self._tail) - self._most)

    def text(self) -> str:
        self.join(1)  # a daemon that the program has left behind may hold the pipe open for ever
        return self._tail.decode("utf-8-sig", "replace")

    def _drop(self, count: int) -> None:
        """Drop bytes from the start, and the rest of the line that they end in, if more follows.

        The remainder of a line could pass for an answer, as the 0 of "depth 10" would.
        """
        line_end = self._tail.find(b"\n", count - 1, -1)
        if line_end >= 0 and not self._when_full:
            count = line_end + 1
        self.dropped_bytes += count
        self.dropped_lines += self._tail.count(b"\n", 0, count)
        del self._tail[:count]
