import errno
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np
import psutil
import pytest

from rps_cp import Cause, InputError, benchmark, generate, read_instance, read_results
from rps_cp.engines.external import run_solver
from rps_cp.errors import StoppedError
from rps_cp.lab.bench.cluster import Cluster, _ask
from rps_cp.lab.bench.instances import read_instances
from rps_cp.lab.bench.machine import LocalMachine, Task
from rps_cp.lab.results.file import read_records
from rps_cp.lab.results.records import RunLimits
from rps_cp.strategies import base
from rps_cp.strategies.auto import Auto
from rps_cp.strategies.catalogue import find_strategy

from support import (
    ALWAYS_HAND_1,
    ALWAYS_NO,
    COMMAND,
    HARDEST,
    MUST_LOSE,
    ROOT,
    cli,
    endless_file,
    eventually,
    is_gone,
    model_file,
    needs,
    posix_only,
    program,
    save,
)

pytestmark = pytest.mark.usefixtures("warm_workers")

RESULTS = Path("results.jsonl")
STALLS_ON_ITS_THIRD_RUN = """import os, time
with open("runs", "a") as runs:
    runs.write("x")
if os.path.getsize("runs") == 3:
    open("stalled", "w").close()
    time.sleep(999)
print(1)
"""


def bench(*arguments):
    return cli("bench", *arguments, "-o", RESULTS)


def records():
    """The runs in the file, without the checks."""
    stored = map(json.loads, RESULTS.read_text().splitlines())
    return [record for record in stored if not record.get("is_check")]


def lines_written():
    text = RESULTS.read_text() if RESULTS.exists() else ""
    return text.count("\n") - text.count('"is_check": true')


def sweep(count):
    cli("gen", "cyclic", "-k", 2, "--count", count, "-o", "sweep")
    return "sweep"


@pytest.mark.usefixtures("any_platform")
def test_a_record_says_what_ran_on_what():
    assert bench(sweep(1), "-s", "cnf:amo=bitwise", "--repeat", 2, "--jobs", 2)[0] == 0
    first, second = sorted(records(), key=lambda record: record["seed"])
    assert (first["seed"], second["seed"], first["format_version"]) == (0, 1, 2)
    assert first["instance"] == str(Path("sweep/cyclic-k2-n5-s0.in"))
    assert (first["family"], first["n"], first["k"], first["verdict"]) == ("cyclic", 5, 2, "yes")
    assert (first["options"]["amo"], first["options"]["redundant"]) == ("bitwise", True)
    assert (first["time_limit"], first["memory_limit"]) == (10, 2048)
    assert all((first["model_hash"], first["versions"]["ortools"], first["machine"]["cores"]))
    assert first["solver_version"]
    assert (first["clock"], first["files"]) == ("cpu", {})
    assert 0 <= first["cpu_seconds"] < 10 < first["made_at"]


def test_the_seed_reaches_the_solver():
    counting = "cnf:solver=cadical195"
    bench(save("ring.in", generate("ring", 20)), "-s", counting, "--repeat", 3)
    assert len({json.dumps(record["stats"]) for record in records()}) == 3
    for command in ("solve", "compare"):
        out = cli(command, "ring.in", "-s", counting, "--seed", 2, "--json")[1]
        assert json.loads(out)["stats"] == records()[2]["stats"]
        assert cli(command, "ring.in", "--seed", -1)[0] == 2


@posix_only
@pytest.mark.slow
def test_runs_that_hang_crash_or_overeat_are_recorded_and_the_rest_go_on():
    hog = program("import time; hog = b'x' * (200 << 20); time.sleep(99)").replace(":", "-any:", 1)
    strategies = ["-s", "dfs", "-s", model_file("1 / 0"), "-s", hog, "-s", "matching"]
    assert bench(endless_file(), *strategies, "--time-limit", 2, "--memory-limit", 150)[0] == 0
    assert [record["cause"] for record in records()] == ["time", "crash", "memory", None]
    assert 5 < records()[-1]["peak_memory_mb"] < 150


