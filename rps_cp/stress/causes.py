"""Put into words what all the runs together show about the cause, and claim nothing more."""

from collections.abc import Mapping, Sequence

from rps_cp.game.rounds import WINNER
from rps_cp.stress.diagnosis import Diagnosis
from rps_cp.stress.features import Feature
from rps_cp.stress.findings import Fault, Pattern
from rps_cp.stress.history import History

_DID = {
    Fault.WRONG_ANSWER: "answered wrongly",
    Fault.WRONG_PLAYS: "gave a wrong play",
    Fault.CRASH: "crashed",
    Fault.BAD_OUTPUT: "gave no valid answer",
    Fault.TOO_MANY_ANSWERS: "printed too many answers",
    Fault.EXTRA_OUTPUT: "printed too much to find its answers",
    Fault.SLOW: "ran out of time",
    Fault.MEMORY: "used too much memory",
}


def describe_only_answer(history: History) -> str:
    """Return a sentence on the one answer that it has given."""
    said = f"in {history.runs} runs, all its answers were {min(history.words)}"
    return f"So far the answer has not changed: {said}.{_runs_without_answer(history)}"


def describe_pairs(pairs_by_fault: Mapping[Fault, Sequence[tuple[str, str]]]) -> list[str]:
    """Return a sentence for each kind of fault that pairs showed when they were played alone."""
    lines = []
    for fault, pairs in pairs_by_fault.items():
        which = "all" if len(pairs) == len(WINNER) else f"{len(pairs)} of the"
        lines.append(f"It {_DID[fault]} on {which} nine pairs: {', '.join(map(' '.join, pairs))}.")
    return lines or ["It answered each of the nine pairs rightly when that was the only round."]


def describe_diagnosis(diagnosis: Diagnosis, history: History) -> list[str]:
    """Return sentences on the misreadings that fit its answers."""
    named, alike, fresh = diagnosis
    if not named and not alike:
        return ["Its answers bore out none of the known misreadings, so no mistake is named."]
    lines = [f"Likely mistake: {each.mistake}.\nThe true rule: {each.true_rule}." for each in named]
    if alike:
        lines.append(f"Its answers {'also ' * bool(named)}fit each of these alike:")
        lines += [f"  - {', and '.join(each.mistake for each in option)}" for option in alike]
    subject = "This reading of the rules" if named else "Each"
    tested = f"{subject} also predicted its answers to {fresh} inputs made to refute it."
    return [*lines, tested + _runs_without_answer(history)]


def describe_pattern(feature: Feature, pattern: Pattern) -> str:
    """Return what the failing inputs share, with the counts."""
    statement = f"All {pattern.failing:,} times that it {_DID[pattern.kind]} were {pattern.feature}"
    if pattern.kind is Fault.WRONG_ANSWER and feature.mistake:
        statement = f"All {pattern.failing:,} wrong answers were {feature.mistake}"
    return (
        f"{statement}.\n"
        "  That count includes further runs, which were made to test this statement.\n"
        f"  Of {pattern.passing:,} other inputs, on which it did not fail so, "
        f"{pattern.passing_with:,} also meet this condition.\n"
        f"  The fault showed on none of {pattern.fresh_without:,} fresh inputs that do not meet it."
    )


def _runs_without_answer(history: History) -> str:
    """Return a sentence on the runs that a statement about the answers does not cover."""
    counts = ", and ".join(f"{_DID[fault]} in {n:,}" for fault, n in history.unanswered.items())
    return counts and f" Of {history.runs:,} runs, it {counts}."
