"""What `stress` says about a cause. The solutions here are functions, so that runs cost little."""

import pytest

from rps_cp import replay
from rps_cp.game.rounds import WINNER
from rps_cp.lab.families.stable_random import StableRandom
from rps_cp.stress.features import MATCH_FEATURES
from rps_cp.stress.findings import Fault, Trial
from rps_cp.stress.patterns import find_patterns, unrefuted
from rps_cp.stress.problems import MATCH, ROUNDS
from rps_cp.stress.simulator import Rules, can_win, ways_to_win
from rps_cp.stress.subjects import Subject
from rps_cp.stress.testing import run_tests
from rps_cp.stress.wording import describe_verdict

from support import match, small_instance, true_plays

FEATURES = {feature.words: feature for feature in MATCH_FEATURES}


class Function(Subject):
    """A solution that returns a fault, the lines of its answer, or whether Jiwoo can win."""

    def __init__(self, solve, problem=MATCH, seconds=lambda _: 0):
        self.seconds = seconds
        self.solve, self.problem, self.limits = solve, problem, problem.limits

    def try_on(self, given, is_own=False):
        trial = Trial(given, self.problem.answer(given), self.seconds(given), 0)
        result = self.solve(given)
        if isinstance(result, Fault):
            return trial._replace(faults={result: "as planned"})
        return trial.answered(result if isinstance(result, tuple) else (str(int(result)),))


def findings_on(solve, problem=MATCH, runs=30):
    *_, findings = run_tests(Function(solve, problem), runs=runs, seed=1)
    return findings


def causes(findings):
    return "\n".join([*findings.hints, *findings.causes])


def test_the_ways_to_win_are_the_referees():
    for instance in map(small_instance, range(60)):
        plays = (replay(instance, play).games for play in true_plays(instance))
        true_ways = {tuple(game.winner for game in games) for games in plays}
        assert set(ways_to_win(instance)) == true_ways


@pytest.mark.parametrize(
    ("minho", "is_in_a_row"),
    [([2, 2, 3, 3], True), ([3, 2, 3, 3], False)],
)
def test_two_wins_in_a_row_are_told_from_other_ways_to_k(minho, is_in_a_row):
    # Kyunghee wins the first game with hand 1. She wins the second too, unless Minho draws it.
    instance = match(4, 2, [(1, 2), (1, 3), (1, 4), (3, 2), (4, 3)], [1, 3, 2, 2], minho)
    (feature,) = (each for each in MATCH_FEATURES if "in a row" in each.words)
    assert feature.holds(instance) == is_in_a_row


def test_a_slip_outside_the_catalogue_is_described_with_its_counts():
    findings = findings_on(lambda m: m.wins_needed != m.hand_count and can_win(m))
    says_0, k_is_n = findings.patterns
    assert (says_0.feature, k_is_n.feature) == ("when the true answer is 1", "when K=N")
    assert 2 * k_is_n.passing_with < k_is_n.passing
    assert k_is_n.failing > k_is_n.fresh_failing >= 5
    assert f"All {says_0.failing} wrong answers were 0 instead of 1." in causes(findings)
    assert f"All {k_is_n.failing} times that it answered wrongly were when K=N." in causes(findings)


@pytest.mark.parametrize("gives_up", [False, True])
def test_a_feature_of_all_old_failures_is_not_stated_unless_fresh_inputs_bear_it_out(gives_up):
    subject = Function(lambda m: Fault.CRASH if m.wins_needed in (2, 3) else can_win(m))
    inputs = MATCH.inputs(StableRandom("test"), 40)
    old = [subject.try_on(each) for each in inputs if each.wins_needed != 3]
    k_is_2 = FEATURES["when K=2"]
    assert all(k_is_2.holds(trial.given) for trial in old if trial.faults)

    def ask(given):  # it takes a neighbour to refute the feature: other inputs are not run
        return None if gives_up or given.kyunghee not in scripts else subject.try_on(given)

    scripts = {trial.given.kyunghee for trial in old}
    trials = {trial.given: trial for trial in old}
    assert find_patterns(Fault.CRASH, MATCH, trials, ask, StableRandom("test")) == []


@pytest.mark.parametrize(
    ("first_wrong", "feature"),
    [(100, "on the 100th round"), (99, "when there are 99 rounds or more")],
)
def test_a_slip_in_late_rounds_is_described(first_wrong, feature):
    def solve(rounds):
        return tuple(WINNER[p] if n < first_wrong else "Tie" for n, p in enumerate(rounds, 1))

    findings = findings_on(solve, ROUNDS, runs=13)
    assert findings.patterns[0].feature == feature
    assert len(findings.counterexamples[0].instance) == first_wrong


@pytest.mark.parametrize(("fault", "does"), [(Fault.CRASH, "crashed"), (Fault.SLOW, "ran out")])
def test_an_unchanging_answer_is_not_claimed_for_runs_that_gave_none(fault, does):
    findings = findings_on(lambda m: fault if m.wins_needed == 4 else True, runs=3)
    assert "all its answers were 1. Of " in causes(findings)
    assert f"runs, it {does}" in causes(findings)
    assert ("it crashed were when K=4." in causes(findings)) == (fault is Fault.CRASH)
    assert fault in [found.kind for found in findings.counterexamples]


def test_a_misreading_is_named_together_with_the_crashes_that_it_does_not_explain():
    def solve(instance):
        return (
            Fault.CRASH if instance.hand_count == 3 else can_win(instance, Rules(transposed=True))
        )

    said = causes(findings_on(solve))
    assert "Likely mistake: the matrix is transposed." in said
    assert "runs, it crashed in " in said
    assert "it crashed were when N=3." in said
    assert "answered wrongly" not in said


def test_a_claim_is_withdrawn_if_the_runs_for_another_statement_refute_it():
    def solve(instance):
        asked.append(instance)
        return Fault.CRASH if instance.wins_needed == 4 else len(asked) < 200

    asked = []
    findings = findings_on(solve)
    assert len(asked) > 200
    assert "no mistake is named" in causes(findings)

    (crash,) = (each for each in findings.patterns if each.kind is Fault.CRASH)
    elsewhere = Trial(MATCH.samples[0], ("0",), 0, 0, faults={Fault.CRASH: ""})
    assert not list(unrefuted([(FEATURES[crash.feature], crash)], [elsewhere]))


@pytest.mark.parametrize("growth", [1, 8])
def test_a_slow_solution_gets_about_a_minute_of_inputs_of_all_sizes(growth):
    def seconds(instance):
        return 1.9 / growth ** (9 - instance.hand_count)

    def solve(instance):
        asked.append(instance)
        return can_win(instance)

    asked = []
    *_, findings = run_tests(Function(solve, seconds=seconds), seed=1)
    assert 45 < sum(map(seconds, asked)) < 65
    assert {each.hand_count for each in asked} >= set(range(2, 10))
    assert sum(map(MATCH.is_largest, asked)) >= 3
    assert (findings.tried, findings.left_out) == (len(asked), 500 - len(asked))
    assert "--seed 1 --runs 500 runs them all" in describe_verdict(findings)


@pytest.mark.parametrize("is_right", [True, False])
def test_a_given_number_of_runs_is_kept_whatever_they_cost(is_right):
    subject = Function(lambda match: is_right and can_win(match), seconds=lambda _: 1.9)
    *_, findings = run_tests(subject, runs=50, seed=1)
    assert (findings.tried, findings.left_out) == (50, 0)
