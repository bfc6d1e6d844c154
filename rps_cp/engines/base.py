"""The base class of all engines, and the names that an engine or a model of your own needs."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sized
from concurrent.futures import Future, wait
from contextlib import contextmanager
from operator import index
from threading import Thread
from typing import Any, ClassVar, TypeVar

from rps_cp.errors import StoppedError, TooLargeError
from rps_cp.events import Built, Counters, Event, Exhausted, Found, Settings
from rps_cp.game.instance import Play
from rps_cp.options.labels import DropsPlays, Option, Value
from rps_cp.process.clock import Deadline
from rps_cp.result import LARGEST_NUMBER, Cause, Stats

__all__ = [
    "Built",
    "Counters",
    "Deadline",
    "DropsPlays",
    "Engine",
    "Exhausted",
    "Found",
    "Option",
    "refuse_above",
]

T = TypeVar("T")

Options = Mapping[str, Value]

PRESET = "preset"  # the option that selects one of an engine's `presets`

PlayReader = Callable[[Callable[[Any], Any]], Iterable[Iterable[int]]]
"""Takes a function from variable to value, and yields the plays that this solution stands for."""


class Engine(ABC):
    """A solver, together with the problem that a model's `build` has stated for it.

    A subclass must define `solve`. Everything else has a default.

    Attributes:
        lattice: The `Grid` or `Lattice` that the model was built on, if any. A NO is then marked
            if pruning had already left that graph empty.
        is_settled: Whether `build` has ruled out every path in another way, which is marked too.
        name: The result's `engine`. By default it is the name of the class.
        options: For each option's name, an `Option`.
        other_options: A few words on the options of `passed_through`.
        presets: For each other value of the option `preset`, the defaults that it changes.
        endings: The file endings that `export` can write, the usual one first.
        lists_plays: Whether `solve` can go on after its first play. If not, `--all` is refused.
        writes_proofs: Whether `solve` yields `Exhausted(proof)` when the settings ask for that.
    """

    lattice: Sized | None = None
    is_settled: bool = False

    name: ClassVar[str]
    options: ClassVar[Mapping[str, Option]] = {}
    other_options: ClassVar[str] = ""
    presets: ClassVar[Mapping[str, Options]] = {}
    endings: ClassVar[tuple[str, ...]] = ()
    lists_plays: ClassVar[bool] = True
    writes_proofs: ClassVar[bool] = False

    def __init_subclass__(cls) -> None:
        cls.name = getattr(cls, "name", cls.__name__)

    @abstractmethod
    def solve(self, options: Options, settings: Settings) -> Iterator[Event]:
        """Solve the problem. The caller stops asking after one play, unless it wants them all.

        Args:
            options: The value of each of the engine's options.
            settings: What is asked. Its `time_limit` is the time that building has left, and
                `Deadline(settings)` counts it down on the run's clock. An engine that stops there
                may still report its counters, but no answer.

        Yields:
            `Found` once for each play, and then `Exhausted`. `Counters` may come at any time.

        Raises:
            TimeoutError: The engine has stopped at a limit.
            Exception: Anything else went wrong. In doubt, raise: only `Exhausted` makes a NO.
        """

    def size(self) -> Stats:
        """Return numbers for the result's `stats`, such as "variables" and "constraints"."""
        return {}

    def export(self, ending: str, comment: str) -> str:
        """Return the problem in the format for `ending`, with `comment` as a comment in it."""
        raise NotImplementedError

    @classmethod
    def available(cls, options: Options) -> bool:
        """Return whether the solver that `options` choose is installed."""
        return True

    @classmethod
    def how_to_get(cls, options: Options) -> str:
        """Return one line of advice for a user who lacks the solver that `options` choose."""
        return f"{cls.name} is not installed"

    @classmethod
    def version(cls, options: Options) -> str:
        """Return the version of the solver that `options` choose. `bench` reruns if it changes."""
        return ""

    @classmethod  # noqa: B027
    def check_options(cls, options: Options) -> None:
        """Raise a StrategyError if `options` are well spelled, but the solver refuses them."""

    @classmethod
    def tunable(cls) -> Mapping[str, Option]:
        """Return the options of which `tune` varies those that are Boolean or have choices."""
        return cls.options

    @classmethod
    def passed_through(cls) -> Mapping[str, Option]:
        """Return further options, which are too many to list. `other_options` describes them."""
        return {}


def refuse_above(most: int, estimate: int, of: str) -> None:
    """Decline an instance whose model would not fit in memory. Call it first thing in `build`.

    Args:
        most: The largest size that the model takes.
        estimate: The size that it would have for this instance.
        of: What the size counts, such as "clauses".

    Raises:
        TooLargeError: The estimate is above `most`. The verdict is then unknown, "too large".
    """
    if estimate > most:
        raise TooLargeError(f"it would need about {estimate:,} {of}, and stops at {most:,}")


def new_plays(plays: PlayReader, value: Callable[[Any], Any], seen: set[Play]) -> Iterator[Found]:
    """Yield those plays of one solution that are not yet `seen`, and add them to that set."""
    found, play = plays(value), None
    for hands in found if isinstance(found, Iterable) else ():
        if not isinstance(hands, Iterable):
            break
        if (play := tuple(hands)) not in seen:
            seen.add(play)
            yield Found(play)
    if play is None:  # going on would turn a solution into a NO
        why = f"{location_of(plays)}for a solution, plays must yield a list of hands"
        raise StoppedError(Cause.BAD_OUTPUT, why)


@contextmanager
def solving_on_thread(solve: Callable[[], T], stop: Callable[[], object]) -> Iterator[Future[T]]:
    """Call a compiled solver on a thread, so that this one still hears Ctrl-C and sees the clock.

    Leaving the block stops the solver, and waits until the future has its result.
    """
    solving = Future[T]()

    def work() -> None:
        try:
            solving.set_result(solve())
        except Exception as error:
            solving.set_exception(error)

    Thread(target=work, daemon=True).start()  # or a listing left half read would keep Python alive
    try:
        yield solving
    finally:
        while not solving.done():  # a solver that has not begun yet would miss one request
            stop()
            wait([solving], timeout=0.001)


def package_version(package: str) -> str:
    """Return the name and the version of an installed package."""
    from importlib.metadata import version

    return f"{package} {version(package)}"


def location_of(function: object) -> str:
    """Return "FILE: line N: " for a user's function, to begin a message with, if that is known."""
    code = getattr(function, "__code__", None)
    return f"{code.co_filename}: line {code.co_firstlineno}: " if code else ""


def with_builtin_types(event: object) -> Event:
    """An engine may be anyone's, but its events must be fit for a pipe and for JSON."""
    match event:
        case Found(play):
            return Found(tuple(map(index, play)))  # type: ignore[arg-type]
        case Built(size, engine):
            return Built(_json_numbers(size), engine)
        case Counters(stats):
            return Counters(_json_numbers(stats))
    if not isinstance(event, Event):
        raise TypeError(f"it yielded a {type(event).__name__}, not Found or another event")
    return event


def _json_numbers(numbers: Mapping[str, int | float]) -> Stats:
    """Leave out what JSON or a results file cannot hold: infinity, NaN and huge numbers."""
    return {
        str(name): int(number) if number == int(number) else float(number)
        for name, number in numbers.items()
        if abs(number) < float("inf") and abs(int(number)) <= LARGEST_NUMBER
    }
