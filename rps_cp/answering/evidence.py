"""What a check and an explanation share: their time limit, their worker, and a certificate."""

from collections.abc import Callable, Iterable
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any, TypeVar

from rps_cp.events import Settings, Stopped
from rps_cp.game.instance import Instance
from rps_cp.game.judge import has_judge_size
from rps_cp.result import CertificateText, Result
from rps_cp.strategies.catalogue import CERTIFIER, find_strategy
from rps_cp.strategies.run import run, why_stopped

if TYPE_CHECKING:
    from rps_cp.process.pool import WorkerPool


T = TypeVar("T")

# Above the judge's sizes a check or an explanation might never end, so it always has a limit.
# If the user gives none, it is these seconds, or this many times what solving took.
LEAST_DEFAULT_SECONDS = 10.0
_TIMES_SOLVING = 10
# If no certificate comes in that time, a second solver gets this many times as much.
SECOND_SOLVER_FACTOR = 6
_SHORTEST_LIMIT = 0.001


def seconds_left(instance: Instance, result: Result, time_limit: float | None) -> float | None:
    """Return the limit for work that follows on `result`, or None if it needs none."""
    if time_limit is not None:
        return max(round(time_limit - result.seconds, 3), _SHORTEST_LIMIT)
    if has_judge_size(instance):
        return None
    return max(LEAST_DEFAULT_SECONDS, round(_TIMES_SOLVING * result.seconds))


def last_value_within(
    seconds: float | None,
    pool: "WorkerPool | None",
    job: Callable[..., Iterable[T]],
    *arguments: Any,
) -> tuple[T | None, Stopped | None]:
    """Return the last value that a job yields in time, and why it was stopped, if it was.

    Without a limit, the job runs in this process.
    """
    if seconds is None:
        *_, value = job(*arguments)
        return value, None
    from rps_cp.process.pool import WorkerPool

    imports = [job.__module__, "rps_cp.proofs.api", *find_strategy(CERTIFIER).preloads()]
    with nullcontext(pool) if pool else WorkerPool() as workers:
        last, termination = workers.last_value(job, *arguments, imports=imports, seconds=seconds)
    return last, why_stopped(termination, seconds)


def certify(instance: Instance, result: Result | None = None) -> Result:
    """Return a result whose `proof` is a certificate, which has not been checked yet.

    That is `result` itself if it has one. Otherwise `matching` runs, and may also find a play
    instead, or fail.
    """
    if result and isinstance(result.proof, CertificateText):
        return result
    (certified,) = run(instance, find_strategy(CERTIFIER), Settings(proof=True))
    return certified
