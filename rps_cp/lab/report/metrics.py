"""What a report ranks by: the time, or one of the solver's counters."""

from collections.abc import Sequence
from typing import NamedTuple

from rps_cp.errors import InputError
from rps_cp.lab.results.records import Record
from rps_cp.messages import suggestion

_CLOCKS = {"": "CPU or wall seconds", "cpu": "CPU seconds", "wall": "wall seconds"}
_SAT_COUNTERS = ("conflicts", "decisions", "propagations", "restarts")


class Metric(NamedTuple):
    """A measure of what a run has cost.

    Attributes:
        name: "cpu", "wall", a counter, or "" for each run's own clock, where these differ.
        least: What a lower cost, such as 0, is raised to where its logarithm is needed.
        highest_count: Of any solved run. A counter has no limit, so this stands in for one.
    """

    name: str = ""
    least: float = 1e-4
    highest_count: float = 0

    @property
    def is_time(self) -> bool:
        return self.name in _CLOCKS

    @property
    def unit(self) -> str:
        return _CLOCKS.get(self.name, self.name)

    def of(self, record: Record) -> float | None:
        """Return what this run has cost, or None if its record does not say."""
        result = record.result
        if not self.is_time:
            return result.stats.get(self.name)
        return result.cpu_seconds if (self.name or record.limits.clock) == "cpu" else result.seconds

    def limit(self, record: Record) -> float:
        return record.limits.time_limit if self.is_time else self.highest_count

    def heading(self, quantity: str) -> str:
        return f"{quantity} ({'s' if self.is_time else self.name})"

    def format(self, cost: float) -> str:
        if self.is_time:
            return f"{cost:.3f}"
        return f"{cost:,.1f}" if self.least == 1 else f"{cost:,.4f}"


def metric_named(name: str, solved: Sequence[Record]) -> Metric:
    """Return the metric for a report in which these are the solved runs."""
    metric = Metric(name)
    if metric.is_time:
        return metric
    counts = [count for count in map(metric.of, solved) if count is not None]
    if not counts:
        known = ["cpu", "wall", *sorted({key for record in solved for key in record.result.stats})]
        hint = advice_on_counter(name, solved) or suggestion(name, known)
        raise InputError(
            f"no solved run has the counter {name!r}{hint}; the metrics are {', '.join(known)}"
        )
    if min(counts) < 0:
        raise InputError(f"{name} is no measure of effort, as some runs have it below 0")
    least = metric.least if any(count % 1 for count in counts) else 1
    return Metric(name, least, max(least, *counts))


def advice_on_counter(name: str, records: Sequence[Record]) -> str:
    """Return a remark for a message on a missing counter, if another SAT solver would have it."""
    solvers = (each.provenance.solver_version or "" for each in records)
    if name in _SAT_COUNTERS and any(solver.startswith("kissat") for solver in solvers):
        return " (Kissat has no counters, so run a SAT model with solver=cadical195)"
    return ""
