"""The options of CP-SAT: their defaults, and the values that are refused.

The reasons for a refusal come from the comments in OR-Tools' sat_parameters.proto, and from trying
each parameter on matches with a known answer. Parameters that only vary the search, such as
`permute_variable_randomly`, are allowed even where they are meant for tests.
"""

import sys
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from ortools.sat.python import cp_model

from rps_cp.engines.base import PRESET, Options
from rps_cp.errors import StrategyError
from rps_cp.events import Settings
from rps_cp.options.labels import Option, Value, format_value

_SEARCHES = {"automatic": cp_model.AUTOMATIC_SEARCH, "fixed": cp_model.FIXED_SEARCH}
_SECOND_NAMES = {"num_search_workers": "num_workers"}  # CP-SAT refuses the two together

# The parameters that hold lists. A label joins their items with "+".
_LISTS_OF_NAMES = ("subsolvers", "extra_subsolvers", "ignore_subsolvers", "filter_subsolvers")
_RESTARTS, _NESTED = "restart_algorithms", "subsolver_params"

# Each default is CP-SAT's own, except for that of `workers`.
OPTIONS = {
    PRESET: Option(
        "stock",
        ("stock", "tuned"),
        help="Start from CP-SAT's own defaults, or turn off all but its clause learning.",
    ),
    "presolve": Option(
        True, alias_of="cp_model_presolve", help="Simplify the model before the search."
    ),
    "probing": Option(
        2,
        (0, 1, 2),
        alias_of="cp_model_probing_level",
        help="How hard to look for implications by trying out single literals.",
    ),
    "inprocessing": Option(
        True, alias_of="use_sat_inprocessing", help="Simplify the clauses during the search."
    ),
    "lp": Option(
        1,
        (0, 1, 2),
        alias_of="linearization_level",
        help="How much of the model goes into the linear relaxation.",
    ),
    "workers": Option(
        1,
        alias_of="num_workers",
        help="The number of threads. Only a search on one thread repeats exactly.",
    ),
    "search": Option(
        "automatic",
        tuple(_SEARCHES),
        alias_of="search_branching",
        help="Branch by CP-SAT's own heuristics, or in the model's fixed order.",
    ),
    "symmetry_level": Option(
        2, (0, 1, 2, 3, 4), help="How hard CP-SAT itself looks for symmetries."
    ),
}

# This suits a model that states its counting arguments itself, as the built-in ones do.
PRESETS: dict[str, Options] = {
    "tuned": {"presolve": False, "probing": 0, "inprocessing": False, "lp": 0, "symmetry_level": 0}
}

# The parameters that matter most on one thread, and the values that are worth a try.
TO_TUNE: dict[str, tuple[Value, ...]] = {
    "presolve": (True, False),
    "probing": (0, 1, 2),
    "inprocessing": (True, False),
    "lp": (0, 1, 2),
    "symmetry_level": (0, 2),
    "search": tuple(_SEARCHES),
    "initial_polarity": ("POLARITY_FALSE", "POLARITY_TRUE", "POLARITY_RANDOM"),
    "use_phase_saving": (True, False),
    "use_erwa_heuristic": (True, False),
    "also_bump_variables_in_conflict_reasons": (True, False),
    "variable_activity_decay": (0.8, 0.95, 0.99),
    "preferred_variable_order": ("IN_ORDER", "IN_REVERSE_ORDER", "IN_RANDOM_ORDER"),
}


class RequiredValue(NamedTuple):
    """The only value that a parameter may have, and the reason for that."""

    value: Value
    reason: str


_ONLY_FOR_TESTING = "it is only for testing CP-SAT itself"
_FALSE_NO = "CP-SAT could then report INFEASIBLE for a model that has a solution"

# Each required value here is CP-SAT's default.
_UNSAFE = {
    _NESTED: RequiredValue("", "it holds whole sets of parameters, which would go unchecked"),
    "disable_constraint_expansion": RequiredValue(False, _FALSE_NO),
    "expand_reservoir_using_circuit": RequiredValue(False, _FALSE_NO),
    "fix_variables_to_their_hinted_value": RequiredValue(False, _FALSE_NO),
    "use_exact_lp_reason": RequiredValue(True, _FALSE_NO),
    "use_optional_variables": RequiredValue(False, _FALSE_NO),
    "use_pb_resolution": RequiredValue(False, _FALSE_NO),
    "instantiate_all_variables": RequiredValue(True, "CP-SAT could then pass over solutions"),
    "encode_cumulative_as_reservoir": RequiredValue(False, _ONLY_FOR_TESTING),
    "debug_crash_if_lrat_check_fails": RequiredValue(False, _ONLY_FOR_TESTING),
    "debug_crash_if_presolve_breaks_hint": RequiredValue(False, _ONLY_FOR_TESTING),
    "debug_crash_on_bad_hint": RequiredValue(False, _ONLY_FOR_TESTING),
    "debug_max_num_presolve_operations": RequiredValue(0, _ONLY_FOR_TESTING),
    "debug_postsolve_with_full_solver": RequiredValue(False, _ONLY_FOR_TESTING),
}

