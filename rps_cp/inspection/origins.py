"""Record, while a model's `build` runs, where each variable and each constraint comes from.

The recorder does not hook the solvers' methods. It traces the model's code, and looks at how the
solver's model has grown in between. So it makes no difference by what method something is added.
"""

import sys
from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from types import FrameType
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, Protocol, TypeVar

from rps_cp.engines.base import Engine
from rps_cp.engines.formula import Formula
from rps_cp.engines.sat import Cnf

if TYPE_CHECKING:  # a SAT model should not have to wait for OR-Tools to load
    from ortools.sat.python.cp_model import CpModel

    from rps_cp.engines.cpsat import CpSat

Origin = TypeVar("Origin", bound=Hashable)

_CONSTRUCTORS = {"CpModel.__init__", "Formula.__init__"}
_INTEGER_MAKERS = {"CpModel.new_int_var", "CpModel.new_int_var_from_domain"}


class ModelSize(NamedTuple):
    """The lengths of the lists in a solver's model. The strategies are its decision strategies."""

    variables: int = 0
    constraints: int = 0
    strategies: int = 0


@dataclass
class Added:
    """What one part of a model has added, as positions in the lists of the solver's model."""

    variables: list[int] = field(default_factory=list)
    constraints: list[int] = field(default_factory=list)
    decision_strategies: list[int] = field(default_factory=list)
    integers: list[int] = field(default_factory=list)  # the variables with a domain of their own


class Viewpoint(Protocol[Origin]):
    """A way of dividing a model into parts, such as by lines or by groups."""

    def origin(self, frame: FrameType | None) -> Origin | None:
        """Return the part that is running when this frame is the innermost, if any is."""

    def must_follow(self, frame: FrameType, running: Origin | None) -> bool:
        """Return whether the part can change as this new frame starts, moves on or ends."""


class Recorder(Generic[Origin]):
    """Notes what each part of a model adds to each `CpModel` and `Formula`."""

    def __init__(self, viewpoint: Viewpoint[Origin]) -> None:
        self._viewpoint = viewpoint
        self._running: Origin | None = None
        self._sizes: dict[CpModel | Formula, ModelSize] = {}
        self._added: dict[object, dict[Origin | None, Added]]
        self._added = defaultdict(lambda: defaultdict(Added))

    def record(self, build: Callable[[], Engine]) -> Engine:
        """Call this function, which builds the model, and return its result."""
        previous = sys.gettrace()
        sys.settrace(self._on_call)
        try:
            return build()
        finally:
            sys.settrace(previous)

    def added_to(self, engine: "CpSat | Cnf") -> dict[Origin | None, Added]:
        """Return what each part has added to this engine. What no part has added is under None."""
        stated = model_of(engine)
        self._sizes.setdefault(stated, ModelSize())
        self._note_growth()
        return dict(self._added[stated])

    def _on_call(self, frame: FrameType, event: str, argument: object) -> Any:
        if self._viewpoint.must_follow(frame, self._running):
            return self._on_step(frame, event, argument)
        name = frame.f_code.co_qualname
        if name in _CONSTRUCTORS:
            return self._on_step_of_constructor
        if name in _INTEGER_MAKERS:
            model = frame.f_locals["self"]
            self._added[model][self._running].integers.append(len(model.proto.variables))
        return None

    def _on_step_of_constructor(self, frame: FrameType, event: str, _: object) -> None:
        if event == "return":  # before that, it has no lists to count
            self._sizes[frame.f_locals["self"]] = ModelSize()

    def _on_step(self, frame: FrameType, event: str, _: object) -> Any:
        origin = self._viewpoint.origin(frame.f_back if event == "return" else frame)
        if origin != self._running:
            self._note_growth()
            self._running = origin
        return self._on_step

    def _note_growth(self) -> None:
        for stated, before in self._sizes.items():
            if (now := size_of(stated)) != before:
                added, self._sizes[stated] = self._added[stated][self._running], now
                added.variables += range(before.variables, now.variables)
                added.constraints += range(before.constraints, now.constraints)
                added.decision_strategies += range(before.strategies, now.strategies)


def model_of(engine: "CpSat | Cnf") -> "CpModel | Formula":
    """Return the solver's model that this engine holds."""
    return engine.formula if isinstance(engine, Cnf) else engine.model


def size_of(stated: "CpModel | Formula") -> ModelSize:
    """Return the present size of a solver's model."""
    if isinstance(stated, Formula):
        return ModelSize(stated.variable_count, len(stated.clauses))
    proto = stated.proto
    return ModelSize(len(proto.variables), len(proto.constraints), len(proto.search_strategy))
