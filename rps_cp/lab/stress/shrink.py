"""Make a failing input small and plain, while it stays valid and fails in the same way."""

from collections.abc import Callable, Iterator
from itertools import combinations

from rps_cp.game.instance import Instance
from rps_cp.lab.families import renumbered
from rps_cp.lab.stress.inputs import with_winner
from rps_cp.lab.stress.trial import Trial

_MOST_TRIALS = 400


def shrink(failure: Trial, try_on: Callable[[Instance], Trial]) -> Trial:
    """Take any simpler input that still fails, until there is none."""
    tried = {failure.instance}
    while len(tried) <= _MOST_TRIALS:
        for candidate in _simpler(failure.instance):
            if candidate not in tried:
                tried.add(candidate)
                if (trial := try_on(candidate)).fault is failure.fault:
                    failure = trial
                    break
        else:
            break
    return failure


def _simpler(instance: Instance) -> Iterator[Instance]:
    """Fewer hands and wins first, then scripts that are mostly 1, then lower hands winning."""
    bases = [instance]
    if instance.wins_needed > 1:
        fewer_wins = instance.changed(wins_needed=instance.wins_needed - 1)
        # After a first win, the rivals are as at the start, with their roles swapped.
        later = fewer_wins.changed(kyunghee=instance.minho, minho=[*instance.kyunghee[1:], 1])
        bases = [fewer_wins, later, instance]
        yield from (fewer_wins, later)
    for base in bases:
        yield from (_without(base, hand) for hand in reversed(base.hands) if base.hand_count > 1)

    scripts = {"kyunghee": instance.kyunghee, "minho": instance.minho}
    in_play = 2 * instance.wins_needed
    for rival, script in scripts.items():
        ends = [(start, len(script)) for start in (0, in_play, *range(1, in_play))]
        for start, stop in [*ends, *((place, place + 1) for place in range(in_play))]:
            plain = scripts | {rival: [*script[:start], *[1] * (stop - start), *script[stop:]]}
            yield Instance(instance.matrix, instance.wins_needed, **plain)
    yield from (with_winner(instance, low, high) for low, high in combinations(instance.hands, 2))


def _without(instance: Instance, hand: int) -> Instance:
    """Where a script showed this hand, it shows hand 1."""
    last = renumbered(instance, [*(other for other in instance.hands if other != hand), hand])
    kyunghee, minho = (
        [1 if shown == last.hand_count else shown for shown in script]
        for script in (last.kyunghee, last.minho)
    )
    return Instance([row[:-1] for row in last.matrix[:-1]], last.wins_needed, kyunghee, minho)
