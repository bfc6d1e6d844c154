"""A report as CSV, and as one HTML page that needs nothing else."""

import csv
import io
from base64 import b64encode
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import Any

from rps_cp.lab.report.standings import Run, Standings, hardware_of, limits_of, versions_of

_CAPTIONS = {
    "cactus": (
        "Cactus plot",
        "Each strategy's solved instances, sorted by time. "
        "Lower and further right is better; the dashed line is the time limit.",
    ),
    "time": (
        "Time against K",
        "Building and solving. An unsolved run counts as the time limit, where a cross marks it.",
    ),
    "size": (
        "Model size against K",
        "The median, as stated to the engine: a global constraint counts as one, however large.",
    ),
    "head-to-head": (
        "Head to head",
        "The two best, a mark for each instance. Above the diagonal, the winner is the faster.",
    ),
}
_PAGE_COLUMNS = ("instance", "entrant", "seed", "outcome", "seconds", "peak_memory_mb", "note")
_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; max-width: 68rem; margin: 2rem auto; padding: 0 1rem }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .2rem .7rem; border-bottom: 1px solid #ddd; text-align: left }
.ranking :is(th, td):not(:first-child) { text-align: right }
.ranking tr:last-child { font-style: italic }
.runs { font-size: 13px } img { max-width: 100% } p { color: #444 }
.wrong, .warning { padding: .6rem 2rem; border-left: 4px solid }
.wrong { background: #fdecea; border-color: #c0392b }
.warning { background: #fff8e1; border-color: #e69f00 }
"""
_MOST_RUNS_UNFOLDED = 1000


def as_csv(standings: Standings) -> str:
    """A row for each run."""
    buffer = io.StringIO()
    rows = list(map(_row, standings.runs))
    writer = csv.writer(buffer, lineterminator="\n")
    writer.writerow(rows[0])
    writer.writerows(map(_inert, row.values()) for row in rows)
    return buffer.getvalue()


def as_html(standings: Standings, svgs: Mapping[str, bytes]) -> str:
    """Wrong answers first, then the ranking, the plots and the runs."""
    records = [run.record for run in standings.runs]
    conditions = [sorted(set(map(part, records))) for part in (limits_of, hardware_of, versions_of)]
    parts = [
        '<!doctype html><html lang="en"><meta charset="utf-8"><title>rps-cp report</title>',
        f'<meta name="viewport" content="width=device-width"><style>{_STYLE}</style>',
        "<h1>rps-cp report</h1>",
        _notes("wrong", standings.objections),
        _notes("warning", standings.warnings),
        f"<p>{'<br>'.join(escape(line) for lines in conditions for line in lines)}</p>",
        "<h2>Ranking</h2>",
        _table("ranking", standings.table()),
        "<p>PAR-2 is the mean time, with twice the limit for each unsolved instance. The virtual "
        "best picks the fastest strategy for each instance. Of repeats, the median run counts.</p>",
    ]
    for name, svg in svgs.items():
        title, caption = _CAPTIONS[name]
        source = f"data:image/svg+xml;base64,{b64encode(svg).decode()}"
        parts.append(f'<h2>{title}</h2><p>{caption}</p><img alt="{title}" src="{source}">')
    rows = ([row[column] for column in _PAGE_COLUMNS] for row in map(_row, standings.runs))
    parts += [
        f"<h2>Runs</h2><details{' open' * (len(records) <= _MOST_RUNS_UNFOLDED)}>",
        f"<summary>{len(records):,} runs</summary>",
        _table("runs", [[column.replace("_", " ") for column in _PAGE_COLUMNS], *rows]),
        "</details></html>\n",
    ]
    return "\n".join(filter(None, parts))


def _row(run: Run) -> dict[str, Any]:
    record, stats = run.record, run.record["stats"]
    return {
        **{key: record[key] for key in ("instance", "family", "n", "k", "strategy")},
        "entrant": run.entrant,
        **{key: record[key] for key in ("seed", "verdict", "cause")},
        "outcome": run.outcome,
        "seconds": round(run.seconds, 4),
        "par2": round(run.par2, 4),
        **{key: record[key] for key in ("build_seconds", "solve_seconds", "peak_memory_mb")},
        **{key: stats.get(key) for key in ("variables", "constraints", "conflicts", "nodes")},
        **{key: record[key] for key in ("time_limit", "memory_limit")},
        "host": record["machine"].get("host"),
        "note": run.objection or record["detail"],
    }


def _inert(cell: Any) -> Any:
    """A spreadsheet takes text that starts like this for a formula, unless a quote comes first."""
    risky = isinstance(cell, str) and cell.lstrip(" ").startswith(tuple("=+-@\t\r\n"))
    return f"'{cell}" if risky else cell


def _notes(kind: str, lines: Sequence[str]) -> str:
    items = "".join(f"<li>{escape(line)}</li>" for line in lines)
    return items and f'<ul class="{kind}">{items}</ul>'


def _table(kind: str, rows: Sequence[Sequence[Any]]) -> str:
    def row(tag: str, cells: Iterable[Any]) -> str:
        texts = (escape("" if cell is None else str(cell)) for cell in cells)
        return f"<tr>{''.join(f'<{tag}>{text}</{tag}>' for text in texts)}</tr>\n"

    body = "".join(row("td", cells) for cells in rows[1:])
    return f'<table class="{kind}">\n{row("th", rows[0])}{body}</table>'
