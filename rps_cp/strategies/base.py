"""The one interface of a search, a model and a program."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from rps_cp.errors import StrategyError
from rps_cp.events import Event, Settings
from rps_cp.game.instance import Instance
from rps_cp.options.labels import Option, Value

PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))

# A change anywhere else in the package cannot change an answer or a time.
_SOLVING_FOLDERS = (
    "game",
    "lattice",
    "search",
    "engines",
    "redundant",
    "inspection",
    "strategies",
    "options",
)


class Description(NamedTuple):
    """What a strategy is, what it can do, and how it is set.

    Attributes:
        engine: The name of its engine.
        summary: The first line of its docstring.
        own_options: The options that the strategy itself offers.
        engine_options: The options that its engine offers, with the engine's own defaults.
        other_options: A few words on further options of the engine, which are too many to list.
        options: The value of each option, defaults included.
        lists_plays: Whether it can list all plays.
        writes_proofs: Whether it can write a proof of a NO.
        version: The version of its solver.
        missing: If its solver is not installed, how to get it.
        tunable: The options of its engine that `tune` may vary.
        presets: The options that each preset of its engine sets.
    """

    engine: str
    summary: str = ""
    own_options: Mapping[str, Option] = {}
    engine_options: Mapping[str, Option] = {}
    other_options: str = ""
    options: Mapping[str, Value] = {}
    lists_plays: bool = True
    writes_proofs: bool = False
    version: str = ""
    missing: str = ""
    tunable: Mapping[str, Option] = {}
    presets: Mapping[str, Mapping[str, Value]] = {}


class Export(NamedTuple):
    """A model as text for an outside solver, and the file ending of its format."""

    ending: str
    text: str


class Strategy(ABC):
    """A method of answering an instance. It loads nothing until it is used, and can be pickled.

    Attributes:
        label: The strategy as the user wrote it, such as "flow:lp=1".
        given_options: The text of each option in that label.
        path: The path of its file, if it has one.
        source: The text of that file.
    """

    path = ""
    source = ""
    is_program = False

    def __init__(self, label: str, given_options: Mapping[str, str]) -> None:
        self.label, self.given_options = label, given_options

    @property
    def needs_worker(self) -> bool:
        """Whether it starts programs. Only a worker is sure to end those if we are killed."""
        return self.is_program

    @property
    def can_be_bounded(self) -> bool:
        """Whether it gets to see `instance.most_turns`, which `--shortest` lowers."""
        return not self.is_program

    @abstractmethod
    def describe(self) -> Description:
        """Load its code and describe it. Raise a StrategyError if the code or an option is bad."""

    @abstractmethod
    def events(self, instance: Instance, settings: Settings) -> Iterator[Event]:
        """Run in this process. The first event is `Started`, and it starts the clock."""

    def export(self, instance: Instance, file_name: str, comment: str) -> Export:
        """Return the model for an outside solver, in the format that the file name calls for."""
        raise StrategyError(f"{self.label} has no model to export; places, flow and linear do")

    def preloads(self) -> list[str]:
        """Return the modules that a worker imports ahead, so that no run is billed for them."""
        return ["rps_cp.strategies.run", type(self).__module__]

    def used_files(self) -> list[str]:
        """Return the user's files that its compiler or its command reads, unseen by Python."""
        return []

    def on_this_machine(self) -> "Strategy":
        """Return the strategy ready to run, after it has been sent here from another machine."""
        return self

    @property
    def definition(self) -> str:
        """A text that changes whenever the strategy's own code does, or "" if it has none."""
        return self.source

    def code_hash(self) -> str:
        """Return a hash of all the code that its answers and its times depend on."""

        from hashlib import sha256
        from pathlib import Path

        digest = sha256(self.definition.encode())
        for folder in _SOLVING_FOLDERS:
            for file in sorted(Path(PACKAGE, folder).rglob("*.py")):
                digest.update(file.read_bytes())
        return digest.hexdigest()

    def refuse_unless_able(
        self, settings: Settings, lists_plays: bool, writes_proofs: bool
    ) -> None:
        """Raise a StrategyError if the settings ask for something that it cannot do."""
        if settings.all_plays and not lists_plays:
            raise StrategyError(f"{self.label} cannot list all plays; -s matching can")
        if settings.proof and not writes_proofs:
            raise StrategyError(f"{self.label} cannot write a proof; use -s cnf or -s matching")


def first_line(docstring: str | None) -> str:
    """Return the first line of a docstring."""
    return (docstring or "").strip().partition("\n")[0]
