"""Hold each competitor against one of them, instance by instance."""

from collections.abc import Sequence
from statistics import fmean

from rps_cp.lab.report.intervals import geometric_ratio, ratio_interval
from rps_cp.lab.report.metrics import Metric
from rps_cp.lab.report.standings import Run, Standings

LEGEND = (
    "ratio: the geometric mean of PAR-2 over the baseline's, by instance; below 1 is better\n"
    "each row is over the instances that both ran; one that neither solved has the ratio 1"
)


def against(standings: Standings, baseline: str) -> list[list[str]]:
    """Return the baseline's own row, and then one for each other competitor."""
    metric, own = standings.metric, standings.medians(baseline)
    rows = [
        ["strategy", "solved", metric.heading("PAR-2"), "neither solved", "ratio", "95% interval"],
        [standings.label(baseline), *_score(own, metric), "-", "1", "-"],
    ]
    for competitor in standings.competitors:
        if competitor != baseline:
            pairs = standings.pairs(competitor, baseline)
            rows.append([standings.label(competitor), *_comparison(pairs, metric)])
    return rows


def _comparison(pairs: Sequence[tuple[Run, Run]], metric: Metric) -> list[str]:
    if not pairs:
        return ["0/0", "-", "-", "-", "-"]
    scores = [(max(run.par2, metric.least), max(base.par2, metric.least)) for run, base in pairs]
    ends = ratio_interval(scores, max(run.penalty for pair in pairs for run in pair))
    return [
        *_score([run for run, _ in pairs], metric),
        str(sum(not run.solved and not base.solved for run, base in pairs)),
        _ratio(geometric_ratio(scores)),
        " to ".join(map(_ratio, ends)) if ends else "-",
    ]


def _score(runs: Sequence[Run], metric: Metric) -> list[str]:
    solved, par2 = sum(run.solved for run in runs), fmean(run.par2 for run in runs)
    return [f"{solved}/{len(runs)}", metric.format(par2)]


def _ratio(ratio: float) -> str:
    """Three significant digits, but no exponent for a large ratio."""
    return f"{ratio:,.0f}" if ratio >= 99.95 else f"{ratio:#.3g}"
