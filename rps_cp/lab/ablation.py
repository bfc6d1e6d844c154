"""Leave each group of a model out in turn, and compare the effort with that of the whole model."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, closing
from itertools import product
from typing import Any, NamedTuple

from rps_cp.inspection.option import WITHOUT
from rps_cp.lab.bench.instances import InstanceText
from rps_cp.lab.bench.loop import BenchOptions
from rps_cp.lab.bench.machine import LocalMachine, Task
from rps_cp.lab.report.intervals import FEWEST_INSTANCES, geometric_ratio, ratio_interval
from rps_cp.lab.results.records import RunLimits
from rps_cp.lab.roles import WRONG_PLAY, Roles, small_instances
from rps_cp.messages import plural
from rps_cp.result import Cause, Result
from rps_cp.strategies.catalogue import with_options
from rps_cp.strategies.model import Model

Row = dict[str, Any]
"""One group, as `profile --json` prints it. docs/reference.md lists the keys."""

Progress = Callable[[int], AbstractContextManager[Callable[[str], object]]]
"""Takes a number of steps, and gives a function to call after each with a line about it."""

_ONLY_VARIABLES = "it only makes variables, which stay"


class Runs(NamedTuple):
    """Where, on what and under which limits the variants of a model are run."""

    machine: LocalMachine
    instances: Sequence[InstanceText]
    options: BenchOptions
    progress: Progress

    def results(self, models: Sequence[Model]) -> list[list[Result]]:
        """Return each model's result on each instance."""
        limits = RunLimits(self.options.time_limit, self.options.memory_limit, seed=0)
        tasks = [Task(*each, limits) for each in product(self.instances, models)]
        found = {}
        with self.progress(len(tasks)) as step, closing(self.machine.records(tasks)) as records:
            for task, record in records:
                result = found[id(task)] = record.result
                step(f"{record.info.instance} {result.strategy}: {result.cause or result.verdict}")
        return [[found[id(task)] for task in tasks if task.strategy is each] for each in models]


def ablate(model: Model, rows: Sequence[Row], whole: Sequence[Result], runs: Runs) -> list[str]:
    """Add to each row its role and the effect of leaving it out, and return the conclusions."""
    stating = [row["name"] for row in rows if row["constraints"] or row["decision_strategies"]]
    roles, small = Roles(model, stating, runs.machine.pool), small_instances()
    with runs.progress(len(small)) as step:
        for instance in small:
            roles.test_on(instance)
            step(f"small instances: {plural(len(roles.redundant), 'group')} may be redundant")
    tried, given = roles.redundant, model.given_options.get(WITHOUT)
    variants = [
        with_options(model, {WITHOUT: f"{given}+{name}" if given else name}) for name in tried
    ]
    results = dict(zip(tried, runs.results(variants), strict=True))
    for name in tried:  # the user's instances may show what the small ones did not
        if any(result.cause is Cause.WRONG_PLAY for result in results[name]):
            roles.differences[name] = WRONG_PLAY
    for row in rows:
        name = row["name"]
        row["role"] = "redundant" if name in roles.redundant else "needed"
        row["difference"] = roles.differences.get(name, "" if name in stating else _ONLY_VARIABLES)
        row["tested_on"] = roles.tested_on[name]
        row |= dict.fromkeys(("solved", "effort_ratio", "ratio_low", "ratio_high"))
        if name in roles.redundant:
            row |= _effect(results[name], whole)
    failures = {
        result.strategy: result.why_unknown
        for name in roles.redundant
        for result in results[name]
        if result.cause and not result.cause.is_limit
    }
    covers = [
        f"{_listed(cover)} cover for each other: any one of them can go, but not all."
        for cover in roles.covers
    ]
    return [*failures.values(), *covers, _verdict(rows, len(whole))]


def _effect(without: Sequence[Result], whole: Sequence[Result]) -> Row:
    effect: Row = {"solved": sum(not result.cause for result in without)}
    if pairs := list(filter(None, map(_efforts, without, whole))):
        effect["effort_ratio"] = geometric_ratio(pairs)
        unsolved = 2 * max(each.stats.get("conflicts", 0) + 1 for each in (*without, *whole))
        effect["ratio_low"], effect["ratio_high"] = ratio_interval(pairs, unsolved) or (None, None)
    return effect


def _efforts(*results: Result) -> tuple[float, float] | None:
    """Return the conflicts of two runs on one instance, plus 1, or None if they cannot be compared.

    A run that reached a limit counts as twice the conflicts of the one that made more. So it is
    always the worse, even where it made its conflicts slowly.
    """
    solved = [result for result in results if not result.cause]
    has_failed = any(result.cause and not result.cause.is_limit for result in results)
    if has_failed or not solved or any("conflicts" not in result.stats for result in solved):
        return None
    conflicts = [result.stats.get("conflicts", 0) + 1 for result in results]
    first, second = (
        2 * max(conflicts) if result.cause else own
        for result, own in zip(results, conflicts, strict=True)
    )
    return first, second


def _verdict(rows: Sequence[Row], instances: int) -> str:
    """Return the sentence on which groups help. One does so only if its whole interval says so."""
    redundant = [row for row in rows if row["role"] == "redundant"]
    if not redundant:
        return "Every group is needed."
    helping = [row["name"] for row in redundant if (row["ratio_low"] or 1) > 1]
    hurting = [row["name"] for row in redundant if (row["ratio_high"] or 1) < 1]
    unclear = [row["name"] for row in redundant if row["name"] not in helping + hurting]
    too_few = f" (an interval takes {FEWEST_INSTANCES} instances)" * (instances < FEWEST_INSTANCES)
    return (
        f"Of the redundant groups, {_doing(helping, 'help')}, {_doing(hurting, 'hurt')}, "
        f"and {_doing(unclear, 'make')} no clear difference{too_few}."
    ).replace("none makes no clear difference", "none is unclear")


def _doing(names: Sequence[str], verb: str) -> str:
    return f"{_listed(names)} {verb}{'' if len(names) > 1 else 's'}"


def _listed(names: Sequence[str]) -> str:
    *others, last = names or ["none"]
    return f"{', '.join(others)} and {last}" if others else last
