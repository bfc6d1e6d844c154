"""A model or a family imports what lies beside it, as a script does."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import rps_cp
from rps_cp import InputError
from rps_cp.events import Settings
from rps_cp.process.pool import WorkerPool
from rps_cp.strategies.catalogue import find_strategy
from rps_cp.strategies.run import run

from support import COMMAND, MUST_LOSE, match, save

EITHER_WINS = match(3, 1, [(1, 3), (2, 3)], [3], [3])
MODEL = """from rps_cp.engines.sat import Cnf, Formula
{top}
def build(instance):
    {inside}
    return Cnf(Formula(), [], lambda _: [[{hand}]])
"""
FORMS = {
    "module": ("import helper", "", "helper.HAND"),
    "inside build": ("", "from helper import HAND", "HAND"),
    "package": ("import parts.inner", "", "parts.inner.HAND"),
    "package, renamed": ("import parts.inner as inner", "", "inner.HAND"),
    "relative, in a package": ("from parts import HAND", "", "HAND"),
    "folder": ("from plain import inner", "", "inner.HAND"),
    "computed": ("import importlib.util", "", "importlib.import_module('parts.inner').HAND"),
    "a library's name": ("import random", "", "random.HAND"),
}


def model_in(folder, hand, top="import helper", inside="", shown="helper.HAND"):
    save(f"{folder}/helper.py", f"HAND = {hand}\n")
    save(f"{folder}/parts/__init__.py", "from .inner import HAND\n")
    for name in ("parts/inner", "plain/inner", "random"):
        save(f"{folder}/{name}.py", "from helper import HAND\n")
    return save(f"{folder}/mine.py", MODEL.format(top=top, inside=inside, hand=shown))


@pytest.mark.parametrize("form", FORMS)
def test_two_folders_each_have_their_own_helper(form):
    models = [model_in(f"folder{hand}", hand, *FORMS[form]) for hand in (1, 2)]
    assert [rps_cp.solve(EITHER_WINS, model).hands for model in models * 2] == [(1,), (2,)] * 2
    assert "helper" not in sys.modules
    assert hasattr(sys.modules["random"], "Random")


@pytest.mark.parametrize("in_worker", [False, True])
def test_an_edit_that_keeps_the_size_and_the_time_is_seen(in_worker, monkeypatch):
    model, helper = model_in("home", 1), Path("home/helper.py")
    os.remove("home/random.py")
    monkeypatch.syspath_prepend("home")  # so that a worker could import the helper ahead
    with WorkerPool() as pool:
        for hand in (1, 2):
            save(helper, f"HAND = {hand}\n")
            os.utime(helper, (1e9, 1e9))
            (result,) = run(EITHER_WINS, find_strategy(model), Settings(), in_worker and pool)
            assert result.hands == (hand,)


@pytest.mark.parametrize("flags", [[], ["--time-limit", "60"]])
def test_a_neighbour_with_a_librarys_name_does_not_reach_rps_cp(flags):
    for name in ("random", "json", "numpy", "queue", "argparse"):
        save(f"{name}.py", "raise SystemExit('a neighbour was imported')")
    save("mine.py", "from rps_cp.models.cnf import build")
    arguments = [*COMMAND, "solve", MUST_LOSE, "-s", "./mine.py", "--seed", "1", *flags]
    done = subprocess.run(arguments, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("1\n", "")


def test_a_folder_of_data_or_the_file_itself_hides_no_library():
    save("home/json/a.in", "")
    text = MODEL.format(top="import json, random", inside="random.Random", hand="json.loads('2')")
    assert rps_cp.solve(EITHER_WINS, save("home/random.py", text)).hands == (2,)


@pytest.mark.parametrize(
    ("helper", "message"),
    [
        ("\n1 / 0", "home/helper.py: line 2: ZeroDivisionError"),
        ("\ndef", "home/helper.py: line 2: SyntaxError"),
        ("import plain.gone", "line 1: ModuleNotFoundError: No module named 'plain.gone'$"),
    ],
)
def test_an_error_in_a_neighbour_names_its_line(helper, message):
    model = model_in("home", 1)
    save("home/helper.py", helper)
    with pytest.raises(InputError, match=message):
        rps_cp.solve(EITHER_WINS, model)


def test_a_worker_imports_the_libraries_of_the_neighbours_ahead():
    model = model_in("home", 1, "import parts")
    save("home/helper.py", "import decimal\nimport parts")
    preloads = find_strategy(model).preloads()
    assert "decimal" in preloads
    assert not {"parts", "helper"} & set(preloads)


def test_a_family_imports_what_lies_beside_it():
    family = save(
        "home/mine.py", "def family(k, n, r):\n    import maker\n    return maker.make(k)"
    )
    for name in ("ring", "keys"):
        save("home/maker.py", f"import rps_cp\ndef make(k): return rps_cp.generate({name!r}, k)")
        assert rps_cp.generate(family, 4) == rps_cp.generate(name, 4)
