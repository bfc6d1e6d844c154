"""Decide on small instances which groups of a model are needed, and which are redundant.

Leaving a group out can only add solutions. If one of those is not a winning play, the group is
needed. So it is enough to list the new solutions, and to look for their plays among those of dfs.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING

from rps_cp.errors import StrategyError
from rps_cp.game.instance import Instance, Play
from rps_cp.lab.bench.loop import DEFAULT_MEGABYTES
from rps_cp.lab.families.catalogue import generate
from rps_cp.process.pool import WorkerPool
from rps_cp.process.termination import Termination
from rps_cp.search import dfs
from rps_cp.strategies.model import Model

if TYPE_CHECKING:  # these import the solvers, which only the worker needs
    from rps_cp.engines.cpsat import CpSat
    from rps_cp.engines.sat import Cnf
    from rps_cp.inspection.relaxations import ValueReader

Names = tuple[str, ...]

WRONG_PLAY = "a wrong play"
_PLAYS_FAILS = "`plays` fails"
_DOES_NOT_END = "listing the plays does not end"
MORE_PLAYS = "more winning plays"  # as without symmetry breaking; this changes no answer
_FAULTS = WRONG_PLAY, _PLAYS_FAILS, _DOES_NOT_END

# Families, with K and N. The last two are above the judge's sizes, where a model may state more.
_SHAPES = [
    *(("random", wins, hands) for wins, hands in ((1, 2), (2, 2), (2, 3), (3, 4), (3, 5), (4, 5))),
    *(("sparse:density=2", wins, hands) for wins, hands in ((2, 4), (3, 5), (3, 6))),
    ("ring", 3, 5),
    ("ring", 4, 6),
    ("upsets", 4, 5),
    ("sparse:density=2", 3, 10),
    ("ring", 7, 8),
]
_EACH_ANSWER, _SEEDS = 2, 40
_MOST_PLAYS, _MOST_SOLUTIONS = 8, 20
_SECONDS = 10  # for one small instance


def small_instances() -> list[Instance]:
    """Return instances with no winning play or few, on which a missing rule shows soonest."""
    instances = []
    for shape in _SHAPES:
        answers = Counter[bool]()
        for seed in range(_SEEDS):
            instance = generate(*shape, seed)
            plays = len(list(islice(dfs.plays(instance), _MOST_PLAYS + 1)))
            if plays <= _MOST_PLAYS and answers[plays > 0] < _EACH_ANSWER:
                answers[plays > 0] += 1
                instances.append(instance)
    return instances


class Roles:
    """What is known so far about some groups of a model.

    Attributes:
        differences: For a group, what has been seen to happen without it.
        tested_on: For a group, the number of small instances on which it was left out.
    """

    def __init__(self, model: Model, groups: Sequence[str], pool: WorkerPool) -> None:
        self._model, self._groups, self._pool = model, groups, pool
        self._covers: list[Names] = []
        self.differences: dict[str, str] = {}
        self.tested_on = Counter[str]()

    @property
    def redundant(self) -> list[str]:
        """The groups without which nothing has gone wrong."""
        return [group for group in self._groups if self.differences.get(group) not in _FAULTS]

    @property
    def covers(self) -> list[Names]:
        """The sets of groups that cover for each other: any one of them can go, but not all."""
        return [cover for cover in self._covers if set(cover) <= set(self.redundant)]

    def test_on(self, instance: Instance) -> None:
        """Leave out each group that still seems redundant, and then all of them together."""
        redundant, together = self.redundant, self._together()
        found = self._try(instance, [*((group,) for group in redundant), together])
        for group in redundant:
            self.tested_on[group] += (group,) in found
            if difference := found.get((group,)):
                self.differences[group] = difference
        if found.get(together) in _FAULTS and self._fails(instance, cover := self._together()):
            for group in cover:
                if self._fails(instance, fewer := tuple(each for each in cover if each != group)):
                    cover = fewer
            self._covers.append(cover)

    def _together(self) -> Names:
        """Return groups that can all go, as far as is known: one of each cover stays."""
        kept = {cover[0] for cover in self.covers}
        return tuple(group for group in self.redundant if group not in kept)

    def _fails(self, instance: Instance, names: Names) -> bool:
        return self._try(instance, [names]).get(names) in _FAULTS

    def _try(self, instance: Instance, trials: Sequence[Names]) -> dict[Names, str]:
        found: dict[Names, str] = {}
        for message in self._pool.run(
            _differences,
            self._model,
            instance,
            trials,
            imports=[*self._model.preloads(), __name__],
            seconds=_SECONDS,
            megabytes=DEFAULT_MEGABYTES,
            clock="cpu",
        ):
            if not isinstance(message, Termination):
                found.update([message])
        return found


def _differences(
    model: Model, instance: Instance, trials: Sequence[Names]
) -> Iterator[tuple[Names, str]]:
    """Yield each trial that leaves something out here, with the difference that it makes, or "".

    This is a job for a worker. `plays` may loop on a solution that breaks a rule, so each trial is
    first announced with the finding that holds if the job is killed.
    """
    from rps_cp.inspection.relaxations import relaxed_solutions

    code, winning = model.load(), set(dfs.plays(instance))
    try:
        grouped = model.grouped(code, instance)
        engine = grouped.without(model.left_out(code))
        known = list(islice(relaxed_solutions(engine, ()), _MOST_SOLUTIONS))
    except Exception:  # the model may be meant for other instances; then this one tests nothing
        return
    plays, fault = _plays_in(known, engine, winning)
    if fault:
        raise StrategyError(f"{model.label} is wrong as it stands ({fault}); see rps-cp stress")
    for names in trials:
        if present := [name for name in names if name in grouped.names]:
            yield names, _DOES_NOT_END
            reduced = grouped.without([*model.left_out(code), *present])
            new = islice(relaxed_solutions(reduced, (), known), _MOST_SOLUTIONS)
            new_plays, fault = _plays_in(new, reduced, winning)
            has_more = len(known) < _MOST_SOLUTIONS and not new_plays <= plays
            yield names, fault or (MORE_PLAYS if has_more else "")


def _plays_in(
    solutions: "Iterable[ValueReader]", engine: "CpSat | Cnf", winning: set[Play]
) -> tuple[set[Play], str]:
    """Return the plays of these solutions up to the first fault, and that fault or ""."""
    plays: set[Play] = set()
    with suppress(TimeoutError):  # a search that gives up has found no difference
        for value in solutions:
            try:
                own = set(map(tuple, islice(engine.plays(value), _MOST_SOLUTIONS)))
            except Exception:  # `plays` was not written for solutions that break a rule
                own = set()
            if not own or not own <= winning:
                return plays, WRONG_PLAY if own else _PLAYS_FAILS
            plays |= own
    return plays, ""
