"""Ctrl-C in the Python API ends as KeyboardInterrupt, and PySAT's own handler never runs."""

import signal
from itertools import combinations

import psutil
import pycard
import pysolvers
import pytest

from rps_cp import generate, read_instance, solve
from rps_cp.engines import cpmpy
from rps_cp.engines import sat_solvers as satsolvers
from rps_cp.engines.cpmpy import Cpmpy, cp
from rps_cp.events import Counters, Found, Settings
from rps_cp.strategies.catalogue import find_strategy

from support import MUST_LOSE


@pytest.fixture(autouse=True)
def _python_handles_ctrl_c():
    """The tests may have been started with the signal ignored."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def pigeons(count):
    """Return a CPMpy engine that seats `count` pigeons in one hole fewer."""
    sits = cp.boolvar(shape=(count, count - 1))
    model = cp.Model([cp.any(row) for row in sits])
    model += [~a | ~b for hole in sits.T for a, b in combinations(hole, 2)]
    model += cp.sum(sits) <= count
    return Cpmpy(model, [], None)


def test_pysat_is_never_asked_to_handle_the_signal(monkeypatch):
    asked = {}

    def spy(module, name, position):
        original = getattr(module, name)

        def call(*arguments):
            asked[name] = asked.get(name) or arguments[position]
            return original(*arguments)

        monkeypatch.setattr(module, name, call)

    spy(pycard, "encode_atmost", 4)
    spy(pysolvers, "cadical195_solve_lim", 2)
    spy(pysolvers, "glucose41_solve_lim", 2)
    solve(read_instance(MUST_LOSE), "cnf:solver=cadical195")
    list(pigeons(4).solve({"solver": "pysat"}, Settings()))
    assert list(asked.values()) == [0, 0, 0]


@pytest.mark.parametrize("solver", ["cadical195", "kissat404", "lingeling"])
def test_an_endless_search_moves_to_a_worker_that_ctrl_c_ends(solver, monkeypatch):
    monkeypatch.setattr(satsolvers, "_LEAST_SLICE", 100)
    before, workers = set(psutil.Process().children()), set()

    def press_ctrl_c(worker):
        workers.update(set(psutil.Process().children()) - before)
        signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr("rps_cp.process.connection.WorkerConnection._next_reply", press_ctrl_c)
    with pytest.raises(KeyboardInterrupt):
        solve(generate("pigeonhole", 14), f"cnf:redundant=off,solver={solver}")
    assert [worker.is_running() for worker in workers] == [False]


@pytest.mark.parametrize(
    ("instance", "settings"),
    [
        (generate("ring", 5, 10, seed=2), Settings(all_plays=True)),
        (generate("pigeonhole", 6), Settings(proof=True)),
    ],
)
def test_moving_to_a_worker_changes_neither_plays_nor_proof(instance, settings, monkeypatch):
    def outcome():
        events = list(find_strategy("cnf:redundant=off").events(instance, settings))
        return [event for event in events if isinstance(event, Found)], events[-2:]

    expected, answer, calls = outcome(), satsolvers.LibrarySolver._answer, []

    def answer_only_once(solver, conflicts):
        if calls:
            raise satsolvers.LongSearchError
        calls.append(conflicts)
        return answer(solver, conflicts)

    monkeypatch.setattr(satsolvers.LibrarySolver, "_answer", answer_only_once)
    assert outcome() == expected


@pytest.mark.parametrize("solver", ["pysat", "ortools"])
def test_ctrl_c_stops_a_solver_behind_cpmpy(solver, monkeypatch):
    if solver == "ortools":  # or it sees at once that the pigeons do not fit
        weakened = {"cp_model_presolve": False, "symmetry_level": 0, "linearization_level": 0}
        monkeypatch.setitem(cpmpy._PARAMETERS, solver, cpmpy._PARAMETERS[solver] | weakened)
    events = pigeons(16).solve({"solver": solver}, Settings())
    next(event for event in events if isinstance(event, Counters))
    with pytest.raises(KeyboardInterrupt):
        signal.raise_signal(signal.SIGINT)
    events.close()  # returns only once the solver has stopped
