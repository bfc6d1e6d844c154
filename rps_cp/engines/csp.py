"""python-constraint as an engine."""

from collections.abc import Iterable, Iterator, Mapping, Sized
from dataclasses import dataclass
from functools import cached_property
from random import Random
from typing import Any, ClassVar

import constraint

from rps_cp.engines.base import Deadline, Engine, Options, PlayReader, new_plays, package_version
from rps_cp.events import Counters, Event, Exhausted, Settings
from rps_cp.game.instance import Play
from rps_cp.options.labels import Option
from rps_cp.result import Stats

_NODES_A_READING = 16  # of the clock, which costs a call of the system
# MinConflicts is left out: it cannot say NO.
_SOLVERS = {
    "backtracking": constraint.BacktrackingSolver,
    "optimized": constraint.OptimizedBacktrackingSolver,
    "recursive": constraint.RecursiveBacktrackingSolver,
}


@dataclass
class Csp(Engine):
    """The engine for python-constraint. A model's `build` returns one of these.

    Args:
        problem: The `constraint.Problem`.
        decisions: The variables that fix the plays. When all plays are listed, solutions that
            agree on these count as one.
        plays: A function that reads a solution. It gets a function from variable to value,
            and yields each play that the solution stands for, as a list of hands.
        lattice: The `Grid` or `Lattice` that the model was built on, if any.
    """

    problem: constraint.Problem
    decisions: Iterable[Any]
    plays: PlayReader
    lattice: Sized | None = None

    name = "python-constraint"
    options: ClassVar[Mapping[str, Option]] = {
        "solver": Option(
            "backtracking", tuple(_SOLVERS), help="Which of the library's solvers searches."
        ),
        "forward_check": Option(
            True, help="After each choice, remove the values that it rules out."
        ),
    }

    def __post_init__(self) -> None:
        self.decisions = list(self.decisions)

    @classmethod
    def version(cls, options: Options) -> str:
        return package_version("python-constraint2")

    def size(self) -> Stats:
        network = self._network
        return {"variables": len(network.domains), "constraints": len(network.constraints)}

    def solve(self, options: Options, settings: Settings) -> Iterator[Event]:
        network, random = self._network, Random(settings.seed)
        for domain in network.domains.values() if settings.seed else ():
            random.shuffle(domain)
        solver = _SOLVERS[str(options["solver"])](options["forward_check"])
        counter = _NodeCounter(Deadline(settings))
        seen = set[Play]()
        try:
            for solution in network.solutions(solver, counter):
                yield Counters({"nodes": counter.nodes})
                yield from new_plays(self.plays, solution.__getitem__, seen)
        except TimeoutError:
            yield Counters({"nodes": counter.nodes})
            raise
        yield Counters({"nodes": counter.nodes})
        yield Exhausted()

    @cached_property
    def _network(self) -> "_Network":
        """The library's preprocessing changes the problem, and can fail if it runs again."""
        return _Network(self.problem)


class _Network(constraint.Solver):  # type: ignore[misc]
    """The domains and constraints after preprocessing. There are none if it emptied a domain.

    This poses as a solver, since a problem shows them to nobody else.
    """

    def __init__(self, problem: constraint.Problem) -> None:
        self.domains: dict[Any, list[Any]] = {}
        self.constraints: list[Any] = []
        self._by_variable: dict[Any, list[Any]] = {}
        problem.setSolver(self)
        problem.getSolution()

    def getSolution(self, domains: Any, constraints: Any, by_variable: Any) -> None:  # noqa: N802
        self.domains, self.constraints, self._by_variable = domains, constraints, by_variable

    def solutions(self, solver: Any, last: Any) -> Iterator[dict[Any, Any]]:
        """Yield what `solver` finds, with the constraint `last` added on all variables."""
        if self.domains:
            added = [(last, list(self.domains))]
            by_variable = {variable: own + added for variable, own in self._by_variable.items()}
            yield from solver.getSolutionIter(self.domains, self.constraints + added, by_variable)


class _NodeCounter(constraint.Constraint):  # type: ignore[misc]
    """The library has no counters, so a last constraint on all variables counts the nodes.

    It always holds, and sees each assignment that the others accept. Being Python, it also lets
    Ctrl-C and the clock into the compiled search.
    """

    def __init__(self, deadline: Deadline) -> None:
        self.nodes, self._deadline = 0, deadline

    def __call__(self, *_: Any) -> bool:
        self.nodes += 1
        if not self.nodes % _NODES_A_READING and self._deadline.has_passed():
            raise TimeoutError
        return True
