"""Each bound of the grid at its end, at the largest K. One that is too tight gives a false NO."""

from functools import cache

import pytest

from rps_cp import Instance
from rps_cp.game.instance import JIWOO, KYUNGHEE, MAX_HANDS, MAX_WINS, MINHO
from rps_cp.game.referee import MatchState
from rps_cp.lattice.grid import GOAL, START, Grid

K = MAX_WINS
WEAK, UNBEATEN = 1, 2


@cache
def matrix(size):
    """Every other hand beats the first, and all other pairs draw."""
    hands = range(1, size + 1)
    return tuple(tuple(1 + (b == WEAK) - (a == WEAK) for b in hands) for a in hands)


def planted(path, size):
    """Return a match in which Jiwoo can win only the games that he wins on this path.

    W is a win of his. K and M are losses, after which Kyunghee or Minho wins the rivals' game.
    """
    scripts = {rival: [UNBEATEN] * (2 * K) for rival in (KYUNGHEE, MINHO)}
    state = MatchState()
    for letter in path:
        rival = state.pair[1]
        if letter == "W":
            scripts[rival][state.played[rival]] = WEAK
            state = state.after(JIWOO)
        else:
            state = state.after(rival)
            if letter == "K":  # Minho wins a draw
                scripts[MINHO][state.played[MINHO]] = WEAK
            state = state.after(KYUNGHEE if letter == "K" else MINHO)
    return Instance(matrix(size), K, *scripts.values()), state.wins


def holds(grid, path):
    """Follow the edges, which the models use, and the states, which the search uses."""
    node, losses = START, 0
    for letter in path:
        if not 0 <= node < len(grid):
            return False
        won = letter == "W"
        edges = {(edge.won, edge.target) for edge in grid.leaving(node)}
        node, losses = grid.successors(node, losses)[not won]
        if (won, node) not in edges:
            return False
    return node == GOAL


MOST_LOSSES = ("MK" * K)[: K - 1]  # each brings either rival one win
AFTER_AN_ODD_WIN = ("KM" * K)[: K - 1]


@pytest.mark.parametrize(
    ("path", "size", "score"),
    [
        ("W" * K, K, (K, 0, 0)),
        (MOST_LOSSES + "W" * K, MAX_HANDS, (K, K - 1, K - 1)),
        (MOST_LOSSES + "W" * K, 2 * K - 1, (K, K - 1, K - 1)),
        ("W" * (K - 1) + AFTER_AN_ODD_WIN + "W", 2 * K - 1, (K, K - 1, K - 1)),
        ("K" * 249 + "M" + "W" * K, K + 250, (K, K - 1, 1)),
        ("W" + "M" * 249 + "K" + "W" * (K - 1), K + 250, (K, 1, K - 1)),
    ],
    ids=["no loss", "most losses", "no spare hand", "late losses", "her lead", "his lead"],
)
def test_the_grid_holds_a_path_that_takes_a_bound_to_its_end(path, size, score):
    instance, final_score = planted(path, size)
    assert final_score == score
    grid = Grid(instance)
    assert holds(grid, path)
    assert grid.most_losses >= len(path) - K


@pytest.mark.parametrize(
    ("path", "size"),
    [
        ("W" * K, K - 1),
        (MOST_LOSSES + "W" * K, 2 * K - 2),
        ("K" * 250 + "W" * K, MAX_HANDS),
        ("W" + "M" * 250 + "W" * (K - 1), MAX_HANDS),
    ],
    ids=["too few hands to win", "too few hands to lose", "she gets to K", "he gets to K"],
)
def test_it_lacks_a_path_that_goes_one_step_further(path, size):
    assert not holds(Grid(planted(path, size)[0]), path)


def test_a_bound_on_his_turns_is_met_exactly():
    path = MOST_LOSSES[:300] + "W" * K
    instance, _ = planted(path, MAX_HANDS)
    assert holds(Grid(instance.changed(turn_bound=len(path))), path)
    assert not holds(Grid(instance.changed(turn_bound=len(path) - 1)), path)
