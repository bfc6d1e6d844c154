"""Search for the fastest setting on the training instances, within a budget of processor time.

A *challenger* is a preset of the engine, or the best setting so far with a few options changed. It
races the best on the instances in random order, against a target of being a tenth faster on each.
It is dropped as soon as the product of its ratios to those targets passes 2, and each run is cut
off at the time at which that would happen. If it finishes ahead of the best, it takes over.

This is the adaptive capping of ParamILS (F. Hutter, H. Hoos, K. Leyton-Brown and T. Stützle, 2009).
"""

import os
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from math import inf
from random import Random
from statistics import geometric_mean

from rps_cp.errors import StrategyError
from rps_cp.lab.bench.instances import InstanceText
from rps_cp.lab.bench.machine import Task
from rps_cp.lab.report.significance import FEWEST_INSTANCES
from rps_cp.lab.report.standings import PENALTY, Run
from rps_cp.lab.tuning.space import Changes, Space
from rps_cp.lab.tuning.trials import Trials
from rps_cp.process.tree import cpu_of_descendants
from rps_cp.result import Cause

_MOST_BEHIND = 2
_LEAST_GAIN = 1.1  # a change is only worth making, or keeping, if it gains this factor
_NOISE_SECONDS = 0.005  # added to each time, so that the jitter of a short run decides nothing
_SHARE_FOR_THE_START, _MOST_FOR_PUTTING_BACK = 1 / 10, 1 / 4  # of the budget
_DRAWS = 1000  # if so many challengers in a row were tried before, none is left

Costs = dict[str, float]
"""A setting's PAR-2 on each training instance, by the instance's hash."""


class SettingSearch:
    """One search. `best` is the best setting so far, and `tried` has each one by its label."""

    def __init__(self, space: Space, trials: Trials, budget: float, random: Random) -> None:
        self.space, self.trials, self.budget, self.random = space, trials, budget, random
        self.best: Changes = {}
        self.tried: dict[str, Changes] = {self.label({}): {}}
        self.training: list[InstanceText] = []
        self._finished: dict[str, Changes] = {}  # the settings that have run every instance
        self._costs: dict[str, Costs] = {}  # of those among them that are not wrong
        self._began, self._billed = _processor_seconds(), 0.0

    def label(self, changes: Changes) -> str:
        return self.space.strategy(changes).label

    def seconds_spent(self) -> float:
        """Loading counts too, although no run is billed for it. Not every system can tell that."""
        return max(self._billed, _processor_seconds() - self._began)

    def run(self, instances: Sequence[InstanceText], show_progress: Callable[[], object]) -> None:
        """Spend the budget, and leave the winner in `best`."""
        self.run_the_start(instances)
        while self.seconds_spent() < (until := self.budget - self._seconds_to_put_back()):
            show_progress()
            if (challenger := self._challenger()) is None:
                break
            if self.race(challenger, 1 / _LEAST_GAIN, until):
                self.choose_the_best()
        self._put_back_idle_changes(show_progress)

    def untried(self) -> list[str]:
        """Return each change, as NAME=VALUE, that no setting so far has had."""
        made = {change for changes in self.tried.values() for change in changes.items()}
        return [
            f"{name}={value}"
            for name, (_, *others) in self.space.values.items()
            for value in others
            if (name, value) not in made
        ]

    def run_the_start(self, instances: Sequence[InstanceText]) -> None:
        """Train on as many instances as leave most of the budget to the challengers."""

        def tasks() -> Iterator[Task]:
            for instance in instances:
                share = 1 if len(self.training) < FEWEST_INSTANCES else _SHARE_FOR_THE_START
                if not self.training or self.seconds_spent() < share * self.budget:
                    self.training.append(instance)
                    yield Task(instance, self.space.start, self.trials.limits)

        for run in self.trials.run(tasks()):
            self._billed += run.record.seconds
        self._finished[self.label({})] = {}
        self.choose_the_best()
        if fault := self.trials.wrong.get(self.label({})):
            self.trials.warn(f"the starting setting is wrong, and so may all others be: {fault}")

    def race(self, changes: Changes, pace: float, until: float = inf) -> bool:
        """Return whether this setting finishes. Its targets are the best's costs times `pace`."""
        strategy, limits = self.space.strategy(changes), self.trials.limits
        targets = {instance: pace * cost for instance, cost in self._to_beat().items()}
        product, runs = 1.0, 0

        def tasks() -> Iterator[Task]:
            for instance in self.random.sample(self.training, len(self.training)):
                if product > _MOST_BEHIND or self.seconds_spent() >= until:
                    return
                cap = targets[instance.info.instance_hash] * _MOST_BEHIND / product
                cut_off = limits._replace(time_limit=min(cap, limits.time_limit))
                yield Task(instance, strategy, cut_off)

        self.tried[strategy.label] = changes
        try:
            self.trials.machine.provenances(strategy)
        except StrategyError as error:
            self.trials.fail(strategy.label, str(error))
            return False
        for run in self.trials.run(tasks()):
            record, runs = run.record, runs + 1
            self._billed += record.seconds
            product *= _cost(run) / targets[record.info.instance_hash]
            is_cut_off = record.result.cause is Cause.TIME and record.limits != limits
            if is_cut_off or run.outcome == "failure":
                product = inf
        if product > _MOST_BEHIND or runs < len(self.training):
            return False
        self._finished[strategy.label] = changes
        return True

    def choose_the_best(self) -> None:
        """A new answer may refute an older one, so all the finished settings are judged anew."""
        self._judge()
        fastest = min(self._costs, key=self._mean_cost, default=self.label({}))
        self.best = self._finished[fastest]

    def _judge(self) -> None:
        self._costs = {}
        for run in self.trials.judged():
            if run.competitor in self._finished and run.competitor not in self.trials.wrong:
                costs = self._costs.setdefault(run.competitor, {})
                costs[run.record.info.instance_hash] = _cost(run)

    def _challenger(self) -> Changes | None:
        drawn = (self.space.near(self.best, self.random) for _ in range(_DRAWS))
        untried = (c for c in chain(self.space.presets, drawn) if self.label(c) not in self.tried)
        return next(untried, None)

    def _to_beat(self) -> Costs:
        """Return the costs of the best. If that is wrong, it counts as solving nothing."""
        unsolved = PENALTY * self.trials.limits.time_limit + _NOISE_SECONDS
        nothing = {each.info.instance_hash: unsolved for each in self.training}
        return self._costs.get(self.label(self.best), nothing)

    def _mean_cost(self, label: str) -> float:
        return geometric_mean(self._costs[label].values()) if label in self._costs else inf

    def _seconds_to_put_back(self) -> float:
        races = len(self.best) * sum(self._to_beat().values())
        return min(races, _MOST_FOR_PUTTING_BACK * self.budget)

    def _put_back_idle_changes(self, show_progress: Callable[[], object]) -> None:
        """Undo each change in turn, as long as the setting stays about as fast as the winner."""
        self.choose_the_best()
        as_fast = _LEAST_GAIN * self._mean_cost(self.label(self.best))
        for name in list(self.best):
            shorter = {other: value for other, value in self.best.items() if other != name}
            if self.label(shorter) not in self._finished and self.race(shorter, _LEAST_GAIN):
                self._judge()
            if self._mean_cost(self.label(shorter)) <= as_fast:
                self.best = shorter
            show_progress()


def _cost(run: Run) -> float:
    return run.par2 + _NOISE_SECONDS


def _processor_seconds() -> float:
    return sum(os.times()[:4]) + cpu_of_descendants()
