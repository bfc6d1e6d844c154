"""The table of the features that failing inputs may share. A new feature is one more row."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from rps_cp.formats.rounds import Rounds
from rps_cp.game.instance import JIWOO, KYUNGHEE, MINHO, Instance
from rps_cp.game.judge import JUDGE_HANDS, JUDGE_ROUNDS, JUDGE_WINS
from rps_cp.game.rounds import HANDS, WINNER
from rps_cp.stress.simulator import Rules, Winners, can_win, ways_to_win

_LONGEST_WIN = 13  # games, at the judge's sizes


class Feature(NamedTuple):
    """Something that an input has or lacks.

    Attributes:
        words: The end of a sentence such as "All 9 times that it crashed were ...".
        holds: Whether an input has the feature.
        wrong_line: If given, a failing run must also be wrong on this line alone, counted from 1.
        mistake: If the feature is the true answer, what a wrong answer then is. About half of
            all inputs have such a feature, so it need not be rare to be worth a statement.
    """

    words: str
    holds: Callable[[Any], bool]
    wrong_line: int | None = None
    mistake: str = ""


def _each(words: str, values: Any, holds: Callable[[Any, Any], bool]) -> Iterator[Feature]:
    """Yield one feature for each value, which takes the place of {} in the words."""
    for value in values:

        def holds_for_value(given: Any, value: Any = value) -> bool:
            return holds(given, value)

        yield Feature(words.format(value), holds_for_value)


@lru_cache(maxsize=1)  # all features of one input are asked for together
def _ways(match: Instance) -> tuple[list[Winners], list[Winners]]:
    """Return the ways in which Jiwoo gets to K wins first, and those in which he is too late."""
    first: list[Winners] = []
    late: list[Winners] = []
    for winners in ways_to_win(match, Rules(rivals_can_finish=False)):
        (first if _best_rival(winners) < match.wins_needed else late).append(winners)
    return first, late


def _best_rival(winners: Winners) -> int:
    return max(winners.count(KYUNGHEE), winners.count(MINHO))


def _is_yes(match: Instance) -> bool:
    return bool(_ways(match)[0])


def _every_win(match: Instance, holds: Callable[[Winners], bool]) -> bool:
    """Return whether Jiwoo can win, and this holds however he does it."""
    return _is_yes(match) and all(map(holds, _ways(match)[0]))


def _losses(winners: Winners) -> int:
    """Each of Jiwoo's losses is followed by one game between the rivals."""
    return (len(winners) - winners.count(JIWOO)) // 2


def _is_too_late(match: Instance) -> bool:
    return not _is_yes(match) and bool(_ways(match)[1])


def _is_overtaken_in_two(match: Instance) -> bool:
    def ends_with_two_in_a_row(winners: Winners) -> bool:
        games = range(1, len(winners))
        end = next(n for n in games if _best_rival(winners[:n]) == match.wins_needed)
        return end > 1 and winners[end - 1] == winners[end - 2]

    return not _is_yes(match) and any(map(ends_with_two_in_a_row, _ways(match)[1]))


def _needs_hand(match: Instance, hand: int) -> bool:
    return _is_yes(match) and not can_win(match, Rules(forbidden_hand=hand))


def _turns_on_draws(match: Instance) -> bool:
    others = Rules("earlier"), Rules("holder"), Rules("challenger")
    return any(can_win(match, rules) != _is_yes(match) for rules in others)


def _turns_on_k(match: Instance, other_k: int) -> bool:
    return can_win((match.matrix, other_k, match.kyunghee, match.minho)) != _is_yes(match)


def _has_round_after(rounds: Rounds, winner: str) -> bool:
    return any(WINNER[pair] == winner for pair in rounds[:-1])


# Of two features that fit equally well, the earlier one is stated.
MATCH_FEATURES = (
    Feature("when the true answer is 0", lambda m: not _is_yes(m), mistake="1 instead of 0"),
    Feature("when the true answer is 1", _is_yes, mistake="0 instead of 1"),
    Feature("when K=N", lambda m: m.wins_needed == m.hand_count),
    Feature("when K>N", lambda m: m.wins_needed > m.hand_count),
    Feature("when Jiwoo could get K wins, but a rival reaches K first", _is_too_late),
    Feature(
        "when Jiwoo could get K wins, but a rival first wins two games in a row to reach K",
        _is_overtaken_in_two,
    ),
    Feature(
        "when Jiwoo must lose a game to win", lambda m: _every_win(m, lambda w: _losses(w) > 0)
    ),
    *_each(
        "when Jiwoo must lose {} games or more to win",
        range(2, JUDGE_WINS - 1),
        lambda m, losses: _every_win(m, lambda w: _losses(w) >= losses),
    ),
    Feature(
        "when Jiwoo cannot win before a rival has K-1 wins",
        lambda m: _every_win(m, lambda w: _best_rival(w) == m.wins_needed - 1),
    ),
    Feature(
        "when Jiwoo needs every hand to win",
        lambda m: _every_win(m, lambda w: m.wins_needed + _losses(w) == m.hand_count),
    ),
    Feature("when Jiwoo needs hand 1 to win", lambda m: _needs_hand(m, 1)),
    Feature("when Jiwoo needs hand N to win", lambda m: _needs_hand(m, m.hand_count)),
    *_each(
        "when Jiwoo can win, but not in fewer than {} games",
        range(JUDGE_HANDS, _LONGEST_WIN + 1),
        lambda m, games: _every_win(m, lambda w: len(w) >= games),
    ),
    Feature("when the answer depends on who wins a draw", _turns_on_draws),
    Feature("when K+1 would change the answer", lambda m: _turns_on_k(m, m.wins_needed + 1)),
    Feature("when K-1 would change the answer", lambda m: _turns_on_k(m, m.wins_needed - 1)),
    *_each("when K={}", range(1, JUDGE_WINS + 1), lambda m, k: m.wins_needed == k),
    *_each("when N={}", range(1, JUDGE_HANDS + 1), lambda m, n: m.hand_count == n),
    *_each("when K is {} or more", range(3, JUDGE_WINS), lambda m, k: m.wins_needed >= k),
    *_each("when N is {} or more", range(5, JUDGE_HANDS), lambda m, n: m.hand_count >= n),
)
ROUNDS_FEATURES = (
    Feature(f"on the {JUDGE_ROUNDS}th round", lambda r: len(r) == JUDGE_ROUNDS, JUDGE_ROUNDS),
    Feature(f"when there are {JUDGE_ROUNDS} rounds", lambda r: len(r) == JUDGE_ROUNDS),
    *_each("when there are {} rounds or more", range(3, JUDGE_ROUNDS), lambda r, n: len(r) >= n),
    *_each(
        "when a round follows one whose answer is {}",
        ("Tie", "Player1", "Player2"),
        _has_round_after,
    ),
    *_each("when someone shows {}", HANDS, lambda r, hand: any(hand in pair for pair in r)),
    Feature("when a pair comes twice in a row", lambda r: any(a == b for a, b in pairwise(r))),
)
