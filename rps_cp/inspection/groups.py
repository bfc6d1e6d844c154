"""Divide a model into groups, and leave some of them out.

A *group* is a function that `build` calls itself, with all that it adds in all those calls. What
`build` adds by calling a library, as in `model.add`, belongs to its line. Such a line counts as a
group too, under a name like `line_12`.
"""

import sys
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from inspect import getattr_static, getclosurevars, isclass, isfunction, ismodule
from types import CellType, CodeType, FrameType, FunctionType
from typing import TYPE_CHECKING, Any, cast

from rps_cp.engines.base import Engine
from rps_cp.errors import StrategyError
from rps_cp.inspection.option import require_groups
from rps_cp.inspection.origins import Added, Recorder
from rps_cp.inspection.relaxations import leaving_out
from rps_cp.messages import suggestion
from rps_cp.options.signatures import plain_function

if TYPE_CHECKING:
    from rps_cp.engines.cpsat import CpSat
    from rps_cp.engines.sat import Cnf

LINE = "line_"
OUTSIDE = "outside_build"  # the name for what a decorator of `build` adds

_LIBRARIES = {
    *sys.stdlib_module_names,
    *("ortools", "pysat", "rps_cp.game", "rps_cp.lattice"),
    *(f"rps_cp.engines.{name}" for name in ("base", "cpsat", "formula", "interrupts", "sat")),
}


class Groups:
    """The viewpoint that divides a model into groups. An origin is the name of one.

    Attributes:
        build: The code of `build`, without its decorators.
        scope: Its global variables.
        functions: The code of each function that it names, or that it has been seen to call.
        global_names: The names of those that it finds among its global variables.
    """

    def __init__(self, build: Callable[..., object]) -> None:
        function = plain_function(build)
        self.build: CodeType = function.__code__
        self.scope: dict[str, Any] = function.__globals__
        named = list(_functions_named_in(function))
        # Hashing a code object is slow, so these go by their identity.
        self._decorators = {id(wrapper.__code__) for each in named for wrapper in _wrappers(each)}
        codes = [plain_function(each).__code__ for each in named] + list(_nested(self.build))
        self.functions = {_name(code): code for code in codes if not _is_anonymous(code)}
        self.global_names = [
            name
            for name in self.functions
            if name in _names_in(self.build) and isfunction(self.scope.get(name))
        ]

    def origin(self, frame: FrameType | None) -> str | None:
        """Return the outermost group that is running under `build`, or else the line of `build`."""
        group = None
        while frame and frame.f_code is not self.build:
            group = frame.f_code if self._is_group(frame) else group
            frame = frame.f_back
        if not frame:
            return None
        if not group:
            return f"{LINE}{frame.f_lineno}"
        self.functions[name := _name(group)] = group
        return name

    def must_follow(self, frame: FrameType, running: str | None) -> bool:
        """Nothing inside a group is followed, which keeps the tracing cheap."""
        if running is None:
            return frame.f_code is self.build
        if running in self.functions or not self._is_group(frame):
            return False
        frame.f_trace_lines = False
        return True

    def docstring(self, name: str) -> str | None:
        """Return the docstring of a group. Only its code is known, so make a function of that."""
        code = self.functions[name]
        return FunctionType(code, {}, closure=tuple(CellType() for _ in code.co_freevars)).__doc__

    def _is_group(self, frame: FrameType) -> bool:
        code = frame.f_code
        if _is_library(frame.f_globals.get("__name__")):
            return False
        return not _is_anonymous(code) and id(code) not in self._decorators


class GroupedModel:
    """A model as it is built for one instance, and what each of its groups has `added`.

    Args:
        build: The model's function.
        call_build: Calls it with the instance and the options, and returns the engine.
    """

    def __init__(self, build: Callable[..., object], call_build: Callable[[], Engine]) -> None:
        self.groups = Groups(build)
        recorder = Recorder(self.groups)
        engine = recorder.record(call_build)
        require_groups(type(engine))
        self.engine = cast("CpSat | Cnf", engine)
        self.added = {
            name or OUTSIDE: each for name, each in recorder.added_to(self.engine).items()
        }
        if list(self.added) == [OUTSIDE]:
            raise StrategyError("build added nothing to its model; remove any cache around it")

    def find(self, names: Iterable[str]) -> list[str]:
        """Return the groups with these names.

        A function or a line that adds nothing here may do so at another size. So every function
        that `build` names is accepted, and every line of it.
        """
        listed = [*dict.fromkeys([*self.added, *self.groups.functions])]
        codes = [self.groups.build, *_nested(self.groups.build)]
        known = listed + [f"{LINE}{line}" for code in codes for *_, line in code.co_lines() if line]
        found = []
        for name in names:
            if not (group := spelling(name, known)):
                listing = ", ".join(each for each in listed if each != "plays")
                raise StrategyError(
                    f"no group {name!r}{suggestion(name, listed)}; groups: {listing}"
                )
            found.append(group)
        return found

    def added_by(self, names: Iterable[str]) -> list[Added]:
        """Return what the groups with these names have added."""
        return [self.added[name] for name in self.find(names) if name in self.added]

    def without(self, names: Iterable[str]) -> "CpSat | Cnf":
        """Return the engine without what these groups state. Their variables stay."""
        dropped = self.added_by(names)
        constraints = {position for each in dropped for position in each.constraints}
        strategies = {position for each in dropped for position in each.decision_strategies}
        return leaving_out(self.engine, constraints, strategies)


def spelling(name: str, known: list[str]) -> str | None:
    """Return the known name that is meant, in which leading underscores may differ."""
    similar = (each for each in known if each.lstrip("_") == name.lstrip("_"))
    return name if name in known else next(similar, None)


def _functions_named_in(build: FunctionType) -> Iterator[Any]:
    """Yield the functions that `build` can call by name, or finds in a module, class or list."""
    names = _names_in(build.__code__)
    values = [build.__globals__.get(name) for name in names]
    for value in [*values, *getclosurevars(build).nonlocals.values()]:
        members = [value]
        if ismodule(value) or isclass(value):
            members += [getattr_static(value, name, None) for name in names]
        elif isinstance(value, list | tuple | dict):
            members += value.values() if isinstance(value, dict) else value
        for member in filter(callable, members):
            if isfunction(function := plain_function(member)) and not _is_library(
                function.__module__
            ):
                yield member


def _wrappers(function: Any) -> Iterator[FunctionType]:
    """Yield the functions that decorators have put around this one."""
    while hasattr(function, "__wrapped__"):
        if isfunction(function):
            yield function
        function = function.__wrapped__


def _names_in(code: CodeType) -> list[str]:
    """Return the names of the globals and the attributes that this code uses."""
    return [name for each in (code, *_nested(code)) for name in each.co_names]


def _nested(code: CodeType) -> Iterator[CodeType]:
    """Yield the code of the functions and comprehensions that are written inside this code."""
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from (constant, *_nested(constant))


def _name(code: CodeType) -> str:
    """A constructor goes by the name of its class."""
    *owners, name = code.co_qualname.split(".")
    return owners[-1] if owners and name.endswith("__") else name


def _is_anonymous(code: CodeType) -> bool:
    return code.co_name.startswith("<")  # a comprehension or a lambda


@cache
def _is_library(module: str | None) -> bool:
    return any(f"{module}.".startswith(f"{library}.") for library in _LIBRARIES)
