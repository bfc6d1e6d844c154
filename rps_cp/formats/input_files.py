"""What a FILE argument may be, for both problems: a text or JSON with tests, or a folder."""

import io
import os
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import Generic, NamedTuple, TypeVar

from rps_cp.errors import InputError
from rps_cp.files.reading import OnBadFile, decode, first_characters, open_input, refuse
from rps_cp.formats.lines import Line, read_lines, read_text
from rps_cp.messages import Warn

Given = TypeVar("Given")
"""One input of a problem."""

Stated = TypeVar("Stated")
"""The answer that is stated for one input."""

_MOST_TESTS = 10_000
_LONGEST_JSON = 4_000_000
_JSON_OPENING = r'[\ufeff\s]*(\[\s*)?\{\s*("|\}|$)'
_ANSWER_ENDINGS = (".out", ".ans", ".OUT", ".ANS", ".Out", ".Ans")
_EMPTY_TEST = "the test is empty, and is passed over"


class InputFile(NamedTuple):
    """A file to read, and the files beside it that hold its answer, if that is to be read too."""

    path: str
    answer_paths: tuple[str, ...] = ()


class NamedTest(NamedTuple, Generic[Given, Stated]):
    """An input as it was read, with the answer that is stated for it, if any.

    Its name is that of its file, with "case 2" or the like added if the file holds several.
    """

    name: str
    instance: Given
    answer: Stated | None = None


class Reader(ABC, Generic[Given, Stated]):
    """Reads the tests of one problem. A subclass says how they are found in a text.

    Attributes:
        most_megabytes: The size of the largest file that is read, which ends an endless input.
    """

    most_megabytes: int

    @abstractmethod
    def find(self, text: io.TextIOBase, warn: Warn) -> Iterator[tuple[Given, Stated | None]]:
        """Yield each input in a text with its stated answer, and refuse one that is damaged."""

    @abstractmethod
    def why_no_test(self, lines: list[Line]) -> InputError:
        """Return the error for a text that is not blank, and in which nothing was found."""

    @abstractmethod
    def read_answer(self, lines: list[Line], given: Given) -> Stated:
        """Read lines that should hold an answer to `given` and nothing else."""

    @abstractmethod
    def strict_text(self, path: str) -> str:
        """Return the text of a file that should be exactly as the judge could give it."""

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
        """Return the tests in one file. If `strict`, accept only what the judge could give."""
        path = file.path
        warnings: list[str] = []  # held back, so that a file that is refused gets only its error
        if strict:
            tests = [NamedTest[Given, Stated](path, self.parse_one(self.strict_text(path)))]
        else:
            with open_input(path) as stream:
                tests = self._tests_in(decode(stream, self.most_megabytes), warnings.append)
                if not tests and not may_be_empty:
                    raise InputError("the input is empty")
        if file.answer_paths:
            tests = self._with_answer_files(tests, file)
        if warn:
            for warning in warnings:
                warn(f"{'standard input' if path == '-' else path}: {warning}")
        if len(tests) == 1:
            return [tests[0]._replace(name=path)]
        prefix = "" if path == "-" else f"{path} "
        return [test._replace(name=prefix + test.name) for test in tests]

    def parse_one(self, text: str) -> Given:
        """Return the input in a text that should hold exactly one."""
        tests = self._tests_in(io.StringIO(text, newline=None), warn=lambda _: None)
        if len(tests) != 1:
            several = f"the text holds {len(tests)} inputs, but must hold one"
            raise InputError(several if tests else "the input is empty")
        return tests[0].instance

    def _tests_in(self, text: io.TextIOBase, warn: Warn) -> list[NamedTest[Given, Stated]]:
        """Return the tests in a text, which are none only if it is blank."""
        opening = first_characters(text)
        if "{" in opening and re.match(_JSON_OPENING, opening):
            return list(self._tests_in_json(text, warn))
        if tests := self._numbered(text, warn):
            return tests
        # A # comment may be a line that was taken out of a test, so these come last.
        text.seek(0)
        in_comments = re.sub(r"(?m)^[\ufeff \t]*#(?!#)", "//", read_text(text))
        if tests := self._numbered(io.StringIO(in_comments), warn):
            return tests
        text.seek(0)
        if lines := [line for line in read_lines(text) if line.values]:
            raise self.why_no_test(lines)
        return []

    def _numbered(self, text: io.TextIOBase, warn: Warn) -> list[NamedTest[Given, Stated]]:
        tests = []
        for number, (given, answer) in enumerate(self.find(text, warn), 1):
            if number > _MOST_TESTS:
                raise InputError(f"more than {_MOST_TESTS:,} instances")
            tests.append(NamedTest(f"case {number}", given, answer))
        return tests

    def _tests_in_json(self, text: io.TextIOBase, warn: Warn) -> Iterator[NamedTest[Given, Stated]]:
        """Read the `tests` that Competitive Companion sends and CPH saves."""
        from rps_cp.files.bounded_json import read_json

        content = read_json(text, _LONGEST_JSON)
        tests = content.get("tests") if isinstance(content, dict) else content
        if isinstance(content, dict) and content.get("format") == "rps-cp-certificate":
            raise InputError("this is a proof, and no instance; use `rps-cp verify FILE PROOF`")
        if not isinstance(tests, list) or not 1 <= len(tests) <= _MOST_TESTS:
            expected = f'a list of "tests", as from Competitive Companion, up to {_MOST_TESTS:,}'
            raise InputError(f"expected JSON with {expected}")
        for number, test in enumerate(tests, 1):
            name = f"case {number}"
            try:
                if not isinstance(test, dict) or not isinstance(test.get("input"), str):
                    raise InputError('expected an object with the input as text under "input"')
                output = "" if test.get("output") is None else str(test["output"])
                lines = read_lines(io.StringIO(output, newline=None))
                if lines or test["input"].strip():
                    given = self.parse_one(test["input"])
                    yield NamedTest(name, given, self.read_answer(lines, given) if lines else None)
                else:
                    warn(f"{name}: {_EMPTY_TEST}")
            except InputError as error:
                raise InputError(f"{name}: {error}") from None

    def _with_answer_files(
        self, tests: list[NamedTest[Given, Stated]], file: InputFile
    ) -> list[NamedTest[Given, Stated]]:
        source = file.path  # of the answer so far
        for answer_path in file.answer_paths:
            with open_input(answer_path) as stream:
                lines = read_lines(decode(stream, self.most_megabytes))
                lines = [line for line in lines if line.values]
                if len(tests) > 1:
                    advice = "so put each answer after its instance"
                    raise InputError(f"{file.path} holds several instances, {advice}")
                if tests:
                    answer = self.read_answer(lines, tests[0].instance)
                    if tests[0].answer not in (None, answer):
                        raise InputError(f"the answers differ: {source} states another answer")
                    tests, source = [tests[0]._replace(answer=answer)], answer_path
                elif lines:
                    raise InputError(f"it states an answer, but {file.path} is empty")
        return tests


