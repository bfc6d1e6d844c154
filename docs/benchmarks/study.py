"""Run the study in docs/performance.md. It uses only the public names and commands of rps-cp.

`experiments.py` says what is run. Instances and results go to study/, and an interrupted run
resumes. The results are kept as they come in results/ beside this file, from which `tables.py`
makes all tables and figures.
"""

import gzip
import json
import os
import shutil
import sys
from argparse import ArgumentParser
from collections.abc import Iterable, Iterator, Mapping
from itertools import product
from pathlib import Path
from time import monotonic
from typing import NamedTuple

import experiments as plan
import tables
from page import ROOT, publish

import rps_cp

HERE = Path(__file__).resolve().parent
GIVE_UP = len(plan.SEEDS) // 5 + 1  # with so many unsolved, 80% is out of reach

Named = dict[str, rps_cp.Instance]


class Batch(NamedTuple):
    """One call of `benchmark`. `results` is the name of its results file."""

    results: str
    instances: Named | list[Path]
    strategy: str
    give_up: int | None = None

    def run(self) -> None:
        """`auto` takes both cores, so it runs alone, and by the wall clock."""
        is_parallel = self.strategy == "auto"
        rps_cp.benchmark(
            self.instances,
            self.strategy,
            f"{self.results}.jsonl",
            plan.SECONDS,
            jobs=1 if is_parallel else 2,
            clock="wall" if is_parallel else "cpu",
            give_up=self.give_up,
        )


def generated(
    sizes: Mapping[str, Iterable[int]], hand_counts: Iterable[int | None] = (None,)
) -> Named:
    """Return the instances of these sizes of each family, under the names that `gen` gives."""
    named = {}
    for family in sizes:
        for wins, hand_count, seed in product(sizes[family], hand_counts, plan.SEEDS):
            chosen = hand_count or plan.HAND_COUNTS.get((family, wins))
            instance = rps_cp.generate(family, wins, chosen, seed)
            named[f"{family}-k{wins}-n{instance.hand_count}-s{seed}"] = instance
    return named


def batches() -> Iterator[Batch]:
    tables.command("gen", "--suite", "standard", "-o", "standard")
    decided = sorted(answer.with_suffix(".in") for answer in Path("standard").glob("*.out"))
    hard = generated(plan.HARD_FAMILIES)
    yield Batch("reach", generated(plan.OTHER_FAMILIES), "auto", GIVE_UP)
    for strategy in plan.CLIMBERS:
        yield Batch("reach", hard, strategy, GIVE_UP)
        if strategy in plan.ON_THE_SUITE:
            yield Batch("suite", decided, strategy)

    for family, wins, hand_counts, strategy in plan.THRESHOLDS:
        yield Batch("threshold", generated({family: [wins]}, hand_counts), strategy)

    for each in plan.COMPARISONS:
        instances = generated({each.family: [each.wins]})
        yield Batch("reach", instances, each.base)  # this makes up for any skipped runs
        yield Batch("comparisons", instances, each.label)

    small = generated(dict.fromkeys(plan.CONTEST_FAMILIES, (6,)), hand_counts=[9])
    small["hardest"] = rps_cp.read_instance(ROOT / "examples" / "hardest.in")
    for strategy in plan.CONTEST:
        yield Batch("contest", small, strategy)


def run_batches() -> None:
    """Run in the current folder, so that no record holds a path of this machine."""
    for file in (ROOT / "models" / "unrolled.mzn", HERE / "backtracking.c"):
        shutil.copy(file, ".")
    started = monotonic()
    for batch in batches():
        minutes = (monotonic() - started) / 60
        print(f"{minutes:4.1f} min, {batch.results}: {batch.strategy}", file=sys.stderr)
        batch.run()
        keep_results(Path(f"{batch.results}.jsonl"))


def run_ablation() -> None:
    seeds = plan.SEEDS[: plan.ABLATED_COUNT]
    instances = [rps_cp.generate(plan.ABLATED_FAMILY, plan.ABLATED_WINS, seed=s) for s in seeds]
    groups = rps_cp.profile(instances, "unrolled", ablate=True, time_limit=plan.SECONDS, jobs=2)
    groups.to_csv(tables.ABLATION, index=False)


def keep_results(path: Path) -> None:
    """Compress the results in this file, but for those of code that has changed since."""
    records = list(map(json.loads, path.read_text("utf-8").splitlines()))
    latest = {record["strategy"]: record["code_hash"] for record in records}
    current = [each for each in records if each["code_hash"] == latest[each["strategy"]]]
    lines = "".join(f"{json.dumps(record)}\n" for record in current)
    tables.results_file(path.stem).write_bytes(gzip.compress(lines.encode(), mtime=0))


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--redraw", action="store_true", help="only draw from the kept results")
    parser.add_argument("--ablation", action="store_true", help="only measure the ablation again")
    args = parser.parse_args()
    (ROOT / "study").mkdir(exist_ok=True)
    os.chdir(ROOT / "study")
    if not args.redraw and not args.ablation:
        run_batches()
    if not args.redraw:
        run_ablation()
    for name, rows in tables.study_tables().items():
        publish(name, rows)
    tables.draw_figures()


if __name__ == "__main__":
    main()
