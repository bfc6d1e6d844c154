"""Start, measure and kill a process tree: a process together with all that it has started."""

import ctypes
import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import psutil

if sys.platform == "win32":
    from rps_cp.process import windows

MEGABYTE = 1 << 20
_PR_SET_CHILD_SUBREAPER = 36  # from linux/prctl.h


def start(
    arguments: Sequence[str], new_session: bool = False, **streams: Any
) -> "subprocess.Popen[bytes]":
    """Start a process as the leader of a group of its own.

    A `new_session` puts it out of the terminal's reach, and lets `kill_session` find all that it
    starts.
    """
    if sys.platform == "win32":
        return windows.start(arguments, **streams)
    if new_session:
        return subprocess.Popen(arguments, start_new_session=True, **streams)
    return subprocess.Popen(arguments, process_group=0, **streams)


def wait(process: "subprocess.Popen[bytes]") -> tuple[int, float, float | None]:
    """Wait for a process. Return its exit status, processor seconds and peak megabytes."""
    if sys.platform == "win32":
        status, (seconds, peak) = process.wait(), windows.cpu_and_peak(process)
        return status, seconds, peak / MEGABYTE or None
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    return process.returncode, *cpu_and_peak(usage)


def cpu_and_memory(pid: int) -> tuple[float, float]:
    """Return the processor seconds that a tree has taken, and the megabytes that it holds now."""
    seconds, size = 0.0, 0
    for process in _members(pid):
        with suppress(psutil.Error):
            seconds += sum(process.cpu_times()[:4])
            size += process.memory_info().rss
    return seconds, size / MEGABYTE


def cpu_of_descendants() -> float:
    """Return the processor seconds of those descendants of this process that have not ended."""
    return sum(cpu_and_memory(child.pid)[0] for child in psutil.Process().children())


def cpu_and_peak(usage: Any) -> tuple[float, float]:
    """Return processor seconds and peak megabytes, out of what `wait4` or `getrusage` gives."""
    unit = MEGABYTE if sys.platform == "darwin" else 1024
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / unit


def own_peak_mb() -> float:
    """Return the most memory that this process has held."""
    if sys.platform == "win32":
        return psutil.Process().memory_info().peak_wset / MEGABYTE
    from resource import RUSAGE_SELF, getrusage

    return cpu_and_peak(getrusage(RUSAGE_SELF))[1]


def kill(pid: int) -> None:
    """Kill a tree, both by descent and by process group.

    Descent finds a process that has left its group, and the group finds one whose parent is dead.
    """
    for process in _members(pid):
        kill_group(process.pid)
        with suppress(psutil.Error):
            process.kill()
    kill_group(pid)


def kill_group(leader: int) -> None:
    """Kill what is left of a process group."""
    if sys.platform == "win32":
        windows.end_job(leader)
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(leader, signal.SIGKILL)


def kill_session(leader: int) -> None:
    """Kill every process of a session but its leader.

    This finds a solver whose parent was killed from outside, which is then nobody's descendant
    and may lead a group of its own. On Windows, `kill_group` already finds those.
    """
    if sys.platform != "win32":
        for pid in psutil.pids():
            with suppress(ProcessLookupError, PermissionError):
                if pid not in (0, leader) and os.getsid(pid) == leader:
                    os.kill(pid, signal.SIGKILL)


def adopt_orphans() -> None:
    """Become the parent of every descendant whose own parent dies, so that none can escape.

    A daemon leaves its parent, its group and its session. On Windows its Job Object still holds it.
    """
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, *map(ctypes.c_ulong, (1, 0, 0, 0)))


def kill_orphans() -> None:
    """Kill the processes that `adopt_orphans` has brought. Call it when no job is running."""
    if sys.platform == "linux":
        with suppress(ChildProcessError):  # there is none, which this call finds out cheaply
            os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
            orphans = psutil.Process().children(recursive=True)
            for orphan in orphans:
                kill(orphan.pid)
            psutil.wait_procs(orphans, timeout=1)


def _members(pid: int) -> list[psutil.Process]:
    """Return the processes of a tree, in the order in which to kill them.

    Parents come first, so that none sees its child die and reports that as a crash.
    The caller comes last, so that a process can kill its own tree.
    """
    with suppress(psutil.Error):
        root = psutil.Process(pid)
        descendants = root.children(recursive=True)
        return [*descendants, root] if pid == os.getpid() else [root, *descendants]
    return []
