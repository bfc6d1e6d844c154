"""CP-SAT's parameters never change the answer, and are never overridden silently."""

import pytest
from ortools.sat.python.cp_model import CpSolver
from ortools.sat.sat_parameters_pb2 import SatParameters

from rps_cp import Cause, InputError, Verdict, generate, read_instance, solve
from rps_cp.engines import cpsat
from rps_cp.engines.cpsat_parameters import configured_solver, set_by_engine
from rps_cp.events import Settings
from rps_cp.strategies.catalogue import find_strategy

from support import (
    HARDEST,
    MUST_LOSE,
    ROOT,
    all_plays,
    cli,
    save,
    true_plays,
    tutorial_model,
)

INSTANCE = read_instance(MUST_LOSE)


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ("disable_constraint_expansion=on", "INFEASIBLE"),
        ("expand_reservoir_using_circuit=on", "INFEASIBLE"),
        ("fix_variables_to_their_hinted_value=on", "INFEASIBLE"),
        ("use_exact_lp_reason=off", "INFEASIBLE"),
        ("use_optional_variables=on", "INFEASIBLE"),
        ("use_pb_resolution=on", "INFEASIBLE"),
        ("presolve=on,max_presolve_iterations=0", "INFEASIBLE"),
        ("cp_model_presolve=on,max_presolve_iterations=-1", "INFEASIBLE"),
        ("instantiate_all_variables=off", "pass over solutions"),
        ("encode_cumulative_as_reservoir=on", "only for testing"),
        *(
            (f"{name}=1", "only for testing")
            for name in cpsat.CpSat.passed_through()
            if name.startswith("debug_")
        ),
        ("stop_after_first_solution=off", "--all lists"),
        ("catch_sigint_signal=on", "Ctrl-C"),
        ("log_to_stdout=on", "use --log"),
        ("log_search_progress=off --log", "--log asks"),
        ("stop_after_first_solution=on --all", "miss plays"),
        ("enumerate_all_solutions=off --all", "miss plays"),
        ("keep_all_feasible_solutions_in_presolve=off --all", "miss plays"),
        ("workers=2,max_number_of_conflicts=9", "never end"),
        ("num_search_workers=0,max_number_of_conflicts=9", "never end"),
        ("filter_subsolvers=fj,max_number_of_conflicts=9", "never end"),
        ("subsolvers=no_lp --all", "one main search"),
        ("filter_subsolvers=no_lp --all", "one main search"),
        ("subsolvers=no_lp+nonsense", "'nonsense' is not valid"),
        ("restart_algorithms=luby", "it takes NO_RESTART"),
        ("subsolver_params=x", "whole sets of parameters"),
        ("lp=0,linearization_level=2", "same setting"),
        ("cp_model_presolve=off,presolve=on", "same setting"),
        ("num_workers=2,num_search_workers=3", "same setting"),
    ],
)
def test_a_refusal_says_why(options, reason):
    status, out, err = cli("solve", MUST_LOSE, "-s", *f"automaton:{options}".split())
    assert (status, out) == (2, "")
    assert reason in err


@pytest.mark.parametrize(
    "options",
    [
        "disable_constraint_expansion=off,use_exact_lp_reason=on,log_to_stdout=off",
        "permute_variable_randomly=on,permute_presolve_constraint_order=on,use_absl_random=on",
        "workers=2,enumerate_all_solutions=on,max_presolve_iterations=0",
        "lp=2,linearization_level=2,search_branching=AUTOMATIC_SEARCH",
        "num_search_workers=2",
    ],
)
def test_harmless_values_are_accepted(options):
    assert solve(INSTANCE, f"unrolled:{options}").verdict is Verdict.YES
    assert all_plays(INSTANCE, f"unrolled:{options}") == true_plays(INSTANCE)


def flow_with_defaults(defaults):
    source = (ROOT / "models" / "flow.py").read_text("utf-8")
    return save("mine.py", f"{source}\nENGINE_DEFAULTS = {defaults}\n")


def test_a_models_defaults_give_way_to_the_user_and_to_all(capsys):
    mine = flow_with_defaults({"linearization_level": 0, "num_workers": 2})
    assert all_plays(INSTANCE, mine) == true_plays(INSTANCE)
    list(find_strategy(f"{mine}:lp=2,workers=1").events(INSTANCE, Settings(log=True)))
    assert "linearization_level: 2" in capsys.readouterr().err


