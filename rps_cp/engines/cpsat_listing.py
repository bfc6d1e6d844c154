"""List all plays of a CP-SAT model, each as soon as the solver has found it."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from queue import Empty, Queue

from ortools.sat.python import cp_model

from rps_cp.engines.base import Deadline, solving_on_thread
from rps_cp.events import Found

_MOST_REPEATS = 200  # solutions in a row that change no decision
_MOST_WAITING = 16  # solutions by which the solver may be ahead of the caller


def list_plays(
    solver: cp_model.CpSolver,
    model: cp_model.CpModel,
    decisions: Sequence[cp_model.IntVar],
    plays_in: Callable[[Sequence[int]], Iterable[Found]],
    deadline: Deadline,
) -> Generator[Found, None, cp_model.CpSolverStatus]:
    """Yield the plays in one solution for each setting of the decisions, and return the status.

    Free variables can give endlessly many solutions with the same decisions. After many such
    repeats the search starts again, with all decisions so far ruled out.
    """
    model = model.clone()
    model.clear_objective()  # type: ignore[no-untyped-call]  # it would hide all but better plays
    while True:
        listener = _SolutionListener(solver, decisions)
        with solving_on_thread(partial(listener.solve, model), listener.stop) as solving:
            for solution in listener.solutions(deadline):
                yield from plays_in(solution)
        status = solving.result()
        if listener.repeats <= _MOST_REPEATS or deadline.has_passed():
            return status
        if not decisions:  # so all solutions stand for the same plays
            return cp_model.OPTIMAL
        model.add_forbidden_assignments(decisions, listener.seen)


class _SolutionListener(cp_model.CpSolverSolutionCallback):
    """Passes each solution with new decisions from the solver's thread to the caller's."""

    def __init__(self, solver: cp_model.CpSolver, decisions: Sequence[cp_model.IntVar]) -> None:
        super().__init__()
        self._solver, self._decisions = solver, decisions
        self._waiting: Queue[Sequence[int] | None] = Queue(_MOST_WAITING)
        self.seen: set[tuple[int, ...]] = set()
        self.repeats = 0

    def solve(self, model: cp_model.CpModel) -> cp_model.CpSolverStatus:
        """Run the search. A None in the queue then marks its end."""
        try:
            return self._solver.solve(model, self)
        finally:
            self._waiting.put(None)

    def on_solution_callback(self) -> None:
        decided = tuple(map(self.value, self._decisions))
        if decided not in self.seen and self.repeats <= _MOST_REPEATS:
            self.seen.add(decided)
            self.repeats = 0
            self._waiting.put(tuple(self.response_proto.solution))
            return
        self.repeats += 1
        if self.repeats > _MOST_REPEATS:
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
