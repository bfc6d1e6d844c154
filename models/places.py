"""Clauses for a path through the grid, and hands for the places that Jiwoo meets on it.

`taken[e]` says that the match follows edge e. Each place has a variable which says that Jiwoo
beats it, and one that he loses to it. A place has the same demand on every path, so what the solver
learns about places holds for all paths. Two trees of demands give out the hands.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Literal

from rps_cp.engines.base import refuse_above
from rps_cp.engines.sat import Cnf, Formula
from rps_cp.engines.sat_demand_tree import add_demand_tree
from rps_cp.game.instance import Instance, Play
from rps_cp.lattice.assignment import assignments
from rps_cp.lattice.grid import GOAL, START, Grid, estimated_spots
from rps_cp.lattice.hands import HandSet
from rps_cp.lattice.places import Fates, Graph, Place, fates, losses_need_hands
from rps_cp.lattice.reach import short_of_hands
from rps_cp.lattice.scores import Lattice, estimated_scores

GamesByDemand = dict[HandSet, list[int]]
"""For each demand, a variable for each possible game that has it, which says that it happens."""


def build(
    instance: Instance,
    *,
    graph: Literal["grid", "lattice"] = "grid",
    counts: bool = True,
    reach: bool = True,
    passed: bool = True,
    spare: bool = True,
) -> Cnf:
    """State the match as clauses.

    Args:
        graph: The graph in which the match is a path. In the lattice every path has K wins.
        counts: Count the K wins by the hands that win them, rather than by the places beaten.
        reach: With counts, rule out the edges with fewer than K winning hands within reach.
        passed: Add that a place is not beaten if a loss has used it up.
        spare: Assign no hands to the losses where the spare hands are sure to suffice.
    """
    nodes = estimated_spots(instance) if graph == "grid" else estimated_scores(instance)
    refuse_above(10_000_000, 20 * (nodes + instance.most_turns * instance.hand_count), "clauses")
    match_graph: Graph = Grid(instance) if graph == "grid" else Lattice(instance)
    formula = Formula()

    taken = [formula.variable(match_graph.name(edge)) for edge in match_graph.edges]
    places = fates(match_graph, taken)
    beaten: dict[Place, int] = {}
    wins: GamesByDemand = defaultdict(list)
    losses: GamesByDemand = defaultdict(list)
    assign_losses = not spare or losses_need_hands(instance)
    for place, edges in places.items():
        beaters = match_graph.beaters[place.hand(instance)]
        if edges.won:
            beaten[place] = formula.any_of(edges.won, f"Jiwoo beats {place}")
            wins[beaters].append(beaten[place])
        if edges.lost and assign_losses:
            lost = formula.any_of(edges.lost, f"Jiwoo loses to {place}")
            losses[match_graph.every_hand ^ beaters].append(lost)

    # Each game has a hand out of its demand, and no hand serves both a win and a loss.
    winning, losing = add_demand_tree(formula, wins), add_demand_tree(formula, losses)
    for hand in winning.keys() & losing.keys():
        formula.add(-winning[hand], -losing[hand])

    # Jiwoo wins K games. To derive K hands from K beaten places could take exponential time.
    formula.exactly(instance.wins_needed, list((winning if counts else beaten).values()))

    hopeless = short_of_hands(match_graph, taken, instance.wins_needed) if counts and reach else []
    for literal in hopeless:
        formula.add(-literal)
    if passed:
        _a_loss_leaves_three_places_unbeaten(formula, places, beaten)
    # This comes last, because CaDiCaL first tries the variables that were made last.
    _edges_form_a_path(formula, match_graph, taken)

    def plays(is_true: Callable[[int], bool]) -> Iterator[Play]:
        """A solution shows that its path has distinct hands. It stands for every choice of them."""
        path = [
            edge for edge, literal in zip(match_graph.edges, taken, strict=True) if is_true(literal)
        ]
        return assignments([edge.demand for edge in path])

    is_settled = len(hopeless) == len(taken)
    return Cnf(formula, list(beaten.values()), plays, lattice=match_graph, is_settled=is_settled)


def _edges_form_a_path(formula: Formula, match_graph: Graph, taken: list[int]) -> None:
    """A node is visited exactly if an edge enters it, and exactly if one edge leaves it."""
    for node, (entering, leaving) in reversed(match_graph.incidence(taken).items()):
        if node in (START, GOAL):
            formula.add(*entering, *leaving)
        else:
            formula.define(formula.any_of(entering, f"node {node}"), leaving)
        formula.at_most(1, leaving)


def _a_loss_leaves_three_places_unbeaten(
    formula: Formula, places: dict[Place, Fates[int]], beaten: dict[Place, int]
) -> None:
    """Redundant: a loss uses up three places. The path implies that, but only once it is whole."""
    for place, is_beaten in beaten.items():
        for loss in places[place].lost + places[place].passed:
            formula.add(-loss, -is_beaten)
