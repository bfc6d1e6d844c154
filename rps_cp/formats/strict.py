"""Validate a file: name everything in it that the judge's statement does not allow."""

import io
import re
from collections.abc import Callable, Iterator
from itertools import chain, islice

from rps_cp.errors import InputError
from rps_cp.files.reading import decode
from rps_cp.formats.hands import hand_named, is_hand, is_round, not_a_round, wrong_count
from rps_cp.formats.lines import Line, error_at, numbers_on, parse_line, read_lines
from rps_cp.formats.match_layout import located
from rps_cp.game.instance import instance_faults
from rps_cp.game.judge import JUDGE_ROUNDS, beyond_judge
from rps_cp.messages import quoted

Validator = Callable[[list[Line]], Iterator[InputError]]
"""Yields each reason why the judge could not give the values on these lines."""

_LARGEST_FILE = 1 << 20
_MOST_FAULTS_NAMED = 50


def validated_text(stream: io.BufferedIOBase, validator: Validator) -> io.StringIO:
    """Return the text of a file, or raise an InputError with a line for each fault."""
    raw = stream.read(_LARGEST_FILE + 1)
    if len(raw) > _LARGEST_FILE:
        raise InputError("over 1 MB, far more than the judge would give")
    text = decode(io.BytesIO(raw)).read()
    if not (lines := [line for line in read_lines(io.StringIO(text)) if line.values]):
        raise InputError("the input is empty")
    faults = chain(validator(lines), _layout_faults(raw, text))
    named = list(map(str, islice(faults, _MOST_FAULTS_NAMED)))
    if others := sum(1 for _ in faults):
        named.append(f"and {others} more faults")
    if named:
        raise InputError("\n".join(named))
    return io.StringIO(text)


def match_faults(lines: list[Line]) -> Iterator[InputError]:
    """Validate N and K, the rows of the matrix and the two scripts, each on a line of its own."""
    try:
        header, *rows = map(numbers_on, lines)
    except InputError as error:
        yield error
        return
    if len(header) != 2 or min(header) < 1:
        yield error_at(lines[0].number, "expected 2 positive numbers, N and K")
    elif len(rows) != header[0] + 2:
        expected = f"{header[0] + 2} lines after this one, for the matrix and the two scripts"
        yield error_at(lines[0].number, f"expected {expected}, found {len(rows)}")
    elif uneven := [line for line in lines[1:-2] if len(line.values) != header[0]]:
        for line in uneven:
            yield error_at(line.number, f"expected {header[0]} numbers, found {len(line.values)}")
    else:
        parts = rows[:-2], header[1], rows[-2], rows[-1]
        for fault in chain(beyond_judge(*parts[:2]), instance_faults(*parts)):
            yield located(fault, lines)


def rounds_faults(lines: list[Line]) -> Iterator[InputError]:
    """Validate the count, and a line with two hands for each round."""
    if not lines[0].is_count:
        yield error_at(lines[0].number, "no count line")
    else:
        count, *lines = lines
        if not 1 <= int(count.values[0]) <= JUDGE_ROUNDS:
            yield error_at(count.number, f"the judge allows 1 to {JUDGE_ROUNDS} rounds")
        if int(count.values[0]) != len(lines):
            yield wrong_count(count, len(lines))
    for line in lines:
        if not is_round(line.values):
            yield not_a_round(line)
        for word in filter(is_hand, line.values):
            if (hand := hand_named(word)) != word:
                yield error_at(line.number, f"the judge writes {hand}, not {quoted(word)}")


def _layout_faults(raw: bytes, text: str) -> Iterator[InputError]:
    for number, line in enumerate(io.StringIO(text.removeprefix("\ufeff")), 1):
        parts = parse_line(number, line)
        if any(part.is_comment for part in parts):
            yield error_at(number, "a comment")
        elif not parts:
            yield error_at(number, "a blank line")
        elif not line.isascii():
            yield error_at(number, "characters outside ASCII")
        elif line.removesuffix("\n") != " ".join(parts[0].values):
            rule = "values must be apart by single spaces, with nothing around them"
            yield error_at(number, rule)
        if padded := re.search(r"\b0\d+", line):
            yield error_at(number, f"{quoted(padded[0])} has a leading zero")
    if b"\0" in raw or text.startswith("\ufeff"):
        yield error_at(1, "a byte order mark or UTF-16, but the judge's input is plain ASCII")
    if b"\r" in raw:
        yield error_at(1, "lines end in CR or CRLF, but the judge's end in LF")
    if text and not text.endswith("\n"):
        yield error_at(text.count("\n") + 1, "no final newline")
