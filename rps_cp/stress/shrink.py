"""Make a failing input small and plain, while it stays valid and fails in the same way."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from typing import TypeVar

from rps_cp.formats.rounds import Rounds
from rps_cp.game.instance import LOSS, WIN, Instance, renumbered, script_length

MOST_TRIALS = 400

T = TypeVar("T")


def shrink(
    given: T,
    simpler: Callable[[T], Iterator[T]],
    fails: Callable[[T], bool],
    most_trials: int = MOST_TRIALS,
) -> T:
    """Take any simpler input that still fails, until there is none or the trials are used up."""
    tried, candidates = {hash(given)}, simpler(given)  # an input may be megabytes
    while len(tried) <= most_trials and (candidate := next(candidates, None)):
        if hash(candidate) not in tried:
            tried.add(hash(candidate))
            if fails(candidate):
                given, candidates = candidate, simpler(candidate)
    return given


def simpler_rounds(rounds: Rounds) -> Iterator[Rounds]:
    """One round alone, then without a half, a quarter and so on, then all rounds alike."""
    yield from ((pair,) for pair in rounds)
    cut = len(rounds)
    while cut := cut // 2:
        yield from (rounds[:start] + rounds[start + cut :] for start in range(0, len(rounds), cut))
    yield (min(rounds),) * len(rounds)


def simpler_matches(instance: Instance) -> Iterator[Instance]:
    """Fewer hands and wins first, then scripts that are mostly 1, then lower hands winning."""
    matrix, wins_needed, kyunghee, minho = instance.parts
    bases = [instance]
    if wins_needed > 1:
        # After a first win, the rivals are as at the start, with their roles swapped.
        pairs = (kyunghee, minho), (minho, [*kyunghee[1:], 1])
        bases[:0] = [_cut_to(instance, wins_needed - 1, *pair) for pair in pairs]
        yield from bases[:2]
    for base in bases:
        yield from (
            without_hand(base, hand) for hand in reversed(base.hands) if base.hand_count > 1
        )

    scripts = {"kyunghee": kyunghee, "minho": minho}
    in_play = min(2 * wins_needed, len(minho))
    for rival, script in scripts.items():
        ends = [(start, len(script)) for start in (0, in_play, *range(1, in_play))]
        for start, stop in [*ends, *((index, index + 1) for index in range(in_play))]:
            plain = [*script[:start], *[1] * (stop - start), *script[stop:]]
            yield instance.changed(**{rival: plain})
    for low, high in combinations(range(len(matrix)), 2):
        rows = list(map(list, matrix))
        rows[low][high], rows[high][low] = WIN, LOSS
        yield instance.changed(matrix=rows)


def _cut_to(instance: Instance, wins_needed: int, *scripts: Sequence[int]) -> Instance:
    length = script_length(wins_needed)
    return Instance(instance.matrix, wins_needed, *(script[:length] for script in scripts))


def without_hand(instance: Instance, hand: int) -> Instance:
    """Return the match without this hand. Where a script showed it, it shows hand 1."""
    last = renumbered(instance, [*(other for other in instance.hands if other != hand), hand])
    kyunghee, minho = (
        [1 if shown == last.hand_count else shown for shown in script]
        for script in (last.kyunghee, last.minho)
    )
    return Instance([row[:-1] for row in last.matrix[:-1]], last.wins_needed, kyunghee, minho)
