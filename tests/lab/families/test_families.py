import re
from hashlib import sha256
from pathlib import Path

import numpy as np
import pytest

from rps_cp import InputError, format_instance, generate, read_instance
from rps_cp.lab.bench.instances import STARTER_FAMILIES
from rps_cp.lab.families.built_in import FAMILIES
from rps_cp.lab.families.file_names import family_in_name

from support import ROOT, cli, save, shell


def wins_of(instance):
    return sorted(row.count(2) for row in instance.matrix)


def shown(instance):
    return {*instance.kyunghee, *instance.minho}


def test_the_same_seed_gives_the_same_bytes_everywhere():
    text = "".join(format_instance(generate(family, 12, seed=3)) for family in STARTER_FAMILIES)
    assert sha256(text.encode()).hexdigest()[:16] == "fd58512a93355d0a"
    ring = format_instance(generate("ring", 40, seed=3))
    assert sha256(ring.encode()).hexdigest()[:16] == "9cfcc76224780fa9"
    upsets = format_instance(generate("upsets", 40, seed=3))
    assert sha256(upsets.encode()).hexdigest()[:16] == "60ea479449e8efc5"


def test_default_sizes():
    assert [generate(family, 12).hand_count for family in FAMILIES] == [
        14,
        15,
        18,
        18,
        24,
        18,
        16,
        13,
    ]
    assert [generate(family, 1).hand_count for family in STARTER_FAMILIES] == [3, 3, 2, 2, 2, 2]
    assert [len(generate("random", wins).minho) for wins in (10, 11)] == [20, 21]


def test_each_family_has_its_shape():
    assert sum(wins_of(generate("random", 12))) == 14 * 13 // 2
    assert wins_of(generate("cyclic", 12)) == [7] * 15
    ladders = [generate("ladder", 4, seed=seed) for seed in range(12)]
    assert all(wins_of(ladder) == list(range(6)) for ladder in ladders)
    assert {min(each.matrix[h - 1].count(2) for h in shown(each)) for each in ladders} == {1, 2}
    pigeonhole = generate("pigeonhole", 12)
    assert [pigeonhole.matrix[hand - 1].count(0) for hand in shown(pigeonhole)] == [11]
    keys = generate("keys", 30)
    assert wins_of(keys) == [0] * 30 + [1] * 30
    assert [keys.matrix[lock - 1].count(0) for lock in shown(keys)] == [1] * 30
    assert sum(wins_of(generate("sparse", 100))) == pytest.approx(2 * 149, rel=0.2)


@pytest.mark.parametrize(
    ("family", "size"), [("cyclic", 8), ("keys", 9), ("ladder", 5), ("pigeonhole", 4), ("ring", 4)]
)
def test_an_impossible_n_is_refused(family, size):
    with pytest.raises(InputError, match=f"{family} needs .*, not N = {size}"):
        generate(family, 5, size)


def test_gen_writes_a_sweep_or_one_instance():
    assert (
        cli("gen", "keys", "ladder", "-k", "4,8", "--count", 2, "--seed", 5, "-o", "sweep")[0] == 0
    )
    assert len(list(Path("sweep").iterdir())) == 8
    assert read_instance("sweep/ladder-k8-n12-s6.in") == generate("ladder", 8, seed=6)
    assert shell("gen", "keys", "-k", "4") == (0, format_instance(generate("keys", 4)), "")


def test_gen_refuses_before_it_writes_and_overwrites_nothing():
    assert cli("gen", "random", "keys", "-k", 4, "-n", 9, "-o", "sweep")[0] == 2
    assert not Path("sweep").exists()
    edited = save("sweep/keys-k4-n8-s0.in", "edited")
    assert (cli("gen", "keys", "-k", 4, "-o", "sweep")[0], Path(edited).read_text()) == (
        2,
        "edited",
    )


@pytest.mark.parametrize("beaters", [1, 3])
def test_a_ring_deals_its_hands_evenly_to_the_places_that_a_match_reaches(beaters):
    ring = generate(f"ring:beaters={beaters}", 40)
    assert wins_of(ring) == [0] * 12 + [beaters] * 40
    assert [ring.matrix[hand - 1].count(0) for hand in shown(ring)] == [beaters] * 40
    front = ring.kyunghee[:38] + ring.minho[:38]
    assert sorted(map(front.count, shown(ring))) == [1] * 4 + [2] * 36


def test_an_option_changes_the_instance_and_its_default_does_not():
    assert generate("sparse:density=4", 20) == generate("sparse", 20)
    assert sum(wins_of(generate("sparse:density=0", 20))) == 0
    assert sum(wins_of(generate("sparse:density=30", 20))) == 30 * 29 // 2


