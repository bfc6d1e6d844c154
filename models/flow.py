"""A unit flow through the grid, and hands for its demands by the tree of demands.

`taken[e]` says that the match follows edge e. Games with the same outcome and the same demand are
interchangeable, so only their number matters. These numbers enter two trees of demands, one for the
wins and one for the losses. In each tree, a Boolean for each hand says that it is used there.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import chain, pairwise
from typing import Literal

from ortools.sat.python.cp_model import CHOOSE_FIRST, SELECT_MAX_VALUE, CpModel, IntVar

from rps_cp.engines.base import refuse_above
from rps_cp.engines.cpsat import CpSat
from rps_cp.engines.cpsat_demand_tree import TreeVariables, add_demand_tree
from rps_cp.game.instance import Instance, Play
from rps_cp.lattice.assignment import assignments
from rps_cp.lattice.grid import (
    GOAL,
    MOST_VARIABLES,
    START,
    Grid,
    estimated_spots,
    estimated_variables,
)
from rps_cp.lattice.hands import HandSet, interchangeable, members, union
from rps_cp.lattice.places import Graph, fates, losses_need_hands
from rps_cp.lattice.reach import short_of_hands
from rps_cp.lattice.scores import Lattice, estimated_scores

ENGINE_DEFAULTS = {"preset": "tuned"}

GamesByDemand = dict[HandSet, list[IntVar]]
"""For each demand, a Boolean for each possible game that has it, which says that it happens."""


def build(
    instance: Instance,
    *,
    graph: Literal["grid", "lattice"] = "grid",
    places: bool = True,
    ahead: bool = True,
    redundant: bool = True,
    reach: bool = True,
    spare: bool = True,
    symmetry: bool = False,
) -> CpSat:
    """State the match for CP-SAT.

    Args:
        graph: The graph in which the match is a path. In the lattice every path has K wins.
        places: Give each outcome at each place a Boolean, so that learned clauses speak of places.
        ahead: Add an integer for each node, which bounds the wins that are possible from there.
        redundant: Count the K wins a second time, by the hands that win them.
        reach: With redundant, rule out the edges with fewer than K winning hands within reach.
        spare: Assign no hands to the losses where the spare hands are sure to suffice.
        symmetry: Of two interchangeable hands, use the lower one first.
    """
    nodes = estimated_spots(instance) if graph == "grid" else estimated_scores(instance)
    refuse_above(MOST_VARIABLES, estimated_variables(instance, nodes), "variables")
    match_graph: Graph = Grid(instance) if graph == "grid" else Lattice(instance)
    model = CpModel()

    taken = [model.new_bool_var(match_graph.name(edge)) for edge in match_graph.edges]
    _one_unit_flows_to_the_goal(model, match_graph, taken)
    if places:
        wins, losses = _games_by_place(model, instance, match_graph, taken)
    else:
        wins, losses = _games_by_edge(match_graph, taken)
    if spare and not losses_need_hands(instance):
        losses = {}
    win_counts, loss_counts = _counted(model, wins), _counted(model, losses)

    # Jiwoo wins K games, which not every path in the grid does.
    model.add(sum(game for games in wins.values() for game in games) == instance.wins_needed)

    # Each game has a hand out of its demand, and no hand serves both a win and a loss.
    winning, losing = add_demand_tree(model, win_counts), add_demand_tree(model, loss_counts)
    for hand in winning.used.keys() & losing.used.keys():
        model.add_at_most_one(winning.used[hand], losing.used[hand])

    if ahead and graph == "grid":
        _enough_wins_lie_ahead(model, instance, match_graph, taken)
    hopeless = []
    if redundant:
        # Redundant: K different hands win. The solver would need exponential time to derive that.
        model.add(sum(winning.used.values()) == instance.wins_needed)
        if reach:
            hopeless = short_of_hands(match_graph, taken, instance.wins_needed)
            model.add_bool_and(~literal for literal in hopeless)
    if symmetry:
        _equal_hands_are_used_in_order(model, instance, [winning, losing])

    # With search=fixed, the solver beats each place in turn if it can, and then gives out hands.
    order = sorted(chain(*wins.values()), key=lambda win: win.index)
    order += [*winning.least_wanted_first(), *losing.least_wanted_first()]
    model.add_decision_strategy(order, CHOOSE_FIRST, SELECT_MAX_VALUE)

    def plays(value: Callable[[IntVar], int]) -> Iterator[Play]:
        """A solution shows that its path has distinct hands. It stands for every choice of them."""
        path = [
            edge for edge, literal in zip(match_graph.edges, taken, strict=True) if value(literal)
        ]
        return assignments([edge.demand for edge in path])

    return CpSat(model, taken, plays, lattice=match_graph, is_settled=len(hopeless) == len(taken))


def _one_unit_flows_to_the_goal(model: CpModel, match_graph: Graph, taken: list[IntVar]) -> None:
    """The edges that are taken form a path from the start to the goal."""
    for node, (entering, leaving) in match_graph.incidence(taken).items():
        if node in (START, GOAL):
            model.add_exactly_one(entering + leaving)
        else:
            model.add_exactly_one(~_one_of(model, entering, f"node {node}"), *leaving)


def _games_by_edge(match_graph: Graph, taken: list[IntVar]) -> tuple[GamesByDemand, GamesByDemand]:
    """Return the wins and the losses, with each edge as a game of its own."""
    wins: GamesByDemand = defaultdict(list)
    losses: GamesByDemand = defaultdict(list)
    for edge, literal in zip(match_graph.edges, taken, strict=True):
        (wins if edge.won else losses)[edge.demand].append(literal)
    return wins, losses


def _games_by_place(
    model: CpModel, instance: Instance, match_graph: Graph, taken: list[IntVar]
) -> tuple[GamesByDemand, GamesByDemand]:
    """Return the wins and the losses, with a new Boolean for each outcome at each place.

    What the solver learns about these Booleans holds on every path.
    """
    wins: GamesByDemand = defaultdict(list)
    losses: GamesByDemand = defaultdict(list)
    for place, edges in fates(match_graph, taken).items():
        beaters = match_graph.beaters[place.hand(instance)]
        if edges.won:
            beaten = _one_of(model, edges.won, f"beats {place}")
            wins[beaters].append(beaten)
            # Redundant: a loss leaves three places unbeaten.
            model.add_bool_and(~loss for loss in edges.lost + edges.passed).only_enforce_if(beaten)
        if edges.lost:
            lost = _one_of(model, edges.lost, f"loses to {place}")
            losses[match_graph.every_hand ^ beaters].append(lost)
    return wins, losses


def _counted(model: CpModel, games_by_demand: GamesByDemand) -> dict[HandSet, IntVar]:
    """Return, for each demand, the number of its games that happen. It has a hand for each."""
    counts = {}
    for demand, games in games_by_demand.items():
        name = f"games that need one of {list(members(demand))}"
        if demand.bit_count() == 1:  # clauses propagate faster than a sum
            counts[demand] = _one_of(model, games, name)
        else:
            counts[demand] = model.new_int_var(0, min(len(games), demand.bit_count()), name)
            model.add(counts[demand] == sum(games))
    return counts


def _enough_wins_lie_ahead(
    model: CpModel, instance: Instance, match_graph: Graph, taken: list[IntVar]
) -> None:
    """Redundant: the wins from each node on. Their upper bound is the best path still open.

    So a path that must fall short is cut at once, as it is in the lattice.
    """
    target = instance.wins_needed
    if union(match_graph.beaters.values()).bit_count() <= target:
        return  # each of these hands must then win, which propagates more at less cost
    wins = [
        model.new_int_var(0, target, f"wins from node {node}") for node in range(len(match_graph))
    ]
    by_edge = [
        (0 if edge.target == GOAL else wins[edge.target]) + edge.won + (target + 1) * (literal - 1)
        for edge, literal in zip(match_graph.edges, taken, strict=True)
    ]
    for node, (_, leaving) in match_graph.incidence(by_edge).items():
        if leaving:
            model.add_max_equality(wins[node], [0, *leaving])
    model.add(sum(wins[:1]) == target)


def _equal_hands_are_used_in_order(
    model: CpModel, instance: Instance, trees: list[TreeVariables]
) -> None:
    """Symmetry breaking: of two interchangeable hands, the higher is only used if the lower is."""

    def uses(hand: int) -> list[IntVar]:
        return [tree.used[hand] for tree in trees if hand in tree.used]

    demands = [demand for tree in trees for demand in tree.tree.entry]
    for group in interchangeable(instance.hands, demands):
        for lower, higher in pairwise(group):
            model.add(sum(uses(higher)) <= sum(uses(lower)))


def _one_of(model: CpModel, literals: list[IntVar], name: str) -> IntVar:
    """At most one of the literals is true; return a Boolean that says whether one is."""
    if len(literals) == 1:
        return literals[0]
    variable = model.new_bool_var(name)
    model.add_exactly_one(~variable, *literals)
    return variable
