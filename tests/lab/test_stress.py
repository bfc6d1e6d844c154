import subprocess
from itertools import pairwise
from pathlib import Path

import pytest

from rps_cp import format_instance, read_instance, replay
from rps_cp.formats.strict import read_strict_instance
from rps_cp.lab.families import Dice
from rps_cp.lab.stress.hunt import DEFAULT_RUNS
from rps_cp.lab.stress.inputs import aimed_inputs, size_of
from rps_cp.lab.stress.inputs import is_yes as expected_answer
from rps_cp.lab.stress.misreadings import CATALOGUE, Rules, can_win

from support import (
    HARDEST,
    MUST_LOSE,
    ROOT,
    cli,
    is_yes,
    match,
    needs,
    program,
    save,
    small_instance,
    true_plays,
)

# The slips of contestant.c, in the order of the catalogue.
MISREAD = """never-loses game-number draw-challenger draw-holder draw-earlier all-hands
rival-ignored round-robin transposed reuse"""
SLIPS = """k-plus-one k-minus-one rival-k-plus-one games-3k-3 games-12 skips-last-hand
script-hand-plus-one wins-kept places-kept used-kept eight-turns"""


@pytest.fixture(scope="module")
def contestant(tmp_path_factory):
    binary = tmp_path_factory.mktemp("c") / "contestant"
    subprocess.run(
        ["cc", "-O2", "-o", binary, Path(__file__).with_name("contestant.c")], check=True
    )
    return binary


@pytest.fixture(scope="module")
def inputs():
    return aimed_inputs(Dice("test"), DEFAULT_RUNS)


def stress(strategy, *more, runs=60):
    return cli("stress", strategy, *more, "--runs", runs, "--seed", 1)


def test_the_simulator_plays_the_true_rules_by_default():
    for instance in map(small_instance, range(100)):
        assert can_win(instance, Rules()) == is_yes(instance)


def test_inputs_are_valid_balanced_and_small_first(inputs):
    assert all(read_strict_instance(save("x.in", each)) == each for each in inputs)
    assert sum(map(expected_answer, inputs)) == len(set(inputs)) / 2
    assert all(size_of(one) <= size_of(other) for one, other in pairwise(inputs))
    assert {(1, 1), (9, 6)} <= set(map(size_of, inputs))
    assert any(each.wins_needed > each.hand_count > 1 for each in inputs)


def test_some_input_needs_all_13_games(inputs):
    def fewest_games(instance):
        return min(len(replay(instance, play).games) for play in true_plays(instance))

    largest = (each for each in inputs if size_of(each) == (9, 5) and expected_answer(each))
    assert 13 in map(fewest_games, largest)


@needs("cc")
@pytest.mark.parametrize("slip", SLIPS.split())
def test_the_default_inputs_expose_slips_outside_the_catalogue(contestant, inputs, slip):
    def answer(instance):
        return subprocess.check_output([contestant, slip], input=format_instance(instance).encode())

    assert any(int(answer(instance)) != expected_answer(instance) for instance in inputs)


@needs("cc")
@pytest.mark.parametrize(
    ("slip", "misreading"), list(zip(MISREAD.split(), CATALOGUE, strict=True)), ids=MISREAD.split()
)
def test_each_misreading_is_named(contestant, slip, misreading):
    status, out, _ = stress(f"cmd:{contestant} {slip}")
    assert status == 1
    assert f"Likely mistake: {misreading.mistake}." in out
    assert misreading.true_rule in out


@needs("cc")
@pytest.mark.parametrize("slip", ["k-minus-one", "rival-k-plus-one", "skips-last-hand"])
def test_another_slip_gets_no_guess(contestant, slip):
    status, out, _ = stress(f"cmd:{contestant} {slip}")
    assert status == 1
    assert "None of the known misreadings" in out


@needs("cc")
def test_a_right_program_is_not_accused(contestant):
    status, out, _ = stress(f"cmd:{contestant}", runs=100)
    assert (status, Path("counterexamples").exists()) == (0, False)
    assert "No wrong answer on 100 inputs." in out


@pytest.mark.usefixtures("any_platform")
def test_a_failure_is_shrunk_and_saved_beside_older_ones():
    older = save("found/wrong-answer-1.in", "older")
    status, out, _ = stress(program("print(1)"), HARDEST, "-o", "found", runs=2)
    assert status == 1
    assert "expected: 0\ngot:      1\n\nJiwoo cannot win" in out
    names = sorted(path.name for path in Path("found").iterdir())
    assert names == ["wrong-answer-1.in", "wrong-answer-2.in", "wrong-answer-2.out"]
    assert size_of(read_strict_instance("found/wrong-answer-2.in")) == (1, 1)
    assert (Path(older).read_text(), Path("found/wrong-answer-2.out").read_text()) == (
        "older",
        "0\n",
    )


def test_the_seed_repeats_the_run():
    wrong = program("print(0)")
    first = cli("stress", wrong, "--runs", 10)[1]
    assert cli("stress", wrong, "--runs", 10, "--seed", first.split()[1])[1] == first


def test_slowness_crashes_and_bad_output_are_their_own_kinds_and_the_hunt_goes_on():
    code = "import time\nn = int(input().split()[0])\nif n == 9: time.sleep(99)\n"
    code += "print([0, 'x'][n] if n < 3 else 0)"
    own = [
        save(f"{n}.in", each)
        for n, each in enumerate(match(n, 1, [(1, 2)], [1], [1]) for n in (1, 2))
    ]
    status, out, _ = stress(program(code), HARDEST, *own, MUST_LOSE, "--time-limit", 1, runs=2)
    assert status == 1
    assert "slow, not wrong" in out
    saved = sorted(path.stem for path in Path("counterexamples").glob("*.in"))
    assert saved == ["bad-output-1", "crash-1", "slow-1", "wrong-answer-1"]
    assert read_instance("counterexamples/slow-1.in") == read_instance(HARDEST)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("    if symmetry:", "    if True:", "too tight"),
        (
            "        formula.at_most(1, (hands[hand] for hands in shows.values()), amo)",
            "        pass",
            "too loose",
        ),
    ],
)
def test_a_model_with_other_plays_is_caught_though_its_verdicts_may_agree(old, new, message):
    source = (ROOT / "models" / "cnf.py").read_text()
    assert old in source
    status, out, _ = stress("./" + save("mine.py", source.replace(old, new)), runs=30)
    assert status == 1
    assert message in out


def test_a_right_model_passes():
    assert stress(str(ROOT / "models" / "cnf.py"), runs=30)[0] == 0
