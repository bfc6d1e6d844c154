"""Explain an answer: a YES by its replay, and a NO by a reason that has passed the checker."""

import json
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

from rps_cp.answering.evidence import certify, last_value_within, seconds_left
from rps_cp.errors import RunFailedError, TooLargeError
from rps_cp.events import Stopped
from rps_cp.explain.case_analysis import WinnableError
from rps_cp.explain.choose import choose_reason
from rps_cp.explain.nearest_miss import nearest_miss
from rps_cp.explain.wording import format_partial, format_reason
from rps_cp.game.instance import Instance, Play
from rps_cp.game.judge import has_judge_size
from rps_cp.game.referee import replay
from rps_cp.game.replay_table import format_replay
from rps_cp.messages import spaced
from rps_cp.process.pool import WorkerPool
from rps_cp.proofs.certificate_format import Certificate, parse_certificate
from rps_cp.proofs.certificates import ProofError
from rps_cp.proofs.reason_format import Argument, Case, NearestMiss, Reason
from rps_cp.proofs.reasons import reason_faults
from rps_cp.result import Cause, Result, Verdict


class Explanation(NamedTuple):
    """What `--explain` shows.

    Attributes:
        text: The explanation in words.
        data: The same as further keys for `--json`.
        fault: If the answer turned out to be wrong, or its reason to fail, a sentence on that.
        winning_play: The play that was found while looking for the reason for a NO.
        stopped: If the search for a reason did not finish, why not. The reason is then partial.
    """

    text: str
    data: dict[str, Any]
    fault: str = ""
    winning_play: Play | None = None
    stopped: Stopped | None = None


def explain_result(
    instance: Instance, result: Result, time_limit: float | None, pool: WorkerPool | None = None
) -> Explanation:
    """Explain a YES or a NO. At the judge's sizes that is always quick, so it has no limit."""
    if result.verdict is Verdict.YES:
        if result.hands is None:
            return Explanation("A program gives no play to show; -s matching finds one.", {})
        played = replay(instance, result.hands)
        games = [game._asdict() for game in played.games]
        return Explanation(format_replay(played), {"games": games})
    seconds = None if has_judge_size(instance) else seconds_left(instance, result, time_limit)
    explanation = explain_no(instance, result, seconds, pool)
    if play := spaced(explanation.winning_play or ()):
        return Explanation("", {}, f"{result.strategy} answers 0 (no), but the play {play} wins")
    return explanation


def explain_no(
    instance: Instance,
    result: Result | None = None,
    seconds: float | None = None,
    pool: WorkerPool | None = None,
) -> Explanation:
    """Look for the reason for a NO. If `result` has a certificate, that is used."""
    found, stopped = last_value_within(seconds, pool, _miss_and_then_reason, instance, result)
    if isinstance(found, Explanation):
        return found
    assert stopped
    return _without_reason(instance, found, stopped)


def _without_reason(instance: Instance, miss: NearestMiss | None, stopped: Stopped) -> Explanation:
    reason = Reason((Case("", Argument.OPEN),), miss)
    text = format_partial(instance, miss, stopped.detail)
    return Explanation(text, {"reason": reason.as_dict()}, stopped=stopped)


def _miss_and_then_reason(
    instance: Instance, result: Result | None
) -> Iterator[NearestMiss | Explanation | None]:
    """Yield the nearest miss first, so that there is something to show if the time runs out."""
    found = nearest_miss(instance)
    miss = found if found.hands else None
    yield miss
    try:
        reason, pricing = choose_reason(instance, miss, partial(_certificate, instance, result))
        if fault := next(reason_faults(instance, reason), None):
            raise ProofError(fault)
        yield Explanation(format_reason(instance, reason, pricing), {"reason": reason.as_dict()})
    except WinnableError as winnable:
        yield Explanation("", {}, winning_play=winnable.play)
    except TooLargeError as error:
        yield _without_reason(instance, miss, Stopped(Cause.TOO_LARGE, str(error)))
    except ProofError as error:
        yield Explanation("", {}, f"the checker rejects the reason for this 0: {error}")


def _certificate(instance: Instance, result: Result | None) -> Certificate:
    certified = certify(instance, result)
    if certified.hands:
        raise WinnableError(certified.hands)
    if certified.cause is Cause.TOO_LARGE:
        raise TooLargeError(certified.detail)
    if not certified.proof:
        raise RunFailedError(certified.why_unknown)
    return parse_certificate(json.loads(certified.proof))
