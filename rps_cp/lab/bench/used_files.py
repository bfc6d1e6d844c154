"""The *helpers* of a strategy, which are the user's files that it uses, as a record lists them."""

import os
from contextlib import suppress
from hashlib import file_digest
from time import time

_BESIDE_THE_MODEL = "{model}"
CHANGED = "changed during the run"  # in place of a hash, so that the run is never reused


def file_hash(path: str) -> str:
    """Return the hash of a file, or "" if it cannot be read."""
    if os.path.isfile(path):  # reading a pipe would take away what is in it
        with suppress(OSError), open(path, "rb") as file:
            return file_digest(file, "sha256").hexdigest()
    return ""


def hash_as_read(path: str, started: float) -> str:
    """Return the hash of a file that a run has read, given the time at which the run `started`."""
    content = file_hash(path)
    with suppress(OSError):
        status = os.stat(path)
        if content and any(started < at <= time() for at in (status.st_mtime, status.st_ctime)):
            return CHANGED
    return content


def stored_name(path: str, model: str) -> str:
    """Return the name under which a record lists a file. One beside the model moves with it."""
    for folder in _folder_of(model), os.path.realpath(_folder_of(model)):
        if path.startswith(os.path.join(folder, "")):
            return _BESIDE_THE_MODEL + path.removeprefix(folder)
    return path


def path_of(name: str, model: str) -> str:
    """Return the file that a stored name stands for, now that the model is at this path."""
    return name.replace(_BESIDE_THE_MODEL, _folder_of(model), 1)


def _folder_of(model: str) -> str:
    """For a strategy that has no file, this is the current folder."""
    return os.path.abspath(os.path.dirname(model))
