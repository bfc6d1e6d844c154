"""The caption of a table, which says what a reader of that table alone has to know."""

from collections.abc import Collection

from rps_cp.lab.report.standings import VIRTUAL_BEST, Standings
from rps_cp.lab.report.tables import Table
from rps_cp.lab.results.grouping import grouped
from rps_cp.lab.results.records import InstanceInfo
from rps_cp.messages import plural


def caption(table: Table, standings: Standings) -> str:
    """Return the title, with the table's instances, the limits, the clock and the machine."""
    limits, machine = ("; ".join(standings.conditions[name]) for name in ("limits", "machine"))
    used = {run.record.info.key: run.record.info for runs in table.samples for run in runs}
    instances = plural(total := len(standings.entries[VIRTUAL_BEST]), "instance")
    if len(used) < total:
        instances = f"{len(used):,} of the {instances}"
    sentences = [
        f"{table.title}, in {standings.metric.unit}, on {instances}{_kinds(used.values())}."
    ]
    if (fewest := min(map(len, table.samples), default=0)) < len(used):
        sentences.append(f"A strategy's numbers may rest on as few as {fewest:,} of them.")
    return " ".join([*sentences, f"Measured with {limits}, on {machine}."])


def _kinds(instances: Collection[InstanceInfo]) -> str:
    """As in ": 8 of ring (K=20 to 40), 4 of no family (K=6)"."""
    parts = []
    for family, own in sorted(grouped(instances, lambda info: info.family or "").items()):
        least, most = min(info.k for info in own), max(info.k for info in own)
        span = f"K={least} to {most}" if least < most else f"K={least}"
        parts.append(f"{len(own):,} of {family or 'no family'} ({span})")
    return f": {', '.join(parts)}" if parts else ""
