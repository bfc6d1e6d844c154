"""Write files whole or not at all, by the one rule that every output follows.

An output replaces an existing file only if that is empty, or still holds exactly the bytes that
rps-cp last wrote there, and is not write-protected. Anything else is refused, unless the user
forces it. A device or a pipe loses nothing by being written to, so it is never refused and never
replaced.
"""

import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from rps_cp.errors import InputError
from rps_cp.files import ledger

FORCE_ADVICE = "choose another name, or add --force to replace it"


class Output(NamedTuple):
    """A file that is to be written.

    Attributes:
        path: Its name.
        force: Whether it may replace any file.
        is_lasting: Whether it is meant to be kept, as an instance is that results refer to. It is
            left out of the ledger, so that no later output replaces it.
    """

    path: str
    force: bool = False
    is_lasting: bool = False

    def check(self, content: str | bytes | None = None) -> None:
        """Refuse an output that cannot or may not be written. Call this before long work."""
        if self.path in ("", "-"):
            raise InputError(f"this output needs a file name, not {self.path or 'an empty one'}")
        if os.path.isdir(self.path) or not os.path.basename(self.path):
            raise InputError(f"{self.path}: cannot write it: this is the name of a folder")
        with naming_write_errors(self.path):
            if is_stream(self.path) or self._holds(content):
                return
            if os.path.exists(self.path) and not self.force:
                if not self._may_replace(content):
                    raise InputError(
                        f"{self.path}: this file is there already, and is not known to be an "
                        f"unchanged output of rps-cp; {FORCE_ADVICE}"
                    )
                refuse_write_protected(self.path)
            _try_writing_in(os.path.dirname(os.path.realpath(self.path)))

    def write(self, content: str | bytes) -> None:
        """Write bytes, or text as UTF-8. If that fails, an older file of this name is kept."""
        content = _as_bytes(content)
        self.check(content)
        with naming_write_errors(self.path):
            if is_stream(self.path):
                _write_to_stream(self.path, content)
                return
            if not self._holds(content):
                _replace(os.path.realpath(self.path), content)
        if not self.is_lasting:
            ledger.note(self.path)

    def _holds(self, content: str | bytes | None) -> bool:
        if content is None or not os.path.exists(self.path):
            return False
        content = _as_bytes(content)
        with open(self.path, "rb") as file:
            return file.read(len(content) + 1) == content

    def _may_replace(self, content: str | bytes | None) -> bool:
        # Without a ledger, `write` decides, as the file may turn out to hold the very same bytes.
        is_too_early = content is None and not ledger.can_be_kept()
        return is_too_early or not os.path.getsize(self.path) or ledger.vouches_for(self.path)


def is_stream(path: str) -> bool:
    """Return whether this is a device, a pipe, or the file that a shell sends our output to."""
    try:
        mode = os.stat(path).st_mode
    except FileNotFoundError:
        return False
    return not (stat.S_ISREG(mode) or stat.S_ISDIR(mode)) or _own_descriptor(path) is not None


def refuse_write_protected(path: str) -> None:
    """Refuse a file that is marked as read-only, although the system would let root write it."""
    if os.path.exists(path) and not (os.stat(path).st_mode & 0o222 and os.access(path, os.W_OK)):
        raise InputError(f"{path}: this file is write-protected; {FORCE_ADVICE}")


def refuse_same_name(paths: Iterable[str]) -> None:
    """Refuse two outputs of one command that lead to the same file."""
    taken = set()
    for path in paths:
        with naming_write_errors(path):
            if os.path.realpath(path) in taken and not is_stream(path):
                raise InputError(f"{path}: another output has this name too")
        taken.add(os.path.realpath(path))


def check_folder(path: str) -> None:
    """Refuse an output folder that cannot be made or written to. Call this before long work."""
    nearest = os.path.abspath(path)
    while not os.path.lexists(nearest) and nearest != os.path.dirname(nearest):
        nearest = os.path.dirname(nearest)
    if not os.path.isdir(nearest):
        raise InputError(f"{path}: this is not a folder, and cannot be made one")
    with naming_write_errors(path):
        _try_writing_in(nearest)


def make_folder(path: str) -> None:
    """Create a folder, unless it is there."""
    try:
        os.makedirs(path, exist_ok=True)
    except OSError as error:
        raise InputError(f"{path}: cannot make this folder: {error.strerror}") from None


@contextmanager
def naming_write_errors(path: str) -> Iterator[None]:
    """Turn a failure of the system in this block into an InputError that names the output."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: cannot write it: {error.strerror}") from None


def _as_bytes(content: str | bytes) -> bytes:
    return content.encode(errors="replace") if isinstance(content, str) else content


def _own_descriptor(path: str) -> int | None:
    """Return the descriptor of standard output or standard error, if the path leads there."""
    return next((each for each in (1, 2) if os.path.samestat(os.stat(path), os.fstat(each))), None)


def _write_to_stream(path: str, content: bytes) -> None:
    # Opened anew, /dev/stdout would empty the file that the shell is adding our output to.
    descriptor = _own_descriptor(path)
    sys.stdout.flush()
    with open(descriptor or path, "wb", closefd=not descriptor) as stream:
        stream.write(content)


def _draft_in(folder: str) -> str:
    return os.path.join(folder, f".rps-cp-{os.urandom(8).hex()}.part")


def _try_writing_in(folder: str) -> None:
    """Only trying is sure: permissions say nothing of a quota, or of what a file server allows."""
    draft = _draft_in(folder)
    open(draft, "xb").close()
    os.remove(draft)


def _replace(path: str, content: bytes) -> None:
    draft = _draft_in(os.path.dirname(path))
    try:
        with open(draft, "xb") as file:
            if os.path.exists(path):
                _copy_permissions(os.stat(path), draft)
            file.write(content)
        os.replace(draft, path)
    finally:
        if os.path.exists(draft):
            os.remove(draft)


def _copy_permissions(old: os.stat_result, path: str) -> None:
    if sys.platform != "win32":
        with suppress(OSError):  # only root may give a file away
            os.chown(path, old.st_uid, old.st_gid)
    os.chmod(path, stat.S_IMODE(old.st_mode))
