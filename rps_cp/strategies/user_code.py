"""A user's Python file: read it, run it, and point at its line when it fails."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from importlib.machinery import ModuleSpec
from types import ModuleType

from rps_cp.errors import InputError, StrategyError
from rps_cp.files.reading import read_source_code
from rps_cp.process.failures import is_out_of_memory
from rps_cp.strategies.neighbours import PREFIX, Folder

_IMPORT = r"(?m)^(?:from|import) +(\w[\w.]*)(?: +import +(\w+))?"
_LONGEST_MESSAGE = 300


def read_source(path: str) -> str:
    """Return the text of a strategy's or a family's file."""
    try:
        return read_source_code(path)
    except InputError as error:
        raise StrategyError(str(error)) from None


def load_module(path: str, source: str) -> ModuleType:
    """Run the text as a module, which may import what lies beside its file."""
    folder = Folder(path)
    module = folder.new_module()
    try:
        folder.run(source, path, module)
    except (Exception, SystemExit) as error:
        if isinstance(error, StrategyError) or is_out_of_memory(error):
            raise
        raise StrategyError(describe_error(error, path)) from None
    return module


def libraries_of(path: str, source: str) -> list[str]:
    """Return the modules that a file imports at its top, by itself or through its neighbours."""
    folder, texts, libraries, seen = Folder(path), [source], set[str](), set[str]()
    for text in texts:
        for module, name in re.findall(_IMPORT, text):
            if not (neighbour := folder.neighbour(module.partition(".")[0])):
                # In `from a import b`, b may be a module too. If not, a worker passes over it.
                libraries |= {module, f"{module}.{name}" if name else module}
            elif neighbour.name not in seen:
                seen.add(neighbour.name)
                texts += _texts_of(neighbour)
    return sorted(libraries)


def _texts_of(module: ModuleSpec) -> Iterator[str]:
    """Yield the text of a module, or of each module at the top of a package."""
    folders = module.submodule_search_locations or ()
    files = [os.path.join(each, name) for each in folders for name in os.listdir(each)]
    for file in files or [module.origin or ""]:
        if file.endswith(".py"):
            with suppress(InputError):  # importing it will say what is wrong
                yield read_source_code(file)


def describe_error(error: BaseException, path: str) -> str:
    """Return one line on an exception, with its last line in this file or in a neighbour."""
    from traceback import walk_tb

    lines = [
        f"{frame.f_code.co_filename}: line {number}: "
        for frame, number in walk_tb(error.__traceback__)
        if frame.f_code.co_filename == path
        or f"{frame.f_globals.get('__name__')}".startswith(PREFIX)
    ]
    message = " ".join(str(error).split())[:_LONGEST_MESSAGE]
    if isinstance(error, SyntaxError) and str(error.filename).endswith(".py"):
        lines, message = [f"{error.filename}: line {error.lineno}: "], error.msg
    message = re.sub(rf"{PREFIX}\d+\.", "", message)
    return f"{''.join(lines[-1:])}{type(error).__name__}: {message}".removesuffix(": ")
