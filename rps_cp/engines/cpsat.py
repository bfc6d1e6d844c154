"""OR-Tools' CP-SAT as an engine."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Sized
from concurrent.futures import wait
from dataclasses import dataclass
from functools import partial
from random import Random
from typing import Any, ClassVar

from ortools.sat.python import cp_model

from rps_cp.engines.base import (
    Deadline,
    Engine,
    Options,
    PlayReader,
    new_plays,
    package_version,
    solving_on_thread,
)
from rps_cp.engines.cpsat_parameters import (
    OPTIONS,
    PRESETS,
    TO_TUNE,
    all_parameters,
    configured_solver,
    runs_several_searches,
)
from rps_cp.errors import StrategyError
from rps_cp.events import Counters, Event, Exhausted, Found, Settings, Started
from rps_cp.game.instance import Play
from rps_cp.options.labels import Option
from rps_cp.result import Stats

_SHARE_REVERSED = 0.1


@dataclass
class CpSat(Engine):
    """The engine for OR-Tools' CP-SAT. A model's `build` returns one of these.

    Args:
        model: The `CpModel`. An objective is ignored once a play is found.
        decisions: The variables that fix the plays. When all plays are listed, solutions that
            agree on these count as one.
        plays: A function that reads a solution. It gets a function from variable to value,
            and yields each play that the solution stands for, as a list of hands.
        lattice: The `Grid` or `Lattice` that the model was built on, if any.
        is_settled: Whether `build` has already ruled out every path. `compare` marks such a NO.
    """

    model: cp_model.CpModel
    decisions: Iterable[cp_model.IntVar]
    plays: PlayReader
    lattice: Sized | None = None
    is_settled: bool = False

    name = "CP-SAT"
    endings = (".pb.txt", ".pbtxt", ".textproto")
    other_options = "any CP-SAT parameter"
    options: ClassVar[Mapping[str, Option]] = OPTIONS
    presets: ClassVar[Mapping[str, Options]] = PRESETS

    def __post_init__(self) -> None:
        self.decisions = list(self.decisions)  # a generator could be read only once

    def solve(self, options: Options, settings: Settings) -> Iterator[Event]:
        """Yield the counters and the play, or else `Exhausted`. Raise if CP-SAT stops early."""
        yield Started(self.name, is_cp_sat=True)
        deadline = Deadline(settings)
        solver, model = configured_solver(options, settings), _shuffled(self.model, settings.seed)
        seen = set[Play]()

        def plays_in(solution: Sequence[int]) -> Iterator[Found]:
            return new_plays(self.plays, _value_reader(solution), seen)

        if settings.all_plays:
            from rps_cp.engines.cpsat_listing import list_plays

            status = yield from list_plays(solver, model, list(self.decisions), plays_in, deadline)
        else:
            status = _solve_once(solver, model, deadline)
        yield Counters(_counters(solver))

        if status == cp_model.MODEL_INVALID:
            why = model.validate() or solver.solution_info()
            raise ValueError(f"CP-SAT refuses the model: {why}")
        if status in (cp_model.OPTIMAL, cp_model.FEASIBLE) and not settings.all_plays:
            yield from plays_in(tuple(solver.response_proto.solution))
        elif deadline.has_passed():  # we may have stopped it, so its status proves nothing
            raise TimeoutError
        elif status in (cp_model.OPTIMAL, cp_model.INFEASIBLE):
            yield Exhausted()
        else:
            raise TimeoutError("CP-SAT stopped at a limit among its parameters")

    def size(self) -> Stats:
        proto = self.model.proto
        constraints = len(proto.constraints) + len(proto.assumptions)
        return {"variables": len(proto.variables), "constraints": constraints}

    def export(self, ending: str, comment: str) -> str:
        return f"# {comment}\n{self.model.proto}"

    @classmethod
    def version(cls, options: Options) -> str:
        return package_version("ortools")

    @classmethod
    def tunable(cls) -> Mapping[str, Option]:
        known = {**all_parameters(), **OPTIONS}
        return {name: known[name]._replace(choices=values) for name, values in TO_TUNE.items()}

    @classmethod
    def passed_through(cls) -> Mapping[str, Option]:
        return all_parameters()

    @classmethod
    def check_options(cls, options: Options) -> None:
        # CP-SAT only judges its parameters when it solves, so give it the empty model.
        solver = configured_solver(options, Settings())
        solver.parameters.log_search_progress = False
        if solver.solve(cp_model.CpModel()) == cp_model.MODEL_INVALID:
            raise StrategyError(f"CP-SAT refuses its options: {solver.solution_info()}")


def _solve_once(
    solver: cp_model.CpSolver, model: cp_model.CpModel, deadline: Deadline
) -> cp_model.CpSolverStatus:
    """Call CP-SAT, stop it at the deadline, and return its status."""
    with solving_on_thread(partial(solver.solve, model), solver.stop_search) as solving:
        while not solving.done() and not deadline.has_passed():
            wait([solving], timeout=0.01)
    return solving.result()


def _counters(solver: cp_model.CpSolver) -> Stats:
    """Return the effort. Of several searches, only the deterministic time covers them all."""
    response = solver.response_proto
    of_all_searches: Stats = {"deterministic_time": response.deterministic_time}
    if runs_several_searches(solver):
        return of_all_searches
    return {
        "conflicts": response.num_conflicts,
        "branches": response.num_branches,
        "propagations": response.num_binary_propagations + response.num_integer_propagations,
        "booleans": response.num_booleans,
        **of_all_searches,
    }


def _shuffled(model: cp_model.CpModel, seed: int) -> cp_model.CpModel:
    """Return the model with its constraints shuffled, and some fixed choices reversed.

    `random_seed` alone would change nothing in a search that draws no random numbers.
    """
    if not seed:
        return model
    random, shuffled, constraints = Random(seed), model.clone(), list(model.proto.constraints)
    # Other constraints refer to an interval by its index, so those must stay in place.
    if not any(each.has_interval() for each in constraints):
        random.shuffle(constraints)
        shuffled.proto.constraints.clear()
        shuffled.proto.constraints.extend(constraints)
    for strategy in shuffled.proto.search_strategy:
        for expression in strategy.exprs:
            if len(expression.coeffs) == 1 and random.random() < _SHARE_REVERSED:
                expression.coeffs[0] *= -1
    return shuffled


def _value_reader(solution: Sequence[int]) -> Callable[[Any], int]:
    """Return a function from variable to value. A negated Boolean has an index below zero."""
    return lambda literal: (
        solution[literal.index] if literal.index >= 0 else 1 - solution[~literal.index]
    )
