"""Benchmarks and tuning from Python, and results as a pandas DataFrame."""

import os
import warnings
from collections.abc import Iterable, Mapping
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from rps_cp.answering.steps import require_seed
from rps_cp.arguments import require_int, require_number, require_path, require_text, wrong_type
from rps_cp.errors import InputError
from rps_cp.events import Clock
from rps_cp.files.writing import Output, make_folder
from rps_cp.formats.match import format_instance
from rps_cp.game.instance import Instance
from rps_cp.lab.bench.instances import folder_beside, read_instances
from rps_cp.lab.bench.loop import DEFAULT_MEGABYTES, DEFAULT_SECONDS, BenchOptions, run_benchmark
from rps_cp.lab.bench.strategies import LabelOrFunction, function_strategy
from rps_cp.lab.families.catalogue import GeneratedInstance
from rps_cp.lab.families.file_names import file_name
from rps_cp.lab.progress import no_progress
from rps_cp.lab.report.standings import Run, Standings, standings
from rps_cp.lab.report.tables import run_row
from rps_cp.lab.results.file import read_files
from rps_cp.lab.results.records import text_hash
from rps_cp.lab.tuning.procedure import DEFAULT_BUDGET, Tuning, tune_strategy
from rps_cp.messages import printable
from rps_cp.strategies.catalogue import StrategyArgument, find_strategy

AnyPath = str | os.PathLike[str]
Instances = AnyPath | Instance | Iterable[AnyPath | Instance] | Mapping[str, Instance]


def benchmark(
    instances: Instances,
    strategies: StrategyArgument | Iterable[StrategyArgument] | None,
    output: AnyPath,
    time_limit: float = DEFAULT_SECONDS,
    *,
    memory_limit: float = DEFAULT_MEGABYTES,
    repeat: int = 1,
    jobs: int = 1,
    scheduler: str | None = None,
    give_up: int | None = None,
    force: bool = False,
    clock: Clock = "cpu",
) -> pd.DataFrame:
    """Run each strategy on each instance, and append the runs to a results file.

    Runs that the file already holds are not repeated, so calling it again resumes. Where nothing
    confirms an answer of your own strategy, `auto` answers that instance too, but is not ranked.

    Args:
        instances: Files, folders or `Instance`s, or just one of these. An `Instance` is written to
            a folder beside the output. One from `generate` keeps its family and its seed. A dict
            gives them names, such as "ring-k12-n16-s0", from which those are read instead.
        strategies: Labels, paths or `build` functions, as for `solve`, or None for all built-in
            strategies. A label may list alternatives, as in "flow:lp=0|1". A function goes by its
            name, and is run again if it has changed, or anything of yours that it refers to.
            `partial(build, lp=1)` sets an option as a label does, and is named "build:lp=1".
            A second function with the same name and options becomes "build-2".
        output: The results file.
        time_limit: The seconds for each run.
        memory_limit: The megabytes for each run.
        repeat: How often to do each run, with the solver's seeds 0, 1 and so on.
        jobs: How many runs to do at a time.
        scheduler: The address of a Dask scheduler, to run on its cluster.
        give_up: Once a strategy has left this many runs of a family unsolved at one K, it skips
            the rest of that family from this K on. A skipped run counts as unsolved.
        force: Whether to replace a file that is in the way, as `--force` does. Results that can be
            added to are kept all the same.
        clock: What is limited and ranked: "cpu" for the processor time of all processes of a run,
            or "wall" for the time that passes, which suits parallel strategies.

    Returns:
        The runs that were asked for, as `read_results` would give them.

    Raises:
        InputError: An argument, an instance or the results file is bad.
        Error: The cluster failed.

    Example:
        >>> import rps_cp
        >>> instances = [rps_cp.generate("keys", 4, seed=seed) for seed in range(2)]
        >>> runs = rps_cp.benchmark(instances, ["dfs", "matching"], "keys.jsonl", time_limit=60)
        >>> len(runs), bool(runs["solved"].all())
        (4, True)
    """
    output = require_path(output, "the output")
    options = BenchOptions(
        require_number(time_limit, "time_limit"),
        require_number(memory_limit, "memory_limit"),
        require_int(repeat, "repeat"),
        require_int(jobs, "jobs"),
        None if scheduler is None else require_text(scheduler, "scheduler"),
        None if give_up is None else require_int(give_up, "give_up"),
        force,
        clock,
    )
    wanted = None
    if strategies is not None:
        wanted = [_label_or_function(each) for each in _as_list(strategies, "strategies")]
    paths = _as_files(instances, folder_beside(output), force)
    records, _ = run_benchmark(paths, wanted, output, options, _warn, no_progress)
    return _as_frame(standings(records))


