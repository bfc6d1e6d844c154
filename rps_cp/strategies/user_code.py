"""A user's Python file: read it, run it, and point at its line when it fails."""

import os
import sys
from types import ModuleType

from rps_cp.errors import InputError, StrategyError
from rps_cp.files.reading import read_source_code
from rps_cp.process.failures import is_out_of_memory

USER_MODULE = "rps_cp_model"  # the name under which such a file runs
_LONGEST_MESSAGE = 300


def read_source(path: str) -> str:
    """Return the text of a strategy's or a family's file."""
    try:
        return read_source_code(path)
    except InputError as error:
        raise StrategyError(str(error)) from None


def load_module(path: str, source: str) -> ModuleType:
    """Run the text as a module. The folder of its file is not put on the import path."""
    module = ModuleType(USER_MODULE)
    module.__file__ = os.path.abspath(path)
    sys.modules[module.__name__] = module  # dataclasses look their module up here
    try:
        exec(compile(source, path, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        if isinstance(error, StrategyError) or is_out_of_memory(error):
            raise
        is_import = isinstance(error, ModuleNotFoundError)
        hint = " (the folder of this file is not on the import path)" if is_import else ""
        raise StrategyError(describe_error(error, path) + hint) from None
    return module


def describe_error(error: BaseException, path: str) -> str:
    """Return one line on an exception, which names the last line of this file that it passed."""
    from traceback import extract_tb

    lines = [frame.lineno for frame in extract_tb(error.__traceback__) if frame.filename == path]
    message = " ".join(str(error).split())[:_LONGEST_MESSAGE]
    if isinstance(error, SyntaxError) and error.filename == path:
        lines, message = [error.lineno], error.msg
    location = f"{path}: line {lines[-1]}: " if lines else ""
    return f"{location}{type(error).__name__}: {message}".removesuffix(": ")
