"""What a command says beside its output: remarks, a status line, and its exit status.

Remarks go to standard error. The status line shows there that long work is going on, but only on a
terminal.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, RLock, Thread
from time import monotonic

from rps_cp.messages import printable

OK = 0
DISAGREEMENT = 1  # also a stated answer that is wrong, and any finding of stress
BAD_INPUT = 2
LIMIT = 3
FAILURE = 4
CLOSED_PIPE = 141  # what a shell shows for SIGPIPE

_BY_SEVERITY = (OK, LIMIT, BAD_INPUT, FAILURE, DISAGREEMENT)
QUIET_SECONDS = 2.0  # work that is shorter than this shows nothing

_shown = ""
_terminal = RLock()


def print_error(message: object, status: int = OK) -> int:
    """Print a message to standard error, and return `status`, for the caller to return in turn."""
    for line in str(message).split("\n"):
        print(f"rps-cp: {printable(line)}", file=sys.stderr)
    return status


def files_or_standard_input(files: list[str]) -> list[str]:
    """Return the paths to read. A person at a terminal is told that the command waits for them."""
    if not files and os.isatty(0):
        keys = "Ctrl-Z and Enter" if os.name == "nt" else "Ctrl-D"
        print_error(f"no FILE was given, so it is waiting for input; type or paste it, then {keys}")
    return files or ["-"]


class BadInputs:
    """Reports each bad input that a command passes over, and keeps the `status` that is due."""

    status = OK

    def report(self, error: Exception) -> None:
        self.status = print_error(error, BAD_INPUT)


def most_severe(statuses: list[int]) -> int:
    """Return the status of a command that has had these statuses for its several inputs."""
    return max(statuses, key=_BY_SEVERITY.index)


def show_status(text: str = "") -> None:
    """Replace the status line with this text. With no text, erase it."""
    global _shown
    with _terminal:
        if text != _shown and sys.stderr.isatty():
            print(f"\r{' ' * len(_shown)}\r{text}", end="", file=sys.stderr, flush=True)
            _shown = text


@contextmanager
def status_erased() -> Iterator[None]:
    """Keep the status line out of the way of what the block prints."""
    with _terminal:
        show_status()
        yield


@contextmanager
def counting_seconds(doing: str) -> Iterator[None]:
    """Count the seconds on the status line while the block runs."""
    started, done = monotonic(), Event()

    def count_seconds() -> None:
        while not done.wait(QUIET_SECONDS / 4):
            if (seconds := monotonic() - started) > QUIET_SECONDS:
                show_status(f"{doing}: {seconds:.0f} s")

    counter = Thread(target=count_seconds, daemon=True)
    counter.start()
    try:
        yield
    finally:
        done.set()
        counter.join()
        show_status()
