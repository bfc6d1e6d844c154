"""Save a failure as a test, and put each failure and the verdict into words."""

import os
from collections.abc import Mapping, Sequence
from itertools import count

from rps_cp.errors import InputError
from rps_cp.files.writing import Output, check_folder, make_folder
from rps_cp.game.instance import Instance
from rps_cp.game.judge import beyond_judge, has_judge_size
from rps_cp.messages import plural, printable
from rps_cp.stress.findings import Counterexample, Fault, Findings, SuspectLine, Trial
from rps_cp.stress.problems import MATCH, Problem
from rps_cp.stress.testing import DEFAULT_RUNS

_SHOWN_AT_EACH_END = 6
_ADVICE = {
    Fault.SLOW: "That counts as slow, not as wrong. --time-limit sets another limit.",
    Fault.EXTRA_OUTPUT: "The judge rejects that: send debugging lines to standard error. "
    "From here on, only the answer at the end is judged.",
    Fault.TOO_MANY_ANSWERS: "Each of these lines is an answer, so none is taken for debugging "
    "output, and none is judged.",
}


def save_and_describe(
    failure: Counterexample, problem: Problem, folder: str | None, force: bool = False
) -> str:
    """Write NAME.in and NAME.out, and return expected against got, with the replay or reason.

    Without a `folder`, nothing is written.
    """
    fault, trial = failure.kind, failure.trial
    text, answer = problem.text(trial.given), "".join(f"{line}\n" for line in trial.expected)
    stem, files = fault.replace(" ", "-"), {".in": text, ".out": answer}
    try:
        where = "this test of yours" if folder is None else _save(folder, stem, files, force)
        shown = _abridged(text.splitlines())
    except InputError as error:
        where, shown = f"this input, which is not saved ({error})", text.splitlines()
    lines = [f"{fault.capitalize()} on {printable(where)}:", *(f"  {line}" for line in shown), ""]
    lines += [f"expected: {_answer(trial.expected)}", f"got:      {printable(_got(fault, trial))}"]
    lines += filter(None, [_wrong_rounds(fault, trial), _ADVICE.get(fault)])
    lines += [*_suspects(failure.suspects), *failure.hints]
    if isinstance(instance := trial.given, Instance):
        if beyond := next(beyond_judge(instance.matrix, instance.wins_needed), None):
            lines.append(f"This input goes beyond the judge's: {beyond}.")
        if fault is Fault.WRONG_ANSWER:
            lines += ["", _why(instance, trial)]
    return "\n".join(lines)


def describe_own_test(name: str, trial: Trial) -> str:
    """Return one line on a test of the user's own."""
    details = {Fault.WRONG_ANSWER: f"expected {_answer(trial.expected)}, got "}
    faults = [f"{fault} ({details.get(fault, '')}{_got(fault, trial)})" for fault in trial.faults]
    verdict = ", ".join(faults) or "right"
    if trial.is_declined:
        return printable(f"{name}: skipped, and not judged: {trial.why_declined}")
    return printable(f"{name}: {verdict}, {trial.cpu_seconds:.3f} s")


def describe_verdict(findings: Findings, problem: Problem = MATCH) -> str:
    """Sum up as a judge would."""
    counts = {fault: findings.faults[fault] for fault in Fault if fault in findings.faults}
    faults = [f"{fault} on {plural(count, 'input')}" for fault, count in counts.items()]
    skipped = f"; skipped {findings.skipped}, as these or others like them were too large or slow"
    limits, (seconds, where) = findings.limits, findings.slowest
    peak = f"{findings.peak_mb:.1f} MB at the peak" if findings.peak_mb else "not measured"
    allowed = f"{problem.limits.megabytes:g} MB"
    if limits.megabytes != problem.limits.megabytes:
        allowed += f" ({limits.megabytes:g} MB for this language)"
    passed = f"passed. No wrong answer on {plural(findings.tried, 'input')}"
    notes = {
        "right": f"{findings.right} of {findings.tried}{skipped if findings.skipped else ''}",
        "not run": f"{findings.left_out} of the {DEFAULT_RUNS} inputs, to save time; "
        f"--seed {findings.seed} --runs {DEFAULT_RUNS} runs them all"
        if findings.left_out
        else "",
        "tested": _sizes_tested(findings.largest_k),
        "slowest": f"{seconds:.3f} s of CPU time, against {limits.seconds:g} s, on {where}",
        "memory": f"{peak}, against {allowed}",
        **findings.notes,
    }
    lines = [f"  {name + ':':9}{printable(note)}" for name, note in notes.items() if note]
    return "\n".join([f"Verdict: {', '.join(faults) or passed}.", *lines])


def _abridged(items: Sequence[str]) -> Sequence[str]:
    """Return the first and the last of many lines or words."""
    if (hidden := len(items) - 2 * _SHOWN_AT_EACH_END) < 2:
        return items
    return [*items[:_SHOWN_AT_EACH_END], f"... {hidden} more ...", *items[-_SHOWN_AT_EACH_END:]]


def _answer(words: Sequence[str]) -> str:
    return " ".join(_abridged(words))


def _got(fault: Fault, trial: Trial) -> str:
    return _answer(trial.answer or ()) if fault is Fault.WRONG_ANSWER else trial.faults[fault]


def _wrong_rounds(fault: Fault, trial: Trial) -> str:
    """Return where an answer of several lines is wrong, which is hard to see in a long one."""
    if fault is not Fault.WRONG_ANSWER or not trial.answer or len(trial.answer) == 1:
        return ""
    lines = enumerate(zip(trial.answer, trial.expected, strict=True), 1)
    first, *others = (number for number, (got, true) in lines if got != true)
    return f"The answer is wrong in round {first}{f', and in {len(others)} more' * bool(others)}."


def _sizes_tested(largest_k: Mapping[str, int]) -> str:
    """Return the verdict's line on how far a model got. A program has none."""
    by_source = ", ".join(f"{source} {k}" for source, k in largest_k.items() if source)
    details = f" ({by_source})" if by_source else ""
    only_one_setting = "in this setting of its options only"
    return f"up to K={max(largest_k.values())}{details}, {only_one_setting}" if largest_k else ""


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
        for caller, text in zip(suspect.callers, suspect.caller_texts, strict=True):
            lines.append(f"    called from {_location(*caller)}: {printable(text)}")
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
        Output(name + ending, force, is_lasting=True).write(text)
    return f"{name}.in"


def _may_take(name: str, text_by_ending: Mapping[str, str], force: bool) -> bool:
    try:
        for ending, text in text_by_ending.items():
            if os.path.lexists(name + ending):
                Output(name + ending, force, is_lasting=True).check(text)
    except InputError:
        return False
    return True
