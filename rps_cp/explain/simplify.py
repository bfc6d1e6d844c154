"""Make a certificate easier to read, by giving small prices to its broadest branches."""

from collections.abc import Iterator, Sequence
from heapq import nsmallest
from typing import NamedTuple

from rps_cp.errors import TooLargeError
from rps_cp.game.instance import Instance
from rps_cp.proofs.certificate_format import Certificate, Leaf
from rps_cp.proofs.certificates import Branch, leaves
from rps_cp.proofs.reason_format import Argument, Case
from rps_cp.proofs.states import INFINITE_COST, StateGraph

_MOST_LEAVES_SIMPLIFIED = 4
_SCALES = (0, 1, 2, 3, 4, 5, 6, 8, 10, 15, 20, 30, 50, 100, 300, 1000)  # to try as highest price
_MOST_EDGES_VISITED = 20_000_000  # in trying to make the hands of one leaf free


class Pricing(NamedTuple):
    """One list of prices that refutes a whole match.

    Attributes:
        prices: The price of each hand.
        cost: The cost of the cheapest winning path, or None if there is no such path.
    """

    prices: tuple[int, ...]
    cost: int | None


def simplify_certificate(
    instance: Instance, certificate: Certificate
) -> tuple[Certificate, Pricing | None]:
    """Return the certificate with simpler prices, and its one leaf if it needs no other step."""
    graph, steps = StateGraph(instance, turn_limit=instance.hand_count), list(certificate.steps)
    every_leaf = leaves(instance, graph, certificate.steps)
    broadest = nsmallest(_MOST_LEAVES_SIMPLIFIED, every_leaf, key=lambda found: len(found[1].facts))
    for number, branch, leaf in broadest:
        untrimmed = Branch(graph, branch.facts)
        if _refutes(leaf.prices, untrimmed):
            branch = untrimmed
        prices = _with_free_hands(_rounded(leaf.prices, branch), branch)
        if not branch.facts and branch.graph is graph:
            cost = branch.cheapest(prices)
            pricing = Pricing(prices, cost if cost < INFINITE_COST else None)
            return certificate._replace(steps=(Leaf(prices),)), pricing
        steps[number - 1] = Leaf(prices)
    return certificate._replace(steps=tuple(steps)), None


def as_case(instance: Instance, pricing: Pricing) -> Case | None:
    """Restate the argument without prices, if no price in it is above 1."""
    if pricing.cost is None:
        try:
            all_paths = Branch(StateGraph(instance, turn_limit=instance.most_places), {})
        except TooLargeError:  # the certificate needs only the paths of at most N games
            return None
        if (games := all_paths.cheapest([1] * instance.hand_count)) < INFINITE_COST:
            return Case("", Argument.OUT_OF_HANDS, needed=games)
        return Case("", Argument.RIVAL_WINS)
    if max(pricing.prices) != 1:
        return None
    hands = tuple(hand for hand, price in enumerate(pricing.prices, 1) if price)
    return Case("", Argument.COUNTING, hands, needed=pricing.cost)


def _refutes(prices: Sequence[int], branch: Branch) -> bool:
    return branch.cheapest(prices) > sum(prices)


def _rounded(prices: tuple[int, ...], branch: Branch) -> tuple[int, ...]:
    """Return the coarsest rounding of the prices that still refutes the branch."""
    return next((each for each in _roundings(prices) if _refutes(each, branch)), prices)


def _roundings(prices: Sequence[int]) -> Iterator[tuple[int, ...]]:
    """Yield roundings from coarse to fine.

    Every path has K wins, so an amount that all the expensive hands share can often go too.
    """
    highest = max(prices)
    shared = min(price for price in prices if 4 * price >= highest)
    for scale in (scale for scale in _SCALES if scale < highest):
        for base in sorted({0, shared} - {highest}):
            yield tuple(round(max(price - base, 0) * scale / (highest - base)) for price in prices)


def _with_free_hands(prices: tuple[int, ...], branch: Branch) -> tuple[int, ...]:
    """Lower to 0 each price that the branch can do without, the lowest first."""
    priced = sorted((index for index, price in enumerate(prices) if price), key=prices.__getitem__)
    for index in priced[: _MOST_EDGES_VISITED // branch.graph.successors.size]:
        lowered = (*prices[:index], 0, *prices[index + 1 :])
        if _refutes(lowered, branch):
            prices = lowered
    return prices
