"""Split a text into lines of values, and find the lines that state an answer."""

import io
import re
import sys
from collections.abc import Sequence
from typing import NamedTuple

from rps_cp.errors import InputError
from rps_cp.messages import Warn

# These limits bound the memory. The largest match has a million values, in 2 MB.
MOST_LINES = 1_100_000
_LONGEST_LINE = 8_000_000
_LONGEST_TEXT = 20_000_000


# Spreadsheets put values in quotes, and old Windows tools end a file with Ctrl-Z.
_SEPARATORS = str.maketrans(',;"\x1a', "    ")
_MARKS_TO_SPACE = dict.fromkeys(map(ord, "[](){}|'`*"), ord(" "))
_FULL_WIDTH_TO_ASCII = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_INVISIBLE_TO_SPACE = dict.fromkeys((0xFEFF, 0x200B, 0x2060), ord(" "))
_CONTROL_CHARACTER = r"[\x00-\x08\x0e-\x19\x1b-\x1f]"
END_OF_LABEL = "[:=>→⇒]"
_LINE_COMMENT_MARKS = ("#", "//", "-- ", "%")
_END_OF_COMMENT = ("*/", '"""', "'''", "-->")


class Line(NamedTuple):
    """A line that is not blank. Lines are numbered from 1."""

    number: int
    text: str
    values: list[str]

    @property
    def is_comment(self) -> bool:
        """Whether the line begins with a mark such as //."""
        return self.text.startswith(_LINE_COMMENT_MARKS)

    @property
    def is_remark(self) -> bool:
        """Whether the line is a # comment, which may stand anywhere, even inside an input."""
        return self.text.startswith("#")

    @property
    def values_after_label(self) -> list[str]:
        """The values after the last colon, = or arrow, as in `Output: 0`, or after a lone #."""
        # In a file with too little Chinese to tell its encoding by, the colon comes out as £º.
        found = re.match(rf"(?i).*({END_OF_LABEL}|£º)|#\s|\W*(ans|답)\s", self.text)
        return _without_marks(self.text[found.end() :]) if found else []


def error_at(line_number: int, message: object) -> InputError:
    """Return an error that names its line."""
    return InputError(f"line {line_number}: {message}")


def is_number(word: str) -> bool:
    """Return whether the word is a whole number that fits in 64 bits."""
    return len(word) < 19 and word.removeprefix("-").isdecimal()


def split_values(text: str) -> list[str]:
    """Return the values on a line, without its # comment."""
    # A large input repeats a few values, so each is kept only once.
    return list(map(sys.intern, _plain(text).partition("#")[0].translate(_SEPARATORS).split()))


def read_text(text: io.TextIOBase) -> str:
    """Return the whole of a text that is small enough to be held as lines."""
    whole = text.read(_LONGEST_TEXT + 1)
    if len(whole) > _LONGEST_TEXT or whole.count("\n") > MOST_LINES:
        raise InputError(f"more than {_LONGEST_TEXT:,} characters or {MOST_LINES:,} lines")
    return whole


def read_lines(text: io.TextIOBase) -> list[Line]:
    """Return all lines of a text but the blank ones."""
    numbered = enumerate(read_text(text).split("\n"), 1)
    return [line for number, each in numbered if (line := parse_line(number, each))]


def parse_line(number: int, text: str) -> Line | None:
    """Return a line with its values, or None if it is blank."""
    check_line(number, text)
    text = _plain(text).strip()
    values = _without_marks(text)
    is_boundary = text.startswith(("#", "```")) or text.endswith(_END_OF_COMMENT)
    return Line(number, text, values) if values or is_boundary else None


def check_line(number: int, text: str) -> None:
    """Refuse a line that no editor would have saved."""
    if re.search(_CONTROL_CHARACTER, text):
        raise error_at(number, "this is binary data, not text")
    if len(text) > _LONGEST_LINE:
        raise error_at(number, f"the line is longer than {_LONGEST_LINE:,} characters")


def require_same_comment(first: Line, line: Line) -> None:
    """Keep a line that was commented out from joining an input, or the other way round."""
    if line.is_comment != first.is_comment:
        raise error_at(line.number, "only some lines of this input are in a comment")


def stated_answers(
    last: Line, after: Sequence[Line], answer: str
) -> tuple[list[tuple[Line, list[str]]], list[Line]]:
    """Return the lines after an input that state an answer, with its words, and those that may.

    Args:
        last: The last line of the input.
        after: The lines from there to the next input.
        answer: A regular expression for one word of an answer.
    """
    stating, doubtful, has_left_comment = [], [], last.text.endswith(_END_OF_COMMENT)
    if comment := re.search(r"[\w\s](#|//)(.+)", last.text):
        after = [Line(last.number, f"# {comment[2]}", []), *after]
    for place, line in enumerate(after):
        has_left_comment |= last.is_comment
        is_code = has_left_comment and not line.is_comment
        has_left_comment |= line.text.endswith(_END_OF_COMMENT)
        is_alone = _are_all(line.values, answer) and not (is_code and line.text.endswith(","))
        words = line.values if is_alone else line.values_after_label
        is_assignment = re.search(r"=(?!>)|;$" if is_code else r"\b[A-Za-z]\s*=(?!>)", line.text)
        # A remark further down may belong to a test that is commented out.
        is_unsure = is_assignment or (line.is_remark and place > 1)
        if is_alone or (_are_all(words, answer) and not is_unsure):
            stating.append((line, words))
        elif _may_state(line, answer, is_code):
            doubtful.append(line)
    return stating, doubtful


def warn_unchecked(lines: Sequence[Line], warn: Warn) -> None:
    """Name the lines that may state an answer, and that are passed over."""
    if lines:
        numbers = ", ".join(f"line {line.number}" for line in lines[:5])
        others = f" and {len(lines) - 5:,} more" if len(lines) > 5 else ""
        advice = "put an answer by itself, right below its input"
        warn(f"{numbers}{others}: this may state an answer, but it is not checked; {advice}")


def _may_state(line: Line, answer: str, is_code: bool) -> bool:
    """Return whether a line ends in an answer, or has one at its start or after a label."""
    word = rf"(?<![A-Za-z\d.])(?:{answer})(?![A-Za-z\d]|\.\d)"
    if is_code:
        return bool(re.search(rf"(?i){word}$", line.text))
    text = re.sub(r"^\W*1[.)]", "", line.text[-1000:])  # the number of a note
    return bool(re.search(rf"(?i){word}(\W*|입니다\W*|です\W*)$|(^|[:>→])\W{{0,9}}{word}", text))


def _are_all(words: list[str], answer: str) -> bool:
    return bool(words) and all(re.fullmatch(f"(?i){answer}", word) for word in words)


def _without_marks(text: str) -> list[str]:
    """Return the values on a line, with comment marks, brackets, bars and quotes as separators."""
    if "<" in text:
        text = re.sub(r"</?(pre|code|br|p|b)\b[^<>]*>", " ", text)
    text = text.lstrip("/%> ").removeprefix("-- ").partition("//")[0].replace("*/", " ")
    is_numbered_note = ")" in text and re.match(r"\(?\d+\)", text)
    return split_values(text if is_numbered_note else text.translate(_MARKS_TO_SPACE))


def _plain(text: str) -> str:
    """Return a text with one spelling for each character, which is ASCII where that exists."""
    if text.isascii():
        return text
    from unicodedata import normalize

    return normalize("NFC", text).translate(_FULL_WIDTH_TO_ASCII | _INVISIBLE_TO_SPACE)
