"""Try the inputs in order, keep the first counterexample for each kind of fault, and sum up."""

from collections import Counter
from collections.abc import Iterator, Sequence

from rps_cp.game.instance import Instance
from rps_cp.game.rounds import WINNER
from rps_cp.lab.families.stable_random import StableRandom
from rps_cp.stress import causes
from rps_cp.stress.diagnosis import Diagnosis, diagnose
from rps_cp.stress.findings import (
    LIMIT_FAULTS,
    Counterexample,
    Fault,
    Findings,
    InputsMade,
    OwnTest,
    StressProgress,
    Trial,
)
from rps_cp.stress.history import History
from rps_cp.stress.patterns import find_patterns, unrefuted
from rps_cp.stress.problems import MATCH, ROUNDS, Input
from rps_cp.stress.shrink import MOST_TRIALS, shrink
from rps_cp.stress.subjects import MOST_TIME_OUTS, InputGroup, Subject

DEFAULT_RUNS, PROGRESS_STEP = 500, 10
_SECONDS_AT_ONCE, _SECONDS_BY_SHARES, _FEWEST_LARGEST, _COST_AFTER_A_FAILURE = 5, 45, 3, 5
_INPUTS_FOR_A_CHANGE = 40
# The lines that are printed show these faults, so the smallest input is not worth many runs.
_SURPLUS_OUTPUT, _TRIALS_FOR_SURPLUS_OUTPUT = {Fault.EXTRA_OUTPUT, Fault.TOO_MANY_ANSWERS}, 30


def run_tests(
    subject: Subject, own: Sequence[tuple[str, Input]] = (), runs: int | None = None, seed: int = 0
) -> Iterator[StressProgress | Findings]:
    """Test the subject on the user's `own` named inputs, and then on `runs` generated ones.

    With None, the default number is generated, and as many of those run as fit into a minute.
    """
    tester, random = _Tester(subject, seed, runs), StableRandom(f"stress {seed}")
    skipped = []
    for name, given in own:
        trial = tester.count(name, tester.history.run(given, is_own=True))
        yield from tester.first_hints(trial)
        yield OwnTest(name, trial)
        if trial.is_declined:
            skipped.append(f"{name} (not judged)")
        if runs != 0:
            yield from tester.new_counterexamples(trial)
    for number, given in enumerate(subject.inputs(random, total_inputs(runs)), 1):
        if number % PROGRESS_STEP == 0:
            yield InputsMade(number)
        if tried := tester.try_or_skip(number, given):
            yield from tester.first_hints(tried)
            yield from tester.new_counterexamples(tried)
    own_inputs = [given for _, given in own]
    if not tester.findings.faults and (hidden := subject.hidden_fault(own_inputs, runs, random)):
        tester.findings.faults[hidden.kind] += 1
        yield tester.keep(hidden)
    if runs != 0:
        yield from tester.find_causes(random)
    costliest = [trial for trial in (tester.slowest, tester.most_memory) if trial]
    findings = tester.findings._replace(notes={"skipped": ", ".join(skipped)})
    yield subject.with_measures(findings, costliest)


def total_inputs(runs: int | None) -> int:
    """Return how many inputs are generated."""
    return DEFAULT_RUNS if runs is None else runs


