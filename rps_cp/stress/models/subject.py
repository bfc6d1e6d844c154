"""Test a model or a search: judge its verdicts and its plays, also far above the judge's sizes."""

from collections.abc import Iterator, Sequence

from rps_cp.events import Settings
from rps_cp.game.instance import Instance
from rps_cp.game.judge import has_judge_size
from rps_cp.lab.families.stable_random import StableRandom
from rps_cp.process.pool import WorkerPool
from rps_cp.result import Cause
from rps_cp.strategies.base import Strategy
from rps_cp.strategies.run import run
from rps_cp.stress.findings import Counterexample, Fault, Findings, Trial
from rps_cp.stress.models.deep_inputs import FAMILIES, SourcedInput, model_inputs, smaller_planted
from rps_cp.stress.models.loss_bound import describe_loss_bound
from rps_cp.stress.models.suspects import find_suspects
from rps_cp.stress.problems import MATCH, Input, true_answer
from rps_cp.stress.subjects import FAULT_OF, Ask, InputGroup, Subject, too_slow

_MOST_HANDS_FOR_ALL_PLAYS = 6
_MODELS_WALL_TIME = 3  # times the limit
_OWN_TEST_SECONDS = 60  # above the judge's sizes, where the judge's limit means nothing
_NO_LINE_IF_LOOSE = "A constraint is missing or too loose, so no line is named."


class ModelSubject(Subject):
    """A model or a search. It also gets what the judge never gives, and may be slow on that."""

    def __init__(
        self, strategy: Strategy, pool: WorkerPool, seconds: float | None, lists_plays: bool
    ) -> None:
        self.strategy, self.pool = strategy, pool
        self.limits = MATCH.limits._replace(seconds=seconds or MATCH.limits.seconds)
        self._own_test_seconds = seconds or _OWN_TEST_SECONDS
        self.lists_plays = lists_plays
        self._latest: SourcedInput | None = None  # the input that was generated last
        self._largest_k: dict[str, int] = {}

    def inputs(self, random: StableRandom, total: int) -> Iterator[Input]:
        for generated in model_inputs(random, total):
            self._latest = generated
            yield generated.instance

    def simpler(self, given: Input) -> Iterator[Input]:
        """Few edits keep a match extreme, so smaller planted matches are tried before any edit."""
        assert isinstance(given, Instance)
        if not has_judge_size(given):
            yield from smaller_planted(given.wins_needed)
        yield from super().simpler(given)

    def group_of(self, given: Input) -> InputGroup:
        """A family's instances come in order of size, so one time-out is enough to skip it."""
        assert isinstance(given, Instance)
        if has_judge_size(given):
            return super().group_of(given)
        source = self._with_source(given).source
        return InputGroup(source, most_time_outs=1) if source in FAMILIES else InputGroup(source)

    def try_on(self, given: Input, is_own: bool = False) -> Trial:
        """Judge the verdict and, on a small input, the whole set of plays."""
        assert isinstance(given, Instance)
        is_timed = has_judge_size(given)
        # If the user has asked for this very input, a large one is worth a longer wait.
        seconds = self._own_test_seconds if is_own and not is_timed else self.limits.seconds
        settings = Settings(seconds * (_MODELS_WALL_TIME if is_timed else 1))
        (result,) = run(given, self.strategy, settings, self.pool)
        cpu_seconds, peak_mb = result.cpu_seconds or 0, result.peak_memory_mb or 0
        _, source, planted_play = self._with_source(given)
        expected = ("1",) if planted_play or result.hands else true_answer(given, self.pool)
        trial = Trial(given, expected, cpu_seconds, peak_mb)
        if result.cause is Cause.TOO_LARGE:
            return trial._replace(why_declined=f"it is too large: {result.detail}")
        if result.cause is Cause.TIME and not is_timed:
            why = f"no answer within {seconds:g} s; a higher --time-limit gives it longer"
            return trial._replace(why_declined=why)
        if result.cause is Cause.TIME or (is_timed and cpu_seconds > self.limits.seconds):
            return trial._replace(faults={Fault.SLOW: too_slow(trial, self.limits)})
        if result.cause:
            return _failed(trial, result.cause, result.detail)
        self._largest_k[source] = max(given.wins_needed, self._largest_k.get(source, 0))
        trial = trial.answered((result.verdict.digit,))
        if trial.faults or not result.hands or given.hand_count > _MOST_HANDS_FOR_ALL_PLAYS:
            return trial
        return self._with_faults_in_plays(trial, given) if self.lists_plays else trial

    def with_cause(self, found: Counterexample, ask: Ask) -> Counterexample:
        instance, misses_plays = found.instance, found.trial.misses_plays
        assert isinstance(instance, Instance)
        if found.trial.is_too_loose:
            return found._replace(hints=[_NO_LINE_IF_LOOSE])
        is_false_no = found.kind is Fault.WRONG_ANSWER and found.trial.expected == ("1",)
        if not is_false_no and not misses_plays:
            return found
        suspects, note = find_suspects(self.strategy, instance, misses_plays, self.pool)
        loss_bound = describe_loss_bound(instance, ask) if is_false_no else ""
        return found._replace(suspects=suspects, hints=list(filter(None, [note, loss_bound])))

    def with_measures(self, findings: Findings, costliest: Sequence[Trial]) -> Findings:
        return findings._replace(largest_k=dict(self._largest_k))

    def _with_source(self, instance: Instance) -> SourcedInput:
        latest = self._latest
        return latest if latest and latest.instance is instance else SourcedInput(instance)

    def _with_faults_in_plays(self, trial: Trial, instance: Instance) -> Trial:
        from rps_cp.answering.cross_check import check_result

        settings = Settings(self.limits.seconds * _MODELS_WALL_TIME, all_plays=True)
        found = list(run(instance, self.strategy, settings, self.pool))
        if cause := found[-1].cause:  # the time limit is for an answer, not for all plays
            return trial if cause.is_limit else _failed(trial, cause, found[-1].detail)
        checked = check_result(
            instance, found[-1], plays=[each.hands for each in found if each.hands]
        )
        if checked.status != "disagreed":
            return trial
        faults = {Fault.WRONG_PLAYS: checked.detail}
        return trial._replace(faults=faults, misses_plays=bool(checked.missing_play))


def _failed(trial: Trial, cause: Cause, detail: str) -> Trial:
    if cause is Cause.WRONG_PLAY:
        trial, detail = trial._replace(is_too_loose=True), f"it is too loose: {detail}"
    return trial._replace(faults={FAULT_OF[cause]: detail})
