"""Run one benchmark on a quiet machine and beside four busy loops, and compare the two.

Usage: python docs/benchmarks/busy_machine.py [INSTANCES]
"""

import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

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
    table = quiet.add_suffix(" quiet").join(busy.add_suffix(" busy"))
    table["change"] = (busy.par2 / quiet.par2 - 1).map("{:+.0%}".format)
    print(f"{count} instances of ring at K={WINS_NEEDED}, {SECONDS} s of CPU time a run")
    print(table.round(3).to_string())


if __name__ == "__main__":
    main()
