"""Why Jiwoo cannot win: cases that cover every line of play, each closed by an argument."""

from collections.abc import Mapping
from enum import StrEnum
from typing import Any, NamedTuple, Self

WON, LOST = "W", "L"


class Argument(StrEnum):
    """A *way* is a line of wins and losses that brings Jiwoo to K first, whatever hands it takes,
    but never by beating a hand that nothing beats."""

    RIVAL_WINS = "rival wins"  # there is no way on
    OUT_OF_HANDS = "out of hands"  # every way on takes `needed` games, more than he has hands left
    CLASH = "clash"  # his `turns` so far all need one of `hands`, and outnumber them
    COUNTING = "counting"  # the same, with `needed` more on every way on of at most N games in all
    OPEN = "open"  # not settled; the reason is partial


class Case(NamedTuple):
    """All lines on which Jiwoo's first games end as in `outcomes`, such as "WWL"."""

    outcomes: str
    argument: Argument
    hands: tuple[int, ...] = ()
    turns: tuple[int, ...] = ()  # his own games, from 1
    needed: int = 0


class Miss(NamedTuple):
    """A play with the most wins that he can get; if not `is_best`, the most that were found."""

    hands: tuple[int, ...]
    wins: int
    is_best: bool


class Reason(NamedTuple):
    cases: tuple[Case, ...]
    nearest_miss: Miss | None

    @property
    def is_complete(self) -> bool:
        return all(case.argument is not Argument.OPEN for case in self.cases)

    def as_dict(self) -> dict[str, Any]:
        """The `reason` that `--json` prints."""
        return {
            "complete": self.is_complete,
            "cases": [case._asdict() for case in self.cases],
            "nearest_miss": self.nearest_miss and self.nearest_miss._asdict(),
        }

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        cases = tuple(
            Case(
                c["outcomes"], Argument(c["argument"]), (*c["hands"],), (*c["turns"],), c["needed"]
            )
            for c in data["cases"]
        )
        miss = data["nearest_miss"]
        return cls(cases, miss and Miss(tuple(miss["hands"]), miss["wins"], miss["is_best"]))
