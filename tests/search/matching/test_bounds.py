"""A bound can only turn a YES into a NO, so each is tested where it fires."""

import random
from collections import Counter
from functools import cache

import pytest

from rps_cp import generate, replay, solve, verify
from rps_cp.events import Settings
from rps_cp.game.instance import renumbered
from rps_cp.game.referee import MatchState, winner_of
from rps_cp.lab.families.built_in import FAMILIES
from rps_cp.lattice.assignment import Assignment, assignments
from rps_cp.lattice.grid import GOAL, Grid
from rps_cp.search.matching import branch_and_bound as tree
from rps_cp.search.matching import stages as matching
from rps_cp.search.matching.path_search import PathSearch

from support import grid_paths, is_yes, matched, small_instance, true_plays

TIGHT = [
    generate(family, wins_needed, seed=seed)
    for family in ("keys", "sparse", "ladder", "ring")
    for wins_needed in (3, 4)
    for seed in range(15)
]
SMALL = TIGHT + [small_instance(seed, most_hands=8, most_wins=5) for seed in range(150)]
MIDDLE = [generate(f, 9, seed=s) for f in ("keys", "sparse", "ring") for s in range(12)]
FORCED = {"greedy": False, "reach": False, "memo": False, "patience": 0}

dfs_says_yes = cache(is_yes)


def has_distinct_hands(demands):
    assignment = Assignment()
    return all(assignment.push(demand) is None for demand in demands)


@pytest.mark.parametrize(
    ("options", "counters"),
    [
        ({}, []),
        (FORCED | {"reach": True, "prices": False}, ["reach_cuts"]),
        (FORCED | {"memo": True, "prices": False}, ["memo_cuts"]),
        (FORCED, ["price_cuts", "trims", "beams"]),
    ],
)
def test_each_bound_forced_on_agrees_with_dfs(options, counters):
    fired = Counter()
    for instance in SMALL:
        answer = matched(instance, **options)
        assert bool(answer.play) == dfs_says_yes(instance)
        fired.update(answer.stats)
    assert all(fired[counter] >= 10 for counter in counters)


@pytest.mark.parametrize("greedy", [True, False])
@pytest.mark.parametrize("patience", [0, 300])
def test_all_plays_come_once_each(greedy, patience):
    for instance in SMALL[::9]:
        events = matching.search(instance, Settings(), greedy=greedy, patience=patience)
        assert sorted(event.play for event in events if hasattr(event, "play")) == true_plays(
            instance
        )


def test_the_tree_loses_no_path_and_makes_up_none(monkeypatch):
    """Not even one that another would hide. The beam is off, as it would cover for the tree."""
    monkeypatch.setattr(tree, "beam_search", lambda *_: ())
    monkeypatch.setattr(tree, "MOST_WAITING", 2)
    stats = Counter()
    for instance in TIGHT[::4] + MIDDLE[::3]:
        if grid := Grid(instance):
            paths = list(
                filter(
                    None, tree.BranchAndBound(instance, grid, stats, Settings()).playable_paths()
                )
            )
            true_paths = [
                path for path in grid_paths(grid) if has_distinct_hands(grid.demands(path))
            ]
            assert sorted(paths) == sorted(true_paths)
    assert stats["splits"] >= 100


def test_every_remembered_failure_really_has_no_play():
    remembered = 0
    for instance in [generate("keys", 6, seed=80), *MIDDLE[::2], *TIGHT]:
        grid = Grid(instance)
        walk = PathSearch(instance, grid, Counter(), reach=bool(remembered % 2), memo=True)
        list(walk.paths(5))  # a walk that is cut short must leave nothing false behind
        list(walk.paths())
        for (node, losses), bags in walk.nogoods.items():
            for bag in bags:
                held = [
                    d for d, run in walk.bit_fields.items() for _ in range((bag & run).bit_count())
                ]
                assert not can_go_on(grid, node, losses, held)
                remembered += 1
    assert remembered >= 500


def can_go_on(grid, node, losses, held):
    if not has_distinct_hands(held):
        return False
    return node == GOAL or any(
        can_go_on(grid, target, later, [*held, grid.demand(node, later == losses)])
        for target, later in grid.successors(node, losses)
        if target >= GOAL
    )


