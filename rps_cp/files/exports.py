"""The names of exports: the format that an ending calls for, and the files in a folder."""

import os
from collections.abc import Sequence
from pathlib import Path

from rps_cp.errors import InputError, StrategyError
from rps_cp.files.writing import Output, check_folder, make_folder

# A file with one of these endings promises a format, so we must not write another one into it.
_KNOWN_ENDINGS = (
    *(".cnf", ".dimacs", ".wcnf", ".opb", ".wbo", ".lp", ".mps", ".mzn", ".dzn", ".fzn", ".smt2"),
    *(".xml", ".json", ".pb", ".pb.txt", ".pbtxt", ".textproto", ".gz", ".xz", ".bz2", ".zip"),
)


def ending_of_format(name: str) -> str:
    """Return the ending that `--format` means. Its dot may be left out."""
    if not name.strip("."):
        raise InputError("--format needs a file ending, such as cnf or mps")
    return f".{name.lower().removeprefix('.')}"


def export_ending(file_name: str, offered: Sequence[str], strategy: str) -> str:
    """Return the offered ending that the name has, or the first if the name promises no format."""
    if not offered:
        raise StrategyError(f"{strategy} has no file format; places, flow and linear do")
    ending = next(filter(file_name.lower().endswith, [*offered, *_KNOWN_ENDINGS]), offered[0])
    if ending in offered:
        return ending
    message = f"{strategy} cannot be written as {ending}, only as {', '.join(offered)}"
    if ending in (".mzn", ".dzn", ".fzn"):
        message += " (a .dzn is data for a model such as models/unrolled.mzn)"
    raise StrategyError(message)


def names_a_folder(path: str) -> bool:
    """Return whether this is a folder, or is written as one, with a slash at its end."""
    return path != "-" and (os.path.isdir(path) or path.endswith(("/", os.sep)))


class ExportFolder:
    """Names each export after its input, and never lets one take the place of another.

    The inputs keep their layout below the deepest folder that holds them all. So `a/1.in` and
    `b/1.in` become `a/1.cnf` and `b/1.cnf`.
    """

    def __init__(self, folder: str, inputs: Sequence[str], force: bool) -> None:
        promises_format = folder.lower().endswith(_KNOWN_ENDINGS)
        if folder in ("", "-") or (promises_format and not names_a_folder(folder)):
            raise InputError(
                f"several instances need a folder, not -o {folder}; "
                "write -o DIR, and choose the format with --format"
            )
        check_folder(folder)
        self._folder, self._top, self._force = folder, _common_folder(inputs), force
        self._instance_by_path: dict[str, str] = {}

    def write(self, file: str, instance_name: str, ending: str, text: str) -> str:
        """Write the export of an instance of this input file, and return its path."""
        path = os.path.join(self._folder, self._stem(file, instance_name) + ending)
        # Some file systems take names that differ only in case for the same one.
        first = self._instance_by_path.setdefault(path.casefold(), instance_name)
        if first != instance_name:
            raise InputError(f"{instance_name}: not exported, as {first} has the name {path}")
        make_folder(os.path.dirname(path))
        Output(path, self._force).write(text)
        return path

    def _stem(self, file: str, instance_name: str) -> str:
        """`tests.in case 2` becomes `tests-case2`."""
        case = instance_name.removeprefix(file).replace(" ", "")
        stem = "stdin" if file == "-" else os.path.splitext(os.path.relpath(file, self._top))[0]
        return f"{stem}-{case}" if case else stem


def _common_folder(inputs: Sequence[str]) -> str:
    # A name that leads nowhere must not change the names of the others.
    paths = [Path(os.path.abspath(each)) for each in inputs if each != "-" and os.path.exists(each)]
    folders = [str(each if each.is_dir() else each.parent) for each in paths]
    try:
        return os.path.commonpath(folders or [os.curdir])
    except ValueError:
        raise InputError("the inputs are on several drives; export those of each apart") from None
