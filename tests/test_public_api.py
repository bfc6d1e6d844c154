"""The public names: they stay, they explain themselves, and their errors have one root."""

import doctest
import shutil
from functools import reduce
from importlib import import_module

import pytest

import rps_cp
from rps_cp.strategies.catalogue import AUTO, built_in_names, find_strategy

from support import HARDEST, ROOT, cli, model_file, save

pytestmark = pytest.mark.usefixtures("warm_workers")

RELEASED = {
    "": "Cause CrossCheck InputError Instance Replay Result Verdict Verification all_plays "
    "answer_rounds benchmark check_reason cross_check find_reason format_instance generate "
    "parse_instance read_instance read_results replay round_winner solve verify "
    "ShortestPlay shortest_play stress_test profile",
    ".engines.base": "Built Counters DropsPlays Engine Exhausted Found Option refuse_above "
    "Engine.solve Engine.size Engine.export Engine.available Engine.how_to_get Engine.version",
    ".engines.cpsat": "CpSat",
    ".engines.csp": "Csp",
    ".engines.cpmpy": "Cpmpy cp",
    ".engines.sat": "Cnf Formula Formula.variable Formula.add Formula.any_of Formula.define "
    "Formula.at_most Formula.exactly",
    ".game.instance": "Instance Instance.hands Instance.hand_count Instance.most_turns "
    "Instance.beats Instance.script PLAYERS JIWOO KYUNGHEE MINHO NAMES Play",
    ".lattice.grid": "Grid Grid.edges Grid.incidence Grid.name Grid.places START GOAL "
    "estimated_spots",
    ".lattice.places": "fates Place Place.hand losses_need_hands",
    ".lattice.scores": "Lattice Lattice.edges Lattice.leaving Lattice.incidence Lattice.name "
    "Lattice.fewest_inside Edge START GOAL estimated_scores",
    ".lattice.hands": "HandSet hand_set members is_inside beaters scarce_sets interchangeable",
    ".lattice.assignment": "assignments",
    ".lattice.demand_tree": "DemandTree DemandTree.route TreeNode ROOT",
    ".lattice.reach": "short_of_hands",
    ".engines.cpsat_demand_tree": "add_demand_tree TreeVariables",
    ".engines.sat_demand_tree": "add_demand_tree",
}
FUNCTIONS = [name for name in rps_cp.__all__ if name.islower()]


@pytest.mark.parametrize("module", RELEASED)
def test_every_released_name_is_still_there(module):
    def find(name):
        found = import_module(f"rps_cp{module}")
        return reduce(lambda owner, part: getattr(owner, part, None), name.split("."), found)

    assert [name for name in RELEASED[module].split() if find(name) is None] == []


@pytest.mark.parametrize("name", [*FUNCTIONS, "Instance", "Verdict", "Cause", ""])
def test_the_examples_in_the_docstrings_run(name):
    shutil.copytree(ROOT / "examples", "examples")
    documented = getattr(rps_cp, name) if name else rps_cp
    names = {each: getattr(rps_cp, each) for each in ("Instance", "Verdict", "Cause")}
    example = doctest.DocTestParser().get_doctest(documented.__doc__, names, name, None, None)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert (failed, attempted > 0) == (0, True)


@pytest.mark.parametrize(
    ("call", "also"),
    [
        (lambda: rps_cp.parse_instance("1"), (rps_cp.InputError, ValueError)),
        (lambda: bool(rps_cp.Verdict.YES), (TypeError,)),
        (lambda: rps_cp.find_reason(rps_cp.generate("ring", 100), 0.01), (TimeoutError,)),
        (lambda: list(rps_cp.all_plays(hardest(), model_file("1 / 0"))), (RuntimeError,)),
        (
            lambda: rps_cp.solve(hardest(), "cnf:program=no-such-solver"),
            (rps_cp.MissingSolverError, rps_cp.InputError, ValueError),
        ),
    ],
)
def test_every_deliberate_error_has_one_root_and_keeps_its_other_classes(call, also):
    with pytest.raises(rps_cp.Error) as raised:
        call()
    assert all(isinstance(raised.value, kind) for kind in also)


def hardest():
    return rps_cp.read_instance(HARDEST)


@pytest.mark.parametrize("name", [*built_in_names(), AUTO])
def test_every_built_in_option_has_its_help(name):
    description = find_strategy(name).describe()
    options = {**description.own_options, **description.engine_options}
    assert options
    assert [key for key, option in options.items() if not option.help] == []


def test_a_users_model_describes_its_options_and_an_engines_are_listed_once():
    model = '''"""My model."""
from rps_cp.engines.cpsat import CpSat

def build(instance, *, tight: bool = True, level=2) -> CpSat:
    """State it.

    Args:
        tight: Make it tight,
            or do not.
        level (int): How far to go.
    """
'''
    status, out, _ = cli("strategies", save("mine.py", model))
    assert status == 0
    assert "    tight=on             Make it tight, or do not.\n" in out
    assert "    level=2              How far to go.\n" in out
    assert cli("strategies")[1].count("presolve=on") == 1
