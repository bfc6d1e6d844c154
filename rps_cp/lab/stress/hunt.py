"""The hunt: try the inputs in order, and keep the first failure of each kind."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from rps_cp.game.instance import Instance
from rps_cp.lab.families import Dice
from rps_cp.lab.stress.diagnosis import diagnose
from rps_cp.lab.stress.inputs import aimed_inputs, is_yes
from rps_cp.lab.stress.misreadings import Misreading
from rps_cp.lab.stress.shrink import shrink
from rps_cp.lab.stress.trial import Fault, Subject, Trial
from rps_cp.result import Cause

DEFAULT_RUNS = 500
_TIME_OUTS_A_CLASS = 3
_TIME_OUTS_WITHOUT_ANY_ANSWER = 6


class Findings(NamedTuple):
    failures: list[Trial]
    tried: int
    skipped: int  # like others that timed out, or declined as too large
    suspects: list[Misreading] | None  # None if no answer was wrong


def hunt(
    subject: Subject,
    own_inputs: Sequence[Instance] = (),
    runs: int = DEFAULT_RUNS,
    seed: int = 0,
    step: Callable[[str], None] = lambda _: None,
) -> Findings:
    """Go on after any failure but a wrong answer, which is then diagnosed."""
    dice = Dice(f"stress {seed}")
    inputs = [*own_inputs, *aimed_inputs(dice, runs)]
    failures: dict[Fault, Trial] = {}
    time_outs, tried, skipped = Counter[tuple[int, bool]](), 0, 0
    for instance in inputs:
        step(f"N={instance.hand_count} K={instance.wins_needed}")
        # Each time-out costs the whole limit, so do not keep paying for the same kind of input.
        kind = instance.hand_count, is_yes(instance)
        hopeless = not subject.answers and time_outs.total() >= _TIME_OUTS_WITHOUT_ANY_ANSWER
        trial = (
            None if hopeless or time_outs[kind] >= _TIME_OUTS_A_CLASS else subject.try_on(instance)
        )
        if not trial or trial.result.cause is Cause.TOO_LARGE:
            skipped += 1
            continue
        tried += 1
        time_outs[kind] += trial.fault is Fault.SLOW
        if trial.fault and trial.fault not in failures:
            failures[trial.fault] = (
                trial if trial.fault is Fault.SLOW else shrink(trial, subject.try_on)
            )
        if trial.fault is Fault.WRONG_ANSWER:
            break
    wrong = Fault.WRONG_ANSWER in failures
    suspects = diagnose(subject, dice, inputs[tried + skipped :]) if wrong else None
    return Findings(
        [failures[fault] for fault in Fault if fault in failures], tried, skipped, suspects
    )
