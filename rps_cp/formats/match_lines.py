"""Find the instances of the match among the lines of a text.

Any data line may begin one. If it does not, it is a stray, and too many strays in a row are damage.
"""

import io
import re

from rps_cp.errors import InputError
from rps_cp.formats.hands import is_round
from rps_cp.formats.input_files import FoundTest, Reader
from rps_cp.formats.lines import (
    Line,
    are_mostly_numbers,
    are_numbers,
    error_at,
    is_number,
    read_lines,
)
from rps_cp.formats.match_layout import END, instance_at
from rps_cp.game.instance import JUDGE_SCRIPT, Instance
from rps_cp.result import Verdict

_ANSWERS = {"0": Verdict.NO, "1": Verdict.YES}


class MatchReader(Reader[Instance, Verdict]):
    """Reads instances of the match, whose stated answers are 0 or 1."""

    most_megabytes = 40
    answer_word = "[01]"

    def find(self, text: io.TextIOBase) -> tuple[list[FoundTest[Instance]], list[Line]]:
        lines = [*read_lines(text), END]
        found, taken, strays = [], list[Line](), list[int]()
        place = numbers_in_a_row = 0
        while place < len(lines):
            line = lines[place]
            is_listed = strays[-1:] == [place - 1] and _continues_listing(lines[place - 1], line)
            if not is_listed and (whole := _instance_if_any(lines, place)):
                instance, own_lines, place = whole
                found.append(FoundTest(instance, own_lines[0], own_lines[-1]))
                taken += own_lines
                strays, numbers_in_a_row = [], 0
                continue
            if _is_data(line):
                strays.append(place)
                numbers_in_a_row += 0 if is_listed or "{" in line.text else len(line.values)
                if numbers_in_a_row >= JUDGE_SCRIPT:
                    raise _damage(lines, strays)
            elif not line.is_aside:
                numbers_in_a_row = 0
            place += 1
        numbers = {line.number for line in taken}
        others = [line for line in lines[:-1] if line.is_aside or line.number not in numbers]
        return found, others + [label for line in taken for label in line.label_alone()]

    def why_no_test(self, lines: list[Line]) -> InputError:
        if first_round := next((line for line in lines if is_round(line.values)), None):
            hint = "this looks like plain rounds, not a match; use `rps-cp rounds`"
            return error_at(first_round.number, hint)
        strays = [place for place, line in enumerate(lines) if are_mostly_numbers(line.values)]
        if not strays:
            message = "expected 2 numbers, N and K, but no line has only numbers"
            return error_at(lines[0].number, message)
        # The longest line of numbers, outside any table in braces, is likeliest part of a test.
        last = max(strays, key=lambda at: ("{" not in lines[at].text, len(lines[at].values)))
        return _damage([*lines, END], strays[: strays.index(last) + 1])

    def choose_answer(self, stated: list[Line | None], given: Instance) -> list[Line]:
        answers = [line if line and len(line.values) == 1 else None for line in stated]
        first = next((place for place, line in enumerate(answers) if line), 0)
        pair = [line for line in answers[first : first + 2] if line]
        side_by_side = " ".join(line.text for line in pair)
        if set(re.findall(r"[:=>][^\w:=>]*([01])\b", side_by_side)) == {"0", "1"}:
            return []  # only the words of the labels could tell `got: 0` from `expected: 1`
        if [bool(line.label) for line in pair] == [True, False] and pair[0].values == ["1"]:
            return pair[1:]  # the 1 of `Output: 1` above an answer is the number of the sample
        return pair[:1]

    def read_answer(self, lines: list[Line], given: Instance) -> Verdict:
        if [line.values for line in lines] not in ([["0"]], [["1"]]):
            raise InputError("an answer must be just 0 or 1")
        return _ANSWERS[lines[0].values[0]]


def _instance_if_any(lines: list[Line], start: int) -> tuple[Instance, list[Line], int] | None:
    """Return what `instance_at` does, if anything. Once it has a matrix, it has to be whole."""
    if not lines[start].values or not are_numbers(lines[start].without_label().values):
        return None
    try:
        return instance_at(lines, start)
    except InputError:
        if _has_whole_matrix(lines, start):
            raise
        return None


def _has_whole_matrix(lines: list[Line], start: int) -> bool:
    """Return whether N, K and a matrix begin here. However short, these are no stray numbers."""
    header = lines[start].values
    if len(header) != 2 or not is_number(header[0]) or not 1 <= int(header[0]) < JUDGE_SCRIPT:
        return False
    size = int(header[0])
    rows = [line.values for line in lines[start + 1 : start + 2 + 2 * size] if not line.is_aside]
    diagonal = [row[hand] for hand, row in enumerate(rows[:size]) if len(row) == size]
    return diagonal == ["1"] * size


def _damage(lines: list[Line], strays: list[int]) -> InputError:
    """Return why the data at these places is no instance, as seen from its likeliest header."""
    rows = [place for place in strays[-JUDGE_SCRIPT:] if len(lines[place].values) > 1]
    # A row of the matrix may have two numbers too, but it comes right after another line of data.
    headers = [place for place in rows if len(lines[place].values) == 2 and place - 1 not in rows]
    place = (headers[-1:] or rows or strays)[0]
    try:
        instance_at(lines, place)
    except InputError as error:
        return error
    return error_at(lines[place].number, "these numbers are no part of a whole instance")


def _continues_listing(above: Line, line: Line) -> bool:
    """Return whether two lines are rows of a table in braces, or the line numbers of a program.

    No instance is looked for inside either, which keeps the time linear.
    """
    counts_on = is_number(above.text) and line.values == [str(int(above.text) + 1)]
    return counts_on or ("{" in above.text and "{" in line.text)


def _is_data(line: Line) -> bool:
    """Return whether a line holds only numbers, or is a script with a slip in it."""
    values = line.values
    is_script = len(values) >= JUDGE_SCRIPT and is_number(values[0])
    return are_numbers(values) or (is_script and are_mostly_numbers(values))
