import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from dratify import check_proof, parse_dimacs
from ortools.sat.python import cp_model

from rps_cp import InputError, generate, read_instance, replay, solve
from rps_cp.engines import sat_solvers as satsolvers
from rps_cp.events import Built, Counters, Settings
from rps_cp.lattice.scores import Lattice
from rps_cp.strategies.catalogue import find_strategy

from support import (
    HARDEST,
    MUST_LOSE,
    ROOT,
    cli,
    is_yes,
    match,
    needs,
    posix_only,
    save,
    small_instance,
)

TRIMMED = match(2, 3, [(1, 2)], [2], [2])
INSTANCES = [TRIMMED, read_instance(MUST_LOSE), *(small_instance(seed) for seed in range(14))]


def export(instance, strategy, name):
    assert cli("export", save("x.in", instance), "-s", strategy, "-o", name) == (0, "", "")
    return Path(name).read_text()


@needs("cadical")
def test_cadical_agrees_with_dfs():
    for instance in [*INSTANCES, read_instance(HARDEST)]:
        export(instance, "cnf", "x.cnf")
        status = subprocess.run(["cadical", "-q", "x.cnf"], capture_output=True).returncode
        assert status == (10 if is_yes(instance) else 20)


@needs("minizinc")
@pytest.mark.parametrize("instance", INSTANCES[:3])
def test_minizinc_takes_the_exported_data(instance):
    export(instance, "unrolled", "x.dzn")
    command = ["minizinc", "--solver", "gecode", ROOT / "models" / "unrolled.mzn", "x.dzn"]
    answer = subprocess.check_output(command, text=True).splitlines()[0]
    if is_yes(instance):
        assert replay(instance, map(int, answer.split())).won
    else:
        assert "UNSATISFIABLE" in answer


@pytest.mark.parametrize("strategy", ["unrolled", "automaton", "flow"])
def test_a_text_proto_solves_on_its_own(strategy):
    for instance in INSTANCES[:8]:
        model = cp_model.CpModel()
        assert model.proto.parse_text_format(export(instance, strategy, "x.txt"))
        solver = cp_model.CpSolver()
        solver.parameters.catch_sigint_signal, solver.parameters.num_workers = False, 1
        assert solver.solve(model) == (
            cp_model.OPTIMAL if is_yes(instance) else cp_model.INFEASIBLE
        )


def test_dimacs_names_its_variables_and_its_origin():
    text = export(read_instance(HARDEST), "cnf", "x.cnf")
    assert "export x.in -s cnf\nc 1 win at 0-0-0\n" in text
    assert " hand 9 in win 6\n" in text


def prove(instance, strategy, *more):
    formula = parse_dimacs(export(instance, strategy, "x.cnf"))
    assert cli("solve", "x.in", "-s", strategy, "--proof", "x.drat", *more) == (0, "0\n", "")
    return formula, Path("x.drat").read_text()


@pytest.mark.parametrize(
    "strategy", ["cnf", "cnf:redundant=off,amo=pairwise", "cnf:symmetry=on", "places"]
)
def test_a_proof_refutes_the_exported_formula(strategy):
    assert not Lattice(TRIMMED)
    candidates = [*INSTANCES, *(generate("keys", 6, seed=seed) for seed in range(6))]
    for instance in [
        read_instance(HARDEST),
        *(c for c in candidates if solve(c, "matching").hands is None),
    ]:
        verdict = check_proof(*prove(instance, strategy))
        assert verdict.ok
        assert verdict.reached_empty


