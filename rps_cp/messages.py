"""Small helpers for the wording of messages."""

from collections.abc import Callable, Iterable

Warn = Callable[[str], object]
"""A function that shows one line of warning to the user. The library prints nothing itself."""

_LONGEST_QUOTE = 30
_HARMLESS_SPACES = "\u00a0\u3000"


def suggestion(word: str, known: list[str]) -> str:
    """Return " (did you mean X?)" for the known word nearest to `word`, or an empty string."""
    from difflib import get_close_matches

    by_lower_case = {candidate.casefold(): candidate for candidate in known}
    nearest = get_close_matches(word.casefold(), by_lower_case, n=1, cutoff=0.5)
    return f" (did you mean {by_lower_case[nearest[0]]}?)" if nearest else ""


def printable(text: str) -> str:
    """Spell out control characters, so that a name or a message cannot steer the terminal."""
    return "".join(
        char if char.isprintable() or char in _HARMLESS_SPACES else ascii(char)[1:-1]
        for char in text
    )


def quoted(text: str) -> str:
    """Return a piece of the user's input in quotes, cut short enough for one line."""
    return repr(text if len(text) <= _LONGEST_QUOTE else text[: _LONGEST_QUOTE - 3] + "...")


def plural(count: int, noun: str) -> str:
    """Return a count with its noun, as in "1 hand" or "2 hands"."""
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def spaced(numbers: Iterable[object]) -> str:
    """Return the numbers with a space between them, which is how a play is written."""
    return " ".join(map(str, numbers))
