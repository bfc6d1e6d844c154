"""The cross-check: confirm an answer by backtracking, a play, a certificate or a second solver."""

from collections import Counter
from collections.abc import Iterator, Sequence
from time import monotonic
from typing import TYPE_CHECKING, Literal, NamedTuple

from rps_cp.answering.evidence import (
    SECOND_SOLVER_FACTOR,
    certify,
    last_value_within,
    seconds_left,
)
from rps_cp.errors import TooLargeError
from rps_cp.events import Settings, Stopped
from rps_cp.game.instance import Instance, Play
from rps_cp.game.judge import JUDGE_HANDS
from rps_cp.game.referee import replay
from rps_cp.messages import spaced
from rps_cp.result import Cause, Result, Verdict
from rps_cp.strategies.base import Strategy
from rps_cp.strategies.catalogue import REFERENCE, find_strategy
from rps_cp.strategies.run import run

if TYPE_CHECKING:
    from rps_cp.answering.shortest import ShortestPlay
    from rps_cp.process.pool import WorkerPool

Confirmation = Literal["dfs", "play", "certificate", "second solver"]
CONFIRMATIONS: dict[Confirmation, str] = {
    "dfs": "dfs, which tries every hand",
    "play": "a winning play, replayed by the referee",
    "certificate": "a certificate, verified by the rules",
    "second solver": "a second solver, as no certificate came in time",
}
CONFIRMATIONS_OF_SHORTEST: dict[Confirmation, str] = {
    **CONFIRMATIONS,
    "play": "the referee: the play wins every game, so none is shorter",
    "second solver": "a second solver, which finds no shorter play",
}


class CrossCheck(NamedTuple):
    """What `cross_check` returns.

    Attributes:
        result: The strategy's own result.
        status: "agreed", "disagreed", or "unchecked" if solving or checking did not finish.
        detail: Unless they agree, a sentence on what happened. After a second solver, its name.
        confirmed_by: If they agree, "dfs", "play", "certificate" or "second solver".
        missing_play: If a list of all plays was checked, a winning play that it lacks.
    """

    result: Result
    status: Literal["agreed", "disagreed", "unchecked"]
    detail: str = ""
    confirmed_by: Confirmation | None = None
    missing_play: Play | None = None


def check_result(
    instance: Instance,
    result: Result,
    time_limit: float | None = None,
    plays: Sequence[Play] | None = None,
    pool: "WorkerPool | None" = None,
) -> CrossCheck:
    """Check a YES or a NO and, if it is given, the list of all plays, in the time that is left."""
    seconds = seconds_left(instance, result, time_limit)
    if instance.hand_count <= JUDGE_HANDS or plays:  # only dfs can confirm a list of plays
        return _check_by_dfs(instance, result, plays, seconds, pool)
    if result.hands and replay(instance, result.hands).won:
        return CrossCheck(result, "agreed", confirmed_by="play")
    assert seconds  # above the judge's N there is always a limit

    # A certificate is the better evidence, but of the user's limit it may only take half.
    started, share = monotonic(), seconds if time_limit is None else seconds / 2
    check, stopped = _certify_within(share, instance, result, pool)
    if check:
        return check
    assert stopped
    why = f"making and checking a certificate: {stopped.detail}"
    if stopped.cause not in (Cause.TIME, Cause.TOO_LARGE):
        return _unchecked(result, why)
    if time_limit is None:
        seconds *= SECOND_SOLVER_FACTOR
    else:
        seconds = seconds_left(instance, result, time_limit - (monotonic() - started))
    return _check_by_second_solver(instance, result, seconds, pool, why)


def check_shortest(
    instance: Instance,
    shortest: "ShortestPlay",
    time_limit: float | None = None,
    pool: "WorkerPool | None" = None,
) -> CrossCheck:
    """Confirm that no winning play is shorter than this one, which the referee has replayed.

    A certificate cannot express a bound on the games. So where `dfs` is too slow, a second solver
    looks for a shorter play.
    """
    result, turns = shortest.result, len(shortest.hands or ())
    if not shortest.proved_shortest:
        return _unchecked(result, "the play is not proved shortest")
    if turns == instance.wins_needed:  # K wins take K games, so the play is its own evidence
        return CrossCheck(result, "agreed", confirmed_by="play")

    seconds = seconds_left(instance, result, time_limit)
    is_for_dfs = instance.hand_count <= JUDGE_HANDS
    if seconds and time_limit is None and not is_for_dfs:
        seconds *= SECOND_SOLVER_FACTOR
    checker = _dfs() if is_for_dfs else find_strategy(second_solver_for(result))
    (shorter,) = run(instance.changed(turn_bound=turns - 1), checker, Settings(seconds), pool)
    if shorter.hands:
        claim = f"{result.strategy} finds no play of fewer than {turns} games"
        refutation = f"{shorter.strategy} wins with {spaced(shorter.hands)}"
        return CrossCheck(result, "disagreed", f"{claim}, but {refutation}")
    if shorter.verdict is not Verdict.NO:
        detail = f"the play wins, but it is unchecked that none is shorter: {shorter.why_unknown}"
        return CrossCheck(result, "unchecked", detail)
    if is_for_dfs:
        return CrossCheck(result, "agreed", confirmed_by="dfs")
    return CrossCheck(result, "agreed", f"{shorter.strategy} on {shorter.engine}", "second solver")