def test_only_a_changed_run_is_run_again(monkeypatch):
    mine = "./" + save("mine.py", (ROOT / "models" / "cnf.py").read_text())
    arguments = [sweep(1), "-s", mine]

    def new_runs(*more):
        before = lines_written()
        assert bench(*arguments, *more)[0] == 0
        return lines_written() - before

    assert (new_runs(), new_runs()) == (1, 0)
    assert (
        new_runs("--time-limit", 9),
        new_runs("--memory-limit", 999),
        new_runs("--repeat", 3),
    ) == (1, 1, 2)
    save("sweep/cyclic-k2-n5-s0.in", generate("cyclic", 2, seed=9))
    assert new_runs() == 1
    save(mine, Path(mine).read_text() + "# edited\n")
    assert new_runs() == 1
    monkeypatch.setattr("rps_cp.lab.bench.provenance.version", lambda library: "99")
    assert (new_runs(), new_runs()) == (1, 0)


def test_a_changed_program_is_run_again():
    for code in ("print(1)", "print(1)", "print(0 + 1)"):
        bench(MUST_LOSE, "-s", program(code))
    assert lines_written() == 2


def test_a_torn_last_line_is_run_again():
    bench(sweep(3), "-s", "dfs")
    *kept, last = RESULTS.read_text().splitlines(keepends=True)
    RESULTS.write_text("".join(kept) + last[:-30])
    assert cli("report", RESULTS)[0] == bench(sweep(4), "-s", "dfs")[0] == 0
    assert RESULTS.read_text().startswith("".join(kept))
    assert len({record["instance"] for record in records()}) == lines_written() == 4


@posix_only
@pytest.mark.parametrize("signal_number", [2, 9])
@pytest.mark.slow
def test_an_interrupted_benchmark_resumes(signal_number):
    arguments = [sweep(6), "-s", program(STALLS_ON_ITS_THIRD_RUN), "--time-limit", "999"]
    with subprocess.Popen(
        [*COMMAND, "bench", *arguments, "-o", RESULTS], stderr=subprocess.PIPE
    ) as first:
        eventually(Path("stalled").exists)
        assert "another bench" in bench(*arguments)[2]
        family = [child.pid for child in psutil.Process(first.pid).children(recursive=True)]
        first.send_signal(signal_number)
        assert b"Traceback" not in first.stderr.read()
    assert (first.returncode, lines_written()) == (-signal_number, 2)
    eventually(lambda: all(map(is_gone, family)))
    status, _, err = bench(*arguments)
    assert (status, "resuming: 2 runs are done, 4 to go" in err) == (0, True)
    assert len(Path("runs").read_text()) == 7  # only the interrupted run was started twice
    assert len({record["instance"] for record in records()}) == lines_written() == 6
    assert {record["verdict"] for record in records()} == {"yes"}


@posix_only
@pytest.mark.slow
def test_ctrl_z_costs_a_run_nothing():
    """Both runs end in time while bench is suspended, and it wakes after their limit."""
    waiting = """
import os, time
open(f"{os.getpid()}.waits", "w").close()
while not os.path.exists("suspended"):
    time.sleep(0.01)
"""
    model = model_file(
        "if instance.wins_needed > 1:\n    exec(open('wait.py').read())\n" + ALWAYS_NO
    )
    both = ["-s", program(f"{waiting}print(0)"), "-s", model, "--jobs", "2", "--time-limit", "4"]
    both += ["--clock", "wall"]
    save("wait.py", waiting)
    with subprocess.Popen([*COMMAND, "bench", HARDEST, *both, "-o", RESULTS]) as running:
        eventually(lambda: len(list(Path().glob("*.waits"))) == 2)
        running.send_signal(signal.SIGSTOP)
        save("suspended", "")
        time.sleep(4.2)
        running.send_signal(signal.SIGCONT)
    assert [record["verdict"] for record in records()] == ["no", "no"]


@pytest.mark.parametrize(
    "content",
    ["notes", '{"strategy": "x"}\n', "1\n", '{"format": "rps-cp-results", "format_version": 3}\n'],
)
def test_a_file_that_is_not_its_own_is_left_alone(content):
    save(RESULTS, content)
    assert (bench(MUST_LOSE, "-s", "dfs")[0], RESULTS.read_text()) == (2, content)


