"""What a FILE argument may be, for both problems: a file of tests, standard input, or a folder."""

import io
import os
import re
from collections.abc import Iterable
from typing import Generic, NamedTuple

from rps_cp.errors import InputError
from rps_cp.files.reading import OnBadFile, decode, open_input, refuse
from rps_cp.formats.lines import Warn
from rps_cp.formats.pasted import read_pasted
from rps_cp.formats.problem_format import Given, ProblemFormat, Stated

_MOST_INSTANCES = 10_000
_MOST_NUMBERS = 5_000_000
_ANSWER_ENDINGS = (".out", ".ans", ".OUT", ".ANS", ".Out", ".Ans")


class InputFile(NamedTuple):
    """A file to read, and the file beside it that holds its answer, if that is to be read too."""

    path: str
    answer_path: str | None = None


class NamedTest(NamedTuple, Generic[Given, Stated]):
    """An input as it was read, with the answer that is stated for it, if any.

    Its name is that of its file, with "case 2" or the like added if the file holds several.
    """

    name: str
    given: Given
    answer: Stated | None = None


def expand_folders(
    paths: Iterable[str], always_with_answers: bool = False, on_bad_file: OnBadFile = refuse
) -> list[InputFile]:
    """Replace each folder by the .in files under it, each with its answer file if it has one.

    A file that is named outright only gets an answer file if `always_with_answers` is set, since
    the a.out beside a contestant's a.in is usually a compiled program.
    """
    files = []
    for path in paths:
        if path != "-" and os.path.isdir(path):
            found = _files_under(path, on_bad_file)
            files += [InputFile(each, _answer_path(each)) for each in found]
        else:
            files.append(InputFile(path, _answer_path(path) if always_with_answers else None))
    return files


def read_tests(
    path: str,
    problem: ProblemFormat[Given, Stated],
    strict: bool = False,
    warn: Warn | None = None,
    on_bad_file: OnBadFile = refuse,
) -> list[NamedTest[Given, Stated]]:
    """Return all the tests in a file, in standard input for "-", or under a folder.

    An empty test among others is passed over, and `warn` is called with a line that says so.
    """
    if path == "-" or not os.path.isdir(path):
        return read_tests_in_file(InputFile(path), problem, strict, warn)
    tests, empty_files = [], []
    files = expand_folders([path], on_bad_file=on_bad_file)
    for file in files:
        try:
            found = read_tests_in_file(file, problem, strict, warn, may_be_empty=True)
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
            warn(f"{empty_file}: the test is empty, and is passed over")
    return tests


def read_tests_in_file(
    file: InputFile,
    problem: ProblemFormat[Given, Stated],
    strict: bool = False,
    warn: Warn | None = None,
    may_be_empty: bool = False,
) -> list[NamedTest[Given, Stated]]:
    """Return the tests in one file. If `strict`, accept only what the judge could give."""
    tests: list[NamedTest[Given, Stated]]
    if strict:
        tests = [NamedTest(file.path, problem.read_strict(file.path))]
    else:
        with open_input(file.path) as stream:
            tests = read_tests_in_text(decode(stream), file.path, problem, warn, may_be_empty)
    if not file.answer_path:
        return tests
    with open_input(file.answer_path) as stream:
        if not tests:
            if decode(stream).read(100).strip():
                raise InputError(f"it states an answer, but {file.path} is empty")
            return []
        if len(tests) > 1:
            raise InputError(
                f"{file.path} holds several instances, so put each answer after its instance"
            )
        answer = problem.read_answer(decode(stream), tests[0].given)
        if tests[0].answer not in (None, answer):
            raise InputError(f"{file.path} states another answer")
    return [tests[0]._replace(answer=answer)]


def read_tests_in_text(
    text: io.TextIOWrapper,
    path: str,
    problem: ProblemFormat[Given, Stated],
    warn: Warn | None = None,
    may_be_empty: bool = False,
) -> list[NamedTest[Given, Stated]]:
    """Return the tests in the text of a file that is open, and name them after its `path`."""
    tests: list[NamedTest[Given, Stated]] = []
    warnings: list[str] = []  # held back, so that a file that is refused gets only its error
    prefix, numbers = "" if path == "-" else f"{path} ", 0
    for number, given, answer in read_pasted(text, problem, warnings.append):
        tests.append(NamedTest(f"{prefix}case {number}", given, answer))
        numbers += problem.count_numbers(given)
        if len(tests) > _MOST_INSTANCES or numbers > _MOST_NUMBERS:
            raise InputError(
                f"more than {_MOST_INSTANCES:,} instances or {_MOST_NUMBERS:,} numbers"
            )
    if not tests and not may_be_empty:
        raise InputError("the input is empty")
    if warn and tests:
        for warning in warnings:
            warn(f"{'standard input' if path == '-' else path}: {warning}")
    return [tests[0]._replace(name=path)] if len(tests) == 1 else tests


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


def _answer_path(path: str) -> str | None:
    """Return NAME.out or NAME.ans beside NAME.in, if there is one."""
    stem = os.path.splitext(path)[0]
    names = (stem + ending for ending in _ANSWER_ENDINGS)
    return next((name for name in names if name != path and os.path.isfile(name)), None)
