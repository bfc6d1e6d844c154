"""The reason for a NO, and its JSON. docs/reference.md describes the format.

A reason is a list of cases. Each case fixes how Jiwoo's first games end, and gives one argument
why he cannot win from there. `explain/` finds reasons, and `proofs/reasons.py` checks them.
"""

from collections.abc import Mapping
from enum import StrEnum
from typing import Any, NamedTuple, Self

from rps_cp.arguments import require_int, require_ints
from rps_cp.errors import InputError
from rps_cp.game.instance import MAX_WINS
from rps_cp.proofs.certificate_format import Certificate, parse_certificate

WON, LOST = "W", "L"


class Argument(StrEnum):
    """What a case claims. The words in backticks are the fields of the `Case`."""

    # No winning path begins in this way.
    RIVAL_WINS = "rival wins"
    # Every winning path takes `needed` more games, and he has fewer hands left.
    OUT_OF_HANDS = "out of hands"
    # Each of his `turns` so far needs one of `hands`, and there are more turns than hands.
    CLASH = "clash"
    # The same, once the `needed` such games that lie ahead on every winning path are added.
    COUNTING = "counting"
    # The reason's certificate refutes every path.
    CERTIFICATE = "certificate"
    # Nothing is claimed, so the reason is partial.
    OPEN = "open"


class Case(NamedTuple):
    """All paths that begin with `outcomes`, such as "WWL", and the argument that refutes them."""

    outcomes: str
    argument: Argument
    hands: tuple[int, ...] = ()
    turns: tuple[int, ...] = ()  # counted from 1
    needed: int = 0


class NearestMiss(NamedTuple):
    """Jiwoo's hands in a lost match with as many wins as were found. `is_best`: none has more."""

    hands: tuple[int, ...]
    wins: int
    is_best: bool


class Reason(NamedTuple):
    """Why Jiwoo cannot win. The nearest miss is only an illustration."""

    cases: tuple[Case, ...]
    nearest_miss: NearestMiss | None
    certificate: Certificate | None = None

    @classmethod
    def certified(cls, certificate: Certificate, nearest_miss: NearestMiss | None = None) -> Self:
        """Return the reason whose only case rests on this certificate."""
        return cls((Case("", Argument.CERTIFICATE),), nearest_miss, certificate)

    def as_dict(self) -> dict[str, Any]:
        """Return the `reason` that `--explain --json` prints."""
        data = {
            "complete": all(case.argument is not Argument.OPEN for case in self.cases),
            "cases": [case._asdict() for case in self.cases],
            "nearest_miss": self.nearest_miss._asdict() if self.nearest_miss else None,
        }
        return data | {"certificate": self.certificate.as_dict()} if self.certificate else data

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        """Read back what `as_dict` gave. This checks types, and leaves values to the checker."""
        if not isinstance(cases := data.get("cases"), list | tuple):
            raise InputError('the reason lacks its list of "cases"')
        miss, certificate = data.get("nearest_miss"), data.get("certificate")
        return cls(
            tuple(_parse_case(case, f"case {number}") for number, case in enumerate(cases, 1)),
            None if miss is None else _parse_nearest_miss(miss),
            None if certificate is None else parse_certificate(certificate),
        )


def _parse_case(data: object, name: str) -> Case:
    outcomes, argument, hands, turns, needed = _values(data, Case._fields, name)
    if not isinstance(outcomes, str) or len(outcomes) >= 2 * MAX_WINS or outcomes.strip(WON + LOST):
        raise InputError(f"the outcomes of {name} must be at most {2 * MAX_WINS - 1} of W and L")
    if not isinstance(argument, str) or argument not in list(Argument):
        raise InputError(f"the argument of {name} must be one of: {', '.join(Argument)}")
    return Case(
        outcomes,
        Argument(argument),
        require_ints(hands, f"the hands of {name}"),
        require_ints(turns, f"the turns of {name}"),
        require_int(needed, f'"needed" of {name}'),
    )


def _parse_nearest_miss(data: object) -> NearestMiss:
    name = "the nearest miss"
    hands, wins, is_best = _values(data, NearestMiss._fields, name)
    return NearestMiss(require_ints(hands, name), require_int(wins, '"wins"'), is_best)


def _values(data: object, keys: tuple[str, ...], name: str) -> list[Any]:
    if not isinstance(data, Mapping) or not data.keys() >= set(keys):
        raise InputError(f"{name} must have the keys {', '.join(keys)}")
    return [data[key] for key in keys]
