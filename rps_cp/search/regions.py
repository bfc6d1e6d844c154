"""Branch and bound over regions of the lattice, for instances that a walk alone cannot settle."""

from collections.abc import Iterator

import numpy as np

from rps_cp.game.instance import KYUNGHEE, MINHO, Instance
from rps_cp.lattice.hands import HandSet, scarce_sets
from rps_cp.lattice.scores import DEAD, START, Lattice
from rps_cp.result import Stats
from rps_cp.search.prices import TOP_PRICE, Array, Region, is_overpriced, traffic

PRICING_STEPS = 8
MOMENTUM = 0.6
SPLIT_CHANCE = 0.85  # a lopsided split dives fast, and its unlikely half is soon refuted


def guides(instance: Instance, lattice: Lattice, stats: Stats) -> Iterator[bytes]:
    """For each region that prices cannot refute, yield where a walk should try losing first.

    Regions are split down to single paths, so every path with distinct hands is the first
    path of some guide. When the guides end, all others have been refuted.
    """
    whole = Region.whole(instance, lattice)
    # Small steps are slow to find prices of just 0 and 1, so try the likely Hall sets outright.
    for hands in scarce_sets(lattice.beaters.values(), instance.wins_needed):
        if is_overpriced(whole, _indicator(instance, hands)):
            stats["price_cuts"] += 1
            return
    pending = [(whole, _opening_prices(instance, lattice))]
    while pending:
        region, prices = pending.pop()
        stats["regions"] += 1
        prices, visits, win_chance = _raise_prices(region, prices)
        if is_overpriced(region, prices):
            stats["price_cuts"] += 1
            continue
        lose_first = np.zeros(len(lattice), bool)
        lose_first[region.origin] = win_chance < 0.5
        yield lose_first.tobytes()
        pending += [(half, prices) for half in _halves(region, visits * win_chance)]


def _opening_prices(instance: Instance, lattice: Lattice) -> Array:
    """If only K hands can win, none is to spare: start them dear, as small steps get there late."""
    winning = lattice.winning_hands_ahead()[START]
    price = TOP_PRICE / 4 if winning.bit_count() <= instance.wins_needed else 0.0
    return price * _indicator(instance, winning)


def _indicator(instance: Instance, hands: HandSet) -> Array:
    return np.array([hands >> hand & 1 for hand in instance.hands], float)


def _raise_prices(region: Region, prices: Array) -> tuple[Array, Array, Array]:
    """Make hands dearer that are used more than once on average, and the others cheaper."""
    change = np.zeros_like(prices)
    for _ in range(PRICING_STEPS):
        visits, win_chance, use = traffic(region, prices)
        change = MOMENTUM * change + np.log(np.clip(use, 1 / np.e, np.e))
        prices = np.clip(prices + change, 0, TOP_PRICE)
        change[prices == 0] = 0
    return prices, visits, win_chance


def _halves(region: Region, wins: Array) -> list[Region]:
    """Split on whether Jiwoo beats one place of one script; the likelier half comes last."""
    forks = (region.on_win != DEAD) & (region.on_loss != DEAD)
    if not forks.any():
        return []
    # The games that each player has played: the closed form, also for the one who sits out.
    played = (region.scores.sum(axis=1, keepdims=True) + region.scores + (1, 1, 0)) // 2
    meets_minho = region.scores @ (1, 0, 1) % 2
    event = 2 * np.where(meets_minho, played[:, MINHO], played[:, KYUNGHEE]) + meets_minho
    chance = np.bincount(event, wins)
    open_events = np.unique(event[forks])
    chosen = open_events[np.abs(chance[open_events] - SPLIT_CHANCE).argmin()]
    place, rival = chosen // 2, MINHO if chosen % 2 else KYUNGHEE

    passed = np.append(played[:, rival] > place, [True, True])  # DEAD and GOAL are past it
    ahead, here = ~passed[:DEAD], event == chosen
    beats_it = region.without(ahead & passed[region.on_win] & ~here, ahead & passed[region.on_loss])
    does_not = region.without(here, np.zeros_like(here))
    return [does_not, beats_it] if chance[chosen] > 0.5 else [beats_it, does_not]
