"""The result of running one strategy on one instance."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import Any, NamedTuple, Self

from rps_cp.errors import VerdictIsNotBoolError

Stats = dict[str, int | float]

LARGEST_NUMBER = 1e100
"""The largest counter or limit that a result may hold. It leaves room to add and to plot them."""

_NOT_IN_JSON = ("proof", "is_from_cp_sat", "files_read")


class Verdict(StrEnum):
    """The answer to "can Jiwoo take the match?": YES, NO, or UNKNOWN after a limit or a failure.

    Compare a verdict with one of the three. Using it as a bool raises a TypeError, so that
    UNKNOWN cannot pass for an answer.

    Example:
        >>> Verdict.YES == "yes", Verdict.YES.digit
        (True, '1')
    """

    YES = "yes"
    NO = "no"
    UNKNOWN = "unknown"

    @property
    def digit(self) -> str:
        """The verdict as the judge writes it, "1" or "0". UNKNOWN has no digit."""
        return {"yes": "1", "no": "0"}[self]

    def __bool__(self) -> bool:
        raise VerdictIsNotBoolError(
            "a verdict has three values: compare it with Verdict.YES or Verdict.NO"
        )


class Cause(StrEnum):
    """The reason why a verdict is unknown.

    TIME, MEMORY and TOO_LARGE are limits. CRASH, BAD_OUTPUT and WRONG_PLAY are failures of the
    strategy. KILLED means a kill from outside or a failing machine, and says nothing about it.

    Example:
        >>> Cause.TIME.is_limit, Cause.CRASH.is_limit
        (True, False)
    """

    TIME = "time"
    MEMORY = "memory"
    TOO_LARGE = "too large"
    CRASH = "crash"
    BAD_OUTPUT = "bad output"
    WRONG_PLAY = "wrong play"
    KILLED = "killed"

    @property
    def is_limit(self) -> bool:
        """Whether the strategy was stopped by a limit, rather than having failed."""
        return self in (Cause.TIME, Cause.MEMORY, Cause.TOO_LARGE)


class CertificateText(str):
    """The text of a proof that is a certificate. Any other is a solver's own, such as DRAT."""


class Result(NamedTuple):
    """What `solve` returns. Read its fields by name, as more may be added.

    Attributes:
        strategy: The strategy as it was given, with its options.
        verdict: YES, NO or UNKNOWN.
        hands: For a YES, the winning play, which the referee has replayed. A program gives none.
        cause: For an unknown verdict, the kind of limit or failure. Otherwise None.
        detail: For an unknown verdict, a sentence on what happened.
        engine: The name of the solver that ran.
        build_seconds: The wall time for stating the model, without imports.
        solve_seconds: The wall time for solving it.
        peak_memory_mb: The peak memory, if the run had a process of its own.
        stats: The size of the model and the solver's latest counters.
        cpu_seconds: The processor time, if the run had a process of its own.
        proof: The text of the proof of a NO, if one was asked for.
        is_from_cp_sat: Whether CP-SAT was the solver, under whatever name.
        files_read: In a benchmark, the path of each file of the user's that the run read.
    """

    strategy: str
    verdict: Verdict = Verdict.UNKNOWN
    hands: tuple[int, ...] | None = None
    cause: Cause | None = None
    detail: str = ""
    engine: str = ""
    build_seconds: float = 0.0
    solve_seconds: float = 0.0
    peak_memory_mb: float | None = None
    stats: Mapping[str, int | float] = {}
    cpu_seconds: float | None = None
    proof: str | None = None
    is_from_cp_sat: bool = False
    files_read: Sequence[str] = ()

    @property
    def seconds(self) -> float:
        """The wall time for building and solving together."""
        return self.build_seconds + self.solve_seconds

    @property
    def why_unknown(self) -> str:
        """One line that names the strategy, and says why its verdict is unknown."""
        return f"{self.strategy}: {self.cause}: {self.detail}"

    def as_dict(self) -> dict[str, Any]:
        """Return the object that `--json` prints: every field but the last three."""
        return {key: value for key, value in self._asdict().items() if key not in _NOT_IN_JSON}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        """Read back what `as_dict` gave, after a trip through JSON. Other keys are ignored."""
        fields = {name: data[name] for name in cls._fields if name in data}
        fields["verdict"] = Verdict(data["verdict"])
        fields["cause"] = Cause(data["cause"]) if data["cause"] else None
        fields["hands"] = None if data["hands"] is None else tuple(data["hands"])
        return cls(**fields)
