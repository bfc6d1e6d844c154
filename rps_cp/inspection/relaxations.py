"""List the solutions of a CP-SAT or a SAT model from which some restrictions are left out."""

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any

from ortools.sat.python import cp_model
from pysat.solvers import Solver

from rps_cp.engines.cpsat import CpSat
from rps_cp.engines.sat import Cnf
from rps_cp.inspection.origins import Restriction

ValueReader = Callable[[Any], Any]
"""A solution, as a function from variable to value."""

_MOST_CONFLICTS = 3000  # for one solution; unlike a time limit, this repeats exactly


def relaxed_solutions(
    engine: CpSat | Cnf, dropped: Collection[Restriction], known: Sequence[ValueReader] = ()
) -> Iterator[ValueReader]:
    """Yield solutions whose decisions differ from each other's, and from those of the `known`.

    Raises:
        TimeoutError: The solver gave up, so there may be more solutions.
    """
    if isinstance(engine, CpSat):
        return _cp_sat_solutions(engine, set(dropped), known)
    return _sat_solutions(engine, set(dropped), known)


def _cp_sat_solutions(
    engine: CpSat, dropped: set[Restriction], known: Sequence[ValueReader]
) -> Iterator[ValueReader]:
    model, decisions = _relaxed_cp_model(engine.model, dropped), list(engine.decisions)
    to_exclude = known
    while decisions or not to_exclude:
        for value in to_exclude:
            model.add_forbidden_assignments(decisions, [list(map(value, decisions))])
        solver = cp_model.CpSolver()
        parameters = solver.parameters
        parameters.num_workers, parameters.max_number_of_conflicts = 1, _MOST_CONFLICTS
        parameters.cp_model_presolve = parameters.catch_sigint_signal = False
        parameters.linearization_level = parameters.cp_model_probing_level = 0
        parameters.symmetry_level = 0
        status = solver.solve(model)
        if status == cp_model.INFEASIBLE:
            return
        if status not in (cp_model.OPTIMAL, cp_model.FEASIBLE):
            raise TimeoutError
        yield solver.value
        to_exclude = [solver.value]


def _relaxed_cp_model(original: cp_model.CpModel, dropped: set[Restriction]) -> cp_model.CpModel:
    model = original.clone()
    model.clear_objective()  # type: ignore[no-untyped-call]
    model.proto.constraints.clear()
    for position, constraint in enumerate(original.proto.constraints):
        # An empty constraint keeps the position, since others refer to intervals by theirs.
        copy = model.proto.constraints.add()
        if Restriction("constraint", position) not in dropped or constraint.has_interval():
            copy.copy_from(constraint)
    for kind, position in dropped:
        if kind == "domain":
            domain = model.proto.variables[position].domain
            low, high = min(domain, default=0), max(domain, default=0)
            margin = abs(high - low) + 2  # a domain cannot be dropped, only widened
            domain.clear()
            domain.extend([low - margin, high + margin])
    return model


def _sat_solutions(
    engine: Cnf, dropped: set[Restriction], known: Sequence[ValueReader]
) -> Iterator[ValueReader]:
    with Solver(name="glucose4") as solver:
        for position, clause in enumerate(engine.formula.clauses):
            if Restriction("constraint", position) not in dropped:
                solver.add_clause(list(clause))
        to_exclude = known
        while True:
            for is_true in to_exclude:
                solver.add_clause([-x if is_true(x) else x for x in engine.decisions])
            solver.conf_budget(_MOST_CONFLICTS)
            if (is_solved := solver.solve_limited()) is None:
                raise TimeoutError
            if not is_solved:
                return
            to_exclude = [_literal_reader(solver.get_model())]
            yield to_exclude[0]


def _literal_reader(solution: list[int]) -> ValueReader:
    true = {literal for literal in solution if literal > 0}
    return lambda literal: (abs(literal) in true) == (literal > 0)
