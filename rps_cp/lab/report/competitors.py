"""Decide which records belong together.

A *competitor* is one configuration of a strategy under one set of conditions. Each competitor gets
a row in the ranking and a line in the figures.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence

from rps_cp.lab.results.records import Record


def limits_of(record: Record) -> str:
    seconds, megabytes, _, clock = record.limits
    return f"{seconds:g} s of {clock.replace('cpu', 'CPU')} time and {megabytes:g} MB a run"


def hardware_of(record: Record) -> str:
    get = record.provenance.machine.get
    return f"{get('processor')}, {get('cores')} cores, {get('memory_gb')} GB, {get('system')}"


def versions_of(record: Record) -> str:
    return ", ".join(f"{name} {version}" for name, version in record.provenance.versions.items())


_CONDITIONS: dict[str, Callable[[Record], str]] = {
    "limits": limits_of,
    "machine": hardware_of,
    "versions": versions_of,
}


def conditions_of(records: Sequence[Record]) -> dict[str, list[str]]:
    """Return the values of each condition in words. Of several, each begins with its tag."""
    described = {}
    for condition in _CONDITIONS:
        tags = _tags(condition, records)
        described[condition] = [f"{tag} = {value}" if tag else value for value, tag in tags.items()]
    return described


def competitor_names(records: Sequence[Record]) -> tuple[list[str], list[str]]:
    """Return the competitor of each record, and warnings about the conditions that differ."""
    labels = _first_spellings(records)
    tags: list[list[str]] = [[] for _ in records]
    warnings = []
    for condition, described in conditions_of(records).items():
        if len(described) > 1:
            key, tag_of = "; ".join(described), _tags(condition, records)
            warnings.append(
                f"these results differ in their {condition}, and are ranked apart: {key}"
            )
            for own, record in zip(tags, records, strict=True):
                own.append(tag_of[_CONDITIONS[condition](record)])
    solvers = [f"solver {record.provenance.solver_version or 'unknown'}" for record in records]
    for part, values in ("code", _code_versions(labels, records)), ("solver", solvers):
        changed = _labels_with_several_values(labels, values)
        for own, label, value in zip(tags, labels, values, strict=True):
            if label in changed:
                own.append(value)
        if changed:
            warnings.append(
                f"the {part} of {', '.join(changed)} changed; its versions are ranked apart"
            )
    names = [
        f"{label} [{', '.join(own)}]" if own else label
        for label, own in zip(labels, tags, strict=True)
    ]
    return names, warnings


def _tags(condition: str, records: Sequence[Record]) -> dict[str, str]:
    """Return a tag such as "limits 2" for each value of a condition, or "" for its only value."""
    values = dict.fromkeys(map(_CONDITIONS[condition], records))
    return {
        value: f"{condition} {number}" if len(values) > 1 else ""
        for number, value in enumerate(values, 1)
    }


def _code_versions(labels: Sequence[str], records: Sequence[Record]) -> list[str]:
    """Number each strategy's versions by their last runs, or without dates by their order."""
    last_runs: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    hashes = [record.provenance.code_hash for record in records]
    for label, code, record in zip(labels, hashes, records, strict=True):
        last_runs[label][code] = max(last_runs[label][code], record.provenance.made_at or 0)
    tags = {
        (label, code): f"version {number}, {'newest' if number == len(own) else 'older'}"
        for label, own in last_runs.items()
        for number, code in enumerate(sorted(own, key=own.__getitem__), 1)
    }
    return [tags[key] for key in zip(labels, hashes, strict=True)]


def _first_spellings(records: Sequence[Record]) -> list[str]:
    first: dict[tuple[str, str], str] = {}
    return [
        first.setdefault((r.configuration, r.provenance.code_hash), r.result.strategy)
        for r in records
    ]


def _labels_with_several_values(labels: Sequence[str], values: Sequence[str]) -> list[str]:
    seen = defaultdict(set)
    for label, value in zip(labels, values, strict=True):
        seen[label].add(value)
    return [label for label, own in seen.items() if len(own) > 1]
