"""Validate an input: name everything in it that the judge's statement does not allow."""

import io
import re
from collections.abc import Callable, Iterator
from itertools import chain, islice

from rps_cp.errors import InputError
from rps_cp.files.reading import decode, open_input
from rps_cp.formats.lines import Line, check_line, error_at, is_number, split_values
from rps_cp.formats.match_lines import MatchLines, MatchReader
from rps_cp.formats.rounds import WINNERS_READER, hand_named, is_round
from rps_cp.game.instance import instance_faults
from rps_cp.game.judge import JUDGE_ROUNDS, beyond_judge
from rps_cp.messages import quoted

_LARGEST_FILE = 1 << 20
_MOST_FAULTS_NAMED = 50


def read_strict_match_text(path: str) -> str:
    """Return the text of a match, or raise an InputError with a line for each fault."""
    return _validated_text(path, _match_faults)


def read_strict_rounds_text(path: str) -> str:
    """Return the text of a rounds input, or raise an InputError with a line for each fault."""
    return _validated_text(path, _rounds_faults)


def _validated_text(path: str, content_faults: Callable[[list[Line]], Iterator[InputError]]) -> str:
    with open_input(path) as stream:
        raw = stream.read(_LARGEST_FILE + 1)
        if len(raw) > _LARGEST_FILE:
            raise InputError("over 1 MB, far more than the judge would give")
        text = decode(io.BytesIO(raw)).read()
        lines = []
        for number, line in enumerate(text.split("\n"), 1):
            check_line(number, line)  # binary data gets one error, not one for each line
            if values := split_values(line):
                lines.append(Line(number, line, values))
        content = content_faults(lines) if lines else [InputError("the input is empty")]
        faults = chain(content, _spacing_faults(text), _byte_faults(raw, text))
        named = list(map(str, islice(faults, _MOST_FAULTS_NAMED)))
        if others := sum(1 for _ in faults):
            named.append(f"and {others} more faults")
        if named:
            raise InputError("\n".join(named))
    return text


def _byte_faults(raw: bytes, text: str) -> Iterator[InputError]:
    if b"\0" in raw or text.startswith("\ufeff"):
        yield error_at(1, "a byte order mark or UTF-16, but the judge's input is plain ASCII")
    if b"\r" in raw:
        yield error_at(1, "lines end in CR or CRLF, but the judge's end in LF")
    if text and not text.endswith("\n"):
        yield error_at(text.count("\n") + 1, "no final newline")


def _spacing_faults(text: str) -> Iterator[InputError]:
    for number, line in enumerate(io.StringIO(text.removeprefix("\ufeff")), 1):
        if "#" in line:
            yield error_at(number, "a comment")
        elif not split_values(line):
            yield error_at(number, "a blank line")
        elif not line.isascii():
            yield error_at(number, "characters outside ASCII")
        elif line.removesuffix("\n") != " ".join(split_values(line)):
            rule = "values must be apart by single spaces, with nothing around them"
            yield error_at(number, rule)
        if padded := re.search(r"\b0\d+", line):
            yield error_at(number, f"{quoted(padded[0])} has a leading zero")


def _match_faults(lines: list[Line]) -> Iterator[InputError]:
    start = next((line for line in lines[:4] if not _is_title(line)), lines[0])
    first = start if all(map(is_number, start.values)) else lines[0]
    if any(is_round(line.values) for line in lines[:2]):
        yield MatchReader().why_no_test(lines)
        return
    try:
        match = MatchLines(first)
        for line in lines[lines.index(first) + 1 :]:
            if not match.is_full and match.ends_before(line):
                break
            match.add(line)
        matrix, wins_needed, kyunghee, minho = match.parts()
    except InputError as error:
        yield error
        return
    yield from map(match.locate, beyond_judge(matrix, wins_needed))
    yield from map(match.locate, instance_faults(matrix, wins_needed, kyunghee, minho))
    if first != lines[0]:
        yield error_at(lines[0].number, "a title, but the input must start with N and K")
    expected = [2, *map(len, matrix), len(kyunghee), len(minho)]
    for number, length, proper in zip(match.line_numbers, match.lengths, expected, strict=False):
        if length != proper:
            rule = "N and K, each matrix row and each script have a line of their own"
            yield error_at(number, f"expected {proper} numbers, found {length}: {rule}")
            return


def _is_title(line: Line) -> bool:
    """Return whether a line is made of words, as against numbers with a slip among them."""
    return bool(re.search(r"[^\W\d]{2}", line.text))


def _rounds_faults(lines: list[Line]) -> Iterator[InputError]:
    count_line = next((line for line in lines[:4] if all(map(is_number, line.values))), None)
    if count_line and len(count_line.values) > 1:
        yield WINNERS_READER.why_no_test(lines)
        return
    if count_line:
        start = lines.index(count_line)
        for line in lines[:start]:
            yield error_at(line.number, "text before the count line")
        lines = lines[start + 1 :]
        for fault in _count_faults(count_line.values[0], len(lines)):
            yield error_at(count_line.number, fault)
    else:
        yield error_at(lines[0].number, "no count line")
    for line in lines:
        for fault in _round_faults(line.values):
            yield error_at(line.number, fault)


def _count_faults(count: str, found: int) -> Iterator[str]:
    if not 1 <= int(count) <= JUDGE_ROUNDS:
        yield f"the count is {count}, but the judge allows 1 to {JUDGE_ROUNDS}"
    if int(count) != found:
        yield f"expected {count} rounds, as this line says, but found {found}"


def _round_faults(values: list[str]) -> Iterator[str]:
    if len(values) != 2:
        yield f"expected 2 hands, found {len(values)}"
    for word in values:
        try:
            if (hand := hand_named(word)) != word:
                yield f"the judge writes {hand}, not {quoted(word)}"
        except InputError as error:
            yield str(error)
