"""The built-in families. docs/bench.md says what each of them is good for.

A family is a function from N, K and a source of randomness to a `Recipe`. Its keyword parameters
are its options. The order of the random draws fixes the bytes that `gen` writes, which must never
change for a family that has been released.
"""

from collections.abc import Callable, Sequence
from itertools import combinations
from math import inf
from typing import NamedTuple

from rps_cp.errors import InputError
from rps_cp.game.instance import DRAW, LOSS, WIN, Instance, renumbered, script_length
from rps_cp.lab.families.stable_random import StableRandom


class Recipe(NamedTuple):
    """How to make one instance. Hands count from 0 here, and are shuffled at the end.

    Attributes:
        outcome: Gives the entry of the matrix for a lower hand against a higher one.
        script_hands: The hands that the scripts are drawn from.
        shows_every_hand: Whether each of those must occur in the scripts.
        script_starts: How the two scripts begin, before the hands that are drawn.
    """

    outcome: Callable[[int, int], int]
    script_hands: Sequence[int]
    shows_every_hand: bool = False
    script_starts: tuple[Sequence[int], Sequence[int]] = ((), ())


class BuiltInFamily(NamedTuple):
    """A family's recipe, and its default N for a given K."""

    recipe: Callable[..., Recipe]
    default_hands: Callable[[int], int]


def _random(hands: int, wins: int, random: StableRandom) -> Recipe:
    """A coin decides every pair of hands. Nearly all answers are YES."""
    return Recipe(lambda low, high: _coin(random), range(hands))


