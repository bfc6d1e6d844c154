"""The redundant constraints and the symmetry breaking of models/unrolled.py.

`beaten[p]` says that Jiwoo beats place p of a rival's script. The *demand* of a place is the set of
hands that beat it. The beaten places enter a tree of demands, which sees early when those hands are
too few, and they must lie on a path in the grid. docs/encodings.md explains the tree and the grid.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import Protocol

from ortools.sat.python.cp_model import CHOOSE_FIRST, SELECT_MAX_VALUE, CpModel, IntVar

from rps_cp.engines.cpsat_demand_tree import TreeVariables, add_demand_tree
from rps_cp.game.instance import JIWOO, KYUNGHEE, MINHO, PLAYERS, Instance
from rps_cp.lattice.grid import GOAL, START, Grid
from rps_cp.lattice.hands import HandSet, beaters, interchangeable
from rps_cp.lattice.places import Fates, Place, fates
from rps_cp.lattice.reach import short_of_hands


class ChoiceOfValue(Protocol):
    """The model's `Choice`. A model file cannot be imported, as it is loaded by its path."""

    @property
    def value(self) -> IntVar: ...
    @property
    def is_(self) -> dict[int, IntVar]: ...


class UnrolledGame(Protocol):
    """The model's `GameVariables`."""

    @property
    def over(self) -> IntVar: ...
    @property
    def sits_out(self) -> list[IntVar]: ...
    @property
    def wins(self) -> list[IntVar]: ...
    @property
    def place(self) -> Sequence[ChoiceOfValue]: ...
    @property
    def hand(self) -> Sequence[ChoiceOfValue]: ...
    @property
    def winner(self) -> list[IntVar]: ...


def beaten_places(
    model: CpModel, instance: Instance, games: Sequence[UnrolledGame]
) -> dict[Place, IntVar]:
    """Return a Boolean for each place, which says that Jiwoo beats it in some game."""
    beaten = {}
    for game in games:
        for rival in (KYUNGHEE, MINHO):
            for played, is_next in game.place[rival].is_.items():
                if played == instance.most_places:  # the script has run out
                    continue
                if (place := Place(rival, played)) not in beaten:
                    beaten[place] = model.new_bool_var(f"beats {place}")
                not_here = game.over, game.sits_out[rival], ~is_next
                model.add_bool_or(*not_here, ~game.winner[JIWOO], beaten[place])
                model.add_bool_or(*not_here, game.winner[JIWOO], ~beaten[place])
    return beaten


def wins_need_distinct_hands(
    model: CpModel, instance: Instance, beaten: dict[Place, IntVar]
) -> TreeVariables:
    """Redundant: K places are beaten, by K different hands.

    Without this, the solver tries every order of the same hands.
    """
    demand_of, target = beaters(instance), instance.wins_needed
    places_with: dict[HandSet, list[IntVar]] = defaultdict(list)
    for place, is_beaten in beaten.items():
        places_with[demand_of[place.hand(instance)]].append(is_beaten)
    counts = {}
    for demand, places in places_with.items():
        counts[demand] = model.new_int_var(0, demand.bit_count(), f"wins_with_{demand}")
        model.add(counts[demand] == sum(places))
    model.add(sum(counts.values()) == target)
    winning = add_demand_tree(model, counts)
    model.add(sum(winning.used.values()) == target)
    return winning


def beaten_places_lie_on_a_path(
    model: CpModel, instance: Instance, beaten: dict[Place, IntVar]
) -> bool:
    """Redundant: the beaten places are those of one path in the grid.

    This rules out places that lie far ahead of the game that the search is deciding. Return
    whether any path is left.
    """
    grid = Grid(instance)
    taken = [model.new_bool_var(grid.name(edge)) for edge in grid.edges]
    for node, (entering, leaving) in grid.incidence(taken).items():
        model.add(sum(leaving) - sum(entering) == (node == START) - (node == GOAL))
    hopeless = short_of_hands(grid, taken, grid.wins_needed)
    model.add_bool_and(~literal for literal in hopeless)
    places = fates(grid, taken)
    for place, is_beaten in beaten.items():
        edges = places.get(place, Fates())
        model.add_exactly_one(~is_beaten, *edges.won)
        model.add_at_most_one(is_beaten, *edges.lost, *edges.passed)
    return len(hopeless) < len(taken)


def the_score_fixes_the_places(model: CpModel, games: Sequence[UnrolledGame]) -> None:
    """Redundant: a player sits out one game for each loss, so their wins fix their place."""
    for number, game in enumerate(games):
        for player in PLAYERS:
            twice_the_place = number + game.wins[player] + game.sits_out[player] - (player == MINHO)
            model.add(2 * game.place[player].value == twice_the_place).only_enforce_if(~game.over)


def try_the_least_wanted_hands_first(
    model: CpModel, winning: TreeVariables, order: Sequence[ChoiceOfValue]
) -> None:
    """With search=fixed, each turn keeps for later the hands that many demands hold."""
    hands = sorted(winning.used, key=winning.tree.wanted.__getitem__)
    choices = [turn.is_[hand] for turn in order for hand in hands]
    model.add_decision_strategy(choices, CHOOSE_FIRST, SELECT_MAX_VALUE)


def equal_hands_come_in_order(
    model: CpModel, instance: Instance, order: Sequence[ChoiceOfValue]
) -> None:
    """Symmetry breaking: of two hands that beat the same script hands, the lower comes first."""
    for group in interchangeable(instance.hands, beaters(instance).values()):
        for lower, higher in pairwise(group):
            for turn, hand in enumerate(order):
                model.add_bool_or(~hand.is_[higher], *(past.is_[lower] for past in order[:turn]))


def bounds_on_place(instance: Instance, player: int, number: int) -> tuple[int, int]:
    """Redundant: the fewest and the most games that a player has played before game `number`.

    A match that is over has had at least K games, and nobody moves on after that.
    """
    losses, target = instance.most_losses, instance.wins_needed
    if player == JIWOO:  # he only sits out after a loss
        return max(0, min(number - losses, target)), number
    # A rival plays every second game, and one more for every two wins. Each loss of Jiwoo's brings
    # the rivals two wins: one against him, and one in the game that he then sits out.
    return min(number, target) // 2, min(number, (number + 1) // 2 + losses)
