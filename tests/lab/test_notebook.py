"""What an instance and a replay show in a notebook, and what a generated instance remembers."""

import pickle

import rps_cp
from rps_cp.game.instance import renumbered
from rps_cp.lab.families.file_names import file_name

from support import HARDEST, cli


def test_an_instance_shows_as_one_line():
    instance = rps_cp.generate("keys", 12)
    assert repr(instance) == "<Instance with N=24, K=12>"
    assert repr(instance.changed(turn_bound=13)) == "<Instance with N=24, K=12, at most 13 turns>"


def test_a_replay_shows_as_the_commands_table():
    shown = repr(rps_cp.replay(rps_cp.read_instance(HARDEST), [2, 3]))
    assert shown.startswith("game  who meets whom")
    assert cli("replay", HARDEST, 2, 3) == (0, f"{shown}\n", "")


def test_a_generated_instance_equals_its_plain_copy_and_survives_pickling():
    instance = rps_cp.generate("sparse:density=3", 4, seed=7)
    plain = rps_cp.Instance(*instance.parts)
    assert (instance, hash(instance)) == (plain, hash(plain))
    assert file_name(pickle.loads(pickle.dumps(instance))) == "sparse+density=3-k4-n6-s7.in"


def test_benchmark_knows_the_family_of_a_generated_instance_but_not_of_a_changed_one():
    first = rps_cp.generate("sparse:density=3", 4, seed=7)
    copies = [first.changed(wins_needed=3), renumbered(first, first.hands[::-1])]
    own = [
        rps_cp.generate(lambda k, n, random: rps_cp.generate("ring", k), 4),
        rps_cp.generate(lambda k, n, random: rps_cp.generate("ring", k, seed=1), 4),
    ]
    instances = [first, rps_cp.generate("keys", 4, seed="a/b"), *own, *copies]
    runs = rps_cp.benchmark(instances, "dfs", "runs.jsonl").astype(object).fillna("")
    assert sorted(zip(runs["family"], runs["instance_seed"], strict=True)) == [
        ("", ""),
        ("", ""),
        ("keys", "a/b"),
        ("lambda", 0),
        ("lambda", 0),
        ("sparse", 7),
    ]
    assert 3 in runs["family.density"].tolist()
