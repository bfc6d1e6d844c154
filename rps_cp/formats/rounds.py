"""Read plain rock-paper-scissors rounds."""

import io
from collections.abc import Callable, Iterator
from typing import Generic, TypeVar

from rps_cp.errors import InputError
from rps_cp.formats.lines import (
    LONG_GAP,
    LONG_LINE,
    LONGEST_GAP,
    LONGEST_LINE,
    Line,
    error_at,
    first_line,
    is_number,
    split_values,
    value_lines,
)
from rps_cp.game.rounds import HANDS, WINNER
from rps_cp.messages import quoted, suggestion

Rounds = tuple[tuple[str, str], ...]
"""The two hands of each round."""

Winners = tuple[str, ...]
"""The answer to an input: "Player1", "Player2" or "Tie" for each round."""

Kept = TypeVar("Kept")
"""What a reader keeps of each round: its two hands, or only its winner."""

_KOREAN = {"바위": "Rock", "가위": "Scissors", "보": "Paper"}
_SPELLINGS = {spelling.lower(): hand for hand in HANDS for spelling in (hand, hand[0])} | _KOREAN
_BLOCK = 1 << 16
_MOST_CACHED_LINES, _LONGEST_CACHED_LINE = 4096, 200
_MOST_ROUNDS, _LONGEST_TEXT = 10_000_000, 300_000_000


def is_hand(word: str) -> bool:
    """Return whether the word is an accepted spelling of a hand."""
    return word.lower() in _SPELLINGS


def hand_named(word: str) -> str:
    """Return the judge's word for a hand in any accepted spelling."""
    if hand := _SPELLINGS.get(word.lower()):
        return hand
    hint = suggestion(word[:30], [*HANDS, *_KOREAN])
    raise InputError(f"unknown word {quoted(word)}{hint}; the hands are {', '.join(HANDS)}")


def hands_of(values: list[str]) -> tuple[str, str]:
    """Return the judge's words for the two hands on a line."""
    if len(values) != 2:
        raise InputError(f"expected 2 hands, found {len(values)}: {quoted(' '.join(values[:30]))}")
    return hand_named(values[0]), hand_named(values[1])


def winner_of(values: list[str]) -> str:
    """Return the winner of the round on a line."""
    return WINNER[hands_of(values)]


def read_plain(text: io.TextIOBase, keep: Callable[[list[str]], Kept]) -> list[Kept]:
    """Read a text that is one input and nothing else, and return what `keep` makes of each round.

    It reads all rounds or none, since a bad last line must not leave half an answer printed.
    """
    first = first_line(value_lines(text), is_count_or_round)
    count = stated_count(first)
    rounds = [] if count is not None else [round_on(first, keep)]
    for block in _rounds_by_block(text, keep, lines_read=first.number):
        if count is not None and len(rounds) > count:
            raise wrong_count(first, "more")
        rounds += block
        if len(rounds) > _MOST_ROUNDS:
            raise InputError(f"there are more than {_MOST_ROUNDS:,} rounds")
    if count not in (None, len(rounds)):
        raise wrong_count(first, len(rounds))
    return rounds


def read_if_plain(text: io.TextIOWrapper, keep: Callable[[list[str]], Kept]) -> list[Kept] | None:
    """Read a text from `decode` as `read_plain` does. If it is not plain, go back and return None.

    A text of a megabyte or more cannot be read a second time, so its error is raised.
    """
    try:
        return read_plain(text, keep)
    except InputError as error:
        if not text.seekable():
            raise InputError(f"{error} (from 1 MB on, a file must be one plain input)") from None
    text.seek(0)
    return None


def format_rounds(rounds: Rounds) -> str:
    """Write rounds as the judge would."""
    return f"{len(rounds)}\n" + "".join(f"{first} {second}\n" for first, second in rounds)


def _rounds_by_block(
    text: io.TextIOBase, keep: Callable[[list[str]], Kept], lines_read: int
) -> Iterator[list[Kept]]:
    """Check the limits once for each block of lines, so that a line costs only its lookup."""
    round_of_line = _RoundCache(keep)
    characters_read = characters_in_gap = 0
    while block := text.read(_BLOCK):
        block += text.readline(LONGEST_LINE)
        lines = block.removesuffix("\n").split("\n")
        if len(lines[-1]) >= LONGEST_LINE:
            raise error_at(lines_read + len(lines), LONG_LINE)
        try:
            rounds = list(filter(None, map(round_of_line.__getitem__, lines)))
        except InputError as error:
            raise error_at(lines_read + lines.index(round_of_line.latest) + 1, error) from None
        lines_read += len(lines)
        characters_read += len(block)
        characters_in_gap = 0 if rounds else characters_in_gap + len(block)
        if characters_in_gap > LONGEST_GAP:
            raise error_at(lines_read, LONG_GAP)
        if characters_read > _LONGEST_TEXT:
            raise error_at(lines_read, f"the input is longer than {_LONGEST_TEXT:,} characters")
        yield rounds


class _RoundCache(dict[str, Kept | None], Generic[Kept]):
    """Maps a whole line to what is kept of it, or to None if it is blank. A new line is parsed."""

    def __init__(self, keep: Callable[[list[str]], Kept]) -> None:
        self._keep = keep
        self.latest = ""  # the last line that was parsed, which is the bad one after an error

    def __missing__(self, line: str) -> Kept | None:
        self.latest = line
        values = split_values(line)
        kept = self._keep(values) if values else None
        if len(self) < _MOST_CACHED_LINES and len(line) < _LONGEST_CACHED_LINE:
            self[line] = kept
        return kept


def is_count_or_round(values: list[str]) -> bool:
    """Return whether a line holds numbers or a round, even with one of its words mistyped."""
    return all(map(is_number, values)) or (len(values) == 2 and any(map(is_hand, values)))


def stated_count(line: Line) -> int | None:
    """Return the number of rounds that the first line states, or None if it is a round itself."""
    number, values = line
    if not all(map(is_number, values)):
        return None
    if len(values) > 1:
        hint = "expected one count, but this looks like a match; use `rps-cp solve`"
        raise error_at(number, hint)
    if not 0 <= (count := int(values[0])) <= _MOST_ROUNDS:
        message = f"the count of rounds is {values[0]}, but must be 0 to {_MOST_ROUNDS:,}"
        raise error_at(number, message)
    return count


def wrong_count(line: Line, found: object) -> InputError:
    """Return the error for a line whose count is not the number of rounds that follow it."""
    expected = f"expected {stated_count(line)} rounds, as this line says"
    return error_at(line.number, f"{expected}, but found {found}")


def round_on(line: Line, keep: Callable[[list[str]], Kept]) -> Kept:
    """Return what `keep` makes of the round on a line, or raise an error that names the line."""
    try:
        return keep(line.values)
    except InputError as error:
        raise error_at(line.number, error) from None
