"""Every model, under every option, against the rules and against plain backtracking."""

from itertools import islice

import pytest

from rps_cp import Verdict, generate, read_instance, solve
from rps_cp.options.labels import format_value
from rps_cp.options.signatures import function_options
from rps_cp.strategies.catalogue import SEARCHES, built_in_names, find_strategy

from support import HARDEST, MUST_LOSE, all_plays, is_yes, match, small_instance, true_plays

MODELS = [name for name in built_in_names() if name not in SEARCHES]
NUMBERS = {}  # the values to try for each option that is a number, as in "flow:depth": [1, 5]


def variants():
    """Each other value of a model's own options. tests/engines has those of the engines."""
    for name in MODELS:
        for key, option in function_options(find_strategy(name).load().build).items():
            is_boolean = isinstance(option.default, bool)
            values = option.choices or ((True, False) if is_boolean else NUMBERS[f"{name}:{key}"])
            yield from (f"{name}:{key}={format_value(v)}" for v in values if v != option.default)
    yield "places:counts=off,passed=off"
    yield "flow:places=off,ahead=off,redundant=off"


RULES = {
    "Jiwoo loses a draw": (match(2, 1, [], [1], [1]), []),
    "N = 1": (match(1, 1, [], [1], [1]), []),
    "K > N": (match(2, 3, [(1, 2)], [2], [2]), []),
    "he need not use every hand": (match(3, 1, [(2, 1)], [1], [3]), [(2,)]),
    "he runs out of hands": (match(2, 2, [(1, 2)], [2], [2]), []),
    "a draw of the rivals goes to Minho": (
        match(3, 2, [(1, 3), (2, 3)], [1, 1, 3], [1, 3]),
        [(3, 1, 2), (3, 2, 1)],
    ),
    "a script moves on only when its owner plays": (
        match(3, 2, [(1, 3), (2, 3)], [3, 1], [3, 1]),
        [(1, 2), (2, 1)],
    ),
    "he loses on purpose a game that he could win": (
        match(4, 2, [(1, 3), (1, 4), (2, 4)], [3, 3, 4], [3, 3]),
        [(3, 1, 2), (4, 1, 2)],
    ),
    "a rival reaches K first": (match(4, 2, [(1, 3), (2, 3), (1, 4)], [1, 1, 3], [4, 3]), []),
}


@pytest.mark.parametrize("strategy", built_in_names())
@pytest.mark.parametrize("rule", RULES)
def test_the_rules_that_people_misread(rule, strategy):
    instance, plays = RULES[rule]
    assert all_plays(instance, strategy) == plays


@pytest.mark.parametrize("strategy", MODELS)
def test_the_examples(strategy):
    assert solve(read_instance(HARDEST), strategy).verdict is Verdict.NO
    assert len(solve(read_instance(MUST_LOSE), strategy).hands) == 3


def seeded(count, answer, **sizes):
    """So many instances with this answer, and hands enough for a loss."""
    instances = (small_instance(seed, **sizes) for seed in range(10_000))
    roomy = (each for each in instances if each.hand_count > each.wins_needed > 1)
    return list(islice((each for each in roomy if is_yes(each) == answer), count))


SMALL = [*seeded(15, True, most_hands=5), *seeded(7, False, most_hands=5)]


def assert_agrees(instance, strategy):
    plays = true_plays(instance)
    assert all_plays(instance, strategy) == plays
    if ":" in strategy:  # listing turns off any option that may drop plays
        assert solve(instance, strategy).verdict is (Verdict.YES if plays else Verdict.NO)


@pytest.mark.parametrize("strategy", MODELS)
def test_the_same_plays_as_dfs(strategy):
    for instance in SMALL:
        assert_agrees(instance, strategy)


@pytest.mark.parametrize("strategy", ["unrolled:grid=on", "flow:spare=off", "places:spare=off"])
@pytest.mark.parametrize("family", ["random", "upsets"])
def test_the_same_plays_as_dfs_without_draws(strategy, family):
    for seed in range(3):
        assert_agrees(generate(family, 3 + seed % 2, 6, seed), strategy)


@pytest.mark.parametrize("strategy", list(variants()))
def test_the_same_plays_as_dfs_under_each_option(strategy):
    for instance in SMALL[8:18]:  # seven that he wins, and three that he cannot
        assert_agrees(instance, strategy)


@pytest.mark.parametrize("answer", [Verdict.YES, Verdict.NO])
def test_the_same_verdicts_as_dfs_up_to_the_judges_sizes(answer):
    for instance in seeded(16, answer is Verdict.YES, most_hands=9, most_wins=6):
        for strategy in ("unrolled", "flow", "places"):
            assert solve(instance, strategy).verdict is answer


@pytest.mark.parametrize(("wins_needed", "hand_count"), [(6, 9), (7, 9), (6, 10)])
def test_unrolled_builds_the_grid_only_above_the_judges_sizes(wins_needed, hand_count):
    instance = generate("random", wins_needed, hand_count)
    default, on, off = (
        solve(instance, f"unrolled{options}").stats["variables"]
        for options in ("", ":grid=true", ":grid=off")
    )
    assert on > off
    assert default == (off if (wins_needed, hand_count) == (6, 9) else on)