@pytest.mark.parametrize(
    ("family", "message"),
    [
        ("sparse:densty=3", "sparse: no option 'densty' .did you mean density"),
        ("sparse:density=x", "it takes a number"),
        ("sparse:density=nan", "density of 0 or more"),
        ("keys:density=3", "options: none"),
        ("ring:beaters=0", "beaters of 1 or more"),
        ("ring:beaters=3", "K of at least 7, not K = 6"),
        ("rign", "did you mean ring"),
        ("./absent.py", "absent.py: cannot read it"),
    ],
)
def test_a_mistaken_family_is_named(family, message):
    with pytest.raises(InputError, match=message):
        generate(family, 6)


def test_generate_takes_numpy_numbers_and_names_any_other_type():
    assert generate("keys", np.int64(4), np.int8(8), np.uint16(3)) == generate("keys", 4, seed=3)
    for wrong in ((None, 4), ("keys", "4"), ("keys", 4, 8.0), ("keys", True)):
        with pytest.raises(InputError, match=r"must be .*, not (NoneType|str|float|bool)"):
            generate(*wrong)


def test_a_sweep_over_n_and_options_has_them_in_its_names():
    grid = ["sparse:density=2.5|4|5", "sparse"]
    status, out, _ = cli("gen", *grid, "-k", 4, "-n", "6,7", "-o", "sweep")
    stems = [Path(line).stem for line in out.splitlines()]
    assert status == 0
    assert stems[::2] == [f"sparse{o}-k4-n6-s0" for o in ("+density=2.5", "", "+density=5")]
    assert [family_in_name(stem) for stem in stems[1::2]] == [
        ("sparse", {"density": density}) for density in (2.5, 4, 5)
    ]
    assert read_instance(f"sweep/{stems[1]}.in") == generate("sparse:density=2.5", 4, 7)


def test_the_manuals_own_family_runs_as_printed():
    manual = (ROOT / "docs" / "bench.md").read_text("utf-8")
    code, command = re.search(
        r"(?s)```python\n(# circle.py.*?)```\n\n`rps-cp (.*?)`", manual
    ).groups()
    save("circle.py", code)
    status, out, _ = cli(*command.replace('"', "").split())
    assert (status, len(out.splitlines())) == (0, 15)
    assert family_in_name(Path(out.splitlines()[0]).stem) == ("circle", {"span": 1})
    made = read_instance(out.splitlines()[-1])
    assert made == generate("./circle.py:span=3", 10, seed=4) != generate("./circle.py:span=3", 10)
    assert wins_of(made) == [3] * 13
    assert generate(Path("circle.py"), 10, 20).hand_count == 20


OWN = "from rps_cp import generate\ndef family(k, n, random, word='a/b+c', flag=True):\n    {}\n"


def test_an_own_familys_options_of_any_type_come_back_and_its_printing_stays_out():
    save("mine.py", OWN.format("print('noise'); return generate('keys', k)"))
    assert shell("gen", "mine.py", "-k", "2") == (
        0,
        format_instance(generate("keys", 2)),
        "noise\n",
    )
    path = Path(cli("gen", "mine.py:flag=off", "-k", 2, "-o", "sweep")[1].strip())
    assert family_in_name(path.stem) == ("mine", {"word": "a/b+c", "flag": False})


@pytest.mark.parametrize(
    ("code", "message"),
    [
        (OWN.format("1 / 0"), "mine.py: line 3: ZeroDivisionError"),
        (OWN.format("return 5"), "must be an Instance, not int"),
        (OWN.format("return generate('keys', k + 1)"), "asked for K = 2, family gave K = 3"),
        (OWN.format("return generate('keys', k)"), "asked for N = 5, family gave N = 4"),
        ("x = 1", "must define family(k, n, random)"),
        ("def family(:", "mine.py: line 1: SyntaxError"),
    ],
)
def test_a_mistake_in_an_own_family_is_one_line(code, message):
    status, _, err = cli("gen", save("mine.py", code), "-k", 2, "-n", 5, "-o", "sweep")
    assert (status, err.count("\n"), Path("sweep").exists()) == (2, 1, False)
    assert message in err


@pytest.mark.parametrize("count", [100_001, 10**11, 10**30])
def test_too_large_a_sweep_is_refused_at_once(count):
    status, _, err = cli("gen", "keys", "-k", 2, "--count", count, "-o", "sweep")
    assert (status, Path("sweep").exists()) == (2, False)
    assert "at most 100,000" in err


def test_a_seed_may_be_text():
    text = format_instance(generate("random", 3, seed="a"))
    assert sha256(text.encode()).hexdigest()[:16] == "eaabe6f8dc56893d"


@pytest.mark.parametrize("wins_needed", [1, 2, 11, 30])
def test_upsets_keeps_the_judges_rule_and_exactly_k_hands_can_win(wins_needed):
    instance = generate("upsets", wins_needed)
    assert all(row.count(1) == 1 for row in instance.matrix)
    assert len(shown(instance)) == (wins_needed + 1) // 2
    can_win = {h for h in instance.hands for other in shown(instance) if instance.beats(h, other)}
    assert len(can_win) == wins_needed
