"""A 0-1 variable for each move, on a MIP solver that has an engine of its own here."""

from dataclasses import dataclass
from typing import ClassVar

import ortools
from ortools.linear_solver.linear_solver_pb2 import MPModelProto
from ortools.linear_solver.pywraplp import Solver

from rps_cp.engines.base import Counters, Engine, Exhausted, Found, Option
from rps_cp.lattice.hands import members
from rps_cp.lattice.scores import GOAL, START, Lattice


@dataclass
class Mip(Engine):
    problem: MPModelProto
    hands: list[int]  # for each variable, the hand that it plays

    name = "MIP"
    options: ClassVar = {
        "solver": Option("SCIP", ("SCIP", "CBC"), help="Which MIP solver searches.")
    }

    @classmethod
    def version(cls, options):
        return f"{options['solver']} of ortools {ortools.__version__}"

    def size(self):
        return {"variables": len(self.hands), "constraints": len(self.problem.constraint)}

    def solve(self, options, settings):
        solver = Solver.CreateSolver(options["solver"])
        solver.LoadModelFromProto(self.problem)
        while (status := solver.Solve()) == Solver.OPTIMAL:
            true = [x for x in solver.variables() if x.solution_value() > 0.5]
            yield Counters({"nodes": solver.nodes()})
            yield Found([self.hands[x.index()] for x in true])
            solver.Add(solver.Sum(true) <= len(true) - 1)  # rule this play out
        if status != Solver.INFEASIBLE:
            raise RuntimeError(f"the solver ended with status {status}")
        yield Exhausted()


def build(instance):
    lattice, model = Lattice(instance), Solver.CreateSolver("SCIP")
    moves = {(e, hand): model.BoolVar("") for e in lattice.edges for hand in members(e.demand)}

    # The moves form a path from the start to the goal.
    taken = [model.Sum(moves[e, hand] for hand in members(e.demand)) for e in lattice.edges]
    for node, (entering, leaving) in lattice.incidence(taken).items():
        model.Add(model.Sum(leaving) - model.Sum(entering) == (node == START) - (node == GOAL))

    # No hand is played twice.
    for hand in instance.hands:
        model.Add(model.Sum(x for (_, h), x in moves.items() if h == hand) <= 1)

    model.ExportModelToProto(problem := MPModelProto())
    return Mip(problem, [hand for _, hand in moves])
