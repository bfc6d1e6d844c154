"""Find the inputs in a folder, and the files that hold their answers."""

import os
import re
from collections.abc import Iterable
from typing import NamedTuple

from rps_cp.errors import InputError
from rps_cp.files.reading import OnBadFile, refuse

_ANSWER_ENDINGS = (".out", ".ans", ".OUT", ".ANS", ".Out", ".Ans")


class InputFile(NamedTuple):
    """A file to read, and the files beside it that hold its answer, if that is to be read too."""

    path: str
    answer_paths: tuple[str, ...] = ()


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
