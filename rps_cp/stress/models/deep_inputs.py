"""Large inputs for models: planted matches that only extreme plays win, and the hard families."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from rps_cp.game.instance import (
    DRAW,
    JIWOO,
    KYUNGHEE,
    LOSS,
    MINHO,
    WIN,
    Instance,
    Play,
    renumbered,
    script_length,
)
from rps_cp.game.referee import MatchState, replay
from rps_cp.lab.families.catalogue import generate
from rps_cp.lab.families.stable_random import StableRandom
from rps_cp.stress.inputs import BATCH, aimed_inputs

PLANTED = "planted"
FAMILIES = ("ring", "upsets", "ladder", "keys")  # the default N of each is at its threshold
_WINS_NEEDED = (7, 9, 12, 16, 20, 25, 30)

Outcomes = Sequence[bool]
"""A path: for each of Jiwoo's turns, whether he wins it."""


class SourcedInput(NamedTuple):
    """An instance, where it comes from if it is a large one, and its planted play if it has one."""

    instance: Instance
    source: str = ""
    play: Play | None = None


def losses_first(wins: int, losses: int) -> Outcomes:
    """Return the path that has one run of losses, and then one of wins."""
    return [False] * losses + [True] * wins


def losses_last(wins: int, losses: int) -> Outcomes:
    """Return the path that has all its losses just before the last win."""
    return [True] * (wins - 1) + [False] * losses + [True]


def losses_anywhere(random: StableRandom, wins: int, losses: int) -> Outcomes:
    """Return a random path with so many wins and losses."""
    return [*(turn >= losses for turn in random.shuffled(range(wins + losses - 1))), True]


# With K - 1 losses, Jiwoo uses every hand, both rivals end at K - 1 wins, and the last game is at
# the last place that a script can reach.
_EXTREME_PATHS: tuple[Callable[[StableRandom, int], Outcomes], ...] = (
    lambda random, wins: losses_anywhere(random, wins, wins - 1),
    lambda _, wins: losses_first(wins, wins - 1),
    lambda _, wins: losses_last(wins, wins - 1),
    lambda _, wins: losses_first(wins, 0),
    lambda random, wins: losses_anywhere(random, wins, wins // 2),
)
_INPUTS_A_SIZE = len(_EXTREME_PATHS) + len(FAMILIES)


def model_inputs(random: StableRandom, total: int) -> Iterator[SourcedInput]:
    """Yield the inputs for a model. In each batch, about the last eighth are the large ones."""
    for done in range(0, total, BATCH):
        count = min(total - done, BATCH)
        large = count * len(_WINS_NEEDED) * _INPUTS_A_SIZE // BATCH
        yield from map(SourcedInput, aimed_inputs(random, count - large, beyond_judge=True))
        for number in range(large):
            wins = _WINS_NEEDED[number * len(_WINS_NEEDED) // large]
            if (index := number % _INPUTS_A_SIZE) < len(_EXTREME_PATHS):
                outcomes = _EXTREME_PATHS[index](random, wins)
                yield planted(random, outcomes, most_beaters=random.pick((1, 1, 3, wins)))
            else:
                family = FAMILIES[index - len(_EXTREME_PATHS)]
                yield SourcedInput(generate(family, wins, seed=random.pick(range(10**9))), family)


def smaller_planted(wins_needed: int) -> Iterator[Instance]:
    """Yield extreme matches with a lower K, the smallest first. They are the same on every call."""
    random = StableRandom("smaller planted")
    for wins in range(2, min(wins_needed, _WINS_NEEDED[-1])):
        for path in _EXTREME_PATHS:
            yield planted(random, path(random, wins)).instance


def planted(
    random: StableRandom, outcomes: Outcomes, *, most_beaters: int = 1, unused_hands: int = 0
) -> SourcedInput:
    """Return a match that Jiwoo wins along this path, and cannot win with fewer losses.

    Before the hands are shuffled, only the K hands from 2 to K + 1 beat anything, each of them one
    lower hand. So each must win a game. Jiwoo plays them from the top down, and the hand that each
    beats stands at the place where he needs it. All other places hold K + 1, which nothing beats,
    except that Minho shows K where Kyunghee is to beat him. The places of all wins but the first
    are thus forced, and he cannot get to the last of them with fewer losses.

    Up to `most_beaters` hands beat the same hand. With 1, the match is easy for any solver.
    `unused_hands` is the number of further hands, which the play does not need.
    """
    wins, losses = sum(outcomes), outcomes.count(False)
    top, size = wins + 1, wins + max(1, losses) + unused_hands
    beaten_by = {hand: hand - 1 - (hand - 2) % most_beaters for hand in range(2, top)} | {top: wins}
    matrix = [[DRAW] * size for _ in range(size)]
    for winner, loser in beaten_by.items():
        matrix[winner - 1][loser - 1], matrix[loser - 1][winner - 1] = WIN, LOSS

    scripts = {rival: [top] * script_length(wins) for rival in (KYUNGHEE, MINHO)}
    winning_hands, losing_hands = list(range(2, top + 1)), [1, *range(top + 1, size + 1)]
    state, play = MatchState(), []
    for turn, is_won in enumerate(outcomes):
        rival = state.pair[1]
        play.append((winning_hands if is_won else losing_hands).pop())
        if is_won:
            scripts[rival][state.played[rival]] = beaten_by[play[-1]]
            state = state.after(JIWOO)
            continue
        # Each later loss can be made to give each rival one win, and neither may get to K.
        state = state.after(rival)
        may_win_again = state.wins[rival] + 1 + outcomes[turn + 1 :].count(False) < wins
        winner = rival if may_win_again and random.pick((0, 1)) else KYUNGHEE + MINHO - rival
        if winner == KYUNGHEE:
            scripts[MINHO][state.played[MINHO]] = beaten_by[top]
        state = state.after(winner)

    order = random.shuffled(range(1, size + 1))
    instance = renumbered(Instance(matrix, wins, scripts[KYUNGHEE], scripts[MINHO]), order)
    hands = tuple(order.index(hand) + 1 for hand in play)
    if fault := replay(instance, hands).fault:
        raise RuntimeError(f"the referee rejects a planted play: {fault}")
    return SourcedInput(instance, PLANTED, hands)
