"""Select the records of some strategies, families and sizes."""

from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from itertools import compress

from rps_cp.errors import InputError
from rps_cp.lab.results.records import InstanceInfo, Record
from rps_cp.messages import suggestion
from rps_cp.options.labels import Option, Value, expand_alternatives, parse_options, split_label


def selected(
    records: Sequence[Record],
    strategies: Sequence[str] = (),
    families: Sequence[str] = (),
    wins: Sequence[int] = (),
) -> list[bool]:
    """For each record, whether it is of these strategies, families and K. None given means all."""
    kept = _chosen(records, strategies) if strategies else [True] * len(records)
    if families:
        members = [
            _members([r.info for r in records], label) for label in expand_alternatives(families)
        ]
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


def _members(infos: Sequence[InstanceInfo], label: str) -> list[bool]:
    name, options = split_label(label)
    members = [s.family == name and _has_options(s.family_options, options) for s in infos]
    if not any(members):
        known = sorted({info.family for info in infos if info.family})
        hint = "" if name in known else suggestion(name, known)
        raise InputError(
            f"no results on the family {label!r}{hint}; families: {', '.join(known) or 'none'}"
        )
    return members


def _chosen(records: Sequence[Record], patterns: Sequence[str]) -> list[bool]:
    """For each record, whether a pattern means its strategy.

    A pattern is a label, perhaps with `*`, or failing that a name with some of its options.
    """
    keys = [record.configuration for record in records]
    samples = {(key, r.result.strategy): r for key, r in zip(keys, records, strict=True)}
    wanted = set()
    for pattern in expand_alternatives(patterns):
        found = [k for k, label in samples if label == pattern or fnmatchcase(label, pattern)]
        found = found or [k for (k, _), record in samples.items() if _fits(record, pattern)]
        if not found:
            known = list(dict.fromkeys(label for _, label in samples))
            raise InputError(
                f"no results of {pattern!r}{suggestion(pattern, known)}; "
                f"there are {', '.join(known)}"
            )
        wanted.update(found)
    return [key in wanted for key in keys]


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
