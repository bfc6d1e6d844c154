"""The profile of a model: what each of its groups adds, and whether it earns its place."""

import os
import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from rps_cp.arguments import require_int, require_items, require_number, require_path
from rps_cp.errors import InputError, StrategyError, TooLargeError, WorkerError
from rps_cp.formats.match import format_instance, parse_instance
from rps_cp.game.instance import Instance
from rps_cp.inspection.groups import LINE, OUTSIDE, Group, GroupedModel, Path
from rps_cp.inspection.option import WITHOUT
from rps_cp.inspection.timing import seconds_by_group
from rps_cp.lab.ablation import Row, Runs, ablate
from rps_cp.lab.bench.instances import InstanceText, read_instances
from rps_cp.lab.bench.loop import BenchOptions
from rps_cp.lab.bench.machine import LocalMachine
from rps_cp.lab.progress import Progress, no_progress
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
    """The rows, the whole model's result on each instance, and what an ablation concludes.

    `left_out` has the groups that the model's label leaves out.
    """

    rows: list[Row]
    results: list[Result]
    conclusions: list[str]
    left_out: list[str]


class _Measured(NamedTuple):
    """A line's row has no summary yet, as only the caller knows the text of a notebook's cells."""

    rows: list[Row]
    innermost: list[str]
    file_of_build: str
    left_out: list[str]


def profile(
    instances: str | os.PathLike[str] | Instance | Iterable[str | os.PathLike[str] | Instance],
    strategy: StrategyArgument = DEFAULT,
    *,
    ablate: bool = False,
    time_limit: float = SECONDS_FOR_A_RUN,
    jobs: int = 1,
) -> "pd.DataFrame":
    """Return the table of `rps-cp profile`, with a row for each group of a model.

    A group is a function that runs under `build`, or a line of `build`. Each row includes the
    groups inside it, which follow it, so the rows without a `parent` add up to the whole model.

    Args:
        instances: Files, folders or `Instance`s, or just one of these. The sizes are their sums.
        strategy: A `CpSat` or a `Cnf` model, as a label, a path or a `build` function.
        ablate: Whether to leave the innermost groups out in turn, and add its role and its effect.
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
    found = profile_model(texts, model, ablate, options, no_progress)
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
            measured = machine.pool.call(_measure, model, instances, imports=imports)
        except WorkerError as error:
            raise StrategyError(f"{model.label} fails to build: {error}") from None
        rows = measured.rows
        for row in rows:
            if row["summary"] is None:
                line = int(row["name"].removeprefix(LINE))
                row["summary"] = model.line_text(measured.file_of_build, line)
        runs = Runs(machine, instances, options, progress if with_ablation else no_progress)
        (results,) = runs.results([model])
        conclusions = ablate(model, rows, measured.innermost, runs) if with_ablation else []
    return Profile(rows, results, conclusions, measured.left_out)


def total_stats(results: Iterable[Result]) -> Counter[str]:
    """Return the sum of each size and counter."""
    totals = Counter[str]()
    for result in results:
        totals.update(result.stats)
    return totals


def _measure(model: Model, instances: Sequence[InstanceText]) -> _Measured:
    """Build the model for each instance, and sum up its groups. This runs in a worker."""
    code, rows, stating = model.load(), dict[Path, Row](), set[Path]()
    seconds, left_out = Counter[Path](), model.left_out(code)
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
        stating |= _add_sizes(rows, grouped, left_out)
        build = partial(model.build_engine, code, instance)
        seconds.update(seconds_by_group(grouped, build, _SECONDS_OF_TIMING / len(instances)))
    del seconds[OUTSIDE,]
    for path, row in rows.items():
        inside = sum(spent for each, spent in seconds.items() if each[: len(path)] == path)
        row["build_share"] = inside / (seconds.total() or 1)
    first_seen = {path: index for index, path in enumerate(rows)}
    tree = sorted(rows, key=lambda path: [first_seen[each] for each in _from_the_top(path)])
    innermost = _innermost([path for path in tree if path in stating], tree)
    return _Measured([rows[path] for path in tree], innermost, grouped.build.co_filename, left_out)


def _add_sizes(rows: dict[Path, Row], model: GroupedModel, left_out: list[str]) -> set[Path]:
    """Count each part in all groups that it lies in. Return the paths that state something."""
    silenced, stating = set(model.stacks_in(left_out)), set[Path]()
    for stack, parts in model.added.items():
        path, sizes = model.path(stack), Counter[str]()
        for kind, positions in parts:
            if kind == "variables" or (kind != "domains" and stack not in silenced):
                sizes["constraints" if kind == "assumptions" else kind] += len(positions)
        if sizes.total() > sizes["variables"]:
            stating.add(path)
        for each, group in zip(_from_the_top(path), model.groups(stack), strict=True):
            row = rows.setdefault(each, _empty_row(each, group))
            row.update({key: row[key] + size for key, size in sizes.items()})
    return stating


def _empty_row(path: Path, group: Group) -> Row:
    summary = first_line(group.docstring) if group.code else None
    return {
        "name": group.name,
        "parent": path[-2] if len(path) > 1 else None,
        "depth": len(path) - 1,
        "summary": "What a decorator adds." if group.name == OUTSIDE else summary,
        **dict.fromkeys(("variables", "constraints", "decision_strategies"), 0),
    }


def _from_the_top(path: Path) -> list[Path]:
    return [path[: depth + 1] for depth in range(len(path))]


def _innermost(stating: Sequence[Path], tree: Sequence[Path]) -> list[str]:
    """Return the groups to ablate: the last of each path that states something.

    A helper that several groups call says little about any of them, so its callers are added.
    """
    callers = Counter(name for *_, name in {path[-2:] for path in tree})
    chosen = set()
    for path in stating:
        for name in reversed(path):
            chosen.add(name)
            if callers[name] == 1:
                break
    return [name for name in dict.fromkeys(path[-1] for path in tree) if name in chosen]


def _as_text(instance: Instance, number: int) -> InstanceText:
    text, size = format_instance(instance), (instance.hand_count, instance.wins_needed)
    info = InstanceInfo(f"instance {number}", text_hash(text), None, {}, *size, None)
    return InstanceText(text, info)
