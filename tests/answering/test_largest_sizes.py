"""At K=500, everything either works or declines at once."""

import json

import pytest

from rps_cp import Cause, Instance, generate, replay, solve
from rps_cp.game.instance import MAX_HANDS, MAX_WINS
from rps_cp.proofs import states
from rps_cp.proofs.certificate_format import HIGHEST_PRICE, Certificate, instance_hash
from rps_cp.search.matching import region

from support import cli, save


def staircase(hand_count):
    """Each hand beats the next one. The scripts climb, so that every win takes a new hand."""
    hands = range(1, hand_count + 1)
    matrix = [[1 + (b == a + 1) - (a == b + 1) for b in hands] for a in hands]
    scripts = [
        [min(first + 2 * place, hand_count) for place in range(2 * MAX_WINS)] for first in (2, 3)
    ]
    return Instance(matrix, MAX_WINS, *scripts)


@pytest.mark.parametrize("strategy", ["dfs", "matching", "flow"])
def test_a_match_of_500_turns_is_won(strategy):
    instance = staircase(MAX_WINS + 1)
    result = solve(instance, strategy)
    assert len(result.hands) >= MAX_WINS
    assert replay(instance, result.hands).won


def test_one_hand_fewer_is_a_no_with_a_reason_and_a_nearest_miss():
    status, out, _ = cli("solve", save("no.in", staircase(MAX_WINS)), "--explain", "--check")
    assert (status, out[0]) == (0, "0")
    assert "Nearest miss: 499 of 500 wins" in out


def test_a_reason_needs_no_path_that_is_longer_than_his_hands_allow():
    """Nothing beats the first hand of the scripts, and he has no hand to spare for a loss."""
    stairs = staircase(MAX_WINS)
    instance = Instance(stairs.matrix, MAX_WINS, *[[1] * (2 * MAX_WINS)] * 2)
    status, out, _ = cli("solve", save("no.in", instance), "--explain", "--json")
    assert (status, json.loads(out)["reason"]["complete"]) == (0, True)


@pytest.mark.parametrize("strategy", ["unrolled", "automaton", "flow", "places", "cnf", "csp"])
def test_a_model_declines_the_largest_grid(strategy):
    result = solve(generate("ladder", MAX_WINS, MAX_HANDS), strategy)
    assert result.cause is Cause.TOO_LARGE
    assert "matching" not in result.detail  # which declines it too


def test_a_model_that_declines_points_to_matching_if_that_takes_the_instance():
    assert solve(generate("ladder", 200, 400), "unrolled").detail.endswith("; try -s matching")


def test_flow_declines_by_its_trees_of_demands_as_well_as_by_its_grid():
    """This grid is of a size that it takes, but hundreds of different demands would need 5 GB."""
    assert solve(generate("random", 274, MAX_HANDS), "flow").cause is Cause.TOO_LARGE


def test_the_checker_declines_too_many_states():
    instance = generate("ladder", MAX_WINS, MAX_HANDS)
    certificate = Certificate(instance_hash(instance), ()).as_dict()
    status, out, err = cli(
        "verify", save("big.in", instance), save("p.json", json.dumps(certificate))
    )
    assert (status, out) == (3, "")
    assert "stops at 20,000,000" in err


@pytest.mark.parametrize("infinite", [states.INFINITE_COST, region.INFINITE_COST])
def test_sums_of_costs_stay_within_64_bits(infinite):
    most_turns = 2 * MAX_WINS - 1
    assert infinite > 1000 * MAX_HANDS * HIGHEST_PRICE
    assert 2 * (most_turns + 1) * infinite < 2**63  # the way to a state, and the way on from it
