"""The languages that a solution may be written in, and which Python files are solutions."""

import os
import re
import sys
from typing import NamedTuple


class Language(NamedTuple):
    """How to compile and run one language.

    In the commands, {out} is a free name in a temporary folder, and {main} is a Java class.
    The `standards` are tried in order until one compiles. Each has a name and a compiler's flag.
    """

    name: str
    endings: str
    build: str
    run: str
    seconds: tuple[int, int] = (1, 0)  # the judge's allowance: a factor, and what it adds
    megabytes: tuple[int, int] = (1, 0)
    interpreters: str = ""  # by which a command is known to be in this language
    has_sanitizers: bool = False
    standards: tuple[tuple[str, str], ...] = ()
    stack_flag: str = ""  # for a runtime that limits the stack itself, with a place for kilobytes

    def stack_flags(self, megabytes: float) -> list[str]:
        """Return the flags for such a stack. The runtime needs a margin, and Java takes 1 GB."""
        kilobytes = int(min(max(megabytes - 1, 1), 1024) * 1024)
        return self.stack_flag.format(kilobytes).split()


_JUDGE = "-DONLINE_JUDGE=1 -DBOJ=1"
_LIST_HEADERS = "-MMD -MF {out}.d -MT built"
_COMPILE = f"-O2 -w {_JUDGE} {_LIST_HEADERS} -o {{out}}.exe {{source}} -lm"
_CHECK = "import py_compile, sys; sys.exit(not py_compile.compile(*sys.argv[1:]))"
LANGUAGES = (
    Language(
        "C",
        ".c",
        f"gcc {_COMPILE}",
        "{out}.exe",
        has_sanitizers=True,
        standards=(("C11", "-std=gnu11"),),
    ),
    Language(
        "C++",
        ".cpp .cc .cxx",
        f"g++ {_COMPILE}",
        "{out}.exe",
        has_sanitizers=True,
        # Most contestants use C++17. C++20 refuses `cin >> pointer`, and it cuts short a word that
        # is too long for its array, which hides the overflow from the sanitizers.
        standards=(("C++17", "-std=gnu++17"), ("C++20", "-std=gnu++2a")),
    ),
    Language(
        "Java",
        ".java",
        "javac -encoding UTF-8 -nowarn -verbose -Xprefer:source -d {out} {source}",
        f"java -XX:+UseSerialGC {_JUDGE} -cp {{out}} {{main}}",
        (2, 1),
        (2, 16),
        "java",
        stack_flag="-Xss{}k",
    ),
    Language(
        "Python",
        ".py",
        "{python} -IS -c {check} {source} {out}",
        "{python} {source}",
        (3, 2),
        (2, 32),
        "python pypy py",
    ),
    Language(
        "JavaScript",
        ".js",
        "node --check {source}",
        "node {source}",
        (3, 2),
        (2, 0),
        "node",
        stack_flag="--stack-size={}",
    ),
)


def language_of(path: str) -> Language | None:
    """Return the language of a source file, by its ending."""
    ending = os.path.splitext(path)[1].lower()
    return next((each for each in LANGUAGES if ending in each.endings.split()), None)


def language_run_by(program: str) -> Language | None:
    """Return the language that a program interprets, if it is one such as python3.12."""
    name = os.path.basename(program).lower().removesuffix(".exe").rstrip("0123456789.")
    return next((each for each in LANGUAGES if name in each.interpreters.split()), None)


def is_source_of_program(path: str) -> bool:
    """Tell a solution from a model. A Python file is a model if it imports rps_cp."""
    if not path.lower().endswith(".py"):
        return language_of(path) is not None
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return False  # the loader of models says why
    with open(path, "rb") as file:
        return not _is_model(file.read())


def command_arguments(command: str, **values: str) -> list[str]:
    """Fill in a command of the table, and return it as arguments."""
    return [word.format(python=sys.executable, check=_CHECK, **values) for word in command.split()]


def _is_model(code: bytes) -> bool:
    import ast
    import warnings

    try:
        with warnings.catch_warnings(action="ignore"):
            nodes = list(ast.walk(ast.parse(code)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return bool(re.search(rb"(?m)^\s*(from|import) +rps_cp\b", code))
    imported = [node.name for node in nodes if isinstance(node, ast.alias)]
    imported += [node.module or "" for node in nodes if isinstance(node, ast.ImportFrom)]
    if any(name.partition(".")[0] == "rps_cp" for name in imported):
        return True
    # A model may get its engine through another module. A solution would have to read its input.
    names = {
        getattr(node, field, "") for node in nodes for field in ("name", "asname", "id", "attr")
    }
    return "build" in names and names.isdisjoint({"input", "stdin", "open", "read"})
