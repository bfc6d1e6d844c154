"""Which strategies there are, and what a STRATEGY argument means. It loads no solver library."""

import os
import re
import sys
from collections.abc import Callable, Container, Iterator, Mapping
from importlib import import_module
from typing import TypeVar

from rps_cp.arguments import wrong_type
from rps_cp.errors import InputError, StrategyError
from rps_cp.events import Built, Event, Settings, Started
from rps_cp.game.instance import DEEPEST_RECURSION, Instance
from rps_cp.messages import suggestion
from rps_cp.options.labels import (
    Value,
    format_value,
    join_label,
    parse_options,
    resolve_options,
    split_label,
)
from rps_cp.strategies.base import PACKAGE, Description, Strategy, first_line

DEFAULT = "unrolled"  # the default at the judge's sizes
AUTO = "auto"  # the default above those sizes
REFERENCE = "dfs:memo=on"  # against which the others are checked
CERTIFIER = "matching"  # the only one that writes certificates

SEARCHES = {"dfs": "rps_cp.search.dfs", "matching": "rps_cp.search.matching.stages"}

StrategyArgument = str | os.PathLike[str] | Callable[..., object]
"""A strategy in the Python API: a label, the path of a file, or a model's `build` function."""
AnyStrategy = TypeVar("AnyStrategy", bound=Strategy)
_ENGINE_OF_SEARCHES = "Python"


def models_folder() -> str:
    """Return the folder of the built-in models. It is beside the package in a checkout."""
    installed = os.path.join(PACKAGE, "models")
    in_checkout = os.path.join(os.path.dirname(PACKAGE), "models")
    return installed if os.path.isdir(installed) else in_checkout


def built_in_names() -> list[str]:
    """Return the searches and the built-in models. AUTO is left out, as it only runs others."""
    files = sorted(os.listdir(models_folder()))
    models = [name.removesuffix(".py") for name in files if re.fullmatch(r"[^_.].*\.py", name)]
    return [*SEARCHES, *models]


def is_built_in(strategy: Strategy) -> bool:
    """Return whether its code is ours. A user's file may have the name of a built-in model."""
    if not strategy.path:
        return not strategy.is_program and split_label(strategy.label)[0] in (*SEARCHES, AUTO)
    name = os.path.basename(strategy.path).removesuffix(".py")
    return name in built_in_names() and find_strategy(name).definition == strategy.definition


def find_strategy(label: str) -> Strategy:
    """Return the strategy for `NAME[:OPTIONS]`, `MODEL[:OPTIONS]`, `cmd:COMMAND` or a source."""
    prefix, _, command = label.partition(":")
    if prefix in ("cmd", "cmd-any"):
        from rps_cp.strategies.programs.command_line import split_command
        from rps_cp.strategies.programs.program import Program

        return Program(label, split_command(command), any_size=prefix == "cmd-any")
    name, options = (label, "") if os.path.isfile(label) else split_label(label)
    if name in SEARCHES:
        return Search(label, parse_options(options), SEARCHES[name])
    if name == AUTO:
        from rps_cp.strategies.auto import FOR_SEVERAL_BEATERS, FOR_SINGLE_BEATERS, Auto

        lists = ([*map(find_strategy, each)] for each in (FOR_SINGLE_BEATERS, FOR_SEVERAL_BEATERS))
        return Auto(label, parse_options(options), find_strategy("matching"), *lists)
    if name in built_in_names():
        return _model_in_file(label, os.path.join(models_folder(), f"{name}.py"), options)
    return _strategy_in_file(label, name, options)


def strategy_from_argument(
    strategy: StrategyArgument, options: Mapping[str, Value] | None = None
) -> Strategy:
    """Return the strategy that a Python caller means. `options` override those in its label."""
    if isinstance(strategy, str | os.PathLike):
        found = find_strategy(os.fspath(strategy))
    elif callable(strategy):
        from rps_cp.strategies.function_model import model_of

        found = model_of(strategy)
    else:
        raise wrong_type("the strategy", "a name, a path or a build function", strategy)
    if not isinstance(options, Mapping | None):
        raise wrong_type("the options", "a dict", options)
    return with_options(found, options) if options else found


