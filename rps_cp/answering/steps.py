"""The steps of `solve`: choose a strategy, run it, check the answer, and explain it."""

from collections.abc import Callable
from time import monotonic
from typing import TYPE_CHECKING, NamedTuple

from rps_cp.arguments import require_int
from rps_cp.errors import InputError
from rps_cp.events import Settings
from rps_cp.game.instance import Instance, Play
from rps_cp.game.judge import has_judge_size
from rps_cp.result import Result
from rps_cp.strategies.base import Strategy
from rps_cp.strategies.catalogue import AUTO, CERTIFIER, DEFAULT, find_strategy, is_built_in
from rps_cp.strategies.run import run

if TYPE_CHECKING:
    from rps_cp.answering.cross_check import CrossCheck
    from rps_cp.answering.explanation import Explanation
    from rps_cp.answering.shortest import ShortestPlay
    from rps_cp.process.pool import WorkerPool


class Request(NamedTuple):
    """What the user asks for. Without a strategy, one is chosen by the size of the instance."""

    strategy: Strategy | None
    settings: Settings
    check: bool = False
    explain: bool = False


class Answer(NamedTuple):
    """The strategy's last result, with its check and its explanation if there are any.

    If a shortest play was wanted, the result has the best play, and `shortest` says how good it is.
    """

    result: Result
    check: "CrossCheck | None" = None
    explanation: "Explanation | None" = None
    shortest: "ShortestPlay | None" = None

    @property
    def fault(self) -> str:
        """Why the strategy's answer is wrong, if the check or the explanation has shown that."""
        if self.check and self.check.status == "disagreed":
            return self.check.detail
        return self.explanation.fault if self.explanation else ""


def answer_instance(
    instance: Instance,
    request: Request,
    pool: "WorkerPool | None" = None,
    on_progress: Callable[[Answer], object] = lambda _: None,
) -> Answer:
    """Take one instance through the four steps. Steps 3 and 4 are imported only if needed.

    In the search for a shortest play, `on_progress` gets the answer so far after each run. If all
    plays are wanted, it gets an answer for each as it is found, and the whole list is checked.
    """
    # Step 1: choose a strategy.
    strategy, must_check = choose(instance, request)
    settings, time_limit = request.settings, request.settings.time_limit

    # Step 2: run it. The referee has replayed every play that comes out of `run`.
    plays: list[Play] = []
    if settings.shortest:
        from rps_cp.answering.shortest import ever_shorter_plays

        for shortest in ever_shorter_plays(instance, strategy, settings, pool):
            on_progress(answer := Answer(shortest.result, shortest=shortest))
    else:
        for result in run(instance, strategy, settings, pool):
            answer = Answer(result)
            if settings.all_plays and result.hands:
                on_progress(answer)
                if must_check:  # otherwise an endless list takes no memory here
                    plays.append(result.hands)
    if answer.result.cause:  # a limit or a failure, so there is nothing to check or to explain
        return answer

    # Step 3: have something else confirm the answer.
    if must_check:
        from rps_cp.answering.cross_check import check_result, check_shortest

        started = monotonic()
        if answer.shortest and answer.shortest.hands:
            check = check_shortest(instance, answer.shortest, time_limit, pool)
        else:
            listed = plays if settings.all_plays else None
            check = check_result(instance, answer.result, time_limit, listed, pool)
        answer = answer._replace(result=check.result, check=check)
        time_limit = time_limit and time_limit - (monotonic() - started)

    # Step 4: replay a YES, or find a reason for a NO.
    if request.explain and not answer.fault:
        from rps_cp.answering.explanation import explain_result

        explanation = explain_result(instance, answer.result, time_limit, pool)
        answer = answer._replace(explanation=explanation)
    return answer


def require_seed(seed: object) -> int:
    """Return a seed for the settings, or refuse it."""
    if (number := require_int(seed, "the seed")) < 0:
        raise InputError(f"the seed must be 0 or more, not {number}")
    return number


def choose(instance: Instance, request: Request) -> tuple[Strategy, bool]:
    """Return the strategy, and whether to check it.

    At the judge's sizes it always is, unless it is a built-in one that the user has named.
    """
    is_small = has_judge_size(instance)
    if request.strategy:
        return request.strategy, request.check or (is_small and not is_built_in(request.strategy))
    by_size = DEFAULT if is_small else AUTO
    label = CERTIFIER if request.settings.proof else by_size
    return find_strategy(label), request.check or is_small
