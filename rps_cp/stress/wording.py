"""Save a failure as a test, and put each failure and the verdict into words."""

import os
from collections.abc import Mapping, Sequence
from itertools import count
from textwrap import indent

from rps_cp.errors import InputError
from rps_cp.files.writing import INSTANCE, Output, check_folder, make_folder
from rps_cp.game.instance import Instance
from rps_cp.game.judge import beyond_judge, has_judge_size
from rps_cp.messages import plural, printable
from rps_cp.stress.findings import Counterexample, Fault, Findings, SuspectLine, Trial
from rps_cp.stress.problems import MATCH, Problem

_ADVICE = {
    Fault.SLOW: "That is slow, not wrong. --time-limit sets another limit.",
    Fault.EXTRA_OUTPUT: "The judge rejects that: send debugging lines to standard error. "
    "From here on, only the answer at the end is judged.",
    Fault.TOO_MANY_ANSWERS: "Each of these lines is an answer, so none is taken for debugging "
    "output, and none is judged.",
}


def save_and_describe(
    failure: Counterexample, problem: Problem, folder: str, force: bool = False
) -> str:
    """Write NAME.in and NAME.out, and return expected against got, with the replay or reason."""
    fault, trial = failure.kind, failure.trial
    text, answer = problem.text(trial.given), "".join(f"{line}\n" for line in trial.expected)
    try:
        where = _save(folder, fault.replace(" ", "-"), {".in": text, ".out": answer}, force)
    except InputError as error:
        where = f"this input, which is not saved ({error})"
    lines = [f"{fault.capitalize()} on {printable(where)}:", indent(text, "  ")]
    lines += [
        f"expected: {' '.join(trial.expected)}",
        f"got:      {printable(trial.faults[fault])}",
    ]
    lines += filter(
        None,
        [
            _wrong_rounds(fault, trial),
            _ADVICE.get(fault),
            *_suspects(failure.suspects),
            *failure.hints,
        ],
    )
    if isinstance(instance := trial.given, Instance):
        if beyond := next(beyond_judge(instance.matrix, instance.wins_needed), None):
            lines.append(f"This input goes beyond the judge's: {beyond}.")
        if fault is Fault.WRONG_ANSWER:
            lines += ["", _why(instance, trial)]
    return "\n".join(lines)


def describe_own_test(name: str, trial: Trial) -> str:
    """Return one line on a test of the user's own."""
    details = {Fault.WRONG_ANSWER: f"expected {' '.join(trial.expected)}, got "}
    faults = [f"{fault} ({details.get(fault, '')}{got})" for fault, got in trial.faults.items()]
    verdict = ", ".join(faults) or "right"
    if trial.is_declined:
        return printable(f"{name}: skipped, and not judged: {trial.why_declined}")
    return printable(f"{name}: {verdict}, {trial.cpu_seconds:.3f} s")


def describe_verdict(findings: Findings, problem: Problem = MATCH) -> str:
    """Sum up as a judge would."""
    faults = [f"{fault} ({findings.faults[fault]})" for fault in Fault if fault in findings.faults]
    skipped = f"; skipped {findings.skipped} as too slow or too large" * bool(findings.skipped)
    limits, (seconds, where) = findings.limits, findings.slowest
    peak = f"{findings.peak_mb:.1f} MB at the peak" if findings.peak_mb else "not measured"
    allowed = f"{problem.limits.megabytes:g} MB"
    if limits.megabytes != problem.limits.megabytes:
        allowed += f" ({limits.megabytes:g} MB for this language)"
    passed = f"passed. No wrong answer on {findings.tried} input{'s' * (findings.tried != 1)}"
    notes = {
        "skipped": ", ".join(findings.skipped_tests)
        + " (not judged)" * bool(findings.skipped_tests),
        "limits": findings.limits_source,
        "built": findings.standard and f"as {findings.standard}",
        "checked": _sanitized(*findings.sanitized) if findings.sanitized else "",
    }
    return (
        f"Verdict: {', '.join(faults) or passed}.\n"
        f"  right:   {findings.right} of {findings.tried}{skipped}\n"
        f"{_sizes_tested(findings.largest_k)}"
        f"  slowest: {seconds:.3f} s of CPU time, against {limits.seconds:g} s, "
        f"on {printable(where)}\n"
        f"  memory:  {peak}, against {allowed}"
    ) + "".join(f"\n  {name + ':':9}{printable(note)}" for name, note in notes.items() if note)