_ALWAYS = {
    "catch_sigint_signal": RequiredValue(False, "CP-SAT's own handler would leave Ctrl-C broken"),
    "log_to_stdout": RequiredValue(False, "standard output is for the answer; use --log"),
}
_FOR_ONE_PLAY = {
    "stop_after_first_solution": RequiredValue(
        True, "the first play answers; --all lists them all"
    ),
}
_MISSES_PLAYS = "--all would then miss plays"
_FOR_ALL_PLAYS = {
    **dict.fromkeys(_LISTS_OF_NAMES, RequiredValue("", "--all needs CP-SAT's one main search")),
    "stop_after_first_solution": RequiredValue(False, _MISSES_PLAYS),
    "enumerate_all_solutions": RequiredValue(True, _MISSES_PLAYS),
    "keep_all_feasible_solutions_in_presolve": RequiredValue(True, _MISSES_PLAYS),
}
_FOR_THE_LOG = {"log_search_progress": RequiredValue(True, "--log asks for the log")}


@cache
def all_parameters() -> Mapping[str, Option]:
    """Return an option for each parameter of CP-SAT."""
    defaults = cp_model.CpSolver().parameters
    options = dict.fromkeys((*_LISTS_OF_NAMES, _RESTARTS, _NESTED), Option(""))
    for name in dir(defaults):
        default = getattr(defaults, name)
        if name.islower() and hasattr(default, "__members__"):
            options[name] = Option(default.name, tuple(default.__members__))
        elif name[0].islower() and isinstance(default, Value):
            options[name] = Option(default, alias_of=_SECOND_NAMES.get(name, ""))
    return options


def configured_solver(options: Options, settings: Settings) -> cp_model.CpSolver:
    """Return a solver with these options, or raise a StrategyError that says why not."""
    chosen = {_parameter_name(name): value for name, value in options.items() if name != PRESET}
    _refuse_unsafe_values(chosen, settings)
    chosen |= {name: required.value for name, required in set_by_engine(settings).items()}
    if settings.all_plays:  # several workers lose and repeat solutions, and still report OPTIMAL
        chosen["num_workers"] = 1

    solver = cp_model.CpSolver()
    parameters = solver.parameters
    for name, value in chosen.items():
        if name in (*_LISTS_OF_NAMES, _RESTARTS, _NESTED):
            getattr(parameters, name).extend(_items(name, str(value)))
        else:
            _set_single_value(parameters, name, value)
    if "max_number_of_conflicts" in chosen and runs_several_searches(solver):
        raise StrategyError(
            "max_number_of_conflicts needs a single search, with workers=1 and no subsolvers: it "
            "does not stop local searches, so the run might never end; use max_deterministic_time"
        )
    parameters.random_seed = (parameters.random_seed + settings.seed) % 2**31
    solver.log_callback = lambda line: print(line, file=sys.stderr)
    return solver


def runs_several_searches(solver: cp_model.CpSolver) -> bool:
    """Return whether CP-SAT runs a portfolio, on several threads or in turns on one."""
    parameters = solver.parameters
    picks_searches = len(parameters.subsolvers) or len(parameters.filter_subsolvers)
    in_turns = parameters.interleave_search or parameters.use_ls_only or picks_searches
    return parameters.num_workers != 1 or bool(in_turns)


def set_by_engine(settings: Settings) -> dict[str, RequiredValue]:
    """Return the parameters that the engine sets itself in a run with these settings."""
    for_plays = _FOR_ALL_PLAYS if settings.all_plays else _FOR_ONE_PLAY
    return _ALWAYS | for_plays | (_FOR_THE_LOG if settings.log else {})


def _set_single_value(parameters: Any, name: str, value: Value) -> None:
    spelled: dict[Any, Any] = dict(getattr(getattr(parameters, name), "__members__", {}))
    if name == "search_branching":
        spelled |= _SEARCHES
    try:
        setattr(parameters, name, spelled.get(value, value))
    except TypeError:
        raise StrategyError(f"{name} cannot be {value}: out of CP-SAT's range") from None


def _items(name: str, text: str) -> Sequence[str | int]:
    """Return the items of a list. That of the restart algorithms holds their numbers."""
    items = [item.strip() for item in text.split("+") if item.strip()]
    if name != _RESTARTS or not items:
        return items
    from ortools.sat.sat_parameters_pb2 import SatParameters

    numbers = dict(SatParameters.RestartAlgorithm.items())
    one_of_them = Option("", tuple(numbers))
    return [numbers[str(one_of_them.read(name, item))] for item in items]


def _parameter_name(option: str) -> str:
    """Return CP-SAT's name for the parameter that an option sets."""
    short = OPTIONS.get(option)
    return (short and short.alias_of) or _SECOND_NAMES.get(option, option)


def _refuse_unsafe_values(parameters: Mapping[str, Value], settings: Settings) -> None:
    """Refuse a value that could make the answer untrue, or that the engine would override."""
    for name, (required, reason) in (_UNSAFE | set_by_engine(settings)).items():
        if (value := parameters.get(name, required)) != required:
            raise StrategyError(f"{name} cannot be {format_value(value)}: {reason}")
    # Presolve is where CP-SAT expands the constraints that it cannot propagate directly.
    iterations = int(parameters.get("max_presolve_iterations", 1))
    if iterations < 1 and parameters["cp_model_presolve"]:
        raise StrategyError(
            f"max_presolve_iterations cannot be {iterations}: {_FALSE_NO}; use presolve=off"
        )
