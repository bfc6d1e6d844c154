"""Our own time limit never produces a NO, even from a solver that says so when it is stopped."""

from itertools import chain, repeat
from threading import Event
from types import SimpleNamespace

import pytest
from cpmpy.solvers.solver_interface import ExitStatus
from ortools.sat.python import cp_model

from rps_cp import read_instance
from rps_cp.engines import cpmpy, minizinc
from rps_cp.engines.cpsat import CpSat
from rps_cp.events import Exhausted, Found, Settings

from support import MUST_LOSE, true_plays

INSTANCE = read_instance(MUST_LOSE)
PLAY = true_plays(INSTANCE)[0]


def test_minizinc_tells_no_solver_the_limit(monkeypatch):
    def run_solver(arguments, given=""):
        if any("time-limit" in argument for argument in arguments):
            return SimpleNamespace(printed="=====UNSATISFIABLE=====\n")
        return SimpleNamespace(printed=f"rps-cp order: {list(PLAY)}\n----------\n")

    monkeypatch.setattr(minizinc, "run_solver", run_solver)
    monkeypatch.setattr(minizinc.MiniZinc, "_flatten", lambda *_: {})
    engine = minizinc.MiniZinc("x.mzn", "", INSTANCE)
    events = engine.solve({"solver": "gecode"}, Settings(time_limit=100))
    assert next(event for event in events if isinstance(event, Found | Exhausted)) == Found(PLAY)


def cpmpy_events(monkeypatch, name, solver):
    solver.add, solver.user_vars = lambda constraints: None, set()
    monkeypatch.setattr(cpmpy.cp.SolverLookup, "get", lambda name: solver)
    engine = cpmpy.Cpmpy(cpmpy.cp.Model(), [], lambda value: [PLAY])
    return engine.solve({"solver": name}, Settings(time_limit=1e-9))


def test_cpmpy_tells_no_solver_the_limit(monkeypatch):
    solver = SimpleNamespace(native_model=None)

    def solve(time_limit=None):
        status = ExitStatus.UNSATISFIABLE if time_limit else ExitStatus.FEASIBLE
        solver.status = lambda: SimpleNamespace(exitstatus=status)

    solver.solve = solve
    events = cpmpy_events(monkeypatch, "scip", solver)
    assert next(event for event in events if isinstance(event, Found | Exhausted)) == Found(PLAY)


def test_cpmpy_ignores_the_status_of_a_solver_that_it_stopped(monkeypatch):
    stopped = Event()
    solver = SimpleNamespace(
        solve=lambda **_: stopped.wait(),
        native_model=SimpleNamespace(interrupt=stopped.set),
        status=lambda: SimpleNamespace(exitstatus=ExitStatus.UNSATISFIABLE),
    )
    with pytest.raises(TimeoutError):
        list(cpmpy_events(monkeypatch, "pysat", solver))


def test_cp_sat_is_not_believed_after_the_limit(monkeypatch):
    times = chain([0], repeat(101))
    monkeypatch.setattr("rps_cp.process.clock.monotonic", lambda: next(times))
    model = cp_model.CpModel()
    model.add_bool_or([])
    with pytest.raises(TimeoutError):
        list(CpSat(model, [], None).solve({"workers": 1}, Settings(time_limit=100)))
