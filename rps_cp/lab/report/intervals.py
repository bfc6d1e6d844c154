"""95% intervals for a mean cost, and for the ratio of two strategies' costs.

A small sample often lacks the rare time-out that decides a mean, and a plain bootstrap cannot draw
what it has not seen. So each end of an interval comes from the sample and one imagined instance,
which is extreme in that direction. Their weights are drawn from a flat Dirichlet distribution. For
costs of 0 and 1, this gives the exact interval of Clopper and Pearson.
"""

from collections.abc import Sequence
from math import exp, log
from statistics import fmean

import numpy as np

Interval = tuple[float, float]
FEWEST_INSTANCES = 4  # with fewer, an interval would tell more about the imagined instance
_BATCHES, _DRAWS_PER_BATCH = 10, 200  # in batches, so that a large sample takes little memory


def mean_interval(costs: Sequence[float], least: float, most: float) -> Interval | None:
    """Return the interval for the mean of costs that lie between `least` and `most`."""
    if len(costs) < FEWEST_INSTANCES:
        return None
    sample, random = np.sort(costs), np.random.default_rng(0)
    ends = np.array([[least, *sample], [most, *sample]]).T
    flat = np.ones(len(ends))
    means = np.vstack([random.dirichlet(flat, _DRAWS_PER_BATCH) @ ends for _ in range(_BATCHES)])
    return float(np.quantile(means[:, 0], 0.025)), float(np.quantile(means[:, 1], 0.975))


def geometric_ratio(pairs: Sequence[tuple[float, float]]) -> float:
    """Return the geometric mean, over the instances, of the first cost divided by the second.

    Costs must be above 0, so add 1 to a counter such as the conflicts.
    """
    return exp(fmean(log(first / second) for first, second in pairs))


def ratio_interval(pairs: Sequence[tuple[float, float]], unsolved: float = 0) -> Interval | None:
    """Return the interval for `geometric_ratio`.

    `unsolved` is the cost that an unsolved run has, or would have. Without it, the interval cannot
    allow for a time-out that the sample lacks. On the imagined instance, one strategy has that
    cost, or the highest of all if that is more, and the other has its own lowest.
    """
    if not pairs:
        return None
    firsts, seconds = zip(*pairs, strict=True)
    highest = max(unsolved, *firsts, *seconds)
    logarithms = [log(first / second) for first, second in pairs]
    ends = mean_interval(logarithms, log(min(firsts) / highest), log(highest / min(seconds)))
    return ends and (exp(ends[0]), exp(ends[1]))