def expand_folders(
    paths: Iterable[str], always_with_answers: bool = False, on_bad_file: OnBadFile = refuse
) -> list[InputFile]:
    """Replace each folder by the .in files under it, each with the answer files that it has.

    A file that is named outright only gets answer files if `always_with_answers` is set, since
    the a.out beside a contestant's a.in is usually a compiled program.
    """
    files = []
    for path in paths:
        if path != "-" and os.path.isdir(path):
            found = _files_under(path, on_bad_file)
            files += [InputFile(each, _answer_paths(each)) for each in found]
        else:
            files.append(InputFile(path, _answer_paths(path) if always_with_answers else ()))
    return files


def _files_under(folder: str, on_bad_file: OnBadFile) -> list[str]:
    """Return the .in files at any depth and in any letter case, with 2.in before 10.in."""

    def report(error: OSError) -> None:
        unreadable = InputError(f"{error.filename}: cannot read this folder: {error.strerror}")
        (refuse if error.filename == folder else on_bad_file)(unreadable)

    def with_padded_numbers(path: str) -> str:
        return re.sub(r"\d+", lambda digits: digits[0].zfill(20), path)

    paths = [
        os.path.join(parent, name)
        for parent, _, names in os.walk(folder, onerror=report)
        for name in names
        if name.lower().endswith(".in")
    ]
    if not paths:
        raise InputError(f"{folder}: no .in files in this folder")
    return sorted(paths, key=with_padded_numbers)


def _answer_paths(path: str) -> tuple[str, ...]:
    """Return NAME.out and NAME.ans beside NAME.in, as far as they exist."""
    stem = os.path.splitext(path)[0]
    names = (stem + ending for ending in _ANSWER_ENDINGS)
    return tuple(name for name in names if name != path and os.path.isfile(name))
