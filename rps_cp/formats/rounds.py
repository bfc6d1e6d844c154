"""Reading plain rounds, and answering each by one lookup."""

import io

from rps_cp.errors import InputError, suggestion
from rps_cp.formats.text import Line, at, first_line, is_number, lines, quoted, words
from rps_cp.game.rounds import HANDS, WINNER

_KOREAN = {"바위": "Rock", "가위": "Scissors", "보": "Paper"}
_SPELLINGS = {spelling.lower(): hand for hand in HANDS for spelling in (hand, hand[0])} | _KOREAN
_BLOCK = 1 << 16
_MOST_REMEMBERED = 4096


def round_winner(first: str, second: str) -> str:
    """Return "Player1", "Player2" or "Tie" for two hands in any accepted spelling."""
    return WINNER[hand_named(first), hand_named(second)]


def answer_rounds(text: str) -> list[str]:
    """The winner of each round in an input of the rounds problem."""
    return read_winners(io.StringIO(text, newline=None))


def is_hand(word: str) -> bool:
    """Is this an accepted spelling of a hand?"""
    return word.lower() in _SPELLINGS


def hand_named(word: str) -> str:
    """The judge's word for a hand."""
    if hand := _SPELLINGS.get(word.lower()):
        return hand
    hint = suggestion(word, [*HANDS, *_KOREAN])
    raise InputError(f"unknown word {quoted(word)}{hint}; the hands are {', '.join(HANDS)}")


def read_winners(text: io.TextIOBase) -> list[str]:
    """Answer all rounds, or none: a bad last line must not leave half an answer printed."""
    first = first_line(lines(text), _is_data)
    expected = _count(first)
    winners = [] if expected is not None else [_winner_at(first)]
    table, lines_read = _Winners(), first[0]
    while block := text.readlines(_BLOCK):
        try:
            winners += filter(None, map(table.__getitem__, block))
        except InputError as error:
            raise at(lines_read + block.index(table.latest) + 1, error) from None
        lines_read += len(block)
    if expected not in (None, len(winners)):
        raise at(
            first[0], f"expected {expected} rounds, as this line says, but found {len(winners)}"
        )
    return winners


class _Winners(dict[str, str]):
    """From a whole line to its winner, so that a spelling seen before costs one lookup."""

    latest = ""

    def __missing__(self, line: str) -> str:
        self.latest = line
        winner = _winner(values) if (values := words(line)) else ""
        if len(self) < _MOST_REMEMBERED:
            self[line] = winner
        return winner


def _is_data(values: list[str]) -> bool:
    """Numbers, or a round, even with one of its two words mistyped."""
    return all(map(is_number, values)) or (len(values) == 2 and any(map(is_hand, values)))


def _count(line: Line) -> int | None:
    number, values = line
    if not all(map(is_number, values)):
        return None
    if len(values) > 1:
        raise at(number, "expected one count, but this looks like a match; use `rps-cp solve`")
    if int(values[0]) < 0:
        raise at(number, f"the count of rounds is {values[0]}, but cannot be negative")
    return int(values[0])


def _winner(values: list[str]) -> str:
    if len(values) != 2:
        raise InputError(f"expected 2 hands, found {len(values)}: {quoted(' '.join(values))}")
    return round_winner(*values)


def _winner_at(line: Line) -> str:
    try:
        return _winner(line[1])
    except InputError as error:
        raise at(line[0], error) from None
