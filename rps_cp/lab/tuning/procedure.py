"""Tuning from start to end: keep instances back, search on the others, and test the winner."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing
from random import Random
from shlex import quote
from typing import NamedTuple

from rps_cp.arguments import require_positive
from rps_cp.errors import InputError
from rps_cp.lab.bench.instances import InstanceText
from rps_cp.lab.bench.loop import BenchOptions
from rps_cp.lab.bench.machine import LocalMachine, Task
from rps_cp.lab.progress import Progress
from rps_cp.lab.report.baseline import ratio_of
from rps_cp.lab.report.significance import FEWEST_INSTANCES, Ratio
from rps_cp.lab.results.file import appending
from rps_cp.lab.tuning.search import SettingSearch
from rps_cp.lab.tuning.space import space_of
from rps_cp.lab.tuning.trials import Trials
from rps_cp.messages import Warn, plural
from rps_cp.options.labels import Value
from rps_cp.result import LARGEST_NUMBER, Cause
from rps_cp.strategies.base import Strategy

DEFAULT_BUDGET = 300.0
_PERCENT = 100


class Tuning(NamedTuple):
    """What `tune` returns. Read its fields by name, as more may be added.

    Attributes:
        label: The setting to use. It is the winner of the search, unless that was wrong or no
            faster on the instances that were kept back, and then the start. It is None if that is
            wrong too.
        options: The options that `label` changes, with their values.
        start: The label of the starting setting.
        winner: The label of the best setting on the training instances.
        ratio: The winner's time over the start's on the instances that were kept back. It has the
            fields `value`, `low`, `high` and `p`. It is None unless they differ and both are right.
        solved: How many of those instances each of the two solved, by its label.
        kept_back: The number of those instances.
        trained_on: The number of training instances.
        tried: The number of settings that were tried.
        untried: Each value, as NAME=VALUE, that none of them had.
        wrong: For each label that gave a wrong answer, the instance and the fault.
        failed: For each label that crashed or was refused, the reason.
    """

    label: str | None
    options: Mapping[str, Value]
    start: str
    winner: str
    ratio: Ratio | None
    solved: Mapping[str, int]
    kept_back: int
    trained_on: int
    tried: int
    untried: Sequence[str]
    wrong: Mapping[str, str]
    failed: Mapping[str, str]

    @property
    def has_gain(self) -> bool:
        """Whether the whole interval of the ratio lies below 1."""
        return bool(self.ratio and self.ratio.high and self.ratio.high < 1)


class TuningInterrupted(KeyboardInterrupt):
    """Ctrl-C has ended the tuning. `label` is the best so far, or None if that is wrong."""

    def __init__(self, label: str | None) -> None:
        super().__init__(f"{label} is the best so far, and is untested" if label else "")
        self.label = label


def tune_strategy(
    strategy: Strategy,
    instances: Sequence[InstanceText],
    budget: float,
    seed: int,
    output: str | None,
    options: BenchOptions,
    warn: Warn,
    progress: Progress,
) -> Tuning:
    """Tune a strategy. The runs on the instances that are kept back go to `output`, if given."""
    options.check()
    require_positive(budget, "budget", LARGEST_NUMBER)
    random = Random(seed)
    training, kept_back = split_in_halves(instances, random)
    with closing(LocalMachine(options.jobs)) as machine, ExitStack() as cleanup:
        space = space_of(strategy, machine.pool)
        machine.provenances(space.start)  # a mistake in the label is bad usage, and no failure
        append = None
        if output is not None:
            _, append = cleanup.enter_context(appending(output, warn, options.force))
        trials = Trials(machine, instances, options.limits(), warn)
        search = SettingSearch(space, trials, budget, random)
        try:
            with progress(_PERCENT) as step:
                search.run(training, _showing_percent(search, step))
            first_of_the_test = len(trials.records)
            tuning = _test_the_winner(search, kept_back, progress)
        except KeyboardInterrupt:
            best = search.label(search.best)
            raise TuningInterrupted(None if best in trials.wrong else best) from None
        for record in trials.records[first_of_the_test:]:
            if append and record.result.cause is not Cause.KILLED:
                append(record)
    return tuning


def split_in_halves(
    instances: Sequence[InstanceText], random: Random
) -> tuple[list[InstanceText], list[InstanceText]]:
    """Return the training instances and those to keep back. Each half has every family and size."""
    distinct = list({each.info.instance_hash: each for each in instances}.values())
    if len(distinct) < (fewest := 2 * FEWEST_INSTANCES):
        like = distinct[0].info if distinct and distinct[0].info.family else None
        size = f"{quote(like.family or '')} -k {like.k} -n {like.n}" if like else "ring -k 40"
        raise InputError(
            f"tuning needs {fewest} different instances, as it keeps half of them back, but has "
            f"{len(distinct)}; make more, as with `rps-cp gen {size} --count 40 -o sweep`"
        )
    random.shuffle(distinct)
    distinct.sort(key=lambda each: (each.info.variant, each.info.k, each.info.n))
    training, kept_back = distinct[1::2], distinct[::2]
    random.shuffle(training)  # the budget may only suffice for the first few
    return training, kept_back


def _showing_percent(search: SettingSearch, step: Callable[[str], object]) -> Callable[[], None]:
    """Return a function that takes a step for each further per cent of the budget that is spent."""
    shown = 0

    def catch_up() -> None:
        nonlocal shown
        spent = int(_PERCENT * min(1, search.seconds_spent() / search.budget))
        tried, best = plural(len(search.tried), "setting"), search.label(search.best)
        while shown < spent:
            step(f"per cent of the budget, {tried}; best: {best}")
            shown += 1

    return catch_up


def _test_the_winner(
    search: SettingSearch, kept_back: Sequence[InstanceText], progress: Progress
) -> Tuning:
    """Run the start and the winner in turns on the instances that were kept back."""
    trials, start, winner = search.trials, search.label({}), search.label(search.best)
    strategies = {start: search.space.start, winner: search.space.strategy(search.best)}
    tasks = [Task(each, s, trials.limits) for each in kept_back for s in strategies.values()]
    with progress(len(tasks)) as step:
        for run in trials.run(tasks):
            step(f"testing on {run.record.info.instance}")
    runs = {(run.competitor, run.record.info.instance_hash): run for run in trials.judged()}
    hashes = [each.info.instance_hash for each in kept_back]

    right = [label for label in (winner, start) if label not in trials.wrong]
    ratio = None
    if winner != start and len(right) == 2:
        ratio = ratio_of([(runs[winner, each], runs[start, each]) for each in hashes])
    label = start if ratio and ratio.value >= 1 else next(iter(right), None)
    values = runs[winner, hashes[0]].record.provenance.options
    changed = {name: values.get(name, text) for name, text in search.best.items()}
    return Tuning(
        label,
        changed if label == winner else {},
        start,
        winner,
        ratio,
        {label: sum(runs[label, each].solved for each in hashes) for label in strategies},
        len(kept_back),
        len(search.training),
        len(search.tried),
        search.untried(),
        trials.wrong,
        trials.failed,
    )
