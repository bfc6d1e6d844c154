"""The settings of a strategy that tuning may try."""

from collections.abc import Mapping, Sequence
from random import Random
from typing import NamedTuple

from rps_cp.errors import InputError, MissingSolverError, StrategyError
from rps_cp.options.labels import Option, Value, format_value
from rps_cp.process.pool import WorkerPool
from rps_cp.strategies.base import Strategy
from rps_cp.strategies.catalogue import with_options
from rps_cp.strategies.run import describe_in_worker

_MOST_CHANGES_AT_ONCE = 3

Changes = Mapping[str, str]
"""A setting, given by the options in which it differs from the starting one."""


class Space(NamedTuple):
    """What may be tried.

    Attributes:
        start: The strategy with its starting setting.
        values: The values of each option that varies, the starting one first.
        presets: The settings that the engine suggests. Their changes may only help together.
    """

    start: Strategy
    values: Mapping[str, list[str]]
    presets: Sequence[Changes]

    def strategy(self, changes: Changes) -> Strategy:
        """Return the strategy with this setting. Equal settings have equal labels."""
        in_order = {name: changes[name] for name in self.values if name in changes}
        return with_options(self.start, in_order)

    def near(self, changes: Changes, random: Random) -> Changes:
        """Return this setting with one to three options changed at random."""
        count = random.randint(1, min(_MOST_CHANGES_AT_ONCE, len(self.values)))
        setting = {name: values[0] for name, values in self.values.items()} | dict(changes)
        for name in random.sample(list(self.values), count):
            others = [value for value in self.values[name] if value != setting[name]]
            setting[name] = random.choice(others)
        return {name: value for name, value in setting.items() if value != self.values[name][0]}


def space_of(strategy: Strategy, pool: WorkerPool) -> Space:
    """Return what there is to vary. In the label, `a=1|2` lists values, and `b=1` fixes one."""
    if strategy.is_program:
        raise InputError(f"{strategy.label} is a program, and has no options to tune")
    given = strategy.given_options
    listed = {name: text.split("|") for name, text in given.items() if "|" in text}
    start = with_options(strategy, {}, dropping=listed)
    description = describe_in_worker(start, pool)
    if description.missing:
        raise MissingSolverError(f"{strategy.label}: {description.missing}")
    offered = {**description.tunable, **description.own_options}

    def setting_of(name: str) -> str:
        """Two names may stand for the same setting."""
        return (name in offered and offered[name].alias_of) or name

    usual = {setting_of(name): option.default for name, option in offered.items()}
    usual |= {setting_of(name): value for name, value in description.options.items()}
    choices = {
        name: list(map(format_value, option.choices or (True, False)))
        for name, option in offered.items()
        if option.choices or isinstance(option.default, bool)
        if setting_of(name) not in map(setting_of, given)
    }
    values = {}
    for name, texts in (choices | listed).items():
        texts = list(dict.fromkeys(map(str.strip, texts)))
        default = usual.get(setting_of(name))
        others = [text for text in texts if not _stands_for(text, default)]
        if name in listed and (default is None or others == texts):
            start = with_options(start, {name: texts[0]})  # the default is not among them
        elif default is not None:
            texts = [format_value(default), *others]
        if len(texts) > 1:
            values[name] = texts
    if not values:
        raise InputError(f"{strategy.label} has nothing to vary; list values, as in NAME=1|2|3")
    return Space(
        start, values, [_as_changes(each, values) for each in description.presets.values()]
    )


def _as_changes(preset: Mapping[str, Value], values: Mapping[str, list[str]]) -> Changes:
    """Return as much of a preset as the options that vary can express."""
    texts = {name: format_value(value) for name, value in preset.items()}
    return {name: text for name, text in texts.items() if text in values.get(name, [])[1:]}


def _stands_for(text: str, value: Value | None) -> bool:
    try:
        return value is not None and Option(value).read("", text) == value
    except StrategyError:
        return False
