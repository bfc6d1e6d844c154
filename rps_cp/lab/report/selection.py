"""Select the records of some strategies, families and sizes."""

import re
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from itertools import compress

from rps_cp.errors import InputError
from rps_cp.lab.results.records import Record
from rps_cp.messages import suggestion
from rps_cp.options.labels import Option, Value, expand_alternatives, parse_options, split_label


def selected(
    records: Sequence[Record],
    strategies: Sequence[str],
    families: Sequence[str],
    wins: Sequence[int],
) -> list[bool]:
    """For each record, whether it is of these strategies, families and K. None given means all."""
    kept = [True] * len(records)
    if strategies:
        wanted = configurations_meant(records, strategies)
        kept = [record.configuration in wanted for record in records]
    if families:
        members = [_members(records, label) for label in expand_alternatives(families)]
        kept = [keep and any(rest) for keep, *rest in zip(kept, *members, strict=True)]
    if records and not any(kept):
        raise InputError("these strategies have no results on these families")
    if wins:
        known = sorted({record.info.k for record in compress(records, kept)})
        if absent := [k for k in wins if k not in known]:
            raise InputError(
                f"no results at K={absent[0]}; there are some at K={','.join(map(str, known))}"
            )
        kept = [keep and r.info.k in wins for keep, r in zip(kept, records, strict=True)]
    return kept


def configurations_meant(records: Sequence[Record], patterns: Sequence[str]) -> set[str]:
    """Return the configurations of the records whose strategy one of the patterns means.

    A pattern is a label, perhaps with `*`. Failing that, it is another spelling of a label, such as
    one that states a default. Failing that too, it is a name with some of its options.
    """
    samples = {(r.configuration, r.result.strategy): r for r in records}.values()
    wanted: set[str] = set()
    for pattern in expand_alternatives(patterns):
        found = (
            [record for record in samples if _has_label(record, pattern)]
            or [record for record in samples if _is_respelt_as(record, pattern)]
            or [record for record in samples if _fits(record, pattern)]
        )
        if not found:
            known = list(dict.fromkeys(record.result.strategy for record in samples))
            raise InputError(
                f"no results of {pattern!r}{suggestion(pattern, known)}; "
                f"there are {', '.join(known)}"
            )
        wanted.update(record.configuration for record in found)
    return wanted


def _members(records: Sequence[Record], label: str) -> list[bool]:
    name, options = split_label(label)
    infos = [record.info for record in records]
    members = [s.family == name and _has_options(s.family_options, options) for s in infos]
    if not any(members):
        known = sorted({info.family for info in infos if info.family})
        hint = "" if name in known else suggestion(name, known)
        raise InputError(
            f"no results on the family {label!r}{hint}; families: {', '.join(known) or 'none'}"
        )
    return members


def _has_label(record: Record, pattern: str) -> bool:
    return record.result.strategy == pattern or fnmatchcase(record.result.strategy, pattern)


def _is_respelt_as(record: Record, pattern: str) -> bool:
    """A record does not list the defaults, but each option that its label leaves out has one."""
    return _fits(record, pattern) and _options_in(record.result.strategy) <= _options_in(pattern)


def _options_in(label: str) -> set[str]:
    """The label of a `partial` may show any value, so `parse_options` could refuse it."""
    return set(re.findall(r"(\w+)\s*=", split_label(label)[1]))


def _has_options(options: Mapping[str, Value], text: str) -> bool:
    """Return whether these options have the values in `text`, such as "lp=1,presolve=on"."""
    try:
        return all(
            name in options and Option(_widened(options[name])).read(name, value) == options[name]
            for name, value in parse_options(text).items()
        )
    except InputError:
        return False


def _fits(record: Record, pattern: str) -> bool:
    name, options = split_label(pattern)
    is_named = name == split_label(record.result.strategy)[0]
    return is_named and _has_options(record.provenance.options, options)


def _widened(value: Value) -> Value:
    return float(value) if type(value) is int else value
