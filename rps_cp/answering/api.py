"""The Python functions that answer an instance. Each checks its arguments, and calls `steps.py`."""

from collections.abc import Generator, Iterator, Mapping
from contextlib import closing
from typing import Any

from rps_cp.answering.cross_check import CrossCheck
from rps_cp.answering.shortest import ShortestPlay
from rps_cp.answering.steps import Answer, Request, answer_instance, choose, require_seed
from rps_cp.arguments import require_time_limit
from rps_cp.errors import RunFailedError, TimeLimitError
from rps_cp.events import Settings
from rps_cp.game.instance import Instance, Play, require_instance
from rps_cp.game.judge import has_judge_size
from rps_cp.options.labels import Value
from rps_cp.result import Cause, Result
from rps_cp.strategies.catalogue import DEFAULT, StrategyArgument, strategy_from_argument
from rps_cp.strategies.run import run


def solve(
    instance: Instance,
    strategy: StrategyArgument | None = None,
    time_limit: float | None = None,
    *,
    options: Mapping[str, Value] | None = None,
    seed: int = 0,
) -> Result:
    """Decide whether Jiwoo can take the match without repeating a hand.

    Args:
        instance: The match, from `read_instance`, `parse_instance`, `generate` or `Instance`.
        strategy: What answers it. Without one, it is chosen as the command chooses it. At the
            judge's sizes that is "unrolled", whose answer `dfs` confirms, and above them "auto".
            `rps-cp strategies` lists the other names, such as "flow" and "dfs". It may also be
            the path of a model or of a solution, or a model's `build` function. Options may
            follow, as in "flow:lp=1". At the judge's sizes, `dfs` confirms any that is not
            built in.
        time_limit: The seconds for building and solving together, or None for no limit.
        options: Further options, such as `{"lp": 1}`. They override those in `strategy`.
            Without a strategy, they are options of "unrolled", which then runs at any size.
        seed: A number from 0 up. Each seed gives another search, and the same seed the same one.

    Returns:
        A `Result`. Its `verdict` is `Verdict.YES`, `Verdict.NO` or `Verdict.UNKNOWN`. For a YES,
        `hands` is a winning play that the referee has replayed. A limit or a failure never gives a
        NO: the verdict is then unknown, and `cause` and `detail` say why.

    Raises:
        MissingSolverError: The strategy's solver is not installed.
        InputError: Another argument is bad, such as an unknown strategy or option.
        RuntimeError: `dfs` refutes the answer. This is an `Error` too.

    Example:
        >>> import rps_cp
        >>> instance = rps_cp.read_instance("examples/four-hands.in")
        >>> result = rps_cp.solve(instance, "matching", time_limit=60)
        >>> result.verdict is rps_cp.Verdict.YES, result.hands
        (True, (3, 2, 1, 4))
    """
    request = _request(instance, strategy, options, _settings(time_limit, seed))
    return _unless_refuted(answer_instance(instance, request)).result


def shortest_play(
    instance: Instance,
    strategy: StrategyArgument | None = None,
    time_limit: float | None = None,
    *,
    options: Mapping[str, Value] | None = None,
    seed: int = 0,
) -> ShortestPlay:
    """Find a winning play with the fewest games of Jiwoo's, and so with the fewest losses.

    Args:
        instance: The match.
        strategy: As for `solve`, but not a program or a model in MiniZinc. It runs several times,
            with a lower `instance.most_turns`, and a model must allow no play longer than that.
        time_limit: The seconds for all of those runs together, or None for no limit.
        options: As for `solve`. An option that may lose plays is turned off.
        seed: As for `solve`.

    Returns:
        A `ShortestPlay`. Its `hands` are the best play found, or None, and its `result` has the
        verdict. After a limit or a failure, `proved_shortest` is False, and `cause` and `detail`
        say why.

    Raises:
        InputError: An argument is bad, or the strategy does not respect `most_turns`.
        RuntimeError: As for `solve`.
        KeyboardInterrupt: Ctrl-C was pressed. A note on the exception has the best play so far.

    Example:
        >>> import rps_cp
        >>> instance = rps_cp.read_instance("examples/four-hands.in")
        >>> shortest = rps_cp.shortest_play(instance, "matching")
        >>> shortest.hands, shortest.proved_shortest
        ((3, 2, 1, 4), True)
    """
    settings = _settings(time_limit, seed)._replace(shortest=True)
    request, so_far = _request(instance, strategy, options, settings), list[Answer]()
    try:
        shortest = _unless_refuted(answer_instance(instance, request, None, so_far.append)).shortest
    except KeyboardInterrupt as interrupt:
        if so_far and so_far[-1].result.hands:
            interrupt.add_note(f"the best play so far is {so_far[-1].result.hands}")
        raise
    assert shortest
    return shortest


