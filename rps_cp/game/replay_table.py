"""A replay, game by game, and its table of text."""

from typing import NamedTuple

from rps_cp.game.instance import NAMES, Instance

_HEADINGS = ("game", "who meets whom (hand)", "winner", "why", "score J-K-M")


class Game(NamedTuple):
    """One game of a replay. The players are 0 for Jiwoo, 1 for Kyunghee and 2 for Minho.

    Attributes:
        players: The two who met, the earlier player first.
        hands: The hands that they showed, in the same order.
        winner: The player who won.
        score: The wins of all three players after this game.
    """

    players: tuple[int, int]
    hands: tuple[int, int]
    winner: int
    score: tuple[int, ...]


class Replay(NamedTuple):
    """What `replay` returns. It shows as the table that `rps-cp replay` prints.

    Attributes:
        games: The games that were played, each with `players`, `hands`, `winner` and `score`.
        fault: Why the hands are not a winning play, or None if they are one.
        instance: The match.
    """

    games: tuple[Game, ...]
    fault: str | None
    instance: Instance

    @property
    def won(self) -> bool:
        """Whether the hands are exactly a winning play, with none left over."""
        return self.fault is None

    def __repr__(self) -> str:
        return format_replay(self)


def format_replay(replay: Replay, most_games: int | None = None) -> str:
    """Return a line for each game, or for the last `most_games`, and a line on how it ends."""
    ending = "Jiwoo takes the match." if replay.won else f"Not a winning play: {replay.fault}."
    if not replay.games:
        return ending
    skipped = max(0, len(replay.games) - most_games) if most_games else 0
    shown = enumerate(replay.games[skipped:], skipped + 1)
    rows = [_HEADINGS, *(_row(replay.instance, number, game) for number, game in shown)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    if skipped:
        lines.insert(1, f"({skipped} earlier games are not shown)")
    return "\n".join([*lines, ending])


def _row(instance: Instance, number: int, game: Game) -> tuple[str, ...]:
    (earlier, later), (hand, other) = game.players, game.hands
    if instance.beats(hand, other):
        why = f"{hand} beats {other}"
    elif instance.beats(other, hand):
        why = f"{other} beats {hand}"
    else:
        why = "draw: later player wins"
    meeting = f"{NAMES[earlier]} ({hand}) v {NAMES[later]} ({other})"
    return str(number), meeting, NAMES[game.winner], why, "-".join(map(str, game.score))
