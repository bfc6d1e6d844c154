"""The Python function that tests a solution or a model. The command `stress` prints its result."""

from collections.abc import Callable, Iterable, Mapping
from random import randrange
from typing import Any

from rps_cp.arguments import require_int, require_time_limit, wrong_type
from rps_cp.errors import InputError, MissingSolverError, RunFailedError
from rps_cp.game.instance import Instance, require_instance
from rps_cp.game.judge import JUDGE_ROUNDS, why_beyond_judge
from rps_cp.game.rounds import WINNER
from rps_cp.options.labels import Value
from rps_cp.process.pool import WorkerPool
from rps_cp.strategies.base import Strategy
from rps_cp.strategies.catalogue import StrategyArgument, strategy_from_argument
from rps_cp.strategies.programs.program import Program
from rps_cp.strategies.run import describe_in_worker
from rps_cp.stress.findings import Findings, SeedChosen, StressProgress
from rps_cp.stress.models.subject import ModelSubject
from rps_cp.stress.problems import MATCH, ROUNDS, Input
from rps_cp.stress.programs.subject import ProgramSubject
from rps_cp.stress.subjects import Subject
from rps_cp.stress.testing import run_tests


def stress_test(
    strategy: StrategyArgument | Strategy,
    tests: Iterable[Input | tuple[str, Input]] = (),
    *,
    runs: int | None = None,
    seed: int | None = None,
    time_limit: float | None = None,
    rounds: bool = False,
    options: Mapping[str, Value] | None = None,
    on_progress: Callable[[StressProgress], object] | None = None,
) -> Findings:
    """Look for inputs on which a model or a solution is wrong. It prints and saves nothing.

    Args:
        strategy: As for `solve`: a name, the path of a model or a solution, or a `build` function.
        tests: Your own inputs, which go first. Each is an `Instance`, or a name and an `Instance`.
        runs: How many inputs to generate. With 0 only `tests` run, and nothing is shrunk. With
            None, as many of 500 run as fit into about a minute, and `left_out` counts the rest.
        seed: The seed of an earlier test, to make the same inputs, or None for a new one.
        time_limit: The CPU seconds for one run, or None for the judge's limit.
        rounds: Whether it is a solution to the rounds problem. Each input is then a list of
            pairs, such as `[("Rock", "Paper")]`.
        options: As for `solve`.
        on_progress: A function that is called with each `Counterexample` as soon as it is found,
            and with the other reports in `StressProgress`.

    Returns:
        The `Findings`. Its `faults` counts the failures of each kind, and is empty if there were
        none. Its `counterexamples` has one entry for each kind, with that `kind`, the shrunk
        `instance`, and the `suspects`, which are lines with a `path`, a `number` and a `text`.
        `tried` says how many inputs were judged, and `largest_k` how far a model got. If no
        mistake is named, `patterns` says what the failing inputs share, with the counts. `hints`
        and `causes` have the sentences on the cause.

    Raises:
        MissingSolverError: The strategy's solver is not installed.
        InputError: Another argument is bad, or the strategy cannot be loaded or compiled.
        RuntimeError: The process that ran the tests has died. This is an `Error` too.

    Example:
        >>> import rps_cp
        >>> findings = rps_cp.stress_test("cnf", runs=3, seed=1, time_limit=60)
        >>> findings.right, findings.tried, findings.counterexamples
        (3, 3, ())
    """
    if runs is not None and (runs := require_int(runs, "the number of runs")) < 0:
        raise InputError(f"the number of runs must be 0 or more, not {runs}")
    seed = randrange(10**6) if seed is None else require_int(seed, "the seed")
    seconds = require_time_limit(time_limit)
    if not isinstance(on_progress, Callable | None):  # type: ignore[arg-type]
        raise wrong_type("on_progress", "a function", on_progress)
    report = on_progress or (lambda _: None)
    if not isinstance(strategy, Strategy):
        strategy = strategy_from_argument(strategy, options)
    own = _named_tests(tests, strategy, rounds)
    if runs == 0 and not own:
        raise InputError("with 0 runs only your own tests run, so give some")

    findings = None
    with WorkerPool() as pool:
        job = _subject(strategy, rounds, seconds, pool), own, runs, seed
        report(SeedChosen(seed))
        # In a worker, a program starts at no further cost, and ends if this process is killed.
        items = pool.run(run_tests, *job, in_place=True) if strategy.is_program else run_tests(*job)
        for item in items:
            if isinstance(item, Findings):
                findings = item
            elif isinstance(item, StressProgress):
                report(item)
    if not findings:
        raise RunFailedError("the process that ran the tests has died")
    return findings


def refuse_beyond_judge(strategy: Strategy, name: str, given: Input) -> None:
    """Raise an InputError if the judge could not give this input.

    A model, or a program that takes any size, may get any match.
    """
    is_held_to_the_judge = isinstance(strategy, Program) and not strategy.any_size
    if not isinstance(given, Instance):
        if not 1 <= len(given) <= JUDGE_ROUNDS:
            raise InputError(f"{name}: the judge gives 1 to {JUDGE_ROUNDS} rounds")
    elif is_held_to_the_judge and (why := why_beyond_judge(given)):
        raise InputError(f"{name}: {why}; a solution only gets what the judge could give")


def _subject(strategy: Strategy, rounds: bool, seconds: float | None, pool: WorkerPool) -> Subject:
    """A strategy that cannot start is a mistake of usage, not a finding."""
    if isinstance(strategy, Program):
        strategy.describe()
        return ProgramSubject(strategy, ROUNDS if rounds else MATCH, seconds)
    if rounds:
        raise InputError(f"--rounds checks a program, and {strategy.label} is none")
    description = describe_in_worker(strategy, pool)
    if description.missing:
        raise MissingSolverError(f"{strategy.label}: {description.missing}")
    return ModelSubject(strategy, pool, seconds, description.lists_plays)


def _named_tests(tests: object, strategy: Strategy, rounds: bool) -> list[tuple[str, Input]]:
    """Check the caller's own inputs, and give a name to each that has none."""
    if isinstance(tests, str | Instance) or not isinstance(tests, Iterable):
        raise wrong_type("the tests", "a list of inputs", tests)
    named: list[tuple[str, Input]] = []
    for number, test in enumerate(tests, 1):
        has_name = isinstance(test, tuple) and len(test) == 2 and isinstance(test[0], str)
        name, given = test if has_name else (f"test {number}", test)
        if rounds:
            given = _checked_rounds(name, given)
        else:
            require_instance(given)
        refuse_beyond_judge(strategy, name, given)
        named.append((name, given))
    return named


def _checked_rounds(name: str, given: Any) -> Input:
    try:
        pairs = tuple(map(tuple, given))
        if all(pair in WINNER for pair in pairs):
            return pairs
    except TypeError:
        pass
    raise InputError(f"{name}: each round must be a pair such as ('Rock', 'Paper')")
