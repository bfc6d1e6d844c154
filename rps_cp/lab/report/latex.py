"""Tables as LaTeX that needs only booktabs, and fits one column of a two-column `article`."""

import re
import textwrap
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePath
from typing import NamedTuple

from rps_cp.lab.report.captions import caption
from rps_cp.lab.report.labels import spelt, wrapped
from rps_cp.lab.report.standings import Standings
from rps_cp.lab.report.tables import Table
from rps_cp.messages import plural, printable

# All widths are in points. Those of characters are upper bounds for Computer Modern at 8 points.
_TABLE_WIDTH, _COLUMN_GAP, _INDENT = 229, 5, 6
_LEAST_ROOM_FOR_LABELS = 30
_WIDEST_CHARACTER = 8.8
_CHARACTER_WIDTHS = {
    **dict.fromkeys(".,:[]il", 2.4),
    **dict.fromkeys(" -fj", 2.9),
    **dict.fromkeys("()_rst", 3.4),
    **dict.fromkeys("0123456789/acegoz\N{EN DASH}", 4.26),
    **dict.fromkeys("bdhknpquvxyIJS", 4.8),
    **dict.fromkeys("EFLPZ", 5.8),
    **dict.fromkeys("ABCDGHKNOQRTUVXYw<=+", 6.7),
    "m": 7.1,
}
_MOST_LINES = 40  # of code in one float, each of which makes about one line on the page
_MOST_WAITING_FLOATS = 30  # LaTeX gives up if 53 wait for a place, the paper's own among them
_CHARACTERS_IN_A_LINE = 60  # of a note, at the table's width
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


class Column(NamedTuple):
    """A column of numbers, with the lines of its heading."""

    heading: list[str]
    cells: list[str]

    @property
    def width(self) -> float:
        return max(map(_width, [*self.heading, *self.cells])) + _COLUMN_GAP


def as_latex(standings: Standings, tables: Sequence[Table], file_name: str) -> str:
    """Return each table as a float with a caption, and with its notes and the warnings below it.

    The labels are named after the file, so that a paper can take in several files.
    """
    prefix = re.sub("[^A-Za-z0-9]+", "-", PurePath(file_name).stem)
    comments = r"Needs \usepackage{booktabs}.", *standings.faults, *standings.key_to_names
    blocks = ["".join(f"% {printable(comment)}\n" for comment in comments)]
    warnings = [f"Warning: {warning}." for warning in standings.warnings]
    if standings.faults:
        faulty = plural(len(standings.faults), "run")
        warnings.append(f"Warning: {faulty} gave a wrong or disputed answer, which does not score.")
    for table in tables:
        notes = _paragraphs([*table.notes, *warnings])
        first, *others = _on_pages([*_tabulars(table.without_zeros()), *notes])
        heading = _caption(caption(table, standings)) + rf"\label{{{prefix}:{table.name}}}"
        blocks.append(_float(heading, first))
        blocks += [_float(_caption(f"{table.title}, continued."), each) for each in others]
    for index in range(_MOST_WAITING_FLOATS, len(blocks), _MOST_WAITING_FLOATS):
        blocks[index] += "\\clearpage\n"
    return "\n".join(blocks)


def _tabulars(table: Table) -> Iterator[str]:
    """Yield one tabular or, if that would be too wide or too long, several."""
    (corner, *labels), *texts = zip(*(map(_writable, row) for row in table.rows), strict=True)
    parts: list[list[Column]] = [[]]
    for column in (_column(heading, cells) for heading, *cells in texts):
        if parts[-1] and _room_beside([*parts[-1], column]) < _LEAST_ROOM_FOR_LABELS:
            parts.append([])
        parts[-1].append(column)
    for columns in parts:
        room = _room_beside(columns)
        head = [_stacked(wrapped(corner, room, _width), "l")]
        head += [_stacked(column.heading, "r") for column in columns]
        numbers = zip(*(column.cells for column in columns), strict=True)
        body = [_row(label, cells, room) for label, cells in zip(labels, numbers, strict=True)]
        if table.has_summary:
            body[-1] = f"\\midrule\n{body[-1]}"
        for rows in _on_pages(body):
            lines = [
                rf"\begin{{tabular}}{{@{{}}l{'r' * len(columns)}@{{}}}}",
                *(r"\toprule", " & ".join(head) + r" \\", r"\midrule", *rows, r"\bottomrule"),
                r"\end{tabular}",
            ]
            yield "\n".join(lines)


