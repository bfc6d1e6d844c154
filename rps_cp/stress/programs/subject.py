"""Test a contestant's program: run it as a judge would, and point at its source."""

from collections.abc import Sequence
from functools import cached_property

from rps_cp.errors import InputError
from rps_cp.game.rounds import WINNER
from rps_cp.lab.families.stable_random import StableRandom
from rps_cp.messages import plural
from rps_cp.process.command import CommandLimits, CommandOutput, remeasure_peak_mb
from rps_cp.strategies.programs.languages import Language
from rps_cp.strategies.programs.program import Program
from rps_cp.stress.findings import LIMIT_FAULTS, Counterexample, Fault, Findings, Trial
from rps_cp.stress.problems import MATCH, ROUNDS, Input, Problem
from rps_cp.stress.programs.output import judge_output
from rps_cp.stress.programs.sanitizers import SanitizedCopy
from rps_cp.stress.programs.source_hints import where_it_crashes, why_input_is_ignored
from rps_cp.stress.shrink import shrink
from rps_cp.stress.subjects import FAULT_OF, Ask, Run, Subject, too_slow

_KEPT_OUTPUT = 1 << 18  # bytes, at the end of the output
_SANITIZED_TRIALS = 50  # for shrinking; each is slow, and the line says more than the input
_SMALL_MB = 64  # a peak below this may be the one that the program inherited from this process


class ProgramSubject(Subject):
    """A program, judged as a judge would. But the answer is also read after debugging lines."""

    def __init__(self, program: Program, problem: Problem, seconds: float | None = None) -> None:
        self.program, self.problem = program, problem
        self.limits = judge_limits(problem, program.language, seconds)
        self.has_read = self.has_printed = False
        self._has_given_seconds = seconds is not None
        self._has_sanitizers = bool(program.language and program.language.has_sanitizers)
        self._sanitized_runs: tuple[int, int] | None = None

    def try_on(self, given: Input) -> Trial:
        text = self.problem.text(given)
        output = self.program.run(text, _KEPT_OUTPUT, self.limits, may_print_more=True)
        termination, printed = output.termination, output.printed.strip()
        self.has_read |= output.read_input
        self.has_printed |= bool(printed)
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
        return judge_output(trial, output, self.problem.words)

    def refuse_other_problem(self) -> None:
        other = MATCH if self.problem is ROUNDS else ROUNDS
        subject = ProgramSubject(self.program, other, self.limits.seconds)
        answers = {subject.try_on(sample).answer for sample in other.samples}
        if len(answers - {None}) == len(other.samples):
            raise InputError(f"{self.program.label} {other.hint}")

    def with_cause(self, found: Counterexample, ask: Ask) -> Counterexample:
        if found.kind is Fault.EXTRA_OUTPUT:
            return found
        if not self._has_sanitizers:
            return found._replace(hints=where_it_crashes(self.program.path, found.trial.errors))
        # C and C++ name no line when they crash, and an overflow may only spoil the answer.
        hints = self._sanitized_copy.blame(self.problem.text(found.instance))
        return found._replace(hints=hints)

    def hidden_fault(self, random: StableRandom) -> Counterexample | None:
        """Whether an overflow does harm depends on the compiler's layout, so look for any."""
        if not self._has_sanitizers:
            return None
        copy, hints = self._sanitized_copy, list[str]()

        def is_blamed(given: Input) -> bool:
            nonlocal hints
            blamed = copy.blame(self.problem.text(given))
            hints = blamed or hints
            return bool(blamed)

        extremes = list(self.problem.extremes(random))
        if not (blamed_input := next(filter(is_blamed, extremes), None)):
            self._sanitized_runs = copy.clean_runs, len(extremes)
            return None
        trial = self.try_on(
            shrink(blamed_input, self.problem.simpler, is_blamed, _SANITIZED_TRIALS)
        )
        got = next(iter(trial.faults.values()), "the same, but by luck")
        return Counterexample(Fault.UNDEFINED, trial._replace(faults={Fault.UNDEFINED: got}), hints)

    def with_measures(self, findings: Findings, costliest: Sequence[Trial]) -> Findings:
        findings = findings._replace(
            limits_source=self._limits_source(),
            standard=self.program.standard,
            sanitized=self._sanitized_runs,
        )
        if findings.peak_mb > _SMALL_MB:
            return findings
        texts = {self.problem.text(t.given) for t in costliest if Fault.SLOW not in t.faults}
        arguments, in_empty_folder = self.program.arguments, self.program.in_empty_folder
        peaks = [remeasure_peak_mb(arguments, text, self.limits, in_empty_folder) for text in texts]
        return findings._replace(peak_mb=max(filter(None, peaks), default=findings.peak_mb))

    def with_causes(self, findings: Findings, has_answered: bool, run: Run) -> Findings:
        faults = findings.faults.keys()
        if faults <= {*LIMIT_FAULTS, Fault.EXTRA_OUTPUT, Fault.UNDEFINED}:
            return findings
        if not self.has_printed and Fault.BAD_OUTPUT in faults:
            findings = findings._replace(always="nothing")
        if findings.always or not (has_answered or Fault.TOO_MANY_ANSWERS in faults):
            hints = why_input_is_ignored(self.program.path, self.has_read, self.has_printed)
            return findings._replace(hints=hints)
        return self._with_failed_pairs(findings, run) if self.problem is ROUNDS else findings

    @cached_property
    def _sanitized_copy(self) -> SanitizedCopy:
        return SanitizedCopy(self.program)

    def _with_failed_pairs(self, findings: Findings, run: Run) -> Findings:
        """Play each pair alone. Debugging lines are a finding of their own, and no pair's fault."""
        faults_of = {pair: run((pair,)).faults.keys() - {Fault.EXTRA_OUTPUT} for pair in WINNER}
        by_fault = {fault: [pair for pair in WINNER if fault in faults_of[pair]] for fault in Fault}
        return findings._replace(
            failed_pairs=[pair for pair in WINNER if faults_of[pair]],
            pairs_by_fault={fault: pairs for fault, pairs in by_fault.items() if pairs},
        )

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
) -> CommandLimits:
    """Return the judge's limits with the language's allowance. Given `seconds` get no allowance."""
    allowances = (language.seconds, language.megabytes) if language else ((1, 0), (1, 0))
    allowed = (a * limit + b for limit, (a, b) in zip(problem.limits, allowances, strict=True))
    limits = CommandLimits(*allowed)
    return limits._replace(seconds=seconds or limits.seconds)
