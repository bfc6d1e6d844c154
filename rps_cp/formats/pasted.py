"""Several tests in one text, as contestants paste and keep them. This serves both problems.

A test is an input with the answer that is stated for it, if any. This file knows what lies between
the tests: titles, notes and the statement of a page. A `ProblemFormat` reads the tests themselves.
"""

import io
import re
from collections.abc import Callable, Iterator
from typing import Generic

from rps_cp.errors import InputError
from rps_cp.files.reading import first_characters
from rps_cp.formats import titles
from rps_cp.formats.lines import MOST_TITLE_LINES, Line, Warn, error_at, is_number
from rps_cp.formats.pasted_lines import PastedLines
from rps_cp.formats.problem_format import Given, ProblemFormat, Stated
from rps_cp.messages import quoted

_LONGEST_JSON = 4_000_000
_JSON_OPENING = r'[\ufeff\s]*(\[\s*)?\{\s*("|\}|$)'
_MOST_LINES_OF_TEXT = 1000
_EMPTY_TEST = "the test is empty, and is passed over"


def read_pasted(
    text: io.TextIOWrapper, problem: ProblemFormat[Given, Stated], warn: Warn
) -> Iterator[tuple[int, Given, Stated | None]]:
    """Yield the number, the input and the stated answer of each test in a text."""
    opening = first_characters(text)
    if (given := problem.read_if_plain(text)) is not None:
        yield 1, given, None
    elif "{" in opening and re.match(_JSON_OPENING, opening):
        yield from _read_json_tests(text, problem, warn)
    else:
        yield from _PastedReader(text, problem, warn).tests()


