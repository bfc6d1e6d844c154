"""The instances of a benchmark: files, folders, or the starter sweep."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from rps_cp.errors import InputError
from rps_cp.files.folders import InputFile, expand_folders
from rps_cp.files.reading import OnBadFile, refuse
from rps_cp.formats.match import MATCH_READER, format_instance
from rps_cp.lab.families.catalogue import find_family
from rps_cp.lab.families.file_names import family_in_name
from rps_cp.lab.families.sweeps import write_sweep
from rps_cp.lab.results.records import InstanceInfo, duplicates_warning, text_hash
from rps_cp.messages import Warn

STARTER_FAMILIES = ("random", "cyclic", "ladder", "pigeonhole", "keys", "sparse")
STARTER_WINS = (5, 8, 12, 20, 30)
STARTER_SECONDS = 2.0


class InstanceText(NamedTuple):
    """An instance as text, which is small enough to send to a worker, and where it came from."""

    text: str
    info: InstanceInfo


def read_instances(
    paths: Sequence[str], warn: Warn, on_bad_file: OnBadFile = refuse
) -> list[InstanceText]:
    """Read these files, and the `.in` files under these folders. A copy is left out."""
    files = expand_folders(paths, always_with_answers=True, on_bad_file=on_bad_file)
    copies = defaultdict(list)
    for file in {os.path.abspath(file.path): file for file in files}.values():
        try:
            for each in _read(file._replace(path=str(Path(file.path))), warn):
                copies[each.info.key, each.info.expected].append(each)
        except InputError as error:
            (refuse if file.path in paths else on_bad_file)(error)
    if duplicates := [[each.info.instance for each in own] for own in copies.values() if own[1:]]:
        warn(duplicates_warning(duplicates))
    return [own[0] for own in copies.values()]


def folder_beside(output: str) -> str:
    """Return the folder for instances that have no file yet, so that records can refer to them."""
    return f"{os.path.splitext(output)[0]}-instances"


def write_starter_sweep(folder: str, force: bool = False) -> list[str]:
    """Write the starter sweep, the smallest first, and return the paths."""
    families = list(map(find_family, STARTER_FAMILIES))
    sweeps = (write_sweep(folder, families, [wins], force=force) for wins in STARTER_WINS)
    return [path for sweep in sweeps for path in sweep]


def _read(file: InputFile, warn: Warn) -> Iterator[InstanceText]:
    family, options = family_in_name(Path(file.path).stem)
    for name, instance, answer in MATCH_READER.read_file(file, warn=warn):
        text, size = format_instance(instance), (instance.hand_count, instance.wins_needed)
        expected = None if answer is None else str(answer)
        yield InstanceText(
            text, InstanceInfo(name, text_hash(text), family, options, *size, expected)
        )