def test_a_models_defaults_are_checked_too():
    with pytest.raises(InputError, match="INFEASIBLE"):
        solve(INSTANCE, flow_with_defaults({"disable_constraint_expansion": True}))


def parameters_of(label):
    described = find_strategy(label).describe()
    options = {n: value for n, value in described.options.items() if n not in described.own_options}
    return configured_solver(options, Settings()).parameters


def test_every_parameter_is_an_option_and_a_list_is_joined_with_plus():
    assert set(cpsat.CpSat.passed_through()) == set(SatParameters.DESCRIPTOR.fields_by_name)
    label = "flow:ignore_subsolvers=pseudo_costs+core,restart_algorithms=luby_restart+NO_RESTART"
    parameters = parameters_of(label)
    assert list(parameters.ignore_subsolvers) == ["pseudo_costs", "core"]
    assert list(parameters.restart_algorithms) == [1, 0]
    assert solve(INSTANCE, label).verdict is Verdict.YES


def test_stock_is_cp_sats_own_defaults_on_one_worker_whatever_the_model_says():
    mine = flow_with_defaults({"search": "fixed", "lp": 2, "use_phase_saving": False})
    ours, own = parameters_of(f"{mine}:preset=stock"), CpSolver().parameters
    single = [n for n in cpsat.CpSat.passed_through() if not hasattr(getattr(own, n), "extend")]
    changed = {n for n in single if getattr(ours, n) != getattr(own, n)}
    assert changed == {"num_workers", *set_by_engine(Settings())}
    assert ours.num_workers == 1


@pytest.mark.parametrize(
    "options", ["lp=0,preset=stock", "preset=STOCK,lp=0", "linearization_level=0,preset=stock"]
)
def test_other_options_apply_on_top_of_the_preset(options):
    parameters = parameters_of(f"flow:{options}")
    assert (parameters.linearization_level, parameters.cp_model_presolve) == (0, True)


def test_a_model_may_choose_the_preset_and_the_user_may_take_it_back():
    mine = flow_with_defaults({"lp": 2, "preset": "stock"})
    for label, expected in ((mine, (2, True)), (f"{mine}:preset=tuned", (2, False))):
        parameters = parameters_of(label)
        assert (parameters.linearization_level, parameters.cp_model_presolve) == expected
    assert find_strategy("flow:preset=tuned").describe() == find_strategy("flow").describe()


def test_a_users_model_gets_cp_sats_own_defaults_and_so_refutes_the_pigeonhole():
    mine = tutorial_model()
    assert str(parameters_of(mine)) == str(parameters_of("flow:preset=stock"))
    assert solve(generate("pigeonhole", 12), mine).verdict is Verdict.NO


@pytest.mark.parametrize("name", ["unrolled", "automaton", "flow"])
def test_the_built_in_models_ask_for_tuned(name):
    parameters = parameters_of(name)
    assert (parameters.cp_model_presolve, parameters.linearization_level) == (False, 0)


@pytest.mark.parametrize(
    "options", ["workers=2", "num_workers=0", "interleave_search=on", "subsolvers=no_lp"]
)
def test_several_searches_end_and_give_no_counters_of_only_one(options):
    result = solve(read_instance(HARDEST), f"unrolled:redundant=off,{options}")
    assert result.verdict is Verdict.NO
    assert set(result.stats) == {"variables", "constraints", "deterministic_time"}


def test_a_solve_is_one_call_of_cp_sat_with_the_search_that_was_asked_for():
    label = "flow:search_branching=AUTOMATIC_SEARCH"
    log = cli("solve", save("x.in", generate("ring", 50, seed=100)), "-s", label, "--log")[2]
    assert (log.count("Starting CP-SAT solver"), "FIXED_SEARCH" in log) == (1, False)


def test_a_budget_of_conflicts_is_spent_once():
    result = solve(generate("pigeonhole", 24), "flow:redundant=off,max_number_of_conflicts=1500")
    assert result.cause is Cause.TIME
    assert 1500 <= result.stats["conflicts"] < 1600