class _PastedReader(Generic[Given, Stated]):
    """Reads a text from top to bottom."""

    def __init__(
        self, text: io.TextIOBase, problem: ProblemFormat[Given, Stated], warn: Warn
    ) -> None:
        self._lines, self._problem, self._warn = PastedLines(text), problem, warn
        # If a title such as `ans: 0` is above the first input, none is about the input before it.
        self._has_answers_above_inputs = False

    def tests(self) -> Iterator[tuple[int, Given, Stated | None]]:
        """Yield the number, the input and the stated answer of each test."""
        lines, number = self._lines, 0
        while self._skip_empty_tests():
            number += 1
            title = self._skip_titles(is_first=number == 1)
            with lines.one_input():
                given = self._problem.take_input(lines, title)
            answer = self._take_answer(given)
            yield number, given, answer
            # Markdown's `## Hint` is a comment here, so text after an answer needs no title.
            if answer is not None or titles.is_note_title(lines.line):
                self._skip_text(until=self._is_title_in_test)

    def _skip_empty_tests(self) -> bool:
        """Pass over pairs of titles with nothing under them, and return whether a line is left."""
        lines = self._lines
        while (
            titles.is_input_title(lines.line)
            and titles.is_output_title(lines.peek(1))
            and not titles.answer_on_title_line(lines.peek(1))
            and (not lines.peek(2) or titles.is_input_title(lines.peek(2)))
        ):
            self._warn(f"line {lines.take().number}: {_EMPTY_TEST}")
            lines.take()
        return lines.line is not None

    def _skip_titles(self, is_first: bool) -> Line | None:
        """Pass over a title, and return its last line. Text is a title only if an input follows."""
        lines, problem = self._lines, self._problem
        first, title = lines.line, None
        for _ in range(MOST_TITLE_LINES):
            if lines.line and problem.may_be_title(lines.line.values):
                title = lines.take()
                if self._answer_on(title):
                    self._has_answers_above_inputs |= is_first
                    self._warn(f"line {title.number}: an answer above its input is not checked")
        if lines.line and not problem.may_be_title(lines.line.values):
            if problem.is_data(lines.line.values) or not is_first:
                return title
            first = lines.line
        if not is_first or not (title := self._skip_statement()):
            assert first
            problem.refuse(first)
        return title

    def _skip_statement(self) -> Line | None:
        """Pass over a page's statement, and return the title of its first sample, if it has one."""

        def is_title_of_sample(line: Line) -> bool:
            following = self._lines.peek(1) if titles.is_input_title(line) else None
            return bool(following and self._problem.is_data(following.values))

        def ends_statement(line: Line) -> bool:
            # An answer shows that the text above it was a damaged sample, and no statement.
            has_answer = titles.is_output_title(line) and self._is_at_title_above_answer()
            return has_answer or bool(self._answer_on(line)) or is_title_of_sample(line)

        self._skip_text(until=ends_statement, may_hold_data=True)
        line = self._lines.line
        return self._lines.take() if line and is_title_of_sample(line) else None

    def _skip_text(self, until: Callable[[Line], bool], may_hold_data: bool = False) -> None:
        """Pass over sentences, but never over an input. Under a title, a note may hold data."""
        for _ in range(_MOST_LINES_OF_TEXT):
            if not (line := self._lines.line) or until(line):
                return
            may_hold_data |= titles.is_note_title(line)
            if self._problem.is_data(line.values) and (not may_hold_data or self._is_at_input()):
                return
            self._lines.take()

    def _is_at_input(self) -> bool:
        """Return whether more data begins here than a note would quote."""
        data: list[Line] = []
        while (line := self._lines.peek(len(data))) and self._problem.is_data(line.values):
            data.append(line)
            if self._problem.is_too_much_for_a_note(data):
                return True
        return False

    def _take_answer(self, given: Given) -> Stated | None:
        """Read the answer that follows an input, if one does."""
        lines, problem = self._lines, self._problem
        if not (line := lines.line):
            return None
        if titles.announces_answer(line) or not problem.begins_answer(line.values):
            if self._is_at_title_above_answer():
                lines.take()
            elif answer := self._answer_on(line):
                if self._has_answers_above_inputs:
                    return None
                lines.replace(answer)
            elif titles.announces_answer(line) and not titles.is_note_title(line):
                title = quoted(" ".join(line.values))
                expected = f"expected {problem.answer_words} on the line after {title}"
                raise error_at(line.number, f"{expected}, or after a colon on the same line")
            else:
                return None
        return problem.take_answer(lines, given)

    def _is_at_title_above_answer(self) -> bool:
        """Return whether the next line is a title, and an answer begins on the line after it.

        The title need not be a known one. That serves other languages, and also a short Chinese
        page that was decoded as Korean.
        """
        title = self._lines.line
        assert title
        if not self._problem.may_be_title(title.values) and not titles.announces_answer(title):
            return False
        answer = self._lines.peek(1)
        if not answer or not self._problem.begins_answer(answer.values):
            return False
        if (on_title_line := self._answer_on(title)) and not _is_lone_number(on_title_line):
            return False  # the answer begins on the title's line, and goes on below it
        if titles.announces_answer(title):
            return True
        is_wrapped_input = _is_lone_number(answer) and _is_lone_number(self._lines.peek(2))
        return not titles.is_known_title(title) and not is_wrapped_input

    def _answer_on(self, title: Line) -> Line | None:
        answer = titles.answer_on_title_line(title)
        return answer if answer and self._problem.begins_answer(answer.values) else None

    def _is_title_in_test(self, line: Line) -> bool:
        has_answer = bool(self._answer_on(line))
        return has_answer or titles.is_input_title(line) or titles.is_output_title(line)


def _is_lone_number(line: Line | None) -> bool:
    return bool(line and len(line.values) == 1 and is_number(line.values[0]))


def _read_json_tests(
    text: io.TextIOBase, problem: ProblemFormat[Given, Stated], warn: Warn
) -> Iterator[tuple[int, Given, Stated | None]]:
    """Read the `tests` that Competitive Companion sends and CPH saves."""
    from rps_cp.files.bounded_json import read_json

    content = read_json(text, _LONGEST_JSON)
    tests = content.get("tests") if isinstance(content, dict) else content
    if not isinstance(tests, list) or not tests:
        raise InputError('expected JSON with a list of "tests", as from Competitive Companion')
    for number, test in enumerate(tests, 1):
        try:
            if not isinstance(test, dict) or not isinstance(test.get("input"), str):
                raise InputError('expected an object with the input as text under "input"')
            output = "" if test.get("output") is None else str(test["output"]).strip()
            if not test["input"].strip() and not output:
                warn(f"case {number}: {_EMPTY_TEST}")
                continue
            given = problem.parse(test["input"])
            answer = (
                problem.read_answer(io.StringIO(output, newline=None), given) if output else None
            )
        except InputError as error:
            raise InputError(f"case {number}: {error}") from None
        yield number, given, answer
