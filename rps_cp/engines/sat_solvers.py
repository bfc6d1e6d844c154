"""The two kinds of SAT solver: one in the PySAT library, and an outside program.

In both, `solve` yields counters, and returns a solution or None. `add` adds a clause for the next
call, and `proof` returns the proof of the last None.
"""

import os
import re
import sys
from collections.abc import Generator
from tempfile import TemporaryDirectory, gettempdir
from typing import Any

import pysolvers
from pysat.solvers import Solver

from rps_cp.engines.base import Deadline, Options
from rps_cp.engines.formula import Clause, dimacs
from rps_cp.engines.interrupts import without_pysat_signal_handler
from rps_cp.errors import InputError, StoppedError
from rps_cp.events import Counters, Event, Settings
from rps_cp.result import Cause

PROVING = "cadical195"
TUNED = "cadical300-tuned"
SOLVERS = (
    *("cadical103", "cadical153", PROVING, "cadical300", TUNED, "ergo", "gluecard3", "gluecard4"),
    *("glucose3", "glucose4", "glucose42", "kissat404", "lingeling", "maplechrono", "maplecm"),
    *("maplesat", "mergesat3", "minicard", "minisat22", "minisatep"),
)
_SEED_OPTIONS = {  # PySAT has no way to give a seed to the others
    **dict.fromkeys(("cadical153", PROVING, "cadical300", TUNED), "seed"),
    "glucose42": "rnd-seed",
}
# The formulas here are small, so plain clause learning pays better than CaDiCaL's refinements.
_TUNED_OPTIONS = {
    "stabilizeonly": 1,  # stay in the mode with few restarts
    "scorefactor": 980,  # in which the activities of variables now decay slowly
    **dict.fromkeys(("inprocessing", "rephase", "chrono", "shrink", "otfs"), 0),
}
KISSAT = "kissat404"  # it solves only once, and shows no counters
_LINGELING = "lingeling"  # it takes no limit on conflicts
_UNPAUSABLE = (KISSAT, _LINGELING)
_FIRST_SLICE, _LEAST_SLICE = 100, 10_000  # conflicts
_COUNTER = re.compile(r"^c +(conflicts|decisions|propagations|restarts) *: +(\d+)(?! [KM])\b", re.M)

Solving = Generator[Event, None, list[int] | None]


class LongSearchError(Exception):
    """A solver that may only search briefly would need longer."""


class LibrarySolver:
    """One of PySAT's solvers.

    No Python code runs while it searches, and so no handler of Ctrl-C. With `only_briefly`, it
    raises LongSearchError rather than search for more than `_LEAST_SLICE` conflicts at a time.
    """

    def __init__(
        self, name: str, clauses: list[Clause], settings: Settings, only_briefly: bool = False
    ) -> None:
        self._name, self._clauses, self._settings = name, list(clauses), settings
        self._only_briefly = only_briefly
        self._deadline = Deadline(settings)
        self._solver = self._loaded()

    def solve(self) -> Solving:
        """Search in slices of conflicts, since counters can only be read in between.

        Each pause restarts the solver's schedules, so the slices double in length. They depend on
        the clock only so that the last one ends before the deadline.
        """
        budget = _FIRST_SLICE
        while True:
            started = self._deadline.seconds_used()
            with without_pysat_signal_handler():
                answer = self._answer(budget)
            if self._name != KISSAT:
                yield Counters(counters := self._solver.accum_stats())
                pace = budget / (self._deadline.seconds_used() - started + 1e-6)
                in_time = max(_FIRST_SLICE, 0.8 * pace * self._deadline.seconds_left())
                budget = int(min(in_time, max(_LEAST_SLICE, counters["conflicts"])))
            if answer is not None:
                return self._solver.get_model() or [] if answer else None
            if self._name in _UNPAUSABLE:
                raise RuntimeError("the SAT solver stopped without an answer")
            if self._deadline.has_passed():
                raise TimeoutError

    def add(self, clause: Clause) -> None:
        if self._name == KISSAT:
            self.close()
            self._clauses.append(clause)
            self._solver = self._loaded()
        else:
            self._solver.add_clause(clause)

    def proof(self) -> str:
        """Return the whole DRAT proof, or raise. PySAT does not report a failed write of it."""
        if not all(self._clauses):  # CaDiCaL derives nothing if it is given the empty clause
            return "0\n"
        backend = self._solver.solver
        pysolvers.flushpr(backend.prfp)
        backend.prfile.seek(0)
        # Each step ends in a zero byte. PySAT would complete a step that is cut short.
        if backend.prfile.read().endswith(b"\0") and not _has_failed_write(backend.prfp):
            steps = self._solver.get_proof()
            if "0" in steps:
                return "\n".join([*steps, "0\n"])
        raise InputError(
            f"the proof is incomplete: its temporary file in {gettempdir()} could not be written; "
            "is that disk full?"
        )

    def close(self) -> None:
        self._solver.delete()

    def _loaded(self) -> Any:
        solver = Solver(name=self._name.removesuffix("-tuned"), with_proof=self._settings.proof)
        if self._name == TUNED:
            solver.configure(_TUNED_OPTIONS)
        if self._settings.seed and self._name in _SEED_OPTIONS:
            solver.configure({_SEED_OPTIONS[self._name]: self._settings.seed % 2**30})
        for clause in self._clauses:
            solver.add_clause(clause)
        return solver

    def _answer(self, conflicts: int) -> Any:
        if self._only_briefly and (conflicts > _LEAST_SLICE or self._name == _LINGELING):
            raise LongSearchError
        if self._only_briefly and self._name == KISSAT:
            self._solver.conf_budget(_LEAST_SLICE)
            if (answer := self._solver.solve_limited()) is None:
                raise LongSearchError
            return answer
        if self._name in _UNPAUSABLE:
            return self._solver.solve()
        self._solver.conf_budget(conflicts)
        return self._solver.solve_limited()


