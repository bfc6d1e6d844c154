"""python-constraint as an engine."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import constraint

from rps_cp.engines.base import Model, PlayReader, Request, read_plays
from rps_cp.engines.options import Option
from rps_cp.game.instance import Play
from rps_cp.lattice.scores import Lattice
from rps_cp.result import Stats

# MinConflicts is left out: it cannot say NO.
_SOLVERS = {
    "backtracking": constraint.BacktrackingSolver,
    "optimized": constraint.OptimizedBacktrackingSolver,
    "recursive": constraint.RecursiveBacktrackingSolver,
}
_LOG_EVERY = 100_000


@dataclass
class Csp(Model):
    """A python-constraint problem, the variables that fix the play, and how to read it off."""

    problem: constraint.Problem
    decisions: Sequence[Any]
    plays: PlayReader
    lattice: Lattice | None = None

    engine = "python-constraint"
    options: ClassVar[Mapping[str, Option]] = {
        "solver": Option("backtracking", tuple(_SOLVERS)),
        "forward_check": Option(True),
    }

    def size(self) -> Stats:
        census = _Census()
        self.problem.setSolver(census)
        self.problem.getSolution()
        return census.size

    def solve(self, request: Request) -> Iterator[Play]:
        solver = _SOLVERS[str(request.options["solver"])](request.options["forward_check"])
        self.problem.setSolver(solver)
        counter = _NodeCounter(request)
        self.problem.addConstraint(counter)
        counter.log(f"starts {type(solver).__name__}")
        solutions = self.problem.getSolutionIter()
        yield from read_plays(self.plays, (solution.__getitem__ for solution in solutions))
        counter.log("has exhausted the search")


class _Census(constraint.Solver):  # type: ignore[misc]
    """A problem shows its variables and constraints to nobody but its solver."""

    def __init__(self) -> None:
        self.size: Stats = {}

    def getSolution(self, domains: Any, constraints: Any, _: Any) -> None:  # noqa: N802
        self.size = {"variables": len(domains), "constraints": len(constraints)}


class _NodeCounter(constraint.Constraint):  # type: ignore[misc]
    """The library has no counters and no log, so a last constraint on all variables keeps them.

    It always holds, and sees each assignment that the others accept. Being Python, it also lets
    Ctrl-C into the compiled search.
    """

    def __init__(self, request: Request) -> None:
        self._request = request
        request.stats["nodes"] = 0

    def __call__(self, *_: Any) -> bool:
        stats = self._request.stats
        stats["nodes"] += 1
        if stats["nodes"] % _LOG_EVERY == 0:
            self.log("is searching")
        return True

    def log(self, doing: str) -> None:
        if self._request.log:
            nodes = self._request.stats["nodes"]
            print(f"python-constraint {doing}: {nodes:,} nodes", file=sys.stderr)
