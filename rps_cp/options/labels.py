"""Options, and the labels in which they are written.

The label `flow:lp=1,presolve=on` has the name `flow` and two options. Where several strategies or
families are wanted, a value may list alternatives: `flow:lp=0|1` stands for two labels.
"""

import re
from collections.abc import Iterable, Mapping
from itertools import product
from math import prod
from typing import NamedTuple

from rps_cp.errors import InputError, StrategyError
from rps_cp.messages import suggestion

Value = bool | int | float | str

_BOOLEANS = {"on": True, "off": False, "true": True, "false": False, "1": True, "0": False}
_TYPE_NAMES = {bool: "on, off", int: "a whole number", float: "a number", str: "any text"}
MOST_VARIANTS = 1000
SEVERAL_VALUES = " (only bench, compare and tune take several values)"

# The options begin at the first colon that is followed by an option's name or by nothing. So the
# colon of a Windows drive is part of the name, and so is everything in a command line.
_LABEL = r"(?s)(?!cmd(?:-any)?:)(.*?):([\s,]*(?:\w+\s*(?:[=,].*)?)?)"


class DropsPlays(NamedTuple):
    """Marks an option that may lose some winning plays, such as symmetry breaking.

    Write it in the parameter's annotation: `ordered: Annotated[bool, DropsPlays()] = True`.

    Args:
        unless: The value with which no play is lost. `--all` and `--shortest` use it.
    """

    unless: Value = False


class Option(NamedTuple):
    """One option of an engine, a model or a family.

    Args:
        default: The value if none is given. A given value must have the same type.
        choices: The only values that are allowed. If it is empty, all values of the type are.
        drops_plays: Set if the option may lose some winning plays.
        alias_of: The name of another option, if this is only a second name for that.
        help: One sentence on what the option does, for `rps-cp strategies`.
    """

    default: Value
    choices: tuple[Value, ...] = ()
    drops_plays: DropsPlays | None = None
    alias_of: str = ""
    help: str = ""

    @property
    def valid(self) -> str:
        """The values that it takes, in words."""
        return ", ".join(map(format_value, self.choices)) or _TYPE_NAMES[type(self.default)]

    def read(self, name: str, text: str) -> Value:
        """Return the value that `text` stands for, or raise a StrategyError that names `name`."""
        spellings = {format_value(choice).lower(): choice for choice in self.choices}
        if any(isinstance(value, bool) for value in self.choices or [self.default]):
            spellings.update(_BOOLEANS)
        try:
            return spellings[text.lower()] if spellings else type(self.default)(text)
        except (KeyError, ValueError):
            hint = SEVERAL_VALUES if "|" in text else suggestion(text, list(spellings))
            raise StrategyError(f"{name} cannot be {text!r}{hint}; it takes {self.valid}") from None


def format_value(value: Value) -> str:
    """Return a value as the command line writes it."""
    if isinstance(value, bool):
        return "on" if value else "off"
    return str(value)


def format_briefly(value: Value) -> str:
    """Return a value as one would type it: like `format_value`, but 3 for 3.0."""
    text = format_value(value)
    return text.removesuffix(".0") if isinstance(value, float) else text


def resolve_options(offered: Mapping[str, Option], given: Mapping[str, str]) -> dict[str, Value]:
    """Return the value of each offered option, which is its default unless a text is `given`."""
    return defaults_of(offered) | read_options(offered, given)


def defaults_of(offered: Mapping[str, Option]) -> dict[str, Value]:
    """Return the default of each option."""
    return {name: option.default for name, option in offered.items()}


def keeping_all_plays(offered: Mapping[str, Option]) -> dict[str, Value]:
    """Return, for each option that may drop plays, the value with which it drops none."""
    return {name: each.drops_plays.unless for name, each in offered.items() if each.drops_plays}


def read_options(
    known: Mapping[str, Option], given: Mapping[str, str], listed: Iterable[str] | None = None
) -> dict[str, Value]:
    """Return the value for each given text.

    The error for an unknown option lists the `known` ones, or else what is `listed`.
    """
    values: dict[str, Value] = {}
    for name, text in given.items():
        if name not in known:
            listing = ", ".join(filter(None, listed or known)) or "none"
            hint = suggestion(name, list(known))
            if not text:
                hint += "; an option is NAME=VALUE, and + joins the items of a list"
            raise StrategyError(f"no option {name!r}{hint}; options: {listing}")
        value = known[name].read(name, text)
        for other in _same_setting(name, values, known):
            if values[other] != value:
                raise StrategyError(f"{other} and {name} are the same setting; give one of them")
        values[name] = value
    return values


def overlay(layers: Iterable[Mapping[str, Value]], known: Mapping[str, Option]) -> dict[str, Value]:
    """Merge sets of values. Each overrides those before it, under any name for the same setting."""
    values: dict[str, Value] = {}
    for layer in layers:
        for name, value in layer.items():
            for other in _same_setting(name, values, known):
                del values[other]
            values[name] = value
    return values


def _same_setting(name: str, others: Iterable[str], known: Mapping[str, Option]) -> list[str]:
    """Return those of the other options that are this one under another name."""
    setting = known[name].alias_of or name
    return [each for each in others if each != name and (known[each].alias_of or each) == setting]


def split_label(label: str) -> tuple[str, str]:
    """Return the name of a label, and its options as they are written."""
    if ":" in label and (parts := re.fullmatch(_LABEL, label)):
        return parts[1], parts[2]
    return label, ""


def parse_options(text: str) -> dict[str, str]:
    """Split `name=value,name=value` into the text that is given for each option."""
    options = {}
    for setting in filter(None, text.split(",")):
        name, _, value = map(str.strip, setting.partition("="))
        if name in options:
            raise StrategyError(f"option {name} is given twice")
        options[name] = value
    return options


def join_label(name: str, options: Mapping[str, str]) -> str:
    """Return the label with this name and these options."""
    settings = ",".join(f"{option}={value}" for option, value in options.items())
    return f"{name}:{settings}" if settings else name


def expand_alternatives(labels: Iterable[str]) -> list[str]:
    """Return a label for each combination of alternatives, without repeating any label."""
    return list(dict.fromkeys(variant for label in labels for variant in _variants(label)))


def _variants(label: str) -> list[str]:
    name, text = split_label(label)
    if "|" not in text:
        return [label]
    options = parse_options(text)
    alternatives = [[value.strip() for value in values.split("|")] for values in options.values()]
    if (count := prod(map(len, alternatives))) > MOST_VARIANTS:
        raise InputError(f"{name}: a label has at most {MOST_VARIANTS:,} variants, not {count:,}")
    return [
        join_label(name, dict(zip(options, chosen, strict=True)))
        for chosen in product(*alternatives)
    ]
