"""Open an input, and turn its bytes into text."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

from rps_cp.errors import InputError
from rps_cp.messages import quoted

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp949", "gb18030", "cp1252"]
# Any short Korean text is also valid UTF-16, so these two are offered only for bytes with a NUL.
_UNMARKED_UTF_16 = ["utf_16_le", "utf_16_be"]
# Our inputs are mostly digits and spaces, which the library's default takes for noise.
_MOST_NOISE = 0.5
_SAMPLE_BYTES = 1 << 20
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


def decode(stream: io.BufferedIOBase) -> io.TextIOWrapper:
    """Return the text of a binary stream. This is the one function that chooses an encoding.

    The choice rests on the first megabyte, and the rest is only read when it is asked for. So a
    reader can refuse an endless input without holding it in memory. The text is seekable exactly
    if it is shorter than that megabyte.
    """
    sample = head = stream.read(_SAMPLE_BYTES)
    whole: io.RawIOBase | io.BytesIO = io.BytesIO(head)
    if len(head) == _SAMPLE_BYTES:
        whole = _Rejoined(head, stream)
        # The sample must end between two characters. None of the encodings has a byte below "0"
        # inside a character, except those whose characters are two or four bytes wide.
        ends = (end for end in range(len(head), 0, -4) if head[end - 1] < ord("0"))
        sample = head[: next(ends, len(head))]
    encoding = "utf_8"
    if not sample.isascii() or b"\0" in sample:
        from charset_normalizer import from_bytes

        candidates = _ENCODINGS + (_UNMARKED_UTF_16 if b"\0" in sample else [])
        best = from_bytes(sample, cp_isolation=candidates, threshold=_MOST_NOISE).best()
        if best is None:
            raise InputError(_NOT_TEXT)
        encoding = best.encoding
    return io.TextIOWrapper(io.BufferedReader(whole), encoding, "surrogateescape")


def first_characters(text: io.TextIOWrapper) -> str:
    """Return how a text from `decode` begins, without consuming any of it."""
    assert isinstance(text.buffer, io.BufferedReader)
    return text.buffer.peek().decode(text.encoding, "ignore")


def read_source_code(path: str) -> str:
    """Return the text of a model or of a solution, with Python's line ends."""
    with open_input(path) as stream:
        return decode(stream).read().removeprefix("\ufeff")


class _Rejoined(io.RawIOBase):
    """A stream together with the bytes that were already taken from its start."""

    def __init__(self, head: bytes, rest: io.BufferedIOBase) -> None:
        self._head, self._rest = io.BytesIO(head), rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self._head.readinto(buffer) or self._rest.readinto1(buffer)
