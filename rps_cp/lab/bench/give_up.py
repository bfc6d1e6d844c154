"""Decide which runs `--give-up` skips."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from math import inf

from rps_cp.lab.bench.machine import Task
from rps_cp.lab.results.records import Record, Skip


class GiveUp:
    """Skips a family from the K at which a strategy has left `most_unsolved` runs unsolved.

    It keeps its accounts by *series*, which is a strategy's label with a variant of a family.
    """

    def __init__(self, most_unsolved: int | None, tasks: Iterable[Task]) -> None:
        self._most_unsolved = most_unsolved
        self._unsolved: Counter[tuple[object, int]] = Counter()  # by series and K
        self._given_up_at: dict[object, float] = defaultdict(lambda: inf)
        self._waiting: dict[object, list[Skip]] = defaultdict(list)
        for (_, info), strategy, limits in tasks if most_unsolved else ():
            self._waiting[strategy.label, info.variant].append(Skip(info, limits.seed))

    def with_skips(self, record: Record) -> Record:
        """Take note of a finished run. Return it with the runs that are skipped because of it."""
        info = record.info
        series = record.result.strategy, info.variant
        waiting = self._waiting[series]
        with suppress(ValueError):  # a reused run has never waited
            waiting.remove(Skip(info, record.limits.seed))
        self._unsolved[series, info.k] += bool(record.result.cause and info.family)
        if self._unsolved[series, info.k] != self._most_unsolved:
            return record._replace(skipped=())
        self._given_up_at[series] = min(self._given_up_at[series], info.k)
        self._waiting[series] = [run for run in waiting if run.info.k < info.k]
        return record._replace(skipped=tuple(run for run in waiting if run.info.k >= info.k))

    def is_worth_trying(self, task: Task) -> bool:
        info = task.instance.info
        return info.k < self._given_up_at[task.strategy.label, info.variant]
