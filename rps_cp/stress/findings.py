"""What testing finds, as data: each run, each counterexample, and the summary."""

from collections import Counter
from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

from rps_cp.process.watcher import Limits
from rps_cp.stress.diagnosis import Diagnosis
from rps_cp.stress.problems import Input, OutputLines


class Fault(StrEnum):
    WRONG_ANSWER = "wrong answer"
    WRONG_PLAYS = "wrong plays"
    CRASH = "crash"
    BAD_OUTPUT = "bad output"
    TOO_MANY_ANSWERS = "too many answers"
    EXTRA_OUTPUT = "extra output"
    UNDEFINED = "undefined behaviour"
    SLOW = "slow"
    MEMORY = "too much memory"


LIMIT_FAULTS = {Fault.SLOW, Fault.MEMORY}


class Trial(NamedTuple):
    """One run. Each fault has a few words on it. With no answer and no fault, it was declined."""

    given: Input
    expected: OutputLines
    cpu_seconds: float
    peak_mb: float
    answer: OutputLines | None = None
    faults: Mapping[Fault, str] = {}
    errors: str = ""  # what a program wrote as it crashed
    why_declined: str = ""
    is_too_loose: bool = False  # a model gave a play that the referee rejects
    misses_plays: bool = False  # a model's list of all plays lacks one

    @property
    def is_declined(self) -> bool:
        """Whether a model was too slow or too large for an input above the judge's sizes."""
        return not self.answer and not self.faults

    @property
    def hit_a_limit(self) -> bool:
        """Whether the run was declined, too slow, or used too much memory."""
        return self.is_declined or bool(LIMIT_FAULTS & self.faults.keys())

    def answered(self, answer: OutputLines) -> "Trial":
        wrong = {} if answer == self.expected else {Fault.WRONG_ANSWER: " ".join(answer)}
        return self._replace(answer=answer, faults={**self.faults, **wrong})


class SuspectLine(NamedTuple):
    """A line of a model without which it finds a winning play that it otherwise excludes.

    Attributes:
        path: The model's file.
        number: The number of the line, from 1.
        text: The text of the line.
        callers: The lines of the model that led to it, as file and number, the nearest first.
        solutions: How many new solutions were listed without the line.
        winning: How many of those gave a winning play.
        caller_texts: The text of each of the `callers`.
    """

    path: str
    number: int
    text: str
    callers: tuple[tuple[str, int], ...]
    solutions: int
    winning: int
    caller_texts: tuple[str, ...] = ()


class Counterexample(NamedTuple):
    """The first input that showed one kind of fault, after shrinking.

    Attributes:
        kind: The kind of fault, which equals a string such as "wrong answer".
        trial: The run on that input, with the `expected` answer and the `answer` that was given.
        hints: Sentences on the cause.
        suspects: For a model that excludes a winning play, up to three lines, the likeliest first.
    """

    kind: Fault
    trial: Trial
    hints: Sequence[str] = ()
    suspects: Sequence[SuspectLine] = ()

    @property
    def instance(self) -> Input:
        """The shrunk input. For the rounds problem it is a tuple of pairs."""
        return self.trial.given


class Pattern(NamedTuple):
    """A feature that all inputs with one kind of fault share. Fresh inputs did not refute it.

    Attributes:
        kind: The kind of fault.
        feature: What they share, for example "when K=4".
        failing: How many inputs showed the fault. All of them have the feature.
        passing: How many ordinary inputs were answered without the fault.
        passing_with: How many of those have the feature.
        fresh_failing: How many of the failing inputs were made after the feature was chosen.
        fresh_without: How many fresh inputs without the feature were answered. None had the fault.
    """

    kind: Fault
    feature: str
    failing: int
    passing: int
    passing_with: int
    fresh_failing: int
    fresh_without: int


class Findings(NamedTuple):
    """What `stress_test` returns. Read its fields by name, as more may be added.

    Attributes:
        faults: For each kind of fault, the number of inputs that showed it. It is empty on a pass.
        limits: The seconds and megabytes that a run was allowed.
        seed: The seed that makes the same inputs again.
        counterexamples: One for each kind of fault, with `kind`, `instance` and `suspects`.
        tried: The number of inputs that count for the verdict.
        right: How many of those were answered correctly.
        skipped: The inputs that were declined as too large, or were like others that timed out.
        left_out: The inputs that did not fit into the default time.
        largest_k: For a model, the largest K that it answered, for each source of inputs.
        slowest: The CPU seconds of the slowest run, and its input.
        peak_mb: The peak memory.
        hints: Sentences on an output that did not depend on the input.
        diagnosis: After a wrong answer to a match, the misreadings that explain it.
        patterns: For faults that nothing else explains, what the failing inputs share. Each has
            a `kind`, a `feature` in words, and the counts that bear it out.
        causes: Sentences on what all the runs together show about the cause.
        notes: The further lines of the verdict, each under its heading.
    """

    faults: Counter[Fault]
    limits: Limits
    seed: int = 0
    counterexamples: Sequence[Counterexample] = ()
    tried: int = 0
    right: int = 0
    skipped: int = 0
    left_out: int = 0
    largest_k: Mapping[str, int] = {}
    slowest: tuple[float, str] = (0, "")
    peak_mb: float = 0
    hints: Sequence[str] = ()
    diagnosis: Diagnosis | None = None
    patterns: Sequence[Pattern] = ()
    causes: Sequence[str] = ()
    notes: Mapping[str, str] = {}


class SeedChosen(NamedTuple):
    """The solution can be started, and the testing begins."""

    seed: int


class InputsMade(NamedTuple):
    """So many inputs have been generated."""

    inputs_made: int


class OwnTest(NamedTuple):
    """One of the user's own tests has run."""

    name: str
    trial: Trial


StressProgress = SeedChosen | InputsMade | OwnTest | Counterexample | str
"""What is reported while the testing goes on. A text says that the input made no difference."""
