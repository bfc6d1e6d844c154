"""What the study runs: the instances, the strategies and the comparisons."""

from typing import NamedTuple

SEEDS = range(4300, 4320)  # nothing was tuned on these
SECONDS = 10

# Every strategy climbs these sizes of the two hard families, until it gives up.
HARD_FAMILIES = {
    "ring": (5, *range(10, 101, 10)),
    "upsets": (5, 10, 20, 30, 50, 100, 150, 200, 300, 400, 500),
}
# At these sizes the default N is mostly a YES, so the study takes the N at which the answers turn.
HAND_COUNTS = {("upsets", 300): 315, ("upsets", 400): 419, ("upsets", 500): 523}
PARTS_OF_AUTO = ("matching", "places", "flow")
CLIMBERS = (
    "auto",
    *PARTS_OF_AUTO,
    "unrolled",
    "unrolled:redundant=off",
    "unrolled.mzn:solver=gecode",
    "cnf",
    "automaton",
    "csp",
    "dfs",
)

# Only `auto` runs on the other families.
OTHER_FAMILIES = {
    "random": (200,),
    "cyclic": (200,),
    "ladder": (200,),
    "pigeonhole": (200,),
    "keys": (60, 100),
    "sparse": (100,),
}

ON_THE_SUITE = ("auto", *PARTS_OF_AUTO)


class Threshold(NamedTuple):
    """A sweep of N across the default of a family."""

    family: str
    wins: int
    hand_counts: range
    strategy: str


THRESHOLDS = (
    Threshold("ring", 40, range(46, 62, 3), "places"),
    Threshold("upsets", 200, range(209, 214), "flow"),
)


class Comparison(NamedTuple):
    """A strategy that has climbed to this size of a family, against itself with one change."""

    family: str
    wins: int
    base: str
    change: str

    @property
    def label(self) -> str:
        """The label of the changed strategy."""
        return f"{self.base}:{self.change}"


COMPARISONS = (
    Comparison("ring", 70, "places", "solver=cadical195"),
    Comparison("ring", 50, "places", "graph=lattice"),
    Comparison("ring", 60, "flow", "preset=stock"),
    Comparison("upsets", 200, "flow", "preset=stock"),
    Comparison("ring", 40, "matching", "prices=off"),
)

# `profile` leaves out each group of `unrolled` in turn, on the first instances of this size.
ABLATED_FAMILY, ABLATED_WINS, ABLATED_COUNT = "ring", 30, 8

CONTEST_FAMILIES = ("random", "ladder", "pigeonhole")  # no two hands draw in these
CONTEST = ("backtracking.c", "dfs", "unrolled", "places", "matching")
