"""Draw the grid of a match with a play on it. `scene.py` decides what there is to see."""

import textwrap
from collections.abc import Iterable, Mapping
from math import ceil
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.ticker import MaxNLocator, MultipleLocator

from rps_cp.answering.api import solve
from rps_cp.errors import RunFailedError, TimeLimitError
from rps_cp.explain.nearest_miss import nearest_miss
from rps_cp.game.instance import JIWOO, KYUNGHEE, MINHO, NAMES, Instance
from rps_cp.game.referee import replay
from rps_cp.lab.report.layout import require_figure_width
from rps_cp.lab.report.style import SETTINGS, render
from rps_cp.lab.scene import Move, Scene, Standing, point, scene_of
from rps_cp.lattice.hands import HandSet, members
from rps_cp.messages import plural
from rps_cp.result import Cause

DEFAULT_SECONDS = 60.0
PICTURES = ("svg", "pdf", "png")

# Okabe and Ito's colours, which survive colour blindness, and a grey that is lighter than them.
_COLOURS = {
    Standing.PRUNED: "#cc79a7",
    Standing.TOO_LONG: "#d0d0d0",
    Standing.SHORT_OF_HANDS: "#e69f00",
    Standing.KEPT: "#56b4e9",
}
_INK = "#14213d"
_DASHES: dict[bool, Any] = {True: "-", False: (0, (2.5, 1.2))}  # for a win, and for a loss
_SHAPES = {KYUNGHEE: "o", MINHO: "s"}
_STAR: dict[str, Any] = {"marker": "*", "ls": "", "mew": 0}
_STOP: dict[str, Any] = {"marker": "D", "ls": "", "mfc": "none", "c": "#d55e00", "mew": 1.5}
_CENTRED: dict[str, Any] = {"ha": "center", "va": "center"}
# All lengths are in inches. The margins hold the label of the y-axis.
_USUAL_WIDTH, _WIDEST = 9, 20
_LEFT_MARGIN, _MARGINS = 0.75, 0.9
_USUAL_PLACE = 0.95  # the width of one place along the x-axis, if the picture may grow
_PLACE_FOR_DEMANDS, _PLACE_FOR_HANDS = 0.75, 0.18  # the least that has room for these labels
_LISTED_HAND, _LISTED_ROW = 0.31, 0.24
_LEGEND_COLUMN, _LEGEND_ROW = 2.1, 0.175
_TITLE_LINE = 0.18
_LETTER_PER_POINT = 0.0076  # the width of an average letter, for each point of its size
_MOST_HANDS_NAMED = 6  # of a demand; a larger one is only counted
_TO_STAR = 0.8  # the K-th win ends short of the next position, which a longer match may reach

Point = tuple[float, float]


class SizeLimitError(RunFailedError):
    """The match is too large to solve, or solving it ran out of memory."""


class Picture(Figure):
    """A figure that a notebook shows without pyplot, which would show it a second time."""

    def as_bytes(self, file_format: str) -> bytes:
        """Return the picture as "svg", "pdf" or "png"."""
        return render(self, file_format)

    def _repr_png_(self) -> bytes:
        return self.as_bytes("png")


def draw(
    instance: Instance,
    hands: Iterable[int] | None = None,
    time_limit: float | None = DEFAULT_SECONDS,
    figure_width: float | None = None,
) -> Picture:
    """Draw the grid of a match, with a play and the edges that are ruled out.

    Args:
        instance: The match.
        hands: The play to show, which need not win. Without one, the match is solved, and the
            picture has a winning play or the nearest miss.
        time_limit: The seconds for solving, or None for no limit.
        figure_width: In inches, from 2 to 20. The text keeps its size, so a narrow picture has
            fewer labels. By default it is 9, or more if that makes room for the demands.

    Returns:
        A matplotlib `Figure`. A notebook shows it, and its `savefig` writes it.

    Raises:
        InputError: An argument is bad.
        TimeoutError: The time ran out. This is an `Error` too.
        RuntimeError: The match is too large, or the search failed. This is an `Error` too.

    Example:
        >>> import rps_cp
        >>> figure = rps_cp.draw(rps_cp.read_instance("examples/four-hands.in"))
        >>> figure.get_suptitle()
        'N = 4, K = 3. Jiwoo takes the match in 4 turns.'
    """
    if figure_width is not None:
        require_figure_width(figure_width)
    if hands is None:
        # Unlike the race in `auto`, this search finds the same play on every run.
        result = solve(instance, "matching", time_limit)
        if result.cause:
            limit = TimeLimitError if result.cause is Cause.TIME else SizeLimitError
            error = limit if result.cause.is_limit else RunFailedError
            raise error(f"the answer is unknown, so nothing is drawn: {result.detail}")
        hands = result.hands
    if hands is None:
        miss = nearest_miss(instance)
        played = replay(instance, miss.hands)
        name = "nearest miss" if miss.is_best else "nearest miss found"
        wins = f"{miss.wins} of {plural(instance.wins_needed, 'win')}"
        verdict = f"Jiwoo cannot win. The {name} has {wins}."
    elif (played := replay(instance, hands)).won:
        turns = sum(JIWOO in game.players for game in played.games)
        name, verdict = "winning play", f"Jiwoo takes the match in {plural(turns, 'turn')}."
    else:
        name, verdict = "given play", f"Not a winning play: {played.fault}."
    title = f"N = {instance.hand_count}, K = {instance.wins_needed}. {verdict}"
    with matplotlib.rc_context(SETTINGS):
        return _picture(instance, scene_of(instance, played), title, name, figure_width)


