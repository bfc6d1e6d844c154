"""Lay a plot out: as one wide figure with all its panels, or as a figure for each panel."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from math import ceil
from typing import Any, NamedTuple

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from rps_cp.arguments import require_number
from rps_cp.errors import InputError
from rps_cp.lab.report.style import SETTINGS, Style, log_scale

_POINTS_PER_INCH = 72
_MOST_COLUMNS = 3
_WIDE_LEGEND_INCHES = 4
_NARROWEST_INCHES, _WIDEST_INCHES = 2, 20
_SMALL, _LARGE = 7, 8  # the sizes of text in a single panel, in points
_SINGLE_SETTINGS: Any = {
    **dict.fromkeys(("font.size", "axes.titlesize", "axes.labelsize"), _LARGE),
    **dict.fromkeys(("legend.fontsize", "xtick.labelsize", "ytick.labelsize"), _SMALL),
    "lines.linewidth": 1,
    "lines.markersize": 3,
}
# The room that a legend takes besides its text, in units of the text's size.
_HANDLE, _HANDLE_GAP, _COLUMN_GAP = 3, 0.6, 1
_LINE_HEIGHT = 1.2
_LONGEST_FILE_NAME = 80


class Panel(NamedTuple):
    """One pair of axes.

    Attributes:
        name: What its file is named after.
        draw: Fills the axes, whose y-axis is logarithmic.
        notes: The competitors that its legend lists, each with a text to follow the label.
    """

    name: str
    draw: Callable[[Axes], None]
    notes: Mapping[str, str]


class Plot(NamedTuple):
    """Panels that belong together.

    Attributes:
        panels: At least one.
        unit: The label of the y-axis.
        symbols: What the legend explains besides the competitors.
        panel_inches: The width of a panel among several.
        is_square: Whether both axes have the same scale.
    """

    panels: Sequence[Panel]
    unit: str
    symbols: Sequence[Line2D] = ()
    panel_inches: float = 3.2
    is_square: bool = False


def require_figure_width(inches: float) -> None:
    """Refuse a width that leaves no room for the labels, or is likely to be in another unit."""
    if not _NARROWEST_INCHES <= require_number(inches, "figure_width") <= _WIDEST_INCHES:
        span = f"from {_NARROWEST_INCHES} to {_WIDEST_INCHES}"
        raise InputError(f"the width of a figure is in inches, {span}, not {inches:g}")


def whole_figure(plot: Plot, style: Style) -> Figure:
    """Return all panels on one y-axis, with the legend to their right."""
    count = len(plot.panels)
    columns = min(_MOST_COLUMNS, count)
    rows = ceil(count / columns)
    width, height = plot.panel_inches * columns + 0.5, 2.8 * rows + 0.8
    if count == 1:
        width, height = 5.5, 5.2 if plot.is_square else 4
    with matplotlib.rc_context(SETTINGS | {"font.family": style.fonts}):
        figure = Figure(figsize=(width, height), layout="constrained")
        all_axes: list[Axes] = []
        for index in range(count):
            first = next(iter(all_axes), None)
            all_axes.append(figure.add_subplot(rows, columns, index + 1, sharey=first))
            _prepare(all_axes[-1], "" if index % columns else plot.unit)
        for axes, panel in zip(all_axes, plot.panels, strict=True):
            panel.draw(axes)
            _wrap_titles(axes, style, width / columns - 0.8, 0.6 * height / rows)
        # Where the panels' notes differ, the first panel is the one that covers everything.
        notes: dict[str, str] = {}
        for panel in plot.panels:
            notes = {**notes, **panel.notes, **notes}
        size = matplotlib.rcParams["font.size"]
        handles, texts = _entries(plot, notes, style, _WIDE_LEGEND_INCHES * _POINTS_PER_INCH, size)
        more_width, least_height = _legend(figure, handles, texts, "outside right upper")
        figure.set_size_inches(width + more_width, max(height, least_height + 0.3))
    return figure


def single_figures(plot: Plot, style: Style, inches: float) -> Iterator[tuple[str, Figure]]:
    """Yield each panel as a figure of this width, with a name that is fit for a file."""
    taken: set[str] = set()
    for panel in plot.panels:
        stem = re.sub(r"\W+", "-", panel.name.lower()).strip("-") or "panel"
        name = stem = stem.encode()[:_LONGEST_FILE_NAME].decode(errors="ignore")
        while name in taken:
            name = f"{stem}-{len(taken) + 1}" if name == stem else f"{name}-2"
        taken.add(name)
        with matplotlib.rc_context(SETTINGS | _SINGLE_SETTINGS | {"font.family": style.fonts}):
            figure = _single_figure(plot, panel, style, inches)
        yield name, figure


def _single_figure(plot: Plot, panel: Panel, style: Style, width: float) -> Figure:
    """The legend goes below and makes the figure taller, so that nothing has to shrink."""
    height = width * 0.95 if plot.is_square else max(1.9, width * 0.7)
    figure = Figure(figsize=(width, height), layout="constrained")
    axes = figure.add_subplot()
    _prepare(axes, plot.unit)
    panel.draw(axes)
    _wrap_titles(axes, style, width - 0.7 - 0.4 * len(figure.axes[1:]), 0.6 * height)
    for each in figure.axes:  # ticks are made when the figure is saved, under other settings
        each.tick_params(which="both", labelsize=_SMALL)
    room, beside_text = width * _POINTS_PER_INCH - 2 * _SMALL, (_HANDLE + _HANDLE_GAP) * _SMALL
    handles, texts = _entries(plot, panel.notes, style, room - beside_text, _SMALL)
    widest = max(style.width(text, _SMALL) for text in texts) + beside_text
    gap = _COLUMN_GAP * _SMALL
    columns = max(1, int((room + gap) / (widest + gap)))
    _, more_height = _legend(figure, handles, texts, "outside lower center", columns)
    figure.set_size_inches(width, height + more_height)
    return figure


def _prepare(axes: Axes, unit: str) -> None:
    axes.set_ylabel(unit)
    axes.locator_params("x", integer=True, min_n_ticks=1)
    log_scale(axes, "y")


def _wrap_titles(axes: Axes, style: Style, width: float, height: float) -> None:
    """Break the title and the labels of the axes into lines that fit this many inches."""
    side = axes.yaxis.label
    size = float(side.get_fontsize())
    side.set_text(style.wrapped(side.get_text(), height * _POINTS_PER_INCH, size))
    # Each further line at the side leaves less room for the text above and below the axes.
    points = width * _POINTS_PER_INCH - _LINE_HEIGHT * size * side.get_text().count("\n")
    for text in axes.title, axes.xaxis.label:
        text.set_text(style.wrapped(text.get_text(), points, float(text.get_fontsize())))


def _entries(
    plot: Plot, notes: Mapping[str, str], style: Style, points: float, size: float
) -> tuple[list[Line2D], list[str]]:
    """Return the lines of a legend, and their texts, which are at most `points` wide."""
    handles = [Line2D([], [], **style.lines[name]) for name in notes]
    texts = [style.label(name) + note for name, note in notes.items()]
    texts += [str(symbol.get_label()) for symbol in plot.symbols]
    return [*handles, *plot.symbols], [style.wrapped(text, points, size) for text in texts]


def _legend(
    figure: Figure, handles: Sequence[Line2D], texts: Sequence[str], place: Any, columns: int = 1
) -> tuple[float, float]:
    """Add a legend, and return its width and height in inches."""
    legend = figure.legend(
        handles,
        texts,
        loc=place,
        ncols=columns,
        frameon=False,
        handlelength=_HANDLE,
        handletextpad=_HANDLE_GAP,
        columnspacing=_COLUMN_GAP,
    )
    box = legend.get_window_extent()
    return box.width / figure.dpi, box.height / figure.dpi
