"""The profile of a model: what each of its groups adds, and whether it earns its place."""

import os
import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import closing, nullcontext
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from rps_cp.arguments import require_int, require_items, require_number, require_path
from rps_cp.errors import InputError, StrategyError, TooLargeError, WorkerError
from rps_cp.formats.match import format_instance, parse_instance
from rps_cp.game.instance import Instance
from rps_cp.inspection.groups import LINE, OUTSIDE
from rps_cp.inspection.option import WITHOUT
from rps_cp.inspection.timing import seconds_by_group
from rps_cp.lab.ablation import Progress, Row, Runs, ablate
from rps_cp.lab.bench.instances import InstanceText, read_instances
from rps_cp.lab.bench.loop import BenchOptions
from rps_cp.lab.bench.machine import LocalMachine
from rps_cp.lab.results.records import InstanceInfo, text_hash
from rps_cp.result import Result
from rps_cp.strategies.base import Strategy, first_line
from rps_cp.strategies.catalogue import (
    DEFAULT,
    StrategyArgument,
    strategy_from_argument,
    with_options,
)
from rps_cp.strategies.model import Model
from rps_cp.strategies.run import describe_in_worker
from rps_cp.strategies.user_code import describe_error

if TYPE_CHECKING:
    import pandas as pd

SECONDS_FOR_A_RUN = 5.0
_COUNTING_SAT_SOLVER = "cadical195"  # the default one does not report its conflicts
_SECONDS_OF_TIMING = 0.4  # for all instances together


class Profile(NamedTuple):
    """The rows, the whole model's result on each instance, and what an ablation concludes."""

    rows: list[Row]
    results: list[Result]
    conclusions: list[str]


def profile(
    instances: str | os.PathLike[str] | Instance | Iterable[str | os.PathLike[str] | Instance],
    strategy: StrategyArgument = DEFAULT,
    *,
    ablate: bool = False,
    time_limit: float = SECONDS_FOR_A_RUN,
    jobs: int = 1,
) -> "pd.DataFrame":
    """Return the table of `rps-cp profile`, with a row for each group of a model.

    A group is a function that `build` calls itself, or a line of `build`.

    Args:
        instances: Files, folders or `Instance`s, or just one of these. The sizes are their sums.
        strategy: A `CpSat` or a `Cnf` model, as a label, a path or a `build` function.
        ablate: Whether to leave each group out in turn, and add its role and its effect.
        time_limit: The seconds of processor time for each run.
        jobs: How many runs to do at a time.

    Returns:
        A DataFrame whose columns are the keys of `profile --json`. In its `attrs`, "stats" has the
        whole model's counters, summed over the instances, and "conclusions" the closing sentences.

    Raises:
        InputError: An argument or an instance is bad, or the model fails or has another engine.

    Example:
        >>> import rps_cp
        >>> table = rps_cp.profile("examples/four-hands.in", "places").set_index("name")
        >>> table.loc["_edges_form_a_path", "summary"]
        'A node is visited exactly if an edge enters it, and exactly if one edge leaves it.'
    """
    import pandas as pd

    is_one = isinstance(instances, str | os.PathLike | Instance)
    given = [instances] if is_one else require_items(instances, "the instances")
    paths = [require_path(each, "an instance") for each in given if not isinstance(each, Instance)]
    texts = read_instances(paths, warnings.warn)
    texts += [_as_text(each, n) for n, each in enumerate(given, 1) if isinstance(each, Instance)]
    options = BenchOptions(require_number(time_limit, "time_limit"), jobs=require_int(jobs, "jobs"))
    model = strategy_from_argument(strategy)
    found = profile_model(texts, model, ablate, options, _no_progress)
    frame = pd.DataFrame(found.rows)
    frame.attrs = {"stats": dict(total_stats(found.results)), "conclusions": found.conclusions}
    return frame


def profile_model(
    instances: Sequence[InstanceText],
    model: Strategy,
    with_ablation: bool,
    options: BenchOptions,
    progress: Progress,
) -> Profile:
    """Measure the groups, solve each instance and, if that is wanted, leave each group out."""
    options.check()
    if not instances:
        raise InputError("no instances were given")
    if not isinstance(model, Model):
        raise StrategyError(f"only a CpSat or a Cnf model has groups, and {model.label} is neither")
    with closing(LocalMachine(options.jobs)) as machine:
        machine.provenances(model)  # this refuses a mistake in the label
        description = describe_in_worker(model, machine.pool)
        if description.options.get("solver") == "auto" and "solver" not in description.own_options:
            model = with_options(model, {"solver": _COUNTING_SAT_SOLVER})
        if with_ablation and WITHOUT in description.own_options:
            raise StrategyError(f"an ablation needs the option {WITHOUT}; rename that of build")
        try:
            imports = [*model.preloads(), __name__]
            rows, path = machine.pool.call(_measure, model, instances, imports=imports)
        except WorkerError as error:
            raise StrategyError(f"{model.label} fails to build: {error}") from None
        for row in rows:
            if row["summary"] is None:
                row["summary"] = model.line_text(path, int(row["name"].removeprefix(LINE)))
        runs = Runs(machine, instances, options, progress if with_ablation else _no_progress)
        (results,) = runs.results([model])
        conclusions = ablate(model, rows, results, runs) if with_ablation else []
    return Profile(rows, results, conclusions)


def total_stats(results: Iterable[Result]) -> Counter[str]:
    """Return the sum of each size and counter."""
    totals = Counter[str]()
    for result in results:
        totals.update(result.stats)
    return totals


def _measure(model: Model, instances: Sequence[InstanceText]) -> tuple[list[Row], str]:
    """Return the rows, and the file of `build`. This runs in a worker.

    A line has no summary yet, because only the caller knows the text of a notebook's cells.
    """
    code, rows, seconds = model.load(), dict[str, dict[str, Any]](), Counter[str]()
    for text, info in instances:
        instance = parse_instance(text)
        try:
            grouped = model.grouped(code, instance)
        except InputError:
            raise
        except TooLargeError as error:
            raise StrategyError(
                f"{info.instance} is too large for {model.label}: {error}"
            ) from None
        except Exception as error:
            raise StrategyError(f"{info.instance}: {describe_error(error, model.path)}") from None
        groups, left_out = grouped.groups, grouped.find(model.left_out(code))
        for name, added in grouped.added.items():
            summary = first_line(groups.docstring(name)) if name in groups.functions else None
            summary = "What a decorator adds." if name == OUTSIDE else summary
            empty = {"name": name, "summary": summary, "variables": 0, "constraints": 0}
            row = rows.setdefault(name, empty | {"decision_strategies": 0})
            row["variables"] += len(added.variables)
            if name not in left_out:
                row["constraints"] += len(added.constraints)
                row["decision_strategies"] += len(added.decision_strategies)
        build = partial(model.build_engine, code, instance)
        seconds.update(seconds_by_group(groups, build, _SECONDS_OF_TIMING / len(instances)))
    for name, row in rows.items():
        row["build_share"] = seconds[name] / (seconds.total() or 1)
    return list(rows.values()), groups.build.co_filename


def _no_progress(steps: int) -> Any:
    return nullcontext(lambda text: None)


def _as_text(instance: Instance, number: int) -> InstanceText:
    text, size = format_instance(instance), (instance.hand_count, instance.wins_needed)
    info = InstanceInfo(f"instance {number}", text_hash(text), None, {}, *size, None)
    return InstanceText(text, info)
