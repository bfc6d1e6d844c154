"""A permutation of Jiwoo's hands, which the lattice must accept as an automaton.

The automaton's states are the lattice's nodes, and a hand leads along the edge whose demand holds
it (G. Pesant, "A regular language membership constraint for finite sequences of variables", 2004).

`order[t]` is the hand that Jiwoo shows in his turn t. After he has won, it is any hand that is left
or, with the option `fillers`, a number above N that belongs to that turn alone.

The redundant constraints add a Boolean for each edge of the lattice, which says that the match
follows it, and an integer for each demand, which counts the wins that have it.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import combinations
from typing import Annotated, Literal

from ortools.sat.python.cp_model import CpModel, Domain, IntVar

from rps_cp.engines.base import DropsPlays, refuse_above
from rps_cp.engines.cpsat import CpSat
from rps_cp.game.instance import Instance
from rps_cp.lattice.hands import HandSet, is_inside, members, scarce_sets
from rps_cp.lattice.scores import GOAL, START, Lattice, estimated_scores

ENGINE_DEFAULTS = {"preset": "tuned"}


def build(
    instance: Instance,
    *,
    redundant: bool = False,
    fillers: Annotated[bool, DropsPlays(unless=True)] = False,
    alldifferent: Literal["whole", "pairs"] = "whole",
) -> CpSat:
    """State the match for CP-SAT.

    Args:
        redundant: Count the wins by their demands, which settles instances with scarce hands.
        fillers: Fix the turns after the last game, so that each play is one solution.
        alldifferent: State "no hand twice" as one global constraint, or pair by pair.
    """
    refuse_above(3_000_000, estimated_scores(instance) * instance.hand_count, "transitions")
    lattice, model = Lattice(instance), CpModel()

    # No hand is played twice.
    turns = range(instance.most_turns)
    after_the_end = [
        [instance.hand_count + 1 + turn] if fillers else instance.hands for turn in turns
    ]
    domains = (Domain.from_values([*instance.hands, *hands]) for hands in after_the_end)
    order = [
        model.new_int_var_from_domain(domain, f"order_{t}") for t, domain in enumerate(domains)
    ]
    if alldifferent == "whole":
        model.add_all_different(order)
    else:
        for one, other in combinations(order, 2):
            model.add(one != other)

    # Each hand leads along the edge whose demand holds it, and the goal leads to itself.
    next_node = {
        (edge.source, hand): edge.target for edge in lattice.edges for hand in members(edge.demand)
    }
    next_node |= {(GOAL, hand): GOAL for hands in after_the_end for hand in hands}
    transitions = [(source, hand, target) for (source, hand), target in next_node.items()]
    model.add_automaton(order, START, [GOAL], transitions)
    if redundant:
        _wins_need_distinct_hands(model, instance, lattice, order)

    def plays(value: Callable[[IntVar], int]) -> Iterator[list[int]]:
        node, play = START, list[int]()
        while node != GOAL:
            play.append(value(order[len(play)]))
            node = next_node[node, play[-1]]
        yield play

    return CpSat(model, order, plays, lattice=lattice)


def _wins_need_distinct_hands(
    model: CpModel, instance: Instance, lattice: Lattice, order: list[IntVar]
) -> None:
    """Redundant: count the wins by their demands."""
    # CP-SAT hides the automaton's states, so the match follows a second path through the lattice.
    taken = [model.new_bool_var(lattice.name(edge)) for edge in lattice.edges]
    for node, (entering, leaving) in lattice.incidence(taken).items():
        model.add(sum(leaving) - sum(entering) == (node == START) - (node == GOAL))
    # The hand of each turn lies in the demand of that path's edge.
    edges_alike: dict[tuple[int, bool, HandSet], list[IntVar]] = defaultdict(list)
    for edge, literal in zip(lattice.edges, taken, strict=True):
        edges_alike[edge.turn, edge.won, edge.demand].append(literal)
    wins_with: dict[HandSet, list[IntVar]] = defaultdict(list)
    for (turn, won, demand), edges in edges_alike.items():
        made, hands = model.new_bool_var(""), Domain.from_values(list(members(demand)))
        model.add_exactly_one(~made, *edges)
        model.add_linear_expression_in_domain(order[turn], hands).only_enforce_if(made)
        if won:
            wins_with[demand].append(made)
    # A demand has at most as many wins as it has hands, and there are K wins in all.
    times = {demand: model.new_int_var(0, demand.bit_count(), "") for demand in wins_with}
    for demand, made_at in wins_with.items():
        model.add(times[demand] == sum(made_at))
    model.add(sum(times.values()) == instance.wins_needed)
    # A scarce set gives at most one win for each member, so the rest must come from outside it.
    for scarce in scarce_sets(wins_with, instance.wins_needed):
        outside = [times[demand] for demand in times if not is_inside(demand, scarce)]
        model.add(sum(outside) >= instance.wins_needed - scarce.bit_count())
