"""The audit finds a wrong answer wherever its refutation is, and an old result is not reused."""

import json
import shutil
from pathlib import Path

import pytest

import rps_cp
from rps_cp import Cause, Result, read_instance
from rps_cp.lab.bench import machine

from support import ALWAYS_NO, HARDEST, MUST_LOSE, ROOT, cli, model_file, program, save, shell

pytestmark = pytest.mark.usefixtures("warm_workers")

YES = read_instance(MUST_LOSE)
RESULTS = Path("results.jsonl")


def bench(*arguments):
    return cli("bench", *arguments, "-o", RESULTS)


def checks():
    stored = map(json.loads, RESULTS.read_text().splitlines())
    return [(record["instance"], record["verdict"]) for record in stored if record["is_check"]]


def test_auto_checks_once_what_nothing_confirms_and_is_not_ranked():
    for name, instance in {"yes": YES, "no": read_instance(HARDEST)}.items():
        save(f"x/{name}.in", instance)
    save("x/filed.in", rps_cp.generate("pigeonhole", 3))
    save("x/filed.out", "0")
    for _ in range(2):
        status, out, _ = bench("x", "-s", model_file(ALWAYS_NO, "flow.py"))
        assert (status, out.count(" 2/3 "), out.count("auto")) == (1, 2, 1)
        assert checks() == [(str(Path(f"x/{answer}.in")), answer) for answer in ("no", "yes")]
    assert "resuming" not in bench("x", "-s", "auto")[2]


def test_a_stored_run_of_a_built_in_model_with_options_spares_the_check():
    path = save("x.in", read_instance(HARDEST))
    assert bench(path, "-s", f"{ROOT / 'models' / 'cnf.py'}:amo=bitwise")[0] == 0
    _, out, _ = bench(path, "-s", program("print(0)"))
    assert (out.count(" 1/1 "), "cnf" in out, checks()) == (2, False, [])


def test_a_check_decides_between_two_of_a_users_strategies():
    both = "-s", program("print(0)", "no.py"), "-s", program("print(1)", "yes.py")
    _, out, _ = bench(save("x.in", YES), *both)
    assert (out.count("wrong: "), out.count(" 1/1 "), "conflict" in out) == (1, 2, False)


def test_an_answer_stays_unconfirmed_until_a_check_with_more_time_confirms_it(monkeypatch):
    def run(instance, strategy, settings, pool, real=machine.run):
        if strategy.label == "auto" and settings.time_limit < 20:
            return [Result("auto", cause=Cause.TIME)]
        return real(instance, strategy, settings, pool)

    monkeypatch.setattr(machine, "run", run)
    path, mine = save("x.in", read_instance(HARDEST)), program("print(0)")
    for _ in range(2):
        with pytest.warns(UserWarning, match="do not score"):
            runs = rps_cp.benchmark(path, mine, RESULTS)
        assert runs[["outcome", "solved", "par2"]].values.tolist() == [["unconfirmed", False, 20]]
    with pytest.warns(UserWarning, match="taken on trust"):
        assert rps_cp.read_results(RESULTS, trust_unconfirmed=True).solved.all()
    assert rps_cp.benchmark(path, mine, RESULTS, time_limit=20).solved.all()
    assert checks() == [(path, "unknown"), (path, "no")]


def test_a_no_that_a_play_refutes_is_wrong_though_the_answer_file_agrees_with_it():
    save("x.out", "0\n")
    status, out, _ = bench(save("x.in", YES), "-s", program("print(0)"), "-s", "dfs")
    assert (status, "wrong: answers 0, but dfs wins with" in out) == (1, True)
    assert " 1/1 " not in out


def test_a_play_refutes_a_no_after_the_folder_has_moved_and_the_file_has_another_name():
    assert bench(save("old/x.in", YES), "-s", program("print(0)"))[0] == 1
    Path("old").rename("new")
    assert bench("new", "-s", "dfs")[0] == 0
    assert bench(save("y.in", YES), "-s", program("print(0)", "other.py"))[0] == 1
    status, out, _ = cli("report", RESULTS)
    assert (status, out.count("wrong: answers 0, but auto wins with")) == (1, 2)


def test_auto_is_run_again_after_either_of_its_solvers_has_changed(monkeypatch):
    shutil.copytree(Path(rps_cp.__file__).parent, "copy/rps_cp")
    if (ROOT / "models").is_dir():
        shutil.copytree(ROOT / "models", "copy/models")
    monkeypatch.setenv("PYTHONPATH", str(Path("copy").absolute()))

    def runs_stored():
        assert shell("bench", MUST_LOSE, "-s", "auto", "-o", RESULTS)[0] == 0
        return len(RESULTS.read_text().splitlines())

    assert (runs_stored(), runs_stored()) == (1, 1)
    for count, name in enumerate(["models/places.py", "matching/stages.py"], 2):
        file = next(Path("copy").rglob(name))
        file.write_bytes(file.read_bytes() + b"EDITED = True\n")
        assert runs_stored() == count, name