def tune(
    instances: Instances,
    strategy: StrategyArgument,
    budget: float = DEFAULT_BUDGET,
    *,
    time_limit: float = DEFAULT_SECONDS,
    memory_limit: float = DEFAULT_MEGABYTES,
    jobs: int = 1,
    seed: int = 0,
    output: AnyPath | None = None,
    force: bool = False,
) -> Tuning:
    """Find a strategy's fastest setting on half of the instances, and test it on the other half.

    The arguments that are not listed here are those of `benchmark`.

    Args:
        instances: Twelve or more.
        strategy: A label, a path or a `build` function. Each of its Boolean and `Literal` options
            is varied, and a few of its engine's. In a label or a `partial`, a value such as "0|4|7"
            lists an option's values, and a single value holds it fixed.
        budget: The seconds of processor time for the search.
        seed: It chooses the two halves, and the settings to try.
        output: A results file, which gets the runs on the instances that were kept back.

    Returns:
        A `Tuning`, with the `label` to use, its `options` and the `ratio`. Each setting that gave
        a wrong answer is dropped, and gives a Python warning.

    Raises:
        InputError: An argument or an instance is bad, or there is nothing to vary.

    Example:
        >>> import rps_cp
        >>> instances = [rps_cp.generate("keys", 4, seed=seed) for seed in range(12)]
        >>> rps_cp.tune(instances, "dfs", budget=5).label in ("dfs", "dfs:memo=on")
        True
    """
    output = None if output is None else require_path(output, "the output")
    options = BenchOptions(
        require_number(time_limit, "time_limit"),
        require_number(memory_limit, "memory_limit"),
        jobs=require_int(jobs, "jobs"),
        force=force,
    )
    wanted = _label_or_function(strategy)
    with TemporaryDirectory() as scratch:
        paths = _as_files(instances, folder_beside(output) if output else scratch, force)
        tuning = tune_strategy(
            find_strategy(wanted) if isinstance(wanted, str) else function_strategy(wanted),
            read_instances(paths, _warn),
            require_number(budget, "budget"),
            require_seed(seed),
            output,
            options,
            _warn,
            no_progress,
        )
    for label, fault in tuning.wrong.items():
        _warn(f"{label}: {fault}")
    return tuning


def read_results(
    path: AnyPath | Iterable[AnyPath], *more_paths: AnyPath, trust_unconfirmed: bool = False
) -> pd.DataFrame:
    """Read one or more results files of `benchmark` or `rps-cp bench`.

    Args:
        path: A file, which may be packed with gzip, or a list of such files.
        *more_paths: Further files. A run that is in several files counts once.
        trust_unconfirmed: Whether an answer counts as `solved` although nothing confirms it.

    Returns:
        A DataFrame with a row for each run. Its columns are those of `report --csv`, and `solved`,
        `hands`, `engine`, `options.NAME`, `stats.NAME` and `family.OPTION`. An answer that is
        refuted or unconfirmed gives a Python warning, and is not `solved`. Starved runs give a
        warning too. A run that `give_up` skipped has the outcome "skipped", and no times.

    Raises:
        InputError: A file cannot be read, or holds something else.

    Example:
        >>> import rps_cp
        >>> _ = rps_cp.benchmark("examples/four-hands.in", "matching", "one.jsonl", time_limit=60)
        >>> rps_cp.read_results("one.jsonl")["verdict"].tolist()
        ['yes']
    """
    given = [*_as_list(path, "results files"), *more_paths]
    records = read_files([require_path(each, "the results file") for each in given], _warn)
    return _as_frame(standings(records, trust_unconfirmed=trust_unconfirmed))


def _label_or_function(strategy: object) -> LabelOrFunction:
    if isinstance(strategy, str | bytes | os.PathLike):
        return os.fsdecode(strategy)
    if not callable(strategy):
        raise wrong_type("a strategy", "a name, a path or a build function", strategy)
    return strategy


def _as_frame(ranked: Standings) -> pd.DataFrame:
    for warning in (*ranked.faults, *ranked.doubts):
        _warn(warning)
    rows = [_row(run, ranked) for run in ranked.runs]
    frame = pd.DataFrame(rows)
    seeds = [row["instance_seed"] for row in rows]
    if None in seeds:  # pandas would turn the others into floats, and round the large ones
        frame["instance_seed"] = pd.Series(seeds, dtype=object)
    return frame


def _row(run: Run, ranked: Standings) -> dict[str, Any]:
    result, info, _, provenance, *_ = run.record
    nested = {"family": info.family_options, "options": provenance.options, "stats": result.stats}
    return {
        **run_row(run, ranked),
        "seconds": None if run.skip else run.record.seconds,
        "par2": run.par2,
        "solved": run.solved,
        "hands": result.hands,
        "engine": result.engine,
        **{f"{part}.{key}": value for part, own in nested.items() for key, value in own.items()},
    }


def _warn(text: str) -> None:
    warnings.warn(printable(text), stacklevel=2)


def _as_files(instances: object, folder: str, force: bool) -> list[str]:
    """Return a path for each instance, after writing into `folder` each one that has none."""
    if isinstance(instances, Mapping):
        named = _as_list(instances.items(), "instances")
        return [
            _write(folder, instance, force, require_path(name, "a name"))
            for name, instance in named
        ]
    return [
        _write(folder, each, force)
        if isinstance(each, Instance)
        else require_path(each, "an instance")
        for each in _as_list(instances, "instances")
    ]


def _write(folder: str, instance: Instance, force: bool, name: str = "") -> str:
    text = format_instance(instance)
    if not name and isinstance(instance, GeneratedInstance):
        # A family of the user's may be edited, and then gives another instance the same name.
        folder, name = os.path.join(folder, text_hash(text)[:12]), file_name(instance)
    path = os.path.join(folder, f"{name.removesuffix('.in') or text_hash(text)[:12]}.in")
    make_folder(folder)
    Output(path, force, is_lasting=True).write(text)
    return path


def _as_list(given: object, name: str) -> list[Any]:
    """Accept one item, or several."""
    if isinstance(given, str | bytes | os.PathLike | Instance) or not isinstance(given, Iterable):
        return [given]
    if not (listed := list(given)):
        raise InputError(f"no {name} were given")
    return listed
