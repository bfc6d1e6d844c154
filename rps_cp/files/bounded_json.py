"""Parse JSON that may come from anyone, within limits, and with one line for each error."""

import io
import json
import re
from typing import Any

from rps_cp.errors import InputError

# Parsing takes many times the memory of the text, and most of it for each list or object.
MOST_CHARACTERS = 100_000_000
MOST_BRACKETS = 2_000_000

# Besides white space: a byte order mark, which joining files leaves between values; the Ctrl-Z of
# old Windows tools; and the zeros that a power cut leaves at the end of a file.
BLANK = " \t\r\n\ufeff\x1a\0"

_BLANKS = re.compile(f"[{BLANK}]*")
# These are not JSON. As text, they are refused wherever a number is expected.
_NOT_NUMBERS = {"Infinity": "inf", "-Infinity": "-inf", "NaN": "nan"}
_DECODER = json.JSONDecoder(parse_constant=_NOT_NUMBERS.get)


class JsonError(InputError):
    """A text is not JSON. It `is_cut_short` if nothing is wrong with it but that it stops."""

    def __init__(self, message: str, is_cut_short: bool = False) -> None:
        super().__init__(message)
        self.is_cut_short = is_cut_short


def read_json(text: io.TextIOBase, most_characters: int | None = None) -> Any:
    """Return the one value in a text. A text that passes a limit is refused before it is parsed."""
    most_characters = most_characters or MOST_CHARACTERS
    source = text.read(most_characters + 1)
    if len(source) > most_characters:
        raise InputError(f"the JSON is longer than {most_characters:,} characters")
    if source.count("[") + source.count("{") > MOST_BRACKETS:
        raise InputError(f"the JSON has more than {MOST_BRACKETS:,} lists and objects")
    value, end = next_value(source, skip_blanks(source, 0))
    if end < len(source):
        line_number = source.count("\n", 0, end) + 1
        raise JsonError(f"line {line_number}: a second value follows the JSON")
    return value


def next_value(source: str, start: int) -> tuple[Any, int]:
    """Return the value that begins at index `start`, and the index at which the next may begin."""
    try:
        value, end = _DECODER.raw_decode(source, start)
    except json.JSONDecodeError as error:
        rest = source[error.pos :].rstrip(BLANK)
        is_in_string = rest.startswith('"') and error.msg.startswith("Unterminated string")
        is_cut_short = is_in_string or not re.search("[,:{}]", rest)
        where = f"line {error.lineno}, column {error.colno}"
        raise JsonError(f"the JSON is damaged or cut short at {where}", is_cut_short) from None
    except RecursionError:
        raise JsonError("the JSON is nested too deeply") from None
    except ValueError:
        raise JsonError("the JSON holds a number with thousands of digits") from None
    return value, skip_blanks(source, end)


def skip_blanks(source: str, start: int) -> int:
    """Return the index of the first character from `start` on that is not blank."""
    blanks = _BLANKS.match(source, start)
    return blanks.end() if blanks else start