def all_plays(
    instance: Instance,
    strategy: StrategyArgument | None = None,
    *,
    options: Mapping[str, Value] | None = None,
) -> Iterator[Play]:
    """List every winning play once. The plays are found one at a time, as they are asked for.

    Args:
        instance: The match.
        strategy: As for `solve`, but not a program.
        options: As for `solve`. An option that may lose plays is turned off.

    Returns:
        An iterator over tuples of hands. It is empty if Jiwoo cannot win.

    Raises:
        InputError: An argument is bad, or the strategy cannot list plays.
        RuntimeError: The strategy failed, so the list is incomplete. This is an `Error` too.

    Example:
        >>> import rps_cp
        >>> instance = rps_cp.read_instance("examples/must-lose-a-game.in")
        >>> sorted(rps_cp.all_plays(instance, "matching"))
        [(2, 1, 3), (2, 3, 1)]
    """
    request = _request(instance, strategy, options, Settings(all_plays=True))
    chosen, _ = choose(instance, request)
    return _plays(run(instance, chosen, request.settings))


def cross_check(
    instance: Instance, strategy: StrategyArgument | None = None, time_limit: float | None = None
) -> CrossCheck:
    """Solve, and then have something independent confirm the verdict.

    Up to N = 9 that is plain backtracking. Above it, a YES is confirmed by replaying a play, and a
    NO by verifying a certificate or, if none comes in time, by a second solver.

    Args:
        instance: The match.
        strategy: As for `solve`.
        time_limit: The seconds for solving and checking together. Without it, a check above the
            judge's sizes still has a limit, which docs/proofs.md gives.

    Returns:
        A `CrossCheck` with the `result`, a `status`, a `detail`, and what it was `confirmed_by`.

    Raises:
        InputError: An argument is bad.

    Example:
        >>> import rps_cp
        >>> check = rps_cp.cross_check(rps_cp.read_instance("examples/hardest.in"), "matching")
        >>> check.result.verdict.digit, check.status, check.confirmed_by
        ('0', 'agreed', 'dfs')
    """
    request = _request(instance, strategy, None, Settings(require_time_limit(time_limit)))
    answer = answer_instance(instance, request._replace(check=True))
    return answer.check or CrossCheck(answer.result, "unchecked", answer.result.why_unknown)


def find_reason(instance: Instance, time_limit: float | None = None) -> dict[str, Any] | None:
    """Find out why Jiwoo cannot win.

    Args:
        instance: The match.
        time_limit: The seconds that it may take, or None for no limit.

    Returns:
        The reason as a dict, as in `solve --explain --json`, or None if he can win. `verify` and
        `check_reason` take it, and docs/reference.md describes it.

    Raises:
        InputError: An argument is bad.
        TimeoutError: The time ran out. This is an `Error` too.
        RuntimeError: The search for a reason failed. This is an `Error` too.

    Example:
        >>> import rps_cp
        >>> (case,) = rps_cp.find_reason(rps_cp.read_instance("examples/hardest.in"))["cases"]
        >>> case["needed"], case["hands"]  # six wins each need one of these five hands
        (6, (2, 3, 4, 5, 8))
    """
    from rps_cp.answering.explanation import explain_no

    require_instance(instance)
    explanation = explain_no(instance, seconds=require_time_limit(time_limit))
    if stopped := explanation.stopped:
        raise (TimeLimitError if stopped.cause is Cause.TIME else RunFailedError)(stopped.detail)
    if explanation.fault:
        raise RunFailedError(explanation.fault)
    return explanation.data.get("reason")


def _settings(time_limit: float | None, seed: int) -> Settings:
    return Settings(require_time_limit(time_limit), seed=require_seed(seed))


def _request(
    instance: Instance,
    strategy: StrategyArgument | None,
    options: Mapping[str, Value] | None,
    settings: Settings,
) -> Request:
    require_instance(instance)
    if strategy is not None:
        return Request(strategy_from_argument(strategy, options), settings)
    with_options = strategy_from_argument(DEFAULT, options) if options else None
    return Request(with_options, settings, check=has_judge_size(instance))


def _unless_refuted(answer: Answer) -> Answer:
    if answer.fault:
        raise RunFailedError(answer.fault)
    return answer


def _plays(results: Generator[Result, None, None]) -> Iterator[Play]:
    with closing(results):
        for result in results:
            if result.cause:
                raise RunFailedError(f"the list of plays is incomplete: {result.why_unknown}")
            if result.hands:
                yield result.hands
