"""Too large to list all plays: the models against each other, and against planted plays."""

import random
from itertools import combinations

import pytest

from rps_cp import Instance, Verdict, generate, replay, solve

ON_THE_GRID = ["places", "places:counts=off", "flow", "unrolled"]


@pytest.mark.parametrize(
    ("family", "wins", "hands"),
    [("ring", 12, 15), ("keys", 9, 18), ("ladder", 9, 11), ("sparse", 11, 14), ("upsets", 14, 15)],
)
def test_the_same_verdicts_as_on_the_lattice_however_the_hands_are_numbered(family, wins, hands):
    verdicts = set()
    for seed in range(4):
        instance = generate(family, wins, hands, seed)
        verdicts.add(expected := solve(instance, "cnf").verdict)
        for strategy in ON_THE_GRID:
            assert solve(instance, strategy, seed=seed % 3).verdict is expected, (strategy, seed)
    assert verdicts == {Verdict.YES, Verdict.NO}


@pytest.mark.parametrize(("family", "wins"), [("upsets", 40), ("ring", 26), ("keys", 16)])
@pytest.mark.slow
def test_the_same_verdicts_as_matching_where_a_match_needs_many_losses(family, wins):
    verdicts = set()
    for seed in range(6):
        instance = generate(family, wins, wins + 3 if family == "upsets" else None, seed)
        verdicts.add(expected := solve(instance, "matching").verdict)
        for strategy in ("places", "flow", "unrolled"):
            assert solve(instance, strategy).verdict is expected, (strategy, seed)
    assert verdicts == {Verdict.YES, Verdict.NO}


def written_around(matrix, play, lost, shown, chance, filler):
    """A match in which `play` wins, and loses just the turns in `lost`.

    `shown(hand, wins)` is the rival's hand against `hand`. All other places are from `filler`.
    """
    scripts, rival, wins = ([], []), 0, len(play) - len(lost)
    for turn, hand in enumerate(play):
        scripts[rival].append(shown(hand, turn not in lost))
        rival = 1 - rival
        if turn in lost:
            for script in scripts:
                script.append(chance.choice(filler))
            rival = 0 if matrix[scripts[0][-1] - 1][scripts[1][-1] - 1] == 2 else 1
    length = max(2 * wins, 20)
    padded = (script + chance.choices(filler, k=length - len(script)) for script in scripts)
    instance = Instance(matrix, wins, *padded)
    assert replay(instance, play).won
    return instance


def outcomes(size, beats):
    hands = range(1, size + 1)
    return [[1 + beats(one, other) - beats(other, one) for other in hands] for one in hands]


def sparse(seed, wins, losses):
    """A play that uses every hand. Few pairs are decided."""
    chance, size = random.Random(seed), wins + losses
    hands = range(1, size + 1)
    pairs = {(a, b) for a, b in combinations(hands, 2) if chance.random() < 0.05 or b == a + 1}
    pairs = pairs - {(1, size)} | {(size, 1)}  # so each hand beats some other
    matrix = outcomes(size, lambda *pair: pair in pairs)

    def shown(hand, wins):
        return chance.choice([other for other in hands if ((hand, other) in pairs) == wins])

    play, lost = chance.sample(hands, size), chance.sample(range(size - 1), losses)
    return written_around(matrix, play, lost, shown, chance, hands)


def in_groups(seed, sizes, nested=False):
    """Each group of hands beats one hand, which is shown just as often as the group has members.

    So every winning play uses up every group. If `nested`, later groups beat that hand too.
    The beaten hands beat nothing, and each is needed for a loss.
    """
    chance, wins = random.Random(seed), sum(sizes)
    victims = [wins + 1 + group for group, size in enumerate(sizes) for _ in range(size)]
    size = wins + len(sizes)

    def beats(one, other):
        return one <= wins < other and (
            other <= victims[one - 1] if nested else other == victims[one - 1]
        )

    play = [*chance.sample(range(2, size + 1), size - 1), 1]
    lost = [turn for turn, hand in enumerate(play) if hand > wins]

    def shown(hand, wins):
        return victims[hand - 1] if wins else 1

    return written_around(outcomes(size, beats), play, lost, shown, chance, [1])


def ladder(seed, wins, losses):
    """The higher hand wins. He wins by one step, and loses with the lowest hands, by a draw."""
    chance, size = random.Random(seed), wins + losses
    play = [*chance.sample(range(1, size), size - 1), size]
    lost = [turn for turn, hand in enumerate(play) if hand <= losses]
    matrix = outcomes(size, lambda one, other: one > other)
    return written_around(matrix, play, lost, lambda hand, wins: hand - wins, chance, [size])


@pytest.mark.parametrize("seed", range(4))
def test_a_planted_play_is_a_yes(seed):
    instance = sparse(seed, 12, 5)
    for strategy in ON_THE_GRID:
        assert solve(instance, strategy, seed=seed % 2).verdict is Verdict.YES


NO_HAND_TO_SPARE = {
    "groups of 5 and 1": in_groups(0, [5, 1]),
    "groups of 1, 2 and 3": in_groups(1, [1, 2, 3]),
    "groups of 2, 3 and 4": in_groups(2, [2, 3, 4]),
    "groups of 7 and 1": in_groups(3, [7, 1]),
    "one group of 7": in_groups(4, [7]),
    "nested groups of 2, 2 and 2": in_groups(5, [2, 2, 2], nested=True),
    "nested groups of 1, 4 and 3": in_groups(6, [1, 4, 3], nested=True),
    "groups of 4, 2, 1 and 1": in_groups(7, [4, 2, 1, 1]),
    "a ladder with one loss": ladder(0, 8, 1),
    "a ladder with three losses": ladder(1, 6, 3),
    "a ladder with four losses": ladder(2, 8, 4),
    "sparse without a loss": sparse(0, 9, 0),
    "sparse with three losses": sparse(1, 8, 3),
}


@pytest.mark.parametrize(
    "strategy",
    [
        "automaton:redundant=on",
        "cnf",
        "cnf:slots=places,symmetry=on",
        "csp",
        "flow",
        "flow:graph=lattice,spare=off,symmetry=on",
        "linear:solver=ortools",
        "places",
        "places:counts=off,graph=lattice,spare=off",
        "unrolled:grid=on",
        "unrolled:grid=off,symmetry=on",
    ],
)
def test_no_redundant_constraint_rules_out_a_yes_with_no_hand_to_spare(strategy):
    if strategy.startswith("linear"):
        pytest.importorskip("cpmpy")
    for name, instance in NO_HAND_TO_SPARE.items():
        assert solve(instance, strategy).verdict is Verdict.YES, name
