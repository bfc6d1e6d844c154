"""The referee: the rules of the match, game by game.

Every play that a strategy finds is replayed here, and the proof checkers take their moves from
here.
"""

from collections.abc import Iterable
from typing import NamedTuple

from rps_cp.arguments import require_ints
from rps_cp.game.instance import (
    JIWOO,
    KYUNGHEE,
    MINHO,
    NAMES,
    PLAYERS,
    Instance,
    Play,
    require_instance,
)
from rps_cp.game.replay_table import Game, Replay
from rps_cp.messages import spaced


class MatchState(NamedTuple):
    """The state of the match between two games. The defaults are the state at the start.

    Attributes:
        pair: The two players who meet next, the earlier player first.
        wins: For each player, the games won so far.
        played: For each player, the games played so far.
    """

    pair: tuple[int, int] = (JIWOO, KYUNGHEE)
    wins: tuple[int, ...] = (0, 0, 0)
    played: tuple[int, ...] = (0, 0, 0)

    def after(self, winner: int) -> "MatchState":
        """Return the state after the next game. Its winner meets the player who sat out."""
        waiting = sum(PLAYERS) - sum(self.pair)
        return MatchState(
            (min(winner, waiting), max(winner, waiting)),
            tuple(count + (player == winner) for player, count in enumerate(self.wins)),
            tuple(count + (player != waiting) for player, count in enumerate(self.played)),
        )

    def champion(self, instance: Instance) -> int | None:
        """Return the player who has K wins, or None if the match goes on."""
        target = instance.wins_needed
        return self.wins.index(target) if target in self.wins else None

    def next_hand(self, instance: Instance, rival: int) -> int:
        """Return the hand that a rival shows next. A script moves on only when its owner plays."""
        return instance.script(rival)[self.played[rival]]


def winner_of(instance: Instance, pair: tuple[int, int], hands: tuple[int, int]) -> int:
    """Return who wins a game. A draw goes to the later player."""
    earlier, later = pair
    return earlier if instance.beats(*hands) else later


def until_jiwoo_plays(instance: Instance, state: MatchState) -> MatchState:
    """Play the game between the two rivals, if that is what comes next."""
    if JIWOO in state.pair or state.champion(instance) is not None:
        return state
    hands = state.next_hand(instance, KYUNGHEE), state.next_hand(instance, MINHO)
    return state.after(winner_of(instance, state.pair, hands))


def replay(instance: Instance, hands: Iterable[int]) -> Replay:
    """Play the match by the rules, with Jiwoo showing the given hands in order.

    Args:
        instance: The match.
        hands: Jiwoo's hands. They need not be a legal play; the result says what is wrong.

    Returns:
        A `Replay` with the `games`, whether Jiwoo `won`, and otherwise the `fault`.

    Raises:
        InputError: An argument has the wrong type.

    Example:
        >>> import rps_cp
        >>> instance = rps_cp.Instance([[1, 2], [0, 1]], 1, [2] * 20, [1] * 20)
        >>> rps_cp.replay(instance, [1]).won
        True
        >>> rps_cp.replay(instance, [2]).fault
        'Kyunghee takes the match'
    """
    require_instance(instance)
    play, state = require_ints(hands, "the play"), MatchState()
    games: list[Game] = []
    while state.champion(instance) is None:
        earlier, later = state.pair
        if earlier == JIWOO:
            turn = state.played[JIWOO]
            if fault := _turn_fault(instance, play, turn, game=len(games) + 1):
                return Replay(tuple(games), fault, instance)
            shown = play[turn], state.next_hand(instance, later)
        else:
            shown = state.next_hand(instance, earlier), state.next_hand(instance, later)
        winner = winner_of(instance, state.pair, shown)
        state = state.after(winner)
        games.append(Game((earlier, later), shown, winner, state.wins))

    faults = []
    if (champion := games[-1].winner) != JIWOO:
        faults.append(f"{NAMES[champion]} takes the match")
    if left_over := spaced(play[state.played[JIWOO] :]):
        faults.append(f"the play runs on after game {len(games)} ends the match: {left_over}")
    return Replay(tuple(games), ", and ".join(faults) or None, instance)


def _turn_fault(instance: Instance, play: Play, turn: int, game: int) -> str | None:
    """Return why Jiwoo cannot show `play[turn]` in this game, if he cannot."""
    if turn == instance.hand_count:
        return f"Jiwoo must play game {game} and has no hand left"
    if turn == len(play):
        return f"the play stops short: Jiwoo must still play game {game}"
    if play[turn] not in instance.hands:
        return f"there is no hand {play[turn]!r}: the hands are 1 to {instance.hand_count}"
    if play[turn] in play[:turn]:
        return f"the play repeats hand {play[turn]} in game {game}"
    return None
