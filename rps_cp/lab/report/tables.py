"""Standings as tables, which the terminal, the page, LaTeX and Markdown all show alike."""

from collections.abc import Sequence
from itertools import compress, pairwise
from statistics import fmean
from typing import Any, NamedTuple, Self

from rps_cp.errors import InputError
from rps_cp.lab.families.file_names import seed_in_name
from rps_cp.lab.report import baseline, reach
from rps_cp.lab.report.significance import corrected, format_p, p_value
from rps_cp.lab.report.standings import Run, Standings

TABLE_NAMES = ("ranking", "reach", "baseline", "worst")
_ABOUT_TIME = "PAR-2: the mean of the {}; an unsolved run counts as twice the limit"
_ABOUT_A_COUNTER = "PAR-2: the mean count; an unsolved run counts as twice the highest that solved"
_ABOUT_P = "p: PAR-2 against the next row's, corrected for all rows; above 0.05 may be chance"
_ABOUT_SPREAD = "spread: PAR-2 if the best of the repeats counted, and if the worst did"
_METHOD = (
    "The virtual best picks the best strategy for each instance. Of repeats, the median run "
    "counts. p is from a two-sided paired permutation test, with Holm's correction."
)
_OUTCOMES = {
    "yes": "YES",
    "no": "NO",
    "unconfirmed": "unconfirmed",
    "time-out": "time-outs",
    "skipped": "skipped",
    "other limit": "other limits",
    "failure": "failures",
    "wrong": "wrong",
}


class Table(NamedTuple):
    """A table as plain text, with a label in the first column and numbers in the others.

    Attributes:
        name: One of `TABLE_NAMES`.
        title: What it shows.
        rows: The headings first. A label that begins with spaces is shown indented.
        samples: For each strategy, the runs that its numbers rest on, one for each instance.
        legend: A line for each thing that a reader needs to make sense of the cells.
        method: More on how the numbers come about, for documents, which have room for it.
        has_summary: Whether the last row sums up the others, and is set apart.
    """

    name: str
    title: str
    rows: list[list[str]]
    samples: Sequence[Sequence[Run]]
    legend: str
    method: str = ""
    has_summary: bool = False

    @property
    def notes(self) -> list[str]:
        return [*self.legend.splitlines(), *self.method.splitlines()]

    def without_zeros(self) -> Self:
        """Return the table without the columns that count nothing, for where room is short."""
        _, *cells = (set(column[1:]) for column in zip(*self.rows, strict=True))
        kept = [True, *(own - {"-"} != {"0"} for own in cells)]
        return self._replace(rows=[list(compress(row, kept)) for row in self.rows])


def tables(standings: Standings, names: Sequence[str] = (), base: str | None = None) -> list[Table]:
    """Return the tables with these names or, by default, all that have something to show.

    `base` is the competitor that the tables "baseline" and "worst" hold the others against.
    """
    if not names:
        is_shown = True, reach.has_several_sizes(standings), base is not None, base is not None
        names = list(compress(TABLE_NAMES, is_shown))
    return [_table(standings, name, base) for name in dict.fromkeys(names)]


def ranking(standings: Standings) -> list[list[str]]:
    """Return a row for each competitor."""
    p_values = _p_values(standings)
    rows = [_scores(standings, name, p_values.get(name)) for name in standings.entries]
    is_needed = {
        **{head: any(row[head] != "0" for row in rows) for head in ("unconfirmed", "skipped")},
        standings.metric.heading("spread"): _is_repeated(standings),
    }
    needed = [is_needed.get(head, True) for head in rows[0]]
    return [list(compress(cells, needed)) for cells in (rows[0], *map(dict.values, rows))]


def run_row(run: Run, standings: Standings) -> dict[str, Any]:
    """Return the columns of the CSV for one run. The column "entrant" names the competitor."""
    result, info, limits, provenance, *_ = run.record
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
        "seconds": round(run.record.seconds, 4),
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
        "clock": limits.clock,
    }
    if run.skip:
        row |= dict.fromkeys(("seconds", "build_seconds", "solve_seconds", "host"))
        row |= {"cause": "skipped", "note": "skipped by --give-up"}
    return row


def _table(standings: Standings, name: str, base: str | None) -> Table:
    samples = list(map(standings.medians, standings.competitors))
    if name == "ranking":
        metric = standings.metric
        about_par2 = _ABOUT_TIME.format(metric.unit) if metric.is_time else _ABOUT_A_COUNTER
        legend = f"{about_par2}\n{_ABOUT_P}"
        method = f"{_ABOUT_SPREAD}\n{_METHOD}" if _is_repeated(standings) else _METHOD
        return Table(name, "Ranking", ranking(standings), samples, legend, method, has_summary=True)
    if name == "reach":
        samples = [[run for run in runs if run.record.info.family] for runs in samples]
        if not any(samples):
            raise InputError("there is no reach table, as none of these instances has a family")
        return Table(name, "Reach", reach.reach(standings), samples, reach.LEGEND)
    if base is None:
        raise InputError(f"--table {name} needs --baseline STRATEGY")
    label = standings.label(base)
    others = baseline.paired_with(standings, base, with_skipped=name == "baseline")
    samples = [[run for run, _ in pairs] for pairs in others.values()] or samples
    if name == "baseline":
        rows = baseline.against(label, standings.medians(base), others)
        legend = baseline.LEGEND.format(standings.metric.heading("PAR-2"))
        return Table(name, f"Against {label}", rows, samples, legend)
    rows = baseline.worst(others, standings.metric)
    return Table(name, f"Furthest behind {label}", rows, samples, baseline.WORST_LEGEND)


def _is_repeated(standings: Standings) -> bool:
    return len({run.record.limits.seed for run in standings.runs}) > 1


def _p_values(standings: Standings) -> dict[str, float]:
    """Test each competitor against the next, if they have enough instances in common."""
    found = {
        name: p_value([one.par2 - other.par2 for one, other in standings.pairs(name, following)])
        for name, following in pairwise(standings.competitors)
    }
    return corrected({name: p for name, p in found.items() if p is not None})


def _scores(standings: Standings, name: str, p: float | None) -> dict[str, str]:
    metric, runs = standings.metric, standings.medians(name)
    outcomes = [run.outcome for run in runs]
    _, best, worst = zip(*standings.entries[name].values(), strict=True)
    return {
        "strategy": standings.label(name),
        "solved": f"{sum(run.solved for run in runs)}/{len(runs)}",
        **{head: str(outcomes.count(outcome)) for outcome, head in _OUTCOMES.items()},
        metric.heading("PAR-2"): metric.format(fmean(run.par2 for run in runs)),
        "p": format_p(p),
        metric.heading("spread"): f"{metric.format(fmean(best))} to {metric.format(fmean(worst))}",
    }
