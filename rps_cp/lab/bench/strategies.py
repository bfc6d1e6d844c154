"""Load the strategies of a benchmark or a comparison, each configuration only once."""

import os
from collections.abc import Callable, Sequence
from contextlib import closing

from rps_cp.errors import MissingSolverError
from rps_cp.events import Settings
from rps_cp.game.instance import Instance
from rps_cp.lab.bench.fingerprint import fingerprint
from rps_cp.lab.bench.machine import Executor, LocalMachine
from rps_cp.lab.results.records import Provenance
from rps_cp.messages import Warn
from rps_cp.options.labels import expand_alternatives, split_label
from rps_cp.result import Result
from rps_cp.strategies.base import Strategy
from rps_cp.strategies.catalogue import built_in_names, find_strategy
from rps_cp.strategies.function_model import FunctionModel, model_of
from rps_cp.strategies.run import run

LabelOrFunction = str | Callable[..., object]


def load_strategies(
    wanted: Sequence[LabelOrFunction] | None, executor: Executor, warn: Warn
) -> dict[Strategy, list[Provenance]]:
    """Load them all first, so that a mistake is refused before any time is spent.

    If none are named, these are all the built-in strategies whose solvers are installed.
    """
    loaded: dict[Strategy, list[Provenance]] = {}
    spellings: dict[tuple[str, str], str] = {}
    for strategy in _find_strategies(wanted or built_in_names()):
        try:
            provenances = executor.provenances(strategy)
        except MissingSolverError as error:
            if wanted:
                raise
            warn(f"passing over {error}")
            continue
        # Two copies of a user's file may have different helpers beside them.
        place = "" if provenances[0].is_built_in else os.path.realpath(strategy.path)
        configuration = provenances[0].configuration(strategy.label)
        first = spellings.setdefault((configuration, place), strategy.label)
        if first == strategy.label:
            loaded[strategy] = provenances
        else:
            warn(f"{strategy.label} is the same as {first}, and runs once")
    return loaded


def _find_strategies(wanted: Sequence[LabelOrFunction]) -> list[Strategy]:
    """Return a strategy for each variant of a label and for each function, in the given order."""
    by_label: dict[str, Strategy] = {}
    taken = set(expand_alternatives(each for each in wanted if isinstance(each, str)))
    for index, each in enumerate(wanted):
        if isinstance(each, str):
            by_label |= {label: find_strategy(label) for label in expand_alternatives([each])}
        elif each not in wanted[:index]:
            model = function_strategy(each)
            # Runs are told apart by their labels, but several functions may have one name.
            name, number = split_label(model.label)[0], 1
            options = model.label.removeprefix(name)
            while model.label in taken:
                number += 1
                model.label = f"{name}-{number}{options}"
            taken.add(model.label)
            by_label[model.label] = model
    return list(by_label.values())


def function_strategy(build: Callable[..., object]) -> FunctionModel:
    """Return a function or a `partial` as a strategy whose stored runs can be found again."""
    model = model_of(build)
    model.fingerprint, model.libraries = fingerprint(model.label, model.build)
    return model


def compare(
    instance: Instance, labels: Sequence[str] | None, settings: Settings, warn: Warn
) -> list[Result]:
    """Run strategies on one instance, one after the other, each in a process of its own."""
    with closing(LocalMachine()) as machine:
        return [
            result
            for strategy in load_strategies(labels, machine, warn)
            for result in run(instance, strategy, settings, machine.pool)
        ]