def _picture(
    instance: Instance, scene: Scene, title: str, play_name: str, width: float | None
) -> Picture:
    depths, leads = zip(*(point(move.source) for move in scene.arrows), strict=True)
    columns, rows = max(depths) + 2, (max(leads) - min(leads)) / 2 + 1
    if width is None:
        roomy = _USUAL_PLACE * columns + _MARGINS
        width = roomy if _USUAL_WIDTH < roomy <= _WIDEST else _USUAL_WIDTH
    place = (width - _MARGINS) / columns
    has_demands, has_hands = place >= _PLACE_FOR_DEMANDS, place >= _PLACE_FOR_HANDS

    figure = Picture(figsize=(width, width))
    axes = figure.add_subplot()
    margin, rim = max(0.55, columns / 80), max(1.5, rows / 20)
    axes.set(xlim=(-margin, columns - 1 + margin), ylim=(min(leads) - rim, max(leads) + rim))
    axes.set_xlabel(_fitted("places used up in the two scripts", width, 9), size=9)
    axes.set_ylabel("Kyunghee's lead on Minho", size=9)
    most_ticks = min(10, int(1.5 * width))
    axes.xaxis.set_major_locator(MaxNLocator(most_ticks, steps=[1, 2, 5, 10], integer=True))
    axes.yaxis.set_major_locator(MultipleLocator(2 if rows <= 12 else 10 if rows <= 60 else 50))
    axes.tick_params(labelsize=8)
    axes.grid(False)

    legend = _draw_edges(axes, scene, instance.wins_needed, play_name)
    if has_demands:
        legend += _draw_positions_and_demands(axes, scene, instance)
    if has_hands:
        for move, hand in scene.play.items():
            # Where there is a demand, the hand lies beside it, clear of the other labels.
            beside = (0, -19 * _side(move)) if move.won else (28, 7 * _side(move))
            _draw_hand(axes, hand, move.won, _label_point(move), beside if has_demands else (0, 0))
    grid_height = rows + 0.5 if has_demands else min(4.2, width / 2, 0.35 * rows + 0.8)
    _arrange(figure, title, max(1.8, grid_height), {} if has_hands else scene.play, legend)
    return figure


def _arrange(
    figure: Figure, title: str, grid_height: float, listed: Mapping[Move, int], legend: list[Line2D]
) -> None:
    """Stack the title, the grid, any listed hands and the legend, and make the figure that tall."""
    (grid,), width = figure.axes, figure.get_figwidth()
    title = _fitted(textwrap.shorten(title, 105, placeholder=" ..."), width, 10.5)
    in_a_row = int((width - _MARGINS) / _LISTED_HAND)
    ncols = max(1, min(4, int(width / _LEGEND_COLUMN)))
    legend_height = _LEGEND_ROW * ceil(len(legend) / ncols) + 0.15
    listed_height = _LISTED_ROW * ceil(len(listed) / in_a_row)
    grid_bottom = legend_height + listed_height + 0.55  # with room for the x-axis
    height = grid_bottom + grid_height + _TITLE_LINE * len(title.splitlines()) + 0.27
    figure.set_figheight(height)

    left, across = _LEFT_MARGIN / width, 1 - _MARGINS / width
    figure.suptitle(title, x=left, y=1 - 0.12 / height, ha="left", size=10.5, color=_INK)
    grid.set_position((left, grid_bottom / height, across, grid_height / height))
    if listed:
        box = left, legend_height / height, across, listed_height / height
        _list_hands(figure.add_axes(box), listed, in_a_row)
    size = 8 if ncols > 1 else 7
    figure.legend(handles=legend, loc="lower center", ncols=ncols, fontsize=size, frameon=False)


def _fitted(text: str, width: float, size: float) -> str:
    """Break text of this size into lines that fit between the margins."""
    return textwrap.fill(text, int((width - _MARGINS) / (_LETTER_PER_POINT * size)))


def _side(move: Move) -> int:
    """A loss to Kyunghee can only raise her lead, and a loss to Minho can only lower it."""
    return 1 if move.source.rival == KYUNGHEE else -1


def _label_point(move: Move) -> Point:
    """Losses cross each other in their middles, so their labels are a third of the way along."""
    x, y = point(move.source)
    return (x + 0.45, y) if move.won else (x + 1, y + _side(move) * 2 / 3)


