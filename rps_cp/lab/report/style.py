"""How the figures look: colours, labels, axes, and names in any script."""

import io
import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import cycle
from typing import Any, NamedTuple

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font
from matplotlib.textpath import text_to_path

from rps_cp.lab.report.labels import spelt
from rps_cp.lab.report.standings import VIRTUAL_BEST, Run, Standings
from rps_cp.messages import printable

# Okabe and Ito's colours, then Tol's, which survive colour blindness.
_BUILT_IN_COLOURS = {
    "matching": "#0072b2",
    "flow": "#009e73",
    "cnf": "#e69f00",
    "unrolled": "#d55e00",
    "automaton": "#cc79a7",
    "csp": "#56b4e9",
    "dfs": "#7f7f7f",
    "places": "#332288",
    "auto": "#882255",
}
_OTHER_COLOURS = ("#999933", "#aa4499", "#44aa99", "#8c564b", "#117733")
_MARKERS = "osD^vP*<>hp"
_FONT = "DejaVu Sans"
SETTINGS: Any = {
    **matplotlib.rcParamsDefault,  # whatever the user's matplotlibrc says
    "text.parse_math": False,  # a $ in a strategy's name is just text
    "svg.hashsalt": "rps-cp",
    "pdf.fonttype": 42,
    "axes.grid": True,
    "grid.alpha": 0.25,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "lines.markersize": 4.5,
}
_LONGEST_NAME = 160  # characters; a name up to this length is wrapped, and a longer one is cut


class Style(NamedTuple):
    """Each competitor's line and label, which are the same in all figures of a report."""

    lines: dict[str, dict[str, Any]]
    labels: dict[str, str]
    fonts: list[str]
    unwritable: set[str]  # characters that no installed font has

    def text(self, name: str) -> str:
        """A name as a figure can show it."""
        name, half = printable(name), _LONGEST_NAME // 2
        name = name if len(name) <= _LONGEST_NAME else f"{name[:half]}...{name[-half:]}"
        return "".join(spelt(char) if char in self.unwritable else char for char in name)

    def label(self, competitor: str) -> str:
        return self.text(self.labels[competitor])

    def width(self, text: str, size: float) -> float:
        """Return the width of the longest line in points, for text of `size` points."""
        font = FontProperties(family=self.fonts, size=size)
        measure = text_to_path.get_text_width_height_descent
        return max(measure(line, font, ismath=False)[0] for line in text.split("\n"))

    def wrapped(self, text: str, points: float, size: float) -> str:
        """Break text into lines of at most this width, if possible after a space or an option."""
        if self.width(text, size) <= points:
            return text
        lines = [""]
        for word in re.split(r"(?<=[ ,:/])", text):
            for piece in [word] if self.width(word, size) <= points else word:
                if lines[-1] and self.width(lines[-1] + piece.rstrip(), size) > points:
                    lines.append("")
                lines[-1] += piece
        return "\n".join(map(str.rstrip, lines))


def style_of(standings: Standings) -> Style:
    """A built-in strategy has the same colour in every report."""
    names = sorted(standings.competitors)
    own = {name: _BUILT_IN_COLOURS[name] for name in names if name in _BUILT_IN_COLOURS}
    free = [c for c in (*_OTHER_COLOURS, *_BUILT_IN_COLOURS.values()) if c not in own.values()]
    colours, dashes = cycle(free), cycle(("--", "-", "-."))
    lines: dict[str, dict[str, Any]] = {VIRTUAL_BEST: {"color": "black", "linestyle": ":"}}
    for name, marker in zip(names, cycle(_MARKERS)):
        colour, dash = (own[name], "-") if name in own else (next(colours), next(dashes))
        lines[name] = {"color": colour, "linestyle": dash, "marker": marker}
    labels = {name: standings.label(name) for name in standings.entries}
    infos = (run.record.info for run in standings.runs)
    families = {f"{info.family} {info.family_options}" for info in infos}
    return Style(lines, labels, *_fonts([*labels.values(), *families, standings.metric.unit]))


def render(figure: Figure, file_format: str) -> bytes:
    """A figure as "svg", "pdf" or "png"; the same results give the same bytes."""
    buffer = io.BytesIO()
    with matplotlib.rc_context(SETTINGS):
        undated = {"CreationDate" if file_format == "pdf" else "Date": None}
        figure.savefig(buffer, format=file_format, metadata=undated, dpi=200)
    return buffer.getvalue()


def drawn_cost(run: Run) -> float:
    """An unsolved run is drawn at its limit."""
    return max(run.metric.least, run.par2 if run.solved else run.metric.limit(run.record))


def mark_limits(axes: Axes, runs: Iterable[Run]) -> None:
    for limit in {run.metric.limit(run.record) for run in runs}:
        axes.update_datalim([(0, limit / 10)], updatex=False)  # a range, even with nothing solved
        axes.axhline(limit, color="grey", linewidth=0.8, linestyle="--")


def log_scale(axes: Axes, which: str) -> None:
    """With plain labels, as matplotlib's own are math text, which is turned off."""
    axes.set(**{f"{which}scale": "log"})
    axis = axes.xaxis if which == "x" else axes.yaxis

    def within_a_decade(value: float, _: object) -> str:
        low, high = axis.get_view_interval()
        return f"{value:,.10g}" if high < 10 * low else ""

    axis.set_major_formatter(lambda value, _: f"{value:,.10g}")
    axis.set_minor_formatter(within_a_decade)


@matplotlib.rc_context(SETTINGS)
def _fonts(names: Iterable[str]) -> tuple[list[str], set[str]]:
    """The installed fonts that it takes to write these names, and the characters left over."""
    missing, fonts = set(printable("".join(names))), []
    # The Last Resort font claims every character, and draws a box for it.
    installed = {font.name for font in fontManager.ttflist if "Last Resort" not in font.name}
    for name in (_FONT, *sorted(installed)):
        with suppress(OSError, RuntimeError, ValueError):  # a font that is gone, or damaged
            has = get_font(findfont(FontProperties(family=[name]))).get_char_index
            if written := {char for char in missing if has(ord(char))}:
                fonts.append(name)
                missing -= written
        if not missing:
            break
    return fonts or [_FONT], missing
