"""Check a certificate.

Give each hand a price, and let each of Jiwoo's games cost the cheapest hand that gives its
outcome. A play uses no hand twice, so its games cost at most the sum of all prices. A path that
costs more is therefore not the path of any play. A certificate divides the paths into branches,
and gives prices at which every path in a branch costs more.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from rps_cp.errors import Error
from rps_cp.game.instance import NAMES, Instance
from rps_cp.proofs.certificate_format import (
    HIGHEST_PRICE,
    Certificate,
    Leaf,
    Split,
    Step,
    instance_hash,
)
from rps_cp.proofs.states import INFINITE_COST, WIN_SIDE, Ints, StateGraph

ProgressCallback = Callable[[int, int], object]
"""A function that is told how many steps have been checked, and how many there are."""


class ProofError(Error):
    """A proof fails. The message names the first step or case that does."""


class Branch(NamedTuple):
    """The paths of `graph` that fit the `facts`: for some places, whether Jiwoo beats them."""

    graph: StateGraph
    facts: Mapping[Split, bool]

    def cheapest(self, prices: Sequence[int]) -> int:
        """Return the least cost of a path in the branch; INFINITE_COST or more if it has none."""
        costs, offset = self._costs(prices)
        return offset + int(self.graph.cheapest(costs)[self.graph.start])

    def trimmed(self, prices: Sequence[int]) -> "Branch":
        """Return the branch without the games that lie only on paths that cost too much."""
        costs, offset = self._costs(prices)
        return Branch(self.graph.within(costs, sum(prices) - offset), self.facts)

    def given(self, split: Split, beaten: bool) -> "Branch":
        """Return the part of the branch in which Jiwoo beats a place, or does not."""
        return Branch(self.graph, {**self.facts, split: beaten})

    def _costs(self, prices: Sequence[int]) -> tuple[Ints, int]:
        """Return the cost of each game, and an offset to add to the cost of every path.

        Each fact that a path breaks adds INFINITE_COST to it. Beating a place that must not be
        beaten simply costs that much. A place that must be beaten adds that much to the offset,
        and beating it takes as much off again. No path meets a place twice, so the offset covers
        all that is ever taken off, and a path that does not reach the goal still costs that much.
        """
        costs = self.graph.costs(prices)
        for (rival, place), beaten in self.facts.items():
            index = self.graph.place_index(rival, place - 1)
            costs[WIN_SIDE, index] += -INFINITE_COST if beaten else INFINITE_COST
        return costs, INFINITE_COST * sum(self.facts.values())


def check_certificate(
    instance: Instance, certificate: Certificate, progress: ProgressCallback | None = None
) -> None:
    """Raise a ProofError unless the certificate proves that Jiwoo cannot win."""
    if certificate.instance_hash != instance_hash(instance):
        raise ProofError("the certificate is for another instance")
    graph = StateGraph(instance, turn_limit=instance.hand_count)
    for number, branch, leaf in leaves(instance, graph, certificate.steps):
        cost, worth = branch.cheapest(leaf.prices), sum(leaf.prices)
        if cost <= worth:
            raise ProofError(f"step {number}: a path costs {cost}, and the hands are worth {worth}")
        if progress:
            progress(number, len(certificate.steps))


def leaves(
    instance: Instance, graph: StateGraph, steps: Sequence[Step]
) -> Iterator[tuple[int, Branch, Leaf]]:
    """Yield each leaf with its step's number and its branch.

    If this ends without an error, the path of every play is in one of these branches.
    """
    open_branches = [Branch(graph, {})]
    for number, step in enumerate(steps, 1):
        if not open_branches:
            raise ProofError(f"step {number}: the steps run on after the last branch is closed")
        branch = open_branches.pop()
        if fault := _step_fault(instance, step, branch):
            raise ProofError(f"step {number}: {fault}")
        if isinstance(step, Split):
            open_branches += [branch.given(step, beaten=False), branch.given(step, beaten=True)]
        elif isinstance(step, Leaf):
            yield number, branch, step
        else:
            open_branches.append(branch.trimmed(step.prices))
    if open_branches:
        raise ProofError(f"step {len(steps) + 1} is missing: the steps leave a branch open")


def _step_fault(instance: Instance, step: Step, branch: Branch) -> str | None:
    """Return why a step is not allowed, if it is not. These bounds also keep sums in 64 bits."""
    if isinstance(step, Split):
        if not 1 <= step.place <= instance.most_places:
            return f"a match only gets to the places 1 to {instance.most_places} of a script"
        if step in branch.facts:
            return f"this branch is already split on {NAMES[step.rival]}'s place {step.place}"
    elif len(step.prices) != instance.hand_count:
        return f"it has {len(step.prices)} prices for {instance.hand_count} hands"
    elif min(step.prices) < 0 or max(step.prices) > HIGHEST_PRICE:
        return f"prices must be from 0 to {HIGHEST_PRICE:,}"
    return None
