"""Test whether a model's false NO comes from a bound on the number of Jiwoo's losses."""

from bisect import bisect_left

from rps_cp.game.instance import MAX_WINS, Instance
from rps_cp.lab.families.stable_random import StableRandom
from rps_cp.stress.models.deep_inputs import (
    Outcomes,
    losses_anywhere,
    losses_first,
    losses_last,
    planted,
)
from rps_cp.stress.simulator import MOST_HANDS, Rules, can_win
from rps_cp.stress.subjects import Ask

_RANDOM_PATHS = 3


def describe_loss_bound(failing: Instance, ask: Ask) -> str:
    """Return a sentence on the bound if fresh matches bear one out, and otherwise "".

    The bound is measured at two values of K. It must be the same at both, or the same distance
    below K. That tells it from a bound on the turns, which allows fewer losses as K grows.
    """
    low, high = failing.wins_needed + 1, failing.wins_needed + 4
    random = StableRandom("loss bound")
    if high > MAX_WINS or (at_low := _most_losses(low, ask, random)) is None:
        return ""
    at_high = _most_losses(high, ask, random)
    if at_high == at_low:
        bound, at_failing = str(at_low), at_low
    elif at_high == at_low + high - low:
        bound, at_failing = f"K-{low - at_low}", failing.wins_needed - (low - at_low)
    else:
        return ""
    if failing.hand_count <= MOST_HANDS and can_win(failing, Rules(most_losses=at_failing)):
        return ""  # the bound does not explain the counterexample itself
    return (
        f"Likely cause: a bound on losses. At K={low} and K={high}, it won {_RANDOM_PATHS + 2} "
        f"planted matches each in which Jiwoo must lose {bound} of his games, and none of as many "
        "in which he must lose one more. The rules allow K-1 losses."
    )


def _most_losses(wins: int, ask: Ask, random: StableRandom) -> int | None:
    """Return the most losses that the model allows at this K, if their number alone decides."""

    def answer(outcomes: Outcomes) -> tuple[str, ...] | None:
        # With a hand left over, a model that cannot use every hand is not taken for this fault.
        trial = ask(planted(random, outcomes, unused_hands=1).instance)
        return trial.answer if trial else None

    def always_answers(digit: str, losses: int) -> bool:
        paths = [losses_first(wins, losses), losses_last(wins, losses)]
        paths += [losses_anywhere(random, wins, losses) for _ in range(_RANDOM_PATHS)]
        return all(answer(path) == (digit,) for path in paths)

    too_many = bisect_left(
        range(wins), True, key=lambda losses: answer(losses_first(wins, losses)) != ("1",)
    )
    if 0 < too_many < wins and always_answers("1", too_many - 1) and always_answers("0", too_many):
        return too_many - 1
    return None
