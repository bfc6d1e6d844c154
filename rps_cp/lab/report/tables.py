"""Standings as tables, which the terminal, the page, LaTeX and Markdown all show alike."""

from collections.abc import Sequence
from itertools import compress, pairwise
from statistics import fmean
from typing import Any, NamedTuple

from rps_cp.errors import InputError
from rps_cp.lab.families.file_names import seed_in_name
from rps_cp.lab.report import baseline, reach
from rps_cp.lab.report.significance import METHOD, interval, p_value
from rps_cp.lab.report.standings import Run, Standings

TABLE_NAMES = ("ranking", "reach", "baseline")
_LEGEND = (
    "interval: of PAR-2, by bootstrap over the instances\n"
    "p: against the next row, by a paired permutation test; above 0.05 may be chance"
)
_SCORING = (
    "PAR-2 is the mean time, with twice the limit for each unsolved instance. The virtual "
    "best picks the fastest strategy for each instance. Of repeats, the median run counts."
)
_RARE_OUTCOMES = {"other limit": "other limits", "failure": "failures", "wrong": "wrong"}
_OUTCOMES = {
    "yes": "YES",
    "no": "NO",
    "time-out": "time-outs",
    "skipped": "skipped",
    **_RARE_OUTCOMES,
}


class Table(NamedTuple):
    """A table as plain text, with a label in the first column and numbers in the others.

    Attributes:
        title: What it shows.
        rows: The headings first.
        legend: A line for each thing that a reader needs to make sense of the cells.
        method: More on how the numbers come about, for documents, which have room for it.
        has_summary: Whether the last row sums up the others, and is set apart.
    """

    title: str
    rows: list[list[str]]
    legend: str
    method: str = ""
    has_summary: bool = False

    @property
    def notes(self) -> list[str]:
        return [*self.legend.splitlines(), *self.method.splitlines()]


def tables(
    standings: Standings, names: Sequence[str] = (), base: str | None = None, compact: bool = False
) -> list[Table]:
    """Return the tables with these names or, by default, all that have something to show.

    `base` is the competitor that the baseline table holds the others against.
    """
    if not names:
        is_shown = True, reach.has_several_sizes(standings), base is not None
        names = list(compress(TABLE_NAMES, is_shown))
    return [_table(standings, name, base, compact) for name in dict.fromkeys(names)]


def ranking(standings: Standings, compact: bool = False) -> list[list[str]]:
    """Return a row for each competitor. `compact` leaves out failure columns that are all 0."""
    following = dict(pairwise(standings.competitors))
    rows = [_scores(standings, name, following.get(name)) for name in standings.entries]
    repeated = len({run.record.limits.seed for run in standings.runs}) > 1
    needless = set() if repeated else {"spread (s)"}
    if all(row["skipped"] == "0" for row in rows):
        needless.add("skipped")
    if compact:
        needless |= {
            head for head in _RARE_OUTCOMES.values() if all(row[head] == "0" for row in rows)
        }
    needed = [head not in needless for head in rows[0]]
    return [list(compress(cells, needed)) for cells in (rows[0], *map(dict.values, rows))]


def run_row(run: Run, standings: Standings) -> dict[str, Any]:
    """Return the columns of the CSV for one run. The column "entrant" names the competitor."""
    result, info, limits, provenance, _ = run.record
    row = {
        "instance": info.instance,
        "family": info.family,
        "n": info.n,
        "k": info.k,
        "strategy": result.strategy,
        "entrant": standings.label(run.competitor),
        "seed": limits.seed,
        "verdict": str(result.verdict),
        "cause": result.cause and str(result.cause),
        "outcome": run.outcome,
        "seconds": round(result.seconds, 4),
        "par2": round(run.par2, 4),
        "build_seconds": result.build_seconds,
        "solve_seconds": result.solve_seconds,
        "peak_memory_mb": result.peak_memory_mb,
        **{
            key: result.stats.get(key) for key in ("variables", "constraints", "conflicts", "nodes")
        },
        "time_limit": limits.time_limit,
        "memory_limit": limits.memory_limit,
        "host": provenance.machine.get("host"),
        "note": run.fault or result.detail,
        "cpu_seconds": result.cpu_seconds,
        "family_options": info.options_text,
        "solver_version": provenance.solver_version,
        "instance_hash": info.instance_hash,
        "instance_seed": seed_in_name(info.instance) if info.family else None,
    }
    if run.skip:
        row |= dict.fromkeys(("seconds", "build_seconds", "solve_seconds", "host"))
        row |= {"cause": "skipped", "note": "skipped by --give-up"}
    return row


def _table(standings: Standings, name: str, base: str | None, compact: bool) -> Table:
    if name == "ranking":
        rows = ranking(standings, compact)
        return Table("Ranking", rows, _LEGEND, f"{_SCORING}\n{METHOD}", has_summary=True)
    if name == "reach":
        if not any(run.record.info.family for run in standings.runs):
            raise InputError("there is no reach table, as none of these instances has a family")
        return Table("Reach", reach.reach(standings), reach.LEGEND)
    if base is None:
        raise InputError("the baseline table needs --baseline STRATEGY")
    title = f"Against {standings.label(base)}"
    return Table(title, baseline.against(standings, base), baseline.LEGEND, baseline.METHOD)


def _scores(standings: Standings, name: str, following: str | None) -> dict[str, str]:
    runs = standings.medians(name)
    outcomes, scores = [run.outcome for run in runs], [run.par2 for run in runs]
    pairs = standings.pairs(name, following) if following else []
    p = p_value([one.par2 - other.par2 for one, other in pairs])
    _, best, worst = zip(*standings.entries[name].values(), strict=True)
    return {
        "strategy": standings.label(name),
        "solved": f"{sum(run.solved for run in runs)}/{len(runs)}",
        **{head: str(outcomes.count(outcome)) for outcome, head in _OUTCOMES.items()},
        "PAR-2 (s)": f"{fmean(scores):.3f}",
        "95% interval": _span(interval(scores)),
        "p": "-" if p is None else "<0.001" if p < 0.001 else f"{p:.3f}",
        "spread (s)": _span((fmean(best), fmean(worst))),
    }


def _span(ends: tuple[float, float] | None) -> str:
    return f"{ends[0]:.3f} to {ends[1]:.3f}" if ends else "-"
