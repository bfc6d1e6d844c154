"""A process together with all that it has started."""

import os
import signal
from contextlib import suppress

import psutil

MEGABYTE = 1 << 20


def resident_mb(pid: int) -> float:
    """The memory that the tree holds now."""
    total = 0
    for process in _members(pid):
        with suppress(psutil.Error):
            total += process.memory_info().rss
    return total / MEGABYTE


def kill(pid: int) -> None:
    """Descent finds those that left the process group, and the group finds the orphans."""
    for process in _members(pid):
        with suppress(psutil.Error):
            process.kill()
    kill_group(pid)


def kill_group(leader: int) -> None:
    """Kill what is left of a process group, where there are such groups."""
    if hasattr(os, "killpg"):
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(leader, signal.SIGKILL)


def _members(pid: int) -> list[psutil.Process]:
    """Descendants first, so that a process can kill its own tree."""
    with suppress(psutil.Error):
        root = psutil.Process(pid)
        return [*root.children(recursive=True), root]
    return []
