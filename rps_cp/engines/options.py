"""Named options with defaults, read from and written as text."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, Literal, NamedTuple, get_args, get_origin

from rps_cp.errors import StrategyError, suggestion

Value = bool | int | float | str

_SWITCH = {"on": True, "off": False, "true": True, "false": False, "1": True, "0": False}


class Option(NamedTuple):
    """An option has the type of its default and, if there are `choices`, is one of them."""

    default: Value
    choices: tuple[Value, ...] = ()

    @property
    def valid(self) -> str:
        """The values that it takes, in words."""
        kinds = {bool: "on, off", int: "a whole number", float: "a number", str: "any text"}
        return ", ".join(map(spell, self.choices)) or kinds[type(self.default)]

    def read(self, name: str, text: str) -> Value:
        """The value that `text` spells."""
        spellings: dict[str, Value] = {spell(choice).lower(): choice for choice in self.choices}
        if not spellings and isinstance(self.default, bool):
            spellings.update(_SWITCH)
        try:
            return spellings[text.lower()] if spellings else type(self.default)(text)
        except (KeyError, ValueError):
            hint = suggestion(text, list(spellings))
            raise StrategyError(f"{name} cannot be {text!r}{hint}; it takes {self.valid}") from None


def spell(value: Value) -> str:
    """A value as the command line writes it."""
    return ("on" if value else "off") if isinstance(value, bool) else str(value)


def keyword_options(function: Callable[..., Any]) -> dict[str, Option]:
    """The parameters that have plain defaults; a `Literal` annotation gives the choices."""
    code, positional = function.__code__, function.__defaults__ or ()
    names = code.co_varnames[code.co_argcount - len(positional) : code.co_argcount]
    defaults = dict(zip(names, positional, strict=True)) | (function.__kwdefaults__ or {})
    options = {}
    for name, default in defaults.items():
        if isinstance(default, Value):
            annotation = function.__annotations__.get(name)
            if isinstance(annotation, str):  # postponed, and perhaps naming what is not imported
                with suppress(NameError):
                    annotation = eval(annotation, function.__globals__)
            choices = get_args(annotation) if get_origin(annotation) is Literal else ()
            options[name] = Option(default, choices)
    return options
