"""Tables as LaTeX that pdflatex compiles with only booktabs, and that fits the class `article`."""

import re
import textwrap
import unicodedata
from collections.abc import Iterable, Iterator, Sequence

from rps_cp.lab.report.labels import spelt
from rps_cp.lab.report.standings import Standings
from rps_cp.lab.report.tables import Table
from rps_cp.messages import printable

# Widths are counted in digits of the table's font.
_PAGE_WIDTH, _COLUMN_GAP, _WIDEST_CHARACTER = 80, 1.4, 1.7
_CHARACTER_WIDTHS = {
    **dict.fromkeys("0123456789/abcdeghknopquvxyz", 1.0),
    **dict.fromkeys(" .,:-()fijlrst", 0.7),
}
_LONGEST_LINE = 24  # of a cell, in characters
_MATH = {
    **{c: unicodedata.name(c).split()[-1].lower() for c in "αβγδεζηθικμνξπρστυφχψω"},
    **{c: unicodedata.name(c).split()[-1].title() for c in "ΓΔΘΞΠΣΦΨΩ"},
    **{"λ": "lambda", "Λ": "Lambda", "≤": "leq", "≥": "geq", "≠": "neq", "≈": "approx"},
    **{"±": "pm", "×": "times", "→": "to", "∞": "infty", "∧": "land", "∨": "lor", "¬": "neg"},  # noqa: RUF001
}
_KNOWN_TO_LATEX = "àáâãäåæçèéêëìíîïñòóôõöøùúûüýÿßčěłńőřśšűźżžÀÁÄÅÇÉÖØÜČŁŠŽ°²³·–—‘’“”…"  # noqa: RUF001
_ESCAPES = str.maketrans(
    {
        **{char: f"$\\{name}$" for char, name in _MATH.items()},
        **{char: f"\\{char}" for char in "#$%&_{}"},
        **{char: f"{{{char}}}" for char in "[]*`'"},  # else a row's option, or part of a ligature
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\texttt{\char34}",
    }
)

Cell = list[str]  # its lines
Column = Sequence[Cell]


def as_latex(standings: Standings, tables: Sequence[Table]) -> str:
    """Each table as a tabular for the package booktabs, with its notes as comments."""
    notes = (r"Needs \usepackage{booktabs}.", *standings.faults, *standings.warnings)
    return _comments(notes) + "\n\\medskip\n".join(
        _comments([table.title, *table.notes]) + _tabular(part, table.has_summary)
        for table in tables
        for part in _parts(table.without_zeros())
    )


def _parts(table: Table) -> Iterator[list[Column]]:
    """Split a table that is wider than the page. Each part has the labels in its first column."""
    labels, *columns = zip(*(map(_lines, row) for row in table.rows), strict=True)
    part: list[Column] = [labels]
    for column in columns:
        if sum(map(_width, [*part, column])) > _PAGE_WIDTH and part[1:]:
            yield part
            part = [labels]
        part.append(column)
    yield part


def _lines(cell: str) -> Cell:
    """Spell out the characters that pdflatex lacks, and wrap a long name."""
    text = "".join(
        char if char.isascii() or char in _MATH or char in _KNOWN_TO_LATEX else spelt(char)
        for char in unicodedata.normalize("NFC", printable(cell))
    )
    return textwrap.wrap(text, _LONGEST_LINE) or [""]


def _width(column: Column) -> float:
    lines = (line for cell in column for line in cell)
    widths = (
        sum(_CHARACTER_WIDTHS.get(char, _WIDEST_CHARACTER) for char in line) for line in lines
    )
    return max(widths) + _COLUMN_GAP


def _tabular(columns: Sequence[Column], has_summary: bool) -> str:
    head, *body = (" & ".join(map(_escaped, row)) + r" \\" for row in zip(*columns, strict=True))
    if has_summary:
        body.insert(-1, r"\midrule")
    lines = [
        r"\noindent{\footnotesize\setlength{\tabcolsep}{3pt}%",
        rf"\begin{{tabular}}{{l{'r' * (len(columns) - 1)}}}",
        *(r"\toprule", head, r"\midrule", *body, r"\bottomrule"),
        r"\end{tabular}}",
    ]
    return "\n".join(lines) + "\n"


def _escaped(cell: Cell) -> str:
    text = r"\\".join(line.translate(_ESCAPES) for line in cell)
    text = re.sub("-(?=-)", "-{}", text)  # two would become a dash
    return r"\begin{tabular}[t]{@{}l@{}}" + text + r"\end{tabular}" if cell[1:] else text


def _comments(notes: Iterable[str]) -> str:
    return "".join(f"% {printable(note)}\n" for note in notes)