@pytest.mark.parametrize("reach", [True, False])
def test_a_walk_yields_every_play_however_it_is_guided(reach):
    chance = random.Random(0)
    for instance in [generate("keys", 6, seed=80), *MIDDLE[1::2]]:
        grid = Grid(instance)
        walk = PathSearch(instance, grid, Counter(), reach=reach, memo=True)
        found = filter(None, walk.paths(lose_first=lambda *_: chance.random() < 0.3))
        paths = (tuple(grid.demands(path)) for path in grid_paths(grid))
        assert sorted(found) == sorted(path for path in paths if next(assignments(path), None))
        assert walk.is_exhausted


@pytest.mark.parametrize("options", [{}, FORCED, {"prices": False}])
def test_every_no_has_a_certificate(options):
    for instance in SMALL[::3] + MIDDLE[::2]:
        answer = matched(instance, Settings(proof=True), **options)
        assert answer.play or verify(instance, answer.proof)


@pytest.mark.parametrize(("family", "instance_seed", "seed"), [("ring", 106, 0), ("keys", 104, 1)])
def test_a_tree_is_a_certificate(family, instance_seed, seed):
    instance = generate(family, 40, seed=instance_seed)
    answer = matched(instance, Settings(proof=True, seed=seed))
    assert all(kind in answer.proof for kind in ("split", "trim", "prices"))
    assert verify(instance, answer.proof)


@pytest.mark.parametrize("family", FAMILIES)
def test_other_strategies_agree_at_middle_sizes_however_the_hands_are_numbered(family):
    for seed in range(3):
        instance = generate(family, 13, seed=seed)
        order = random.Random(seed).sample(instance.hands, instance.hand_count)
        both = instance, renumbered(instance, order)
        plays = [matched(each, **options).play for each in both for options in ({}, FORCED)]
        plays += [solve(each, name).hands for each, name in zip(both, ("flow", "cnf"), strict=True)]
        assert all(plays) or not any(plays)


def planted(family, wins_needed, seed):
    """Rewrite the scripts so that a random play wins, and takes the scarcest hands to do it."""
    chance, instance = random.Random(seed), generate(family, wins_needed, seed=seed)
    shown = sorted({*instance.kyunghee, *instance.minho})
    prey = {hand: [h for h in shown if instance.beats(hand, h)] for hand in instance.hands}
    winners = chance.sample([hand for hand in prey if prey[hand]], wins_needed)
    spare = [hand for hand in instance.hands if hand not in winners][: wins_needed // 3]
    order = chance.sample(winners[1:] + spare, wins_needed - 1 + len(spare)) + winners[:1]
    scripts, position = [order, list(instance.kyunghee), list(instance.minho)], MatchState()
    while position.champion(instance) is None:
        earlier, later = position.pair
        hand = scripts[earlier][position.played[earlier]]
        if earlier == 0:
            fitting = prey[hand] if hand in winners else [h for h in shown if h not in prey[hand]]
            scripts[later][position.played[later]] = chance.choice(fitting)
        hands = hand, scripts[later][position.played[later]]
        position = position.after(winner_of(instance, position.pair, hands))
    instance = instance.changed(kyunghee=scripts[1], minho=scripts[2])
    assert replay(instance, order).won
    return instance


@pytest.mark.parametrize("family", ["keys", "sparse"])
@pytest.mark.parametrize("seed", range(2))
def test_a_planted_play_is_found(family, seed):
    assert matched(planted(family, 40, seed)).play
    assert matched(planted(family, 36, seed), **FORCED).play


@pytest.mark.parametrize("family", ["keys", "sparse"])
@pytest.mark.parametrize(("model", "wins_needed"), [("flow", 21), ("cnf", 18), ("unrolled", 12)])
def test_the_models_find_a_planted_play_too(family, model, wins_needed):
    assert solve(planted(family, wins_needed, seed=0), model).hands


def test_a_large_no_survives_renumbering():
    for seed in (100, 103, 105, 111):
        instance = generate("keys", 40, seed=seed)
        shuffled = renumbered(instance, random.Random(seed).sample(instance.hands, 80))
        assert matched(instance).play is matched(shuffled).play is None
