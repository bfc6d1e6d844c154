"""One line on a terminal that shows that long work is going on. Elsewhere nothing is printed."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, RLock, Thread
from time import monotonic

QUIET_SECONDS = 2.0  # work that is shorter than this shows nothing

_shown = ""
_terminal = RLock()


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
