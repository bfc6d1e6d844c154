"""A report as CSV, as Markdown, and as one HTML page that needs nothing else."""

import csv
import io
import re
from base64 import b64encode
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from itertools import chain
from typing import Any

from rps_cp.lab.report.captions import caption
from rps_cp.lab.report.standings import Standings
from rps_cp.lab.report.tables import Table, run_row
from rps_cp.messages import printable

_CAPTIONS = {
    "cactus": (
        "Cactus plot",
        "Each strategy's solved instances, sorted by cost, of those that every strategy ran. "
        "Lower and further right is better; the dashed line is the limit.",
    ),
    "time": (
        "Cost against K",
        "Building and solving. An unsolved run counts as the limit, where a cross marks it. "
        "Skipped runs are left out.",
    ),
    "size": (
        "Model size against K",
        "The median, as stated to the engine: a global constraint counts as one, however large.",
    ),
    "head-to-head": (
        "Head to head",
        "A mark for each instance. Above the diagonal, the strategy on the x-axis is the better. "
        "An unsolved run lies on the dashed line of its limit.",
    ),
    "transition": (
        "Phase transition",
        "The share of YES (grey, right axis) and each strategy's median cost. The band reaches "
        "from counting the instances that nobody solved as NO to counting them as YES.",
    ),
}
_PAGE_COLUMNS = ("instance", "entrant", "seed", "outcome", "seconds", "peak_memory_mb", "note")
_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; max-width: 68rem; margin: 2rem auto; padding: 0 1rem }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .2rem .7rem; border-bottom: 1px solid #ddd; text-align: left }
.scores :is(th, td):not(:first-child) { text-align: right }
.scores td:first-child { white-space: pre-wrap }
.summed tr:last-child { font-style: italic }
.runs { font-size: 13px } img { max-width: 100% } p { color: #444 }
.wrong, .warning { padding: .6rem 2rem; border-left: 4px solid }
.wrong { background: #fdecea; border-color: #c0392b }
.warning { background: #fff8e1; border-color: #e69f00 }
"""
_MOST_RUNS_UNFOLDED = 1000


def as_csv(standings: Standings, for_excel: bool = False) -> str:
    """Return a row for each run.

    Excel needs a byte order mark to read the file as UTF-8. Other readers take that mark for a
    part of the first column's name, so it is written only `for_excel`.
    """
    buffer = io.StringIO()
    rows = [run_row(run, standings) for run in standings.runs]
    writer = csv.writer(buffer, lineterminator="\n")
    writer.writerow(rows[0])
    writer.writerows(map(_never_a_formula, row.values()) for row in rows)
    text = buffer.getvalue()
    return f"\ufeff{text}" if for_excel else text


def as_html(standings: Standings, tables: Sequence[Table], svgs: Mapping[str, bytes]) -> str:
    """Wrong answers first, then the tables, the plots and the runs."""
    about = chain(*standings.conditions.values(), standings.key_to_names)
    parts = [
        '<!doctype html><html lang="en"><meta charset="utf-8"><title>rps-cp report</title>',
        f'<meta name="viewport" content="width=device-width"><style>{_STYLE}</style>',
        "<h1>rps-cp report</h1>",
        _notes("wrong", standings.faults),
        _notes("warning", standings.warnings),
        f"<p>{'<br>'.join(escape(printable(line)) for line in about)}</p>",
    ]
    for table in tables:
        parts += [
            f"<h2>{escape(printable(table.title))}</h2>",
            _table("scores summed" if table.has_summary else "scores", table.rows),
            f"<p>{'<br>'.join(map(escape, table.notes))}</p>",
        ]
    for name, svg in svgs.items():
        title, explanation = _CAPTIONS[name]
        data = f"data:image/svg+xml;base64,{b64encode(svg).decode()}"
        parts.append(f'<h2>{title}</h2><p>{explanation}</p><img alt="{title}" src="{data}">')
    whole_rows = (run_row(run, standings) for run in standings.runs)
    rows = ([row[column] for column in _PAGE_COLUMNS] for row in whole_rows)
    parts += [
        f"<h2>Runs</h2><details{' open' * (len(standings.runs) <= _MOST_RUNS_UNFOLDED)}>",
        f"<summary>{len(standings.runs):,} runs</summary>",
        _table("runs", [[column.replace("_", " ") for column in _PAGE_COLUMNS], *rows]),
        "</details></html>\n",
    ]
    return "\n".join(filter(None, parts))


def as_markdown(standings: Standings, tables: Sequence[Table]) -> str:
    """Wrong answers and warnings first, then each table with its caption and its notes."""
    notes = *standings.faults, *standings.warnings, *standings.key_to_names
    blocks = [f"> {_as_markdown_text(note)}" for note in notes]
    for table in tables:
        head, *body = (list(map(_as_markdown_text, row)) for row in table.without_zeros().rows)
        alignment = ["---", *["---:"] * (len(head) - 1)]
        blocks += [
            f"### {_as_markdown_text(table.title)}",
            _as_markdown_text(caption(table, standings)),
            "\n".join(f"| {' | '.join(row)} |" for row in (head, alignment, *body)),
            "\n".join(f"- {_as_markdown_text(note)}" for note in table.notes),
        ]
    return "\n\n".join(blocks) + "\n"


def _as_markdown_text(cell: str) -> str:
    text = re.sub(r"[\\`*_\[\]<>|&~$#]", r"\\\g<0>", printable(cell))
    return re.sub("^ +", "&emsp;", text)


def _never_a_formula(cell: Any) -> Any:
    """A spreadsheet takes text that starts like this for a formula, unless a quote comes first."""
    if not isinstance(cell, str):
        return cell
    text = printable(cell)
    return f"'{text}" if text.lstrip().startswith(tuple("=+-@")) else text


def _notes(kind: str, lines: Sequence[str]) -> str:
    items = "".join(f"<li>{escape(line)}</li>" for line in lines)
    return items and f'<ul class="{kind}">{items}</ul>'


def _table(kind: str, rows: Sequence[Sequence[Any]]) -> str:
    def row(tag: str, cells: Iterable[Any]) -> str:
        texts = (escape("" if cell is None else str(cell)) for cell in cells)
        return f"<tr>{''.join(f'<{tag}>{text}</{tag}>' for text in texts)}</tr>\n"

    body = "".join(row("td", cells) for cells in rows[1:])
    return f'<table class="{kind}">\n{row("th", rows[0])}{body}</table>'
