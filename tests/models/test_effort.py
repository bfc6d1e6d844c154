"""What the models cost, in solutions and conflicts rather than in seconds."""

import pytest
from ortools.sat.python.cp_model import CpSolver, CpSolverSolutionCallback

from rps_cp import Verdict, generate, solve
from rps_cp.events import Counters, Found, Settings
from rps_cp.strategies.catalogue import find_strategy

from support import match, true_plays

pytestmark = pytest.mark.usefixtures("warm_workers")


PLACES = "places:solver=cadical195"  # Kissat gives no counters


def with_idle_hands(count):
    """Hands 1 and 2 take the match in either order, or with a loss between; the rest only draw."""
    return match(3 + count, 2, [(1, 3), (2, 3)], [3], [3])


class Solutions(CpSolverSolutionCallback):
    count = 0

    def on_solution_callback(self):
        self.count += 1


@pytest.mark.parametrize("name", ["unrolled", "automaton", "flow"])
@pytest.mark.parametrize("idle", [1, 9])
def test_no_play_is_met_twice(name, idle):
    instance, solver, solutions = with_idle_hands(idle), CpSolver(), Solutions()
    solver.parameters.enumerate_all_solutions, solver.parameters.num_workers = True, 1
    as_under_all = {"fillers": True} if name == "automaton" else {}
    solver.solve(find_strategy(name).load().build(instance, **as_under_all).model, solutions)
    assert 0 < solutions.count <= len(true_plays(instance))


def effort(stats):
    return sum(stats.get(name, 0) for name in ("conflicts", "branches", "decisions", "nodes"))


@pytest.mark.parametrize(
    "name", ["unrolled", "automaton", "flow", "places", "cnf", "csp", "linear:solver=exact"]
)
def test_listing_does_not_pay_for_the_hands_left_unplayed(name):
    """Two plays, as a loss leads to a hand that nothing beats. The idle hands have 12! orders."""
    instance = match(15, 2, [(1, 3), (2, 3)], [3, 1], [3, 1])
    events = list(find_strategy(name).events(instance, Settings(all_plays=True, time_limit=60)))
    assert sum(isinstance(event, Found) for event in events) == 2
    assert max(effort(event.stats) for event in events if isinstance(event, Counters)) <= 60


@pytest.mark.parametrize(
    ("strategy", "family", "wins", "seed", "verdict", "ceiling"),
    [
        (PLACES, "ring", 40, 100, Verdict.NO, 1600),  # passed=off takes about 2,200
        (PLACES, "keys", 24, 101, Verdict.YES, 500),
        (PLACES, "ladder", 40, 104, Verdict.YES, 400),
        (PLACES, "cyclic", 40, 100, Verdict.YES, 100),
        (PLACES, "upsets", 70, 100, Verdict.NO, 2000),
        ("flow", "ring", 40, 100, Verdict.NO, 900),  # places=off: 1,300
        ("flow", "sparse", 50, 105, Verdict.YES, 1500),  # ahead=off: 3,900
        ("flow", "upsets", 150, 104, Verdict.YES, 3000),  # search=fixed: over 20,000
        ("unrolled", "ring", 24, 100, Verdict.YES, 100),  # grid=off: 580
        ("unrolled", "upsets", 30, 100, Verdict.YES, 500),
    ],
)
def test_the_conflicts_stay_below_a_ceiling(strategy, family, wins, seed, verdict, ceiling):
    result = solve(generate(family, wins, seed=seed), strategy, 60)
    assert result.verdict is verdict
    assert result.stats["conflicts"] <= ceiling


@pytest.mark.parametrize(
    "strategy",
    [
        "unrolled:grid=off",
        "automaton:redundant=on",
        "flow:reach=off",
        "cnf:solver=cadical195",
        f"{PLACES},reach=off",
    ],
)
def test_the_counts_refute_too_few_winning_hands_without_a_conflict(strategy):
    result = solve(generate("pigeonhole", 14), strategy, 60)
    assert (result.verdict, result.stats["conflicts"]) == (Verdict.NO, 0)
