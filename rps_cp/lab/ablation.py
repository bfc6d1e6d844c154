"""Leave groups of a model out in turn, and compare the time with that of the whole model."""

from collections.abc import Sequence
from contextlib import closing
from itertools import product
from typing import Any, NamedTuple

from rps_cp.errors import StrategyError
from rps_cp.inspection.option import NO_GROUP, WITHOUT
from rps_cp.lab.bench.instances import InstanceText
from rps_cp.lab.bench.loop import BenchOptions
from rps_cp.lab.bench.machine import LocalMachine, Task
from rps_cp.lab.progress import Progress
from rps_cp.lab.report.significance import FEWEST_INSTANCES, compare_costs
from rps_cp.lab.report.standings import PENALTY
from rps_cp.lab.results.records import RunLimits
from rps_cp.lab.roles import MORE_PLAYS, WRONG_PLAY, Roles, small_instances
from rps_cp.messages import plural
from rps_cp.result import Cause, Result, Verdict
from rps_cp.strategies.catalogue import with_options
from rps_cp.strategies.model import Model

Row = dict[str, Any]
"""One group, as `profile --json` prints it. docs/reference.md lists the keys."""

_ONLY_VARIABLES = "it only makes variables, which stay"
_EFFECT = ("solved", "time_ratio", "ratio_low", "ratio_high", "effort_ratio")
_LEAST_SECONDS = 1e-4  # a ratio needs times above 0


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


def ablate(model: Model, rows: Sequence[Row], groups: Sequence[str], runs: Runs) -> list[str]:
    """Add to these groups' rows a role and the effect of leaving them out. Return conclusions."""
    roles, small = Roles(model, groups, runs.machine.pool), small_instances()
    with runs.progress(len(small)) as step:
        for instance in small:
            roles.test_on(instance)
            step(f"small instances: {plural(len(roles.redundant), 'group')} may be redundant")
    tried, given = roles.redundant, model.given_options.get(WITHOUT)
    # The whole model runs again as a control, in turn with the others and by the same steps.
    variants = [
        with_options(model, {WITHOUT: f"{given}+{name}" if given else name})
        for name in (NO_GROUP, *tried)
    ]
    whole, *without = runs.results(variants) if tried else [[]]
    results = dict(zip(tried, without, strict=True))
    for name in tried:  # the user's instances may show what the small ones did not
        if any(result.cause is Cause.WRONG_PLAY for result in results[name]):
            roles.differences[name] = WRONG_PLAY
        for (_, info), loosened, result in zip(runs.instances, results[name], whole, strict=True):
            if loosened.hands and result.verdict is Verdict.NO:
                raise StrategyError(
                    f"{model.label} is wrong as it stands (it answers 0 on {info.instance}, "
                    f"but finds a winning play without {name}); see rps-cp stress"
                )
    for row in rows:
        name = row["name"]
        row |= {"role": None, "difference": "", "tested_on": roles.tested_on[name]}
        row |= dict.fromkeys(_EFFECT)
        if name in roles.redundant:
            row |= {"role": "redundant", "difference": roles.differences.get(name, "")}
            row |= _effect(results[name], whole, runs.options.time_limit)
        elif name in groups:
            row |= {"role": "needed", "difference": roles.differences[name]}
        elif not row["constraints"] and not row["decision_strategies"]:
            row |= {"role": "needed", "difference": _ONLY_VARIABLES}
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
    suspects = [
        f"{name} excludes winning plays. Unless it breaks a symmetry, it is too tight; "
        "see rps-cp stress."
        for name, difference in roles.differences.items()
        if difference == MORE_PLAYS
    ]
    return [*failures.values(), *covers, _verdict(rows, len(runs.instances)), *suspects]


def _effect(without: Sequence[Result], whole: Sequence[Result], time_limit: float) -> Row:
    """Compare the runs on each instance that one of them has solved, unless the other failed."""

    def seconds(result: Result) -> float:
        if result.cause:
            return PENALTY * time_limit
        return max(result.cpu_seconds or 0, _LEAST_SECONDS)

    effect: Row = {"solved": sum(not result.cause for result in without)}
    pairs = [
        (first, second)
        for first, second in zip(without, whole, strict=True)
        if not (first.cause and second.cause)
        if all(not each.cause or each.cause.is_limit for each in (first, second))
    ]
    if pairs:
        time = compare_costs([(seconds(first), seconds(second)) for first, second in pairs])
        effect |= {"time_ratio": time.value, "ratio_low": time.low, "ratio_high": time.high}
    counted = [
        (first.stats.get("conflicts"), second.stats.get("conflicts")) for first, second in pairs
    ]
    if conflicts := [(a + 1, b + 1) for a, b in counted if a is not None and b is not None]:
        effect["effort_ratio"] = compare_costs(conflicts).value
    return effect


def _verdict(rows: Sequence[Row], instances: int) -> str:
    """Return the sentence on which groups help. One does so only if its whole interval says so."""
    redundant = [*{row["name"]: row for row in rows if row["role"] == "redundant"}.values()]
    if not redundant:
        return "Every group is needed."
    helping = [row["name"] for row in redundant if (row["ratio_low"] or 1) > 1]
    hurting = [row["name"] for row in redundant if (row["ratio_high"] or 1) < 1]
    unclear = [row["name"] for row in redundant if row["name"] not in helping + hurting]
    too_few = f" (an interval takes {FEWEST_INSTANCES} instances)" * (instances < FEWEST_INSTANCES)
    rest = f"{_doing(unclear, 'make')} no clear difference" if unclear else "none is unclear"
    return (
        f"For the time to find one play, {_doing(helping, 'help')}, {_doing(hurting, 'hurt')}, "
        f"and {rest}{too_few}. A group that makes no difference here may still matter to --all."
    )


def _doing(names: Sequence[str], verb: str) -> str:
    return f"{_listed(names)} {verb}{'' if len(names) > 1 else 's'}"


def _listed(names: Sequence[str]) -> str:
    *others, last = names or ["none"]
    return f"{', '.join(others)} and {last}" if others else last
