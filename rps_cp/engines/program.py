"""An outside program that reads the judge's input and prints 0 or 1."""

import os
import shlex
import shutil
import subprocess
from collections.abc import Callable
from tempfile import TemporaryFile
from threading import Thread
from time import perf_counter
from typing import IO

from rps_cp.errors import StrategyError
from rps_cp.formats.match import format_instance
from rps_cp.formats.text import quoted
from rps_cp.game.instance import Instance
from rps_cp.process.runner import describe_exit
from rps_cp.result import Cause, Result, Verdict

ENGINE = "program (no play to replay)"
_COMPILED = (".c", ".cc", ".cpp", ".cxx", ".rs", ".go", ".java", ".kt", ".cs", ".pas", ".hs")
_MOST_OUTPUT = 1 << 16
_ANSWERS = {"1": Verdict.YES, "0": Verdict.NO}


def split_command(command: str) -> list[str]:
    """Split at spaces outside quotes. A backslash is part of a path, not an escape."""
    lexer = shlex.shlex(command, posix=True)
    lexer.whitespace_split, lexer.escape, lexer.commenters = True, "", ""
    try:
        arguments = list(lexer)
    except ValueError as error:
        raise StrategyError(f"cmd:{command}: {str(error).lower()}") from None
    if not arguments:
        raise StrategyError("cmd: needs a program, as in cmd:./a.out")
    return arguments


def find_program(command: str) -> list[str]:
    """The command's arguments, the program's full path first."""
    program, *arguments = split_command(command)
    if program.lower().endswith(_COMPILED):
        raise StrategyError(
            f"{program} is source code: it must be compiled first; then cmd:./a.out"
        )
    if found := shutil.which(program):
        return [found, *arguments]
    if program.endswith(".py"):
        hint = f"; try 'cmd:python3 {program}'"
    elif os.path.isfile(program):
        hint = "; it is not executable" if os.path.dirname(program) else f"; try cmd:./{program}"
    else:
        hint = "; there is no such program"
    raise StrategyError(f"cannot run {program}{hint}")


def run_program(strategy: str, command: str, instance: Instance) -> Result:
    """Run it to its end, with no shell. The runner around this call enforces the limits."""
    with TemporaryFile() as given:
        given.write(format_instance(instance).encode())
        given.seek(0)
        arguments, started = find_program(command), perf_counter()
        try:
            process = subprocess.Popen(
                arguments, stdin=given, stdout=subprocess.PIPE, stderr=subprocess.PIPE
            )
        except OSError as error:
            raise StrategyError(f"cannot run {arguments[0]}: {error.strerror}") from None
        output = _Drain(process.stdout, when_full=process.kill)
        errors = _Drain(process.stderr, when_full=lambda: None)
        status = process.wait()
    seconds, printed = perf_counter() - started, output.text()
    verdict, cause, detail = Verdict.UNKNOWN, None, ""
    if output.overflowed:
        cause, detail = Cause.BAD_OUTPUT, f"endless output, stopped after {_MOST_OUTPUT >> 10} KB"
    elif status:
        last_words = errors.text().rpartition("\n")[2][:200]
        cause, detail = Cause.CRASH, f"{describe_exit(status)}: {last_words}".removesuffix(": ")
    elif printed not in _ANSWERS:
        cause, detail = (
            Cause.BAD_OUTPUT,
            f"printed {quoted(printed) if printed else 'nothing'}, not 0 or 1",
        )
    else:
        verdict = _ANSWERS[printed]
    return Result(
        strategy=strategy,
        engine=ENGINE,
        verdict=verdict,
        cause=cause,
        detail=detail,
        solve_seconds=seconds,
    )


class _Drain(Thread):
    """Keeps a pipe from filling, and keeps the end of what came through it."""

    def __init__(self, pipe: IO[bytes] | None, when_full: Callable[[], None]) -> None:
        super().__init__(daemon=True)
        self._pipe, self._when_full = pipe, when_full
        self._tail, self.overflowed = b"", False
        self.start()

    def run(self) -> None:
        while self._pipe and (chunk := os.read(self._pipe.fileno(), _MOST_OUTPUT)):
            if len(self._tail) + len(chunk) > _MOST_OUTPUT:
                self.overflowed = True
                self._when_full()
            self._tail = (self._tail + chunk)[-_MOST_OUTPUT:]

    def text(self) -> str:
        self.join(0.2)  # a child of the program may hold the pipe open for ever
        return self._tail.decode("utf-8-sig", "replace").strip()
