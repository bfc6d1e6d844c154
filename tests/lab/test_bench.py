import json
import os
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from rps_cp import generate, read_instance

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
    posix_only,
    program,
    save,
)

RESULTS = Path("results.jsonl")
SLEEPER = "import time; time.sleep(0.3); print(1)"


def bench(*arguments):
    return cli("bench", *arguments, "-o", RESULTS)


def records():
    return [json.loads(line) for line in RESULTS.read_text().splitlines()]


def lines_written():
    return RESULTS.read_text().count("\n") if RESULTS.exists() else 0


def sweep(count):
    cli("gen", "cyclic", "-k", 2, "--count", count, "-o", "sweep")
    return "sweep"


@pytest.mark.usefixtures("any_platform")
def test_a_record_says_what_ran_on_what():
    assert bench(sweep(1), "-s", "cnf:amo=bitwise", "--repeat", 2, "--jobs", 2)[0] == 0
    first, second = sorted(records(), key=lambda record: record["seed"])
    assert (first["seed"], second["seed"], first["format_version"]) == (0, 1, 1)
    assert first["instance"] == str(Path("sweep/cyclic-k2-n5-s0.in"))
    assert (first["family"], first["n"], first["k"], first["verdict"]) == ("cyclic", 5, 2, "yes")
    assert (first["options"]["amo"], first["options"]["redundant"]) == ("bitwise", True)
    assert (first["time_limit"], first["memory_limit"]) == (10, 2048)
    assert all((first["model_hash"], first["versions"]["ortools"], first["machine"]["cores"]))


def test_the_seed_reaches_the_solver():
    bench(HARDEST, "-s", "automaton:random_branches_ratio=0.5", "--repeat", 3)
    assert len({record["stats"]["branches"] for record in records()}) > 1


@posix_only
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


@pytest.mark.parametrize("cut", [1, 30, -5])
def test_a_torn_last_line_is_mended(cut):
    bench(sweep(3), "-s", "dfs")
    *kept, last = RESULTS.read_text().splitlines(keepends=True)
    RESULTS.write_text("".join(kept) + last[:-cut])
    assert cli("report", RESULTS)[0] == bench(sweep(4), "-s", "dfs")[0] == 0
    assert RESULTS.read_text().startswith("".join(kept))
    assert len({record["instance"] for record in records()}) == lines_written() == 4


@posix_only
@pytest.mark.parametrize("signal_number", [2, 9])
def test_an_interrupted_campaign_resumes(signal_number):
    arguments = [sweep(6), "-s", program(SLEEPER)]
    with subprocess.Popen(
        [*COMMAND, "bench", *arguments, "-o", RESULTS], stderr=subprocess.PIPE
    ) as first:
        eventually(lines_written)
        assert "another bench" in bench(*arguments)[2]
        family = [child.pid for child in psutil.Process(first.pid).children(recursive=True)]
        first.send_signal(signal_number)
        assert b"Traceback" not in first.stderr.read()
    eventually(lambda: all(map(is_gone, family)))
    assert bench(*arguments)[0] == 0
    assert len({record["instance"] for record in records()}) == lines_written() == 6
    assert {record["verdict"] for record in records()} == {"yes"}


@pytest.mark.parametrize(
    "content",
    ["notes", '{"strategy": "x"}\n', "1\n", '{"format": "rps-cp-results", "format_version": 2}\n'],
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


@pytest.mark.parametrize("suffix", ["out", "ans"])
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


def test_the_suite_keeps_its_instances_and_overbooking_is_warned_of():
    status, _, err = bench("-s", "matching", "--jobs", os.cpu_count() + 1)
    assert status == 0
    assert "overbook" in err
    assert len(list(Path("results-instances").iterdir())) == lines_written() == 30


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


def test_a_cluster_gives_the_same_records_though_a_worker_dies(cluster):
    address, workers = cluster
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
    ) as campaign:
        eventually(lambda: lines_written() >= 2)
        family = [child.pid for child in psutil.Process(workers[0].pid).children(recursive=True)]
        workers[0].kill()
        assert lines_written() < 18
    assert campaign.returncode == 0
    assert family
    eventually(lambda: all(map(is_gone, family)))
    assert len({(record["instance"], record["strategy"]) for record in records()}) == 18
    assert [(r["strategy"], r["cause"]) for r in records() if r["cause"]] == [("dfs", "time")]
    assert bench(*arguments, "--scheduler", address)[0] == bench(*arguments)[0] == 0
    assert lines_written() == 18