def with_options(
    strategy: AnyStrategy, options: Mapping[str, Value], dropping: Container[str] = ()
) -> AnyStrategy:
    """Return a copy in which these options override those in its label, and others are dropped."""
    if strategy.is_program:
        raise InputError("a program takes no options; put its arguments after its name")
    texts = {str(name): _option_text(name, value) for name, value in options.items()}
    changed = object.__new__(type(strategy))  # `copy` would pickle a model that is a function
    vars(changed).update(vars(strategy))

    def updated(old: Mapping[str, str]) -> dict[str, str]:
        return {option: text for option, text in old.items() if option not in dropping} | texts

    changed.given_options = updated(strategy.given_options)
    # The label of a `partial` also shows keywords that are no options.
    name, shown = split_label(strategy.label)
    changed.label = join_label(name, updated({**parse_options(shown), **strategy.given_options}))
    return changed


def _strategy_in_file(label: str, path: str, options: str) -> Strategy:
    from rps_cp.strategies.programs.languages import LANGUAGES, is_source_of_program

    if is_source_of_program(path):
        from rps_cp.strategies.programs.program import SourceProgram

        if path != label:
            why = "does not import rps_cp, so it is" if path.endswith(".py") else "is"
            raise StrategyError(f"{path} {why} a program: no options")
        return SourceProgram(path)
    if path.endswith((".py", ".mzn")):
        return _model_in_file(label, path, options)
    names, name = [*built_in_names(), AUTO], path.partition(":")[0]
    if name in names or name.endswith((".py", ".mzn")):
        raise StrategyError(f"{label}: write each option as NAME=VALUE, as in flow:lp=1")
    if os.path.isfile(label) or os.path.splitext(name)[1]:
        *others, last = (language.name for language in LANGUAGES)
        raise StrategyError(
            f"{label}: rps-cp builds only {', '.join(others)} and {last}; for any other program, "
            'give the command that runs it, as in cmd:./a.out or "cmd:java -jar sol.jar"'
        )
    raise StrategyError(
        f"no strategy {name!r}{suggestion(name, names)}; there are {', '.join(names)}, "
        "a model FILE.py or FILE.mzn, a solution such as sol.cpp, and cmd:PROGRAM"
    )


def _model_in_file(label: str, path: str, options: str) -> Strategy:
    from rps_cp.strategies.model import MiniZincModel, Model
    from rps_cp.strategies.user_code import read_source

    kind = MiniZincModel if path.endswith(".mzn") else Model
    return kind(label, parse_options(options), path, read_source(path))


def _option_text(name: str, value: object) -> str:
    if hasattr(value, "tolist"):  # one of NumPy's numbers
        value = value.tolist()
    if isinstance(value, os.PathLike):
        return str(os.fspath(value))
    if not isinstance(value, Value):
        raise wrong_type(f"the option {name}", "a bool, a number or a str", value)
    return format_value(value)


class Search(Strategy):
    """The function `search` of a module. Its keyword parameters are the options.

    The module may set WRITES_PROOFS, and may list in LATE_IMPORTS what it imports only at need.
    """

    def __init__(self, label: str, given_options: Mapping[str, str], module: str) -> None:
        super().__init__(label, given_options)
        self.module = module

    def describe(self) -> Description:
        from rps_cp.options.signatures import function_options

        module = import_module(self.module)
        own_options = function_options(module.search)
        return Description(
            _ENGINE_OF_SEARCHES,
            first_line(module.__doc__),
            own_options,
            options=resolve_options(own_options, self.given_options),
            writes_proofs=getattr(module, "WRITES_PROOFS", False),
        )

    def events(self, instance: Instance, settings: Settings) -> Iterator[Event]:
        module = import_module(self.module)
        self.refuse_unless_able(settings, True, getattr(module, "WRITES_PROOFS", False))
        # Reading the signature takes longer than many whole runs, so it is skipped if possible.
        options = self.describe().options if self.given_options else {}
        sys.setrecursionlimit(max(sys.getrecursionlimit(), DEEPEST_RECURSION))
        yield Started(_ENGINE_OF_SEARCHES)
        yield Built({})
        yield from module.search(instance, settings, **options)

    def preloads(self) -> list[str]:
        late_imports = getattr(import_module(self.module), "LATE_IMPORTS", ())
        return [*super().preloads(), "rps_cp.options.signatures", self.module, *late_imports]
