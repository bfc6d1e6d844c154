"""Branch and bound over regions, for the instances that depth-first search cannot settle.

A region only ever shrinks by a step of a certificate: a trim at some prices, or a split at its
fork. So the record of the search is the proof of its NO.
"""

from collections.abc import Generator, Iterator
from heapq import heappop, heappush
from math import log
from random import Random
from typing import NamedTuple, cast

import numpy as np

from rps_cp.events import Settings
from rps_cp.game.instance import Instance
from rps_cp.lattice.assignment import Assignment
from rps_cp.lattice.grid import Grid, Outcomes
from rps_cp.proofs.certificate_format import Leaf, Split, Step, Trim
from rps_cp.result import Stats
from rps_cp.search.matching import pricing
from rps_cp.search.matching.beam import beam_search
from rps_cp.search.matching.bound import affordable, shortfall
from rps_cp.search.matching.demands import DemandTable
from rps_cp.search.matching.marginals import Marginals, marginals_at
from rps_cp.search.matching.region import Array, Region

# Iterations of pricing. A subproblem needs fewer, as it starts from its parent's prices.
ROOT_ITERATIONS, ITERATIONS = 8, 4
NARROWEST_BEAM, WIDEST_BEAM = 1024, 4096
TRIAL_BEAMS = 64, 256  # these come first, as an easy play needs no wider one
BEAM_WIDTH_PER_SPLIT = 200  # so much of a beam takes about half as long as one split
MOST_WAITING = 20_000  # with more subproblems, the latest goes first, so that memory stops growing


class Subproblem(NamedTuple):
    """The paths that begin with some outcomes. Subproblems sort with the likeliest first."""

    neg_log_probability: float  # of those outcomes, by the marginals
    outcomes: Outcomes
    prices: Array  # to start from


class BranchAndBound:
    """The search, and the record of the steps that it takes in each subproblem."""

    def __init__(self, instance: Instance, grid: Grid, stats: Stats, settings: Settings) -> None:
        self.grid, self.stats, self.settings = grid, stats, settings
        self.table, self.whole = DemandTable(instance, grid), Region.whole(grid)
        self._record: dict[Outcomes, list[Step]] = {}
        self._steps: list[Step] = []  # of the current subproblem
        self._beam_width_so_far = 0

    def playable_paths(self) -> Iterator[Outcomes | None]:
        """Yield each winning path that has distinct hands, some repeatedly, and None in between.

        The search dives into the likelier side of each split. When a dive ends, it takes up the
        likeliest subproblem that is waiting.
        """
        prices = pricing.initial_prices(self.table, self.whole)
        if self.settings.seed:
            random = Random(self.settings.seed)
            prices += [random.random() for _ in prices]
        waiting = [(0.0, Subproblem(0.0, (), prices))]
        while waiting:
            _, subproblem = heappop(waiting)
            region = self.whole
            while bounded := (yield from self._bound(region, subproblem)):
                region, marginals = bounded
                yield from self._beam_if_due(region, marginals)
                subproblem, other = self._split(region, marginals, subproblem)
                is_crowded = len(waiting) >= MOST_WAITING
                priority = -self.stats["splits"] if is_crowded else other.neg_log_probability
                heappush(waiting, (priority, other))

    def certificate(self) -> Generator[None, None, list[Step]]:
        """Return the proof, once the search has ended without a path. One leaf is preferred."""
        wins_first = sorted(self._record, key=lambda outcomes: [not won for won in outcomes])
        steps = [step for outcomes in wins_first for step in self._record[outcomes]]
        last = cast(Leaf, steps[-1])
        if max(last.prices) <= 2 and shortfall(self.table, self.whole, np.array(last.prices)) > 0:
            return [last]
        prices = yield from pricing.prices_for_one_leaf(self.table, self.whole)
        return steps if prices is None else [Leaf(tuple(prices.tolist()))]

    def _bound(
        self, parent: Region, subproblem: Subproblem
    ) -> Generator[Outcomes | None, None, tuple[Region, Marginals] | None]:
        """Propagate, improve the prices, and trim. Return what is left to split, if anything.

        If a single path is left, it has distinct hands, and is yielded instead.
        """
        self.stats["regions"] += 1
        self._steps = []
        if self.settings.proof:
            self._record[subproblem.outcomes] = self._steps
        yield None
        region = self._propagate(parent.beginning_with(subproblem.outcomes))
        if region and region.open_turns:
            is_root = not subproblem.outcomes
            improving = pricing.improving_prices(self.table, region, subproblem.prices)
            for _ in range(ROOT_ITERATIONS if is_root else ITERATIONS):
                prices, marginals = next(improving)
                yield None
            scarce = pricing.scarce_set_prices(self.table, region, marginals) if is_root else None
            region = self._trim(region, pricing.whole_prices(prices) if scarce is None else scarce)
            if region and region.open_turns:
                return region, marginals_at(self.table, region, prices)
            region = region and self._propagate(region)
        if region:
            yield region.fixed_outcomes
        return None

    def _propagate(self, region: Region) -> Region | None:
        """Trim by what follows from the games before the fork, for as long as the fork moves on.

        If anything is left, those games have distinct hands.
        """
        while True:
            assignment = Assignment()
            for demand in self.grid.demands(region.fixed_outcomes):
                if (hall_set := assignment.push(demand)) is not None:
                    return self._trim(region, self.table.ones_on(hall_set))
            prices = pricing.propagating_prices(self.table, region, assignment.always_used())
            left = self._trim(region, prices)
            if not left or left.fork == region.fork:
                return left
            region = left

    def _trim(self, region: Region, prices: Array) -> Region | None:
        """Apply the bound, and record it as a trim, or as a leaf if nothing is left."""
        left = affordable(self.table, region, prices)
        if left is not region:
            self.stats["trims" if left else "price_cuts"] += 1
            self._steps.append((Trim if left else Leaf)(tuple(prices.tolist())))
        return left

    def _beam_if_due(self, region: Region, marginals: Marginals) -> Iterator[Outcomes | None]:
        """Beams get a fixed share of the effort, and each is wider than the one before.

        The trial beams run once, before all others, and do not count against that share.
        """
        widths = [] if self._beam_width_so_far else [*TRIAL_BEAMS]
        if self._beam_width_so_far <= BEAM_WIDTH_PER_SPLIT * self.stats["splits"]:
            widths.append(min(NARROWEST_BEAM + self._beam_width_so_far, WIDEST_BEAM))
            self._beam_width_so_far += widths[-1]
        for width in widths:
            self.stats["beams"] += 1
            yield from beam_search(self.table, region, marginals, width)

    def _split(self, region: Region, marginals: Marginals, parent: Subproblem) -> list[Subproblem]:
        """Return the paths that win at the fork and those that lose there, the likelier first.

        Every path passes the fork, so it is on exactly one side, and neither side is empty. A path
        meets a place only once, so it wins at the fork exactly if it beats the fork's place.
        """
        rival, played = self.grid.positions[region.node[region.fork]].place
        self.stats["splits"] += 1
        self._steps.append(Split(rival, played + 1))
        win_probability = min(max(marginals.beaten[rival - 1, played], 0.001), 0.999)
        return sorted(
            Subproblem(
                parent.neg_log_probability - log(probability),
                (*region.fixed_outcomes, won),
                marginals.prices,
            )
            for won, probability in ((True, win_probability), (False, 1 - win_probability))
        )
