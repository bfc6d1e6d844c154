"""Record, while a model's `build` runs, which of its lines states each constraint and domain."""

import sys
from collections import defaultdict
from collections.abc import Callable, Mapping
from types import FrameType
from typing import Any, Literal, NamedTuple

from ortools.sat.python.cp_model import CpModel

from rps_cp.engines.base import Engine
from rps_cp.engines.formula import Formula

CallChain = tuple[tuple[str, int], ...]
"""The lines of the model that were running, as file and number, from the innermost outwards."""

_COMPREHENSIONS = ("<genexpr>", "<listcomp>", "<setcomp>", "<dictcomp>")


class Restriction(NamedTuple):
    """A constraint, or the domain of an integer variable, by its index in the solver's model."""

    kind: Literal["constraint", "domain"]
    position: int


class OriginRecorder:
    """Follows `build` line by line, and notes how each `CpModel` and `Formula` grows.

    Only the model's own lines are followed. So what a library or a helper in another file adds
    belongs to the line that called it, by whatever method it is added.

    `files` gives the file of each function, by its name, whose code no longer knows its file.
    """

    def __init__(self, path: str, build: Callable[..., object], files: Mapping[str, str]) -> None:
        # In a notebook each cell is a file of its own, but all cells share their globals.
        self._path, self._globals = path, getattr(build, "__globals__", None)
        self._files = files
        self._chains: list[CallChain] = [()]  # one for each call that has not returned
        self._counted: dict[CpModel | Formula, int] = {}
        self._origins: dict[object, dict[CallChain, list[Restriction]]] = defaultdict(
            lambda: defaultdict(list)
        )

    def record(self, build: Callable[[], Engine]) -> Engine:
        """Call this function, which builds the model, and return its result."""
        previous = sys.gettrace()
        sys.settrace(self._on_call)
        try:
            return build()
        finally:
            sys.settrace(previous)

    def restrictions_of(self, stated: CpModel | Formula) -> dict[CallChain, list[Restriction]]:
        """Return what each chain of lines has added to this solver's model."""
        return {chain: added for chain, added in self._origins[stated].items() if chain}

    def _on_call(self, frame: FrameType, event: str, _: object) -> Any:
        code = frame.f_code
        if code.co_filename == self._path or frame.f_globals is self._globals:
            self._note_new_constraints()
            file = self._files.get(code.co_qualname.partition(".")[0], code.co_filename)
            # A comprehension runs as a function, but the line that holds it is not its caller.
            callers = self._chains[-1][1:] if code.co_name in _COMPREHENSIONS else self._chains[-1]
            self._chains.append(((file, frame.f_lineno), *callers))
            return self._on_own_line
        if code.co_name == "__init__":
            if isinstance(created := frame.f_locals.get("self"), CpModel | Formula):
                return lambda _, event, __: self._on_creation(created, event)
        elif code.co_name.startswith("new_int_var"):
            model = frame.f_locals.get("self")
            if isinstance(model, CpModel):
                self._note(model, Restriction("domain", len(model.proto.variables)))
        return None

    def _on_creation(self, created: CpModel | Formula, event: str) -> None:
        if event == "return":  # before that, it has no list of constraints to count
            self._counted.setdefault(created, 0)

    def _on_own_line(self, frame: FrameType, event: str, argument: object) -> Any:
        self._note_new_constraints()
        if event == "return":
            self._chains.pop()
        else:
            (file, _), *callers = self._chains[-1]
            self._chains[-1] = (file, frame.f_lineno), *callers
        return self._on_own_line

    def _note_new_constraints(self) -> None:
        for stated, before in self._counted.items():
            now = len(stated.clauses if isinstance(stated, Formula) else stated.proto.constraints)
            for position in range(before, now):
                self._note(stated, Restriction("constraint", position))
            self._counted[stated] = now

    def _note(self, stated: CpModel | Formula, restriction: Restriction) -> None:
        self._origins[stated][self._chains[-1]].append(restriction)
