"""A notebook's functions in `benchmark` and `generate`, and when a function counts as changed."""

import os
import subprocess
import sys
from functools import partial, update_wrapper
from pathlib import Path

import numpy as np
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
    assert stored_after(build, partial(build, keyword=1)) == (2, ["build", "build:keyword=1"])
    assert stored_after(build_from(NOTEBOOK.replace("15", "99"))) == (3, ["build"])


CP_SAT_NOTEBOOK = """
from ortools.sat.python.cp_model import CpModel
from rps_cp.engines.cpsat import CpSat

def forbid(model):
    model.add_bool_or([])

def build(instance, forbidden=False, play=(2, 1, 3), weight=1):
    model = CpModel()
    if forbidden:
        forbid(model)
    return CpSat(model, [], lambda value: [play])
"""


def test_a_keyword_that_build_does_not_take_goes_to_the_engine():
    build = build_from(CP_SAT_NOTEBOOK)
    variants = [partial(build, preset="tuned"), partial(build, forbidden=True, without="forbid")]
    runs = benchmark(MUST_LOSE, variants, "runs.jsonl", 600)
    assert list(runs["strategy"]) == ["build:preset=tuned", "build:forbidden=on,without=forbid"]
    assert list(runs["options.preset"]) == ["tuned", "stock"]
    assert list(runs["verdict"]) == ["yes", "yes"]


def test_a_partial_that_is_run_again_alone_finds_its_stored_runs():
    build = build_from(CP_SAT_NOTEBOOK)
    keywords = [{"lp": 0}, {"lp": np.int64(1), "weight": 2}, {"play": [2, 1, 3]}, {"weight": 0.5}]
    runs = benchmark(MUST_LOSE, [partial(build, **own) for own in keywords], "runs.jsonl", 600)
    assert list(runs["strategy"]) == [
        "build:lp=0",
        "build:lp=1,weight=2",
        "build:play=[2 1 3]",
        "build:weight=0.5",
    ]
    assert runs["solved"].all()
    stored = Path("runs.jsonl").read_text()
    for own in [*keywords[2:], {"weight": 2, "lp": 1}]:
        benchmark(MUST_LOSE, partial(build, **own), "runs.jsonl", 600)
    assert Path("runs.jsonl").read_text() == stored


@pytest.mark.parametrize(
    ("keywords", "message"),
    [({"presett": "tuned"}, "no option 'presett'"), ({"lp": [1]}, "the option lp must be")],
)
def test_a_keyword_that_nothing_takes_is_refused_before_any_run(keywords, message):
    with pytest.raises(InputError, match=message):
        benchmark(MUST_LOSE, partial(build_from(CP_SAT_NOTEBOOK), **keywords), "runs.jsonl")
    assert not Path("runs.jsonl").exists()


def test_two_functions_of_one_name_are_numbered_and_each_finds_its_runs():
    one, two = (partial(build_from(NOTEBOOK.replace("15", n)), keyword=1) for n in ("1", "2"))
    runs = benchmark(MUST_LOSE, [one, two], "runs.jsonl", 600)
    assert list(runs["strategy"]) == ["build:keyword=1", "build-2:keyword=1"]
    benchmark(MUST_LOSE, two, "runs.jsonl", 600)
    assert len(Path("runs.jsonl").read_text().splitlines()) == 2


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
