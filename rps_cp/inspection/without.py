"""Build a model without some of its groups, and bill the run only for the plain build.

Tracing makes a build several times slower. Most groups need none: they are functions of the
model's file that are handed the solver's model, so it is enough to measure that around each call.
Only for any other group, such as a line, is the model built a second time under the recorder.
"""

import sys
from collections.abc import Callable, Sequence
from functools import partial
from inspect import isgeneratorfunction
from typing import TYPE_CHECKING, Any, cast

from rps_cp.engines.base import Engine
from rps_cp.inspection.groups import GroupedModel, Groups, spelling
from rps_cp.inspection.option import require_groups
from rps_cp.inspection.origins import model_of, size_of
from rps_cp.inspection.relaxations import leaving_out
from rps_cp.process.clock import unbilled

if TYPE_CHECKING:
    from rps_cp.engines.cpsat import CpSat
    from rps_cp.engines.sat import Cnf


def build_without(
    build: Callable[..., object], call_build: Callable[[], Engine], names: Sequence[str]
) -> Engine:
    """Return what `GroupedModel(build, call_build).without(names)` does, but sooner."""
    groups, calls = Groups(build), list[tuple[Any, ...]]()

    def measured(function: Callable[..., object], /, *arguments: Any, **keywords: Any) -> object:
        if groups.origin(sys._getframe(1)) in groups.functions:  # this call is another group's
            return function(*arguments, **keywords)
        stated = next(filter(_is_solvers_model, [*arguments, *keywords.values()]), None)
        before = stated and size_of(stated)
        returned = function(*arguments, **keywords)
        calls.append((stated, before, stated and size_of(stated)))
        return returned

    spelled = [spelling(name, groups.global_names) for name in names]
    plain = {name: groups.scope[name] for name in spelled if name}
    groups.scope.update({name: partial(measured, function) for name, function in plain.items()})
    try:
        engine = cast("CpSat | Cnf", call_build())
    finally:
        groups.scope.update(plain)
    require_groups(type(engine))
    with unbilled():
        is_measured = all(spelled) and not any(map(isgeneratorfunction, plain.values()))
        if not is_measured or any(stated is not model_of(engine) for stated, *_ in calls):
            del engine
            return GroupedModel(build, call_build).without(names)
        constraints = {
            at for _, old, new in calls for at in range(old.constraints, new.constraints)
        }
        strategies = {at for _, old, new in calls for at in range(old.strategies, new.strategies)}
        return leaving_out(engine, constraints, strategies)


def _is_solvers_model(value: object) -> bool:
    return any(base.__name__ in ("CpModel", "Formula") for base in type(value).__mro__)
