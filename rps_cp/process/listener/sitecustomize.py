"""Log each file of the user's that a Python process names in an audit event.

A benchmark's worker imports this module. Every other Python that a run starts loads it by itself,
because of its name, and adds to the same log. That Python may be an old one without rps-cp, and it
is billed for its imports. So this file imports next to nothing.
"""

from __future__ import annotations

import os
import sys

LOG = "RPS_CP_FILE_LOG"  # the environment variable that has the log's path
SCRATCH_PREFIX = "rps-cp-scratch-"  # of the folder in which a worker keeps its temporary files

_HERE = os.path.dirname(os.path.abspath(__file__))
_PACKAGE, _LIBRARY = (os.path.dirname(os.path.dirname(path)) for path in (_HERE, os.__file__))
_OTHERS = (_PACKAGE, _LIBRARY, "/dev", "/etc", "/proc", "/sys", "/usr/share")
_NOT_THE_USERS = tuple(os.path.join(folder, "") for folder in _OTHERS)
_BUILT_IN_MODELS = os.path.join(_PACKAGE, "models", "")
_LOADS = ("ctypes.dlopen", "sqlite3.load_extension", "os.link", "os.symlink")
_STARTS = ("subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.spawn", "pty.spawn")
_EVENTS = {"open", "import", "sqlite3.connect", *_LOADS, *_STARTS}

_entries: dict[str, bytes] = {}  # what this process has logged, by the file's absolute path
_lasting_entries: dict[str, bytes] = {}


def listen_in_all_descendants(log: str) -> None:
    """Listen in this process, and in each Python that it starts, however indirectly."""
    os.environ[LOG] = log
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [_HERE, os.getenv("PYTHONPATH")]))
    _listen(log)


def count_for_every_job() -> None:
    """Keep the files so far in each later log. A worker imports once, on behalf of all its jobs."""
    _lasting_entries.update(_entries)


def restart_log(log: str) -> None:
    """Forget the files of an earlier job."""
    _entries.clear()
    _entries.update(_lasting_entries)
    with open(log, "wb") as file:
        file.writelines(_entries.values())


def files_read(log: str, home: str) -> list[str]:
    """Return the files in a log, but for those that the run itself had written first.

    A path stays as it was named, unless it was relative to another folder than `home`.
    """
    with open(log, "rb") as file:
        fields = os.fsdecode(file.read()).split("\0")
    first_uses: dict[str, tuple[str, str]] = {}
    for start in range(0, len(fields) - 3, 3):
        use, folder, path = fields[start : start + 3]
        whole = os.path.join(folder, path)
        first_uses.setdefault(os.path.normpath(whole), (use, path if folder == home else whole))
    return [path for use, path in first_uses.values() if use == "read"]


def _listen(log: str) -> None:
    def note(path: str, use: str = "read", folder: str = "") -> None:
        folder = "" if os.path.isabs(path) else os.path.abspath(folder)
        whole = os.path.normpath(os.path.join(folder, path))
        if whole in _entries or not _is_the_users(whole.replace(sys.pycache_prefix or "", "", 1)):
            return
        if f".{sys.implementation.cache_tag}." in whole and ".pyc" in whole:
            # Python goes by the size and the second of a source, so its cache can miss an edit.
            raise PermissionError("a user's module is read from its source")
        _entries[whole] = os.fsencode(f"{use}\0{folder}\0{path}\0")
        with open(log, "ab") as file:
            file.write(_entries[whole])

    def hear(event: str, arguments: tuple[object, ...]) -> None:
        if event not in _EVENTS:
            return
        texts = _texts(arguments[1:2] if event == "import" else arguments[:1])
        if event == "open" and texts and isinstance(flags := arguments[2], int):
            if flags & (os.O_TRUNC | os.O_EXCL):
                note(texts[0], "written")
            elif not flags & os.O_WRONLY and not os.path.isdir(texts[0]):
                note(texts[0])  # even if it is missing, as it may be there the next time
        elif event == "sqlite3.connect" and texts and (path := _database_file(texts[0])):
            note(path)
        else:
            folder = "".join(_texts(arguments[2:3])) if event == "subprocess.Popen" else ""
            for word in _words(_texts(arguments[:3])) if event in _STARTS else texts:
                if os.path.isfile(os.path.join(folder, word)):
                    note(word, folder=folder)

    sys.addaudithook(hear)


def _is_the_users(path: str) -> bool:
    """The built-in models count, as they are no part of the hash of the solving code."""
    is_installed = not {"site-packages", "dist-packages"}.isdisjoint(path.split(os.sep))
    is_ours = path == sys.executable or SCRATCH_PREFIX in path
    is_others = is_installed or is_ours or path.startswith(_NOT_THE_USERS)
    return not is_others or path.startswith(_BUILT_IN_MODELS)


def _texts(value: object) -> list[str]:
    """Return the strings and the paths in a value, which may be a list of lists."""
    if isinstance(value, (list, tuple)):
        return [text for each in value for text in _texts(each)]
    return [os.fsdecode(value)] if isinstance(value, (str, bytes, os.PathLike)) else []


def _words(command: list[str]) -> list[str]:
    """Return all that may name a file in a command. An argument may be a line for a shell."""
    import shlex

    on_path = (os.path.join(folder, *command[:1]) for folder in os.get_exec_path())
    words = [*command, next(filter(os.path.isfile, on_path), "")]
    for argument in command:
        lexer, previous = shlex.shlex(argument, posix=True, punctuation_chars=True), ""
        lexer.whitespace_split = True
        try:
            for word in lexer:
                if not previous.endswith(">"):  # or it is where the output goes
                    words.append(word)
                previous = word
        except ValueError:  # a quotation is left open, so it is no line for a shell
            continue
    return words + [word.partition("=")[2] for word in words]  # as in --table=FILE


def _database_file(name: str) -> str:
    """Return the path in the name of an SQLite database, or "" if it has no file."""
    if name.startswith("file:"):
        from urllib.parse import unquote, urlsplit

        name = unquote(urlsplit(name).path)
    return "" if name == ":memory:" else name


def _load_the_hidden_sitecustomize() -> None:
    """This module has taken the place of any other of its name, such as Debian's."""
    sys.path[:] = [folder for folder in sys.path if folder != _HERE]
    this = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError:
        sys.modules[__name__] = this


def _run_script() -> None:
    """Be `python sitecustomize.py SCRIPT`, for a Python whose flags keep it from loading this."""
    script = sys.argv[0] = sys.argv.pop(1)
    if sys.path[0] == os.path.realpath(_HERE):
        sys.path[0] = os.path.dirname(os.path.realpath(script))
    main = sys.modules["__main__"] = type(sys)("__main__")
    main.__file__ = os.path.abspath(script)
    with open(script, "rb") as file:
        code = compile(file.read(), main.__file__, "exec", dont_inherit=True)
    exec(code, vars(main))


if __name__ == "sitecustomize":
    _load_the_hidden_sitecustomize()
if __name__ in ("sitecustomize", "__main__") and LOG in os.environ:
    _listen(os.environ[LOG])
if __name__ == "__main__":
    _run_script()
