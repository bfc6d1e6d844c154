"""Have `auto` answer the instances on which nothing confirms the answer of a user's strategy."""

from collections.abc import Sequence

from rps_cp.lab.bench.instances import InstanceText
from rps_cp.lab.bench.machine import Task
from rps_cp.lab.results.records import Record, RunLimits
from rps_cp.strategies.catalogue import AUTO, find_strategy


def stored_evidence(stored: Sequence[Record]) -> list[Record]:
    """Return, as checks, the stored records that can confirm or refute the answer of another."""
    trusted = (each for each in stored if each.provenance.is_built_in or each.result.hands)
    return list(map(as_check, trusted))


def as_check(record: Record) -> Record:
    """Return the record as one that only bears on the answers of others, and is not ranked."""
    return record._replace(is_check=True, skipped=())


def checks_needed(
    records: Sequence[Record], instances: Sequence[InstanceText], limits: RunLimits
) -> list[Task]:
    """Return a task for each instance that has an answer, but nothing to hold it against."""
    answered = {each.info.instance_hash for each in records if not each.result.cause}
    checked = {each.info.instance_hash for each in records if _spares_a_check(each, limits)}
    by_content = {instance.info.instance_hash: instance for instance in instances}
    needed = answered - checked
    auto = find_strategy(AUTO)
    return [Task(instance, auto, limits) for key, instance in by_content.items() if key in needed]


def _spares_a_check(record: Record, limits: RunLimits) -> bool:
    """Whether the run has a trusted answer, or shows that `auto` fails under these limits."""
    result, info, own_limits, provenance, *_ = record
    if result.hands or (info.expected and not record.is_check):  # an older answer file may be gone
        return True
    had_as_much = (
        own_limits.time_limit >= limits.time_limit
        and own_limits.memory_limit >= limits.memory_limit
    )
    has_tried = result.strategy == AUTO and had_as_much
    return provenance.is_built_in and (not result.cause or has_tried)
