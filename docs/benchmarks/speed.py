"""Start-up and contest-size speed, as ratios within one run, in a clean virtual environment."""

import os
import random
import subprocess
import sys
import venv
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

from page import ROOT, publish

ROUNDS = 15
HARDEST = ROOT / "examples" / "hardest.in"
EASY = ROOT / "examples" / "must-lose-a-game.in"
PLAIN_LOOP = """import sys
hands = ["Rock", "Scissors", "Paper"]
winners = ["Tie\\n", "Player1\\n", "Player2\\n"]
table = {f"{hands[i]} {hands[j]}\\n": winners[(j - i) % 3] for i in range(3) for j in range(3)}
next(sys.stdin)
for line in sys.stdin:
    sys.stdout.write(table[line])
"""
# These would slow the yardsticks down, and flatter the ratios.
ENVIRONMENT = {k: v for k, v in os.environ.items() if not k.startswith("PYTHON")}

Command = list[str | Path]


def timed(command: Command, given: Path = HARDEST) -> tuple[float, float]:
    """The seconds and the peak megabytes of a whole process."""
    with given.open() as stdin:
        started = perf_counter()
        process = subprocess.Popen(
            command,
            stdin=stdin,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env=ENVIRONMENT,
        )
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {command}")
    return perf_counter() - started, usage.ru_maxrss / 1024


def versus(ours: Command, yardstick: Command, given: Path = HARDEST) -> list[str]:
    """Take turns, so that both see the same machine."""
    pairs = [(timed(ours, given)[0], timed(yardstick, given)[0]) for _ in range(ROUNDS)]
    own, other = map(median, zip(*pairs, strict=True))
    return [f"{1000 * own:.0f} ms", f"{1000 * other:.0f} ms", f"{own / other:.2f}"]


def rounds_file(count: int) -> Path:
    chance, hands, path = random.Random(0), ("Rock", "Scissors", "Paper"), Path(f"{count}.in")
    with path.open("w") as file:
        file.write(f"{count}\n")
        file.writelines(f"{chance.choice(hands)} {chance.choice(hands)}\n" for _ in range(count))
    return path


def whole_processes(python: Path, tool: Path) -> Iterator[list[str]]:
    bare: Command = [python, "-c", "pass"]
    importing: Command = [python, "-c", "import ortools.sat.python.cp_model"]
    script: Command = [python, ROOT / "docs" / "benchmarks" / "backtracking.py"]
    solve: Command = [tool, "solve", "-s"]
    million = rounds_file(10**6)
    peak = f"{timed([tool, 'rounds'], million)[1]:.0f} MB"
    yield ["command", "yardstick", "time", "yardstick's time", "ratio"]
    yield ["`solve`", "importing `cp_model`", *versus([tool, "solve"], importing)]
    yield [
        "`solve`, an easy instance",
        "importing `cp_model`",
        *versus([tool, "solve"], importing, EASY),
    ]
    yield ["`solve -s unrolled`", "importing `cp_model`", *versus([*solve, "unrolled"], importing)]
    yield ["`solve -s matching`", "`python -c pass`", *versus([*solve, "matching"], bare)]
    yield ["`solve -s dfs`", "a contestant's script", *versus([*solve, "dfs"], script)]
    yield [
        "`solve -s matching --explain`",
        "the same without",
        *versus([*solve, "matching", "--explain"], [*solve, "matching"]),
    ]
    yield ["100 rounds", "`python -c pass`", *versus([tool, "rounds"], bare, rounds_file(100))]
    yield [
        f"a million rounds ({peak})",
        "a loop with a dict",
        *versus([tool, "rounds"], [python, "-c", PLAIN_LOOP], million),
    ]


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        os.chdir(scratch)
        venv.create("venv", with_pip=True, symlinks=True)
        python, tool = (Path("venv/bin", name).absolute() for name in ("python", "rps-cp"))
        subprocess.run([python, "-m", "pip", "install", "-q", ROOT], check=True)
        publish("processes", list(whole_processes(python, tool)))
