"""What a user's model may do, on each engine, without getting a wrong answer."""

import sys
from pathlib import Path

import pytest
from constraint import MaxSumConstraint, Problem

from rps_cp import InputError, Verdict, generate, read_instance, solve
from rps_cp.engines.cpmpy import Cpmpy, cp
from rps_cp.engines.csp import Csp
from rps_cp.errors import MissingSolverError
from rps_cp.events import Exhausted, Settings
from rps_cp.strategies.catalogue import find_strategy

from support import MUST_LOSE, ROOT, all_plays, match, needs, save, small_instance, true_plays

pytestmark = pytest.mark.usefixtures("warm_workers")

INSTANCE = read_instance(MUST_LOSE)
UNROLLED = (ROOT / "models" / "unrolled.mzn").read_text()

# Hands 1 to 3 each win the match at once. Each of these models has one Boolean for each of them.
THREE_PLAYS = match(4, 1, [(1, 4), (2, 4), (3, 4)], [4], [4])
ONE_OF_THREE = {
    "CpSat": """from ortools.sat.python.cp_model import CpModel
from rps_cp.engines.cpsat import CpSat
model = CpModel()
shown = [model.new_bool_var("") for _ in range(3)]
model.add_exactly_one(shown)""",
    "Cpmpy": """from rps_cp.engines.cpmpy import Cpmpy, cp
ENGINE_DEFAULTS = {"solver": "highs"}
shown = cp.boolvar(3)
model = cp.Model(cp.sum(shown) == 1)""",
    "Cnf": """from rps_cp.engines.sat import Cnf, Formula
model = Formula()
shown = [model.variable(name) for name in "abc"]
model.exactly(1, shown)""",
    "Csp": """from constraint import ExactSumConstraint, Problem
from rps_cp.engines.csp import Csp
model, shown = Problem(), "abc"
model.addVariables(shown, [0, 1])
model.addConstraint(ExactSumConstraint(1))""",
}


@pytest.mark.parametrize("engine", ONE_OF_THREE)
def test_decisions_may_be_a_generator(engine):
    build = f"""
def plays(value):
    yield [hand for hand, variable in enumerate(shown, 1) if value(variable)]

def build(instance):
    return {engine}(model, (variable for variable in shown), plays)
"""
    model = save("mine.py", ONE_OF_THREE[engine] + build)
    assert all_plays(THREE_PLAYS, f"./{model}") == [(1,), (2,), (3,)]


@pytest.mark.parametrize("where", ["constraint", "negation", "decisions"])
def test_cpmpy_variables_may_not_share_a_name(where):
    def build(instance):
        x, twin = cp.boolvar(name="x"), cp.boolvar(name="x")
        more = {"constraint": [twin == 0], "negation": [~twin], "decisions": []}[where]
        return Cpmpy(cp.Model(x, more), [twin] if where == "decisions" else [x], None)

    with pytest.raises(InputError, match="two variables are named 'x'"):
        solve(INSTANCE, build)


@pytest.mark.parametrize("solver", ["pysat", "ortools"])
def test_linear_runs_on_the_other_tested_solvers(solver, monkeypatch):
    monkeypatch.setitem(sys.modules, "pypblib", None)
    for instance in [INSTANCE, generate("pigeonhole", 4), *map(small_instance, range(14))]:
        assert all_plays(instance, f"linear:solver={solver}") == true_plays(instance)


def test_a_weighted_sum_on_pysat_says_what_to_install(monkeypatch):
    monkeypatch.setattr("cpmpy.solvers.CPM_pysat._pb", None, raising=False)
    x = cp.boolvar(3)
    engine = Cpmpy(cp.Model(2 * x[0] + 3 * x[1] + 4 * x[2] == 5), x, None)
    with pytest.raises(MissingSolverError, match="pip install pypblib"):
        list(engine.solve({"solver": "pysat"}, Settings()))


@pytest.mark.parametrize("seed", [0, 1])
def test_a_domain_that_preprocessing_empties_is_a_no(seed):
    problem = Problem()
    problem.addVariables("ab", [2, 3])
    problem.addConstraint(MaxSumConstraint(1), "ab")
    engine = Csp(problem, "ab", lambda value: [[1]])
    engine.size()
    *_, last = engine.solve({"solver": "backtracking", "forward_check": True}, Settings(seed=seed))
    assert last == Exhausted()


@needs("minizinc")
@pytest.mark.parametrize("name", ["fzn_all_different_int.mzn", "alldifferent.mzn"])
def test_a_file_beside_a_minizinc_model_does_not_replace_the_library(name):
    save(f"folder/{name}", "constraint false;")
    assert solve(INSTANCE, Path(save("folder/mine.mzn", UNROLLED))).verdict is Verdict.YES


@needs("minizinc")
def test_a_minizinc_model_may_have_the_name_of_a_file_that_it_includes():
    uses_table = 'include "table.mzn"; constraint table([order[1]], [| 1 | 2 | 3 |]);\n'
    assert solve(INSTANCE, Path(save("table.mzn", uses_table + UNROLLED))).verdict is Verdict.YES


@needs("minizinc")
@pytest.mark.parametrize("included", ["parts/rules.mzn", "../common.mzn"])
def test_a_minizinc_model_includes_files_from_its_own_folder(included):
    save("common.mzn", UNROLLED)
    save("folder/parts/rules.mzn", 'include "match.mzn";')
    save("folder/parts/match.mzn", UNROLLED)
    save("folder/match.mzn", "constraint false;")
    model = Path(save("folder/mine.mzn", f'include "{included}";'))
    assert solve(INSTANCE, model).verdict is Verdict.YES


@needs("minizinc")
def test_a_minizinc_model_runs_as_it_was_read():
    strategy = find_strategy(save("folder/mine.mzn", UNROLLED))
    Path("folder").rename("elsewhere")
    *_, last = strategy.events(INSTANCE, Settings(all_plays=True))
    assert last == Exhausted()
