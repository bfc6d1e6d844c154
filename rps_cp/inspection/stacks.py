"""Record, for each variable and constraint, the author's lines that were running as it was added.

The recorder does not hook the solvers' methods. It traces the author's code, and looks at how the
solver's model has grown in between. So it makes no difference by what method something is added.
"""

import gc
import sys
from collections.abc import Callable, Sized
from dataclasses import dataclass
from functools import cache
from inspect import isfunction
from types import CodeType, FrameType
from typing import Any, Literal, NamedTuple

from rps_cp.engines.base import Engine
from rps_cp.engines.sat import Cnf, Formula

Kind = Literal["variables", "constraints", "assumptions", "decision_strategies", "domains"]

DEMAND_TREE = "add_demand_tree"  # it is ours, but states constraints as an author's function does
_LIBRARIES = {*sys.stdlib_module_names, "numpy", "ortools", "pandas", "pysat", "rps_cp"}
_BUILT_IN_MODELS = ("rps_cp.models.", "rps_cp.redundant.")
_CONSTRUCTORS = {"CpModel.__init__", "Formula.__init__"}
_INTEGER_MAKERS = {"CpModel.new_int_var", "CpModel.new_int_var_from_domain"}
_LISTS: tuple[Kind, ...] = ("variables", "constraints", "assumptions", "decision_strategies")


class Part(NamedTuple):
    """Some entries of one list in the solver's model. A domain has its variable's position."""

    kind: Kind
    positions: range


@dataclass(eq=False)
class Function:
    """One of the author's functions, lambdas or comprehensions, with its global variables."""

    code: CodeType
    namespace: dict[str, Any]
    is_wrapper: bool  # a decorator has put it around another function


Stack = tuple[tuple[Function, int], ...]
"""The author's functions that are running, the outermost first, each with the line it is at."""


class Recorder:
    """Notes what is added under each stack, to each `CpModel` and `Formula`.

    Args:
        follows_lines: Says of a function whether its lines are to be told apart, which is slower.
            Otherwise its stacks have the line at which it was entered.

    Attributes:
        functions: The author's functions that have run, by the `id` of their code.
        lines_run: The lines that have run, of those that are followed.
    """

    def __init__(self, follows_lines: Callable[[CodeType], bool] = lambda _: True) -> None:
        self.functions: dict[int, Function] = {}
        self.lines_run: set[int] = set()
        self._follows_lines = follows_lines
        self._running: Stack = ()
        self._models: dict[object, _Growth] = {}

    def record(self, build: Callable[[], Engine]) -> Engine:
        """Call this function, which builds the model, and return its result."""
        previous = sys.gettrace()
        sys.settrace(self._on_call)
        try:
            return build()
        finally:
            sys.settrace(previous)

    def added_to(self, engine: Any) -> dict[Stack, list[Part]]:
        """Return what was added to the model of a `CpSat` or a `Cnf`, in the order of adding."""
        stated = engine.formula if isinstance(engine, Cnf) else engine.model
        growth = self._models.get(stated) or _Growth(stated)
        growth.note(())
        return growth.added

    def function_of(self, frame: FrameType) -> Function | None:
        """Return the function that runs in this frame, unless it is a library's."""
        code = frame.f_code
        if is_library(frame.f_globals.get("__name__")) and code.co_name != DEMAND_TREE:
            return None
        if id(code) not in self.functions:  # hashing the code itself would be slow
            self.functions[id(code)] = Function(code, frame.f_globals, _is_wrapper(code))
        return self.functions[id(code)]

    def _on_call(self, frame: FrameType, event: str, _: object) -> Any:
        if function := self.function_of(frame):
            self._move_to((*self._running, (function, frame.f_lineno)))
            frame.f_trace_lines = self._follows_lines(function.code)
            return self._on_step
        name = frame.f_code.co_qualname
        if name in _INTEGER_MAKERS and (growth := self._models.get(frame.f_locals["self"])):
            growth.note_next_domain(self._running)
        return self._on_step_of_constructor if name in _CONSTRUCTORS else None

    def _on_step(self, frame: FrameType, event: str, _: object) -> Any:
        """A generator also returns at each `yield`, and is called again when it resumes."""
        if event == "return":
            self._move_to(self._running[:-1])
        elif event == "line":
            self.lines_run.add(frame.f_lineno)
            self._move_to((*self._running[:-1], (self._running[-1][0], frame.f_lineno)))
        return self._on_step

    def _on_step_of_constructor(self, frame: FrameType, event: str, _: object) -> None:
        if event == "return":  # before that, it has no lists to count
            self._models[frame.f_locals["self"]] = _Growth(frame.f_locals["self"])

    def _move_to(self, stack: Stack) -> None:
        for growth in self._models.values():
            growth.note(self._running)
        self._running = stack


class _Growth:
    """What has been `added` to one `CpModel` or `Formula` under each stack."""

    def __init__(self, stated: Any) -> None:
        self.added: dict[Stack, list[Part]] = {}
        self._sizes = [0] * len(_LISTS)
        self._measure: Callable[[], list[int]]
        if isinstance(stated, Formula):
            self._measure = lambda: [stated.variable_count, len(stated.clauses), 0, 0]
        else:
            proto = stated.proto
            lists: list[Sized] = [proto.variables, proto.constraints, proto.assumptions]
            lists.append(proto.search_strategy)
            self._measure = lambda: [*map(len, lists)]

    def note(self, stack: Stack) -> None:
        """Put what is new since the last call down to this stack."""
        if (sizes := self._measure()) == self._sizes:
            return
        for kind, before, now in zip(_LISTS, self._sizes, sizes, strict=True):
            if now < before:  # it was cleared, as by `clear_assumptions`
                for parts in self.added.values():
                    parts[:] = [part for part in parts if part.kind != kind]
                before = 0
            if now > before:
                self.added.setdefault(stack, []).append(Part(kind, range(before, now)))
        self._sizes = sizes

    def note_next_domain(self, stack: Stack) -> None:
        """Note that the next variable is an integer, whose domain the author chooses."""
        position = self._measure()[0]
        self.added.setdefault(stack, []).append(Part("domains", range(position, position + 1)))


@cache
def is_library(module: str | None) -> bool:
    """Return whether the module of this name is a solver's, Python's, or one of ours."""
    name = module or ""
    return name.partition(".")[0] in _LIBRARIES and not name.startswith(_BUILT_IN_MODELS)


def _is_wrapper(code: CodeType) -> bool:
    """A wrapper is a closure. `functools.wraps` marks its function, to which no frame points."""
    is_closure = code.co_freevars and not code.co_name.startswith("<")
    functions = filter(isfunction, gc.get_referrers(code) if is_closure else ())
    return any(hasattr(function, "__wrapped__") for function in functions)
