"""Find the instances of the match among the lines of a text.

The lines matter, although the judge's programs ignore them. A file that has lost a number must be
refused at that line, and never be read as another instance.
"""

import io
import re
from collections.abc import Iterator
from itertools import takewhile

from rps_cp.errors import InputError
from rps_cp.formats.input_files import Reader
from rps_cp.formats.lines import (
    END_OF_LABEL,
    Line,
    error_at,
    is_number,
    read_lines,
    require_same_comment,
    stated_answers,
    warn_unchecked,
)
from rps_cp.game.instance import JUDGE_SCRIPT, Instance, InstanceError, check_size, script_length
from rps_cp.messages import Warn, quoted
from rps_cp.result import Verdict

_ANSWERS = {"0": Verdict.NO, "1": Verdict.YES}
_ANSWER_AFTER_A_LABEL = rf"{END_OF_LABEL}\W*([01])\b"
_MOST_PROSE_INSIDE = 12  # lines that label the parts of one instance


class MatchReader(Reader[Instance, Verdict]):
    """Reads instances of the match, whose stated answers are 0 or 1."""

    most_megabytes = 40

    def find(self, text: io.TextIOBase, warn: Warn) -> Iterator[tuple[Instance, Verdict | None]]:
        lines = read_lines(text)
        found = list(_instances(lines))
        if not found:
            return
        starts = [start for start, _, _ in found]
        # If a line such as `ans: 0` is above the first instance, none is about the one before it.
        above = [lines[start - 1] for start in starts if start]
        titles = [line for line in above if line.values_after_label in (["0"], ["1"])]
        if not starts[0] or titles[:1] != above[:1]:
            titles = []
        warn_unchecked(titles, warn)
        unchecked = {line.number for line in titles}
        for (_, end, instance), following in zip(found, [*starts[1:], len(lines)], strict=True):
            after = [line for line in lines[end:following] if line.number not in unchecked]
            yield instance, _stated_answer(lines[end - 1], after, warn)

    def why_no_test(self, lines: list[Line]) -> InputError:
        from rps_cp.formats.rounds import is_round

        if first_round := next((line for line in lines if is_round(line.values)), None):
            hint = "this looks like plain rounds, not a match; use `rps-cp rounds`"
            return error_at(first_round.number, hint)
        if strays := [place for place, line in enumerate(lines) if _is_data(line)]:
            return _damage(lines, strays[:JUDGE_SCRIPT])
        return error_at(
            lines[0].number, "expected 2 numbers, N and K, but no line has only numbers"
        )

    def read_answer(self, lines: list[Line], given: Instance) -> Verdict:
        if [line.values for line in lines] not in ([["0"]], [["1"]]):
            raise InputError("an answer must be just 0 or 1")
        return _ANSWERS[lines[0].values[0]]

    def strict_text(self, path: str) -> str:
        from rps_cp.formats.strict import read_strict_match_text

        return read_strict_match_text(path)


def _instances(lines: list[Line]) -> Iterator[tuple[int, int, Instance]]:
    """Yield each instance with the place of its first line, and that of the line after its last.

    Any data line may begin one. If it does not, it is a stray, and too many in a row are damage.
    """
    place, numbers_in_a_row = 0, 0
    strays: list[int] = []
    while place < len(lines):
        line = lines[place]
        if _is_data(line) or (len(line.values_after_label) == 2 and not line.is_remark):
            try:
                instance, end = _instance_at(lines, place)
            except InputError:
                if _has_whole_matrix(lines, place):
                    raise
            else:
                yield place, end, instance
                place, numbers_in_a_row, strays = end, 0, []
                continue
        # A table in braces is part of a program, and so are the line numbers beside a listing.
        is_line_number = place > 0 and line.values == [_successor(lines[place - 1])]
        if _is_data(line) and "{" not in line.text:
            strays.append(place)
            numbers_in_a_row += 0 if is_line_number else len(line.values)
            if numbers_in_a_row >= JUDGE_SCRIPT:
                raise _damage(lines, strays[-JUDGE_SCRIPT:])
        elif not line.is_remark:
            numbers_in_a_row = 0
        place += 1


def _instance_at(lines: list[Line], start: int) -> tuple[Instance, int]:
    """Return the instance that begins at this place, and the place of the line after it."""
    first, end, passed_over = lines[start], start + 1, list[Line]()
    match = MatchLines(
        first if _is_data(first) else first._replace(values=first.values_after_label)
    )
    while end < len(lines) and not match.is_full and len(passed_over) <= _MOST_PROSE_INSIDE:
        line = lines[end]
        if _is_data(line):
            if match.ends_before(line) or (passed_over and not match.has_place_for(line)):
                break
            require_same_comment(first, line)
            match.add(line)
        elif not line.is_remark:
            passed_over.append(line)
        end += 1
    try:
        instance = match.instance()
    except InputError:
        for line in passed_over[:1]:
            if 2 * sum(map(is_number, line.values)) > len(line.values):
                _numbers_on(line)  # which names the slip that made prose of this line
        raise
    _check_ends(match, lines, start, end)
    return instance, end


