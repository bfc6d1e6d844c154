"""Read the results file, and append to it. It has one record on each line.

No whole record is ever removed. A last record that was cut short while it was written is *torn*.
"""

import gzip
import io
import json
import os
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from typing import Any, BinaryIO, NamedTuple

from rps_cp.errors import InputError
from rps_cp.files.bounded_json import BLANK, JsonError, next_value, skip_blanks
from rps_cp.files.reading import decode, open_input
from rps_cp.files.writing import (
    FORCE_ADVICE,
    GZIP,
    RESULTS_FORMAT,
    naming_write_errors,
    refuse_write_protected,
)
from rps_cp.formats.lines import error_at
from rps_cp.lab.results.records import Record
from rps_cp.lab.results.schema import NOT_A_RECORD
from rps_cp.lab.results.versions import with_files_in_code_hash
from rps_cp.messages import Warn

LONGEST_LINE = 4_000_000  # characters
LONGEST_PIPE = 100_000_000  # bytes
_OPENING = f'{{"format": "{RESULTS_FORMAT}"'


class _FileContent(NamedTuple):
    records: list[Record]
    torn: str  # from the start of an unfinished last record to the end of the file


def read_files(paths: Iterable[str], warn: Warn) -> list[Record]:
    """Return the records of several files, ready to be ranked."""
    return with_files_in_code_hash([each for path in paths for each in read_records(path, warn)])


def read_records(path: str, warn: Warn) -> list[Record]:
    """Return all records of a file, however an editor, a shell or gzip has saved it."""
    with open_input(path) as file:
        stream: Any = file if file.seekable() else _read_into_memory(file)
        try:
            if stream.peek(2).startswith(GZIP):
                stream = gzip.GzipFile(fileobj=stream)
            with decode(stream) as text:
                records, torn = _parse(text)
        except (EOFError, zlib.error, gzip.BadGzipFile):
            raise InputError("this gzip file is damaged or cut short") from None
    if torn:
        warn(f"{path}: the last line is torn, and left out; bench will redo it")
    return records


@contextmanager
def appending(
    path: str, warn: Warn, force: bool = False
) -> Iterator[tuple[list[Record], Callable[[Record], None]]]:
    """Give the records so far, and a function that adds one.

    Any other kind of file is refused, or is emptied if the user forces that.
    """
    if path == "-" or (os.path.exists(path) and not os.path.isfile(path)):
        raise InputError(f"{path}: results need a regular file")
    if not force:
        refuse_write_protected(path)
    with naming_write_errors(path):
        file = open(path, "a+b", buffering=0)  # noqa: SIM115 (only our own errors get its name)
    with file:
        _lock(path, file)
        try:
            records, torn = _read_appendable(path)
        except InputError as error:
            if not force:
                is_other_kind = str(error).endswith(f"line 1: {NOT_A_RECORD}")
                raise InputError(f"{error}{f'; {FORCE_ADVICE}' * is_other_kind}") from None
            records, torn = [], ""
            with naming_write_errors(path):
                file.truncate(0)
        with naming_write_errors(path):
            end = file.seek(-len(torn.encode(errors="surrogateescape")), os.SEEK_END)
            if torn:
                file.truncate(end)
                warn(f"{path}: the last line was torn, and is dropped")
            file.seek(max(0, end - 1))
            if file.read(1) not in (b"", b"\n"):
                file.write(b"\n")

        def append(record: Record) -> None:
            line = json.dumps(record.as_dict()).encode() + b"\n"
            with naming_write_errors(path):
                while line:
                    line = line[file.write(line) :]
                os.fsync(file.fileno())

        yield records, append


def _read_appendable(path: str) -> _FileContent:
    with open_input(path) as stream:
        if stream.peek(2).startswith(GZIP) or (text := decode(stream)).encoding != "utf_8":
            raise InputError("bench only appends to plain UTF-8; unpack it, or save it as that")
        return _parse(text)


def _parse(text: io.TextIOWrapper) -> _FileContent:
    text.reconfigure(newline="")  # any line end, and as it stands
    records: list[Record] = []
    torn, error_if_not_last = "", InputError()
    for number in count(1):
        if not (line := text.readline(LONGEST_LINE)):
            break
        try:
            if len(line) == LONGEST_LINE:
                raise InputError(f"the line is longer than {LONGEST_LINE:,} characters")
            rest = "" if torn else _take_records(line, records)
        except InputError as error:
            raise error_at(number, error) from None
        if torn and (line.strip(BLANK) or len(torn) > LONGEST_LINE):
            raise error_if_not_last
        if rest:
            error_if_not_last = error_at(number, "this record is cut short, yet it is not the last")
        torn += line if torn else rest
    return _FileContent(records, torn)


def _take_records(line: str, records: list[Record]) -> str:
    """Add the line's records, and return the start of one more, if it ends in that."""
    start = skip_blanks(line, 0)
    content = line.rstrip(BLANK)
    while start < len(content):
        try:
            data, start = next_value(content, start)
        except JsonError as error:
            rest = content[start:]
            if error.is_cut_short and _is_start_of_one_record(rest):
                return line[start:]
            fault = "this record is damaged" if RESULTS_FORMAT in rest else NOT_A_RECORD
            raise InputError(fault) from None
        records.append(Record.from_dict(data))
    return ""


def _is_start_of_one_record(text: str) -> bool:
    """A record that has its last two braces is damaged, and not torn."""
    begins_right = _OPENING.startswith(text[: len(_OPENING)])
    return begins_right and text.count(RESULTS_FORMAT) <= 1 and not text.endswith("}}")


def _read_into_memory(pipe: BinaryIO) -> BinaryIO:
    """A pipe may never end, so its bytes are counted before they become records."""
    content = pipe.read(LONGEST_PIPE + 1)
    if len(content) > LONGEST_PIPE:
        raise InputError(f"more than {LONGEST_PIPE:,} bytes from a pipe; save them as a file")
    return io.BufferedReader(io.BytesIO(content))


def _lock(path: str, file: BinaryIO) -> None:
    try:
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise InputError(f"{path}: another bench is writing to it") from None
    except (ImportError, OSError):
        pass  # no locks on Windows, nor on some network file systems
