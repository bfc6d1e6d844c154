"""The `rps-cp` program: set up its process, find the command that is named, and run it."""

import errno
import gc
import io
import os
import re
import signal
import sys
from argparse import Action, ArgumentParser, Namespace, RawDescriptionHelpFormatter
from functools import partial
from importlib import import_module
from itertools import takewhile

from rps_cp import __version__
from rps_cp.cli.parsing import expand_wildcards
from rps_cp.cli.remarks import BAD_INPUT, CLOSED_PIPE, FAILURE, LIMIT, print_error
from rps_cp.errors import InputError, RunFailedError, TooLargeError
from rps_cp.messages import suggestion
from rps_cp.process.failures import is_out_of_memory
from rps_cp.process.stderr import make_stderr_harmless

TYPE_CHECKING = False  # see rps_cp/__init__.py
if TYPE_CHECKING:
    from typing import NoReturn

_HELP_WIDTH = 80
COMMANDS = {
    "solve": "can Jiwoo win the match? print 1 or 0",
    "replay": "show a play game by game",
    "draw": "draw the grid of a match, with a play or the nearest miss",
    "verify": "check a certificate or a reason for a 0",
    "stress": "find an input on which a program or a model is wrong",
    "rounds": "answer plain rock-paper-scissors rounds",
    "strategies": "list the strategies and their options",
    "compare": "run several strategies on one instance",
    "gen": "write instances of a built-in family, or of your own",
    "bench": "run strategies on many instances, into a results file",
    "report": "rank and plot the results of bench",
    "profile": "show where a model's size goes, and which constraints help",
    "tune": "find a model's fastest setting, and test it on unseen instances",
    "export": "write a model for an outside solver",
}
_EPILOGUE = """
examples:
  rps-cp solve examples/must-lose-a-game.in --explain
  rps-cp stress sol.cpp
  rps-cp compare examples/hardest.in
  echo Rock Paper | rps-cp rounds

`rps-cp help COMMAND` shows the flags of a command, with examples.

exit status: 0 answered, 1 a disagreement or a finding of stress, 2 bad input or usage,
3 a limit was reached, 4 a strategy failed"""


