"""The figures of a report, drawn with matplotlib."""

import io
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import cycle, product
from math import ceil
from statistics import median
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, NullFormatter

from rps_cp.lab.records import instance_key
from rps_cp.lab.report.standings import VIRTUAL_BEST, Run, Standings

Styles = dict[str, dict[str, Any]]

# Okabe and Ito's colours, which survive colour blindness. They stay the same in every report.
_BUILT_IN_COLOURS = {
    "matching": "#0072b2",
    "flow": "#009e73",
    "cnf": "#e69f00",
    "unrolled": "#d55e00",
    "automaton": "#cc79a7",
    "csp": "#56b4e9",
    "dfs": "#7f7f7f",
}
_OTHER_COLOURS = ("#332288", "#999933", "#882255", "#44aa99", "#8c564b", "#aa4499", "#117733")
_SETTINGS: Any = {
    "text.parse_math": False,  # a $ in a strategy's name is just text
    "svg.hashsalt": "rps-cp",
    "pdf.fonttype": 42,
    "axes.grid": True,
    "grid.alpha": 0.25,
    "axes.spines.top": False,
    "axes.spines.right": False,
}
_SHORTEST = 1e-4  # a log axis needs a floor
_MOST_VECTOR_POINTS = 2000
_LONGEST_NAME = 48


def figures(standings: Standings) -> dict[str, Figure]:
    """Each figure that these results allow, by its file name."""
    styles = _styles(standings)
    with matplotlib.rc_context(_SETTINGS):
        drawn = {
            "cactus": _cactus(standings, styles),
            "time": _time_against_wins(standings, styles),
            "size": _size_against_wins(standings, styles),
            "head-to-head": _head_to_head(standings, styles) if standings.entrants[1:] else None,
        }
    return {name: figure for name, figure in drawn.items() if figure}


def render(figure: Figure, file_format: str) -> bytes:
    """A figure as "svg" or "pdf"; the same results give the same bytes."""
    buffer = io.BytesIO()
    with matplotlib.rc_context(_SETTINGS):
        undated = {"Date" if file_format == "svg" else "CreationDate": None}
        figure.savefig(buffer, format=file_format, metadata=undated, dpi=200)
    return buffer.getvalue()


def _styles(standings: Standings) -> Styles:
    spare = cycle(product(("-", "--", "-."), _OTHER_COLOURS))
    styles = {VIRTUAL_BEST: {"color": "black", "linestyle": ":"}}
    for name in sorted(standings.entrants):
        line, colour = ("-", _BUILT_IN_COLOURS[name]) if name in _BUILT_IN_COLOURS else next(spare)
        styles[name] = {"color": colour, "linestyle": line}
    return styles


def _cactus(standings: Standings, styles: Styles) -> Figure:
    figure = Figure(figsize=(9, 4.8), layout="constrained")
    axes, labels = figure.subplots(), {}
    _log_scale(axes, "y")
    for name, entries in standings.entries.items():
        times = sorted(_seconds(entry.median) for entry in entries if entry.median.solved)
        axes.plot(
            range(1, len(times) + 1),
            times,
            marker="o",
            markersize=4,
            markevery=[-1] if times else None,
            **styles[name],
        )
        labels[name] = f"{_short(name)} ({len(entries) - len(times)} unsolved)"
    _mark_limits(axes, standings.runs)
    axes.set(xlabel="instances solved", ylabel="seconds for each", xlim=(0, None))
    axes.locator_params("x", integer=True)
    _legend(figure, styles, labels)
    return figure


def _time_against_wins(standings: Standings, styles: Styles) -> Figure:
    runs = _median_runs(standings)
    figure, panels = _by_family(runs, styles, _seconds, "median seconds")
    for axes in panels.values():
        _mark_limits(axes, runs)
    for family, entrant, wins, limit in sorted(
        {(_family(r), r.entrant, r.record["k"], _seconds(r)) for r in runs if not r.solved}
    ):
        panels[family].scatter(wins, limit, marker="x", color=styles[entrant]["color"], zorder=3)
    _legend(figure, styles, {name: _short(name) for name in standings.entrants}, crosses=True)
    return figure


def _size_against_wins(standings: Standings, styles: Styles) -> Figure | None:
    def size(run: Run) -> float:
        stats = run.record["stats"]
        return float(stats.get("variables", 0) + stats.get("constraints", 0))

    if not (runs := list(filter(size, _median_runs(standings)))):
        return None
    figure, _ = _by_family(runs, styles, size, "variables + constraints")
    _legend(figure, styles, {run.entrant: _short(run.entrant) for run in runs})
    return figure


