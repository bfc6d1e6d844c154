"""Find the runs that were starved of CPU, although the wall clock limited them."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from rps_cp.lab.results.records import Record
from rps_cp.messages import plural

# A share is a run's CPU time over its wall time. It is above 0.8 on a quiet machine, and 0.5 for
# two runs on one core.
_STARVED_SHARE = 0.7
_WAITING_SHARE = 0.1
_SHORTEST_SECONDS = 0.5  # below this, one hiccup or the clock's resolution decides the share


def starvation_warning(records: Sequence[Record], competitors: Sequence[str]) -> str:
    """Return a warning that counts the starved runs of each competitor, or "" if there are none."""
    measured = defaultdict(list)
    for record, competitor in zip(records, competitors, strict=True):
        if record.limits.clock == "wall" and _is_measured(record):
            measured[competitor].append(record)
    suspects = [
        (competitor, record)
        for competitor, own in measured.items()
        if not _waits_by_design(own)
        for record in own
        if _share(record) < _STARVED_SHARE
    ]
    # A program may sleep for any part of its time. It counts only where a model or a search shows
    # that the machine was busy.
    busy_hosts = {_host(record) for _, record in suspects if not record.provenance.is_program}
    starved = Counter(competitor for competitor, record in suspects if _host(record) in busy_hosts)
    if not starved:
        return ""
    counts = ", ".join(f"{count:,} of {competitor}" for competitor, count in starved.most_common())
    return (
        f"starved of CPU: {plural(starved.total(), 'run')} ({counts}) had a processor for under "
        f"{_STARVED_SHARE:.0%} of the time, so the times are too long; use --clock cpu"
    )


def _is_measured(record: Record) -> bool:
    """After a failure, or with a CPU time of 0, the measurement may be incomplete."""
    result = record.result
    has_failed = result.cause and not result.cause.is_limit
    return bool(result.cpu_seconds) and not has_failed and result.seconds >= _SHORTEST_SECONDS


def _waits_by_design(own: Sequence[Record]) -> bool:
    """A user's strategy that hardly ever computes is asleep, or has its solver elsewhere."""
    return max(map(_share, own)) < _WAITING_SHARE and not own[0].provenance.is_built_in


def _share(record: Record) -> float:
    return (record.result.cpu_seconds or 0) / record.result.seconds


def _host(record: Record) -> object:
    return record.provenance.machine.get("host")
