"""The caption of a table, which says what a reader of that table alone has to know."""

from collections import defaultdict

from rps_cp.lab.report.standings import VIRTUAL_BEST, Standings
from rps_cp.messages import plural


def caption(title: str, standings: Standings) -> str:
    """Return the title, with the instances, the limits, the clock and the machine."""
    limits, machine = ("; ".join(standings.conditions[name]) for name in ("limits", "machine"))
    return (
        f"{title}, in {standings.metric.unit}, on {_instances(standings)}. "
        f"Measured with {limits}, on {machine}."
    )


def _instances(standings: Standings) -> str:
    """As in "12 instances: 8 of ring (K=20 to 40), 4 of no family (K=6)"."""
    sizes = defaultdict(list)
    for run in standings.medians(VIRTUAL_BEST):
        sizes[run.record.info.family or ""].append(run.record.info.k)
    parts = []
    for family, own in sorted(sizes.items()):
        span = f"K={min(own)}" + f" to {max(own)}" * (min(own) < max(own))
        parts.append(f"{len(own):,} of {family or 'no family'} ({span})")
    return f"{plural(len(standings.entries[VIRTUAL_BEST]), 'instance')}: {', '.join(parts)}"