def test_a_mistyped_option_stops_it_before_any_run():
    for mistyped in ("cnf:amo=x", "flow:workers=-3"):
        assert (bench(MUST_LOSE, "-s", "dfs", "-s", mistyped)[0], RESULTS.exists()) == (2, False)


def test_wrong_answers_come_first_and_never_score():
    wrong = ["-s", model_file(ALWAYS_NO, "no.py"), "-s", model_file(ALWAYS_HAND_1, "one.py")]
    status, out, _ = bench(save("x.in", read_instance(MUST_LOSE)), "-s", "dfs", *wrong)
    first, second, *_ = out.splitlines()
    assert status == 1
    assert first == "x.in: ./no.py: wrong: answers 0, but dfs wins with 2 1 3"
    assert second.startswith("x.in: ./one.py: wrong: the referee rejects")
    assert (out.count(" 0/1 "), out.count(" 1/1 ")) == (2, 2)


@pytest.mark.parametrize("suffix", ["ans", "OUT"])
def test_answers_are_held_against_the_answer_file(suffix):
    save(f"x.{suffix}", "0\r\n")
    status, out, _ = bench(save("x.in", read_instance(HARDEST)), "-s", program("print(1)"))
    assert status == 1
    assert "wrong: answers 1, but the answer file says 0" in out


def test_each_file_has_its_own_answer_file_and_a_mended_one_counts():
    for name, answer in (("a", "0"), ("b", "1")):
        save(f"x/{name}.in", read_instance(MUST_LOSE))
        save(f"x/{name}.out", answer)
    status, out, _ = bench("x", "-s", "dfs")
    assert (status, out.count("conflict"), out[:6]) == (1, 1, str(Path("x/a.in")))
    Path("x/a.out").unlink()
    assert bench("x", "-s", "dfs")[0] == cli("report", RESULTS)[0] == 0


def test_answers_that_nothing_can_decide_between_both_conflict():
    status, out, _ = bench(
        save("x.in", read_instance(HARDEST)), "-s", "matching", "-s", program("print(1)")
    )
    assert (status, out.count("conflict: "), out.count(" 1/1 ")) == (1, 2, 0)


def test_the_starter_sweep_keeps_its_instances_and_overbooking_is_warned_of():
    status, _, err = bench("-s", "matching", "--jobs", os.cpu_count() + 1, "--clock", "wall")
    assert status == 0
    assert "overbook" in err
    assert len(list(Path("results-instances").iterdir())) == lines_written() == 30


def test_a_grid_runs_each_configuration_once_however_it_is_spelt():
    status, out, err = bench(MUST_LOSE, "-s", "cnf", "-s", "cnf:symmetry=off|on,redundant=on|off")
    assert [(r["options"]["symmetry"], r["options"]["redundant"]) for r in records()] == [
        (False, True),
        (False, False),
        (True, True),
        (True, False),
    ]
    assert (status, out.count(" 1/1 "), "is the same as cnf" in err) == (0, 5, True)
    assert bench(MUST_LOSE, "-s", f"{ROOT / 'models' / 'cnf.py'}:symmetry=1")[0] == 0
    assert lines_written() == 4
    out = cli("compare", MUST_LOSE, "-s", "cnf:symmetry=0|1", "-s", "cnf", "--json")[1]
    assert [json.loads(line)["strategy"] for line in out.splitlines()] == [
        "cnf:symmetry=0",
        "cnf:symmetry=1",
    ]


def test_a_bar_in_a_command_line_is_no_grid():
    assert bench(MUST_LOSE, "-s", program("print(1)") + ' "a:b=1|2"')[0] == 0
    assert lines_written() == 1


@pytest.mark.parametrize("part", ["game", "lattice", "search", "engines", "strategies"])
def test_the_code_hash_covers_the_solving_code(part, monkeypatch):
    shutil.copytree(base.PACKAGE, "copy", ignore=shutil.ignore_patterns("__pycache__"))
    monkeypatch.setattr(base, "PACKAGE", "copy")
    hashes = [find_strategy("flow").code_hash()]
    for file in Path("copy", part).rglob("*.py"):
        file.write_bytes(file.read_bytes() + b"# edited\n")
        hashes.append(find_strategy("flow").code_hash())
    assert len(set(hashes)) == len(hashes) > 2


