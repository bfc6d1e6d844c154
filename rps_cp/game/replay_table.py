"""A replay as a table of text, game by game."""

from rps_cp.game.instance import NAMES, Instance
from rps_cp.game.referee import Game, Replay

_HEADINGS = ("game", "who meets whom (hand)", "winner", "why", "score J-K-M")


def format_replay(instance: Instance, replay: Replay, most_games: int | None = None) -> str:
    """Return a line for each game, or for the last `most_games`, and a line on how it ends."""
    ending = "Jiwoo takes the match." if replay.won else f"Not a winning play: {replay.fault}."
    if not replay.games:
        return ending
    skipped = max(0, len(replay.games) - most_games) if most_games else 0
    shown = enumerate(replay.games[skipped:], skipped + 1)
    rows = [_HEADINGS, *(_row(instance, number, game) for number, game in shown)]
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
