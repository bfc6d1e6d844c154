"""The figures of a report, drawn with matplotlib."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from rps_cp.lab.report.layout import Panel, Plot, single_figures, whole_figure
from rps_cp.lab.report.standings import VIRTUAL_BEST, Run, Standings
from rps_cp.lab.report.style import (
    LIMIT_LOOK,
    SETTINGS,
    Style,
    draw_medians,
    drawn_cost,
    log_scale,
    mark_limits,
    style_of,
)
from rps_cp.lab.report.transition import Key, transition
from rps_cp.lab.results.grouping import grouped

_MOST_VECTOR_POINTS = 2000
_UNSOLVED = "unsolved by one or both"
_PAIR_MARKERS = {"YES": "o", "NO": "s", _UNSOLVED: "x"}
_PAIR_LOOK: Any = {"linestyle": "", "color": "black", "fillstyle": "none", "alpha": 0.6}
_DIAGONAL_LOOK: Any = {"color": "grey", "linewidth": 0.8}


def figures(standings: Standings, pair: Sequence[str] = ()) -> dict[str, Figure]:
    """Return each figure that these results allow, by name. `pair` defaults to the two best."""
    style = style_of(standings)
    return {name: whole_figure(plot, style) for name, plot in _plots(standings, style, pair)}


def panel_figures(
    standings: Standings, pair: Sequence[str], inches: float
) -> Iterator[tuple[str, Figure]]:
    """Yield each panel of those figures on its own, this wide, with a name such as `time-ring`."""
    style = style_of(standings)
    for name, plot in _plots(standings, style, pair):
        for panel, figure in single_figures(plot, style, inches):
            yield f"{name}-{panel}", figure


@matplotlib.rc_context(SETTINGS)
def _plots(standings: Standings, style: Style, pair: Sequence[str]) -> list[tuple[str, Plot]]:
    # A skipped run has neither a time nor a size, so it stays out of their medians.
    runs = [run for name in standings.competitors for run in standings.medians(name)]
    runs = [run for run in runs if not run.skip]
    sized = [run for run in runs if _size(run) > 0]
    cross = Line2D([], [], color="black", marker="x", linestyle="", label="some unsolved")
    draw_sizes = partial(draw_medians, y_of=_size)
    unit = style.text(standings.metric.unit)
    plots = {
        "cactus": _cactus(standings, style, unit),
        "transition": transition(standings, style, unit),
        "time": Plot(_by_family(runs, style, _draw_times), f"median {unit}", [cross]),
        "size": Plot(_by_family(sized, style, draw_sizes), "variables + constraints"),
    }
    if len(pair := pair or standings.competitors[:2]) == 2:
        plots["head-to-head"] = _head_to_head(standings, style, unit, *pair)
    return [(name, plot) for name, plot in plots.items() if plot.panels]


def _cactus(standings: Standings, style: Style, unit: str) -> Plot:
    """All curves are over the same instances. If there are both, YES and NO are also apart."""
    best = standings.entries[VIRTUAL_BEST]
    common = [key for key in best if all(key in own for own in standings.entries.values())]
    is_part = len(common) < len(best)
    whole = f"the {len(common):,} instances that all ran" if is_part else "all instances"
    groups = [("all", whole, common)] if common else []
    answers = {a: [k for k in common if best[k].median.outcome == a] for a in ("yes", "no")}
    if all(answers.values()):
        groups += [(answer, answer.upper(), keys) for answer, keys in answers.items()]

    def draw(axes: Axes, title: str, keys: Sequence[Key]) -> None:
        for name, entries in standings.entries.items():
            runs = (entries[key].median for key in keys)
            times = sorted(drawn_cost(run) for run in runs if run.solved)
            marked = list(range(len(times) - 1, -1, -max(1, len(keys) // 6)))
            axes.plot(range(1, len(times) + 1), times, markevery=marked, **style.lines[name])
        mark_limits(axes, standings.runs)
        axes.set(title=title, xlabel=f"instances solved, of {len(keys):,}")
        axes.set_xlim(0, 1.04 * len(keys))

    def note(name: str, keys: Sequence[Key]) -> str:
        unsolved = sum(not standings.entries[name][key].median.solved for key in keys)
        return f" ({unsolved}\N{NO-BREAK SPACE}unsolved)" if unsolved else ""

    panels = []
    for name, title, keys in groups:
        notes = {competitor: note(competitor, keys) for competitor in standings.entries}
        panels.append(Panel(name, partial(draw, title=title, keys=keys), notes))
    return Plot(panels, f"{unit} for each")


def _by_family(
    runs: list[Run], style: Style, draw: Callable[[Axes, list[Run], Style], None]
) -> list[Panel]:
    """Return a panel for each family, with K on its x-axis."""

    def draw_family(axes: Axes, title: str, own: list[Run]) -> None:
        axes.set(title=style.text(title), xlabel="K")
        draw(axes, own, style)

    panels = []
    for title, own in _families(runs).items():
        present = {run.competitor for run in own}
        notes = {run.competitor: "" for run in runs if run.competitor in present}
        panels.append(Panel(title, partial(draw_family, title=title, own=own), notes))
    return panels


def _draw_times(axes: Axes, runs: list[Run], style: Style) -> None:
    draw_medians(axes, runs, style)
    mark_limits(axes, runs)
    missed = {(r.competitor, r.record.info.k, drawn_cost(r)) for r in runs if not r.solved}
    area = 2.5 * matplotlib.rcParams["lines.markersize"] ** 2
    for competitor, wins, limit in sorted(missed):
        axes.scatter(wins, limit, area, style.lines[competitor]["color"], marker="x", zorder=3)


def _size(run: Run) -> float:
    stats = run.record.result.stats
    return float(stats.get("variables", 0) + stats.get("constraints", 0))


def _families(runs: list[Run]) -> dict[str, list[Run]]:
    """Group the runs by family, and also by its options where those were run at several K."""
    variants = grouped(runs, lambda run: (run.family, run.record.info.options_text))
    families: dict[str, list[Run]] = defaultdict(list)
    for (family, options), own in sorted(variants.items()):
        is_alone = sum(name == family for name, _ in variants) == 1
        is_swept = len({run.record.info.k for run in own}) > 1
        families[f"{family}:{options}" if is_swept and not is_alone else family] += own
    return families


def _head_to_head(standings: Standings, style: Style, unit: str, first: str, second: str) -> Plot:
    points, pairs = defaultdict(list), standings.pairs(first, second)
    limits = {tuple(run.metric.limit(run.record) for run in pair) for pair in pairs}
    for one, other in pairs:
        kind = one.outcome.upper() if one.solved and other.solved else _UNSOLVED
        points[kind].append((drawn_cost(one), drawn_cost(other)))
    markers = {kind: marker for kind, marker in _PAIR_MARKERS.items() if kind in points}

    def draw(axes: Axes) -> None:
        for kind, marker in markers.items():
            many = len(points[kind]) > _MOST_VECTOR_POINTS
            xs, ys = zip(*points[kind], strict=True)
            axes.plot(xs, ys, marker=marker, rasterized=many, **_PAIR_LOOK)
        for first_limit, second_limit in limits:
            axes.axvline(first_limit, **LIMIT_LOOK)
            axes.axhline(second_limit, **LIMIT_LOOK)
        times = [time for point in chain(limits, *points.values()) for time in point]
        span = min(times) / 2, max(times) * 2
        axes.plot(span, span, **_DIAGONAL_LOOK)
        axes.set(xlim=span, ylim=span)
        axes.set_xlabel(f"{style.label(first)}, {unit}", color=style.lines[first]["color"])
        axes.set_ylabel(f"{style.label(second)}, {unit}", color=style.lines[second]["color"])
        log_scale(axes, "x")

    symbols = [Line2D([], [], marker=m, label=kind, **_PAIR_LOOK) for kind, m in markers.items()]
    symbols.append(Line2D([], [], label="equal", **_DIAGONAL_LOOK))
    limit_name = "time limit" if standings.metric.is_time else "highest count"
    symbols.append(Line2D([], [], label=limit_name, **LIMIT_LOOK))
    return Plot([Panel("all", draw, {})] if points else [], "", symbols, is_square=True)