def described_as(monkeypatch, **changes):
    """Make `dfs` describe itself otherwise."""

    def describe(each, *_):
        return each.describe()._replace(**changes if each.label == "dfs" else {}), {}, set()

    monkeypatch.setattr("rps_cp.lab.bench.provenance.load_in_worker", describe)


def test_a_changed_solver_is_run_again(monkeypatch):
    for version in ("1", "1", "2"):
        described_as(monkeypatch, version=version)
        bench(MUST_LOSE, "-s", "dfs")
    assert [record["solver_version"] for record in records()] == ["1", "2"]


@pytest.mark.parametrize("command", [["compare"], ["bench", "-o", RESULTS]])
def test_a_missing_solver_is_passed_over_unless_it_is_asked_for(command, monkeypatch):
    described_as(monkeypatch, missing="install it")
    monkeypatch.setattr("rps_cp.lab.bench.strategies.built_in_names", lambda: ["dfs", "matching"])
    status, out, err = cli(*command, MUST_LOSE)
    assert (status, "matching" in out, "dfs" in out) == (0, True, False)
    assert "passing over dfs: install it" in err
    assert cli(*command, MUST_LOSE, "-s", "dfs")[::2] == (2, "rps-cp: dfs: install it\n")


def test_a_time_out_shows_its_counters():
    out = cli("compare", endless_file(), "-s", "dfs", "--time-limit", 1)[1]
    assert re.search(r"unknown \(time\) .* [\d,]+ nodes", out)


@posix_only
@pytest.mark.parametrize(("kills", "status", "verdicts"), [(1, 0, ["yes"]), (3, 4, [])])
def test_a_run_killed_from_outside_is_tried_again_and_never_stored(kills, status, verdicts):
    killer = f"""
import os, pathlib
whole = build
def build(instance) -> Cnf:
    tries = pathlib.Path("tries")
    if instance.wins_needed > 1 and len(tries.read_text()) < {kills}:  # not when it is described
        tries.write_text(tries.read_text() + "x")
        os.kill(os.getpid(), 9)
    return whole(instance)
"""
    mine = save("mine.py", (ROOT / "models" / "cnf.py").read_text() + killer)
    save("tries", "")
    first, _, err = bench(MUST_LOSE, "-s", mine)
    assert (first, err.count("it is not stored")) == (status, kills)
    assert [record["verdict"] for record in records()] == verdicts
    assert (bench(MUST_LOSE, "-s", mine)[0], lines_written()) == (0, 1)


@posix_only
def test_a_file_size_limit_is_not_stored_and_the_run_is_done_on_resuming(monkeypatch):
    # Under the limit, Python would leave bytecode files cut short, and break every later import.
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    solver = shell_script('echo "s UNSATISFIABLE"')
    arguments = [HARDEST, "-s", f"cnf:program={solver}"]
    limited = ["sh", "-c", 'ulimit -f 8; exec "$@"', "sh", *COMMAND]
    first = subprocess.run([*limited, "bench", *arguments, "-o", RESULTS], capture_output=True)
    assert (first.returncode, lines_written()) == (4, 0)
    assert b"File too large; it is not stored" in first.stderr
    assert bench(*arguments)[0] == 0
    assert [record["verdict"] for record in records()] == ["no"]


def shell_script(body):
    """Return the path of a stand-in for a solver or a program."""
    path = save("script", f'#!/bin/sh\n[ "$1" = --version ] && exit\n{body}\n')
    Path(path).chmod(0o755)
    return f"./{path}"


@pytest.fixture
def cause_of():
    """Give a function that carries out one run as `bench` does, and returns its cause."""
    machine = LocalMachine()

    def carry_out(chosen, path=MUST_LOSE):
        chosen = find_strategy(chosen) if isinstance(chosen, str) else chosen
        (instance,) = read_instances([path], print)
        machine._loaded.clear()  # the tests give one label to one strategy after another
        return machine.record(Task(instance, chosen, RunLimits(60, 2048, 0))).result.cause

    yield carry_out
    machine.close()


