"""CPMpy as an engine, and through it pseudo-Boolean, MIP and SMT solvers."""

import re
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sized
from concurrent.futures import wait
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory, gettempdir
from threading import TIMEOUT_MAX
from types import SimpleNamespace
from typing import Any, ClassVar

from rps_cp.engines.base import (
    Deadline,
    Engine,
    Options,
    PlayReader,
    new_plays,
    package_version,
    solving_on_thread,
)
from rps_cp.engines.interrupts import restore_signal_handlers, without_pysat_signal_handler
from rps_cp.errors import InputError, MissingSolverError, StrategyError
from rps_cp.events import Built, Counters, Event, Exhausted, Settings, Started
from rps_cp.game.instance import Play
from rps_cp.options.labels import Option
from rps_cp.result import Stats

try:
    import cpmpy as cp
except ModuleNotFoundError:
    raise MissingSolverError('CPMpy is not installed; run pip install ".[cpmpy]"') from None
from cpmpy.expressions.core import Comparison, Operator
from cpmpy.expressions.utils import get_bounds
from cpmpy.solvers.solver_interface import ExitStatus
from cpmpy.transformations.get_variables import get_variables
from cpmpy.transformations.normalize import toplevel_list

__all__ = ["Cpmpy", "cp"]

_SOLVERS = dict(cp.SolverLookup.base_solvers())
del _SOLVERS["rc2"]  # it only optimises
_PARAMETERS: dict[str, dict[str, Any]] = {
    "exact": {"time_limit": 1e-3},  # it pauses after this time, and resumes at the next call
    "gurobi": {"Threads": 1},
    "highs": {"threads": 1},
    "ortools": {"num_workers": 1, "catch_sigint_signal": False},
    "pysat": {"time_limit": TIMEOUT_MAX / 2},  # CPMpy lets it be stopped only if it has a limit
}


@dataclass
class Cpmpy(Engine):
    """The engine for CPMpy and its solvers. A model's `build` returns one of these.

    Args:
        model: The `cp.Model`. Its objective is ignored. No two variables may share a name.
        decisions: The variables that fix the plays. When all plays are listed, solutions that
            agree on these count as one.
        plays: A function that reads a solution. It gets a function from variable to value,
            and yields each play that the solution stands for, as a list of hands.
        lattice: The `Grid` or `Lattice` that the model was built on, if any.
    """

    model: Any
    decisions: Iterable[Any]
    plays: PlayReader
    lattice: Sized | None = None

    name = "CPMpy"
    endings = (".opb", ".mps", ".lp")
    options: ClassVar[Mapping[str, Option]] = {
        "solver": Option("exact", tuple(_SOLVERS), help="The solver, which must be installed."),
    }

    def __post_init__(self) -> None:
        self.decisions = list(self.decisions)
        _refuse_shared_names([self.model.constraints, self.model.objective_, self.decisions])

    def solve(self, options: Options, settings: Settings) -> Iterator[Event]:
        name, deadline = str(options["solver"]), Deadline(settings)
        yield Started(f"{name} through CPMpy", is_cp_sat=name == "ortools")
        constraints = toplevel_list(self.model.constraints)  # without the objective
        if settings.seed:
            Random(settings.seed).shuffle(constraints)
        seed, parameters = settings.seed % 2**30, dict(_PARAMETERS.get(name, {}))
        if seed and name in ("highs", "ortools"):
            parameters["random_seed"] = seed
        solver = cp.SolverLookup.get(name, **{"seed": seed} if seed and name == "exact" else {})
        restore_signal_handlers()  # Exact installs its own, and never solves once one has run
        if name == "pysat" and not find_spec("pypblib"):
            solver.encoding = "order"  # a plain sum of integers then needs no weights
        _add(solver, constraints)
        solver.user_vars.update(get_variables(self.decisions))
        yield Built({})
        seen = set[Play]()
        while (yield from _is_satisfiable(name, solver, parameters, deadline)):
            yield from new_plays(self.plays, lambda variable: variable.value(), seen)
            _add(solver, cp.any([x != x.value() for x in self.decisions]))
        yield Exhausted()

    def size(self) -> Stats:
        constraints = toplevel_list(self.model.constraints)
        return {"variables": len(get_variables(constraints)), "constraints": len(constraints)}

    def export(self, ending: str, comment: str) -> str:
        model = _without_constants(self.model)
        if model.has_objective() and not model.objective_is_min:  # MPS and OPB only minimise
            model.minimize(-model.objective_)
        if ending == ".opb":
            from cpmpy.tools.io import write_opb

            return f"{write_opb(model, header=comment)}\n"
        if isinstance(model.objective_, Operator):
            # CPMpy hands HiGHS the constant of a sum as the number of a column, which spoils the
            # objective. In a constraint, the same sum arrives whole.
            total = cp.intvar(*get_bounds(model.objective_))
            model.add(total == model.objective_)
            model.minimize(total)
        with TemporaryDirectory() as folder:  # CPMpy's own writer of these would need SCIP
            path = Path(folder, f"match{ending}")
            cp.SolverLookup.get("highs", model).native_model.writeModel(str(path))
            text = path.read_text()
        comment_sign, last_line = {".mps": ("*", "ENDATA"), ".lp": ("\\", "end")}[ending]
        if not text.endswith(f"\n{last_line}\n"):  # HiGHS does not report a failed write
            raise InputError(
                f"the model is incomplete: its temporary file in {gettempdir()} could not be "
                "written; is that disk full?"
            )
        return f"{comment_sign} {comment}\n{_portable_lp(text) if ending == '.lp' else text}"

    @classmethod
    def available(cls, options: Options) -> bool:
        return bool(_SOLVERS[options["solver"]].supported())

    @classmethod
    def how_to_get(cls, options: Options) -> str:
        name = options["solver"]
        advice = f'{name} is not installed; run pip install "cpmpy[{name}]"'
        if name == "exact":
            return f"{advice}, or use solver=highs where Exact has no wheel, as on Python 3.14"
        return advice

    @classmethod
    def version(cls, options: Options) -> str:
        name = options["solver"]
        return f"{name} {_SOLVERS[name].version()} through {package_version('cpmpy')}"


