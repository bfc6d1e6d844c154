from statistics import fmean

import numpy as np
import pytest

from rps_cp.lab.report.intervals import geometric_ratio, mean_interval, ratio_interval
from rps_cp.lab.report.significance import corrected

LIMIT, SAMPLES = 10, 200
LEAST_COVERAGE = 0.92  # 95%, less two standard errors of so few samples


def rare_time_outs(random, count):
    """Two strategies that are quick and alike, except that the first sometimes gets stuck."""
    times = random.lognormal(-3, 0.3, (count, 2))
    times[random.random(count) < 0.08, 0] = np.inf
    return times


def heavy_tails(random, count):
    return 0.01 * random.lognormal(0, 1, (count, 1)) * (1 + random.pareto((0.5, 2), (count, 2)))


def many_time_outs(random, count):
    return random.lognormal((2, 0), 2, (count, 2))


@pytest.mark.parametrize("times", [rare_time_outs, heavy_tails, many_time_outs])
@pytest.mark.parametrize("count", [4, 10, 30])
def test_both_intervals_cover_the_truth(times, count):
    random = np.random.default_rng(0)

    def scores(count):
        drawn = times(random, count)
        return np.where(drawn < LIMIT, drawn, 2 * LIMIT)

    def coverage(truth, intervals):
        return fmean(low <= truth <= high for low, high in intervals)

    population, samples = scores(50_000), [scores(count) for _ in range(SAMPLES)]
    means = (mean_interval(sample[:, 0], 0, 2 * LIMIT) for sample in samples)
    ratios = (ratio_interval(sample.tolist(), 2 * LIMIT) for sample in samples)
    assert coverage(population[:, 0].mean(), means) >= LEAST_COVERAGE
    assert coverage(geometric_ratio(population.tolist()), ratios) >= LEAST_COVERAGE


def test_an_interval_is_no_wider_than_the_known_ones():
    assert mean_interval([0, 20] * 200, 0, 20) == pytest.approx((9.02, 10.98), abs=0.12)  # normal
    assert mean_interval([0] * 10, 0, 1) == pytest.approx((0, 0.308), abs=0.02)  # Clopper-Pearson


def test_four_instances_can_show_a_large_effect_and_three_show_nothing():
    pairs = [(10_000, 300), (20_000, 900), (50_000, 2000), (30_000, 500)]
    low, high = ratio_interval(pairs)
    assert 1 < low < geometric_ratio(pairs) < high
    assert ratio_interval(pairs[:3]) is ratio_interval([]) is mean_interval([1, 2, 3], 0, 9) is None


def test_holm_multiplies_by_the_tests_that_are_left_and_keeps_the_order():
    found = corrected({"a": 0.04, "b": 0.01, "c": 0.035, "d": 0.9})
    assert found == pytest.approx({"b": 0.04, "c": 0.105, "a": 0.105, "d": 0.9})
    assert corrected({"a": 0.6, "b": 0.7}) == {"a": 1, "b": 1}
