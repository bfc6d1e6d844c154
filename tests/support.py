"""What the tests share: instances, model files, and ways to run the command."""

import io
import random
import re
import shlex
import shutil
import signal
import subprocess
import sys
import time
from contextlib import redirect_stderr, redirect_stdout
from itertools import combinations
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from rps_cp import Instance, format_instance, generate, replay
from rps_cp.cli import main
from rps_cp.events import Counters, Settings
from rps_cp.lattice.grid import DEAD, GOAL, START
from rps_cp.search import dfs
from rps_cp.search.matching import stages as matching
from rps_cp.strategies.catalogue import find_strategy
from rps_cp.strategies.run import run

ROOT = Path(__file__).parents[1]
HARDEST = str(ROOT / "examples" / "hardest.in")
MUST_LOSE = str(ROOT / "examples" / "must-lose-a-game.in")
COMMAND = [sys.executable, "-m", "rps_cp"]

# A shell starts a background job with SIGINT ignored, and every command that a test starts would
# inherit that and never hear the test's Ctrl-C. A handler, unlike ignoring, is not inherited.
if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:
    signal.signal(signal.SIGINT, signal.default_int_handler)


def match(size, wins_needed, beats, kyunghee, minho):
    """`beats` lists (winner, loser); other pairs draw. A script repeats its last hand."""
    hands = range(1, size + 1)
    matrix = [[1 + ((a, b) in beats) - ((b, a) in beats) for b in hands] for a in hands]
    padded = (script + script[-1:] * (20 - len(script)) for script in (kyunghee, minho))
    return Instance(matrix, wins_needed, *padded)


def small_instance(seed, most_hands=6, most_wins=4):
    """Small enough to list all plays. About half are YES."""
    chance = random.Random(seed)
    size = chance.randint(1, most_hands)
    wins_needed = chance.randint(1, min(most_wins, size + 1))
    pairs = combinations(range(1, size + 1), 2)
    beats = [pair[:: chance.choice((1, -1))] for pair in pairs if chance.random() < 0.85]
    pool = chance.sample(range(1, size + 1), chance.randint((size + 1) // 2, size))
    return match(size, wins_needed, beats, chance.choices(pool, k=20), chance.choices(pool, k=20))


def true_plays(instance):
    return sorted(dfs.plays(instance))


def is_yes(instance):
    return next(dfs.plays(instance), None) is not None


def grid_paths(grid, node=START, losses=0):
    """The outcomes of each path with K wins."""
    if node == GOAL:
        return [()]
    moves = grid.successors(node, losses) if grid and node != DEAD else ()
    return [(to[1] == losses, *rest) for to in moves for rest in grid_paths(grid, *to)]


def matched(instance, settings=None, most_regions=300, **options):
    """The play, proof and stats of `matching`. Past a ceiling it fails, rather than hang."""
    for event in matching.search(instance, settings or Settings(), **options):
        if isinstance(event, Counters):
            stats = event.stats
            assert stats["regions"] <= most_regions
            assert stats["nodes"] <= 20_000
            continue
        play, proof = getattr(event, "play", None), getattr(event, "proof", None)
        assert not play or replay(instance, play).won
        return SimpleNamespace(play=play, proof=proof, stats=stats)
    raise AssertionError("it ended without an answer")


def all_plays(instance, strategy):
    found = list(run(instance, find_strategy(strategy), Settings(all_plays=True)))
    assert not found[-1].cause, found[-1].detail
    return sorted(result.hands for result in found if result.hands)


def save(name, content):
    Path(name).parent.mkdir(exist_ok=True, parents=True)
    text = format_instance(content) if isinstance(content, Instance) else content
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return str(name)


def endless_file():
    """A NO on which dfs, and any model without its redundant constraints, never ends."""
    return save("endless.in", generate("pigeonhole", 24))


def model_file(body, name="mine.py"):
    """A CP-SAT model file whose `build` goes on with `body`, from line 6."""
    head = (
        "from ortools.sat.python.cp_model import CpModel\n"
        "from rps_cp.engines.cpsat import CpSat\n\n"
        "def build(instance):\n"
        "    model = CpModel()\n"
    )
    return "./" + save(name, head + "".join(f"    {line}\n" for line in body.split("\n")))


ALWAYS_NO = "model.add_bool_or([])\nreturn CpSat(model, [], None)"
ALWAYS_HAND_1 = "return CpSat(model, [], lambda value: [[1]])"


def program(code, name="solution.py"):
    return f'cmd:"{sys.executable}" -S {save(name, code)}'


def cli(*arguments):
    """Run a command in this process, and return its exit status, output and error output."""
    out, err = io.StringIO(), io.StringIO()
    with redirect_stdout(out), redirect_stderr(err), pytest.MonkeyPatch.context() as patch:
        patch.setattr("signal.signal", lambda *_: None)  # Ctrl-C stays pytest's
        status = main(list(map(str, arguments)))
    return status, out.getvalue(), err.getvalue()


def shell(*arguments, given=""):
    """The same in a process of its own."""
    done = subprocess.run([*COMMAND, *arguments], input=given, capture_output=True, text=True)
    return done.returncode, done.stdout, done.stderr


def run_examples(page):
    """Run and count a page's commands, which follow a `$`. In their output `...` is anything."""
    for folder in ("examples", "models", "docs/benchmarks/results", "tests/formats/pasted"):
        shutil.copytree(ROOT / folder, folder, dirs_exist_ok=True)
    examples = re.findall(r"^\$ rps-cp (.*)\n((?:(?!\$|```).*\n)*)", page, re.M)
    for command, shown in examples:
        arguments = shlex.split(command.replace("python3", f"'{sys.executable}'"))
        status, out, err = cli(*arguments)
        assert status == (arguments[0] == "stress" and "Verdict: passed" not in shown), err
        pattern = ".*".join(re.escape(part.strip()) for part in shown.split("..."))
        assert re.fullmatch(pattern, out.strip(), re.S), f"{command}\n{out}"
    return len(examples)


def needs(tool):
    return pytest.mark.skipif(not shutil.which(tool), reason=f"{tool} is not installed")


posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's process accounts")


def eventually(condition):
    """Wait for something that must happen. The wait is generous, as this is no test of speed."""
    deadline = time.monotonic() + 60
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def tutorial_model(name="mine.py"):
    """Save the model that the tutorial has the reader write."""
    tutorial = (ROOT / "docs" / "tutorial.md").read_text("utf-8")
    return "./" + save(name, re.search(r"```python\n(.*?)```", tutorial, re.S)[1])
