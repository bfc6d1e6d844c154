"""Hold each competitor against one of them: on all instances, by family, and where it does worst.

A row that begins with spaces is a part of the last row that does not.
"""

from collections.abc import Mapping, Sequence

from rps_cp.lab.report.metrics import Metric
from rps_cp.lab.report.significance import FEWEST_INSTANCES, Ratio, compare_costs, three_digits
from rps_cp.lab.report.standings import Run, Standings
from rps_cp.lab.results.grouping import grouped

_MOST_LISTED = 5
LEGEND = (
    "ratio: the geometric mean of {} over the baseline's, by instance; below 1 is better\n"
    "each row is over the instances that both ran; one that neither solved has the ratio 1\n"
    f"the interval and p are from one test of that row alone, which takes {FEWEST_INSTANCES} "
    "instances"
)
WORST_LEGEND = (
    f"the {_MOST_LISTED} instances with the highest ratio above 1; skipped runs are left out\n"
    "ratio: the strategy's own PAR-2 on that instance, over the baseline's"
)

Pair = tuple[Run, Run]  # a competitor's run, and the baseline's on the same instance


def paired_with(standings: Standings, baseline: str, with_skipped: bool) -> dict[str, list[Pair]]:
    """Return the pairs of each other competitor, by its label."""
    return {
        standings.label(competitor): [
            (run, base)
            for run, base in standings.pairs(competitor, baseline)
            if with_skipped or not (run.skip or base.skip)
        ]
        for competitor in standings.competitors
        if competitor != baseline
    }


def against(baseline: str, own: Sequence[Run], others: Mapping[str, list[Pair]]) -> list[list[str]]:
    """Return the baseline's own row, and then those of each other competitor."""
    rows = [
        ["strategy", "solved", "neither solved", "ratio", "95% interval", "p"],
        [baseline, _solved(own), "-", "1", "-", "-"],
    ]
    has_several_families = len({run.family for run in own}) > 1
    for label, pairs in others.items():
        rows.append([label, *_comparison(pairs)])
        if has_several_families:
            families = grouped(pairs, lambda pair: pair[1].family)
            rows += [[f"  on {name}", *_comparison(families[name])] for name in sorted(families)]
    return rows


def worst(others: Mapping[str, list[Pair]], metric: Metric) -> list[list[str]]:
    """Return a row for each other competitor, and under it those where it is furthest behind."""
    heading = metric.heading
    rows = [["strategy and instance", "answer", heading("own"), heading("baseline"), "ratio"]]
    for label, pairs in others.items():
        behind = [(run, base) for run, base in pairs if base.solved and _ratio((run, base)) > 1]
        rows.append([f"{label}, behind on {len(behind):,} of {len(pairs):,}", "", "", "", ""])
        for run, base in sorted(behind, key=_ratio, reverse=True)[:_MOST_LISTED]:
            name, answer = base.record.info.instance, base.outcome.upper()
            ratio = three_digits(_ratio((run, base)))
            rows.append([f"  {name}", answer, _cost_cell(run), _cost_cell(base), ratio])
    return rows


def ratio_of(pairs: Sequence[Pair]) -> Ratio:
    """Return the ratio of a competitor's cost to the baseline's, with its interval."""
    return compare_costs(list(map(_costs, pairs)))


def _comparison(pairs: Sequence[Pair]) -> list[str]:
    if not pairs:
        return ["0/0", "-", "-", "-", "-"]
    neither = sum(not run.solved and not base.solved for run, base in pairs)
    ratio = ratio_of(pairs)
    return [_solved([run for run, _ in pairs]), str(neither), *ratio.cells()]


def _costs(pair: Pair) -> tuple[float, float]:
    """Two unsolved runs are a tie, even if their limits differ."""
    run, base = pair
    if not run.solved and not base.solved:
        return 1, 1
    return max(run.par2, run.metric.least), max(base.par2, base.metric.least)


def _ratio(pair: Pair) -> float:
    own, baselines = _costs(pair)
    return own / baselines


def _solved(runs: Sequence[Run]) -> str:
    return f"{sum(run.solved for run in runs)}/{len(runs)}"


def _cost_cell(run: Run) -> str:
    """A time gets significant digits, as it may be far below a millisecond."""
    if not run.solved:
        return run.outcome
    return three_digits(run.par2) if run.metric.is_time else run.metric.format(run.par2)
