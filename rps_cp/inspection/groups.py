"""Divide a model into groups, and leave some of them out.

A *group* is a function of the author's that runs under `build`, at any depth, with all that is
added while it runs. What `build` adds by calling a library, as in `model.add`, belongs to its line.
Such a line counts as a group too, under a name like `line_12`.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dis import get_instructions
from functools import cached_property
from inspect import isclass, isfunction, ismodule
from types import CellType, CodeType, FunctionType
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from rps_cp.engines.base import Engine
from rps_cp.errors import StrategyError
from rps_cp.inspection.option import NO_GROUP, require_groups
from rps_cp.inspection.relaxations import leaving_out
from rps_cp.inspection.stacks import DEMAND_TREE, Part, Recorder, Stack, is_library
from rps_cp.messages import suggestion
from rps_cp.options.labels import SEVERAL_VALUES
from rps_cp.options.signatures import plain_function

if TYPE_CHECKING:
    from rps_cp.engines.cpsat import CpSat
    from rps_cp.engines.sat import Cnf

LINE = "line_"
OUTSIDE = "outside_build"  # the name for what a decorator of `build` adds
COMPREHENSIONS = ("<listcomp>", "<setcomp>", "<dictcomp>")

Path = tuple[str, ...]
"""The names of the groups that something lies in, the outermost first."""


class Group(NamedTuple):
    """A function with its code, or a line of `build` with none."""

    name: str
    code: CodeType | None = None

    @property
    def docstring(self) -> str | None:
        """Only the code of the function is known, so this makes a function of that."""
        if not self.code:
            return None
        closure = tuple(CellType() for _ in self.code.co_freevars)
        return FunctionType(self.code, {}, closure=closure).__doc__


class GroupedModel:
    """A model as it is built for one instance, and what was `added` to it under each stack.

    Args:
        build: The model's function.
        call_build: Calls it with the instance and the options, and returns the engine.
        every_line: Whether to tell apart the lines of all functions, and not only of `build`.

    Attributes:
        names: The groups that have added something, in the order in which they began to.
    """

    def __init__(
        self, build: Callable[..., Any], call_build: Callable[[], Engine], every_line: bool = False
    ) -> None:
        self.build: CodeType = plain_function(build).__code__
        self._first_lines = _first_lines_of_comprehensions(self.build)
        self.recorder = Recorder(lambda code: every_line or code is self.build)
        engine = self.recorder.record(call_build)
        require_groups(type(engine))
        self.engine = cast("CpSat | Cnf", engine)
        self.added = self.recorder.added_to(engine)
        self.names = list(dict.fromkeys(name for each in self.added for name in self.path(each)))
        if self.names == [OUTSIDE]:
            raise StrategyError("build added nothing to its model; remove any cache around it")

    def groups(self, stack: Stack) -> list[Group]:
        """Return the groups that run in this stack, the outermost first, and each only once."""
        for depth, (function, line) in enumerate(stack):
            if function.code is self.build:
                codes = [called.code for called, _ in stack[depth + 1 :] if not called.is_wrapper]
                named = {name: code for code in codes if (name := _name(code))}
                return [*map(Group, named, named.values())] or [Group(self._line_name(line))]
        return [Group(OUTSIDE)]

    def path(self, stack: Stack) -> Path:
        """Return the names of those groups."""
        return tuple(group.name for group in self.groups(stack))

    def find(self, name: str) -> str | None:
        """Return the group that is meant by this name, in which leading underscores may differ.

        A function that adds nothing here may do so at another size, so any of them is accepted.
        """
        known = self.names if name in self.names else [*self.names, *self._function_names]
        similar = (each for each in known if each.lstrip("_") == name.lstrip("_"))
        return name if name in known else next(similar, None)

    def stacks_in(self, names: Iterable[str]) -> list[Stack]:
        """Return the stacks in which one of these groups runs."""
        found = set(map(self.find, names))
        return [stack for stack in self.added if found.intersection(self.path(stack))]

    def stated_by(self, names: Iterable[str]) -> list[Part]:
        """Return what these groups state. That is all that they add, except for variables."""
        parts = (part for stack in self.stacks_in(names) for part in self.added[stack])
        return [part for part in parts if part.kind not in ("variables", "domains")]

    def without(self, names: Iterable[str]) -> "CpSat | Cnf":
        """Return the engine without what these groups state."""
        return leaving_out(self.engine, self.stated_by(names))

    def skipped_lines(self) -> set[str]:
        """Return the names of the lines of `build` that have code, but have not run."""
        lines = {line for *_, line in self.build.co_lines() if line} - {self.build.co_firstlineno}
        return {*map(self._line_name, lines)} - {*map(self._line_name, self.recorder.lines_run)}

    def _line_name(self, line: int) -> str:
        return f"{LINE}{self._first_lines.get(line, line)}"

    @cached_property
    def _function_names(self) -> list[str]:
        """The functions that are defined in the code that has run, or that this code imports."""
        ran = self.recorder.functions.values()
        namespaces = [each.namespace for each in ran if each.code.co_name != DEMAND_TREE]
        values = [each.code for each in ran] + [v for each in namespaces for v in each.values()]
        codes = (code for code in _code_in(values) if code is not self.build)
        return [*filter(None, map(_name, codes))]


def refuse_unknown(
    names: Sequence[str], models: Iterable[GroupedModel], may_be_skipped: bool = False
) -> None:
    """Raise a StrategyError unless each name is that of a group in one of these builds.

    With `may_be_skipped`, a line that none of them has run is given the benefit of the doubt.
    """
    listed, doubtful = list[str](), set(names if may_be_skipped else ())
    for model in models:
        if not (names := [name for name in names if name != NO_GROUP and not model.find(name)]):
            return
        listed, doubtful = [*dict.fromkeys(listed + model.names)], doubtful & model.skipped_lines()
    if name := next((name for name in names if name not in doubtful), None):
        hint = suggestion(name, listed)
        if name.startswith(LINE):
            hint = " (a line is one only if build adds something there itself)"
        elif "|" in name:
            hint = SEVERAL_VALUES
        elif "." in name:
            hint = " (a group has the name of its function, without the class or the module)"
        raise StrategyError(f"no group {name!r}{hint}; groups: {', '.join(listed)}")


def _name(code: CodeType) -> str:
    """A constructor goes by its class. A lambda or a comprehension has no name, and is no group."""
    *owners, name = code.co_qualname.split(".")
    name = owners[-1] if owners and name.endswith("__") else name
    return "" if name.startswith("<") else name


def _first_lines_of_comprehensions(code: CodeType) -> dict[int, int]:
    """Return, for each line of a comprehension, the line on which the outermost one begins.

    Python 3.11 calls a comprehension from its first line. Later versions run it in place, line by
    line, after they have put its variables aside with LOAD_FAST_AND_CLEAR.
    """
    spans = [
        (each.positions.lineno or 0, each.positions.end_lineno or 0)
        for each in get_instructions(code)
        if each.positions
        if each.opname == "LOAD_FAST_AND_CLEAR"
        or getattr(each.argval, "co_name", "") in COMPREHENSIONS
    ]
    outermost_last = sorted(spans, reverse=True)
    return {line: first for first, last in outermost_last for line in range(first, last + 1)}


def _code_in(values: list[Any]) -> Iterator[CodeType]:
    """Yield the code of the author's functions among these values, and of those inside them."""
    seen = set()
    for value in values:
        if id(value) in seen:
            continue
        seen.add(id(value))
        if isinstance(value, CodeType):
            yield value
            values += value.co_consts
        elif ismodule(value):
            if not is_library(value.__name__) and "-packages" not in repr(value):
                values += vars(value).values()
        elif isclass(value):
            values += () if is_library(value.__module__) else vars(value).values()
        elif callable(value) and hasattr(value, "__wrapped__"):
            values.append(value.__wrapped__)
        elif isfunction(value) and (
            value.__name__ == DEMAND_TREE or not is_library(value.__module__)
        ):
            values.append(value.__code__)
