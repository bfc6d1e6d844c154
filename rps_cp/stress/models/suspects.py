"""Name the lines of a model that exclude a winning play.

Each line is left out in turn, and the referee judges the solutions that this lets in. Without a
line that is too tight, they are mostly winning plays. Without a line that states a rule, they are
mostly not.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from rps_cp.game.instance import Instance
from rps_cp.game.referee import replay
from rps_cp.inspection.option import NoGroupsError
from rps_cp.process.pool import WorkerPool
from rps_cp.strategies.base import Strategy
from rps_cp.strategies.model import Model
from rps_cp.stress.findings import SuspectLine

if TYPE_CHECKING:  # these import the solvers, which only the worker needs
    from rps_cp.engines.cpsat import CpSat
    from rps_cp.engines.sat import Cnf
    from rps_cp.inspection.relaxations import ValueReader
    from rps_cp.inspection.stacks import Part, Stack

CallChain = tuple[tuple[str, int], ...]
"""The lines of the model that were running, as file and number, from the innermost outwards."""

RestrictionsByChain = dict[CallChain, list["Part"]]
"""The constraints, the assumptions and the domains that each chain has stated."""

_GENERATED = "__create_fn__"  # by `dataclasses`, whose constructors have no line to show
_MOST_SHOWN = 3
_FEW_SOLUTIONS, _MANY_SOLUTIONS, _MOST_KNOWN = 20, 200, 2000
_SECONDS = 120

_NOT_AVAILABLE = "Naming the line is not available here: it needs a CpSat or a Cnf model."
_UNFINISHED = "The search for the faulty line did not finish."
_MISSING_VARIABLE = (
    "No constraint is to blame: even with none at all, no solution gives the missing play. "
    "A variable or a value is missing, or `plays` misreads the solution."
)
_NO_SINGLE_LINE = (
    "No line was found that alone excludes the play. "
    "A variable may be missing, or several lines may each exclude it."
)
_ONLY_RULES = (
    "Most of those solutions are not winning plays. So either such a line states a rule wrongly, "
    "or it is right and a variable is missing."
)


class Blame(NamedTuple):
    """The suspect lines, the likeliest first, and a sentence on what they leave open."""

    suspects: Sequence[SuspectLine] = ()
    note: str = ""


def find_suspects(
    strategy: Strategy, instance: Instance, all_plays: bool, pool: WorkerPool
) -> Blame:
    """Find the lines behind a false NO on this instance or, with `all_plays`, a missed play."""
    if not isinstance(strategy, Model):
        return Blame(note=_NOT_AVAILABLE)
    job = _search, strategy, instance, all_plays
    blame, _ = pool.last_value(*job, imports=strategy.preloads(), seconds=_SECONDS)
    if not blame:
        return Blame(note=_UNFINISHED)
    suspects = [
        each._replace(
            text=strategy.line_text(each.path, each.number),
            caller_texts=tuple(strategy.line_text(*caller) for caller in each.callers),
        )
        for each in blame.suspects
    ]
    return blame._replace(suspects=suspects)


def _search(model: Model, instance: Instance, all_plays: bool) -> Iterator[Blame]:
    """This is a job for a worker, and so a generator. It yields one value, unless it fails."""
    with suppress(Exception):  # whatever the model does here, the counterexample still stands
        code = model.load()
        try:
            grouped = model.grouped(code, instance, all_plays, every_line=True)
        except NoGroupsError:
            yield Blame(note=_NOT_AVAILABLE)
            return
        by_chain: RestrictionsByChain = {}
        for stack, parts in grouped.added.items():
            restrictions = [p for p in parts if p.kind not in ("variables", "decision_strategies")]
            if restrictions and (chain := _call_chain(stack)):
                by_chain.setdefault(chain, []).extend(restrictions)
        left_out = grouped.stated_by(model.left_out(code))
        yield _LineSearch(grouped.engine, left_out, instance, all_plays).blame(by_chain)


def _call_chain(stack: "Stack") -> CallChain:
    from rps_cp.inspection.groups import COMPREHENSIONS
    from rps_cp.inspection.stacks import DEMAND_TREE

    chain, is_in_comprehension = [], False
    for function, line in reversed(stack):
        code = function.code
        is_written = code.co_name != DEMAND_TREE and not code.co_qualname.startswith(_GENERATED)
        # A comprehension may run as a function, but the line that holds it is not its caller.
        if is_written and not is_in_comprehension:
            chain.append((code.co_filename, line))
        is_in_comprehension = code.co_name in (*COMPREHENSIONS, "<genexpr>")
    return tuple(chain)


class _Sample(NamedTuple):
    """What a model gains when some restrictions are left out."""

    solutions: int
    winning: int
    is_complete: bool  # there are no further new solutions


class _LineSearch:
    """The search on one built model. `known` are the solutions that it has as it stands.

    `left_out` is what the option `without` takes away.
    """

    def __init__(
        self,
        engine: "CpSat | Cnf",
        left_out: "list[Part]",
        instance: Instance,
        all_plays: bool,
    ) -> None:
        from rps_cp.inspection.relaxations import relaxed_solutions

        self.engine, self.left_out, self.instance = engine, left_out, instance
        solutions = relaxed_solutions(engine, left_out)
        self.known = list(islice(solutions, _MOST_KNOWN if all_plays else 0))
        self.known_plays = {tuple(play) for value in self.known for play in engine.plays(value)}

    def blame(self, by_chain: RestrictionsByChain) -> Blame:
        """Try single lines, then whole calls, and then the same with larger samples."""
        everything = [each for added in by_chain.values() for each in added]
        constraints = [each for each in everything if each.kind != "domains"]
        for most in (_FEW_SOLUTIONS, _MANY_SOLUTIONS):
            for candidates in (_single_lines(by_chain), _whole_calls(by_chain)):
                if suspects := self._ranked(candidates, most):
                    is_clear = 2 * suspects[0].winning >= suspects[0].solutions
                    return Blame(suspects[:_MOST_SHOWN], "" if is_clear else _ONLY_RULES)
            unconstrained = self._sample(constraints, _MANY_SOLUTIONS)
            if unconstrained.is_complete and not unconstrained.winning:
                return Blame(note=_MISSING_VARIABLE)
        return Blame(note=_NO_SINGLE_LINE)

    def _ranked(self, candidates: RestrictionsByChain, most: int) -> list[SuspectLine]:
        """Rank by the share of winning plays, and then put the line that states less first."""
        found = []
        for ((path, number), *callers), dropped in candidates.items():
            solutions, winning, _ = self._sample(dropped, most)
            if winning:
                suspect = SuspectLine(path, number, "", tuple(callers), solutions, winning)
                size = sum(len(part.positions) for part in dropped)
                found.append((-winning / solutions, size, suspect))
        best_by_line: dict[tuple[str, int], SuspectLine] = {}
        for *_, suspect in sorted(found):
            best_by_line.setdefault((suspect.path, suspect.number), suspect)
        return list(best_by_line.values())

    def _sample(self, dropped: "Sequence[Part]", most: int) -> _Sample:
        from rps_cp.inspection.relaxations import relaxed_solutions

        verdicts, is_complete = [], False
        with suppress(TimeoutError):
            solutions = relaxed_solutions(self.engine, [*self.left_out, *dropped], self.known)
            for value in islice(solutions, most):
                verdicts.append(self._gives_missing_play(value))
            is_complete = len(verdicts) < most
        return _Sample(len(verdicts), sum(verdicts), is_complete)

    def _gives_missing_play(self, value: "ValueReader") -> bool:
        try:
            plays = map(tuple, self.engine.plays(value))
            play = next(play for play in plays if play not in self.known_plays)
            return replay(self.instance, play).won
        except Exception:  # `plays` was not written for solutions that break a rule
            return False


def _single_lines(by_chain: RestrictionsByChain) -> RestrictionsByChain:
    """Return each line once for each chain of callers and, if it has several, for all at once."""
    by_line: RestrictionsByChain = defaultdict(list)
    for chain, added in by_chain.items():
        by_line[chain[:1]] += added
    shared = {line: added for line, added in by_line.items() if added not in by_chain.values()}
    return by_chain | shared


def _whole_calls(by_chain: RestrictionsByChain) -> RestrictionsByChain:
    """Return each line that calls a function of the model, with that call's constraints."""
    by_call: RestrictionsByChain = defaultdict(list)
    for chain, added in by_chain.items():
        for depth in range(1, len(chain)):
            by_call[chain[depth:]] += [each for each in added if each.kind != "domains"]
    return by_call
