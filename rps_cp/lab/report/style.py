"""How the figures look: colours, labels, axes, and names in any script."""

import io
from collections.abc import Callable, Iterable, Sequence
from itertools import cycle
from statistics import median
from typing import Any, NamedTuple

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font
from matplotlib.textpath import text_to_path
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter

from rps_cp.lab.report.labels import spelt, wrapped
from rps_cp.lab.report.standings import VIRTUAL_BEST, Run, Standings
from rps_cp.lab.results.grouping import grouped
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
# matplotlib takes each character from the first of these that has it. It brings the first along,
# and the others are the usual Korean fonts of Linux, Windows and macOS.
FONTS = ("DejaVu Sans", "Noto Sans CJK KR", "NanumGothic", "Malgun Gothic", "Apple SD Gothic Neo")
LIMIT_LOOK: Any = {"color": "grey", "linewidth": 0.8, "linestyle": "--"}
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

    def text(self, name: str) -> str:
        """A name as a figure can show it. A character that none of the fonts has is spelt."""
        name, half = printable(name), _LONGEST_NAME // 2
        name = name if len(name) <= _LONGEST_NAME else f"{name[:half]}...{name[-half:]}"
        with matplotlib.rc_context(SETTINGS):
            fonts = [get_font(findfont(FontProperties(family=[each]))) for each in self.fonts]
        return "".join(
            char if any(font.get_char_index(ord(char)) for font in fonts) else spelt(char)
            for char in name
        )

    def label(self, competitor: str) -> str:
        return self.text(self.labels[competitor])

    def width(self, text: str, size: float) -> float:
        """Return the width of the longest line in points, for text of `size` points."""
        font = FontProperties(family=self.fonts, size=size)
        measure = text_to_path.get_text_width_height_descent
        return max(measure(line, font, ismath=False)[0] for line in text.split("\n"))

    def wrapped(self, text: str, points: float, size: float) -> str:
        """Break text into lines of at most this width."""
        return "\n".join(wrapped(text, points, lambda line: self.width(line, size)))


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
    installed = fontManager.get_font_names()  # matplotlib would complain of each that is missing
    return Style(lines, labels, [font for font in FONTS if font in installed])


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


def draw_medians(
    axes: Axes,
    runs: Iterable[Run],
    style: Style,
    x_of: Callable[[Run], float] = lambda run: run.record.info.k,
    y_of: Callable[[Run], float] = drawn_cost,
) -> None:
    """Draw a line for each competitor: by default, its median cost at each K."""
    for competitor, own in grouped(runs, lambda run: run.competitor).items():
        by_x = grouped(sorted(own, key=x_of), x_of)
        medians = [median(map(y_of, alike)) for alike in by_x.values()]
        axes.plot(list(by_x), medians, **style.lines[competitor])


def mark_limits(axes: Axes, runs: Iterable[Run]) -> None:
    for limit in {run.metric.limit(run.record) for run in runs}:
        axes.update_datalim([(0, limit / 10)], updatex=False)  # a range, even with nothing solved
        axes.axhline(limit, **LIMIT_LOOK)


def log_scale(axes: Axes, which: str) -> None:
    """With plain labels, as matplotlib's own are math text, which is turned off."""
    axes.set(**{f"{which}scale": "log"})
    axis = axes.xaxis if which == "x" else axes.yaxis
    axis.set_major_locator(_TwoOrMoreTicks())
    axis.set_major_formatter(lambda value, _: f"{value:,.10g}")
    axis.set_minor_formatter(NullFormatter())


class _TwoOrMoreTicks(LogLocator):
    """The roundest numbers of which a logarithmic axis has two, as one tick gives no scale."""

    def tick_values(self, vmin: float, vmax: float) -> Sequence[float]:
        for locator in LogLocator(numticks=7), LogLocator(subs=(1, 2, 5), numticks=7):
            ticks = [tick for tick in locator.tick_values(vmin, vmax) if vmin <= tick <= vmax]
            if len(ticks) > 1:
                return ticks
        return MaxNLocator(4, min_n_ticks=2).tick_values(vmin, vmax)
