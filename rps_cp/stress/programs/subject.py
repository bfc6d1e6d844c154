"""Test a contestant's program: run it as a judge would, and point at its source."""

from collections.abc import Sequence
from functools import cached_property
from itertools import islice

from rps_cp.errors import InputError
from rps_cp.lab.families.stable_random import StableRandom
from rps_cp.messages import plural, quoted
from rps_cp.process.command import CommandOutput, remeasure_peak_mb
from rps_cp.process.watcher import Limits
from rps_cp.strategies.programs.languages import Language
from rps_cp.strategies.programs.program import Program
from rps_cp.stress.findings import Counterexample, Fault, Findings, Trial
from rps_cp.stress.problems import MATCH, ROUNDS, Input, Problem
from rps_cp.stress.programs.output import judge_output
from rps_cp.stress.programs.sanitizers import SanitizedCopy
from rps_cp.stress.programs.source_hints import (
    opens_standard_input,
    where_it_crashes,
    why_input_is_ignored,
)
from rps_cp.stress.shrink import shrink
from rps_cp.stress.subjects import FAULT_OF, Ask, Subject, too_slow

_KEPT_OUTPUT = 1 << 18  # bytes, at the end of the output
_SANITIZED_TRIALS = 50  # for shrinking; each is slow, and the line says more than the input
_REMEMBERED_OUTPUTS, _REPEATED_RUNS = 50, 10
_SMALL_MB = 64  # a peak below this may be the one that the program inherited from this process


