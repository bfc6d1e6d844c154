"""What the loop over the inputs needs from the thing under test, be it a program or a model."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import NamedTuple

from rps_cp.game.instance import Instance
from rps_cp.game.judge import has_judge_size
from rps_cp.lab.families.stable_random import StableRandom
from rps_cp.process.watcher import Limits
from rps_cp.result import Cause
from rps_cp.stress.findings import Counterexample, Fault, Findings, Trial
from rps_cp.stress.problems import MATCH, Input, Problem

MOST_TIME_OUTS = 3

FAULT_OF = {
    Cause.TIME: Fault.SLOW,
    Cause.MEMORY: Fault.MEMORY,
    Cause.CRASH: Fault.CRASH,
    Cause.KILLED: Fault.CRASH,
    Cause.BAD_OUTPUT: Fault.BAD_OUTPUT,
    Cause.WRONG_PLAY: Fault.WRONG_PLAYS,
}


Ask = Callable[[Input], Trial | None]
"""Does a run that does not count for the verdict, or returns None if it would take too long."""


class InputGroup(NamedTuple):
    """Inputs that are alike. After so many time-outs among them, the rest are skipped."""

    key: Hashable
    most_time_outs: int = MOST_TIME_OUTS


def too_slow(trial: Trial, limits: Limits) -> str:
    """Return the words for a run that passed its time limit."""
    if trial.cpu_seconds > limits.seconds:
        return f"no answer within {limits.seconds:g} s of CPU time"
    return f"no answer in time, after only {trial.cpu_seconds:.2f} s of CPU time: it may be waiting"


class Subject(ABC):
    """What is under test. Only `try_on` has no default."""

    problem: Problem = MATCH
    limits: Limits
    has_read = True  # whether it may have read an input

    @abstractmethod
    def try_on(self, given: Input, is_own: bool = False) -> Trial:
        """Run on one input, which may be the user's own, and say what is wrong with the run."""

    def inputs(self, random: StableRandom, total: int) -> Iterator[Input]:
        """Generate the inputs to test it on."""
        return self.problem.inputs(random, total)

    def simpler(self, given: Input) -> Iterator[Input]:
        """Yield the inputs to which a failing one may shrink."""
        return self.problem.simpler(given)

    def group_of(self, given: Input) -> InputGroup:
        """Return the group of the inputs that should take about as long as this one."""
        if not isinstance(given, Instance):
            return InputGroup(len(given) > 1)
        return InputGroup(has_judge_size(given) and (given.hand_count, MATCH.answer(given)))

    def refuse_other_problem(self) -> None:  # noqa: B027
        """Raise an InputError if it solves the other problem. Its first run gave no answer."""

    def with_cause(self, found: Counterexample, ask: Ask) -> Counterexample:
        """Add to a shrunk counterexample where in the source it goes wrong."""
        return found

    def on_unchanging_output(self, only_answer: str) -> list[str]:
        """Return hints if the input made no difference. `only_answer` is a sentence, or ""."""
        return [only_answer] if only_answer else []

    def hidden_fault(
        self, own: Sequence[Input], runs: int | None, random: StableRandom
    ) -> Counterexample | None:
        """Look for a fault that no answer shows. It has passed every input."""
        return None

    def with_measures(self, findings: Findings, costliest: Sequence[Trial]) -> Findings:
        """Complete the figures of the verdict, given the runs that took most time and memory."""
        return findings
