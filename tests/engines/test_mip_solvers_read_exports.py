"""CBC and GLPK must read the exported programs as integer programs."""

import re
import subprocess
from pathlib import Path

import pytest

from rps_cp import read_instance
from rps_cp.engines.cpmpy import Cpmpy, cp

from support import MUST_LOSE, cli, is_yes, match, needs, save, small_instance

INSTANCES = [
    read_instance(Path(__file__).with_name("relaxation-is-feasible.in")),
    read_instance(MUST_LOSE),
    match(2, 3, [(1, 2)], [2], [2]),  # pruning leaves nothing of its grid
    *map(small_instance, range(8)),
]


def cbc(name):
    Path("cbc.txt").unlink(missing_ok=True)
    said = subprocess.check_output(["cbc", name, "solve", "solution", "cbc.txt"], text=True)
    assert "###" not in said, said
    status = Path("cbc.txt").read_text().partition(" - ")[0]
    return {"Optimal": True, "Infeasible": False, "Integer infeasible": False}[status]


def glpsol(name):
    flag = "--lp" if name.endswith(".lp") else "--freemps"
    subprocess.check_output(["glpsol", flag, name, "--output", "glpsol.txt"])
    status = Path("glpsol.txt").read_text().partition("Status:")[2].splitlines()[0].strip()
    return {"INTEGER OPTIMAL": True, "INTEGER EMPTY": False}[status]


pytestmark = [
    pytest.mark.parametrize("ending", [".lp", ".mps"]),
    pytest.mark.parametrize(
        "is_feasible", [pytest.param(f, marks=needs(f.__name__)) for f in (cbc, glpsol)]
    ),
]


def test_the_linear_model_is_feasible_only_for_a_yes(is_feasible, ending):
    assert [is_yes(instance) for instance in INSTANCES[:3]] == [False, True, False]
    for number, instance in enumerate(INSTANCES):
        name = f"{number}{ending}"
        assert cli("export", save("x.in", instance), "-s", "linear", "-o", name) == (0, "", "")
        assert is_feasible(name) == is_yes(instance)


@pytest.mark.parametrize(("total", "has_solution"), [(-14, True), (-13, False)])
def test_a_model_of_ones_own(is_feasible, ending, total, has_solution):
    """It has negative integers, an objective with a constant, and a variable named "one"."""
    x, y = cp.intvar(-5, -1, name="one"), cp.intvar(-9, 2)
    model = cp.Model(2 * x + 4 * y == total, maximize=~cp.boolvar())
    name = save(f"mine{ending}", Cpmpy(model, [x], None).export(ending, "mine"))
    assert is_feasible(name) == has_solution


@pytest.mark.parametrize("constant", [1, 7, -4])
@pytest.mark.parametrize("sense", ["minimize", "maximize"])
def test_an_objective_keeps_its_optimum(is_feasible, ending, sense, constant):
    x, y = cp.intvar(2, 5), cp.intvar(0, 5)
    model = cp.Model(x + y == 6, **{sense: x + 3 * y + constant})
    assert is_feasible(save(f"mine{ending}", Cpmpy(model, [x], None).export(ending, "mine")))
    said = Path(f"{is_feasible.__name__}.txt").read_text()
    optimum = float(re.search(r"(?:objective value|Objective:.*=) +(\S+)", said)[1])
    assert optimum == {"minimize": 8 + constant, "maximize": -14 - constant}[sense]
