"""What a picture of the match shows: the edges around the grid and a play, and the fate of each."""

from enum import Enum
from typing import NamedTuple

from rps_cp.game.instance import JIWOO, MINHO, Instance
from rps_cp.game.replay_table import Replay
from rps_cp.lattice.grid import GOAL, Grid, GridEdge
from rps_cp.lattice.hands import HandSet, members
from rps_cp.lattice.positions import Position
from rps_cp.lattice.reach import short_of_hands


class Standing(Enum):
    """What rules an edge out, in the words of the legend. Each has passed the tests above it."""

    PRUNED = "pruned: on no winning path"
    TOO_LONG = "pruned: more turns than hands"
    SHORT_OF_HANDS = "short of hands"
    KEPT = "not ruled out"


class Move(NamedTuple):
    """One outcome of a turn. Unlike the grid, a picture has one edge for all wins at a position."""

    source: Position
    won: bool


class Arrow(NamedTuple):
    """The edge of a move. It has no target if the match ends there, or leaves the picture."""

    target: Position | None
    demand: HandSet
    standing: Standing


class Scene(NamedTuple):
    """The edges, the moves that can be his K-th win, and the hand for each move of the play."""

    arrows: dict[Move, Arrow]
    last_wins: dict[Move, Standing]
    play: dict[Move, int]
    stopped_at: Position | None  # where he is to play next, if the play ends before the match


def point(position: Position) -> tuple[int, int]:
    """Return the places used up, and Kyunghee's wins less Minho's. The two fix the position."""
    return position.depth, 2 * (position.kyunghee - position.minho - (position.rival == MINHO))


def scene_of(instance: Instance, played: Replay) -> Scene:
    """Lay out what a match can reach within the smallest box around the grid and the play."""
    play, stopped_at = _moves(instance, played)
    grid = Grid(instance)
    standings, last_wins = _standings(instance, grid)
    framed = [*grid.positions, *(move.source for move in play), stopped_at or Position()]
    depths, leads = zip(*map(point, framed), strict=True)
    deepest, lowest, highest = max(depths), min(leads), max(leads)
    reached = {
        each.position: each
        for each in grid.reachable(instance, most_losses=instance.wins_needed - 1)
        if each.position.depth <= deepest and lowest <= point(each.position)[1] <= highest
    }
    arrows = {}
    for position, losses, against, after_win, after_loss in reached.values():
        winning, counts = grid.beaters[against], list(members(losses))
        outcomes = (True, after_win, winning), (False, after_loss, grid.every_hand ^ winning)
        for won, target, demand in outcomes:
            if demand:
                scores = (target.score(count + (not won)) for count in counts if target)
                goes_on = target in reached and min(map(max, scores)) < instance.wins_needed
                standing = standings.get(move := Move(position, won), Standing.PRUNED)
                arrows[move] = Arrow(target if goes_on else None, demand, standing)
    last_wins = {move: standing for move, standing in last_wins.items() if move in arrows}
    return Scene(arrows, last_wins, play, stopped_at)


def _moves(instance: Instance, played: Replay) -> tuple[dict[Move, int], Position | None]:
    """Return the hand for each move of a play, and the position after it if the match goes on."""
    play, score = {}, (0, 0, 0)
    for game in played.games:
        if JIWOO in game.players:
            play[Move(Position.at(score), game.winner == JIWOO)] = game.hands[0]
        jiwoo, kyunghee, minho = game.score
        score = jiwoo, kyunghee, minho
    return play, Position.at(score) if max(score) < instance.wins_needed else None


def _standings(instance: Instance, grid: Grid) -> tuple[dict[Move, Standing], dict[Move, Standing]]:
    """Return the standing of each move on a winning path, and of each as his K-th win."""
    uncounted = Grid(instance, count_hands=False)
    short = set(short_of_hands(grid, grid.edges, instance.wins_needed))
    passed: list[tuple[Standing, Grid, list[GridEdge]]] = [
        (Standing.TOO_LONG, uncounted, uncounted.edges),
        (Standing.SHORT_OF_HANDS, grid, grid.edges),
        (Standing.KEPT, grid, [edge for edge in grid.edges if edge not in short]),
    ]
    standings, last_wins = {}, {}
    for standing, graph, edges in passed:
        for edge in edges:
            standings[move := Move(graph.positions[edge.source], edge.won)] = standing
            if edge.target == GOAL:
                last_wins[move] = standing
    return standings, last_wins
