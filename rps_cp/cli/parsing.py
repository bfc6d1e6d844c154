"""The argument parser, and the types of argument that several commands take."""

from argparse import (
    Action,
    ArgumentParser,
    ArgumentTypeError,
    Namespace,
    RawDescriptionHelpFormatter,
)
from contextlib import suppress
from functools import partial

from rps_cp.errors import InputError

TYPE_CHECKING = False  # see rps_cp/__init__.py
if TYPE_CHECKING:
    from typing import NoReturn

STRATEGY_HELP = "a name, a model, a source file or cmd:PROGRAM; options follow as in flow:lp=1"
FORCE_HELP = "let an output replace any file, not only an earlier output"
_HELP_WIDTH = 80


class Parser(ArgumentParser):
    """Reports a mistake of usage in one line, like any other bad input."""

    def __init__(self, prog: str, description: str | None, epilog: str, usage: str | None = None):
        # Asking for the terminal's width would load three compression libraries on every run.
        formatter = partial(RawDescriptionHelpFormatter, width=_HELP_WIDTH)
        super().__init__(prog, usage, description, epilog, formatter_class=formatter)
        self.register("action", None, _StoreOnce)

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


def positive_number(text: str) -> float:
    """Parse a limit."""
    with suppress(ValueError):
        if 0 < float(text) < float("inf"):
            return float(text)
    raise ArgumentTypeError(f"expected a number above 0, not {text!r}")


def positive_int(text: str) -> int:
    """Parse a count."""
    if not text.strip().isdecimal() or not int(text):
        raise ArgumentTypeError(f"expected a whole number above 0, not {text!r}")
    return int(text)