class ProgramSolver:
    """A program with the input and output of the SAT Competition. It starts anew for each play."""

    def __init__(
        self, command: list[str], variable_count: int, clauses: list[Clause], settings: Settings
    ) -> None:
        self._command, self._log = command, settings.log
        self._variable_count, self._clauses = variable_count, clauses
        self._folder = TemporaryDirectory()
        self._path = os.path.join(self._folder.name, "match.cnf")
        self._write()

    def solve(self) -> Solving:
        from rps_cp.engines.external import run_solver

        output = run_solver([*self._command, self._path], statuses=(0, 10, 20))
        text, status = output.printed, output.termination.status
        if self._log:
            print(*re.findall(r"^c.*", text, re.M), sep="\n", file=sys.stderr)
        yield Counters({name: int(count) for name, count in _COUNTER.findall(text)})
        stated = [line.strip() for line in re.findall(r"^s .*", text, re.M)]
        values = " ".join(re.findall(r"^v (.*)", text, re.M)).split()
        if stated == ["s UNSATISFIABLE"] and status != 10:
            return None
        if stated == ["s SATISFIABLE"] and values[-1:] == ["0"]:
            solution = {int(value) for value in values if re.fullmatch(r"-?\d{1,18}", value)}
            if not any(map(solution.isdisjoint, self._clauses)):
                return list(solution)
        expected = "one line s UNSATISFIABLE, or s SATISFIABLE and a solution in v lines"
        said = f"{self._command[0]} printed {' and '.join(stated[:2]) or 'no s line'}"
        raise StoppedError(
            Cause.BAD_OUTPUT, f"{said} and {output.termination}; expected {expected}"
        )

    def add(self, clause: Clause) -> None:
        self._clauses.append(clause)
        self._write()

    def proof(self) -> None:
        return None

    def close(self) -> None:
        self._folder.cleanup()

    def _write(self) -> None:
        with open(self._path, "w", newline="\n") as file:
            file.write(dimacs(self._variable_count, self._clauses))


def command_of(options: Options) -> list[str]:
    """Return the option `program` as arguments. It is a path, or a program and its arguments."""
    text = str(options.get("program", ""))
    return [text] if os.path.isfile(text) else text.split()


def _has_failed_write(stream: object) -> bool:
    """Ask the C library whether any write failed on the `FILE *` that PySAT holds in a capsule.

    If a disk is full only for a moment, the proof has its end, and lacks a part in the middle.
    """
    if os.name != "posix":  # on Windows, PySAT's C library need not be the one that we would load
        return False
    import ctypes

    prototype = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    address = prototype(("PyCapsule_GetPointer", ctypes.pythonapi))(stream, None)
    return bool(ctypes.CDLL(None).ferror(ctypes.c_void_p(address)))
