"""Note which of the user's files a worker reads, by listening to Python's own `open` events.

Importing a module opens its file too, so this finds modules and data alike.
"""

import os
import site
import sys
import sysconfig
from contextlib import suppress
from hashlib import file_digest
from importlib.util import source_from_cache
from typing import Any

from rps_cp.process import clock
from rps_cp.strategies.base import PACKAGE
from rps_cp.strategies.catalogue import models_folder

_SYSTEM_FOLDERS = ("/dev", "/etc", "/proc", "/sys", "/usr/share")
_BESIDE_THE_MODEL = "{model}"

noted: dict[str, str] = {}
"""In a worker, the hash of each file at the time when it was first read."""


def file_hash(path: str) -> str:
    """Return the hash of a file, or "" if it cannot be read."""
    if os.path.isfile(path):  # reading a pipe would take away what is in it
        with suppress(OSError), open(path, "rb") as file:
            return file_digest(file, "sha256").hexdigest()
    return ""


def start_noting() -> None:
    """Note each file from now on. A job reports it at once, as it may be killed at any time."""
    standard_library = os.path.dirname(sysconfig.get_path("stdlib"))
    libraries = standard_library, *site.getsitepackages(), site.getusersitepackages(), PACKAGE
    others = *libraries, *_SYSTEM_FOLDERS, os.environ["TMPDIR"]
    not_the_users = tuple(os.path.join(folder, "") for folder in others)
    # The built-in models are no part of the hash of the solving code, so they count as the user's.
    built_in_models, met = os.path.join(models_folder(), ""), set[str]()

    def listen(event: str, arguments: tuple[Any, ...]) -> None:
        if event != "open" or isinstance(arguments[0], int):
            return
        path, flags = os.fsdecode(arguments[0]), arguments[2]
        with suppress(ValueError):  # it is no module's cached bytecode
            path = source_from_cache(path) if path.endswith(".pyc") else path
        whole = os.path.abspath(path)
        is_library = whole.startswith(not_the_users) or "site-packages" in whole.split(os.sep)
        if whole in met or (is_library and not whole.startswith(built_in_models)):
            return
        met.add(whole)
        if not flags & (os.O_WRONLY | os.O_TRUNC | os.O_EXCL):  # or it is the run's own output
            with clock.unbilled():
                noted[path] = file_hash(path)
                clock.tell_watcher("read", {path: noted[path]})

    sys.addaudithook(listen)


def stored_name(path: str, model: str) -> str:
    """Return the name under which a record lists a file. One beside the model moves with it."""
    folder = os.path.dirname(os.path.abspath(model))
    is_beside = model and path.startswith(os.path.join(folder, ""))
    return _BESIDE_THE_MODEL + path.removeprefix(folder) if is_beside else path


def path_of(name: str, model: str) -> str:
    """Return the file that a stored name stands for, now that the model is at this path."""
    return name.replace(_BESIDE_THE_MODEL, os.path.dirname(os.path.abspath(model)), 1)