def test_a_corrupted_proof_is_rejected():
    formula, proof = prove(generate("pigeonhole", 6), "cnf:redundant=off", "--time-limit", 60)
    steps = proof.splitlines()
    assert check_proof(formula, proof).ok
    assert not check_proof(formula, "\n".join([*steps[: len(steps) // 10], "0\n"])).ok
    other = parse_dimacs(export(generate("random", 6), "cnf:redundant=off", "yes.cnf"))
    assert not check_proof(other, proof).ok


@contextmanager
def files_limited_to(size):
    """Make longer writes fail, as on a full disk."""
    import resource

    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    sys.dont_write_bytecode = True  # Python would leave a cut .pyc behind, which breaks imports
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
        sys.dont_write_bytecode = False


@posix_only
@pytest.mark.parametrize("size", [0, 1, 500, 1000])
@pytest.mark.parametrize("asks_the_c_library", [True, False])
def test_a_proof_that_is_cut_short_is_an_error(size, asks_the_c_library, monkeypatch):
    if not asks_the_c_library:  # as on Windows
        monkeypatch.setattr(satsolvers, "_has_failed_write", lambda stream: False)
    events = find_strategy("cnf:redundant=off").events(
        generate("pigeonhole", 6), Settings(proof=True)
    )
    next(event for event in events if isinstance(event, Built))
    with pytest.raises(InputError, match="proof is incomplete"), files_limited_to(size):
        list(events)


@posix_only
def test_a_proof_with_a_gap_is_an_error():
    events = find_strategy("cnf:redundant=off").events(
        generate("pigeonhole", 7), Settings(proof=True)
    )
    next(event for event in events if isinstance(event, Built))
    with files_limited_to(0):
        for _ in range(2):  # the solver pauses once, and then answers
            next(event for event in events if isinstance(event, Counters))
    with pytest.raises(InputError, match="proof is incomplete"):
        list(events)


@posix_only
@pytest.mark.parametrize("ending", [".mps", ".lp"])
def test_an_export_that_is_cut_short_is_an_error(ending):
    engine = find_strategy("linear").load().build(read_instance(MUST_LOSE))
    size = len(engine.export(ending, "")) // 2
    with pytest.raises(InputError, match="model is incomplete"), files_limited_to(size):
        engine.export(ending, "")


def test_there_is_no_proof_of_a_yes():
    status, out, err = cli("solve", MUST_LOSE, "-s", "cnf", "--proof", "x.drat")
    assert (status, out, Path("x.drat").exists()) == (0, "1\n", False)
    assert "no proof" in err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("solve x.in -s flow --proof out", "use -s cnf"),
        ("solve x.in -s cnf:solver=glucose4 --proof out", "needs solver=cadical195"),
        ("solve x.in -s cnf --proof x.in", "there already"),
        ("solve x.in -s cnf --proof -", "needs a file name"),
        ("export x.in -s dfs -o out", "no model to export"),
        ("export x.in -s csp -o out", "no file format"),
        ("export x.in -s cnf -o out.dzn", "unrolled.mzn"),
        ("export x.in -s cnf -o x.in", "there already"),
        ("export x.in -s cnf -o missing/out", "cannot write it"),
    ],
)
def test_what_cannot_be_written_is_refused(arguments, message):
    status, _, err = cli(*arguments.replace("x.in", save("x.in", TRIMMED)).split())
    assert (status, read_instance("x.in"), Path("out").exists()) == (2, TRIMMED, False)
    assert message in err


@pytest.mark.parametrize("ending", [".cnf", ".mzn", ".opb", ".LP", ".mps", ".cnf.gz"])
def test_a_known_ending_gets_its_format_or_a_refusal(ending):
    status, _, err = cli("export", HARDEST, "-s", "flow", "-o", f"x{ending}")
    assert (status, list(Path().iterdir())) == (2, [])
    assert "only as .pb.txt" in err


@pytest.mark.parametrize("ending", [pytest.param(".opb", marks=needs("clasp")), ".mps", ".lp"])
def test_a_solver_reads_the_linear_model_back(ending):
    from highspy import Highs

    name = f"x{ending}"
    for instance in INSTANCES:
        assert "export x.in -s linear" in export(instance, "linear", name)
        if ending == ".opb":
            is_feasible = {10: True, 30: True, 20: False}[subprocess.call(["clasp", "-q", name])]
        else:
            (highs := Highs()).silent()
            assert highs.readModel(name).name == "kOk"
            highs.run()
            is_feasible = {"kOptimal": True, "kInfeasible": False}[highs.getModelStatus().name]
        assert is_feasible == is_yes(instance)
