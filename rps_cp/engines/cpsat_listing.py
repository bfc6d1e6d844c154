"""List all plays of a CP-SAT model, each as soon as the solver has found it.

CP-SAT lists solutions, and takes no new constraint while it searches. A *repeat* is a solution
whose decisions have been seen before. Variables that the decisions leave free can give endlessly
many repeats. So the search starts again once its repeats have cost about as much as a new start,
with two changes. The decisions so far are ruled out, and the variables that were seen to be free
are *pinned* to one value. The listing only ends when a search without pins has finished.
"""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from queue import Empty, Queue

from ortools.sat.python import cp_model

from rps_cp.engines.base import Deadline, solving_on_thread
from rps_cp.events import Found

# A new start costs about as much as so many repeats, and one more for every so many ruled out.
_REPEATS_PER_START, _RULED_OUT_PER_REPEAT = 100, 50
_MOST_WAITING = 16  # solutions by which the solver may be ahead of the caller

Values = tuple[int, ...]
Pins = dict[int, int]
"""The value of each pinned variable, by the variable's index."""


def list_plays(
    solver: cp_model.CpSolver,
    model: cp_model.CpModel,
    decisions: Sequence[cp_model.IntVar],
    plays_in: Callable[[Sequence[int]], Iterable[Found]],
    deadline: Deadline,
) -> Generator[Found, None, cp_model.CpSolverStatus]:
    """Yield the plays in one solution for each setting of the decisions, and return the status."""
    seen, pins = set[Values](), Pins()
    while True:
        listener = _SolutionListener(solver, decisions, seen)
        search = partial(listener.solve, _what_is_left(model, decisions, seen, pins))
        with solving_on_thread(search, listener.stop) as solving:
            for solution in listener.solutions(deadline):
                yield from plays_in(solution)
        status = solving.result()
        if deadline.has_passed():
            return status
        if seen and not decisions:  # so all solutions stand for the same plays
            return cp_model.OPTIMAL
        if listener.has_given_up:
            pins |= listener.free
        elif pins and status in (cp_model.OPTIMAL, cp_model.INFEASIBLE):
            pins = {}
        else:
            return status


def _what_is_left(
    model: cp_model.CpModel, decisions: Sequence[cp_model.IntVar], seen: set[Values], pins: Pins
) -> cp_model.CpModel:
    """Return a copy of the model that obeys the pins, and has none of the decisions seen."""
    left = model.clone()
    left.clear_objective()  # type: ignore[no-untyped-call]  # it would hide all but better plays
    if seen:
        left.add_forbidden_assignments(decisions, seen)
    for index, value in pins.items():
        left.add(left.get_int_var_from_proto_index(index) == value)
    return left


class _SolutionListener(cp_model.CpSolverSolutionCallback):
    """Passes each solution with new decisions from the solver's thread to the caller's.

    Attributes:
        free: The variables that have changed while the decisions did not, with their last values.
    """

    def __init__(
        self, solver: cp_model.CpSolver, decisions: Sequence[cp_model.IntVar], seen: set[Values]
    ) -> None:
        super().__init__()
        self._solver, self._decisions, self._seen = solver, decisions, seen
        self._waiting: Queue[Values | None] = Queue(_MOST_WAITING)
        self._repeats = 0
        self._last_decided: Values | None = None
        self._last_solution: Values = ()
        self._changed = set[int]()

    @property
    def has_given_up(self) -> bool:
        """Whether it has stopped the search for its repeats."""
        return self._repeats > _REPEATS_PER_START + len(self._seen) / _RULED_OUT_PER_REPEAT

    @property
    def free(self) -> Pins:
        return {index: self._last_solution[index] for index in self._changed}

    def solve(self, model: cp_model.CpModel) -> cp_model.CpSolverStatus:
        """Run the search. A None in the queue then marks its end."""
        try:
            return self._solver.solve(model, self)
        finally:
            self._waiting.put(None)

    def on_solution_callback(self) -> None:
        if self.has_given_up:  # the solver may go on for a moment
            return
        decided = tuple(map(self.value, self._decisions))
        solution = tuple(self.response_proto.solution)
        if decided not in self._seen:
            self._seen.add(decided)
            self._waiting.put(solution)
            if not self._changed:  # with nothing to pin, a new start only ends a long dry spell
                self._repeats = 0
        else:
            self._repeats += 1
        if decided == self._last_decided:
            before = self._last_solution
            self._changed |= {at for at, value in enumerate(solution) if value != before[at]}
        self._last_decided, self._last_solution = decided, solution
        if self.has_given_up:
            self.stop_search()

    def solutions(self, deadline: Deadline) -> Iterator[Sequence[int]]:
        """Yield the solutions until the search ends or the deadline passes."""
        while not deadline.has_passed():
            with suppress(Empty):
                if (solution := self._waiting.get(timeout=0.01)) is None:
                    return
                yield solution

    def stop(self) -> None:
        """Ask the search to end, and make room in case it waits to pass on a solution."""
        self._solver.stop_search()
        with suppress(Empty):
            self._waiting.get_nowait()