def _column(heading: str, cells: Sequence[str]) -> Column:
    """The heading is broken into lines that are about as wide as the numbers under it."""
    cells = [cell.replace(" to ", "\N{EN DASH}") for cell in cells]
    words = re.split(" |(?<=[a-z]-)", heading)
    room = min(_TABLE_WIDTH / 2, max(map(_width, [*cells, *words])))
    return Column(wrapped(heading, room, _width), cells)


def _room_beside(columns: Iterable[Column]) -> float:
    return _TABLE_WIDTH - sum(column.width for column in columns)


def _row(label: str, cells: Sequence[str], room: float) -> str:
    """A label that has no room beside its numbers stands above them, across the table."""
    indent = _INDENT if label.startswith(" ") else 0
    space, label = rf"\hspace*{{{indent}pt}}" * bool(indent), label.strip()
    numbers = "".join(f" & {_escaped(cell)}" for cell in cells)
    if indent + _width(label) <= room:
        return rf"{space}{_escaped(label)}{numbers} \\"
    lines = [
        rf"\multicolumn{{{len(cells) + 1}}}{{@{{}}l@{{}}}}{{{space}{_escaped(line)}}} \\"
        for line in wrapped(label, _TABLE_WIDTH - indent, _width)
    ]
    return "\n".join([*lines, rf"{numbers} \\"] if any(cells) else lines)


def _stacked(lines: Sequence[str], side: str) -> str:
    text = r"\\".join(map(_escaped, lines))
    return rf"\begin{{tabular}}[b]{{@{{}}{side}@{{}}}}{text}\end{{tabular}}" if lines[1:] else text


def _on_pages(blocks: Iterable[str]) -> list[list[str]]:
    """Group rows, lines or the parts of a float, so that each group fits on a page."""
    pages: list[list[str]] = [[]]
    for block in blocks:
        if pages[-1] and sum(each.count("\n") + 1 for each in [*pages[-1], block]) > _MOST_LINES:
            pages.append([])
        pages[-1].append(block)
    return pages


def _float(heading: str, parts: Sequence[str]) -> str:
    lines = [
        r"\begin{table}",
        heading,
        rf"\smallskip\centering\footnotesize\setlength{{\tabcolsep}}{{{_COLUMN_GAP / 2:g}pt}}",
        "\n\\par\\medskip\n".join(parts),
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _paragraphs(notes: Iterable[str]) -> Iterator[str]:
    """Yield the notes as one block or, if that would be too long, several."""
    lines = []
    for note in notes:
        code = rf"\hangindent={_INDENT}pt {_running_text(note)}\par"
        lines += textwrap.wrap(
            code, _CHARACTERS_IN_A_LINE, break_long_words=False, break_on_hyphens=False
        )
    for page in _on_pages(lines):
        yield "\n".join([r"{\raggedright", *page, r"\par}"])


def _caption(text: str) -> str:
    return rf"\caption{{{_running_text(text)}}}"


def _running_text(text: str) -> str:
    """LaTeX breaks a line only at its spaces, which a long label may lack."""
    words = (wrapped(word, _TABLE_WIDTH / 3, _width) for word in _writable(text).split())
    return " ".join(r"\allowbreak ".join(map(_escaped, pieces)) for pieces in words)


def _width(line: str) -> float:
    return sum(_CHARACTER_WIDTHS.get(char, _WIDEST_CHARACTER) for char in line)


def _writable(text: str) -> str:
    """Spell out the characters that pdflatex lacks."""
    return "".join(
        char if char.isascii() or char in _MATH or char in _KNOWN_TO_LATEX else spelt(char)
        for char in unicodedata.normalize("NFC", printable(text))
    )


def _escaped(line: str) -> str:
    return re.sub("-(?=-)", "-{}", line.translate(_ESCAPES))  # two would become a dash
