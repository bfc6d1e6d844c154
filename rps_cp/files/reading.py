"""Open an input, and turn its bytes into text."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NoReturn

from rps_cp.errors import InputError
from rps_cp.messages import quoted

_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
_ENCODINGS += ["cp949", "gb18030", "cp1252"]
_MEGABYTE = 1 << 20
_NOT_TEXT = "this is binary data or damaged UTF-16, not text"

OnBadFile = Callable[[InputError], None]
"""Is called for a bad file in a folder. Unless it raises the error, the other files are read."""


def refuse(error: InputError) -> NoReturn:
    """Let one bad file stop the reading of its folder."""
    raise error


@contextmanager
def open_input(path: str) -> Iterator[io.BufferedReader]:
    """Open a file, or standard input for "-". Errors raised in the block get the file's name."""
    name = "standard input" if path == "-" else path
    if "\0" in path:
        raise InputError(f"{quoted(path)}: a file name cannot hold a NUL")
    try:
        with open(0 if path == "-" else path, "rb", closefd=path != "-") as stream:
            yield stream
    except OSError as error:
        raise InputError(f"{name}: cannot read it: {error.strerror}") from None
    except UnicodeError:
        raise InputError(f"{name}: {_NOT_TEXT}") from None
    except InputError as error:
        raise InputError("\n".join(f"{name}: {line}" for line in str(error).split("\n"))) from None


def decode(stream: io.BufferedIOBase, most_megabytes: int = 400) -> io.TextIOWrapper:
    """Return the text of a binary stream. This is the one function that chooses an encoding."""
    whole = io.BytesIO()
    while block := stream.read1(_MEGABYTE):  # with `read`, a terminal would need Ctrl-D twice
        whole.write(block)
        if whole.tell() > most_megabytes * _MEGABYTE:
            raise InputError(f"the input is larger than {most_megabytes} MB")
    data, encoding = whole.getvalue(), "utf-8"
    # ASCII needs no library, unless its NULs make it UTF-16. A power cut leaves NULs at the end.
    if not data.isascii() or b"\0" in data.rstrip(b"\0"):
        from chardet import detect

        found = detect(data, max_bytes=len(data), include_encodings=_ENCODINGS, compat_names=False)
        if found["encoding"] is None:
            raise InputError(_NOT_TEXT)
        encoding = found["encoding"]
    # A byte order mark stays in the text, where --strict and the writer of results look for it.
    encoding = encoding.removesuffix("-sig").replace("-", "_")
    return io.TextIOWrapper(io.BytesIO(data), encoding, "surrogateescape")


def first_characters(text: io.TextIOBase) -> str:
    """Return how a text begins, and go back to its start."""
    opening = text.read(4096)
    text.seek(0)
    return opening


def read_source_code(path: str) -> str:
    """Return the text of a model or of a solution, with Python's line ends."""
    with open_input(path) as stream:
        return decode(stream).read().removeprefix("\ufeff")
