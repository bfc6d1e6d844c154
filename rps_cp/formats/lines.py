"""Split a text into lines of values."""

import io
import re
import sys
from typing import NamedTuple
from unicodedata import normalize

from rps_cp.errors import InputError
from rps_cp.messages import quoted

# These limits bound the memory. The largest match has a million values, in 2 MB.
MOST_LINES = 1_100_000
_LONGEST_LINE = 8_000_000
_LONGEST_TEXT = 20_000_000

# These separate values as spaces do. Old Windows tools end a file with Ctrl-Z.
_SEPARATORS = str.maketrans(dict.fromkeys(",;\"'`[](){}|*\x1a", " "))
_OTHER_SEPARATORS = re.compile(
    r"[^\w\0-\x7f]"  # a symbol outside ASCII, which is also how a misread wide space comes out
    r'|\\[nrt]|\\$|" *\+|\+ *"'  # what joins the lines of a string in a program
    r"|</?(pre|code|br|p|b|td|tr)\b[^<>]*>|\*/"  # a tag, and the end of a comment
)
_MARGIN = re.compile(r"[/%> ]*(--? )?")  # the mark of a comment, a quotation or an item in a list
_COMMENT_MARK = re.compile(r"#(?!\d)|//")
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")  # in what was saved from a terminal
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0e-\x19\x1b-\x1f]")
_ENDS_OF_LABELS = (":", "=", "->", "=>")
_AS_ASCII = {code: chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)}  # the full-width forms
_AS_ASCII |= str.maketrans({"→": "->", "⇒": "->", "\ufeff": " ", "\u200b": " ", "\u2060": " "})


class Line(NamedTuple):
    """A line that is not blank. Lines are numbered from 1."""

    number: int
    text: str
    values: list[str]

    @property
    def is_comment(self) -> bool:
        """Whether the line begins with a mark such as //."""
        return self.text.startswith(("#", "//", "-- ", "%"))

    @property
    def ends_comment(self) -> bool:
        """Whether the line closes a comment or a long string."""
        return self.text.rstrip(");").endswith(("*/", '"""', "'''", "-->"))

    @property
    def is_aside(self) -> bool:
        """Whether the line may stand anywhere in a test, as a # comment or a lone bracket may."""
        return not (self.values or self.ends_comment or self.text.startswith("```"))

    @property
    def label(self) -> str:
        """The text up to the last colon, = or arrow, as in `Output: 0`, or else a lone #."""
        ends = [self.text.rfind(mark) + len(mark) for mark in _ENDS_OF_LABELS if mark in self.text]
        return self.text[: max(ends, default=2 if self.text.startswith("# ") else 0)]

    @property
    def is_count(self) -> bool:
        """Whether the line holds one number and nothing else."""
        return len(self.values) == 1 and is_number(self.values[0])

    @property
    def is_largely_numbers(self) -> bool:
        """Whether there are more numbers than words, whatever stands between them."""
        return self.number_count > len(re.findall(r"[^\W\d]{2,}", self.text))

    @property
    def number_count(self) -> int:
        """How many runs of digits there are."""
        return len(re.findall(r"\d+", self.text))

    def label_alone(self) -> list["Line"]:
        """Return an aside in place of the label, to show that the line held more than values."""
        return [Line(self.number, "", [])] if self.label else []

    def without_label(self) -> "Line":
        """Return the line with only the values after its label, if any stand there."""
        values = split_values(self.text[len(label) :]) if (label := self.label) else []
        return self._replace(values=values) if values else self


def error_at(line_number: int, message: object) -> InputError:
    """Return an error that names its line."""
    return InputError(f"line {line_number}: {message}")


def is_number(word: str) -> bool:
    """Return whether the word is a whole number that fits in 64 bits."""
    return len(word) < 19 and word.removeprefix("-").isdecimal()


def are_numbers(words: list[str]) -> bool:
    """Return whether there are words, and all of them are whole numbers."""
    return bool(words) and all(map(is_number, set(words)))


def are_mostly_numbers(words: list[str]) -> bool:
    """Return whether two in three of the words are numbers, or at least begin as numbers do."""
    return 3 * sum(word.lstrip("-")[:1].isdecimal() for word in words) >= 2 * len(words) > 0


def numbers_on(line: Line) -> list[int]:
    """Return the values of a line as numbers, or refuse the first that is not one."""
    for word in dict.fromkeys(line.values):
        if not is_number(word):
            fault = "is far too large" if word.isdecimal() else "is not a whole number"
            raise error_at(line.number, f"{quoted(word)} {fault}")
    return list(map(int, line.values))


def split_values(text: str) -> list[str]:
    """Return the values in a text, up to any #."""
    text = _OTHER_SEPARATORS.sub(" ", text).partition("#")[0]
    # A large input repeats a few values, so each is kept only once.
    return list(map(sys.intern, text.translate(_SEPARATORS).split()))


def read_text(text: io.TextIOBase) -> str:
    """Return the whole of a text that is small enough to be held as lines."""
    whole = text.read(_LONGEST_TEXT + 1)
    if len(whole) > _LONGEST_TEXT or whole.count("\n") > MOST_LINES:
        raise InputError(f"more than {_LONGEST_TEXT:,} characters or {MOST_LINES:,} lines")
    return whole


def read_lines(text: io.TextIOBase) -> list[Line]:
    """Return all lines of a text but the blank ones."""
    numbered = enumerate(read_text(text).split("\n"), 1)
    return [line for number, each in numbered for line in parse_line(number, each)]


def parse_line(number: int, text: str) -> list[Line]:
    """Return a line unless it is blank, and a comment at its end as a second line with a #."""
    text = _COLOUR_CODE.sub("", text)
    if _CONTROL_CHARACTER.search(text):
        raise error_at(number, "this is binary data, not text")
    if len(text) > _LONGEST_LINE:
        raise error_at(number, f"the line is longer than {_LONGEST_LINE:,} characters")
    if not text.isascii():
        # In a file with too little Chinese to tell its encoding by, the colon comes out as £º.
        text = normalize("NFC", text).translate(_AS_ASCII).replace("£º", ":")
    text = text.strip()
    if not text.replace('""', "").strip(" \t,;\x1a"):  # also an empty row of a spreadsheet
        return []
    body = _MARGIN.sub("", text, count=1)
    comments = []
    if not text.startswith("#") and (mark := _COMMENT_MARK.search(body)):
        comments = [Line(number, "#" + body[mark.end() :], [])]
        text, body = text.removesuffix(body[mark.start() :]).strip(), body[: mark.start()]
    # The number of a note, as in `1)`, is no value.
    return [Line(number, text, split_values(re.sub(r"^(\(?\d+)\)", r"\1.", body))), *comments]


def require_same_comment(first: Line, line: Line) -> None:
    """Keep a line that was commented out from joining an input, or the other way round."""
    if line.is_comment != first.is_comment:
        raise error_at(line.number, "only some lines of this input are in a comment")
