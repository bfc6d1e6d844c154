"""Read a FILE argument, for both problems: a text or JSON with tests, or a folder."""

import io
import os
import re
from abc import ABC, abstractmethod
from typing import Generic, NamedTuple, TypeVar

from rps_cp.errors import InputError
from rps_cp.files.folders import InputFile, expand_folders
from rps_cp.files.reading import OnBadFile, decode, first_characters, open_input, refuse
from rps_cp.formats.account import abridged, account
from rps_cp.formats.answers import answer_words, gaps_after, statements
from rps_cp.formats.hands import holds_a_hand
from rps_cp.formats.lines import Line, are_numbers, error_at, read_lines, read_text
from rps_cp.formats.strict import Validator, validated_text
from rps_cp.game.instance import JUDGE_SCRIPT
from rps_cp.messages import Warn

Given = TypeVar("Given")
"""One input of a problem."""

Stated = TypeVar("Stated")
"""The answer that is stated for one input."""

_MOST_TESTS = 10_000
_LONGEST_JSON = 4_000_000
_JSON_OPENING = r'[\ufeff\s]*(\[\s*)?\{\s*("|\}|$)'
_EMPTY_TEST = "the test is empty, and is passed over"


class FoundTest(NamedTuple, Generic[Given]):
    """An input, with its first line and its last. Only rounds can lack a count."""

    given: Given
    first: Line
    last: Line
    has_count: bool = True


class NamedTest(NamedTuple, Generic[Given, Stated]):
    """An input as it was read, with the answer that is stated for it, if any.

    Its name is that of its file, with "case 2" or the like added if the file holds several.
    """

    name: str
    instance: Given
    answer: Stated | None = None


