"""The results file: one JSON object a line, appended as runs finish. See docs/bench.md."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

from rps_cp.errors import InputError
from rps_cp.formats.files import RESULTS_FORMAT, RESULTS_OPENING
from rps_cp.result import Result

Record = dict[str, Any]

FORMAT_VERSION = 1
_NUMBER = (int, float)
_TYPES: dict[str, type | tuple[type, ...]] = {
    **dict.fromkeys(("instance", "instance_hash", "strategy", "code_hash", "detail"), str),
    **dict.fromkeys(("n", "k", "seed", "build_seconds", "solve_seconds"), _NUMBER),
    **dict.fromkeys(("time_limit", "memory_limit"), _NUMBER),
    **dict.fromkeys(("family", "expected"), (str, type(None))),
    **dict.fromkeys(("options", "versions", "machine", "stats"), dict),
}


def instance_key(record: Record) -> tuple[str, str]:
    """Content and file name, so that a file keeps its results when its folder moves."""
    return record["instance_hash"], record["instance"].replace("\\", "/").rpartition("/")[2]


def read_records(path: str) -> tuple[list[Record], bool]:
    """All records, and whether a torn last line was passed over."""
    try:
        with open(path, "rb") as file:
            records, torn = _parse(path, file)
    except OSError as error:
        raise InputError(f"{path}: cannot read it: {error.strerror}") from None
    return records, bool(torn)


@contextmanager
def appending(path: str) -> Iterator[tuple[list[Record], Callable[[Record], None]]]:
    """Give the records so far, and a function that adds one. Another's file is left untouched."""
    if os.path.exists(path) and not os.path.isfile(path):
        raise InputError(f"{path}: results need a regular file")
    with open(path, "a+b") as file:
        _lock(path, file)
        file.seek(0)
        records, torn = _parse(path, file)
        end = file.truncate(file.tell() - len(torn))
        file.seek(max(0, end - 1))
        if file.read(1) not in (b"", b"\n"):
            file.write(b"\n")

        def append(record: Record) -> None:
            stamped = {"format": RESULTS_FORMAT, "format_version": FORMAT_VERSION, **record}
            file.write(json.dumps(stamped).encode() + b"\n")
            file.flush()
            os.fsync(file.fileno())

        yield records, append


def _parse(path: str, file: BinaryIO) -> tuple[list[Record], bytes]:
    records = []
    for number, line in enumerate(file, 1):
        try:
            if line.strip():
                records.append(_validated(json.loads(line)))
        except InputError as error:
            raise InputError(f"{path}: line {number}: {error}") from None
        except ValueError:
            is_ours = RESULTS_OPENING.startswith(line.rstrip()[: len(RESULTS_OPENING)])
            if is_ours and not file.read(1):
                return records, line
            problem = "this record is damaged" if is_ours else "not a result of rps-cp bench"
            raise InputError(f"{path}: line {number}: {problem}") from None
    return records, b""


def _validated(record: Any) -> Record:
    if not isinstance(record, dict) or record.get("format") != RESULTS_FORMAT:
        raise InputError("not a result of rps-cp bench")
    if (version := record.get("format_version")) != FORMAT_VERSION:
        raise InputError(
            f"format version {version}, but this rps-cp reads {FORMAT_VERSION}; upgrade it"
        )
    try:
        Result.from_dict(record)
        wrong = [key for key, kind in _TYPES.items() if not isinstance(record[key], kind)]
    except (KeyError, TypeError, ValueError) as error:
        wrong = [str(error)]
    if wrong:
        raise InputError(f"this record is damaged: see {wrong[0]}")
    return record


def _lock(path: str, file: BinaryIO) -> None:
    try:
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise InputError(f"{path}: another bench is writing to it") from None
    except (ImportError, OSError):
        pass  # no locks on Windows, nor on some network file systems
