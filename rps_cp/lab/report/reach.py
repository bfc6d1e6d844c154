"""The reach of a strategy on a family: the largest K at which it solves most instances."""

from collections import Counter
from collections.abc import Sequence

from rps_cp.lab.report.standings import Run, Standings
from rps_cp.lab.results.grouping import grouped

_PERCENT_SOLVED = 80
LEGEND = (
    f"K (solved/instances): the largest K at which at least {_PERCENT_SOLVED}% are solved\n"
    "K+: no larger K was tried, so the reach may be greater\n"
    "<K: not even the smallest K that was tried; -: not run"
)


def reach(standings: Standings) -> list[list[str]]:
    """Return a row for each competitor, with a column for each family and set of its options."""
    variants = sorted({run.record.info.variant for run in standings.runs if run.record.info.family})
    per_family = Counter(family for family, _ in variants)
    headings = [
        f"{family}:{options}" if options and per_family[family] > 1 else family
        for family, options in variants
    ]
    rows = [["strategy", *headings]]
    for competitor in standings.competitors:
        runs = grouped(standings.medians(competitor), lambda run: run.record.info.variant)
        rows.append([standings.label(competitor), *(_cell(runs[each]) for each in variants)])
    return rows


def has_several_sizes(standings: Standings) -> bool:
    """Return whether any family was run at more than one K, without which reach says little."""
    infos = (run.record.info for run in standings.runs if run.record.info.family)
    variants = grouped(infos, lambda info: info.variant)
    return any(len({info.k for info in own}) > 1 for own in variants.values())


def _cell(runs: Sequence[Run]) -> str:
    if not runs:
        return "-"
    total = Counter(run.record.info.k for run in runs)
    solved = Counter(run.record.info.k for run in runs if run.solved)
    largest_tried = max((run.record.info.k for run in runs if not run.skip), default=0)
    reached = [k for k in total if 100 * solved[k] >= _PERCENT_SOLVED * total[k]]
    k = max(reached, default=min(total))
    size = f"<{k}" if not reached else f"{k}+" if k == largest_tried else str(k)
    return f"{size} ({solved[k]}/{total[k]})"