def run() -> None:
    """Run the command in `sys.argv`, and exit with its status."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # nothing here gains from its threads
    gc.set_threshold(100_000)  # imports and models make many objects, and few cycles
    make_stderr_harmless()
    if sys.stdout is None:
        sys.exit(print_error("standard output is closed", BAD_INPUT))
    try:
        _prepare_streams()
        try:
            status = main(expand_wildcards(sys.argv[1:]) if os.name == "nt" else sys.argv[1:])
        finally:
            sys.stdout.flush()
    except KeyboardInterrupt:
        # Dying of the signal, rather than exiting, also stops a shell loop around us.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        if os.name == "posix":
            signal.raise_signal(signal.SIGINT)
        status = 128 + signal.SIGINT
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or the flush at exit would fail again
        status = CLOSED_PIPE if _is_closed_pipe(error) else print_error(_describe(error), BAD_INPUT)
    gc.freeze()  # or Python would search all the loaded libraries for garbage as it exits
    sys.exit(status)


def _prepare_streams() -> None:
    if isinstance(raw := getattr(sys.stdout, "buffer", None), io.RawIOBase):
        # Unbuffered, as with PYTHONUNBUFFERED, Python takes a short write for a whole one.
        buffer = io.BufferedWriter(raw)
        sys.stdout = io.TextIOWrapper(buffer, sys.stdout.encoding, line_buffering=True)
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(errors="backslashreplace")


def _is_closed_pipe(error: OSError) -> bool:
    is_on_windows = os.name == "nt" and error.errno == errno.EINVAL and not error.filename
    return isinstance(error, BrokenPipeError) or is_on_windows


def _describe(error: OSError) -> str:
    """Errors in files are caught where these are opened. So a write with no name is our output."""
    if error.filename:
        return f"{error.filename}: {error.strerror}"
    is_write = error.errno in (errno.EFBIG, errno.ENOSPC)
    return f"standard output: cannot write it: {error.strerror}" if is_write else str(error)


def main(argv: list[str]) -> int:
    """Run one command, and return its exit status."""
    if argv[:1] == ["help"]:
        argv = _as_help_flag(argv[1:])
    try:
        if not argv or argv[0] not in COMMANDS:
            _show_overview_or_refuse(argv)
        command = import_module(f"rps_cp.cli.commands.{argv[0]}")
        parser = _Parser(f"rps-cp {argv[0]}", command.__doc__, f"examples:{command.EXAMPLES}")
        command.add_arguments(parser)
        if not any(word.startswith(("-h", "--h")) for word in argv):
            parser.usage = parser.prog  # or argparse would lay out the whole usage on every run
        return int(command.main(parser.parse(argv[1:])))
    except InputError as error:
        return print_error(error, BAD_INPUT)
    except TooLargeError as error:
        return print_error(f"too large: {error}", LIMIT)
    except RunFailedError as error:
        return print_error(error, FAILURE)
    except Exception as error:
        if not is_out_of_memory(error):
            raise
    # Only outside the `except` block is the memory that the command held free again.
    return print_error("out of memory", LIMIT)


def _as_help_flag(topics: list[str]) -> list[str]:
    """Turn `help COMMAND` into `COMMAND --help`. An unknown command is left to be refused."""
    if not topics or topics[0] == "help":
        return ["--help"]
    return [topics[0], "--help"] if topics[0] in COMMANDS else topics[:1]


def _show_overview_or_refuse(argv: list[str]) -> None:
    """Show the help or the version and exit, or refuse an unknown command."""
    listing = "".join(f"  {name:<12}{summary}\n" for name, summary in COMMANDS.items())
    parser = _Parser(
        prog="rps-cp",
        usage="rps-cp COMMAND [ARGUMENTS]",
        description="Two rock-paper-scissors contest problems, solved by constraint programming."
        f"\n\ncommands:\n{listing}",
        epilog=_EPILOGUE,
    )
    parser.add_argument("--version", action="version", version=f"rps-cp {__version__}")
    parser.parse_known_args(argv)
    known = [*COMMANDS, "help", "--help", "--version"]
    wrong = f"no command {argv[0]!r}{suggestion(argv[0], known)}" if argv else "no command"
    raise InputError(f"{wrong}; the commands are {', '.join(COMMANDS)}")


class _Parser(ArgumentParser):
    """Reports a mistake of usage in one line, like any other bad input."""

    def __init__(self, prog: str, description: str | None, epilog: str, usage: str | None = None):
        # Asking for the terminal's width would load three compression libraries on every run.
        formatter = partial(RawDescriptionHelpFormatter, width=_HELP_WIDTH)
        super().__init__(prog, usage, description, epilog, formatter_class=formatter)
        self.register("action", None, _StoreOnce)

    def parse(self, arguments: list[str]) -> Namespace:
        """Parse flags and files in any order.

        An unknown flag is refused first, or argparse might only miss the flag that was meant.
        """
        long_flags = [flag for flag in self._option_string_actions if flag.startswith("--")]
        for word in takewhile(lambda word: word != "--", arguments):
            flag = word.partition("=")[0]
            if re.fullmatch(r"--?[A-Za-z][\w-]*", flag) and not self._knows(flag):
                self.error(f"no flag {flag}{suggestion(flag, long_flags)}")
        return self.parse_intermixed_args(arguments)

    def _knows(self, flag: str) -> bool:
        """A long flag may be cut short. A short one may run into its value, but -seed is a slip."""
        known = self._option_string_actions
        if flag.startswith("--"):
            return any(each.startswith(flag) for each in known)
        return flag[:2] in known and f"-{flag}" not in known

    def error(self, message: str) -> "NoReturn":
        raise InputError(f"{message} (see {self.prog} --help)")


class _StoreOnce(Action):
    """Refuses a second value for a flag that takes one, where argparse would drop the first."""

    _is_given = False

    def __call__(
        self, parser: ArgumentParser, namespace: Namespace, value: object, flag: str | None = None
    ) -> None:
        if flag and self._is_given and value != getattr(namespace, self.dest):
            advice = "; `rps-cp compare` runs several strategies" * (self.dest == "strategy")
            parser.error(f"{flag} can be given only once{advice}")
        self._is_given = True
        setattr(namespace, self.dest, value)