@posix_only
@pytest.mark.parametrize("prefix", ["cnf:program=", "cmd:"])
def test_a_failing_machine_is_told_from_a_failing_solver_or_program(prefix, cause_of):
    expected = {
        "kill -KILL $$": Cause.KILLED,
        "kill -TERM $$": Cause.KILLED,
        "sh -c 'kill -KILL $$'; exit $?": Cause.KILLED,
        "exit 129": Cause.KILLED,  # how a shell reports SIGHUP
        "ulimit -c 0; ulimit -f 0; echo x > file": Cause.KILLED,
        f"echo 'out: {os.strerror(errno.ENOSPC)}' >&2; exit 1": Cause.KILLED,
        "ulimit -c 0; kill -SEGV $$": Cause.CRASH,
        "ulimit -c 0; sh -c 'kill -ABRT $$'; exit $?": Cause.CRASH,
        "exit 1": Cause.CRASH,
    }
    assert {body: cause_of(prefix + shell_script(body)) for body in expected} == expected


@posix_only
def test_a_solver_that_exits_with_an_error_on_a_signal_has_not_crashed(cause_of):
    as_clasp = "echo '*** Info : (clasp): INTERRUPTED by signal!' >&2; exit 1"
    silent_twice = 'echo >> tries; [ $(wc -l < tries) -le 2 ] && exit 1; echo "s UNSATISFIABLE"'
    for body in (as_clasp, silent_twice):
        assert cause_of(f"cnf:program={shell_script(body)}") is Cause.KILLED


@posix_only
@needs("minizinc")
def test_a_kill_of_minizincs_own_solver_is_not_a_crash(cause_of, monkeypatch):
    killed_once = "[ -e tried ] || { touch tried; kill -KILL $$; }; echo =====UNSATISFIABLE====="
    solver = {"id": "test.standin", "name": "Stand-in", "version": "1"}
    executable = os.path.abspath(shell_script(killed_once))
    save("solvers/standin.msc", json.dumps(solver | {"executable": executable}))
    monkeypatch.setenv("MZN_SOLVER_PATH", os.path.abspath("solvers"))
    data = "int: N; int: K; array[int, int] of int: outcome; array[int, int] of int: script;"
    model = save("mine.mzn", f"{data} array[1..N] of var 1..N: order; solve satisfy;")
    assert cause_of(f"{model}:solver=standin") is Cause.KILLED


@posix_only
def test_a_full_disk_is_noticed_behind_an_exit_status_that_is_expected():
    as_minizinc = f"echo 'cannot write fzn output file: {os.strerror(errno.ENOSPC)}' >&2; exit 1"
    with pytest.raises(StoppedError) as stopped:
        run_solver([shell_script(as_minizinc)], statuses=(0, 1))
    assert stopped.value.args[0] is Cause.KILLED


def cnf_model_that(statement):
    """Return a model file that carries out the statement, but not while it is being described."""
    head = "import errno, os\nfrom rps_cp.engines.sat import Cnf\n"
    head += "from rps_cp.errors import StrategyError\n\ndef build(instance) -> Cnf:\n"
    return "./" + save("mine.py", f"{head}    if instance.wins_needed > 1:\n        {statement}\n")


def test_a_failing_machine_is_told_from_a_failing_model(cause_of):
    full_disk = "OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))"
    expected = {
        f"raise {full_disk}": Cause.KILLED,
        f"raise RuntimeError('a library wraps it') from {full_disk}": Cause.KILLED,
        f"raise StrategyError('cannot run x') from {full_disk}": Cause.KILLED,
        "raise StrategyError('it only quotes: ' + os.strerror(errno.EMFILE))": Cause.CRASH,
        "raise StrategyError('not on this instance')": Cause.CRASH,
        "open('no such file')": Cause.CRASH,
    }
    assert {statement: cause_of(cnf_model_that(statement)) for statement in expected} == expected


def test_a_worker_that_cannot_be_started_is_not_stored(monkeypatch):
    def run(*_):
        raise OSError(errno.EMFILE, os.strerror(errno.EMFILE))

    monkeypatch.setattr("rps_cp.lab.bench.machine.run", run)
    status, _, err = bench(MUST_LOSE, "-s", "dfs")
    assert (status, "it is not stored" in err, lines_written()) == (4, True, 0)


@posix_only
def test_a_kill_of_autos_second_process_spoils_the_run(cause_of):
    second = find_strategy(cnf_model_that("os.kill(os.getpid(), 9)"))
    auto = Auto("auto", {"moment": "0", "cores": "2"}, find_strategy("dfs"), [second], [second])
    assert cause_of(auto, endless_file()) is Cause.KILLED


