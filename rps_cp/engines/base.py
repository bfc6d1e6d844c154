"""What every engine offers, so that a model file only has to state the problem."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, ClassVar, NamedTuple

from rps_cp.engines.options import Option, Value
from rps_cp.errors import StrategyError, TooLargeError
from rps_cp.game.instance import Play
from rps_cp.lattice.scores import Lattice
from rps_cp.result import Stats

PlayReader = Callable[[Callable[[Any], Any]], Iterable[Iterable[int]]]
"""Given a function from variable to value, the plays that this solution stands for."""


class Request(NamedTuple):
    """How to solve. The engine writes its counters into `stats`."""

    options: Mapping[str, Value]
    stats: Stats
    all_plays: bool = False
    log: bool = False
    seed: int = 0
    proof: str | None = None


class Model(ABC):
    """A stated problem, ready for its engine.

    A model on the `lattice` hands it over, so that an answer due to trimming is marked as such.
    """

    lattice: Lattice | None = None

    engine: ClassVar[str]
    options: ClassVar[Mapping[str, Option]] = {}
    other_options: ClassVar[str] = ""
    writes_proofs: ClassVar[bool] = False

    @classmethod
    def passed_through(cls) -> Mapping[str, Option]:
        """The options that `other_options` describes, too many to list."""
        return {}

    @classmethod  # noqa: B027
    def check_options(cls, options: Mapping[str, Value]) -> None:
        """Raise StrategyError for values that are well spelled, but that the engine refuses."""

    def size(self) -> Stats:
        """The numbers of variables and constraints."""
        return {}

    @abstractmethod
    def solve(self, request: Request) -> Iterator[Play]:
        """Yield each play once. Ending without one means NO, so any doubt must raise."""

    def export(self, comment: str) -> str:
        """The model in its engine's own file format."""
        raise StrategyError(f"{self.engine} has no file format; cnf and the CP-SAT models do")


def refuse_above(most: int, estimate: int, of: str) -> None:
    """For the first line of `build`: decline a model that would not fit in a few gigabytes."""
    if estimate > most:
        raise TooLargeError(f"it would need about {estimate:,} {of}, and stops at {most:,}")


def read_plays(plays: PlayReader, solutions: Iterable[Callable[[Any], Any]]) -> Iterator[Play]:
    """Each play once, though several solutions may stand for it."""
    seen = set()
    for value in solutions:
        found, play = plays(value), None
        for hands in found if isinstance(found, Iterable) else ():
            if not isinstance(hands, Iterable):
                break
            if (play := tuple(hands)) not in seen:
                seen.add(play)
                yield play
        if play is None:  # to go on would turn a solution into a NO
            code = getattr(plays, "__code__", None)
            place = f"{code.co_filename}: line {code.co_firstlineno}: " if code else ""
            raise StrategyError(f"{place}for a solution, plays must yield a list of hands")