def _refuse_shared_names(expressions: list[Any]) -> None:
    """CPMpy takes two variables of one name for one variable, which can make a false NO."""
    named: dict[str, Any] = {}

    def add(variable: Any) -> None:
        if named.setdefault(variable.name, variable) is not variable:
            raise StrategyError(
                f"two variables are named {variable.name!r}, and CPMpy would take them for one; "
                "give each its own name, or none"
            )

    get_variables(expressions, collect=SimpleNamespace(add=add))  # a real set would merge them


def _add(solver: Any, constraints: Any) -> None:
    try:
        with without_pysat_signal_handler():
            solver.add(constraints)
    except ImportError as error:  # PySAT needs pypblib for weighted sums; CPMpy says how to get it
        raise MissingSolverError(str(error)) from None


def _is_satisfiable(
    name: str, solver: Any, parameters: Options, deadline: Deadline
) -> Generator[Event, None, bool]:
    """Yield the solver's counters, and return its verdict.

    No solver is told our time limit, because some call a model infeasible when theirs expires.
    We stop those that can be stopped, and then ignore their status. The others are killed.
    """
    solve = partial(solver.solve, **parameters)
    while True:
        was_stopped = False
        if name == "highs":
            was_stopped = yield from _watch_highs(solve, solver.native_model, deadline)
        elif name == "ortools":
            was_stopped = yield from _watch(solve, solver.ort_solver.stop_search, deadline)
        elif name == "pysat":
            was_stopped = yield from _watch(solve, solver.native_model.interrupt, deadline)
        else:
            solve()
        yield Counters(_counters(name, solver.native_model))
        if was_stopped:
            raise TimeoutError
        # `solve` returns False for a pause as for a NO, so only the status counts.
        status = solver.status().exitstatus
        if status in (ExitStatus.FEASIBLE, ExitStatus.OPTIMAL, ExitStatus.UNSATISFIABLE):
            return status is not ExitStatus.UNSATISFIABLE
        if status is not ExitStatus.UNKNOWN or name != "exact":
            raise RuntimeError(f"{name} ended with the status {status.name}")
        if deadline.has_passed():
            raise TimeoutError


def _watch(
    solve: Callable[[], object],
    stop: Callable[[], object],
    deadline: Deadline,
    counters: Callable[[], Stats] = dict,
) -> Generator[Counters, None, bool]:
    """Solve on a thread, so that this one hears Ctrl-C. Return whether the deadline stopped it."""
    with solving_on_thread(solve, stop) as solving:
        while not wait([solving], timeout=0.05).done:
            yield Counters(counters())
            if deadline.has_passed():
                return True
    solving.result()
    return False


def _watch_highs(
    solve: Callable[[], object], highs: Any, deadline: Deadline
) -> Generator[Counters, None, bool]:
    """HiGHS shows its node count, and takes a request to stop, only through a callback."""
    nodes, should_stop = 0, False

    def listen(event: Any) -> None:
        nonlocal nodes
        nodes, event.data_in.user_interrupt = event.data_out.mip_node_count, should_stop

    def stop() -> None:
        nonlocal should_stop
        should_stop = True

    highs.cbMipInterrupt.subscribe(listen)
    was_stopped = yield from _watch(solve, stop, deadline, lambda: {"nodes": nodes})
    highs.cbMipInterrupt.unsubscribe(listen)
    return was_stopped


def _without_constants(model: Any) -> Any:
    """Restate constant constraints with a fixed variable, as the file formats cannot hold them."""
    one, stated = cp.boolvar(), model.copy()
    linear = cp.SolverLookup.get("highs").transform(model.constraints)
    stated.constraints = [one == 1, *(c if _can_hold(c) else one == 0 for c in linear)]
    return stated


def _portable_lp(text: str) -> str:
    """Reword an LP file of HiGHS for other solvers.

    CBC takes its short headings for variables, and so solves only the relaxation. GLPK refuses the
    section for semi-continuous variables, which is always empty here, and an objective that is
    empty or ends in a constant. So those get a term in c0, the variable that is fixed to 1.
    """
    for theirs, portable in {"bin": "binary", "gen": "general", " obj: ": " obj: 0 c0"}.items():
        text = text.replace(f"\n{theirs}\n", f"\n{portable}\n")
    text = re.sub(r"( [+-][\d.e+]+)\nst\n", r"\1 c0\nst\n", text)
    return text.replace("\nsemi\n", "\n")


def _can_hold(linear: Any) -> bool:
    if not isinstance(linear, Comparison):
        return bool(linear.value())
    (least, most), bound = get_bounds(linear.args[0]), linear.args[1]
    return bool((linear.name == ">=" or least <= bound) and (linear.name == "<=" or bound <= most))


def _counters(name: str, native: Any) -> Stats:
    if name == "highs":
        info = native.getInfo()
        return {
            "nodes": max(0, info.mip_node_count),
            "pivots": max(0, info.simplex_iteration_count),
        }
    if name == "exact":
        stats = dict(native.getStats())
        return {key: int(stats[key]) for key in ("conflicts", "decisions", "propagations")}
    return {}