def _check_ends(match: "MatchLines", lines: list[Line], start: int, end: int) -> None:
    """Refuse an instance if the data beside it may be its own, or has filled a gap in it."""
    before = [line for line in lines[max(0, start - 1) : start] if _is_data(line)]
    after = list(takewhile(_is_data, lines[end : end + 2]))
    if match.lengths[0] == 1 and (before or after):
        raise error_at(lines[start].number, "expected 2 numbers, N and K, found 1")
    if match.numbers[0] == 1 and before and len(before[0].values) == 2:
        raise error_at(before[0].number, "these numbers are no part of a whole instance")
    if after and match.is_wrapped:
        has_answer = after[0].values in (["0"], ["1"]) and match.lengths[-1] > 1
        begins_next = len(after[0].values) == 2 and len(after) == 2
        if not (match.wraps_evenly() and (has_answer or begins_next)):
            expected = f"expected {2 * JUDGE_SCRIPT} hands after the matrix"
            raise error_at(after[0].number, f"{expected}, but more numbers follow them")


def _has_whole_matrix(lines: list[Line], start: int) -> bool:
    """Return whether N, K and a matrix begin here. However short, these are no stray numbers."""
    header = lines[start].values
    if len(header) != 2 or not is_number(header[0]) or not 1 <= int(header[0]) < JUDGE_SCRIPT:
        return False
    size = int(header[0])
    rows = [line.values for line in lines[start + 1 : start + 1 + size]]
    return size == sum(len(row) == size and row[hand] == "1" for hand, row in enumerate(rows))


def _damage(lines: list[Line], strays: list[int]) -> InputError:
    """Return why the data at these places is no instance, as seen from its likeliest header."""
    rows = [place for place in strays if len(lines[place].values) > 1]
    # A row of the matrix may have two numbers too, but it comes right after another line of data.
    starts = [each for each in rows if len(lines[each].values) == 2 and each - 1 not in rows][-1:]
    starts += [each for each in rows if len(lines[each].values) > 2 * JUDGE_SCRIPT]
    if starts:
        try:
            _instance_at(lines, starts[0])
        except InputError as error:
            return error
    line = lines[(rows or strays)[0]]
    found = f"found {len(line.values)} that are no part of a whole instance"
    return error_at(line.number, f"expected 2 numbers, N and K, {found}")


def _stated_answer(last: Line, after: list[Line], warn: Warn) -> Verdict | None:
    """Return the first answer after an instance. Warn of a line that may state another."""
    stating, doubtful = stated_answers(last, after, "[01]")
    answers = [(line, words[0]) for line, words in stating if words in (["0"], ["1"])]
    if not answers:
        mistyped = [line for line in after[:2] if len(line.values) == 1 and _is_data(line)]
        warn_unchecked(sorted(doubtful + mistyped + [line for line, _ in stating]), warn)
        return None
    (line, word), *others = answers
    below = next((each for each in after if each.number > line.number and each.values), None)
    side_by_side = " ".join(each.text for each, _ in answers if each in (line, below))
    if set(re.findall(_ANSWER_AFTER_A_LABEL, side_by_side)) == {"0", "1"}:
        # Only the words of the labels could tell `got: 0` from `expected: 1`.
        warn(f"line {line.number}: both 0 and 1 are stated here, so neither is checked")
        return None
    if below and below.values == ["0"] and line.values != [word]:
        word = "0"  # the 1 of `Output: 1` above an answer is the number of the sample
    warn_unchecked([line for line, other in others if other != word], warn)
    return _ANSWERS[word]


def _successor(line: Line) -> str | None:
    return str(int(line.text) + 1) if is_number(line.text) else None


def _is_data(line: Line) -> bool:
    """Return whether a line holds only numbers, or is a script with one slip in it."""
    values = line.values
    if "".join(values).isdecimal():
        return True
    slips = len(values) - sum(map(is_number, values))
    is_script = len(values) >= JUDGE_SCRIPT and is_number(values[0])
    return bool(values) and slips <= (1 if is_script else 0)


def _numbers_on(line: Line) -> list[int]:
    """Return the values of a line as numbers, or refuse the first that is not one."""
    for word in dict.fromkeys(line.values):
        if not is_number(word):
            fault = "is far too large" if word.isdecimal() else "is not a whole number"
            raise error_at(line.number, f"{quoted(word)} {fault}")
    return list(map(int, line.values))


