"""A formula in conjunctive normal form."""

import reprlib
from collections.abc import Iterable, Sequence
from itertools import combinations
from numbers import Integral

from pysat.card import CardEnc, EncType

from rps_cp.engines.interrupts import without_pysat_signal_handler
from rps_cp.errors import StrategyError

Clause = Sequence[int]

_FEW = 8
# PySAT also has "native", which adds no clause: it leaves the constraint to special solvers.
_FOR_ANY_BOUND = (
    "seqcounter",
    "sortnetwrk",
    "cardnetwrk",
    "totalizer",
    "mtotalizer",
    "kmtotalizer",
)
_FOR_AT_MOST_ONE = ("pairwise", "bitwise", "ladder")


class Formula:
    """Clauses over named variables, for the engine `Cnf`. It starts empty.

    A literal is a variable's number, which is negative if the variable is negated. As in PySAT's
    `CNF`, `variable_count` follows the highest one that was added. So clauses from PySAT's encoders
    can be added as they come, with `top_id=formula.variable_count`.
    """

    def __init__(self) -> None:
        self.clauses: list[Clause] = []
        self.names: dict[int, str] = {}
        self.variable_count = 0

    def variable(self, name: str) -> int:
        """Return the number of a new variable. The export lists it under `name`."""
        self.variable_count += 1
        self.names[self.variable_count] = name
        return self.variable_count

    def add(self, *literals: int) -> None:
        """Add the clause that at least one of the `literals` is true."""
        self.clauses.append(self._counted(literals))

    def any_of(self, literals: Iterable[int], name: str) -> int:
        """Return a new variable called `name`, which is true exactly if one of `literals` is."""
        cases = self._counted(tuple(literals))
        self._define(variable := self.variable(name), cases)
        return variable

    def define(self, literal: int, cases: Iterable[int]) -> None:
        """Add clauses that make `literal` true exactly if one of the literals in `cases` is."""
        literal, *listed = self._counted((literal, *cases))
        self._define(literal, listed)

    def at_most(self, bound: int, literals: Iterable[int], encoding: str | None = None) -> None:
        """Add clauses that make at most `bound` of the `literals` true.

        Args:
            bound: The most that may be true.
            literals: The literals to count.
            encoding: The name of one of PySAT's cardinality encodings, such as "totalizer". The
                default is a sequential counter, or pairs for at most one of a few literals.

        Raises:
            StrategyError: The encoding cannot state this constraint as clauses.
        """
        listed = self._counted(tuple(literals))
        usable = _FOR_ANY_BOUND + (() if 1 < bound < len(listed) - 1 else _FOR_AT_MOST_ONE)
        if encoding and encoding not in usable:
            raise StrategyError(
                f"the encoding {encoding!r} gives no clauses for at most {bound} of {len(listed)}; "
                f"use one of {', '.join(usable)}"
            )
        if bound < 0:
            self.add()
        elif bound == 1 and encoding is None and len(listed) <= _FEW:
            self.clauses += combinations([-literal for literal in listed], 2)
        elif bound < len(listed):
            kind = getattr(EncType, encoding or "seqcounter")
            with without_pysat_signal_handler():
                encoded = CardEnc.atmost(listed, bound, top_id=self.variable_count, encoding=kind)
            self.clauses += map(tuple, encoded.clauses)
            self.variable_count = max(self.variable_count, encoded.nv)

    def exactly(self, count: int, literals: Iterable[int], encoding: str | None = None) -> None:
        """Add clauses that make exactly `count` of the `literals` true, by `at_most` both ways."""
        listed = self._counted(tuple(literals))
        self.at_most(count, listed, encoding)
        self.at_most(len(listed) - count, (-literal for literal in listed), encoding)

    def tally(self, before: Sequence[int], literal: int, most: int) -> list[int]:
        """Add one step of a sequential counter, and forbid its count to pass `most`.

        A count is a list of variables, of which the one at index j says that it is above j.

        Returns:
            The count that is `before`, plus one if `literal` is true.
        """
        literal, *before = self._counted((literal, *before))
        first = self.variable_count + 1
        after = list(range(first, first + min(len(before) + 1, most)))
        self.variable_count += len(after)
        add = self.clauses.append
        for j in range(len(before) + 1):
            was_above, is_above = before[j : j + 1], after[j : j + 1]
            was_below = [-before[j - 1]] if j else []
            add((-literal, *was_below, *is_above))
            if was_above:
                add((-before[j], *is_above))
            if is_above:
                add((-after[j], *was_above, literal))
            if is_above and was_below:
                add((-after[j], before[j - 1]))
        return after

    def _define(self, literal: int, cases: Sequence[int]) -> None:
        self.clauses.append((-literal, *cases))
        self.clauses += [(-case, literal) for case in cases]

    def _counted(self, literals: tuple[int, ...]) -> tuple[int, ...]:
        """Return the literals as plain integers, and raise `variable_count` to the highest."""
        count = self.variable_count
        for literal in literals:
            if type(literal) is not int or not literal:
                return self._counted(tuple(map(_as_literal, literals)))
            if literal > count or -literal > count:
                count = self.variable_count = abs(literal)
        return literals


def _as_literal(value: object) -> int:
    """NumPy's integers will do. True will not, as it would stand for the first variable."""
    if isinstance(value, Integral) and not isinstance(value, bool) and value:
        return int(value)
    hint = "; write add(*clause), not add(clause)" if isinstance(value, list | tuple) else ""
    raise ValueError(f"a literal is an integer other than 0, not {reprlib.repr(value)}{hint}")


def dimacs(variable_count: int, clauses: Sequence[Clause]) -> str:
    """Return the header and the clauses in the DIMACS format, which SAT solvers read."""
    lines = (" ".join(map(str, [*clause, "0\n"])) for clause in clauses)
    return f"p cnf {variable_count} {len(clauses)}\n{''.join(lines)}"
