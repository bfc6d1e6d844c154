"""One set of tests for every engine, and for the searches beside them."""

import json
import re
import signal
import subprocess
from shutil import which

import psutil
import pytest

from rps_cp import Cause, Verdict, generate, read_instance, replay, solve
from rps_cp.events import Settings
from rps_cp.options.labels import format_value
from rps_cp.process.pool import WorkerPool
from rps_cp.strategies.catalogue import find_strategy
from rps_cp.strategies.run import run

from support import (
    COMMAND,
    MUST_LOSE,
    ROOT,
    all_plays,
    cli,
    eventually,
    is_gone,
    match,
    posix_only,
    save,
    small_instance,
    true_plays,
)

MINIZINC = str(ROOT / "models" / "unrolled.mzn")
PIGEONHOLE, RING = generate("pigeonhole", 24), generate("ring", 70, seed=1)

# For each: an instance on which it never ends, and a K at which ring takes it a little search.
ENGINES = {
    "dfs": (PIGEONHOLE, 6),
    "matching:reach=off,memo=off,prices=off": (PIGEONHOLE, 12),
    "flow:redundant=off": (PIGEONHOLE, 10),
    "csp:redundant=off": (PIGEONHOLE, 7),
    "cnf:redundant=off,solver=cadical195": (PIGEONHOLE, 10),
    "cnf:redundant=off,solver=kissat404": (PIGEONHOLE, 10),
    "cnf:redundant=off,program=cadical": (PIGEONHOLE, 10),
    "cnf:redundant=off,program=picosat": (PIGEONHOLE, 10),
    MINIZINC: (PIGEONHOLE, 5),
    "linear:passed=off,solver=exact": (RING, 12),
    "linear:passed=off,solver=highs": (RING, 12),
}
SEARCHES = ("dfs", "matching")
WITHOUT_COUNTERS = ("kissat404", "picosat")
ONLY_FINAL_COUNTERS = (*WITHOUT_COUNTERS, "cadical")
SMALL = [
    match(2, 3, [(1, 2)], [2], [2]),
    *map(small_instance, (6, 9, 10)),
]


@pytest.fixture(params=ENGINES, ids=lambda label: label.rpartition("/")[2])
def engine(request):
    for program in re.findall(r"program=(\w+)", request.param.replace(".mzn", "program=minizinc")):
        if not which(program):
            pytest.skip(f"{program} is not installed")
    return request.param


@pytest.fixture
def solved(warm_workers):
    """Like `solve`, but in a worker, and with every result."""
    with WorkerPool() as runner:
        yield lambda instance, label, **how: [
            *run(instance, find_strategy(label), Settings(**how), runner)
        ]


def test_it_lists_the_plays_that_dfs_lists(engine, solved):
    assert {bool(true_plays(instance)) for instance in SMALL} == {True, False}
    for instance in SMALL:
        results = solved(instance, engine, all_plays=True)
        assert Verdict.UNKNOWN not in [result.verdict for result in results]
        assert sorted(result.hands for result in results if result.hands) == true_plays(instance)


def test_a_result_has_a_play_counters_and_two_times(engine, solved):
    instance = read_instance(MUST_LOSE)
    (result,) = solved(instance, engine)
    assert replay(instance, result.hands).won
    assert min(result.build_seconds, result.solve_seconds, result.peak_memory_mb) > 0
    assert bool(effort(result)) != engine.endswith(WITHOUT_COUNTERS)


def test_it_names_its_solvers_version(engine):
    described = find_strategy(engine).describe()
    assert not described.missing
    assert engine.startswith(SEARCHES) or re.search(r"\d", described.version)


def test_each_seed_is_another_search_and_a_seed_repeats(engine, solved):
    """Where there are no counters, the play tells. It comes back in the caller's numbers."""
    instance = generate("ring", ENGINES[engine][1], 2 * ENGINES[engine][1], seed=2)
    results = [solved(instance, engine, seed=seed)[0] for seed in (0, 1, 2, 2)]
    assert all(replay(instance, result.hands).won for result in results)
    searches = [(result.hands, *effort(result).values()) for result in results]
    assert searches[2] == searches[3]
    assert len(set(searches)) == 3


