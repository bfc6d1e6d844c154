"""The known ways to misread the rules, each as a variation that a simulator of its own can play."""

from functools import cache
from typing import Literal, NamedTuple

from rps_cp.game.instance import DRAW, JIWOO, KYUNGHEE, MINHO, PLAYERS, WIN, Instance

Pair = tuple[int, int]


class Rules(NamedTuple):
    """The defaults are the true rules."""

    draw_goes_to: Literal["later", "earlier", "challenger", "holder"] = "later"
    first_holder: int = JIWOO  # who counts as the last winner before the first game
    scripts_follow: Literal["owner", "match", "match, for Jiwoo too"] = "owner"
    pairings: tuple[Pair, ...] = ()  # a fixed cycle, instead of the winner staying
    may_lose: bool = True
    must_use_all: bool = False
    rivals_can_finish: bool = True
    transposed: bool = False
    may_repeat: bool = False


class Misreading(NamedTuple):
    """A mistake, the rule that it breaks, and the forms in which programs make it."""

    mistake: str
    true_rule: str
    forms: tuple[Rules, ...]


_DRAWS = "a draw goes to whichever of the two is later in the order Jiwoo, Kyunghee, Minho"
_OPENING, _J_M, _K_M = (JIWOO, KYUNGHEE), (JIWOO, MINHO), (KYUNGHEE, MINHO)

CATALOGUE = (
    Misreading(
        "Jiwoo must win every game that he plays",
        "he may lose games on the way, and sometimes has to",
        (Rules(may_lose=False),),
    ),
    Misreading(
        "scripts are indexed by the match's game number",
        "a script moves on only when its owner plays",
        (Rules(scripts_follow="match"), Rules(scripts_follow="match, for Jiwoo too")),
    ),
    Misreading(
        "a draw goes to the challenger",
        _DRAWS,
        (Rules("challenger"), Rules("challenger", first_holder=KYUNGHEE)),
    ),
    Misreading(
        "a draw goes to the last winner",
        _DRAWS,
        (Rules("holder"), Rules("holder", first_holder=KYUNGHEE)),
    ),
    Misreading("a draw goes to the earlier player", _DRAWS, (Rules("earlier"),)),
    Misreading(
        "Jiwoo must use every hand",
        "the match ends at his K-th win, whatever hands he has left",
        (Rules(must_use_all=True),),
    ),
    Misreading(
        "a rival reaching K is ignored",
        "the first player to K wins takes the match, and it ends there",
        (Rules(rivals_can_finish=False),),
    ),
    Misreading(
        "the pairings are a fixed round robin",
        "after each game the winner stays and meets the player who sat out",
        (Rules(pairings=(_OPENING, _J_M, _K_M)), Rules(pairings=(_OPENING, _K_M, _J_M))),
    ),
    Misreading(
        "the matrix is transposed",
        "A[i][j] = 2 means that the row's hand i beats the column's hand j",
        (Rules(transposed=True),),
    ),
    Misreading("hands are reused", "Jiwoo may never repeat a hand", (Rules(may_repeat=True),)),
)


def can_win(instance: Instance, rules: Rules) -> bool:
    """The answer under these rules, for an instance of the judge's size."""
    target = instance.wins_needed

    @cache
    def play(
        holder: int, challenger: int, wins: tuple[int, ...], played: tuple[int, ...], unused: int
    ) -> bool:
        if wins[JIWOO] == target:
            return not (rules.must_use_all and unused)
        if rules.rivals_can_finish and target in wins:
            return False
        game = sum(wins)
        pair = rules.pairings[game % 3] if rules.pairings else (holder, challenger)
        waiting = sum(PLAYERS) - sum(pair)
        next_played = tuple(count + (player != waiting) for player, count in enumerate(played))
        for hand, left in _choices(instance, rules, unused, JIWOO in pair):
            places = played if rules.scripts_follow == "owner" else (game,) * 3
            one, other = (instance.script(p)[places[p]] if p != JIWOO else hand for p in pair)
            winner = _winner(instance, rules, pair, one, other)
            if winner == JIWOO or rules.may_lose or JIWOO not in pair:
                next_wins = tuple(count + (player == winner) for player, count in enumerate(wins))
                if play(winner, waiting, next_wins, next_played, left):
                    return True
        return False

    every_hand = sum(1 << hand for hand in instance.hands)
    return play(rules.first_holder, 1 - rules.first_holder, (0, 0, 0), (0, 0, 0), every_hand)


def _choices(instance: Instance, rules: Rules, unused: int, plays: bool) -> list[Pair]:
    """Each hand that Jiwoo may spend on this game, with the set that he then has left."""
    if not plays and rules.scripts_follow != "match, for Jiwoo too":
        return [(0, unused)]
    hands = [hand for hand in instance.hands if unused >> hand & 1]
    return [(hand, unused if rules.may_repeat else unused ^ 1 << hand) for hand in hands]


def _winner(instance: Instance, rules: Rules, pair: Pair, one: int, other: int) -> int:
    row, column = (other, one) if rules.transposed else (one, other)
    outcome = instance.matrix[row - 1][column - 1]
    if outcome != DRAW:
        return pair[0] if outcome == WIN else pair[1]
    on_draw = {"later": max(pair), "earlier": min(pair), "holder": pair[0], "challenger": pair[1]}
    return on_draw[rules.draw_goes_to]