def test_names_in_any_case_are_found_and_a_copy_runs_once_with_a_word():
    for name in ("x/a/B.IN", "x/b/B.IN"):
        save(name, read_instance(MUST_LOSE))
    save("x/c/B.IN", generate("cyclic", 2))
    status, out, err = bench("x", "-s", "dfs")
    assert (status, lines_written(), out.count(" 2/2 ")) == (0, 2, 2)
    assert "have the same name and content" in err


def test_a_folder_that_cannot_be_read_is_not_passed_over(monkeypatch):
    def scandir(path, real=os.scandir):
        if str(path).endswith("locked"):
            raise PermissionError(13, "Permission denied", path)
        return real(path)

    for name in ("x/a.in", "x/locked/b.in"):
        save(name, read_instance(MUST_LOSE))
    monkeypatch.setattr(os, "scandir", scandir)
    status, _, err = bench("x", "-s", "dfs")
    assert (status, "locked: cannot read this folder" in err) == (2, True)


@pytest.mark.parametrize("name", ["results-v1.jsonl", "results-0.2.0.jsonl"])
def test_a_version_1_file_is_appended_to(name):
    stored = (Path(__file__).parents[1] / "results" / name).read_text()
    old = read_records(save(RESULTS, stored), print)
    for record, line in zip(old, stored.splitlines(), strict=True):
        assert (record.limits.clock, record.seconds) == ("wall", record.result.seconds)
        migrated = json.loads(json.dumps(record.as_dict()))
        assert migrated.items() >= (json.loads(line) | {"format_version": 2}).items()
    assert bench(MUST_LOSE, "-s", "dfs")[0] == cli("report", RESULTS)[0] == 0
    assert RESULTS.read_text().startswith(stored)
    assert lines_written() == stored.count("\n") + 1


@pytest.mark.parametrize(
    "flags", [["--repeat", 10**11], ["--jobs", 10**11], ["--time-limit", 1e308]]
)
def test_too_much_is_refused_before_anything_starts(flags):
    status, _, err = bench(MUST_LOSE, *flags)
    assert (status, "at most" in err, RESULTS.exists()) == (2, True, False)


def test_too_many_runs_are_refused():
    status, _, err = bench(sweep(101), "-s", "dfs", "--repeat", 10_000)
    assert (status, "at most 1,000,000 runs" in err, lines_written()) == (2, True, 0)


def test_a_strategy_gives_up_a_family_and_stays_given_up():
    cli("gen", "cyclic", "random", "-k", "2,3,4", "--count", 3, "-o", "sweep")
    fails_from_3 = program("n, k = input().split(); print(1 if k == '2' or n == '6' else 'x')")
    for _ in range(2):
        bench("sweep", "-s", fails_from_3, "--give-up", 2)
        done = [(record["family"], record["k"]) for record in records()]
        assert done == [(f, k) for f in ("cyclic", "random") for k in (2, 2, 2, 3, 3)]


def test_skipped_runs_are_listed_once_and_count_as_unsolved_until_they_are_run(monkeypatch):
    monkeypatch.setattr("rps_cp.lab.bench.loop._MOST_SKIPS_IN_A_LINE", 3)
    cli("gen", "cyclic", "-k", "2,3", "--count", 2, "-o", "sweep")
    fails = program("print('x')")
    for _ in range(2):
        _, out, _ = bench("sweep", "-s", fails, "--give-up", 1)
        assert (" 0/4 " in out, "<2 (0/2)" in out) == (True, True)
        assert [len(record["skipped"]) for record in records()] == [3]

    cli("gen", "cyclic", "-k", "4,5", "--count", 2, "-o", "sweep")
    frame = benchmark("sweep", fails, RESULTS, give_up=1)
    assert [len(record["skipped"]) for record in records()] == [3, 3, 1]
    assert list(frame.outcome) == ["failure"] + ["skipped"] * 7
    assert (set(frame.par2), frame.seconds.count(), frame.solved.any()) == ({20}, 1, False)
    assert frame.equals(read_results(RESULTS))

    assert list(benchmark(sorted(Path("sweep").glob("*-k2-*")), fails, RESULTS).k) == [2, 2]
    assert list(read_results(RESULTS).outcome) == ["failure"] * 2 + ["skipped"] * 6


