"""A record is one run, as the results file keeps it. docs/reference.md lists its keys."""

import re
from collections.abc import Hashable, Mapping, Sequence
from hashlib import sha256
from math import isfinite
from typing import Any, NamedTuple, Self

from rps_cp.events import Clock
from rps_cp.lab.results.schema import FORMAT_VERSION, RESULTS_FORMAT, SKIP_KEYS, validated
from rps_cp.options.labels import Value, format_briefly, split_label
from rps_cp.result import Result


class InstanceInfo(NamedTuple):
    """What a record says about its instance. `expected` is the answer in its answer file."""

    instance: str  # its path
    instance_hash: str
    family: str | None
    family_options: Mapping[str, Value]
    n: int
    k: int
    expected: str | None

    @property
    def key(self) -> tuple[str, str]:
        """Its content and its file name, so that it keeps its results when its folder moves."""
        return self.instance_hash, _file_name(self.instance)

    @property
    def options_text(self) -> str:
        """The family's options as `gen` takes them."""
        return ",".join(
            f"{name}={format_briefly(value)}" for name, value in self.family_options.items()
        )

    @property
    def variant(self) -> tuple[str, str]:
        """Its family, or "" if it has none, and the family's options."""
        return self.family or "", self.options_text


class Skip(NamedTuple):
    """A run that `--give-up` skipped: its instance, and the solver's seed."""

    info: InstanceInfo
    seed: int

    def as_dict(self) -> dict[str, Any]:
        """Return the object for the file. The family is that of the record that lists it."""
        fields = self.info._asdict() | {"seed": self.seed}
        return {key: fields[key] for key in SKIP_KEYS}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any], sibling: InstanceInfo) -> Self:
        own = {key: data[key] for key in SKIP_KEYS if key != "seed"}
        return cls(sibling._replace(**own), data["seed"])


class RunLimits(NamedTuple):
    """The seconds, the megabytes and the solver's seed that a run was given, and its clock."""

    time_limit: float
    memory_limit: float
    seed: int
    clock: Clock = "cpu"


class Provenance(NamedTuple):
    """What a strategy's results depend on: options, code, solver, libraries and the machine.

    `code_hash` covers the files that the strategy reads whenever it is loaded, and `files` has the
    hash of each helper that this run used. `made_at` is when the run ended, in seconds since 1970.
    A record without it is older than all that have it.
    """

    is_built_in: bool
    is_program: bool
    options: Mapping[str, Value]
    model_hash: str | None
    code_hash: str
    solver_version: str
    versions: Mapping[str, str]
    files: Mapping[str, str]
    made_at: float | None
    machine: Mapping[str, Value | None]

    def configuration(self, label: str) -> str:
        """Return a key that is the same for all spellings, as `flow` and `models/flow.py:lp=0`."""
        name = split_label(label)[0]
        if self.model_hash:  # the 2 of a function's "build-2" depends on what ran beside it
            name = re.sub(r"(\.py|-\d+)$", "", _file_name(name))
        options = sorted((option, str(value)) for option, value in self.options.items())
        return f"{name} {self.model_hash} {options}"


class RunKey(NamedTuple):
    """What makes two runs *the same run*, so that one can stand in for the other.

    That is the strategy with its options, code and libraries, the instance, and the limits with the
    seed. It is not the spelling of the label, the folder of the instance, or the machine.
    """

    strategy: Hashable
    instance: tuple[str, str]
    limits: RunLimits

    @classmethod
    def of(cls, label: str, origin: Provenance, info: InstanceInfo, limits: RunLimits) -> Self:
        code = origin.code_hash, origin.solver_version, frozenset(origin.versions.items())
        return cls((origin.configuration(label), code), info.key, limits)


class Record(NamedTuple):
    """One run. In the file, the keys of its first four parts stand side by side in one object.

    `skipped` has the runs that `--give-up` skipped because of this one. They get no records of
    their own, so that each record is a measurement. A record that `is_check` only confirms or
    refutes the answers of others, and is not ranked.
    """

    result: Result
    info: InstanceInfo
    limits: RunLimits
    provenance: Provenance
    skipped: tuple[Skip, ...] = ()
    is_check: bool = False

    @property
    def configuration(self) -> str:
        return self.provenance.configuration(self.result.strategy)

    @property
    def run_key(self) -> RunKey:
        return RunKey.of(self.result.strategy, self.provenance, self.info, self.limits)

    @property
    def seconds(self) -> float:
        """The time by which the run is ranked, which is that on its own clock."""
        return (
            (self.result.cpu_seconds or 0.0) if self.limits.clock == "cpu" else self.result.seconds
        )

    def in_place_of(self, skip: Skip) -> "Record":
        """Return a record with no answer and no times, for a run that this one has skipped."""
        result = Result(self.result.strategy, engine=self.result.engine)
        return Record(result, skip.info, self.limits._replace(seed=skip.seed), self.provenance)

    def as_dict(self) -> dict[str, Any]:
        """Return the object for the file. JSON has no infinity, so such an option becomes text."""
        options = {
            name: str(value) if isinstance(value, float) and not isfinite(value) else value
            for name, value in self.provenance.options.items()
        }
        return {
            "format": RESULTS_FORMAT,
            "format_version": FORMAT_VERSION,
            **self.result.as_dict(),
            **self.info._asdict(),
            **self.limits._asdict(),
            "skipped": list(map(Skip.as_dict, self.skipped)),
            "is_check": self.is_check,
            **self.provenance._replace(options=options)._asdict(),
        }

    @classmethod
    def from_dict(cls, given: object) -> Self:
        """Read back what `as_dict` gave. Anything that no run could have given is refused."""
        data = validated(given)
        info, limits, provenance = (
            [data[key] for key in part._fields] for part in (InstanceInfo, RunLimits, Provenance)
        )
        instance = InstanceInfo(*info)
        skipped = tuple(Skip.from_dict(each, instance) for each in data["skipped"] or ())
        parts = Result.from_dict(data), instance, RunLimits(*limits), Provenance(*provenance)
        return cls(*parts, skipped, data["is_check"])


def text_hash(text: str) -> str:
    return sha256(text.encode()).hexdigest()


def duplicates_warning(duplicates: Sequence[Sequence[str]]) -> str:
    """Return the warning about groups of files that have the same name and content."""
    more = f"; so do {len(duplicates) - 1:,} more such groups" if duplicates[1:] else ""
    return f"{' and '.join(duplicates[0])} have the same name and content, and count once{more}"


def _file_name(path: str) -> str:
    """Return the last part of a path, which may come from another operating system."""
    return path.replace("\\", "/").rpartition("/")[2]
