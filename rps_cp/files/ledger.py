"""The ledger remembers what rps-cp last wrote to each path, so that an edit can be told from it.

It is a folder in the user's cache. Each entry is named by the hash of a path, and holds the hash of
the bytes that were written there. A ledger that is lost or cannot be written only vouches for
nothing.
"""

import os
from contextlib import suppress

_FOLDER = os.path.join("rps-cp", "outputs-v1")


def note(path: str) -> None:
    """Remember what this file holds now."""
    with suppress(OSError):
        os.makedirs(_folder(), exist_ok=True)
        with open(_entry(path), "wb") as entry:
            entry.write(_hash_of_file(path))


def vouches_for(path: str) -> bool:
    """Return whether this file still holds what it held when it was noted."""
    with suppress(OSError), open(_entry(path), "rb") as entry:
        return entry.read() == _hash_of_file(path)
    return False


def can_be_kept() -> bool:
    """Return whether this user has a cache that can be written to."""
    with suppress(OSError):
        os.makedirs(_folder(), exist_ok=True)
    return os.access(_folder(), os.W_OK)


def _folder() -> str:
    cache = os.environ.get("XDG_CACHE_HOME", "")
    if not os.path.isabs(cache):  # the XDG specification has a relative path ignored
        cache = os.path.join(os.path.expanduser("~"), ".cache")
    return os.path.join(cache, _FOLDER)


def _entry(path: str) -> str:
    from hashlib import sha256

    return os.path.join(_folder(), sha256(os.fsencode(os.path.realpath(path))).hexdigest())


def _hash_of_file(path: str) -> bytes:
    from hashlib import file_digest

    with open(path, "rb") as file:
        return file_digest(file, "sha256").hexdigest().encode()
