from itertools import permutations

import numpy as np
import pytest

from rps_cp import InputError, Instance, read_instance, replay

from support import MUST_LOSE, match, small_instance, true_plays


def test_a_replay_lists_every_game():
    played = replay(read_instance(MUST_LOSE), [2, 1, 3])
    assert (played.games, played.fault) == (
        (
            ((0, 1), (2, 1), 1, (0, 1, 0)),
            ((1, 2), (2, 2), 2, (0, 1, 1)),
            ((0, 2), (1, 2), 0, (1, 1, 1)),
            ((0, 1), (3, 2), 0, (2, 1, 1)),
        ),
        None,
    )


@pytest.mark.parametrize(
    ("play", "fault"),
    [
        ([2, 1, 1], "repeats hand 1 in game 4"),
        ([2, 1], "stops short: Jiwoo must still play game 4"),
        ([2, 1, 3, 1], "runs on after game 4"),
        ([1, 2], "Minho takes the match"),
        ([4], "there is no hand 4"),
        ([0], "there is no hand 0"),
        ([-1], "there is no hand -1"),
    ],
)
def test_a_faulty_play_is_named(play, fault):
    assert fault in replay(read_instance(MUST_LOSE), play).fault


def test_running_out_of_hands_is_not_stopping_short():
    assert "no hand left" in replay(match(2, 3, [(1, 2)], [2], [2]), [1, 2]).fault


@pytest.mark.parametrize("seed", range(25))
def test_dfs_finds_just_the_plays_that_the_referee_accepts(seed):
    instance = small_instance(seed, most_hands=5)
    orders = (play for length in instance.hands for play in permutations(instance.hands, length))
    assert sorted(play for play in orders if replay(instance, play).won) == true_plays(instance)


def test_an_instance_is_validated_and_immutable():
    script = [1] * 20
    instance = Instance([[1]], 1, script, script)
    script[0] = 7
    assert instance.kyunghee[0] == 1
    with pytest.raises(AttributeError):
        instance.wins_needed = 2
    with pytest.raises(InputError, match="hand 7 in place 1"):
        Instance([[1]], 1, script, script)
    with pytest.raises(InputError, match="row 2 has 1 numbers"):
        Instance([[1, 1], [1]], 1, [1] * 20, [1] * 20)


def test_a_replay_runs_on_until_jiwoo_must_play():
    games, fault, _ = replay(read_instance(MUST_LOSE), [2])
    assert [game.players for game in games] == [(0, 1), (1, 2)]
    assert fault == "the play stops short: Jiwoo must still play game 3"


def test_a_replay_takes_what_a_notebook_holds():
    played = replay(read_instance(MUST_LOSE), np.array([2, 1, 3]))
    assert played.won
    assert {type(hand) for game in played.games for hand in game.hands} == {int}


@pytest.mark.parametrize(
    ("play", "named"),
    [([2.0, 1, 3], "float"), ([2, True, 3], "bool"), ("213", "str"), (2, "int"), ([[2]], "list")],
)
def test_a_play_of_another_type_is_refused(play, named):
    with pytest.raises(InputError, match=f"the play must be .*, not {named}"):
        replay(read_instance(MUST_LOSE), play)


def test_a_file_name_is_not_an_instance():
    with pytest.raises(InputError, match="must be an Instance, not str"):
        replay(MUST_LOSE, [2, 1, 3])
