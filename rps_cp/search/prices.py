"""A Lagrangian bound on a part of the lattice, in NumPy.

Put a price on each hand, and let an edge cost the cheapest hand of its demand. A play uses no
hand twice, so its path costs at most the sum of all prices. If the cheapest path costs more,
there is no play. A Hall set is the case where every price is 0 or 1.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from rps_cp.game.instance import LOSS, Instance
from rps_cp.lattice.scores import DEAD, GOAL, START, Lattice

Array = NDArray[Any]

TOP_PRICE = 200.0  # exp(-price) must stay far from underflow
PRICE_UNIT = 1024  # the bound itself is taken in whole numbers, so rounding cannot cause a NO
NO_PATH = 2**50


@dataclass(frozen=True)
class Region:
    """Some of the lattice's paths. All arrays but the first have an entry for each node."""

    beaten_by: Array  # [shown - 1, hand - 1]
    origin: Array  # the node's number in the whole lattice
    scores: Array
    against: Array  # the rival's hand - 1
    on_win: Array
    on_loss: Array

    @classmethod
    def whole(cls, instance: Instance, lattice: Lattice) -> Self:
        return cls(
            np.array(instance.matrix) == LOSS,
            np.arange(len(lattice)),
            np.array(lattice.scores),
            np.array(lattice.against) - 1,
            np.array(lattice.on_win),
            np.array(lattice.on_loss),
        )

    def __len__(self) -> int:
        return len(self.origin)

    @cached_property
    def layers(self) -> list[slice]:
        """The nodes of each turn."""
        turn = self.scores @ (2, 1, 1) // 2
        return [slice(*ends) for ends in pairwise(np.searchsorted(turn, range(turn[-1] + 2)))]

    def without(self, wins: Array, losses: Array) -> Self:
        """Cut the marked edges, and drop the nodes that are then on no path."""
        on_win, on_loss = np.where(wins, DEAD, self.on_win), np.where(losses, DEAD, self.on_loss)
        alive, reached = np.zeros((2, len(self) + 2), bool)
        alive[GOAL] = reached[START] = True
        for layer in reversed(self.layers):
            alive[layer] = alive[on_win[layer]] | alive[on_loss[layer]]
        for layer in self.layers:
            reached[on_win[layer][reached[layer]]] = reached[on_loss[layer][reached[layer]]] = True
        kept = np.flatnonzero((alive & reached)[:DEAD])
        renamed = np.full(len(self) + 2, DEAD)
        renamed[kept], renamed[GOAL] = np.arange(len(kept)), GOAL
        return replace(
            self,
            origin=self.origin[kept],
            scores=self.scores[kept],
            against=self.against[kept],
            on_win=renamed[on_win[kept]],
            on_loss=renamed[on_loss[kept]],
        )


def is_overpriced(region: Region, prices: Array) -> bool:
    """Does every path cost more than all hands together?"""
    whole = (prices * PRICE_UNIT).astype(np.int64)
    win_cost = np.where(region.beaten_by, whole, NO_PATH).min(axis=1)[region.against]
    loss_cost = np.where(region.beaten_by, NO_PATH, whole).min(axis=1)[region.against]
    cheapest = np.zeros(len(region) + 2, np.int64)
    cheapest[DEAD] = NO_PATH
    for layer in reversed(region.layers):
        cheapest[layer] = np.minimum(
            win_cost[layer] + cheapest[region.on_win[layer]],
            loss_cost[layer] + cheapest[region.on_loss[layer]],
        )
    return bool(cheapest[START] > whole.sum())


def traffic(region: Region, prices: Array) -> tuple[Array, Array, Array]:
    """Draw plays at random, repeats allowed, each hand with weight exp(-price).

    Returns the chance of visiting each node, of winning once there, and each hand's mean use.
    """
    weights = np.exp(-prices)
    win_shares, win_weight = _shares(region.beaten_by, weights)
    loss_shares, loss_weight = _shares(~region.beaten_by, weights)
    by_win, by_loss = win_weight[region.against], loss_weight[region.against]
    onward = np.zeros(len(region) + 2)  # the log of the weight of all ways on to the goal
    onward[DEAD] = -np.inf
    for layer in reversed(region.layers):
        by_win[layer] += onward[region.on_win[layer]]
        by_loss[layer] += onward[region.on_loss[layer]]
        np.logaddexp(by_win[layer], by_loss[layer], out=onward[layer])
    win_chance = np.exp(by_win - onward[:DEAD])
    visits = np.zeros(len(region) + 2)
    visits[START] = 1
    for layer in region.layers:
        winning = visits[layer] * win_chance[layer]
        visits[region.on_win[layer]] = winning
        np.add.at(visits, region.on_loss[layer], visits[layer] - winning)
    visits = visits[:DEAD]
    wins = np.bincount(region.against, visits * win_chance, len(prices))
    losses = np.bincount(region.against, visits * (1 - win_chance), len(prices))
    return visits, win_chance, wins @ win_shares + losses @ loss_shares


def _shares(demands: Array, weights: Array) -> tuple[Array, Array]:
    """Each hand's share in each demand, and the log of the demand's mean weight."""
    totals = np.maximum(demands @ weights, np.finfo(float).tiny)
    return demands * weights / totals[:, None], np.log(totals / np.maximum(demands.sum(axis=1), 1))
