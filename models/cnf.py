"""Clauses for a path through the lattice, and a hand for each win and each loss on it.

`taken[e]` says that the match follows edge e. Each game on the path fills one *slot*, such as "his
second win", and a path fills each slot at most once. `shows[s][h]` says that Jiwoo shows hand h in
slot s.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Literal

from rps_cp.engines.base import refuse_above
from rps_cp.engines.sat import Cnf, Formula
from rps_cp.game.instance import Instance
from rps_cp.lattice.hands import HandSet, interchangeable, members
from rps_cp.lattice.scores import GOAL, START, Edge, Lattice, estimated_scores

Slot = tuple[str, str]  # "win" or "loss", and which one
HandsBySlot = dict[Slot, dict[int, int]]


def build(
    instance: Instance,
    *,
    redundant: bool = True,
    slots: Literal["ranks", "turns", "places"] = "ranks",
    amo: Literal["pairwise", "seqcounter", "ladder", "bitwise"] = "seqcounter",
    symmetry: bool = False,
) -> Cnf:
    """State the match as clauses.

    Args:
        redundant: Add a counter which says that at most N - K hands win no game.
        slots: Whether a slot is his i-th win or loss, or one at a turn, or one at a place.
        amo: The encoding of the at-most-one constraints.
        symmetry: Of two interchangeable hands, use the lower one first.
    """
    cells = instance.most_turns * instance.hand_count * (1 if slots == "ranks" else 3)
    pairs = cells * instance.hand_count // 2 if amo == "pairwise" else 0
    refuse_above(9_000_000, 12 * (estimated_scores(instance) + cells) + pairs, "clauses")
    lattice, formula = Lattice(instance), Formula()

    taken = [formula.variable(lattice.name(edge)) for edge in lattice.edges]
    # For each slot and demand, the variables of the edges that fill the slot with that demand.
    filling: dict[Slot, dict[HandSet, list[int]]] = defaultdict(lambda: defaultdict(list))
    for edge, literal in zip(lattice.edges, taken, strict=True):
        filling[_slot(lattice, edge, slots)][edge.demand].append(literal)
    shows = {
        slot: {h: formula.variable(f"hand {h} in {' '.join(slot)}") for h in instance.hands}
        for slot in filling
    }

    _edges_form_a_path(formula, lattice, taken)
    # A slot has at most one hand, which lies in its demand.
    for slot, demands in filling.items():
        _hand_meets_the_demand(formula, demands, shows[slot])
        formula.at_most(1, shows[slot].values(), amo)
    # No hand is played twice.
    for hand in instance.hands:
        formula.at_most(1, (hands[hand] for hands in shows.values()), amo)
    if redundant:
        _k_different_hands_win(formula, instance, shows)
    if symmetry:
        _equal_hands_come_in_order(formula, instance, lattice, shows)

    def plays(is_true: Callable[[int], bool]) -> Iterator[list[int]]:
        path = [edge for edge, x in zip(lattice.edges, taken, strict=True) if is_true(x)]
        filled = [shows[_slot(lattice, edge, slots)] for edge in path]
        yield [hand for hands in filled for hand, x in hands.items() if is_true(x)]

    decisions = [*taken, *(x for hands in shows.values() for x in hands.values())]
    return Cnf(formula, decisions, plays, lattice=lattice)


def _slot(lattice: Lattice, edge: Edge, slots: str) -> Slot:
    """Return the slot that an edge fills."""
    outcome, wins = "win" if edge.won else "loss", lattice.scores[edge.source][0]
    if slots == "turns":
        return outcome, f"at turn {edge.turn + 1}"
    if slots == "places":
        return outcome, f"at {lattice.places(edge)[0]}"
    return outcome, str(1 + (wins if edge.won else edge.turn - wins))


def _edges_form_a_path(formula: Formula, lattice: Lattice, taken: list[int]) -> None:
    """A node is visited exactly if an edge enters it, and exactly if one edge leaves it."""
    for node, (entering, leaving) in lattice.incidence(taken).items():
        if node in (START, GOAL):
            formula.add(*entering, *leaving)
        else:
            visited = formula.variable(f"score {lattice.scores[node]}")
            formula.add(-visited, *entering)
            formula.add(-visited, *leaving)
            for literal in entering + leaving:
                formula.add(-literal, visited)
        formula.at_most(1, leaving, "pairwise")


def _hand_meets_the_demand(
    formula: Formula, demands: dict[HandSet, list[int]], shows: dict[int, int]
) -> None:
    """A slot has a hand out of the demand made in it, and none if it stays empty."""
    made = {}
    for demand, edges in demands.items():
        made[demand] = formula.variable(f"demand for one of {list(members(demand))}")
        formula.add(-made[demand], *edges)
        for literal in edges:
            formula.add(-literal, made[demand])
        formula.add(-made[demand], *(shows[hand] for hand in members(demand)))
    for hand, shown in shows.items():
        formula.add(-shown, *(literal for demand, literal in made.items() if demand >> hand & 1))


def _k_different_hands_win(formula: Formula, instance: Instance, shows: HandsBySlot) -> None:
    """Redundant: count the hands that win. Clause learning would need exponential time for it."""
    idle = []
    for hand in instance.hands:
        idle.append(formula.variable(f"hand {hand} wins no game"))
        formula.add(idle[-1], *(shows[slot][hand] for slot in shows if slot[0] == "win"))
    formula.at_most(instance.hand_count - instance.wins_needed, idle, "seqcounter")


def _equal_hands_come_in_order(
    formula: Formula, instance: Instance, lattice: Lattice, shows: HandsBySlot
) -> None:
    """Symmetry breaking: of two interchangeable hands, the lower fills the earlier slot."""
    slots = list(shows.values())
    for group in interchangeable(instance.hands, lattice.beaters.values()):
        for lower, higher in pairwise(group):
            for index, hands in enumerate(slots):
                formula.add(-hands[higher], *(earlier[lower] for earlier in slots[:index]))
