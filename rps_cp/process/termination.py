"""How a job or a program ended."""

import signal
from collections.abc import Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

How = Literal["finished", "time", "memory", "crash", "killed"]

# The last two come from limits that the machine sets, on file size and on processor time.
_SENT_BY_OTHERS = ("SIGKILL", "SIGTERM", "SIGHUP", "SIGINT", "SIGQUIT", "SIGXFSZ", "SIGXCPU")
_SHELL_SIGNAL_BASE = 128  # a shell, or Java, reports signal n as the exit status 128 + n


class Termination(NamedTuple):
    """The end of a process. As text, it completes a sentence that begins with the process.

    Attributes:
        how: "time" and "memory" are our own limits, and "killed" means killed from outside.
        status: The exit status, which is negative for a signal.
        seconds: The wall time.
        cpu_seconds: The processor time, its descendants included.
        peak_mb: The peak memory, if it is known.
        files_read: The user's files that a job has read, if its pool logs them.
    """

    how: How
    status: int
    seconds: float
    cpu_seconds: float
    peak_mb: float | None
    files_read: Sequence[str] = ()

    def __str__(self) -> str:
        if self.how == "memory":
            return "ran out of memory"
        name = _signal_name(self.status)
        origin = " from outside" if self.how == "killed" else ""
        if name and self.status < 0:
            return f"was killed{origin} by {name}"
        meaning = f", which stands for {name}{origin}" if origin else ""
        return f"ended with exit status {self.status}{meaning}"


def failure_kind(status: int) -> How:
    """Tell a crash from a kill. A process does not bring the signals of a kill on itself."""
    return "killed" if _signal_name(status) in _SENT_BY_OTHERS else "crash"


def _signal_name(status: int) -> str | None:
    """Return the signal that ended a process, or that it reports with its exit status."""
    with suppress(ValueError):
        return signal.Signals(-status if status < 0 else status - _SHELL_SIGNAL_BASE).name
    return None