class _Tester:
    """The state of one test: the findings so far, the runs, and the time that they took."""

    def __init__(self, subject: Subject, seed: int, runs: int | None) -> None:
        self.subject, self.problem, self.runs = subject, subject.problem, runs
        self.findings = Findings(Counter(), subject.limits, seed)
        self.history = History(subject)
        self.time_outs = Counter[InputGroup]()
        self.slowest: Trial | None = None
        self.most_memory: Trial | None = None
        self.seconds_spent, self.largest_tried, self.has_looked_for_a_change = 0.0, 0, False

    def try_or_skip(self, number: int, given: Input) -> Trial | None:
        """Run a generated input, unless it is like those that timed out or there is no time.

        Each input adds its share of the minute to the time that may be spent. The inputs grow, so
        a slow solution gets some of every size, and what the small ones save goes to the large.
        """
        so_far, group = self.findings, self.subject.group_of(given) if self.time_outs else None
        is_hopeless = self.time_outs.total() >= 2 * MOST_TIME_OUTS and not self.history.words
        if is_hopeless or (group and self.time_outs[group] >= group.most_time_outs):
            self.findings = so_far._replace(skipped=so_far.skipped + 1)
            return None
        allowed = _SECONDS_AT_ONCE + _SECONDS_BY_SHARES * number / DEFAULT_RUNS
        is_needed = self.problem.is_largest(given) and self.largest_tried < _FEWEST_LARGEST
        if self.runs is None and self.seconds_spent > allowed and not is_needed:
            self.findings = so_far._replace(left_out=so_far.left_out + 1)
            return None
        trial = self.count(f"input {number}", self.history.run(given))
        self.largest_tried += is_needed
        # Once it has failed, the user is waiting for the cause, and further inputs matter less.
        has_failed = Fault.WRONG_ANSWER in so_far.faults or not self.history.words
        self.seconds_spent += trial.cpu_seconds * (_COST_AFTER_A_FAILURE if has_failed else 1)
        return trial

    def count(self, name: str, trial: Trial) -> Trial:
        """Count a run for the verdict, and return it."""
        given, so_far = trial.given, self.findings
        if trial.hit_a_limit:
            self.time_outs[self.subject.group_of(given)] += 1
        if trial.is_declined:
            self.findings = so_far._replace(skipped=so_far.skipped + 1)
            return trial
        if not so_far.tried and not trial.answer and not self.time_outs:
            self.subject.refuse_other_problem()
        so_far.faults.update(trial.faults.keys())
        if not self.slowest or trial.cpu_seconds > self.slowest.cpu_seconds:
            where = f"{name} ({self.problem.size(given)})"
            if trial.cpu_seconds > so_far.limits.seconds and Fault.SLOW not in trial.faults:
                where += ", which is above the judge's sizes and not held to that limit"
            self.slowest, so_far = trial, so_far._replace(slowest=(trial.cpu_seconds, where))
        if trial.peak_mb >= so_far.peak_mb:
            self.most_memory, so_far = trial, so_far._replace(peak_mb=trial.peak_mb)
        is_right = trial.answer == trial.expected
        self.findings = so_far._replace(tried=so_far.tried + 1, right=so_far.right + is_right)
        return trial

    def first_hints(self, trial: Trial) -> Iterator[str]:
        """At the first fault, see whether the input makes any difference to the output."""
        may_be_the_cause = self.runs != 0 and trial.faults.keys() - {
            *LIMIT_FAULTS,
            Fault.WRONG_PLAYS,
        }
        is_worth_a_look = may_be_the_cause or (trial.faults and not self.subject.has_read)
        if self.has_looked_for_a_change or not is_worth_a_look:
            return
        self.has_looked_for_a_change, history = True, self.history
        for given in self.problem.inputs(StableRandom("change"), _INPUTS_FOR_A_CHANGE):
            has_changed = len(history.words) > 1 and self.subject.has_read
            is_stuck = not history.words and history.unanswered[Fault.SLOW] >= MOST_TIME_OUTS
            if has_changed or is_stuck:
                break
            history.ask(given)
        only_answer = causes.describe_only_answer(history) if len(history.words) == 1 else ""
        if hints := self.subject.on_unchanging_output(only_answer):
            self.findings = self.findings._replace(hints=hints)
            yield "\n".join(hints)

    def new_counterexamples(self, trial: Trial) -> Iterator[Counterexample]:
        """Yield a counterexample for each kind of fault in this run that has none yet."""
        for fault in trial.faults:
            if all(fault is not known.kind for known in self.findings.counterexamples):
                yield self.keep(self._shrunk(fault, trial))

    def keep(self, found: Counterexample) -> Counterexample:
        """Add a counterexample to the findings, and return it."""
        kept = (*self.findings.counterexamples, found)
        self.findings = self.findings._replace(counterexamples=kept)
        return found

    def find_causes(self, random: StableRandom) -> Iterator[Counterexample]:
        """Explain or describe the faults. Wrong answers come last, so as to heed every run."""
        yield from self._late_counterexamples()
        if self.findings.hints and not self.subject.has_read:
            return
        pairs, history, faults = self._pairs_by_fault(), self.history, self.findings.faults
        lines = [] if pairs is None else causes.describe_pairs(pairs)
        unexplained = faults.keys() - (pairs or {})
        if Fault.EXTRA_OUTPUT in faults:  # the surplus answers may be debugging lines too
            unexplained.discard(Fault.TOO_MANY_ANSWERS)
        statements = []
        for kind in Fault.CRASH, Fault.BAD_OUTPUT, Fault.TOO_MANY_ANSWERS:
            if kind in unexplained:
                statements += find_patterns(kind, self.problem, history.trials, history.ask, random)
        yield from self._late_counterexamples()
        kind, diagnosis = Fault.WRONG_ANSWER, None
        # An answer that never changes would fit several misreadings by chance.
        if kind in faults.keys() - (pairs or {}) and len(history.words) > 1:
            diagnosis = self._diagnosis(random) if self.problem is MATCH else None
            is_named = diagnosis and (diagnosis.named or diagnosis.alike)
            has_line = any(found.suspects for found in self.findings.counterexamples)
            if diagnosis and (is_named or not has_line):
                lines += causes.describe_diagnosis(diagnosis, history)
            if not is_named and not has_line:
                statements += find_patterns(kind, self.problem, history.trials, history.ask, random)
        yield from self._late_counterexamples()
        upheld = list(unrefuted(statements, history.trials.values()))
        lines += [causes.describe_pattern(*statement) for statement in upheld]
        patterns = tuple(pattern for _, pattern in upheld)
        self.findings = self.findings._replace(diagnosis=diagnosis, patterns=patterns, causes=lines)

    def _late_counterexamples(self) -> Iterator[Counterexample]:
        """Count and show each kind of fault that only a run to shrink or to explain has met."""
        for fault, trial in list(self.history.first_with.items()):
            if fault not in self.findings.faults:
                yield from self.new_counterexamples(self.count("a further input", trial))

    def _pairs_by_fault(self) -> dict[Fault, list[tuple[str, str]]] | None:
        """Play each pair alone, if that may explain a fault. No pair is blamed for debugging."""
        kinds = self.findings.faults.keys() - {*LIMIT_FAULTS, Fault.EXTRA_OUTPUT, Fault.UNDEFINED}
        if self.problem is not ROUNDS or self.findings.hints or not kinds:
            return None
        by_fault: dict[Fault, list[tuple[str, str]]] = {}
        for pair in WINNER:
            for fault in self.history.run((pair,)).faults.keys() - {Fault.EXTRA_OUTPUT}:
                by_fault.setdefault(fault, []).append(pair)
        return by_fault

    def _shrunk(self, fault: Fault, trial: Trial) -> Counterexample:
        if fault in LIMIT_FAULTS:
            return self.subject.with_cause(Counterexample(fault, trial), self.history.ask)

        def fails(given: Input) -> bool:
            nonlocal trial
            if (tried := self.history.ask(given)) and fault in tried.faults:
                trial = tried
            return trial is tried

        most_trials = _TRIALS_FOR_SURPLUS_OUTPUT if fault in _SURPLUS_OUTPUT else MOST_TRIALS
        shrink(trial.given, self.subject.simpler, fails, most_trials)
        return self.subject.with_cause(Counterexample(fault, trial), self.history.ask)

    def _diagnosis(self, random: StableRandom) -> Diagnosis:
        def says_yes(trial: Trial | None) -> bool | None:
            return trial.answer == ("1",) if trial and trial.answer else None

        answers = {
            given: answer
            for given, trial in self.history.trials.items()
            if isinstance(given, Instance) and (answer := says_yes(trial)) is not None
        }
        return diagnose(answers, lambda given: says_yes(self.history.ask(given)), random)
