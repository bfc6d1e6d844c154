"""The phase-transition plot: the share of YES and the median cost against N or an option."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import PercentFormatter

from rps_cp.lab.report.layout import Panel, Plot
from rps_cp.lab.report.standings import VIRTUAL_BEST, Run, Standings
from rps_cp.lab.report.style import Style, draw_medians, mark_limits
from rps_cp.options.labels import Value, format_briefly

Key = tuple[str, str]  # of an instance
Parameters = Mapping[str, Value]  # the family's options, and N


class Sweep(NamedTuple):
    """Instances of one family and K that differ in one parameter."""

    title: str
    parameter: str
    instances: dict[Value, list[Key]]  # by the parameter's value, in order


def transition(standings: Standings, style: Style, unit: str) -> Plot:
    """A panel for each sweep."""
    panels = []
    for sweep in _sweeps(standings):
        keys = [key for own in sweep.instances.values() for key in own]
        entries = (standings.entries[name] for name in standings.competitors)
        runs = [own[key].median for own in entries for key in keys if key in own]
        runs = [run for run in runs if not run.skip]  # a skipped run has no cost
        draw = partial(_draw, sweep=sweep, runs=runs, standings=standings, style=style)
        notes = {run.competitor: "" for run in runs}
        panels.append(Panel(sweep.title.replace("K=", "k"), draw, notes))
    share = Line2D([], [], color="grey", linewidth=4, alpha=0.5, label="share of YES")
    return Plot(panels, f"median {unit}", [share], panel_inches=3.9)


def _sweeps(standings: Standings) -> Iterator[Sweep]:
    groups: dict[tuple[str, int], dict[Key, Parameters]] = defaultdict(dict)
    for key, entry in standings.entries[VIRTUAL_BEST].items():
        info = entry.median.record.info
        if info.family:
            groups[info.family, info.k][key] = {**info.family_options, "N": info.n}
    for (family, wins), group in sorted(groups.items()):
        each = list(group.values())
        names = [name for name in each[0] if all(name in own for own in each)]
        counts = {name: len({own[name] for own in each}) for name in names}
        swept = max(counts, key=counts.__getitem__)
        # A parameter that only follows the swept one, as N may follow an option, splits nothing.
        free = [n for n in names if len({(own[swept], own[n]) for own in each}) > counts[swept]]
        parts: dict[str, dict[Value, list[Key]]] = defaultdict(lambda: defaultdict(list))
        for key, own in sorted(group.items(), key=lambda item: _order(item[1][swept])):
            fixed = "".join(f", {name}={format_briefly(own[name])}" for name in free)
            parts[f"{family}, K={wins}{fixed}"][own[swept]].append(key)
        yield from (Sweep(title, swept, part) for title, part in parts.items() if len(part) > 1)


def _draw(
    axes: Axes, sweep: Sweep, runs: Sequence[Run], standings: Standings, style: Style
) -> None:
    xs = [float(value) for value in sweep.instances if not isinstance(value, bool | str)]
    if len(xs) < len(sweep.instances):
        xs = list(map(float, range(len(sweep.instances))))
        axes.set_xticks(xs, [style.text(format_briefly(value)) for value in sweep.instances])
    x_of = {key: x for x, keys in zip(xs, sweep.instances.values(), strict=True) for key in keys}
    draw_medians(axes, runs, style, lambda run: x_of[run.record.info.key])
    mark_limits(axes, standings.runs)
    axes.set(title=style.text(sweep.title), xlabel=style.text(sweep.parameter))

    best = standings.entries[VIRTUAL_BEST]
    answers = [[best[key].median.outcome for key in keys] for keys in sweep.instances.values()]
    least = [own.count("yes") / len(own) for own in answers]
    most = [1 - own.count("no") / len(own) for own in answers]
    shares = axes.twinx()
    shares.plot(xs, least, color="grey", linewidth=4, alpha=0.5)
    shares.fill_between(xs, least, most, color="grey", alpha=0.15, linewidth=0)
    shares.set(ylim=(-0.03, 1.03), ylabel="share of YES")
    shares.yaxis.set_major_formatter(PercentFormatter(1))
    shares.spines.right.set_visible(True)
    shares.grid(False)


def _order(value: Value) -> tuple[float, str]:
    return (0, value) if isinstance(value, str) else (value, "")