@pytest.mark.parametrize(
    ("strategy", "wins_needed"),
    [
        ("flow:reach=off", 30),
        ("unrolled:grid=off", 16),
        ("csp", 12),
        ("places:solver=cadical195", 30),
    ],
)
def test_a_seed_changes_even_a_search_that_follows_the_graph(strategy, wins_needed):
    instance = generate("ring", wins_needed, seed=2)
    assert len({str(solve(instance, strategy, seed=seed).stats) for seed in range(3)}) == 3


@pytest.mark.slow
def test_a_time_out_is_no_verdict_and_keeps_its_counters(engine, solved):
    """The limit grows until building fits in it, so that a busy machine cannot fail this."""
    for time_limit in (1.5, 5, 20) if "linear" in engine else (0.4, 2, 8):
        (result,) = solved(ENGINES[engine][0], engine, time_limit=time_limit)
        assert (result.verdict, result.cause) == (Verdict.UNKNOWN, Cause.TIME)
        if engine.endswith((*ONLY_FINAL_COUNTERS, ".mzn")) or effort(result):
            return
    pytest.fail("no counters")


def test_the_memory_limit_is_no_verdict(engine, solved):
    (result,) = solved(ENGINES[engine][0], engine, memory_limit=1)
    assert (result.verdict, result.cause) == (Verdict.UNKNOWN, Cause.MEMORY)


@posix_only
@pytest.mark.slow
def test_ctrl_c_stops_it_without_a_traceback_or_a_process_left(engine):
    command = subprocess.Popen(
        [*COMMAND, "solve", save("x.in", ENGINES[engine][0]), "-s", engine],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    process, busy_after = psutil.Process(command.pid), 1.2 if "linear" in engine else 0.6

    def busy():
        family = [process, *process.children(recursive=True)]
        return family if sum(map(cpu_seconds, family)) > busy_after else None

    family = eventually(busy)
    command.send_signal(signal.SIGINT)
    assert (command.communicate(timeout=60)[1], command.returncode) == (b"", -signal.SIGINT)
    assert eventually(lambda: all(is_gone(member.pid) for member in family))


def engine_options():
    for model in ("flow", "csp", "cnf"):
        engine = type(find_strategy(model).load().build(SMALL[0]))
        for name, option in engine.options.items():
            others = {bool: (True, False), int: (2,), str: ()}[type(option.default)]
            values = set(option.choices or others) - {option.default}
            yield from sorted(f"{model}:{name}={format_value(value)}" for value in values)
    yield "linear:solver=ortools"


@pytest.mark.parametrize("strategy", list(engine_options()))
def test_every_solver_and_option_finds_the_same_plays(strategy, monkeypatch):
    if "lingeling" in strategy:  # as on the command line; the API starts a worker for each call
        monkeypatch.setattr("rps_cp.engines.sat.python_handles_ctrl_c", lambda: False)
    for instance in (small_instance(seed, 5) for seed in (0, 1, 5, 7, 9, 10)):  # three of each
        plays = true_plays(instance)
        assert all_plays(instance, strategy) == plays
        assert solve(instance, strategy).verdict is (Verdict.YES if plays else Verdict.NO)


def effort(result):
    return {
        k: v for k, v in result.stats.items() if k not in ("variables", "constraints", "scores")
    }


def cpu_seconds(process):
    try:
        return process.cpu_times().user
    except psutil.NoSuchProcess:
        return 0


@pytest.mark.parametrize(
    ("flags", "solver"), [([], "kissat404"), (["--log"], "kissat404"), (["--all"], "cadical195")]
)
def test_the_default_sat_solver_is_kissat_unless_that_cannot_do_the_job(flags, solver):
    assert find_strategy("places").describe().version.startswith("kissat")
    status, out, _ = cli("solve", MUST_LOSE, "-s", "places", "--json", *flags)
    result = json.loads(out.splitlines()[0])
    assert status == 0
    assert result["engine"] == f"{solver} through PySAT"
    assert ("conflicts" in result["stats"]) == (solver == "cadical195")
