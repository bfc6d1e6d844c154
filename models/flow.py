"""A unit flow through the score lattice, and hands assigned to the demands that it makes."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

from ortools.sat.python.cp_model import CHOOSE_FIRST, SELECT_MAX_VALUE, CpModel, IntVar

from rps_cp.engines.base import refuse_above
from rps_cp.engines.cpsat import CpSat
from rps_cp.game.instance import Instance, Play
from rps_cp.lattice.assignment import assignments
from rps_cp.lattice.hands import HandSet, hand_set, interchangeable, is_inside, members, scarce_sets
from rps_cp.lattice.scores import GOAL, START, Lattice, estimated_scores

ENGINE_DEFAULTS = {"search": "fixed"}


class Demand(NamedTuple):
    """All the wins, or all the losses, that call for the same hands."""

    won: bool
    hands: HandSet
    times: IntVar  # how many of them the match has
    served_by: dict[int, IntVar]  # for each of the hands: it is spent on one of them


def build(instance: Instance, *, redundant: bool = True, symmetry: bool = False) -> CpSat:
    refuse_above(600_000, estimated_scores(instance), "scores")
    lattice, model = Lattice(instance), CpModel()
    # taken[e]: the match follows edge e.
    taken = [model.new_bool_var(lattice.name(edge)) for edge in lattice.edges]
    demands = _demands(model, lattice, taken)

    _one_unit_flows_to_the_goal(model, lattice, taken)
    _each_game_gets_its_own_hand(model, instance, demands)
    if redundant:
        _k_different_hands_win(model, instance, demands)
        _no_scarce_set_is_overdrawn(model, instance, demands)
    if symmetry:
        _equal_hands_are_spent_in_order(model, instance, demands)
    decisions = [*taken, *_scarcest_first(demands)]
    model.add_decision_strategy(decisions, CHOOSE_FIRST, SELECT_MAX_VALUE)

    def plays(value: Callable[[IntVar], int]) -> Iterator[Play]:
        """The hands spent on one demand may come in any order."""
        spent = {
            (won, hands): hand_set(hand for hand in served_by if value(served_by[hand]))
            for won, hands, _, served_by in demands
        }
        path = [edge for edge, literal in zip(lattice.edges, taken, strict=True) if value(literal)]
        return assignments([spent[edge.won, edge.demand] for edge in path])

    return CpSat(model, decisions, plays, lattice=lattice)


def _demands(model: CpModel, lattice: Lattice, taken: list[IntVar]) -> list[Demand]:
    making = defaultdict(list)
    for edge, literal in zip(lattice.edges, taken, strict=True):
        making[edge.won, edge.demand].append(literal)
    demands = []
    for number, ((won, hands), edges) in enumerate(making.items()):
        times = model.new_int_var(0, hands.bit_count(), f"times demand {number}")
        model.add(times == sum(edges))
        served_by = {h: model.new_bool_var(f"hand {h} on demand {number}") for h in members(hands)}
        demands.append(Demand(won, hands, times, served_by))
    return demands


def _one_unit_flows_to_the_goal(model: CpModel, lattice: Lattice, taken: list[IntVar]) -> None:
    for node, (entering, leaving) in lattice.incidence(taken).items():
        model.add(sum(leaving) - sum(entering) == (node == START) - (node == GOAL))


def _each_game_gets_its_own_hand(model: CpModel, instance: Instance, demands: list[Demand]) -> None:
    for demand in demands:
        model.add(sum(demand.served_by.values()) == demand.times)
    for hand in instance.hands:
        model.add_at_most_one(_uses(hand, demands))


def _k_different_hands_win(model: CpModel, instance: Instance, demands: list[Demand]) -> None:
    """Redundant: the K wins, counted by demand and by hand. The flow implies it only as a whole."""
    wins = [demand for demand in demands if demand.won]
    winning = {hand: model.new_bool_var(f"hand {hand} wins") for hand in instance.hands}
    for hand, literal in winning.items():
        model.add_exactly_one(~literal, *_uses(hand, wins))
    model.add(sum(demand.times for demand in wins) == instance.wins_needed)
    model.add(sum(winning.values()) == instance.wins_needed)


def _no_scarce_set_is_overdrawn(model: CpModel, instance: Instance, demands: list[Demand]) -> None:
    """Redundant: Hall's condition, which prunes a path before any hand is assigned."""
    for scarce in scarce_sets((d.hands for d in demands if d.won), instance.wins_needed):
        inside = [d.times for d in demands if is_inside(d.hands, scarce)]
        wins_outside = [d.times for d in demands if d.won and not is_inside(d.hands, scarce)]
        model.add(sum(inside) <= scarce.bit_count())
        model.add(sum(wins_outside) >= instance.wins_needed - scarce.bit_count())


def _equal_hands_are_spent_in_order(
    model: CpModel, instance: Instance, demands: list[Demand]
) -> None:
    """Of two hands that no demand tells apart, the higher is only spent if the lower is."""
    for group in interchangeable(instance.hands, (demand.hands for demand in demands)):
        for lower, higher in pairwise(group):
            model.add(sum(_uses(higher, demands)) <= sum(_uses(lower, demands)))


def _scarcest_first(demands: list[Demand]) -> Iterator[IntVar]:
    """A search order: narrow demands before wide ones, and in each the least wanted hand first."""
    wanted = Counter(hand for demand in demands if demand.won for hand in demand.served_by)
    for demand in sorted(demands, key=lambda demand: (not demand.won, len(demand.served_by))):
        for hand in sorted(demand.served_by, key=lambda hand: wanted[hand]):
            yield demand.served_by[hand]


def _uses(hand: int, demands: list[Demand]) -> list[IntVar]:
    return [demand.served_by[hand] for demand in demands if hand in demand.served_by]