def _by_family(
    runs: list[Run], styles: Styles, measure: Callable[[Run], float], unit: str
) -> tuple[Figure, dict[str, Axes]]:
    """A panel for each family, with a line for each entrant: the median at each K."""
    lines: dict[tuple[str, str], list[Run]] = defaultdict(list)
    for run in runs:
        lines[_family(run), run.entrant].append(run)
    families = sorted({family for family, _ in lines})
    columns = min(3, len(families))
    rows = ceil(len(families) / columns)
    figure = Figure(figsize=(3 * columns + 2.5, 2.7 * rows + 0.6), layout="constrained")
    panels: dict[str, Axes] = {}
    for place, family in enumerate(families):
        axes = figure.add_subplot(rows, columns, place + 1, sharey=panels.get(families[0]))
        axes.set(title=_short(family), xlabel="K", ylabel="" if place % columns else unit)
        axes.locator_params("x", integer=True)
        _log_scale(axes, "y")
        panels[family] = axes
    for (family, entrant), own in lines.items():
        panels[family].plot(*_medians(own, measure), marker=".", **styles[entrant])
    return figure, panels


def _median_runs(standings: Standings) -> list[Run]:
    return [entry.median for name in standings.entrants for entry in standings.entries[name]]


def _family(run: Run) -> str:
    return run.record["family"] or "other files"


def _head_to_head(standings: Standings, styles: Styles) -> Figure:
    first, second = standings.entrants[:2]
    figure = Figure(figsize=(7, 5.4), layout="constrained")
    axes, points = figure.subplots(), defaultdict(list)
    for one, other in _pairs(standings, first, second):
        kind = one.outcome.upper() if one.solved and other.solved else "unsolved by one or both"
        points[kind].append((_seconds(one), _seconds(other)))
    for kind, marker in (("YES", "o"), ("NO", "s"), ("unsolved by one or both", "x")):
        if listed := points[kind]:
            many = len(listed) > _MOST_VECTOR_POINTS
            look: Any = {"linestyle": "", "color": "black", "fillstyle": "none", "alpha": 0.6}
            axes.plot(
                *zip(*listed, strict=True), marker=marker, label=kind, rasterized=many, **look
            )
    times = [
        _seconds(entry.median) for name in (first, second) for entry in standings.entries[name]
    ]
    span = min(times) / 2, max(times) * 2
    axes.plot(span, span, color="grey", linewidth=0.8, label="equally fast")
    axes.set(xlim=span, ylim=span)
    axes.set_xlabel(f"{_short(first)}, seconds", color=styles[first]["color"])
    axes.set_ylabel(f"{_short(second)}, seconds", color=styles[second]["color"])
    _log_scale(axes, "x")
    _log_scale(axes, "y")
    figure.legend(loc="outside right upper", frameon=False)
    return figure


def _pairs(standings: Standings, first: str, second: str) -> Iterator[tuple[Run, Run]]:
    others = {
        instance_key(entry.median.record): entry.median for entry in standings.entries[second]
    }
    for entry in standings.entries[first]:
        if other := others.get(instance_key(entry.median.record)):
            yield entry.median, other


def _medians(runs: list[Run], measure: Callable[[Run], float]) -> tuple[list[int], list[float]]:
    by_wins = defaultdict(list)
    for run in runs:
        by_wins[run.record["k"]].append(measure(run))
    return sorted(by_wins), [median(by_wins[wins]) for wins in sorted(by_wins)]


def _seconds(run: Run) -> float:
    """An unsolved run is drawn at its time limit."""
    return max(_SHORTEST, run.seconds if run.solved else run.record["time_limit"])


def _mark_limits(axes: Axes, runs: list[Run]) -> None:
    for limit in {run.record["time_limit"] for run in runs}:
        axes.update_datalim([(0, limit / 10)], updatex=False)  # a range, even with nothing solved
        axes.axhline(limit, color="grey", linewidth=0.8, linestyle="--")


def _log_scale(axes: Axes, which: str) -> None:
    """With plain labels, as matplotlib's own are math text, which is turned off."""
    axes.set(**{f"{which}scale": "log"})
    axis = axes.xaxis if which == "x" else axes.yaxis
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}"))
    axis.set_minor_formatter(NullFormatter())


def _legend(figure: Figure, styles: Styles, labels: dict[str, str], crosses: bool = False) -> None:
    handles = [Line2D([], [], **styles[name]) for name in labels]
    texts = list(labels.values())
    if crosses:
        handles.append(Line2D([], [], color="black", marker="x", linestyle=""))
        texts.append("some unsolved")
    figure.legend(handles, texts, loc="outside right upper", frameon=False)


def _short(name: str) -> str:
    name = "".join(char if char.isprintable() else " " for char in name)
    half = _LONGEST_NAME // 2
    return name if len(name) <= _LONGEST_NAME else f"{name[:half]}...{name[-half:]}"
