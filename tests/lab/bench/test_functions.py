"""A notebook's functions in `benchmark` and `generate`, and when a function counts as changed."""

import os
import subprocess
import sys
from functools import partial, update_wrapper
from pathlib import Path

import pytest

from rps_cp import InputError, benchmark, generate
from rps_cp.lab.bench.fingerprint import fingerprint

from support import MUST_LOSE, save

pytestmark = pytest.mark.usefixtures("warm_workers")

NOTEBOOK = """
import dataclasses, enum, functools, typing
import numpy as np
from rps_cp.engines.base import Engine, Exhausted, Found
from rps_cp.search.dfs import plays

LIMIT, NAMES, WEIGHTS, most_turns = 10, {"a", "b", "c", "d"}, np.array([11]), "unrelated"

class Colour(enum.Enum):
    RED = 12

class Pair(typing.NamedTuple):
    left: int = 13

@dataclasses.dataclass
class Listing(Engine):
    instance: object
    def solve(self, options, settings):
        yield from map(Found, plays(self.instance))
        self.unused = 14
        yield Exhausted()

def innermost(depth):
    return innermost(depth - 1) if depth else 15

@functools.cache
def helper():
    return [innermost(2) + LIMIT for _ in NAMES if _ in {"a", "x", "y"}], WEIGHTS, Colour, Pair()

def make(captured):
    def build(instance, positional=(16,), *, keyword=17):
        helper(), captured, instance.most_turns + 18
        return Listing(instance)
    return build

build = make(19)
"""


def build_from(text):
    namespace = {"__name__": "__main__"}
    exec(text, namespace)
    return namespace["build"]


def fingerprint_of(text):
    return fingerprint("build", build_from(text))


@pytest.mark.parametrize("number", range(10, 20))
def test_a_change_to_anything_that_a_function_uses_changes_its_fingerprint(number):
    changed = NOTEBOOK.replace(str(number), "99")
    assert fingerprint_of(changed) != fingerprint_of(NOTEBOOK)


def test_comments_and_unrelated_names_do_not():
    moved = "# A comment.\n\n" + NOTEBOOK.replace("unrelated", "other")
    assert fingerprint_of(moved) == fingerprint_of(NOTEBOOK)


def test_an_argument_of_a_wrapped_partial_counts():
    build = build_from(NOTEBOOK)
    one, two = (update_wrapper(partial(build, keyword=value), build) for value in (1, 2))
    assert fingerprint("build", one) != fingerprint("build", two)


def test_a_function_is_run_again_after_a_change_to_a_module_that_it_imports(monkeypatch):
    monkeypatch.syspath_prepend(os.getcwd())
    build = build_from(NOTEBOOK.replace("helper(), captured", "import my_helpers; captured"))
    for text in ("LIMIT = 1", "LIMIT = 1", "LIMIT = 22"):
        save("my_helpers.py", text)
        assert benchmark(MUST_LOSE, build, "runs.jsonl", 600)["solved"].all()
    assert len(Path("runs.jsonl").read_text().splitlines()) == 2


def test_a_new_process_gives_the_same_fingerprint():
    show = "from rps_cp.lab.bench.fingerprint import fingerprint\nprint(fingerprint('', build))"
    command = [sys.executable, save("notebook.py", NOTEBOOK + show)]
    printed = {
        subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": seed}) for seed in "12"
    }
    assert len(printed) == 1


def test_only_a_changed_function_is_run_again():
    def stored_after(*strategies):
        runs = benchmark(MUST_LOSE, strategies, "runs.jsonl", 600)
        assert runs["solved"].all()
        return len(Path("runs.jsonl").read_text().splitlines()), runs["strategy"].tolist()

    build = build_from(NOTEBOOK)
    assert stored_after(build, build) == (1, ["build"])
    assert stored_after(build, partial(build, keyword=1)) == (2, ["build", "build-2"])
    assert stored_after(build_from(NOTEBOOK.replace("15", "99"))) == (3, ["build"])


def test_a_family_function_gives_what_its_file_gives():
    text = (
        "from rps_cp import generate\n"
        "def family(k, n, random, *, name='keys'):\n"
        "    return generate(name, k, n, random.randrange(1000))\n"
    )
    namespace = {}
    exec(text, namespace)
    family, file = namespace["family"], save("mine.py", text)
    assert generate(family, 4, seed=3) == generate(file, 4, seed=3) != generate(family, 4)
    assert generate(partial(family, name="random"), 4, 9) == generate(f"{file}:name=random", 4, 9)
    with pytest.raises(InputError, match=r"line \d+: ZeroDivisionError"):
        generate(lambda k, n, random: 1 / 0, 4)
    with pytest.raises(InputError, match="must be an Instance"):
        generate(lambda k, n, random: None, 4)
