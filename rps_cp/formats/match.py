"""The input format of the match: N and K, the matrix, and two scripts."""

import io
import os
import re
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from rps_cp.errors import InputError
from rps_cp.formats.rounds import is_hand
from rps_cp.formats.text import (
    LONGEST_LINE,
    Line,
    at,
    decoded,
    first_line,
    is_number,
    lines,
    opened,
    quoted,
)
from rps_cp.game.instance import JUDGE_SCRIPT, Instance, InstanceError, check_size, script_length

Row = tuple[int, list[int]]
"""A line's number and its numbers."""


class Layout(NamedTuple):
    """The parts of an instance, not yet validated, and the lines that they came from."""

    rows: list[Row]
    parts: tuple[list[list[int]], int, list[int], list[int]]

    def locate(self, flaw: InstanceError) -> InputError:
        """The flaw, with the line that it is on."""
        position = flaw.position
        for number, values in self.rows:
            if (position := position - len(values)) < 0:
                return at(number, flaw)
        return at(self.rows[-1][0], flaw)


def parse_instance(text: str) -> Instance:
    """Read an instance from a string. Raises InputError, naming the line and the cause."""
    return _instance(io.StringIO(text, newline=None))


def read_instance(path: str | os.PathLike[str]) -> Instance:
    """Read an instance from a file in any usual encoding, or from standard input for "-"."""
    with opened(os.fspath(path)) as stream:
        return _instance(decoded(stream))


def format_instance(instance: Instance) -> str:
    """An instance as the judge would write it."""
    header = instance.hand_count, instance.wins_needed
    rows = [header, *instance.matrix, instance.kyunghee, instance.minho]
    return "".join(" ".join(map(str, row)) + "\n" for row in rows)


def read_layout(text: io.TextIOBase) -> Layout:
    """Sort the numbers into parts, if they are as many as the header calls for."""
    remaining = lines(text)
    head = first_line(remaining, lambda values: not re.search(r"[^\W\d]{2}", " ".join(values)))
    incoming = map(_numbers, chain([head], remaining))
    rows = [next(incoming)]
    if len(rows[0][1]) == 1:
        rows += [row for row in [next(incoming, None)] if row]
    size, wins_needed = _header(rows)
    rows += _bounded(incoming, size * size + LONGEST_LINE)

    _check_matrix_rows(rows, size)
    numbers = [value for _, values in rows for value in values]
    end = 2 + size * size
    if len(numbers) < end:
        raise at(
            rows[-1][0], f"expected {size * size} numbers in the matrix, found {len(numbers) - 2}"
        )
    matrix = [numbers[start : start + size] for start in range(2, end, size)]
    split = end + _first_script_length(rows, end, wins_needed)
    return Layout(rows, (matrix, wins_needed, numbers[end:split], numbers[split:]))


def _instance(text: io.TextIOBase) -> Instance:
    layout = read_layout(text)
    try:
        return Instance(*layout.parts)
    except InstanceError as flaw:
        raise layout.locate(flaw) from None


def _numbers(line: Line) -> Row:
    number, values = line
    for word in values:
        if is_hand(word) and len(values) == 2:
            raise at(number, "this looks like plain rounds, not a match; use `rps-cp rounds`")
        if not is_number(word):
            kind = "is far too large" if word.isdecimal() else "is not a whole number"
            raise at(number, f"{quoted(word)} {kind}")
    return number, list(map(int, values))


def _header(rows: list[Row]) -> tuple[int, int]:
    header = [value for _, values in rows for value in values[:2]]
    if len(header) < 2 or (len(rows) > 1 and len(header) > 2):
        raise at(rows[0][0], "expected 2 numbers, N and K, found 1")
    try:
        check_size(*header)
    except InstanceError as flaw:
        raise at(rows[0][0], flaw) from None
    return header[0], header[1]


def _bounded(rows: Iterator[Row], room: int) -> Iterator[Row]:
    for row in rows:
        if (room := room - len(row[1]) - 1) < 0:
            raise at(row[0], "there are far more numbers than the header calls for")
        yield row


def _check_matrix_rows(rows: list[Row], size: int) -> None:
    """Where the matrix has a line for each row, a slip in one must not shift the others."""
    body = rows[1 : 1 + size]
    if size == 1 or 2 * sum(len(values) == size for _, values in body) < size:
        return
    if len(rows[0][1]) > 2 and len(rows[0][1]) != size:
        raise at(rows[0][0], f"expected 2 numbers, N and K, found {len(rows[0][1])}")
    for row, (number, values) in enumerate(body, 1):
        if len(rows[0][1]) == 2 and len(values) != size:
            raise at(number, f"expected {size} numbers in matrix row {row}, found {len(values)}")


def _first_script_length(rows: list[Row], start: int, wins_needed: int) -> int:
    """Where the hands from number `start` on divide into the two scripts."""
    lengths, position = [], 0
    for _, values in rows:
        position += len(values)
        if position > start:
            lengths.append(min(len(values), position - start))
    if len(lengths) == 2:
        return lengths[0]
    least = script_length(wins_needed)
    if least > JUDGE_SCRIPT:
        expected = f"2 lines of at least {least} hands, a script each"
        raise at(rows[-1][0], f"expected {expected} after the matrix, found {len(lengths)} lines")
    if sum(lengths) != 2 * least:
        expected = f"{2 * least} hands after the matrix ({least} in each script)"
        raise at(rows[-1][0], f"expected {expected}, found {sum(lengths)}")
    return least
