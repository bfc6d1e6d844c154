"""Start, measure and kill a process tree: a process together with all that it has started."""

import ctypes
import os
import signal
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from contextlib import contextmanager, suppress
from math import inf
from time import monotonic, sleep
from typing import Any

import psutil

if sys.platform == "win32":
    from rps_cp.process import windows

MEGABYTE = 1 << 20
_PR_SET_CHILD_SUBREAPER = 36  # from linux/prctl.h
_SECONDS_TO_DIE = 5  # another user's process cannot be killed at all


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


@contextmanager
def stack_for_children(megabytes: float) -> Iterator[None]:
    """Let the stack of a program that is started in this block grow to so many megabytes.

    Each of its threads reserves as much, and the system refuses one that is larger than the memory.
    On Windows, the size of the stack is a part of the executable.
    """
    if sys.platform == "win32" or not megabytes:
        yield
        return
    from resource import RLIM_INFINITY, RLIMIT_STACK, getrlimit, setrlimit

    usual, most = getrlimit(RLIMIT_STACK)
    half_the_memory = psutil.virtual_memory().total / 2
    size = min(megabytes * MEGABYTE, half_the_memory, inf if most == RLIM_INFINITY else most)
    setrlimit(RLIMIT_STACK, (int(size), most))
    try:
        yield
    finally:
        setrlimit(RLIMIT_STACK, (usual, most))


def wait(process: "subprocess.Popen[bytes]") -> tuple[int, float, float | None]:
    """Wait for a process. Return its exit status, processor seconds and peak megabytes."""
    if sys.platform == "win32":
        status, (seconds, peak) = process.wait(), windows.cpu_and_peak(process)
        return status, seconds, peak / MEGABYTE or None
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    return process.returncode, *cpu_and_peak(usage)


def cpu_and_memory(roots: Iterable[int]) -> tuple[float, float]:
    """Return the processor seconds that these trees have taken, and the megabytes they hold now."""
    members = [process for root in roots for process in _members(root)]
    return _cpu_of(members), _memory_of(members) / MEGABYTE


def cpu_of_descendants() -> float:
    """Return the processor seconds of the descendants that this process has not waited for.

    A reading misses a process whose parent collects it at that very moment, so two are taken.
    """
    return max(_cpu_of(psutil.Process().children(recursive=True)) for _ in range(2))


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
    """Kill every process of a session but its leader and the caller.

    This finds a solver whose parent was killed from outside, which is then nobody's descendant
    and may lead a group of its own. On Windows, `kill_group` already finds those.
    """
    if sys.platform != "win32":
        for pid in psutil.pids():
            with suppress(ProcessLookupError, PermissionError):
                if pid not in (0, leader, os.getpid()) and os.getsid(pid) == leader:
                    os.kill(pid, signal.SIGKILL)


def adopt_orphans() -> None:
    """Become the parent of every descendant whose own parent dies, so that it stays in the tree.

    A daemon leaves its parent, its group and its session. On Windows its Job Object still holds it.
    """
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, *map(ctypes.c_ulong, (1, 0, 0, 0)))


def children_besides(earlier: Set[int]) -> list[int]:
    """Return the children of this process, own or adopted, whose ids are not among `earlier`."""
    children = []
    for pid in existing() - earlier:
        with suppress(psutil.Error):
            if psutil.Process(pid).ppid() == os.getpid():
                children.append(pid)
    return children


def existing() -> set[int]:
    """Return the ids of all processes of the machine."""
    return set(psutil.pids())


def end_orphans(earlier: Set[int] = frozenset()) -> float:
    """Kill what a job or a program has left behind, and return the processor seconds of all that.

    The system only counts a process once it is waited for, and `adopt_orphans` lets us do that.
    """
    seconds, deadline = 0.0, monotonic() + _SECONDS_TO_DIE
    if sys.platform == "linux":
        with suppress(ChildProcessError):  # there is none, which this call finds out cheaply
            os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
            while (orphans := children_besides(earlier)) and monotonic() < deadline:
                for orphan in orphans:
                    kill(orphan)
                    seconds += cpu_and_peak(os.wait4(orphan, os.WNOHANG)[2])[0]
                sleep(0.001)
    return seconds


def _members(pid: int) -> list[psutil.Process]:
    """Return the processes of a tree, in the order in which to kill them.

    Parents come first, so that none sees its child die and reports that as a crash.
    The caller comes last, so that a process can kill its own tree.
    """
    with suppress(psutil.Error):
        root = psutil.Process(pid)
        return sorted([root, *root.children(recursive=True)], key=lambda p: p.pid == os.getpid())
    return []


def _cpu_of(processes: Iterable[psutil.Process]) -> float:
    """Each process has its own time, and that of the children that it has waited for."""
    return sum(_read(processes, lambda process: sum(process.cpu_times()[:4])))


def _memory_of(processes: Sequence[psutil.Process]) -> float:
    """Return the bytes that they hold together. On Linux, a page that they share counts once.

    There a process has a *share*, in which each page is divided among those that hold it. One that
    ends meanwhile leaves its part to the others. So the sizes are read last, and cap the shares.
    """
    shares = [inf] * len(processes)
    if sys.platform == "linux" and len(processes) > 1:
        shares = _read(processes, lambda process: process.memory_full_info().pss)
    sizes = _read(processes, lambda process: process.memory_info().rss)
    return max([sum(map(min, shares, sizes)), *sizes])


def _read(processes: Iterable[psutil.Process], figure: Callable[[Any], float]) -> list[float]:
    """Return a figure of each process, or 0 for one that is gone."""
    figures = []
    for process in processes:
        try:
            figures.append(figure(process))
        except psutil.Error:
            figures.append(0)
    return figures
