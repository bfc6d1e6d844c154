"""Find the answer in what a program printed, and tell it from debugging lines."""

import re
from sys import intern

from rps_cp.messages import plural, quoted
from rps_cp.process.command import CommandOutput
from rps_cp.stress.findings import Fault, Trial
from rps_cp.stress.problems import OutputLines

_MOST_ANSWERS_SHOWN = 6
_LAYOUT = r"[\s,;'\"\[\]()]"  # what stands between the words of a row, or of a printed list


def judge_output(trial: Trial, output: CommandOutput, words: tuple[str, ...]) -> Trial:
    """Add the answer and the faults of a program that has ended well.

    A line that is one of the `words` is an answer, and the output must end with one. With too many
    answers, nothing says which of them are meant, so none is judged.
    """
    lines = list(filter(None, map(str.strip, output.printed.splitlines())))
    if misplaced := _right_answers_misplaced(lines, trial.expected, words):
        return trial._replace(faults={Fault.BAD_OUTPUT: misplaced})
    if not lines or lines[-1] not in words:
        return trial._replace(faults={Fault.BAD_OUTPUT: _no_answer_at_the_end(lines, words)})
    wanted = len(trial.expected)
    # Thousands of answers are remembered, and a program's peak memory starts at this process's.
    answers = [intern(line) for line in lines if line in words]
    others = [line for line in lines if line not in words]
    if words[0].isdecimal() and any(re.fullmatch(r"-?\d+", line) for line in others):
        answers = answers[-wanted:]  # a line that prints any number will print 0 and 1 too
    is_cut = output.dropped_bytes > 0

    faults = {}
    if len(answers) > wanted:
        faults[Fault.TOO_MANY_ANSWERS] = _too_many(answers, wanted, is_cut)
    elif len(answers) < wanted and not is_cut:  # or else the others may be in the dropped part
        return trial._replace(
            faults={Fault.BAD_OUTPUT: f"printed {len(answers)} of {wanted} answers"}
        )
    if others or (is_cut and not faults):
        count = len(lines) - len(answers) + output.dropped_lines
        faults[Fault.EXTRA_OUTPUT] = _debugging_lines(max(count, 1), others, is_cut)
    trial = trial._replace(faults=faults)
    return trial.answered(tuple(answers)) if len(answers) == wanted else trial


def _right_answers_misplaced(lines: list[str], expected: OutputLines, words: OutputLines) -> str:
    """Return what to say if the output differs from the right one only in its layout."""
    wrong_line = next((line for line in lines if line not in words), None)
    if wrong_line is None or re.sub(_LAYOUT, "", "".join(lines)) != "".join(expected):
        return ""
    if not re.fullmatch(f"(?:{'|'.join(words)}|{_LAYOUT})+", wrong_line):
        return ""  # a word is split, as in "Player 1", which quoting it shows better
    return (
        f"the right words in the wrong layout: it printed the line {quoted(wrong_line)}, "
        "but each answer needs a line of its own, with nothing else on it"
    )


def _no_answer_at_the_end(lines: list[str], words: tuple[str, ...]) -> str:
    if not lines:
        return "printed nothing"
    return f"printed {quoted(lines[-1])}{' last' * (len(lines) > 1)}, not {' or '.join(words)}"


def _too_many(answers: list[str], wanted: int, is_cut: bool) -> str:
    shown = " ".join(answers[:_MOST_ANSWERS_SHOWN]) + " ..." * (len(answers) > _MOST_ANSWERS_SHOWN)
    return f"{'at least ' * is_cut}{len(answers):,} answers, not {wanted}: {shown}"


def _debugging_lines(count: int, kept: list[str], is_cut: bool) -> str:
    said = f"{plural(count, 'line')} before the answer"
    if not kept:
        return said
    return f"{said}, such as {quoted(kept[0])}" if is_cut else f"{said}, from {quoted(kept[0])} on"
