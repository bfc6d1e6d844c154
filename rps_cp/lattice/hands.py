"""Sets of hands as integers: bit h stands for hand h."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import reduce
from operator import or_

from rps_cp.game.instance import LOSS, Instance

HandSet = int


def hand_set(hands: Iterable[int]) -> HandSet:
    """The set of these distinct hands."""
    return sum(1 << hand for hand in hands)


def members(hands: HandSet) -> Iterator[int]:
    """The hands of a set, in rising order."""
    while hands:
        lowest = hands & -hands
        yield lowest.bit_length() - 1
        hands ^= lowest


def is_inside(demand: HandSet, hands: HandSet) -> bool:
    """Is `demand` a subset of `hands`?"""
    return demand | hands == hands


def reachable_places(instance: Instance) -> list[int]:
    """The hands at those places of both scripts that a match can get to."""
    length = 2 * instance.wins_needed - 1
    return [*instance.kyunghee[:length], *instance.minho[:length]]


def beaters(instance: Instance) -> dict[int, HandSet]:
    """For each hand that a rival may show, the hands that beat it."""
    return {
        shown: hand_set(
            hand for hand, outcome in enumerate(instance.matrix[shown - 1], 1) if outcome == LOSS
        )
        for shown in sorted(set(reachable_places(instance)))
    }


def scarce_sets(winning: Iterable[HandSet], wins_needed: int) -> list[HandSet]:
    """Sets too small to supply all K wins, out of the `winning` demands and their union."""
    demands = set(winning)
    candidates = demands | {reduce(or_, demands, 0)}
    return sorted(hands for hands in candidates if hands.bit_count() < wins_needed)


def interchangeable(hands: Iterable[int], demands: Iterable[HandSet]) -> list[list[int]]:
    """Group the hands that no demand tells apart."""
    distinct = list(set(demands))
    groups = defaultdict(list)
    for hand in hands:
        groups[tuple(demand >> hand & 1 for demand in distinct)].append(hand)
    return list(groups.values())
