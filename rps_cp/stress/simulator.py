"""Decide a small match quickly, under the true rules or under a misreading of them.

The rules are stated here once more, on purpose: this is the truth that `stress` judges by.
"""

from collections.abc import Iterator
from functools import cache, reduce
from operator import or_
from typing import Literal, NamedTuple

from rps_cp.game.instance import (
    DRAW,
    JIWOO,
    KYUNGHEE,
    LOSS,
    MAX_WINS,
    MINHO,
    PLAYERS,
    WIN,
    Instance,
    Parts,
)

Pair = tuple[int, int]
Match = Instance | Parts
"""An instance, or its four parts without the cost of validating them."""
Winners = tuple[int, ...]
"""The winner of each game of a match, in order."""

MOST_HANDS = 14  # the simulator takes a bit for each set of hands
_ALL = sum(PLAYERS)
_DRAW_RULES = ("later", "earlier", "holder", "challenger")


class Rules(NamedTuple):
    """The defaults are the true rules."""

    draw_goes_to: Literal["later", "earlier", "challenger", "holder"] = "later"
    first_holder: int = JIWOO  # who counts as the last winner before the first game
    scripts_follow: Literal["owner", "match", "match, for Jiwoo too"] = "owner"
    pairings: tuple[Pair, ...] = ()  # a fixed cycle, instead of the winner staying
    most_losses: int = MAX_WINS
    must_use_all: bool = False
    rivals_can_finish: bool = True
    transposed: bool = False
    may_repeat: bool = False
    forbidden_hand: int | None = None  # a hand that Jiwoo never shows


TRUE_RULES = Rules()


def can_win(match: Match, rules: Rules = TRUE_RULES) -> bool:
    """Return the answer under these rules. The match may have at most MOST_HANDS hands."""
    return next(ways_to_win(match, rules), None) is not None


def ways_to_win(match: Match, rules: Rules = TRUE_RULES) -> Iterator[Winners]:
    """Yield each way for Jiwoo to win the match under these rules."""
    return _Simulation(match, rules).ways_from(rules.first_holder, 1 - rules.first_holder, (), 1)


class _Simulation:
    """A search that branches on who wins each game, and not on Jiwoo's hand.

    It keeps all the sets of hands that he can have played so far in one integer, `spent`. Each
    such set is itself a number S, and bit S of `spent` says that it is possible.
    """

    def __init__(self, match: Match, rules: Rules) -> None:
        matrix, wins_needed, kyunghee, minho = match.parts if isinstance(match, Instance) else match
        self.matrix, self.target, self.rules = matrix, wins_needed, rules
        self.scripts = (), kyunghee, minho
        self.masks = (
            [(1, 0)] * len(self.matrix) if rules.may_repeat else _hand_masks(len(self.matrix))
        )
        if hand := rules.forbidden_hand:
            self.masks = [*self.masks[: hand - 1], (0, 0), *self.masks[hand:]]
        self.spends_every_game = rules.scripts_follow == "match, for Jiwoo too"
        self.wins, self.played = [0, 0, 0], [0, 0, 0]

    def ways_from(
        self, holder: int, challenger: int, winners: Winners, spent: int
    ) -> Iterator[Winners]:
        rules, wins, played, game = self.rules, self.wins, self.played, len(winners)
        hands_left = len(self.matrix) - (game if self.spends_every_game else played[JIWOO])
        if wins[JIWOO] == self.target:
            if not (rules.must_use_all and hands_left):
                yield winners
            return
        if rules.rivals_can_finish and self.target in wins:
            return
        if self.target - wins[JIWOO] > hands_left and not rules.may_repeat:
            return
        one, other = pair = rules.pairings[game % 3] if rules.pairings else (holder, challenger)
        for winner, after in self._outcomes(pair, game, spent):
            if after:
                wins[winner] += 1
                played[one] += 1
                played[other] += 1
                yield from self.ways_from(winner, _ALL - one - other, (*winners, winner), after)
                wins[winner] -= 1
                played[one] -= 1
                played[other] -= 1

    def _outcomes(self, pair: Pair, game: int, spent: int) -> list[Pair]:
        """Return each possible winner of the next game, with the value of `spent` after it."""
        rules, scripts, (earlier, later) = self.rules, self.scripts, sorted(pair)
        places = self.played if rules.scripts_follow == "owner" else (game,) * 3
        if max(places[KYUNGHEE], places[MINHO]) >= len(scripts[later]):
            return []
        row = self.matrix[scripts[later][places[later]] - 1]  # as the later player sees it
        defeat = WIN if rules.transposed else LOSS
        on_draw = (later, earlier, *pair)[_DRAW_RULES.index(rules.draw_goes_to)]
        winner_at = {defeat: earlier, DRAW: on_draw, WIN - defeat: later}
        if earlier != JIWOO:
            if self.spends_every_game:
                spent = reduce(or_, ((spent & without) << shift for without, shift in self.masks))
            return [(winner_at[row[scripts[earlier][places[earlier]] - 1]], spent)]
        after = [0, 0, 0]
        for outcome, (without, shift) in zip(row, self.masks, strict=True):
            after[winner_at[outcome]] |= (spent & without) << shift
        may_lose = self.played[JIWOO] - self.wins[JIWOO] < rules.most_losses
        return [(JIWOO, after[JIWOO]), (later, after[later] if may_lose else 0)]


@cache
def _hand_masks(size: int) -> list[Pair]:
    """Return, for each hand, the sets that lack it, and the shift that adds it to each of those."""
    return [
        (sum(1 << hands for hands in range(1 << size) if not hands >> hand & 1), 1 << hand)
        for hand in range(size)
    ]
