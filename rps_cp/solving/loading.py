"""Load a search or a model file, and settle its options. Built-in models get no other door."""

import sys
from collections.abc import Callable, Iterator, Mapping
from importlib import import_module
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

from rps_cp.engines.base import Model, Request
from rps_cp.engines.options import Option, Value, keyword_options, spell
from rps_cp.errors import StrategyError, suggestion
from rps_cp.game.instance import Instance, Play
from rps_cp.result import Stats
from rps_cp.solving.catalogue import Strategy

DROPS_PLAYS = "symmetry"
"""A model's option of this name is turned off when all plays are wanted."""


class Search(Model):
    """A search in plain Python, in the shape of a model that has nothing to build."""

    engine = "Python"

    def __init__(self, run: Callable[[Stats], Iterator[Play]]) -> None:
        self.run = run

    def solve(self, request: Request) -> Iterator[Play]:
        try:
            yield from self.run(request.stats)
        finally:
            if request.log:
                print("search:", *(f"{k}={n}" for k, n in request.stats.items()), file=sys.stderr)


class Loaded(NamedTuple):
    """A strategy's code, with its own options and its engine's."""

    summary: str
    engine: type[Model]
    function: Callable[..., Any]
    offered: dict[str, Option]
    own_values: dict[str, Value]
    engine_values: dict[str, Value]

    def build(self, instance: Instance, all_plays: bool = False) -> Model:
        """State the problem for this instance."""
        values = dict(self.own_values)
        if all_plays and DROPS_PLAYS in values:
            values[DROPS_PLAYS] = False
        if self.engine is Search:
            return Search(lambda stats: self.function(instance, stats, **values))
        model = self.function(instance, **values)
        if not isinstance(model, self.engine):
            code = self.function.__code__
            place = f"{code.co_filename}: line {code.co_firstlineno}"
            returned = f"{type(model).__name__}, not {self.engine.__name__}"
            raise StrategyError(f"{place}: build returned {returned}")
        return model


def load(strategy: Strategy) -> Loaded:
    """Run the strategy's file and check the options given."""
    engine: type[Model]
    if strategy.kind == "search":
        module = import_module(f"rps_cp.search.{strategy.target}")
        function, engine = module.plays, Search
    else:
        module = _execute(strategy)
        function, engine = module.build, _engine_of(module, strategy.target)
    own = keyword_options(function)
    engine_options = dict(engine.options)
    for name, default in getattr(module, "ENGINE_DEFAULTS", {}).items():
        option = _engine_option(engine, name, own)
        engine_options[name] = option._replace(default=option.read(name, spell(default)))
    offered = engine_options | own
    values = {name: option.default for name, option in offered.items()}
    for name, text in strategy.options.items():
        values[name] = (offered.get(name) or _engine_option(engine, name, own)).read(name, text)
    own_values = {name: values.pop(name) for name in own}
    engine.check_options(values)
    return Loaded(
        (module.__doc__ or "").strip().partition("\n")[0],
        engine,
        function,
        own | offered,
        own_values,
        values,
    )


def blame(error: BaseException, strategy: Strategy) -> str:
    """One line on an exception, pointing at the model file's own line where there is one."""
    from traceback import extract_tb

    lines = [f.lineno for f in extract_tb(error.__traceback__) if f.filename == strategy.target]
    message = " ".join(str(error).split())[:300]
    if isinstance(error, SyntaxError) and error.filename == strategy.target:
        lines, message = [error.lineno], error.msg
    place = f"{strategy.target}: line {lines[-1]}: " if lines else ""
    return f"{place}{type(error).__name__}: {message}".removesuffix(": ")


def _execute(strategy: Strategy) -> ModuleType:
    module = ModuleType("rps_cp_model")
    module.__file__ = strategy.target
    sys.modules[module.__name__] = module  # dataclasses look their module up here
    try:
        exec(compile(strategy.source, strategy.target, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        raise StrategyError(blame(error, strategy)) from None
    if not isinstance(getattr(module, "build", None), FunctionType):
        raise StrategyError(
            f"{strategy.target}: a model file must define build(instance); "
            f"to run it as a program, write 'cmd:python3 {strategy.target}'"
        )
    return module


def _engine_of(module: ModuleType, path: str) -> type[Model]:
    """The engine that the file imports, so that its options can be checked before any building."""
    names = dict(vars(module))
    for value in vars(module).values():
        if isinstance(value, ModuleType) and value.__name__.startswith("rps_cp.engines."):
            names |= vars(value)
    engines = {v for v in names.values() if isinstance(v, type) and Model in v.__bases__}
    if len(engines) != 1:
        raise StrategyError(f"{path}: import exactly one of CpSat, Csp and Cnf, and return it")
    return engines.pop()


def _engine_option(engine: type[Model], name: str, own: Mapping[str, Option]) -> Option:
    known = {**engine.passed_through(), **engine.options}
    if name in known:
        return known[name]
    listed = ", ".join(filter(None, [*own, *engine.options, engine.other_options])) or "none"
    raise StrategyError(f"no option {name!r}{suggestion(name, [*own, *known])}; options: {listed}")