class MatchLines:
    """The numbers of one match as they lie on their lines. It grows a line at a time."""

    def __init__(self, first: Line) -> None:
        self.numbers: list[int] = []
        self.line_numbers: list[int] = []
        self.lengths: list[int] = []  # how many numbers each line has
        self._script_lengths: list[int] = []  # the same, counting only those after the matrix
        self.add(first)

    def add(self, line: Line) -> None:
        """Take the next line."""
        before, length = len(self.numbers), len(line.values)
        self.numbers += _numbers_on(line)
        self.line_numbers.append(line.number)
        self.lengths.append(length)
        if before < 2 <= before + length:
            self._check_header()
        if (past_matrix := before + length - self._matrix_end) > 0:
            self._script_lengths.append(min(length, past_matrix))

    @property
    def has_short_scripts(self) -> bool:
        """Whether K is at most 10. Each script then has exactly 20 hands, and may be wrapped."""
        return script_length(self.numbers[1]) == JUDGE_SCRIPT

    @property
    def is_full(self) -> bool:
        """Whether there are as many numbers as the header calls for."""
        if self._script_lengths and self.has_short_scripts:
            return sum(self._script_lengths) >= 2 * JUDGE_SCRIPT
        return len(self._script_lengths) >= 2

    @property
    def is_wrapped(self) -> bool:
        """Whether a script is spread over several lines."""
        return self._script_lengths != [JUDGE_SCRIPT] * 2 and (
            self.has_short_scripts and len(self._script_lengths) > 1
        )

    def wraps_evenly(self, *further: int) -> bool:
        """Return whether the scripts, with `further` lines of these lengths, wrap at one width."""
        lengths = [*self.lengths[-len(self._script_lengths) :], *further]
        half = len(lengths) // 2
        is_filled = len(set(lengths[:-1])) == 1 and lengths[-1] <= lengths[0]
        return len(lengths) > 2 and (is_filled or lengths[:half] == lengths[half:])

    def ends_before(self, line: Line) -> bool:
        """Return whether this line is an answer or the next header, and not more hands.

        It is asked while the scripts are not full. Taking such a line for hands would hide that
        a script has lost one.
        """
        lengths, length = self._script_lengths, len(line.values)
        has_both_scripts = len(lengths) == 2 and min(lengths) > JUDGE_SCRIPT // 2
        lacks_one_hand = length == 1 and sum(lengths) == 2 * JUDGE_SCRIPT - 1
        may_follow_a_match = length == 2 or line.values in (["0"], ["1"])
        is_suspect = lacks_one_hand or (has_both_scripts and may_follow_a_match)
        return is_suspect and not self.wraps_evenly(length)

    def has_place_for(self, line: Line) -> bool:
        """Return whether this line is as long as the next row or script. Prose may precede that."""
        if len(self.numbers) < self._matrix_end:
            return len(self.numbers) >= 2 and len(line.values) == self.numbers[0]
        return len(line.values) >= JUDGE_SCRIPT

    def instance(self) -> Instance:
        """Return the validated instance, or raise an error that names a line."""
        try:
            return Instance(*self.parts())
        except InstanceError as fault:
            raise self.locate(fault) from None

    def parts(self) -> tuple[list[list[int]], int, list[int], list[int]]:
        """Divide the numbers into the matrix, K and the two scripts, without validating these."""
        self._check_header()
        self._check_matrix_rows()
        numbers, size, end = self.numbers, self.numbers[0], self._matrix_end
        if len(numbers) < end:
            message = f"expected {size**2} numbers in the matrix, found {len(numbers) - 2}"
            raise error_at(self.line_numbers[-1], message)
        matrix = [numbers[start : start + size] for start in range(2, end, size)]
        middle = end + self._first_script_length()
        return matrix, numbers[1], numbers[end:middle], numbers[middle:]

    def locate(self, fault: InstanceError) -> InputError:
        """Return the fault as an error that names the line on which it is."""
        numbers_so_far = 0
        for line_number, length in zip(self.line_numbers, self.lengths, strict=True):
            numbers_so_far += length
            if numbers_so_far > fault.numbers_before:
                return error_at(line_number, fault)
        return error_at(self.line_numbers[-1], fault)

    @property
    def _matrix_end(self) -> int:
        return 2 + self.numbers[0] ** 2

    def _check_header(self) -> None:
        if self.lengths[0] == 1 and self.lengths[1:2] != [1]:
            raise error_at(self.line_numbers[0], "expected 2 numbers, N and K, found 1")
        try:
            check_size(*self.numbers[:2])
        except InstanceError as fault:
            raise error_at(self.line_numbers[0], fault) from None

    def _check_matrix_rows(self) -> None:
        """Where the matrix has a line for each row, a slip in one must not shift the others."""
        size = self.numbers[0]
        header, *rows = self.lengths[: 1 + size]
        if size == 1 or 2 * rows.count(size) < size:
            return
        if header > 2 and header != size:
            raise error_at(self.line_numbers[0], f"expected 2 numbers, N and K, found {header}")
        for row, length in enumerate(rows, 1):
            if header == 2 and length != size:
                message = f"expected {size} numbers in matrix row {row}, found {length}"
                raise error_at(self.line_numbers[row], message)

    def _first_script_length(self) -> int:
        lengths, last_line = self._script_lengths, self.line_numbers[-1]
        if len(lengths) == 2:
            return lengths[0]
        least = script_length(self.numbers[1])
        if not self.has_short_scripts:
            expected = f"2 lines of at least {least} hands, a script each"
            found = f"{len(lengths)} lines"
            raise error_at(last_line, f"expected {expected} after the matrix, found {found}")
        if sum(lengths) != 2 * least:
            expected = f"{2 * least} hands after the matrix ({least} in each script)"
            raise error_at(last_line, f"expected {expected}, found {sum(lengths)}")
        return least
