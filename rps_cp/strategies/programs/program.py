"""An outside program as a strategy. It reads the judge's input, and prints 0 or 1."""

import os
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from rps_cp.errors import StrategyError, TooLargeError
from rps_cp.events import Built, Event, Exhausted, Found, ResourceUse, Settings, Started, Stopped
from rps_cp.formats.match import format_instance
from rps_cp.game.instance import Instance
from rps_cp.game.judge import why_beyond_judge
from rps_cp.messages import quoted
from rps_cp.process.command import MOST_OUTPUT, CommandOutput, run_command
from rps_cp.process.listener import sitecustomize as listener
from rps_cp.process.watcher import Limits
from rps_cp.result import Cause
from rps_cp.strategies.base import Description, Strategy
from rps_cp.strategies.programs.build import are_unchanged, build
from rps_cp.strategies.programs.command_line import interpreted_file, with_full_path
from rps_cp.strategies.programs.crashes import crash_summary, why_not_started
from rps_cp.strategies.programs.languages import language_of, language_run_by
from rps_cp.strategies.user_code import read_source

_ENGINE = "program (no play to replay)"
_STACK_MB_WITHOUT_A_LIMIT = 512  # the memory limit of the judge


class Program(Strategy):
    """A command line. Unless it takes `any_size`, it only gets what the judge could give."""

    is_program = True
    in_empty_folder = False
    standard = ""
    """The standard of the language as which its source was compiled, such as "C++17", if any."""

    def __init__(self, label: str, arguments: list[str], any_size: bool = False) -> None:
        super().__init__(label, {})
        self.arguments, self.any_size = arguments, any_size
        self.language, self.path = language_run_by(arguments[0]), interpreted_file(arguments)

    def describe(self) -> Description:
        with_full_path(self.arguments)
        return Description(_ENGINE, lists_plays=False)

    def code_hash(self) -> str:
        return ""  # all of its code is among its `used_files`

    def used_files(self) -> list[str]:
        program, *arguments = with_full_path(self.arguments)
        # `python -m sol` and `java Main` name their code without its ending.
        named = (argument + ending for argument in arguments for ending in ("", ".py", ".class"))
        return [program, *filter(os.path.isfile, named)]

    def events(self, instance: Instance, settings: Settings) -> Iterator[Event]:
        if settings.all_plays or settings.proof:
            raise StrategyError("a program only prints 0 or 1, so it gives no plays and no proof")
        self.describe()
        given = format_instance(instance)
        yield Started(_ENGINE)
        if not self.any_size and (why := why_beyond_judge(instance)):
            raise TooLargeError(f"{why}; write cmd-any:COMMAND to run a program anyway")
        yield Built({})
        output = self.run(given, stack_mb=settings.memory_limit)
        yield ResourceUse(output.termination.cpu_seconds, output.termination.peak_mb)
        printed = output.printed.strip()
        if failure := self.failure(output):
            yield failure
        elif printed in ("0", "1"):
            yield Found(None) if printed == "1" else Exhausted()
        else:
            shown = quoted(printed) if printed else "nothing"
            yield Stopped(Cause.BAD_OUTPUT, f"printed {shown}, not 0 or 1")

    def run(
        self,
        given: str,
        most_bytes: int = MOST_OUTPUT,
        limits: Limits | None = None,
        may_print_more: bool = False,
        stack_mb: float | None = None,
    ) -> CommandOutput:
        """Run it on one input. A command that never reaches the solution's code is bad usage.

        The arguments are those of `run_command`. The stack may grow to the memory limit.
        """
        stack_mb = stack_mb or (limits.megabytes if limits else _STACK_MB_WITHOUT_A_LIMIT)
        output = run_command(
            self.command(stack_mb),
            given,
            most_bytes,
            limits,
            may_print_more,
            self.in_empty_folder,
            stack_mb,
        )
        status = output.termination.status
        if status > 0 and not output.read_input and (why := why_not_started(output.errors, status)):
            raise StrategyError(f"{self.label} cannot start: {why}")
        return output

    def command(self, stack_mb: float) -> list[str]:
        """Return the arguments that start it. In a benchmark, a Python is to log its files."""
        program, *arguments = with_full_path(self.arguments)
        if listener.LOG in os.environ and self.path in arguments and self.path.endswith(".py"):
            script = arguments.index(self.path)
            if not set("EIS").isdisjoint("".join(arguments[:script])):  # so it loads no listener
                arguments.insert(script, listener.__file__)
        stack_flags = self.language.stack_flags(stack_mb) if self.language else []
        return [program, *stack_flags, *arguments]

    def failure(self, output: CommandOutput) -> Stopped | None:
        """Return what makes a run a failure, whatever it printed."""
        if output.overflowed:
            kilobytes = round(len(output.printed.encode()) / 1024)
            return Stopped(Cause.BAD_OUTPUT, f"endless output, stopped after {kilobytes} KB")
        if output.termination.how == "finished":
            return None
        summary = crash_summary(output.errors, os.path.basename(self.path))
        cause = Cause.KILLED if output.is_machine_failure else Cause(output.termination.how)
        return Stopped(cause, f"{output.termination}: {summary}".removesuffix(": "))


class SourceProgram(Program):
    """A source file. It is compiled at once, so that no run is billed for that.

    As on a judge, each run starts in an empty folder, where it finds and harms no file of the user.
    """

    in_empty_folder = True

    def __init__(self, path: str) -> None:
        super().__init__(path, [path])
        self.language, self.path, self.source = language_of(path), path, read_source(path)
        content = Path(path).read_bytes()
        assert self.language
        self._compiled = build(self.language, path)  # its folder lasts as long as this does
        self.arguments, self.standard = self._compiled.arguments, self._compiled.standard
        self._whole_path = os.path.abspath(path)
        self._helpers = list(self._compiled.helpers)
        self._files = {self._whole_path: content, **self._compiled.helpers}
        self._copies: TemporaryDirectory[str] | None = None

    def code_hash(self) -> str:
        return sha256(f"{self.language}{list(self._files.values())}".encode()).hexdigest()

    def used_files(self) -> list[str]:
        """Return what the compiler has read, and the source if an interpreter reads it anew."""
        interpreted = (each for each in self.arguments if os.path.abspath(each) == self._whole_path)
        return [*self._helpers, *interpreted]

    def on_this_machine(self) -> "SourceProgram":
        """Compile the source and the helpers that came along, unless the same are in place here."""
        copies, path = TemporaryDirectory(), self._whole_path
        if not are_unchanged(self._files):
            copy_of = {each: Path(copies.name, *Path(each).parts[1:]) for each in self._files}
            for each, copy in copy_of.items():
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(self._files[each])
            path = str(copy_of[path])
        here = SourceProgram(path)
        here.label, here._copies = self.label, copies
        return here

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_compiled": None, "_copies": None}