def test_instances_of_no_family_are_never_given_up():
    files = [save(f"{seed}.in", generate("cyclic", 2, seed=seed)) for seed in range(3)]
    bench(*files, "-s", program("print('x')"), "--give-up", 1)
    assert [record["skipped"] for record in records()] == [[], [], []]


def test_python_resumes_what_the_command_began():
    cli("gen", "sparse:density=3", "-k", 3, "--count", 2, "-o", "sweep")
    bench("sweep", "-s", "dfs", "--time-limit", 5)
    frame = benchmark(Path("sweep"), ["dfs", "matching"], RESULTS, time_limit=np.int64(5))
    assert (len(frame), lines_written(), frame.solved.all()) == (4, 4, True)
    assert set(zip(frame.family, frame["family.density"], strict=True)) == {("sparse", 3)}


def test_the_manuals_python_runs_as_printed(capsys):
    manual = (ROOT / "docs" / "bench.md").read_text("utf-8")
    exec(re.search(r"(?s)```python\n(import rps_cp.*?)```", manual)[1], {})
    assert "cnf:redundant=off" in capsys.readouterr().out
    assert len(list(Path("ring-instances").iterdir())) == 3


def test_python_keeps_the_instances_that_have_no_file():
    instance = generate("keys", 3)
    assert read_instance(benchmark(instance, "dfs", RESULTS).instance[0]) == instance
    assert len(benchmark([instance, instance, MUST_LOSE], "dfs", RESULTS)) == lines_written() == 2
    assert benchmark({"keys-k3-n6-s0": instance}, "dfs", RESULTS).family[0] == "keys"


@pytest.mark.parametrize(
    "wrong",
    [
        {"instances": []},
        {"instances": [3]},
        {"strategies": []},
        {"strategies": 3},
        {"output": None},
        {"time_limit": "1"},
        {"time_limit": None},
        {"time_limit": float("nan")},
        {"repeat": 0},
        {"jobs": 1.5},
        {"clock": "sun"},
        {"scheduler": 8786},
    ],
)
def test_python_refuses_a_wrong_argument(wrong):
    with pytest.raises(InputError):
        benchmark(**{"instances": MUST_LOSE, "strategies": "dfs", "output": RESULTS} | wrong)
    assert not RESULTS.exists()


def test_a_machine_of_a_cluster_that_nobody_closes_lets_its_idle_processes_go(monkeypatch):
    monkeypatch.setattr("rps_cp.lab.bench.cluster._IDLE_SECONDS", 0.01)

    def pid_of_a_helper(machine):
        return machine.pool.call(os.getpid, in_place=True)

    for _ in range(2):  # it still serves after that
        helper = _ask("killed", pid_of_a_helper)
        assert eventually(partial(is_gone, helper))


