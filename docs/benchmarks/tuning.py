"""Hold `tune` against random settings with the same budget, on instances that neither has seen.

Usage: python docs/benchmarks/tuning.py [MODEL K]

The instances are those of `ring` at this K. Each try is added to a CSV file as it ends, and one
that is there is not repeated. With no arguments, it makes the table of the manual.
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from math import inf
from random import Random
from statistics import geometric_mean

import pandas as pd
from page import DOCS, ROOT, publish

import rps_cp
from rps_cp.lab.bench.instances import read_instances
from rps_cp.lab.bench.loop import BenchOptions
from rps_cp.lab.bench.machine import LocalMachine, Task
from rps_cp.lab.families.catalogue import find_family
from rps_cp.lab.families.sweeps import write_sweep
from rps_cp.lab.report.baseline import ratio_of
from rps_cp.lab.tuning.procedure import split_in_halves
from rps_cp.lab.tuning.space import space_of
from rps_cp.lab.tuning.trials import Trials
from rps_cp.process.clock import usable_cores
from rps_cp.strategies.catalogue import find_strategy

MODEL, WINS = (sys.argv[1], int(sys.argv[2])) if sys.argv[1:] else ("flow", 60)
FOLDER = ROOT / "study" / "tuning"
RESULTS = (FOLDER if sys.argv[1:] else DOCS / "benchmarks" / "results") / "tuning.csv"
BUDGET, SEEDS = 100, range(5)
TO_TUNE_ON, FRESH = range(100, 124), range(4200, 4224)


def sweep(seeds: range) -> list[str]:
    return list(write_sweep(str(FOLDER), [find_family("ring")], [WINS], seeds=seeds))


def best_of_random_settings(seed: int) -> str:
    """Run the start, and then random settings, on the instances that `tune` trains on."""
    random = Random(seed)
    training, _ = split_in_halves(read_instances(sweep(TO_TUNE_ON), print), random)
    with closing(LocalMachine()) as machine:
        space = space_of(find_strategy(MODEL), machine.pool)
        trials = Trials(machine, training, BenchOptions().limits(), print)
        strategy, best, spent = space.start, (inf, MODEL), 0.0
        while True:
            costs = []
            for run in trials.run(Task(each, strategy, trials.limits) for each in training):
                costs.append(run.par2)
                if (spent := spent + run.record.seconds) > BUDGET:
                    return best[1]
            best = min(best, (geometric_mean(costs), strategy.label))
            strategy = space.strategy({name: random.choice(v) for name, v in space.values.items()})


def one_try(seed: int) -> dict[str, object]:
    """Return the label that each method finds, and its ratio to the start on fresh instances."""
    tuning = rps_cp.tune(sweep(TO_TUNE_ON), MODEL, BUDGET, seed=seed)
    labels = {"tune": tuning.label or MODEL, "random": best_of_random_settings(seed)}
    fresh = read_instances(sweep(FRESH), print)
    with closing(LocalMachine()) as machine:
        trials = Trials(machine, fresh, BenchOptions().limits(), print)
        strategies = list(map(find_strategy, {MODEL, *labels.values()}))
        list(trials.run(Task(each, s, trials.limits) for each in fresh for s in strategies))
        runs = trials.judged()
    row: dict[str, object] = {"seed": seed, "tried": tuning.tried}
    of_the_start = [run for run in runs if run.competitor == MODEL]
    for method, label in labels.items():
        own = [run for run in runs if run.competitor == label]
        ratio = ratio_of(list(zip(own, of_the_start, strict=True)))
        row |= {f"{method}_label": label, method: ratio.value}
    return row


def main() -> None:
    sweep(TO_TUNE_ON)
    done = set(pd.read_csv(RESULTS).seed) if RESULTS.exists() else set()
    with ProcessPoolExecutor(min(2, usable_cores())) as pool:
        for row in pool.map(one_try, [seed for seed in SEEDS if seed not in done]):
            pd.DataFrame([row]).to_csv(RESULTS, mode="a", header=not RESULTS.exists(), index=False)
    tries = pd.read_csv(RESULTS)
    rows = [["chosen by", "ratio in each try", "geometric mean"]]
    for method, ratios in ("`tune`", tries.tune), ("random settings", tries.random):
        each = ", ".join(f"{ratio:.2f}" for ratio in ratios)
        rows.append([method, each, f"{geometric_mean(ratios):.2f}"])
    if sys.argv[1:]:
        print(*rows, sep="\n")
    else:
        publish("tuning", rows)


if __name__ == "__main__":
    main()
