"""Make a certificate fit for reading: pick its broadest branches, and give them small prices."""

from collections.abc import Iterator, Mapping, Sequence
from heapq import nsmallest
from typing import NamedTuple

from rps_cp.errors import TooLargeError
from rps_cp.game.instance import Instance
from rps_cp.proofs.certificate_format import Certificate, Leaf, Split
from rps_cp.proofs.certificates import Branch, leaves
from rps_cp.proofs.reason_format import Argument, Case
from rps_cp.proofs.states import INFINITE_COST, StateGraph

_MOST_EXAMPLES = 4
_SCALES = (0, 1, 2, 3, 4, 5, 6, 8, 10, 15, 20, 30, 50, 100, 300, 1000)  # to try as highest price
_MOST_EDGES_VISITED = 20_000_000  # in trying to make the hands of one leaf free


class LeafExample(NamedTuple):
    """A leaf of a certificate, as it is shown.

    Attributes:
        facts: The splits that lead to it.
        prices: Its prices.
        cost: The cost of its cheapest path, or None if it has no path.
        needs_trims: Whether the prices only hold after the trims that come before it.
    """

    facts: Mapping[Split, bool]
    prices: tuple[int, ...]
    cost: int | None
    needs_trims: bool


def simplify_certificate(
    instance: Instance, certificate: Certificate
) -> tuple[Certificate, list[LeafExample]]:
    """Return the certificate with simpler prices in the leaves that are to be shown, and those."""
    graph, steps = StateGraph(instance, turn_limit=instance.hand_count), list(certificate.steps)
    every_leaf = leaves(instance, graph, certificate.steps)
    broadest = nsmallest(_MOST_EXAMPLES, every_leaf, key=lambda found: len(found[1].facts))
    examples = []
    for number, branch, leaf in broadest:
        untrimmed = Branch(graph, branch.facts)
        if _refutes(leaf.prices, untrimmed):
            branch = untrimmed
        prices = _with_free_hands(_rounded(leaf.prices, branch), branch)
        steps[number - 1] = Leaf(prices)
        cost, needs_trims = branch.cheapest(prices), branch.graph is not graph
        shown_cost = cost if cost < INFINITE_COST else None
        examples.append(LeafExample(branch.facts, prices, shown_cost, needs_trims))
        if not branch.facts and not needs_trims:
            steps = [Leaf(prices)]
    return certificate._replace(steps=tuple(steps)), examples


def as_case(instance: Instance, only_leaf: LeafExample) -> Case | None:
    """Restate a certificate of one leaf without prices, if no price in it is above 1."""
    if only_leaf.cost is None:
        try:
            all_paths = Branch(StateGraph(instance, turn_limit=instance.most_places), {})
        except TooLargeError:  # the certificate needs only the paths of at most N games
            return None
        if (games := all_paths.cheapest([1] * instance.hand_count)) < INFINITE_COST:
            return Case("", Argument.OUT_OF_HANDS, needed=games)
        return Case("", Argument.RIVAL_WINS)
    if max(only_leaf.prices) != 1:
        return None
    hands = tuple(hand for hand, price in enumerate(only_leaf.prices, 1) if price)
    return Case("", Argument.COUNTING, hands, needed=only_leaf.cost)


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
