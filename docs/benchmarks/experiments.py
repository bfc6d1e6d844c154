"""What the study runs: the instances, the strategies and the comparisons."""

from typing import NamedTuple

SEEDS = range(2000, 2020)  # nothing was tuned on these
SEEDS_OF_SPARSE = range(3000, 3020)  # its instances of SEEDS have been used for tuning
SECONDS = 10

# Every strategy climbs these sizes of the two hard families, until it gives up.
HARD_FAMILIES = {"ring": (5, *range(10, 101, 10)), "upsets": (5, 10, 20, 30, 50, 100, 150, 200)}
PARTS_OF_AUTO = ("matching", "places", "flow")
CLIMBERS = (
    *PARTS_OF_AUTO,
    "unrolled",
    "auto",
    "flow:preset=stock",
    "unrolled:preset=stock",
    "unrolled:redundant=off",
    "unrolled.mzn:solver=gecode",
    "linear:solver=exact",
    "linear:solver=highs",
    "cnf",
    "automaton",
    "automaton:redundant=on",
    "csp",
    "dfs",
)

# On the other families, each strategy is tried at a few sizes only, given here in this order.
OTHER_FAMILIES = ("random", "cyclic", "ladder", "pigeonhole", "keys", "sparse")
ROOT_WINS = 50  # the K at which `matching` shows which families need a search at all
OTHER_SIZES = {
    "auto": ([100, 200], [100, 200], [100, 200], [100, 200], [60, 100], [100]),
    "matching": ([50, 100], [50, 100], [50, 100], [50, 100], [50, 60, 100], [50, 100]),
    "places": ([100], [100], [100], [100], [40, 60, 100], [50, 100]),
    "flow": ([100], [100], [50, 100], [100], [40, 60, 100], [100]),
    "unrolled": ([50], [50], [30], [50], [12], [30]),
    "cnf": ([100], [100], [30, 50], [100], [30], [40]),
    "automaton": ([100], [100], [8], [8], [20], [50]),
    "automaton:redundant=on": ([], [], [20], [50], [], []),
    "csp": ([100], [20, 40], [12], [12], [12], [20]),
    "dfs": ([8], [8], [6], [6], [6], [8]),
}

ON_THE_SUITE = (*PARTS_OF_AUTO, "auto", "flow:preset=stock")


class Threshold(NamedTuple):
    """A sweep of N across the default of a family."""

    family: str
    wins: int
    hand_counts: range
    strategies: tuple[str, ...]


THRESHOLDS = (
    Threshold("ring", 40, range(46, 62, 3), ("places", "matching")),
    Threshold("upsets", 50, range(51, 56), ("flow",)),
    Threshold("upsets", 100, range(104, 109), ("flow",)),
    Threshold("upsets", 200, range(209, 214), ("flow",)),
)


class Comparison(NamedTuple):
    """A strategy that has climbed these sizes of a family, against itself with one change."""

    family: str
    sizes: tuple[int, ...]
    base: str
    changes: tuple[str, ...]

    @property
    def labels(self) -> list[str]:
        """The label of each changed strategy. A change replaces any option of the base."""
        return [f"{self.base.partition(':')[0]}:{change}" for change in self.changes]


COMPARISONS = {
    "solvers": (
        Comparison("ring", (70, 80), "places", ("solver=kissat404", "solver=glucose4")),
        Comparison("ring", (50,), "linear:solver=exact", ("solver=highs", "solver=ortools")),
    ),
    "searches": (
        Comparison("ring", (70,), "flow", ("search=fixed", "preset=stock")),
        Comparison("upsets", (150,), "flow", ("search=fixed", "preset=stock")),
    ),
    "constraints": (
        Comparison("ring", (60,), "places", ("graph=lattice", "passed=off", "spare=off")),
        Comparison("ring", (70,), "places", ("reach=off",)),
        Comparison("ring", (70,), "flow", ("places=off", "reach=off")),
        Comparison("keys", (60,), "flow", ("reach=off",)),
        Comparison("ring", (40,), "cnf", ("slots=places", "slots=turns")),
        Comparison("ring", (50,), "matching", ("prices=off",)),
    ),
}

# The first four instances of this size are solved again with each of ten seeds of the solver.
SOLVER_SEEDS, REPEATED, REPEATED_STRATEGIES = 10, ("ring", 60), ("places", "flow")

CONTEST_FAMILIES = ("random", "ladder", "pigeonhole")  # no two hands draw in these
CONTEST = ("backtracking.c", "backtracking.py", "dfs", "unrolled", "places", "matching")