@pytest.fixture
def cluster():
    """A scheduler and two workers on this machine, in a folder that has none of our files."""
    Path("far").mkdir()
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]

    def start(role, *options):
        command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *local, *options]
        return subprocess.Popen([*command, "--scheduler-file", "at.json"], cwd="far")

    processes = [start("scheduler", "--port", "0")]
    processes += [start("worker", "--nthreads", "1", "--no-nanny") for _ in range(2)]
    try:
        from distributed import Client

        with Client(scheduler_file="far/at.json", timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
            address = client.scheduler.address
        yield address, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def check_giving_up_on_two_workers(address):
    """This is part of the next test, as a cluster of its own would take seconds to start."""
    cli("gen", "cyclic", "-k", "2,3,4", "--count", 5, "-o", "climb")
    always_fails = f'cmd:"{sys.executable}" -S -c pass'
    for _ in range(2):
        bench("climb", "-s", always_fails, "--give-up", 2, "--scheduler", address)
        # When the second failure arrives, the other worker has a run under way.
        assert [record["k"] for record in records()] == [2, 2, 2]
    RESULTS.unlink()


def check_that_the_workers_own_copy_of_a_module_counts(address):
    """This is part of the next test too. A module does not travel, so ours says nothing."""
    save("mine.py", "import rps_cp\nfrom my_model import build\n")
    arguments = MUST_LOSE, "-s", "./mine.py", "--scheduler", address
    model = (ROOT / "models" / "csp.py").read_text()
    assert bench(*arguments)[0] == 2  # no machine has the module
    save("my_model.py", model)
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(os.getcwd())
        status, _, err = bench(*arguments)
    assert (status, "No module named 'my_model'" in err) == (4, True)
    for stored, comment in enumerate(["", "# Changed.\n"], 1):
        save("far/my_model.py", model + comment)
        assert (bench(*arguments)[0], lines_written()) == (0, stored)
    RESULTS.unlink()


@pytest.mark.slow
@needs("gcc")
@needs("minizinc")
def test_source_travels_and_a_file_that_a_worker_lacks_is_the_machines_failure(cluster):
    on_cluster = "--scheduler", cluster[0]
    main = '#include <stdio.h>\n#include "../answer.h"\nint main() { puts(ANSWER); }'
    source, header = save("src/sol.c", main), save("answer.h", '#define ANSWER "1"')
    save("far/src/sol.c", '#include <stdio.h>\nint main() { puts("0"); }')
    strategies = [find_strategy(source), find_strategy(save("src/sol.py", "print(1)"))]
    shutil.move("src", "hidden")  # so that no worker finds them by their full paths either
    (instance,) = read_instances([MUST_LOSE], print)
    with closing(Cluster(cluster[0], print)) as workers:
        tasks = [Task(instance, each, RunLimits(60, 2048, 0)) for each in strategies]
        assert [record.result.verdict for _, record in workers.records(tasks)] == ["yes", "yes"]
    shutil.move("hidden", "src")
    assert bench(MUST_LOSE, "-s", source, *on_cluster)[0] == bench(MUST_LOSE, "-s", source)[0] == 0
    assert [record["verdict"] for record in records()] == ["yes"]

    rules = save("home/rules.mzn", (ROOT / "models" / "unrolled.mzn").read_text())
    for lacking in (
        save("home/m.mzn", 'include "rules.mzn";'),
        cnf_model_that(f"open({header!r})"),
    ):
        assert (bench(MUST_LOSE, "-s", lacking, *on_cluster)[0], lines_written()) == (4, 1)
    assert bench(MUST_LOSE, "-s", rules, *on_cluster)[0] == 0
    assert records()[-1]["verdict"] == "yes"


@pytest.mark.slow
def test_a_cluster_gives_the_same_records_though_a_worker_dies_and_tells_of_the_last(
    cluster, monkeypatch
):
    address, workers = cluster
    check_giving_up_on_two_workers(address)
    check_that_the_workers_own_copy_of_a_module_counts(address)

    slow = (ROOT / "models" / "cnf.py").read_text() + "import time\ntime.sleep(0.25)\n"
    arguments = [
        sweep(8),
        endless_file(),
        "-s",
        "./" + save("mine.py", slow),
        "-s",
        "dfs",
        "--time-limit",
        "2",
    ]
    with subprocess.Popen(
        [*COMMAND, "bench", *arguments, "-o", RESULTS, "--scheduler", address]
    ) as running:
        eventually(lambda: lines_written() >= 2)
        family = [child.pid for child in psutil.Process(workers[0].pid).children(recursive=True)]
        workers[0].kill()
        assert lines_written() < 18
    assert running.returncode == 0
    assert family
    eventually(lambda: all(map(is_gone, family)))
    assert len({(record["instance"], record["strategy"]) for record in records()}) == 18
    assert [(r["strategy"], r["cause"]) for r in records() if r["cause"]] == [("dfs", "time")]
    assert bench(*arguments, "--scheduler", address)[0] == bench(*arguments)[0] == 0
    assert lines_written() == 18

    monkeypatch.setattr("rps_cp.lab.bench.cluster._WORKER_SECONDS", 0.1)
    monkeypatch.setattr("rps_cp.cli.commands.bench._summary", lambda _: workers[1].kill() or "")
    status, _, err = bench(*arguments, "--scheduler", address, "--repeat", 2)
    assert (status, "no worker is left" in err) == (4, True)
    assert 18 < lines_written() < 36