class ProgramSubject(Subject):
    """A program, judged as a judge would. But the answer is also read after debugging lines."""

    def __init__(self, program: Program, problem: Problem, seconds: float | None = None) -> None:
        self.program, self.problem = program, problem
        self.limits = judge_limits(problem, program.language, seconds)
        self.has_read = opens_standard_input(program.path)
        self._printed: dict[Input, str] = {}  # by the first runs that ended normally
        self._has_given_seconds = seconds is not None
        self._has_sanitizers = bool(program.language and program.language.has_sanitizers)
        self._checked = ""

    def try_on(self, given: Input, is_own: bool = False) -> Trial:
        output = self._run(given)
        termination = output.termination
        self.has_read |= output.read_input
        trial = Trial(
            given, self.problem.answer(given), termination.cpu_seconds, termination.peak_mb or 0
        )
        if termination.how == "time":
            return trial._replace(faults={Fault.SLOW: self._too_slow(trial, output)})
        if termination.how == "memory":
            used = f"{trial.peak_mb:.0f} MB, of {self.limits.megabytes:g} MB allowed"
            return trial._replace(faults={Fault.MEMORY: used})
        if stopped := self.program.failure(output):
            faults = {FAULT_OF[stopped.cause]: stopped.detail}
            return trial._replace(faults=faults, errors=output.errors)
        if len(self._printed) < _REMEMBERED_OUTPUTS:
            self._printed[given] = output.printed
        return judge_output(trial, output, self.problem.words)

    def refuse_other_problem(self) -> None:
        other = MATCH if self.problem is ROUNDS else ROUNDS
        subject = ProgramSubject(self.program, other, self.limits.seconds)
        answers = {subject.try_on(sample).answer for sample in other.samples}
        if len(answers - {None}) == len(other.samples):
            raise InputError(f"{self.program.label} {other.hint}")

    def with_cause(self, found: Counterexample, ask: Ask) -> Counterexample:
        if found.kind in (Fault.EXTRA_OUTPUT, Fault.SLOW):
            return found
        text = self.problem.text(found.instance)
        if found.kind is Fault.MEMORY:
            return found._replace(hints=self._if_the_stack_takes_the_memory(text))
        stack_mb = self.limits.megabytes if found.kind is Fault.CRASH else None
        hints = self._blamed_line(text, found.trial.errors, stack_mb)
        if not hints and not self._printed:
            hints = why_input_is_ignored(self.program.path, self.has_read, has_printed=True)
        return found._replace(hints=hints)

    def on_unchanging_output(self, only_answer: str) -> list[str]:
        if len(self._printed) < 2:  # a run that was cut off might still have read, or printed
            return super().on_unchanging_output(only_answer)
        outputs, inputs = set(self._printed.values()), plural(len(self._printed), "input")
        is_constant = len(outputs) == 1
        # If the output changes with the input and with nothing else, it was read in some way.
        repeated = islice(self._printed.items(), _REPEATED_RUNS)
        if not self.has_read and not is_constant:
            self.has_read = all(self._run(given).printed == printed for given, printed in repeated)
        hints = [only_answer] if only_answer else []
        if is_constant and not only_answer:
            printed = min(outputs).strip()
            hints = [f"It printed {quoted(printed) if printed else 'nothing'} on each of {inputs}."]
        if not self.has_read:
            hints.insert(0, f"It seems to ignore its input: it was seen to read none of {inputs}.")
        return hints and hints + why_input_is_ignored(
            self.program.path, self.has_read, any(outputs)
        )

    def hidden_fault(
        self, own: Sequence[Input], runs: int | None, random: StableRandom
    ) -> Counterexample | None:
        """Whether an overflow does harm depends on the compiler's layout, so look for any."""
        if not self._has_sanitizers:
            return None
        copy, hints = self._sanitized_copy, list[str]()

        def is_blamed(given: Input) -> bool:
            nonlocal hints
            blamed = copy.blame(self.problem.text(given))
            hints = blamed or hints
            return bool(blamed)

        inputs = own if runs == 0 else [*own, *self.problem.extremes(random)]
        if not (blamed_input := next(filter(is_blamed, inputs), None)):
            self._checked = (
                f"{copy.clean_runs} of {plural(len(inputs), 'chosen input')} ran to the end"
            )
            self._checked += " under the sanitizers, with no complaint"
            return None
        most_trials = 0 if runs == 0 else _SANITIZED_TRIALS
        trial = self.try_on(shrink(blamed_input, self.problem.simpler, is_blamed, most_trials))
        got = next(iter(trial.faults.values()), "the same, in this run")
        return Counterexample(Fault.UNDEFINED, trial._replace(faults={Fault.UNDEFINED: got}), hints)

    def with_measures(self, findings: Findings, costliest: Sequence[Trial]) -> Findings:
        built = self.program.standard and f"as {self.program.standard}"
        notes = {"limits": self._limits_source(), "built": built, "checked": self._checked}
        findings = findings._replace(notes=notes)
        if findings.peak_mb > _SMALL_MB:
            return findings
        texts = {self.problem.text(t.given) for t in costliest if Fault.SLOW not in t.faults}
        arguments = self.program.command(self.limits.megabytes)
        in_empty_folder = self.program.in_empty_folder
        peaks = [remeasure_peak_mb(arguments, text, self.limits, in_empty_folder) for text in texts]
        return findings._replace(peak_mb=max(filter(None, peaks), default=findings.peak_mb))

    @cached_property
    def _sanitized_copy(self) -> SanitizedCopy:
        return SanitizedCopy(self.program)

    def _run(self, given: Input) -> CommandOutput:
        text = self.problem.text(given)
        return self.program.run(text, _KEPT_OUTPUT, self.limits, may_print_more=True)

    def _blamed_line(self, text: str, errors: str, stack_mb: float | None) -> list[str]:
        """C and C++ name no line when they crash, and an overflow may only spoil the answer."""
        if self._has_sanitizers:
            return self._sanitized_copy.blame(text, stack_mb)
        return where_it_crashes(self.program.path, errors)

    def _if_the_stack_takes_the_memory(self, text: str) -> list[str]:
        """Endless recursion reaches the memory limit. On a smaller stack it crashes, at a line."""
        stack_mb = self.limits.megabytes / 8
        output = self.program.run(text, _KEPT_OUTPUT, self.limits, True, stack_mb)
        if output.termination.how != "crash":
            return []
        hint = f"With its stack held to {stack_mb:g} MB it crashes, as endless recursion would."
        return [hint, *self._blamed_line(text, output.errors, stack_mb)]

    def _too_slow(self, trial: Trial, output: CommandOutput) -> str:
        """Printing may be what took the time. No run can show that it would never have ended."""
        if not output.dropped_bytes:
            return too_slow(trial, self.limits)
        lines = plural(output.dropped_lines + output.printed.count("\n"), "line")
        return (
            f"no end within the limit of {self.limits.seconds:g} s, after {lines}: "
            "its output is endless, or too long to print in time"
        )

    def _limits_source(self) -> str:
        language, source = self.program.language, f"those of {self.problem.judge}"
        if language and judge_limits(self.problem, language) != self.problem.limits:
            source += f", with Baekjoon's allowance for {language.name}"
        return source + ", but for the time limit that you gave" * self._has_given_seconds


def judge_limits(
    problem: Problem, language: Language | None, seconds: float | None = None
) -> Limits:
    """Return the judge's limits with the language's allowance. Given `seconds` get no allowance."""
    allowances = (language.seconds, language.megabytes) if language else ((1, 0), (1, 0))
    allowed = (a * limit + b for limit, (a, b) in zip(problem.limits, allowances, strict=True))
    limits = Limits(*allowed)
    return limits._replace(seconds=seconds or limits.seconds)
