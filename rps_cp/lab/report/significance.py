"""Is a difference real? The test assumes only that the instances are an independent sample."""

from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np

_EXCHANGES = 2000
_MOST_EXACT = 12  # instances for which all 2^n exchanges are tried


def p_value(differences: Sequence[float]) -> float | None:
    """The chance of so large a sum, if a coin exchanged the two strategies on each instance."""
    if len(differences) < 2:
        return None
    gaps = np.sort(differences)
    if len(gaps) <= _MOST_EXACT:
        sums = np.array(list(product((1, -1), repeat=len(gaps)))) @ gaps
    else:
        random = np.random.default_rng(0)
        drawn = ((random.choice((1, -1), len(gaps)) * gaps).sum() for _ in range(_EXCHANGES))
        sums = np.array([gaps.sum(), *drawn])  # with the one observed, so that p is never 0
    rounding = 1e-9 * np.abs(gaps).sum()
    return float(np.mean(np.abs(sums) >= abs(gaps.sum()) - rounding))


def corrected(p_values: Mapping[str, float]) -> dict[str, float]:
    """Holm's correction: the chance that any of the tests misleads is at most the level chosen."""
    adjusted, largest = {}, 0.0
    for index, name in enumerate(sorted(p_values, key=p_values.__getitem__)):
        largest = max(largest, (len(p_values) - index) * p_values[name])
        adjusted[name] = min(1.0, largest)
    return adjusted
