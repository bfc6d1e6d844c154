"""Solvers that are programs, or are missing, and engines that users write."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from rps_cp import Cause, InputError, Verdict, generate, read_instance, solve
from rps_cp.strategies.catalogue import find_strategy

from support import (
    COMMAND,
    HARDEST,
    MUST_LOSE,
    ROOT,
    all_plays,
    cli,
    eventually,
    model_file,
    needs,
    posix_only,
    run_examples,
    save,
    shell,
    true_plays,
)

pytestmark = pytest.mark.usefixtures("warm_workers")

INSTANCE = read_instance(MUST_LOSE)
UNROLLED = (ROOT / "models" / "unrolled.mzn").read_text()


def sat_program(printed, status):
    code = f"print({printed!r}); raise SystemExit({status})"
    return f"cnf:program={sys.executable} -S {save('solver.py', code)}"


@pytest.mark.parametrize(
    ("printed", "status", "cause"),
    [
        ("", 20, Cause.BAD_OUTPUT),
        ("s UNKNOWN", 0, Cause.BAD_OUTPUT),
        ("c s UNSATISFIABLE", 20, Cause.BAD_OUTPUT),
        ("s UNSATISFIABLE", 10, Cause.BAD_OUTPUT),
        ("s UNSATISFIABLE", 1, Cause.CRASH),
        ("s UNSATISFIABLE\ns SATISFIABLE", 0, Cause.BAD_OUTPUT),
        ("s SATISFIABLE", 10, Cause.BAD_OUTPUT),
        ("s SATISFIABLE\nv 1 -2", 10, Cause.BAD_OUTPUT),
        ("s SATISFIABLE\nv one 0", 10, Cause.BAD_OUTPUT),
        ("s SATISFIABLE\nv 1 -2 0", 10, Cause.BAD_OUTPUT),
        ("c conflicts: 7\r\ns UNSATISFIABLE\r", 20, None),
    ],
)
def test_only_a_stated_unsatisfiable_is_a_no(printed, status, cause):
    result = solve(INSTANCE, sat_program(printed, status), 60)
    assert (result.verdict, result.cause) == (Verdict.UNKNOWN if cause else Verdict.NO, cause)


def test_a_changed_program_is_another_version():
    first, second = (
        find_strategy(sat_program(text, 0)).describe().version for text in ("s", "s\nv")
    )
    assert first != second


@pytest.mark.parametrize(
    ("strategy", "advice"),
    [
        ("cnf:program=cadical", "Debian's packages"),
        (ROOT / "models" / "unrolled.mzn", "minizinc.org"),
        ("linear:solver=z3", 'pip install "cpmpy[z3]"'),
    ],
)
def test_a_missing_solver_is_one_line_on_how_to_get_it(strategy, advice, monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setitem(sys.modules, "z3", None)
    assert advice in find_strategy(str(strategy)).describe().missing
    status, out, err = cli("solve", MUST_LOSE, "-s", strategy)
    assert (status, out, err.count("\n"), advice in err) == (2, "", 1, True)


def test_without_cpmpy_its_model_is_marked(monkeypatch):
    save("site/sitecustomize.py", "import sys\nsys.modules['cpmpy'] = None")
    monkeypatch.setenv("PYTHONPATH", str(Path("site").absolute()))
    assert re.search(r"^linear \(missing\)\n.*\[cpmpy\]", shell("strategies")[1], re.M)
    assert shell("solve", MUST_LOSE, "-s", "linear")[::2] == (
        2,
        'rps-cp: CPMpy is not installed; run pip install ".[cpmpy]"\n',
    )


@needs("minizinc")
def test_a_minizinc_model_of_ones_own():
    def mine(old, new):
        return solve(INSTANCE, Path(save("mine.mzn", re.sub(old, new, UNROLLED))))

    assert mine("satisfy", "maximize order[1]").verdict is Verdict.YES
    with pytest.raises(RuntimeError, match="answers 0"):
        mine("solve ::", "constraint false; solve ::")
    with pytest.raises(InputError, match=r"does not compile: .*mine.mzn:\d"):
        mine("int: K;", "int: K")
    with pytest.raises(InputError, match="an array named order"):
        mine(r"\border\b", "hands")


@posix_only
def test_a_killed_command_leaves_no_formula_behind(monkeypatch):
    Path("scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(Path("scratch").absolute()))
    solver = save("solver.py", "import time; open('started', 'w'); time.sleep(999)")
    strategy = f"cnf:program={sys.executable} {solver}"
    with subprocess.Popen([*COMMAND, "solve", MUST_LOSE, "-s", strategy]) as command:
        eventually(Path("started").exists)
        assert list(Path("scratch").rglob("*.cnf"))
        command.kill()
    assert eventually(lambda: not list(Path("scratch").iterdir()))


def test_the_page_on_your_own_engine_works_as_printed():
    page = (ROOT / "docs" / "own-engine.md").read_text("utf-8")
    assert run_examples(page) == 2


def own_engine(body):
    head = "from rps_cp.engines.base import *\nimport numpy\n\nclass Mine(Engine):\n"
    return save("mine.py", f"{head}    {body}\n\ndef build(instance):\n    return Mine()\n")


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("yield Counters({})", "without Exhausted"),
        ("yield [2, 1, 3]", "it yielded a list"),
        ("yield Found(None)", "TypeError"),
        ("return None", "TypeError"),
        ("raise TimeoutError", "time"),
    ],
)
def test_an_engine_says_no_only_by_exhausted(body, message):
    result = solve(INSTANCE, own_engine(f"def solve(self, options, settings): {body}"))
    assert (result.verdict, result.engine) == (Verdict.UNKNOWN, "Mine")
    assert message in result.why_unknown


def test_counters_of_any_numbers_make_plain_json():
    counters = "Counters({'a': numpy.int64(3), 'b': float('inf'), 'c': numpy.float32(0.5)})"
    mine = own_engine(f"def solve(self, *_): yield from [{counters}, Exhausted()]")
    assert json.loads(cli("solve", HARDEST, "-s", mine, "--json")[1])["stats"] == {"a": 3, "c": 0.5}


def test_an_engine_that_cannot_list_plays_refuses_all():
    mine = own_engine("lists_plays = False\n    def solve(self, *_): yield Exhausted()")
    status, _, err = cli("solve", MUST_LOSE, "-s", mine, "--all")
    assert (status, "cannot list all plays" in err) == (2, True)


def test_a_subclass_of_cnf_keeps_its_name_and_options():
    source = (ROOT / "models" / "cnf.py").read_text().replace("return Cnf(", "return Mine(")
    subclass = (
        "from rps_cp.engines.base import Option\n"
        "class Mine(Cnf):\n    name = 'mine'\n    options = {**Cnf.options, 'x': Option(1)}\n"
    )
    result = solve(INSTANCE, save("mine.py", source + subclass) + ":x=2,solver=glucose4")
    assert (result.verdict, result.engine) == (Verdict.YES, "mine")


def test_an_objective_does_not_hold_back_the_first_play():
    """No solver proves this optimum: thirty pigeons, all but one of which find a hole."""
    body = (
        "sits = [[model.new_bool_var('') for _ in range(29)] for _ in range(30)]\n"
        "for line in [*sits, *zip(*sits)]: model.add_at_most_one(line)\n"
        "model.maximize(sum(map(sum, sits)))\n"
        "return CpSat(model, [], lambda value: [[2, 1, 3]])"
    )
    assert solve(INSTANCE, model_file(body), 60).hands == (2, 1, 3)


@pytest.mark.parametrize(
    "parameter",
    ["symmetry=True", "first: Annotated[int, DropsPlays(unless=0)] = 1", "symmetry='kept'"],
)
def test_an_option_that_drops_plays_is_off_under_all(parameter):
    plays = true_plays(INSTANCE)
    name = re.match(r"\w+", parameter)[0]
    source = f"""from typing import Annotated
from rps_cp.engines.base import *
class Listed(Engine):
    def __init__(self, plays): self.plays = plays
    def solve(self, *_): yield from [*map(Found, self.plays), Exhausted()]
def build(instance, {parameter}):
    return Listed({plays} if {name} == ('kept' if 'kept' in "{parameter}" else 0) else {plays[:1]})
"""
    assert len(plays) > 1
    assert all_plays(INSTANCE, save("mine.py", source)) == plays


def test_cp_sat_takes_any_seed_and_the_old_name_for_workers():
    assert solve(INSTANCE, "flow:num_search_workers=2,random_seed=5", seed=2**70).hands
    with pytest.raises(InputError, match="out of CP-SAT's range"):
        solve(generate("ring", 3), f"flow:random_seed={2**40}")
