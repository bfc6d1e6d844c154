"""Any SAT solver as an engine: one of PySAT's, or a program. With DIMACS export and DRAT proofs."""

import os
import shutil
import sys
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sized
from contextlib import closing
from dataclasses import dataclass
from random import Random
from typing import ClassVar

from rps_cp.engines.base import Engine, Options, PlayReader, new_plays, package_version
from rps_cp.engines.formula import Clause, Formula, dimacs
from rps_cp.engines.interrupts import python_handles_ctrl_c
from rps_cp.engines.sat_solvers import (
    KISSAT,
    PROVING,
    SOLVERS,
    TUNED,
    LibrarySolver,
    LongSearchError,
    ProgramSolver,
    command_of,
)
from rps_cp.errors import StoppedError, StrategyError
from rps_cp.events import Built, Event, Exhausted, Settings, Started
from rps_cp.game.instance import Play
from rps_cp.options.labels import Option
from rps_cp.result import Cause, Stats

__all__ = ["Cnf", "Formula"]

SolverMessage = Event | list[int]
"""An event, or a solution as a list of literals."""


@dataclass
class Cnf(Engine):
    """The engine for SAT solvers. A model's `build` returns one of these.

    Args:
        formula: The `Formula`.
        decisions: The variables that fix the plays. When all plays are listed, solutions that
            agree on these count as one.
        plays: A function that reads a solution. It gets a function from literal to truth value,
            and yields each play that the solution stands for, as a list of hands.
        lattice: The `Grid` or `Lattice` that the model was built on, if any.
        is_settled: Whether `build` has already ruled out every path. `compare` marks such a NO.
    """

    formula: Formula
    decisions: Iterable[int]
    plays: PlayReader
    lattice: Sized | None = None
    is_settled: bool = False

    name = "PySAT"
    endings = (".cnf", ".dimacs")
    writes_proofs = True
    options: ClassVar[Mapping[str, Option]] = {
        "solver": Option(
            "auto",
            ("auto", *SOLVERS),
            help="Which of PySAT's solvers searches. auto is Kissat, which is the fastest, but "
            "CaDiCaL for --all and --proof.",
        ),
        "program": Option("", help="A SAT solver's command line, which then runs instead."),
    }

    def __post_init__(self) -> None:
        self.decisions = list(self.decisions)

    def solve(self, options: Options, settings: Settings) -> Iterator[Event]:
        clauses, program = list(self.formula.clauses), command_of(options)
        name = _solver_name(options, settings)
        if settings.seed:
            Random(settings.seed).shuffle(clauses)
        if settings.proof and (program or name != PROVING):
            raise StrategyError(f"--proof needs solver={PROVING}, the one whose proofs are tested")
        if self.name == Cnf.name:  # a subclass may go by a name of its own
            yield Started(os.path.basename(program[0]) if program else f"{name} through PySAT")
        if settings.log and name == KISSAT and not program:
            print(f"{KISSAT} shows no counters; solver={PROVING} counts conflicts", file=sys.stderr)
        solver = (
            ProgramSolver(program, self.formula.variable_count, clauses, settings)
            if program
            else LibrarySolver(name, clauses, settings, only_briefly=_must_hear_ctrl_c())
        )
        decisions, seen = list(self.decisions), set[Play]()
        try:
            with closing(solver):
                yield Built({})
                yield from self._with_plays(_solutions(solver, decisions, settings), seen)
        except LongSearchError:
            # A worker can be killed on Ctrl-C. It repeats the search so far, step for step.
            with closing(_solutions_from_worker(name, clauses, decisions, settings)) as solutions:
                yield from self._with_plays(solutions, seen)

    def _with_plays(self, messages: Iterator[SolverMessage], seen: set[Play]) -> Iterator[Event]:
        """Replace each solution by those of its plays that are not yet `seen`."""
        for message in messages:
            if isinstance(message, list):
                yield from new_plays(self.plays, truth_reader(message), seen)
            else:
                yield message

    def size(self) -> Stats:
        return {"variables": self.formula.variable_count, "constraints": len(self.formula.clauses)}

    def export(self, ending: str, comment: str) -> str:
        formula = self.formula
        names = "".join(f"c {number} {name}\n" for number, name in formula.names.items())
        return f"c {comment}\n{names}{dimacs(formula.variable_count, formula.clauses)}"

    @classmethod
    def tunable(cls) -> Mapping[str, Option]:
        solvers = ("auto", "cadical195", "cadical300", TUNED, "glucose42", "maplechrono")
        return {"solver": cls.options["solver"]._replace(choices=solvers)}

    @classmethod
    def available(cls, options: Options) -> bool:
        return all(map(shutil.which, command_of(options)[:1]))

    @classmethod
    def how_to_get(cls, options: Options) -> str:
        packaged = "Debian's packages cadical, picosat and cryptominisat each have one"
        return (
            f"there is no program {command_of(options)[0]}; give a SAT solver's path ({packaged})"
        )

    @classmethod
    def version(cls, options: Options) -> str:
        if program := command_of(options):
            from rps_cp.engines.external import program_version

            return program_version(program)
        return f"{_solver_name(options, Settings())} of {package_version('python-sat')}"


def _solver_name(options: Options, settings: Settings) -> str:
    """Kissat cannot go on after a solution, and in PySAT it gives no proof."""
    if options["solver"] != "auto":
        return str(options["solver"])
    return PROVING if settings.all_plays or settings.proof else KISSAT


def _solutions(
    solver: LibrarySolver | ProgramSolver, decisions: list[int], settings: Settings
) -> Iterator[SolverMessage]:
    """Yield the solver's counters, a solution for each setting of the decisions, and Exhausted."""
    wants_proof = settings.proof
    while (solution := (yield from solver.solve())) is not None:
        yield solution
        is_true, wants_proof = truth_reader(solution), False
        solver.add([-x if is_true(x) else x for x in decisions])
    yield Exhausted(solver.proof() if wants_proof else None)


def _must_hear_ctrl_c() -> bool:
    """Say whether a long search here would delay Ctrl-C. A worker is simply killed."""
    if not python_handles_ctrl_c():
        return False
    from rps_cp.process import worker

    return not worker.is_serving


def _solutions_from_worker(
    name: str, clauses: list[Clause], decisions: list[int], settings: Settings
) -> Generator[SolverMessage, None, None]:
    """Run one of PySAT's solvers in another process, which ends when this generator is closed."""
    from rps_cp.process.pool import WorkerPool
    from rps_cp.process.termination import Termination

    job = (_library_solutions, name, clauses, decisions, settings._replace(time_limit=None))
    with WorkerPool() as runner:
        for message in runner.run(*job, seconds=settings.time_limit):
            if not isinstance(message, Termination):
                yield message
            elif message.how == "time":
                raise TimeoutError
            elif message.how != "finished":
                raise StoppedError(Cause(message.how), f"the SAT solver's process {message}")


def _library_solutions(
    name: str, clauses: list[Clause], decisions: list[int], settings: Settings
) -> Iterator[SolverMessage]:
    with closing(LibrarySolver(name, clauses, settings)) as solver:
        yield from _solutions(solver, decisions, settings)


def truth_reader(solution: list[int]) -> Callable[[int], bool]:
    """Return a function from literal to truth. A variable that the solver never saw is false."""
    true = {literal for literal in solution if literal > 0}
    return lambda literal: (abs(literal) in true) == (literal > 0)