def second_solver_for(result: Result) -> str:
    """Return a model that differs from the result's own, and runs on another engine."""
    return "places" if result.is_from_cp_sat else "flow"


def _dfs() -> Strategy:
    dfs = find_strategy(REFERENCE)
    dfs.label = "dfs"  # its option only makes it faster, so messages leave that out
    return dfs


def _check_by_dfs(
    instance: Instance,
    result: Result,
    plays: Sequence[Play] | None,
    seconds: float | None,
    pool: "WorkerPool | None",
) -> CrossCheck:
    true_plays = set()
    for reference in run(instance, _dfs(), Settings(seconds, all_plays=plays is not None), pool):
        if reference.hands:
            true_plays.add(reference.hands)
    check = _compare(result, reference, "dfs")
    if check.status != "agreed" or not plays:
        return check
    counts = f"{result.strategy} lists {len(plays)} plays and dfs {len(true_plays)}"
    if missing := min(true_plays.difference(plays), default=None):
        detail = f"{counts}: it is too tight, and misses {spaced(missing)}"
        return CrossCheck(result, "disagreed", detail, missing_play=missing)
    if extra := min(Counter(plays) - Counter(true_plays), default=None):
        return CrossCheck(result, "disagreed", f"{counts}: it lists {spaced(extra)} once too often")
    return check


def _certify_within(
    seconds: float, instance: Instance, result: Result, pool: "WorkerPool | None"
) -> tuple[CrossCheck | None, Stopped | None]:
    from rps_cp.proofs.certificate_format import refuse_too_many_states

    try:
        refuse_too_many_states(instance, instance.hand_count)
    except TooLargeError as error:
        return None, Stopped(Cause.TOO_LARGE, str(error))
    return last_value_within(seconds, pool, _check_by_certificate, instance, result)


def _check_by_certificate(instance: Instance, result: Result) -> Iterator[CrossCheck]:
    """This is a job for a worker, and so a generator. It yields one value."""
    import json

    from rps_cp.proofs.api import verify

    reference = certify(instance, result)
    if reference.verdict is not Verdict.NO:
        yield _compare(result, reference, "play")
    elif fault := verify(instance, json.loads(reference.proof or "{}")).fault:
        yield CrossCheck(result, "disagreed", f"the checker rejects the certificate: {fault}")
    else:
        if result.verdict is Verdict.NO and not result.proof:
            result = result._replace(proof=reference.proof)  # an explanation can use it again
        yield _compare(result, reference, "certificate")


def _check_by_second_solver(
    instance: Instance,
    result: Result,
    seconds: float | None,
    pool: "WorkerPool | None",
    why_no_certificate: str,
) -> CrossCheck:
    (second,) = run(instance, find_strategy(second_solver_for(result)), Settings(seconds), pool)
    if second.verdict is Verdict.UNKNOWN:
        return _unchecked(result, f"{why_no_certificate}; {second.why_unknown}")
    check = _compare(result, second, "play" if second.hands else "second solver")
    if check.confirmed_by == "second solver":
        return check._replace(detail=f"{second.strategy} on {second.engine}")
    return check


def _compare(result: Result, reference: Result, confirmation: Confirmation) -> CrossCheck:
    if reference.verdict is Verdict.UNKNOWN:
        return _unchecked(result, reference.why_unknown)
    if reference.verdict is not result.verdict:
        return CrossCheck(result, "disagreed", f"{_claim(result)}, but {_claim(reference)}")
    return CrossCheck(result, "agreed", confirmed_by=confirmation)


def _unchecked(result: Result, why: str) -> CrossCheck:
    return CrossCheck(result, "unchecked", f"the answer is unchecked: {why}")


def _claim(result: Result) -> str:
    play = f" with the play {spaced(result.hands)}" if result.hands else ""
    return f"{result.strategy} answers {result.verdict.digit} ({result.verdict}){play}"
