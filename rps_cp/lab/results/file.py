"""Read the results file, and append to it. It has one record on each line.

No whole record is ever removed. A last record that was cut short while it was written is *torn*.
"""

import gzip
import io
import json
import os
import re
import shutil
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from typing import Any, BinaryIO

from rps_cp.errors import InputError
from rps_cp.files.bounded_json import BLANK, JsonError, next_value, skip_blanks
from rps_cp.files.reading import decode, open_input
from rps_cp.files.writing import Output, is_stream, naming_write_errors, refuse_write_protected
from rps_cp.formats.lines import error_at
from rps_cp.lab.results.records import Record
from rps_cp.lab.results.schema import NOT_A_RECORD, RESULTS_FORMAT
from rps_cp.lab.results.versions import with_files_in_code_hash
from rps_cp.messages import Warn, plural

LONGEST_LINE = 4_000_000  # characters
LONGEST_PIPE = 100_000_000  # bytes
FORCE_ADVICE = "choose another name, or add --force to keep only the records that can be read"
_GZIP = b"\x1f\x8b"
_OPENING = f'{{"format": "{RESULTS_FORMAT}"'


def read_files(paths: Iterable[str], warn: Warn) -> list[Record]:
    """Return the records of several files, ready to be ranked."""
    return with_files_in_code_hash([each for path in paths for each in read_records(path, warn)])


def read_records(path: str, warn: Warn) -> list[Record]:
    """Return all records of a file, however an editor, a shell or gzip has saved it."""
    with _as_text(path) as text:
        records, torn = _parse(text)
    if torn:
        warn(f"{path}: the last line is torn, and left out; bench will redo it")
    return records


@contextmanager
def appending(
    path: str, warn: Warn, force: bool = False
) -> Iterator[tuple[list[Record], Callable[[Record], None]]]:
    """Give the records so far, and a function that adds one.

    A file that cannot be added to is refused, or is begun anew if the user forces that.
    """
    with naming_write_errors(path):
        if path == "-" or os.path.isdir(path) or is_stream(path):
            raise InputError(f"{path}: results need a regular file that nothing else is printed to")
    if not force:
        refuse_write_protected(path)
    elif os.path.exists(path):
        _begin_anew_unless_appendable(path, warn)
    with _locked(path) as file:
        try:
            records, torn = _read_appendable(path)
        except InputError as error:
            raise InputError(f"{error}; {FORCE_ADVICE}") from None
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


def _begin_anew_unless_appendable(path: str, warn: Warn) -> None:
    """Keep a copy of such a file, and leave in its place the records that can be read from it."""
    with _locked(path), naming_write_errors(path):
        with suppress(InputError):
            _read_appendable(path)
            return
        lines = list(_readable_records(path))
        names = (f"{path}.old-{number}" for number in count(1))
        copy = shutil.copy(path, next(name for name in names if not os.path.lexists(name)))
    Output(path, force=True, is_lasting=True).write("".join(lines))
    warn(f"{path}: {plural(len(lines), 'record')} could be read and kept; the old file is {copy}")


def _readable_records(path: str) -> Iterator[str]:
    """Yield each whole record as a line, whatever stands before it or after it."""
    with suppress(InputError), _as_text(path) as text:
        for line in _lines(text):
            for piece in re.split(f"(?={re.escape(_OPENING)})", line):
                start = skip_blanks(piece, 0)
                with suppress(InputError, JsonError):
                    while start < len(piece):
                        data, start = next_value(piece, start)
                        Record.from_dict(data)
                        yield f"{json.dumps(data)}\n"


@contextmanager
def _as_text(path: str) -> Iterator[io.TextIOWrapper]:
    with open_input(path) as file:
        stream: Any = file if file.seekable() else _read_into_memory(file)
        try:
            if stream.peek(2).startswith(_GZIP):
                stream = gzip.GzipFile(fileobj=stream)
            with decode(stream) as text:
                yield text
        except (EOFError, zlib.error, gzip.BadGzipFile):
            raise InputError("this gzip file is damaged or cut short") from None


def _read_appendable(path: str) -> tuple[list[Record], str]:
    with open_input(path) as stream:
        if stream.peek(2).startswith(_GZIP) or (text := decode(stream)).encoding != "utf_8":
            raise InputError("bench only appends to plain UTF-8 that is not packed")
        return _parse(text)


def _parse(text: io.TextIOWrapper) -> tuple[list[Record], str]:
    """Return the records, and the text from the start of a torn one to the end of the file."""
    text.reconfigure(newline="")  # any line end, and as it stands
    records: list[Record] = []
    for number, line in enumerate(_lines(text), 1):
        try:
            if len(line) == LONGEST_LINE:
                raise InputError(f"the line is longer than {LONGEST_LINE:,} characters")
            if torn := _take_records(line, records):
                rest = text.read(LONGEST_LINE)
                if rest.strip(BLANK) or len(rest) == LONGEST_LINE:
                    raise InputError("this record is cut short, yet it is not the last")
                return records, torn + rest
        except InputError as error:
            raise error_at(number, error) from None
    return records, ""


def _lines(text: io.TextIOWrapper) -> Iterator[str]:
    return iter(lambda: text.readline(LONGEST_LINE), "")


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


@contextmanager
def _locked(path: str) -> Iterator[BinaryIO]:
    """Open the file for adding to it, unless another bench has done so."""
    with naming_write_errors(path):
        file = open(path, "a+b", buffering=0)  # noqa: SIM115 (only our own errors get its name)
    with file:
        try:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"{path}: another bench is writing to it") from None
        except (ImportError, OSError):
            pass  # no locks on Windows, nor on some network file systems
        yield file