def _cyclic(hands: int, wins: int, random: StableRandom) -> Recipe:
    """Each hand beats the next (N - 1) / 2 hands around a circle. Nearly all answers are YES."""
    _require(hands % 2 == 1, "an odd N", hands)
    return Recipe(lambda low, high: WIN if high - low <= hands // 2 else LOSS, range(hands))


def _ladder(hands: int, wins: int, random: StableRandom) -> Recipe:
    """A higher hand beats a lower one, and the rivals show only the top K or K + 1 hands.

    The answer is a YES with no hand to spare, or a NO by counting.
    """
    _require(hands > wins, f"N of at least K+1 = {wins + 1}", hands)
    top = random.pick((wins, wins + 1))
    return Recipe(lambda low, high: LOSS, range(hands - top, hands))


def _pigeonhole(hands: int, wins: int, random: StableRandom) -> Recipe:
    """The rivals show only one hand, which K - 1 hands beat. The answer is NO, by counting."""
    _require(hands >= wins, f"N of at least K = {wins}", hands)

    def outcome(low: int, high: int) -> int:
        if low > 0:
            return _coin(random)
        return LOSS if high < wins else WIN

    return Recipe(outcome, [0])


def _keys(hands: int, wins: int, random: StableRandom) -> Recipe:
    """Each of K keys beats its own lock, and all other pairs draw. The rivals show the locks."""
    _require(hands == 2 * wins, f"N = 2K = {2 * wins}", hands)
    locks = range(wins, hands)
    return Recipe(
        lambda low, high: WIN if high == low + wins else DRAW, locks, shows_every_hand=True
    )


def _sparse(hands: int, wins: int, random: StableRandom, density: float = 4.0) -> Recipe:
    """A pair has a winner with probability density / N, and draws otherwise."""
    if not 0 <= density < inf:
        raise InputError(f"a density of 0 or more, not {density}")
    share = density / hands
    return Recipe(lambda *_: _coin(random) if random.fraction() < share else DRAW, range(hands))


def _ring(hands: int, wins: int, random: StableRandom, beaters: int = 1) -> Recipe:
    """K hands form a ring, in which each is beaten by the next. All other pairs draw.

    Jiwoo must win with each hand of the ring, and can lose only with the other L = N - K hands.
    There are about C(K + L, L) paths. With c = 1 + 3L/K, one of them covers the ring with a chance
    of about c^K / C(cK, K). The product is 1 near L = 0.28 K, so there the answers change from NO
    to YES, and the instances are hard. With more `beaters`, that happens at a smaller N.
    """
    if beaters < 1:
        raise InputError(f"beaters of 1 or more, not {beaters}")
    if wins <= 2 * beaters:
        raise InputError(f"K of at least {2 * beaters + 1}, not K = {wins}")
    _require(hands >= wins, f"N of at least K = {wins}", hands)

    def outcome(low: int, high: int) -> int:
        if high >= wins:
            return DRAW
        if high - low <= beaters:
            return LOSS
        return WIN if low + wins - high <= beaters else DRAW

    starts = _dealt_evenly(random.shuffled(range(wins)), hands, wins, random)
    return Recipe(outcome, range(wins), script_starts=starts)


def _upsets(hands: int, wins: int, random: StableRandom) -> Recipe:
    """An earlier hand beats every later one, except that each key beats one strong hand.

    The first (K + 1) / 2 hands are strong, and the rivals show only those. The keys come next, so
    that exactly K hands can win a game. The sets of beaters are nearly nested, but none lies inside
    another. No two different hands draw, as on the judge.
    """
    _require(hands > wins, f"N of at least K+1 = {wins + 1}", hands)
    strong = (wins + 1) // 2

    def outcome(low: int, high: int) -> int:
        is_key = strong <= high <= wins
        return LOSS if is_key and (high - strong) % strong == low else WIN

    # The strongest hands, which have the fewest beaters, are dealt once more than the others.
    # Jiwoo must then aim his losses at them. If any others were, nearly every answer would be YES.
    starts = _dealt_evenly(range(strong), hands, wins, random)
    return Recipe(outcome, range(strong), script_starts=starts)


FAMILIES = {
    "random": BuiltInFamily(_random, lambda wins: wins + 2),
    "cyclic": BuiltInFamily(_cyclic, lambda wins: (wins + 2) | 1),
    "ladder": BuiltInFamily(_ladder, lambda wins: 3 * wins // 2),
    "pigeonhole": BuiltInFamily(_pigeonhole, lambda wins: 3 * wins // 2),
    "keys": BuiltInFamily(_keys, lambda wins: 2 * wins),
    "sparse": BuiltInFamily(_sparse, lambda wins: 3 * wins // 2),
    "ring": BuiltInFamily(_ring, lambda wins: wins + (3 * wins + 5) // 10),
    "upsets": BuiltInFamily(_upsets, lambda wins: wins + max(1, (wins + 9) // 18)),
}


def build_instance(recipe: Recipe, hands: int, wins: int, random: StableRandom) -> Instance:
    """Fill the matrix, draw the scripts, and shuffle the numbers of the hands."""
    matrix = [[DRAW] * hands for _ in range(hands)]
    for low, high in combinations(range(hands), 2):
        matrix[low][high] = recipe.outcome(low, high)
        matrix[high][low] = WIN - matrix[low][high]
    length = script_length(wins)
    drawn: list[int] = []
    while not drawn or (recipe.shows_every_hand and set(drawn) != set(recipe.script_hands)):
        drawn = [random.pick(recipe.script_hands) for _ in range(2 * length)]
    scripts = (
        [hand + 1 for hand in (*start, *rest[len(start) :])]
        for start, rest in zip(recipe.script_starts, (drawn[:length], drawn[length:]), strict=True)
    )
    return renumbered(Instance(matrix, wins, *scripts), random.shuffled(range(1, hands + 1)))


def _dealt_evenly(
    shown: Sequence[int], hands: int, wins: int, random: StableRandom
) -> tuple[list[int], list[int]]:
    """Deal the hands in `shown`, equally often, to the places that a match is likely to reach.

    A match with N - K losses uses up K + 3 (N - K) places, about half of them in each script.
    Where the hands do not go into these evenly, the first in `shown` get one place more.
    """
    reached = min((wins + 3 * (hands - wins) + 1) // 2, script_length(wins))
    deck = random.shuffled([shown[card % len(shown)] for card in range(2 * reached)])
    return deck[:reached], deck[reached:]


def _coin(random: StableRandom) -> int:
    return random.pick((LOSS, WIN))


def _require(holds: bool, need: str, hands: int) -> None:
    if not holds:
        raise InputError(f"{need}, not N = {hands}")
