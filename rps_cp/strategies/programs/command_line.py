"""The command line in `cmd:COMMAND`: split it without a shell, and see that it can start."""

import os
import shlex
import shutil
from contextlib import suppress

from rps_cp.errors import StrategyError
from rps_cp.strategies.programs.languages import language_of, language_run_by

_NEEDS_A_COMPILER = (".rs", ".go", ".kt", ".cs", ".pas", ".hs")


def split_command(command: str) -> list[str]:
    """Split at spaces outside quotes. A path keeps its backslashes and its apostrophes."""
    with_apostrophes, usual = _split(command, quotes='"'), _split(command, quotes="\"'")
    is_in_a_path = any("'" in word and os.path.exists(word) for word in with_apostrophes or ())
    arguments = with_apostrophes if is_in_a_path or usual is None else usual
    if arguments is None:
        raise StrategyError(f"cmd:{command}: no closing quotation")
    if not arguments:
        raise StrategyError("cmd: needs a program, as in cmd:./a.out")
    if len(arguments) == 1 and language_run_by(arguments[0]):
        raise StrategyError(
            f"cmd:{command} names no solution: put the whole command in quotes, as in "
            f'"cmd:{command} FILE", or give just the source file'
        )
    return arguments


def with_full_path(command: list[str]) -> list[str]:
    """Return the command with its program's full path. Refuse one that plainly cannot start."""
    program, *arguments = command
    found = shutil.which(program)
    if language_of(program) and not (found and program.endswith((".py", ".js"))):
        raise StrategyError(f"{program} is source code: give it without cmd:")
    if program.lower().endswith(_NEEDS_A_COMPILER):
        advice = "it must be compiled first; then cmd:./a.out"
        raise StrategyError(f"{program} is source code: {advice}")
    if not found:
        hint = "there is no such program"
        if os.path.isfile(program):
            hint = "it is not executable" if os.path.dirname(program) else f"try cmd:./{program}"
        raise StrategyError(f"cannot run {program}; {hint}")
    if (source := interpreted_file(command)) and not os.path.exists(source):
        raise StrategyError(f"cannot run {source}; there is no such file")
    return [found, *arguments]


def interpreted_file(command: list[str]) -> str:
    """Return the source file that the command gives to an interpreter, if that is plain to see."""
    first = next((argument for argument in command[1:] if not argument.startswith("-")), "")
    language = language_run_by(command[0])
    return first if language and language is language_of(first) else ""


def _split(command: str, quotes: str) -> list[str] | None:
    """Return None if a quotation is not closed."""
    lexer = shlex.shlex(command, posix=True)
    lexer.whitespace_split, lexer.escape, lexer.commenters, lexer.quotes = True, "", "", quotes
    with suppress(ValueError):
        return list(lexer)
    return None
