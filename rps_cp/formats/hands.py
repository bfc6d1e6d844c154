"""The words for the hands of plain rock-paper-scissors, and the errors for a bad round."""

import re
from functools import cache

from rps_cp.errors import InputError
from rps_cp.formats.lines import Line, error_at
from rps_cp.game.rounds import HANDS
from rps_cp.messages import plural, quoted, suggestion

_KOREAN = {"바위": "Rock", "가위": "Scissors", "보": "Paper"}
_CHINESE = {"石头": "Rock", "石頭": "Rock", "剪刀": "Scissors", "剪子": "Scissors", "布": "Paper"}
_ENGLISH = {spelling.lower(): hand for hand in HANDS for spelling in (hand, hand[0])}
_HANDS = _ENGLISH | _KOREAN | _CHINESE
_ANY_HAND = "|".join(_HANDS)
# A word of one character is also a part of many others, so it has to stand alone.
_HAND_IN_PROSE = "|".join(word for word in _HANDS if len(word) > 1) + r"|\b[보布]\b"


def hand_named(word: str) -> str:
    """Return the judge's word for a hand in any accepted spelling."""
    if hand := _HANDS.get(word.lower()):
        return hand
    hint = suggestion(word[:30], [*HANDS, *_KOREAN])
    raise InputError(f"unknown word {quoted(word)}{hint}; the hands are {', '.join(HANDS)}")


def is_hand(word: str) -> bool:
    """Return whether the word is a hand."""
    return word.lower() in _HANDS


def is_round(words: list[str]) -> bool:
    """Return whether the words are two hands."""
    return len(words) == 2 and all(map(is_hand, words))


def holds_a_hand(text: str) -> bool:
    """Return whether a hand is written out anywhere in the text."""
    return bool(re.search(_HAND_IN_PROSE, text.lower()))


def is_near_round(words: list[str]) -> bool:
    """Return whether half of the words are hands, or else all of them are hands with a slip."""
    half_are_hands = 2 * sum(map(is_hand, words)) >= len(words)
    return bool(words) and (half_are_hands or all(map(_is_near_hand, words)))


def not_a_round(line: Line) -> InputError:
    """Return why a line was not read as a round."""
    words = line.values
    if len(words) != 2:
        found = f"found {len(words)}: {quoted(' '.join(words[:30]))}"
        return error_at(line.number, f"expected 2 hands, {found}")
    try:
        list(map(hand_named, words))
    except InputError as error:
        return error_at(line.number, error)
    return error_at(line.number, "rounds in a list need a line with their count above them")


def wrong_count(count: Line, found: int) -> InputError:
    """Return the error for rounds that are not as many as their count."""
    expected = f"expected {plural(int(count.values[0]), 'round')}, as this line says"
    return error_at(count.number, f"{expected}, but found {found}")


def with_hands_restored(text: str) -> str:
    """Mend the hands in a file that has too few other words to tell its encoding by."""
    if not text.isascii():
        for misread, word in _misread_hands().items():
            text = text.replace(misread, word)
    return text


def _is_near_hand(word: str) -> bool:
    """Return whether the word is a hand that is cut off, glued to a second one, or mistyped."""
    from difflib import get_close_matches

    word = word[:30].lower()
    return bool(
        any(hand.startswith(word) for hand in _HANDS)
        or re.fullmatch(f"({_ANY_HAND}).?({_ANY_HAND})", word)
        or get_close_matches(word, map(str.lower, HANDS), cutoff=0.65)
    )


@cache
def _misread_hands() -> dict[str, str]:
    """Return each Korean and Chinese word by its bytes as the other encodings show them."""
    return {
        word.encode(own).decode(other, "surrogateescape"): word
        for words, own in ((_KOREAN, "cp949"), (_CHINESE, "gb18030"))
        for word in words
        for other in ("cp949", "gb18030", "cp1252", "utf-8")
    }