class Reader(ABC, Generic[Given, Stated]):
    """Reads the tests of one problem. A subclass says how they are found in a text."""

    most_megabytes: int  # of a file, which ends an endless input
    answer_word: str  # a regular expression for one word of an answer, in lower case

    def __init__(self, validator: Validator) -> None:
        self._validator = validator

    @abstractmethod
    def find(self, text: io.TextIOBase) -> tuple[list[FoundTest[Given]], list[Line]]:
        """Return the inputs in a text and all its other lines. Refuse an input that is damaged."""

    @abstractmethod
    def why_no_test(self, lines: list[Line]) -> InputError:
        """Return the error for a text that is not blank, and in which nothing was found."""

    @abstractmethod
    def choose_answer(self, stated: list[Line | None], given: Given) -> list[Line]:
        """Return those of the `statements` after an input that make up its answer."""

    @abstractmethod
    def read_answer(self, lines: list[Line], given: Given) -> Stated:
        """Read lines whose values should be an answer to `given` and nothing else."""

    def holds_values(self, line: Line) -> bool:
        """Return whether the user has to be told if this line is passed over."""
        return (
            line.is_largely_numbers
            or line.number_count >= JUDGE_SCRIPT
            or are_numbers(line.without_label().values)
            or holds_a_hand(line.text)
            or bool(answer_words(line, self.answer_word))
        )

    def read_path(
        self,
        path: str,
        strict: bool = False,
        warn: Warn | None = None,
        on_bad_file: OnBadFile = refuse,
    ) -> list[NamedTest[Given, Stated]]:
        """Return all the tests in a file, in standard input for "-", or under a folder."""
        if path == "-" or not os.path.isdir(path):
            return self.read_file(InputFile(path), strict, warn)
        tests, empty_files = [], []
        files = expand_folders([path], on_bad_file=on_bad_file)
        for file in files:
            try:
                found = self.read_file(file, strict, warn, may_be_empty=True)
            except InputError as error:
                on_bad_file(error)
                continue
            tests += found
            if not found:
                empty_files.append(file.path)
        if len(empty_files) == len(files):
            raise InputError(f"{empty_files[0]}: the input is empty")
        if warn:
            for empty_file in empty_files:
                warn(f"{empty_file}: {_EMPTY_TEST}")
        return tests

    def read_file(
        self,
        file: InputFile,
        strict: bool = False,
        warn: Warn | None = None,
        may_be_empty: bool = False,
    ) -> list[NamedTest[Given, Stated]]:
        """Return the tests in one file, and give `warn` the account of it, unless it is plain.

        If `strict`, accept only what the judge could give.
        """
        path, most = file.path, self.most_megabytes
        with open_input(path) as stream:
            text = validated_text(stream, self._validator) if strict else decode(stream, most)
            tests, remark = self._tests_in(text, is_answered=bool(file.answer_paths))
            if not tests and not may_be_empty:
                raise InputError("the input is empty")
        tests = self._with_answer_files(tests, file)
        if warn and remark:
            warn(f"{'standard input' if path == '-' else path}: {remark}")
        if len(tests) == 1:
            return [tests[0]._replace(name=path)]
        prefix = "" if path == "-" else f"{path} "
        return [test._replace(name=prefix + test.name) for test in tests]

    def parse_one(self, text: str) -> Given:
        """Return the input in a text that should hold exactly one."""
        return self._only_test_in(text)[0].instance

    def _only_test_in(
        self, text: str, is_answered: bool = False
    ) -> tuple[NamedTest[Given, Stated], str]:
        tests, remark = self._tests_in(io.StringIO(text, newline=None), is_answered)
        if len(tests) != 1:
            several = f"the text holds {len(tests)} inputs, but must hold one"
            raise InputError(several if tests else "the input is empty")
        return tests[0], remark

    def _tests_in(
        self, text: io.TextIOBase, is_answered: bool
    ) -> tuple[list[NamedTest[Given, Stated]], str]:
        """Return the tests in a text, which are none only if it is blank, and the account of it."""
        if re.match(_JSON_OPENING, first_characters(text)):
            return self._tests_in_json(text)
        found, others = self.find(text)
        if not found:  # A # comment may be a line that was taken out of a test, so these come last.
            text.seek(0)
            in_comments = re.sub(r"(?m)^[\ufeff \t]*#(?!#)", "//", read_text(text))
            has_only_comments = not any(line.values for line in others)
            found, others = self.find(io.StringIO(in_comments))
            if not found:
                lines = [line for line in others if line.values]
                if has_only_comments and not any(map(self.holds_values, lines)):
                    return [], ""
                if entry := next((line for line in lines if '"input":' in line.text), None):
                    raise error_at(entry.number, "JSON is read only if nothing stands around it")
                raise self.why_no_test(lines or others)
        if len(found) > _MOST_TESTS:
            raise InputError(f"more than {_MOST_TESTS:,} instances")
        others.sort(key=lambda line: (line.number, line.is_aside))
        return self._with_stated_answers(found, others, is_answered)

    def _with_stated_answers(
        self, found: list[FoundTest[Given]], others: list[Line], is_answered: bool
    ) -> tuple[list[NamedTest[Given, Stated]], str]:
        """Take each test's answer from the gap after it, and account for the lines that are left.

        If `is_answered`, an answer will come from elsewhere, so none is reported as missing.
        """
        spans = [(test.first.number, test.last.number) for test in found]
        tests, answer_lines = list[NamedTest[Given, Stated]](), list[Line]()
        for test, gap in zip(found, gaps_after(spans, others, self.answer_word), strict=True):
            lines = self.choose_answer(statements(test.last, gap, self.answer_word), test.given)
            answer = self.read_answer(lines, test.given) if lines else None
            tests.append(NamedTest(f"case {len(tests) + 1}", test.given, answer))
            answer_lines += lines
        used = {(line.number, line.text) for line in answer_lines}
        left = [line for line in others if (line.number, line.text) not in used]
        # What looks like the label of an answer may be the remains of a test.
        labels = [Line(line.number, label, []) for line in answer_lines if (label := line.label)]
        left += filter(self.holds_values, labels)
        if not left and len({test.has_count for test in found}) == 1:
            return tests, ""
        unanswered = [number for number, test in enumerate(tests, 1) if test.answer is None]
        return tests, account(
            spans,
            uncounted=[number for number, test in enumerate(found, 1) if not test.has_count],
            answer_lines=[line.number for line in answer_lines],
            unanswered=[] if is_answered else unanswered,
            passed_over=[line.number for line in left if self.holds_values(line)],
        )

    def _tests_in_json(self, text: io.TextIOBase) -> tuple[list[NamedTest[Given, Stated]], str]:
        """Read the `tests` that Competitive Companion sends and CPH saves."""
        from rps_cp.files.bounded_json import read_json

        content = read_json(text, _LONGEST_JSON)
        entries = content.get("tests") if isinstance(content, dict) else content
        if isinstance(content, dict) and content.get("format") == "rps-cp-certificate":
            raise InputError("this is a proof, and no instance; use `rps-cp verify FILE PROOF`")
        if not isinstance(entries, list) or not 1 <= len(entries) <= _MOST_TESTS:
            expected = f'a list of "tests", as from Competitive Companion, up to {_MOST_TESTS:,}'
            raise InputError(f"expected JSON with {expected}")
        tests, remarks = [], []
        for number, entry in enumerate(entries, 1):
            try:
                test, remark = self._test_in_entry(entry)
            except InputError as error:
                raise InputError(f"case {number}: {error}") from None
            tests += [test._replace(name=f"case {number}")] if test else []
            remarks += [f"case {number}: {remark}"] if remark else []
        return tests, "; ".join(abridged(remarks))

    def _test_in_entry(self, entry: object) -> tuple[NamedTest[Given, Stated] | None, str]:
        if not isinstance(entry, dict) or not isinstance(entry.get("input"), str):
            raise InputError('expected an object with the input as text under "input"')
        output = "" if entry.get("output") is None else str(entry["output"])
        lines = read_lines(io.StringIO(output, newline=None))
        if not lines and not entry["input"].strip():
            return None, _EMPTY_TEST
        test, remark = self._only_test_in(entry["input"], is_answered=bool(lines))
        if lines:
            return self._with_answer(test, lines, "the input"), remark
        has_other_keys = test.answer is None and entry.keys() - {"id", "input", "output"}
        return test, remark or ('no stated answer under "output"' if has_other_keys else "")

    def _with_answer_files(
        self, tests: list[NamedTest[Given, Stated]], file: InputFile
    ) -> list[NamedTest[Given, Stated]]:
        source = file.path  # of the answer so far
        for answer_path in file.answer_paths:
            with open_input(answer_path) as stream:
                lines = read_lines(decode(stream, self.most_megabytes))
                if len(tests) > 1:
                    advice = "so put each answer after its instance"
                    raise InputError(f"{file.path} holds several instances, {advice}")
                if not tests and any(line.values for line in lines):
                    raise InputError(f"it states an answer, but {file.path} is empty")
                tests = [self._with_answer(test, lines, source) for test in tests]
                source = answer_path
        return tests

    def _with_answer(
        self, test: NamedTest[Given, Stated], lines: list[Line], source: str
    ) -> NamedTest[Given, Stated]:
        """Give a test the answer in these lines. One that it has from `source` has to agree."""
        answer = self.read_answer([line for line in lines if line.values], test.instance)
        if test.answer not in (None, answer):
            raise InputError(f"the answers differ: {source} states another answer")
        return test._replace(answer=answer)
