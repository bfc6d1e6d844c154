"""Hold the answers on one instance against each other and the answer file."""

from collections.abc import Sequence
from typing import NamedTuple

from rps_cp.lab.results.grouping import grouped
from rps_cp.lab.results.records import Record
from rps_cp.messages import spaced
from rps_cp.result import Cause, Result, Verdict


class Finding(NamedTuple):
    """What is wrong with a run, or "", and whether it has an answer that nothing bears out."""

    fault: str = ""
    is_unconfirmed: bool = False


def answer_faults(results: Sequence[Result], expected: Sequence[str | None] = ()) -> list[str]:
    """Return what is wrong with each result on one instance, or "" if nothing is.

    A replayed play outweighs everything else. `expected` has the answer file of each result.
    """
    with_play = next((result for result in results if result.hands), None)
    claims = {result.verdict: result.strategy for result in results if not result.cause}

    def fault(result: Result, filed: str | None) -> str:
        if result.cause:
            return f"wrong: {result.detail}" if result.cause == Cause.WRONG_PLAY else ""
        answers = f"answers {result.verdict.digit}"
        if with_play and result.verdict == Verdict.NO:
            play = spaced(with_play.hands or ())
            return f"wrong: {answers}, but {with_play.strategy} wins with {play}"
        if filed and result.verdict != filed:
            file_says = f"the answer file says {Verdict(filed).digit}"
            if with_play:
                return f"conflict: {answers} and the referee accepts a play, but {file_says}"
            return f"wrong: {answers}, but {file_says}"
        if len(claims) > 1 and not with_play and not filed:
            other = next(claim for claim in claims if claim != result.verdict)
            return f"conflict: {answers}, but {claims[other]} answers {other.digit}"
        return ""

    return list(map(fault, results, expected or [None] * len(results)))


def audit(records: Sequence[Record]) -> list[Finding]:
    """Return a finding for each record, for records of many instances.

    Instances are told apart by their content. A file's answer is the one in its latest record. An
    answer is confirmed by a replayed play, an answer file or a built-in strategy. A user's other
    strategies do not count, as they may share a mistake.
    """
    indices_by_instance = grouped(range(len(records)), lambda i: records[i].info.instance_hash)
    findings = [Finding()] * len(records)
    for indices in indices_by_instance.values():
        group = [records[index] for index in indices]
        latest = {record.info.instance: record.info.expected for record in group}
        expected = [latest[record.info.instance] for record in group]
        faults = answer_faults([record.result for record in group], expected)
        confirmed = {
            record.result.verdict
            for record, filed, fault in zip(group, expected, faults, strict=True)
            if record.result.hands or (not fault and (filed or record.provenance.is_built_in))
        }
        for index, fault in zip(indices, faults, strict=True):
            result = records[index].result
            is_settled = fault or result.cause or result.verdict in confirmed
            findings[index] = Finding(fault, is_unconfirmed=not is_settled)
    return findings
