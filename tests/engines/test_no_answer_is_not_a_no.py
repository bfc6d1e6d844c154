"""A solver that ends without an answer gives neither a NO nor a whole list of plays."""

import json
from pathlib import Path

import pytest

from support import MUST_LOSE, cli, model_file, needs, posix_only, save

pytestmark = pytest.mark.usefixtures("warm_workers")

ANY_ORDER = """int: N;
int: K;
array[1..N, 1..N] of int: outcome;
array[1..2, 1..2 * K - 1] of int: script;
array[1..N] of var 1..N: order;
constraint order[1] != order[2];
solve satisfy;
"""


@pytest.fixture
def minizinc_whose_solver(monkeypatch):
    """Give MiniZinc a solver that is a line of shell, and return a strategy that uses it."""

    def install(line):
        solver = Path(save("solvers/stand-in", f"#!/bin/sh\n{line}\n")).absolute()
        solver.chmod(0o755)
        facts = {"id": "test.standin", "name": "Stand-in", "version": "1.0"}
        save("solvers/standin.msc", json.dumps({**facts, "executable": str(solver)}))
        monkeypatch.setenv("MZN_SOLVER_PATH", str(solver.parent))
        return f"./{save('mine.mzn', ANY_ORDER)}:solver=standin"

    return install


@posix_only
@needs("minizinc")
def test_minizinc_passes_on_a_stated_unsatisfiable(minizinc_whose_solver):
    strategy = minizinc_whose_solver("echo =====UNSATISFIABLE=====")
    assert "answers 0 (no), but dfs" in cli("solve", MUST_LOSE, "-s", strategy)[2]


@posix_only
@needs("minizinc")
@pytest.mark.parametrize(
    ("line", "flags"),
    [
        ("echo =====UNKNOWN=====", []),
        ("echo =====UNKNOWN=====", ["--time-limit", 60]),
        ("echo =====UNSATorUNBOUNDED=====", []),
        ("echo =====UNSATISFIABLE=====; exit 1", []),
    ],
)
def test_any_other_ending_of_minizinc_is_no_answer(line, flags, minizinc_whose_solver):
    status, out, _ = cli("solve", MUST_LOSE, "-s", minizinc_whose_solver(line), *flags)
    assert (status, out) in [(3, ""), (4, "")]


def test_cp_sat_that_stops_at_a_limit_after_a_play_has_not_listed_them_all():
    """One solution is plain. Any other would have to seat twelve pigeons in eleven holes."""
    body = (
        "other = model.new_bool_var('')\n"
        "sits = [[model.new_bool_var('') for _ in range(11)] for _ in range(12)]\n"
        "for pigeon in sits: model.add_exactly_one(~other, *pigeon)\n"
        "for hole in zip(*sits): model.add_at_most_one(hole)\n"
        "model.add_hint(other, False)\n"
        "return CpSat(model, [other], lambda value: [[2, 1, 3]])"
    )
    limited = f"{model_file(body)}:max_number_of_conflicts=200"
    assert cli("solve", MUST_LOSE, "-s", limited, "--all")[:2] == (3, "2 1 3\n")


@pytest.mark.parametrize("solver", ["kissat404", "lingeling"])
def test_a_sat_solver_that_returns_neither_true_nor_false_gives_no_answer(solver, monkeypatch):
    monkeypatch.setattr("pysat.solvers.Solver.solve", lambda *_, **__: None)
    # As in the real command, which lets Ctrl-C end the process, the search stays in this one.
    monkeypatch.setattr("rps_cp.engines.sat.python_handles_ctrl_c", lambda: False)
    assert cli("solve", MUST_LOSE, "-s", f"cnf:solver={solver}")[:2] == (4, "")


@pytest.mark.parametrize("status", ["ERROR", "UNKNOWN", "NOT_RUN"])
def test_false_from_cpmpy_is_a_no_only_with_the_status_unsatisfiable(status, monkeypatch):
    statuses = pytest.importorskip("cpmpy.solvers.solver_interface").ExitStatus

    def solve(self, *_, **__):
        self.cpm_status.exitstatus = statuses[status]
        return False

    monkeypatch.setattr("cpmpy.solvers.ortools.CPM_ortools.solve", solve)
    assert cli("solve", MUST_LOSE, "-s", "linear:solver=ortools")[:2] == (4, "")
