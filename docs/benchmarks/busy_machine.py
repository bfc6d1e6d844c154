"""Run one benchmark on a quiet machine and beside four busy loops, and compare the two.

Usage: python docs/benchmarks/busy_machine.py [INSTANCES]
"""

import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from page import publish

import rps_cp

STRATEGIES = ["matching", "places", "flow"]
WINS_NEEDED, SECONDS, BUSY_LOOPS = 60, 2, 4


def ranking(count: int, busy_loops: int) -> pd.DataFrame:
    """Return the solved runs and the PAR-2 of each strategy."""
    instances = [rps_cp.generate("ring", WINS_NEEDED, seed=seed) for seed in range(count)]
    with TemporaryDirectory() as folder, ExitStack() as cleanup:
        for _ in range(busy_loops):
            loop = subprocess.Popen([sys.executable, "-c", "while True: pass"])
            cleanup.enter_context(loop)
            cleanup.callback(loop.kill)
        runs = rps_cp.benchmark(instances, STRATEGIES, Path(folder, "runs.jsonl"), SECONDS)
    par2 = runs.seconds.where(runs.solved, 2 * SECONDS)
    by_strategy = runs.assign(par2=par2).groupby("strategy")
    return by_strategy.agg(solved=("solved", "sum"), par2=("par2", "mean"))


def main() -> None:
    count = int(sys.argv[1]) if sys.argv[1:] else 12
    quiet, busy = ranking(count, 0), ranking(count, BUSY_LOOPS)
    rows = [["strategy", "solved, quiet", "solved, busy", "PAR-2, quiet (s)", "change when busy"]]
    for strategy in STRATEGIES:
        before, after = quiet.loc[strategy], busy.loc[strategy]
        solved = (f"{each.solved:.0f}/{count}" for each in (before, after))
        change = f"{after.par2 / before.par2 - 1:+z.0%}"
        rows.append([f"`{strategy}`", *solved, f"{before.par2:.2f}", change])
    publish("busy", rows)


if __name__ == "__main__":
    main()
