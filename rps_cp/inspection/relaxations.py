"""Leave constraints out of a CP-SAT or a SAT model, and list the solutions that it then has."""

from collections.abc import Callable, Collection, Container, Iterable, Iterator, Sequence
from copy import copy
from typing import TYPE_CHECKING, Any

from pysat.solvers import Solver

from rps_cp.engines.sat import Cnf, truth_reader
from rps_cp.inspection.stacks import Kind, Part

if TYPE_CHECKING:  # a SAT model should not have to wait for OR-Tools to load
    from rps_cp.engines.cpsat import CpSat

ValueReader = Callable[[Any], Any]
"""A solution, as a function from variable to value."""

_MOST_CONFLICTS = 3000  # for one solution; unlike a time limit, this repeats exactly


def leaving_out(engine: "CpSat | Cnf", dropped: Collection[Part]) -> "CpSat | Cnf":
    """Return a copy of the engine, whose model lacks these parts of the original."""

    def positions(kind: Kind) -> set[int]:
        return {at for part in dropped if part.kind == kind for at in part.positions}

    constraints = positions("constraints")
    reduced = copy(engine)
    if isinstance(reduced, Cnf):
        reduced.formula = copy(reduced.formula)
        reduced.formula.clauses = _except(reduced.formula.clauses, constraints)
        return reduced
    original, reduced.model = reduced.model.proto, reduced.model.clone()
    proto = reduced.model.proto
    proto.search_strategy.clear()
    proto.search_strategy.extend(
        _except(original.search_strategy, positions("decision_strategies"))
    )
    proto.assumptions.clear()
    proto.assumptions.extend(_except(original.assumptions, positions("assumptions")))
    for position in positions("domains"):
        domain = proto.variables[position].domain
        low, high = min(domain, default=0), max(domain, default=0)
        margin = abs(high - low) + 2  # a domain cannot be dropped, only widened
        domain.clear()
        domain.extend([low - margin, high + margin])
    proto.constraints.clear()
    # An interval is a variable, though it is listed here. Others refer to it by its position, so
    # empty constraints fill any gap before it.
    for position, constraint in enumerate(original.constraints):
        if constraint.has_interval():
            while len(proto.constraints) < position:
                proto.constraints.add()
        elif position in constraints:
            continue
        proto.constraints.append(constraint)
    return reduced


def _except(items: Iterable[Any], positions: Container[int]) -> list[Any]:
    return [item for position, item in enumerate(items) if position not in positions]


def relaxed_solutions(
    engine: "CpSat | Cnf", dropped: Collection[Part], known: Sequence[ValueReader] = ()
) -> Iterator[ValueReader]:
    """Yield solutions whose decisions differ from each other's, and from those of the `known`.

    Raises:
        TimeoutError: The solver gave up, so there may be more solutions.
    """
    relaxed = leaving_out(engine, dropped)
    if isinstance(relaxed, Cnf):
        return _sat_solutions(relaxed, known)
    return _cp_sat_solutions(relaxed, known)


def _cp_sat_solutions(engine: "CpSat", known: Sequence[ValueReader]) -> Iterator[ValueReader]:
    from ortools.sat.python import cp_model

    model, decisions = engine.model, list(engine.decisions)
    model.clear_objective()  # type: ignore[no-untyped-call]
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


def _sat_solutions(engine: Cnf, known: Sequence[ValueReader]) -> Iterator[ValueReader]:
    with Solver(name="glucose4") as solver:
        for clause in engine.formula.clauses:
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
            to_exclude = [truth_reader(solver.get_model())]
            yield to_exclude[0]
