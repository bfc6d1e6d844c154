"""Is a difference real? One paired test answers that, and also gives the interval of a ratio.

If two strategies are alike, their difference on an instance is as likely to have one sign as the
other. So the test flips the signs on a random subset of the instances, and asks how often that
leaves a sum as large as the one observed. This happens just when the subset's mean is at most 0.

The same holds for any other supposed difference in place of 0. So those that the test does not
reject are the middle 95% of the subsets' means (J. Hartigan, "Using subsample values as typical
values", 1969). The interval and p are read from one list of means, and cannot disagree.
"""

from collections.abc import Mapping, Sequence
from math import ceil, exp, log
from statistics import fmean
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

LEVEL = 0.05
FEWEST_INSTANCES = 6  # with five, even five wins have p = 2/32, so no ratio could be rejected
_MOST_EXACT = 13  # instances whose subsets are all tried; of more, as many subsets are drawn


class Ratio(NamedTuple):
    """How many times as much one strategy costs as another.

    With under `FEWEST_INSTANCES` instances, all but `value` are None.

    Attributes:
        value: The geometric mean of the ratios on the instances.
        low: The lower end of its 95% interval.
        high: The upper end.
        p: For the hypothesis that the ratio is 1. It is above `LEVEL` just if the interval holds 1.
    """

    value: float
    low: float | None = None
    high: float | None = None
    p: float | None = None

    def cells(self) -> tuple[str, str, str]:
        """Return the ratio, the interval and p as text, rounded so that they still agree."""
        ends = [_format_end(end) for end in (self.low, self.high) if end]
        return three_digits(self.value), " to ".join(ends) or "-", format_p(self.p)


def compare_costs(pairs: Sequence[tuple[float, float]]) -> Ratio:
    """Return the ratio of the first cost to the second, given both on at least one instance.

    Costs must be above 0, so add 1 to a counter such as the conflicts.
    """
    logarithms = [log(first) - log(second) for first, second in pairs]
    value = exp(fmean(logarithms))
    if len(pairs) < FEWEST_INSTANCES:
        return Ratio(value)
    means = _subset_means(logarithms)
    rejected = int(LEVEL / 2 * (len(means) + 1)) - 1  # at either end
    return Ratio(value, exp(means[rejected]), exp(means[-1 - rejected]), _p_of_zero(means))


def p_value(differences: Sequence[float]) -> float | None:
    """The chance of so large a sum, if a coin exchanged the two strategies on each instance."""
    return _p_of_zero(_subset_means(differences)) if len(differences) > 1 else None


def corrected(p_values: Mapping[str, float]) -> dict[str, float]:
    """Holm's correction: the chance that any of the tests misleads is at most the level chosen.

    It is not for the p of a `Ratio`, which would then disagree with its interval.
    """
    adjusted, largest = {}, 0.0
    for index, name in enumerate(sorted(p_values, key=p_values.__getitem__)):
        largest = max(largest, (len(p_values) - index) * p_values[name])
        adjusted[name] = min(1.0, largest)
    return adjusted


def format_p(p: float | None) -> str:
    """Round up, so that a p just above the level does not seem to reach it."""
    return "-" if p is None else "<0.001" if p < 0.001 else f"{ceil(1000 * p) / 1000:.3f}"


def three_digits(number: float) -> str:
    """Three significant digits, or all before the point, and no exponent."""
    exponent = int(f"{number:.2e}".partition("e")[2])
    return f"{number:,.{max(0, 2 - exponent)}f}"


def _format_end(end: float) -> str:
    """An end that is close to 1 gets the decimals that show on which side of 1 it is."""
    text, decimals = three_digits(end), 3
    while end != 1 and text.rstrip("0") == "1.":
        text, decimals = f"{end:.{decimals}f}", decimals + 1
    return text


def _subset_means(values: Sequence[float]) -> NDArray[np.float64]:
    """Return the means of subsets that are not empty, in order. They are the same on every call."""
    subsets = np.arange(1, 2 ** min(len(values), _MOST_EXACT))
    sums, sizes = np.zeros((2, len(subsets)))
    random = np.random.default_rng(0)
    # In this order, neither the order of the instances nor that of the strategies affects the draw.
    for index, value in enumerate(sorted(sorted(values), key=abs)):
        if len(values) <= _MOST_EXACT:
            is_member = subsets >> index & 1
        else:
            is_member = random.integers(2, size=len(subsets))
        sums += is_member * value
        sizes += is_member
    # Rounding makes a tie of values that cancel but for the error of floating point.
    return np.sort(sums[sizes > 0] / sizes[sizes > 0]).round(12)


def _p_of_zero(means: NDArray[np.float64]) -> float:
    """The test is two-sided. The empty subset, which flips nothing, counts on both sides."""
    on_the_rarer_side = int(min(np.sum(means <= 0), np.sum(means >= 0)))
    return min(1.0, 2 * (on_the_rarer_side + 1) / (len(means) + 1))