def _curve(scene: Scene, move: Move) -> Path:
    """An edge without a target is a stub. A loss within a row bends around the wins in it."""
    (x, y), target = point(move.source), scene.arrows[move].target
    if not target:
        return Path([(x, y), (x + _TO_STAR, y) if move.won else _label_point(move)])
    if move.won or point(target)[1] != y:
        return Path([(x, y), point(target)])
    corners = [(x, y), (x + 1.5, y + 1.5 * _side(move)), point(target)]
    return Path(corners, [Path.MOVETO, Path.CURVE3, Path.CURVE3])


def _draw_edges(axes: Axes, scene: Scene, wins_needed: int, play_name: str) -> list[Line2D]:
    """Draw the edges of each standing and then the play, and return their keys for the legend."""
    thin = min(1.4, 0.15 + 15 / len(scene.arrows) ** 0.5)
    legend: list[Line2D] = []

    def layer(name: str, colour: str, width: float, moves: list[Move], last: list[Move]) -> None:
        for won, dashes in _DASHES.items():
            # One path with gaps makes a far smaller file than a path for each edge.
            path = Path.make_compound_path(*(_curve(scene, m) for m in moves if m.won == won))
            axes.add_artist(PathPatch(path, fill=False, color=colour, lw=width, ls=dashes))
        stars = [(x + _TO_STAR, y) for x, y in (point(move.source) for move in last)]
        axes.plot(*zip(*stars, strict=True), c=colour, ms=8 * width, zorder=1, **_STAR)
        if moves or last:
            legend.insert(0, Line2D([], [], color=colour, linewidth=2.4, label=name))

    for standing, colour in _COLOURS.items():
        moves = [move for move, arrow in scene.arrows.items() if arrow.standing is standing]
        last = [move for move, each in scene.last_wins.items() if each is standing]
        layer(standing.value, colour, thin, moves, last)
    play = list(scene.play)
    is_won = sum(move.won for move in play) == wins_needed
    layer(play_name, _INK, 1.3 + thin / 2, play, play[-1:] if is_won else [])
    for won, name in (True, "win, with his hand"), (False, "loss, with his hand"):
        fill = _INK if won else "white"
        legend.append(
            Line2D([], [], c=_INK, lw=1, ls=_DASHES[won], marker="s", mfc=fill, label=name)
        )
    legend.append(Line2D([], [], c=_INK, ms=10, label="his K-th win", **_STAR))
    if scene.stopped_at:
        axes.plot(*point(scene.stopped_at), ms=max(7, 14 * thin), zorder=3, **_STOP)
        legend.append(Line2D([], [], ms=6, label="the play breaks off", **_STOP))
    return legend


def _draw_positions_and_demands(axes: Axes, scene: Scene, instance: Instance) -> list[Line2D]:
    """Label each position with the hand that he meets, and each edge with its demand."""
    legend = []
    for rival, shape in _SHAPES.items():
        style: dict[str, Any] = {"marker": shape, "ls": "", "mfc": "white", "c": _INK, "mew": 0.8}
        positions = [m.source for m in scene.arrows if m.source.rival == rival and not m.won]
        axes.plot(*zip(*map(point, positions), strict=True), ms=17, **style)
        for position in positions:
            axes.text(*point(position), str(position.place.hand(instance)), size=9, **_CENTRED)
        legend.append(Line2D([], [], ms=8, label=f"{NAMES[rival]}'s hand", **style))
    backing = {"facecolor": "white", "linewidth": 0, "pad": 1}
    for move, arrow in scene.arrows.items():
        colour = _INK if move in scene.play or arrow.standing is Standing.KEPT else "#666666"
        text = _demand_text(arrow.demand)
        axes.text(*_label_point(move), text, size=7.5, c=colour, bbox=backing, **_CENTRED)
    return [*legend, Line2D([], [], ls="", label="{...} is a demand")]


def _demand_text(demand: HandSet) -> str:
    hands = list(map(str, members(demand)))
    if len(hands) > _MOST_HANDS_NAMED:
        return f"{len(hands)} hands"
    return textwrap.fill("{" + ", ".join(hands) + "}", 10).replace(" ", "")


def _draw_hand(axes: Axes, hand: int, won: bool, at: Point, offset: Point = (0, 0)) -> None:
    """Draw one of Jiwoo's hands, `offset` points from `at`. It is filled if it wins."""
    fill, colour = (_INK, "white") if won else ("white", _INK)
    box = {"boxstyle": "round,pad=0.22", "facecolor": fill, "edgecolor": _INK, "linewidth": 0.7}
    style = {"size": 7, "weight": "bold", "color": colour, "bbox": box, **_CENTRED}
    axes.annotate(str(hand), at, offset, textcoords="offset points", **style)


def _list_hands(axes: Axes, play: Mapping[Move, int], in_a_row: int) -> None:
    axes.set(xlim=(-0.5, in_a_row - 0.5), ylim=(ceil(len(play) / in_a_row) - 0.5, -0.5))
    axes.set_axis_off()
    axes.text(-0.7, 0, "his hands", size=8.5, ha="right", va="center")
    for turn, (move, hand) in enumerate(play.items()):
        row, column = divmod(turn, in_a_row)
        _draw_hand(axes, hand, move.won, (column, row))