def _sanitized(clean: int, total: int) -> str:
    if not clean:
        return "not for undefined behaviour, as no run under the sanitizers came to its end"
    inputs = f"the {total}" if clean == total else f"{clean} of the {total}"
    rest = "; the others did not finish" * (clean < total)
    return f"the sanitizers found nothing on {inputs} largest and longest inputs{rest}"


def _wrong_rounds(fault: Fault, trial: Trial) -> str:
    """Return where an answer of several lines is wrong, which is hard to see in a long one."""
    if fault is not Fault.WRONG_ANSWER or not trial.answer or len(trial.answer) == 1:
        return ""
    lines = enumerate(zip(trial.answer, trial.expected, strict=True), 1)
    first, *others = (number for number, (got, true) in lines if got != true)
    return f"The answer is wrong in round {first}{f', and in {len(others)} more' * bool(others)}."


def _sizes_tested(largest_k: Mapping[str, int]) -> str:
    """Return the verdict's line on how far a model got. A program has none."""
    if not largest_k:
        return ""
    by_source = ", ".join(f"{source} {k}" for source, k in largest_k.items() if source)
    return f"  tested:  up to K={max(largest_k.values())}{f' ({by_source})' * bool(by_source)}\n"


def _suspects(suspects: Sequence[SuspectLine]) -> list[str]:
    if not suspects:
        return []
    lines = [
        "This line excludes a winning play:"
        if len(suspects) == 1
        else "Each of these lines excludes a winning play. The likeliest fault is first:"
    ]
    for suspect in suspects:
        lines.append(f"  {_location(suspect.path, suspect.number)}: {printable(suspect.text)}")
        lines += [f"    called from {_location(*caller)}" for caller in suspect.callers]
        counts = f"{suspect.winning} of {plural(suspect.solutions, 'new solution')}"
        lines.append(f"    without it, the referee accepts {counts}")
    return lines


def _location(path: str, number: int) -> str:
    return f"{printable(os.path.normpath(path))}:{number}"


def _why(instance: Instance, trial: Trial) -> str:
    """Explain the true answer. A second solver confirms it before any solution is called wrong."""
    from rps_cp.answering.api import solve
    from rps_cp.answering.explanation import explain_result
    from rps_cp.strategies.catalogue import REFERENCE

    truth = solve(instance, REFERENCE if has_judge_size(instance) else "matching")
    if (truth.verdict.digit,) != trial.expected:
        raise RuntimeError(f"{truth.strategy} disagrees with the answer that stress expects")
    return explain_result(instance, truth, None).text


def _save(folder: str, stem: str, text_by_ending: Mapping[str, str], force: bool) -> str:
    """Save a test under the first name that it may take, and return the path of its input."""
    check_folder(folder)
    make_folder(folder)
    names = (os.path.join(folder, f"{stem}-{number}") for number in count(1))
    name = next(each for each in names if _may_take(each, text_by_ending, force))
    for ending, text in text_by_ending.items():
        Output(name + ending, INSTANCE, force).write(text)
    return f"{name}.in"


def _may_take(name: str, text_by_ending: Mapping[str, str], force: bool) -> bool:
    try:
        for ending, text in text_by_ending.items():
            if os.path.lexists(name + ending):
                Output(name + ending, INSTANCE, force).check(text)
    except InputError:
        return False
    return True
