from itertools import combinations, product
from math import log
from statistics import fmean, geometric_mean

import numpy as np
import pytest

from rps_cp.lab.report.significance import Ratio, compare_costs, corrected, p_value
from rps_cp.lab.report.standings import standings
from rps_cp.lab.results.file import read_files

from support import ROOT

LIMIT = 10
SUITE = ROOT / "docs" / "benchmarks" / "results" / "suite.jsonl.gz"


def flipped(differences):
    """The test as it is defined: try every choice of signs."""
    sums = np.array(list(product((1, -1), repeat=len(differences)))) @ differences
    return np.mean(abs(sums) >= abs(sum(differences)) - 1e-12)


@pytest.mark.parametrize("count", [6, 7, 10, 13])
def test_the_interval_is_the_ratios_that_flipping_signs_does_not_reject(count):
    pairs = np.random.default_rng(count).lognormal((0.5, 0), 1, (count, 2)).tolist()
    found = compare_costs(pairs)

    def p_of(ratio):
        return flipped([log(first / second / ratio) for first, second in pairs])

    assert found.value == pytest.approx(geometric_mean(first / second for first, second in pairs))
    assert found.p == p_of(1)
    assert p_of(found.low * 0.999999) <= 0.05 < p_of(found.low * 1.000001)
    assert p_of(found.high * 1.000001) <= 0.05 < p_of(found.high * 0.999999)


@pytest.mark.parametrize("count", [6, 9, 14, 40])
def test_an_interval_and_its_p_agree_even_at_the_edge_and_as_printed(count):
    random = np.random.default_rng(count)
    for costs in random.lognormal(0, 1, (count, 2)), random.integers(1, 4, (count, 2)):
        plain = compare_costs(costs.tolist())
        for end, nudge in product((plain.low, plain.high), (0.99, 0.9999, 1, 1.0001, 1.01)):
            found = compare_costs([(first, second * end * nudge) for first, second in costs])
            assert (found.low <= 1 <= found.high) == (found.p > 0.05), found
            _, interval, p = found.cells()
            low, high = map(float, interval.split(" to "))
            assert (low <= 1 <= high) == (found.p > 0.05) == (float(p.lstrip("<")) > 0.05), found


def test_six_instances_give_an_interval_and_five_give_only_the_ratio():
    pairs = [(cost, 1) for cost in (2, 3, 4, 5, 6, 7)]
    assert compare_costs(pairs).cells() == ("4.14", "2.00 to 7.00", "0.032")
    assert compare_costs(pairs[:5]).cells() == ("3.73", "-", "-")
    assert compare_costs([(3, 3)] * 30) == Ratio(1, 1, 1, 1)


def test_extreme_ratios_have_no_exponent():
    assert Ratio(0.0000123, 0.09996, 12345.6, 0).cells() == (
        "0.0000123",
        "0.100 to 12,346",
        "<0.001",
    )


def test_neither_the_order_of_the_instances_nor_that_of_the_strategies_matters():
    pairs = np.random.default_rng(0).lognormal(0, 1, (30, 2)).tolist()
    found, turned = compare_costs(pairs), compare_costs([pair[::-1] for pair in pairs[::-1]])
    assert turned == pytest.approx((1 / found.value, 1 / found.high, 1 / found.low, found.p))


def heavy_tails(random, count):
    return 0.01 * random.lognormal(0, 1, (count, 1)) * (1 + random.pareto((0.5, 2), (count, 2)))


def many_time_outs(random, count):
    return random.lognormal((2, 0), 2, (count, 2))


def rare_time_outs(random, count):
    """Two strategies that are quick and alike, but one is stuck on one instance in twenty."""
    times = random.lognormal(-3, 0.3, (count, 2))
    times[random.random(count) < 0.05, 0] = np.inf
    return times


def coverage(population):
    """The share of samples of 20 instances whose interval holds the ratio of the population."""
    truth = geometric_mean(first / second for first, second in population)
    samples = np.random.default_rng(0).choice(population, (1000, 20)).tolist()
    return fmean(found.low <= truth <= found.high for found in map(compare_costs, samples))


def simulated(times):
    drawn = times(np.random.default_rng(1), 100_000)
    return np.where(drawn < LIMIT, drawn, 2 * LIMIT).tolist()


def test_nine_intervals_in_ten_hold_the_truth_on_the_standard_suite():
    """docs/report.md states this coverage, which `pytest -rP` shows."""
    suite = standings(read_files([str(SUITE)], pytest.fail))
    shares = [
        coverage([(one.par2, other.par2) for one, other in suite.pairs(*names)])
        for names in combinations(suite.competitors, 2)
    ]
    print(shares)
    assert min(shares) >= 0.9


@pytest.mark.parametrize("times", [heavy_tails, many_time_outs])
def test_nine_intervals_in_ten_hold_the_truth_on_simulated_times(times):
    assert coverage(simulated(times)) >= 0.9


def test_an_interval_cannot_allow_for_time_outs_that_its_sample_lacks():
    """docs/report.md states this limit of the method."""
    assert coverage(simulated(rare_time_outs)) == pytest.approx(0.7, abs=0.04)


def test_the_paired_test_is_exact_on_few_instances_and_close_on_many():
    assert p_value([1, 2, 3, 4, 5]) == p_value([-1, -2, -3, -4, -5]) == 2 / 32
    assert p_value([3, 2, -1]) == 4 / 8
    assert p_value([0] * 30) == p_value([1, -1] * 15) == 1
    assert 0 < p_value([0.1] * 30) < 0.001
    assert p_value([1] * 15 + [-1] * 5) == pytest.approx(0.0414, abs=0.01)  # the sign test's


def test_holm_multiplies_by_the_tests_that_are_left_and_keeps_the_order():
    found = corrected({"a": 0.04, "b": 0.01, "c": 0.035, "d": 0.9})
    assert found == pytest.approx({"b": 0.04, "c": 0.105, "a": 0.105, "d": 0.9})
    assert corrected({"a": 0.6, "b": 0.7}) == {"a": 1, "b": 1}
