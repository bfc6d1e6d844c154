"""Find the features that all failing inputs share, and try to refute each on fresh inputs."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import islice, takewhile

from rps_cp.game.instance import Instance
from rps_cp.lab.families.stable_random import StableRandom
from rps_cp.stress.features import Feature
from rps_cp.stress.findings import Fault, Pattern, Trial
from rps_cp.stress.problems import Input, Problem
from rps_cp.stress.simulator import MOST_HANDS
from rps_cp.stress.subjects import Ask

_SURVEYED = 200  # ordinary inputs, which show how common a feature is
_MOST_PATTERNS, _MOST_TESTS = 3, 12
_MOST_LEFT = 2 / 3  # a further statement must leave at most this share of the passing inputs
_WITH_FEATURE, _FEWEST_FRESH_FAILURES = 40, 5
_WITHOUT_FEATURE, _FEWEST_WITHOUT, _NEIGHBOURS_MADE = 150, 40, 1500

Statement = tuple[Feature, Pattern]
"""A feature, and the words and the counts with which it is reported."""


def find_patterns(
    kind: Fault, problem: Problem, trials: Mapping[Input, Trial], ask: Ask, random: StableRandom
) -> list[Statement]:
    """Return up to three tested statements on when a fault of this kind occurs.

    `trials` are all runs so far. They do not tell how common a feature is, because many were chosen
    for being small or nearly failing, so fresh ordinary inputs are surveyed for that.
    """
    if not any(trial.answer for trial in trials.values()):
        return []  # there is no passing input to compare with
    search = _PatternSearch(kind, problem, ask, random)
    for trial in trials.values():
        search.note(trial)
    search.survey()
    tested: dict[Feature, tuple[int, int]] = {}
    for _ in range(_MOST_TESTS):
        untested = [feature for feature in search.best() if feature not in tested]
        if not untested:
            break
        if counts := search.try_to_refute(untested[0]):
            tested[untested[0]] = counts
    return [(each, search.pattern(each, *tested[each])) for each in search.best() if each in tested]


def unrefuted(statements: Iterable[Statement], trials: Collection[Trial]) -> Iterator[Statement]:
    """Yield those that hold for all these runs too, with their counts brought up to date."""
    for feature, pattern in statements:
        failing = [trial for trial in trials if pattern.kind in trial.faults]
        if all(_fits(feature, each) for each in failing):
            yield feature, pattern._replace(failing=max(pattern.failing, len(failing)))


class _PatternSearch:
    """`candidates` are the features that every failing input so far has.

    An input *passes* if it is answered without this kind of fault. A run that ends with no answer
    for another reason, such as a time-out, is evidence for neither side.
    """

    def __init__(self, kind: Fault, problem: Problem, ask: Ask, random: StableRandom) -> None:
        self._kind, self._problem, self._ask, self._random = kind, problem, ask, random
        self.candidates = list(problem.features)
        self._seen: set[Input] = set()
        self._failing: list[Input] = []
        self._surveyed: list[set[Feature]] = []  # the candidates of each ordinary passing input

    def note(self, trial: Trial) -> None:
        """Strike off the candidates that this run refutes."""
        self._seen.add(trial.given)
        if self._kind in trial.faults:
            self._failing.append(trial.given)
            self.candidates = [each for each in self.candidates if _fits(each, trial)]

    def survey(self) -> None:
        """Find out how many ordinary passing inputs have each candidate."""
        inputs = self._problem.inputs(self._random, _SURVEYED) if self.candidates else ()
        for trial in filter(self._passes, self._run(inputs)):
            self._surveyed.append({each for each in self.candidates if each.holds(trial.given)})

    def best(self) -> list[Feature]:
        """Return the true answer, if that is shared, and the features that narrow it down most."""
        is_about_answers = self._kind is Fault.WRONG_ANSWER
        chosen = [each for each in self.candidates if each.mistake and is_about_answers]
        rare = [each for each in self.candidates if self._is_rare(each)]
        while rare and len(chosen) < _MOST_PATTERNS:
            left = [features for features in self._surveyed if features.issuperset(chosen)]
            counts = {each: sum(each in features for features in left) for each in rare}
            rarest = min(rare, key=lambda each: (counts[each], self._passing_with(each)))
            says_more = counts[rarest] < _MOST_LEFT * len(left)
            if not says_more:
                break
            chosen.append(rarest)
        return chosen

    def try_to_refute(self, feature: Feature) -> tuple[int, int] | None:
        """Return how many fresh inputs failed with the feature, and how many passed without it.

        The feature is struck off if one fails without it, or if there is too little evidence. The
        inputs that have it go first, so that the failing ones among them give more neighbours.
        """
        having = self._near_failures(feature, True, _WITH_FEATURE)
        lacking = self._near_failures(feature, False, _WITHOUT_FEATURE)
        failed = sum(self._kind in trial.faults for trial in having)
        passed = sum(map(self._passes, lacking)) + len(self._surveyed) - self._passing_with(feature)
        has_evidence = failed >= _FEWEST_FRESH_FAILURES and passed >= _FEWEST_WITHOUT
        if has_evidence and feature in self.candidates:
            return failed, passed
        self.candidates = [each for each in self.candidates if each is not feature]
        return None

    def pattern(self, feature: Feature, fresh_failing: int, fresh_without: int) -> Pattern:
        return Pattern(
            self._kind,
            feature.words,
            len(self._failing),
            len(self._surveyed),
            self._passing_with(feature),
            fresh_failing,
            fresh_without,
        )

    def _passes(self, trial: Trial) -> bool:
        return bool(trial.answer) and self._kind not in trial.faults

    def _passing_with(self, feature: Feature) -> int:
        return sum(feature in features for features in self._surveyed)

    def _is_rare(self, feature: Feature) -> bool:
        return 2 * self._passing_with(feature) < len(self._surveyed)

    def _run(self, inputs: Iterable[Input]) -> Iterator[Trial]:
        """Run the inputs that are fresh."""
        for given in inputs:
            if given not in self._seen and (trial := self._ask(given)):
                self.note(trial)
                yield trial

    def _near_failures(self, feature: Feature, has_feature: bool, most: int) -> list[Trial]:
        """Run neighbours of the failing inputs, for as long as the feature is a candidate."""
        random, failing = self._random, self._failing
        tries = takewhile(lambda _: feature in self.candidates, range(_NEIGHBOURS_MADE))
        chosen = (failing[random.pick(range(len(failing)))] for _ in tries)
        nearby = (self._problem.nearby(random, given) for given in chosen)
        wanted = (given for given in nearby if feature.holds(given) == has_feature)
        return list(islice(self._run(wanted), most if failing else 0))


def _fits(feature: Feature, failing: Trial) -> bool:
    if isinstance(failing.given, Instance) and failing.given.hand_count > MOST_HANDS:
        return False  # the simulator cannot work out its features
    if feature.wrong_line:
        lines = enumerate(zip(failing.answer or (), failing.expected, strict=False), 1)
        if [number for number, (got, true) in lines if got != true] != [feature.wrong_line]:
            return False
    return feature.holds(failing.given)
