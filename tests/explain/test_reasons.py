import json
import os
import re
from copy import deepcopy
from itertools import permutations, product
from pathlib import Path

import numpy as np
import pytest

from rps_cp import (
    InputError,
    Result,
    Verdict,
    check_reason,
    find_reason,
    generate,
    read_instance,
    replay,
    solve,
    verify,
)
from rps_cp.answering.explanation import explain_no, explain_result
from rps_cp.explain.simplify import as_case, simplify_certificate
from rps_cp.explain.wording import format_reason
from rps_cp.proofs.certificate_format import Certificate, Leaf, instance_hash
from rps_cp.proofs.reason_format import Argument, Case, Reason

from support import HARDEST, MUST_LOSE, ROOT, cli, is_yes, match, run_examples, save, small_instance

pytestmark = pytest.mark.usefixtures("warm_workers")

CANDIDATES = [small_instance(seed, most_hands=9, most_wins=6) for seed in range(200)]
CANDIDATES += [generate(f, k, seed=s) for f, k in [("keys", 4), ("sparse", 6)] for s in range(50)]
NOS = [each for each in CANDIDATES if solve(each, "matching").hands is None]


def test_every_no_gets_a_reason_that_checks_and_fits_a_screen():
    arguments = set()
    for instance in NOS:
        text, data, *_ = explain_result(instance, solve(instance, "matching"), None)
        assert check_reason(instance, json.loads(json.dumps(data["reason"]))) == []
        assert text.count("\n") < 36
        arguments |= {case["argument"] for case in data["reason"]["cases"]}
    assert arguments == {"rival wins", "out of hands", "clash", "counting"}


def test_the_nearest_miss_has_the_most_wins():
    for instance in [each for each in NOS if each.hand_count <= 5]:
        replays = (replay(instance, order) for order in permutations(instance.hands))
        assert find_reason(instance)["nearest_miss"]["wins"] == max(
            r.games[-1].score[0] for r in replays
        )


def tamperings(reason):
    for place, case in enumerate(reason["cases"]):
        changes = [None, {"outcomes": case["outcomes"] + "W"}, {"argument": "open"}, {"needed": 99}]
        if case["argument"] in ("rival wins", "out of hands"):
            changes[-1] = {"argument": "out of hands", "needed": 0}
        if case["argument"] in ("clash", "counting"):
            changes += [
                {"hands": range(1, 10)},
                {"turns": [*case["turns"], 99]},
                {"turns": [], "needed": 0},
            ]
        for change in changes:
            tampered = deepcopy(reason)
            tampered["cases"][place : place + 1] = [case | change] if change else []
            yield tampered
    yield reason | {"nearest_miss": reason["nearest_miss"] | {"wins": 99}}
    yield {"cases": "none"}


def test_tampered_reasons_are_rejected():
    for instance in NOS[::3]:
        for tampered in tamperings(find_reason(instance)):
            assert check_reason(instance, tampered)


def test_no_reason_passes_for_a_yes():
    reasons = [find_reason(instance) | {"nearest_miss": None} for instance in NOS[::2]]
    for instance in filter(is_yes, map(small_instance, range(40))):
        assert all(check_reason(instance, reason) for reason in reasons)


@pytest.mark.parametrize(
    ("instance", "argument"),
    [
        (HARDEST, "every path to 6 wins needs 6 of the hands 2, 3, 4, 5, 8, and there are only 5."),
        (match(2, 3, [(1, 2)], [2], [2]), "K exceeds N"),
        (match(5, 2, [(1, 2)], [1], [1]), "a rival reaches 2 first on every path"),
    ],
)
def test_one_argument_is_given_alone(instance, argument):
    path = instance if isinstance(instance, str) else save("x.in", instance)
    answer, first, blank, miss, *_ = cli("solve", path, "-s", "matching", "--explain")[1].split(
        "\n"
    )
    assert (answer, blank, miss[:12]) == ("0", "", "Nearest miss")
    assert argument in first


def test_a_yes_is_explained_by_its_replay():
    assert (
        cli("solve", MUST_LOSE, "-s", "dfs", "--explain")[1]
        == "1\n" + cli("replay", MUST_LOSE, 2, 1, 3)[1]
    )


def test_a_long_split_shows_its_shortest_cases():
    instance = generate("keys", 12, seed=103)
    cases = [Case(f"{'W' * n}L", Argument.OUT_OF_HANDS, needed=99) for n in range(16)]
    _, first, *_, rest = format_reason(instance, Reason(cases[::-1], None), None).split("\n")
    assert first.startswith("  L (")
    assert rest == "  2 cases not shown (2 out of hands); --json has them all."


def test_a_large_no_is_explained_on_one_screen_by_prices_that_were_checked():
    kinds = set()
    for family, wins_needed, seed in product(("keys", "ring"), (12, 32), (103, 106)):
        instance = generate(family, wins_needed, seed=seed)
        text, data, _, play, _ = explain_no(instance)
        if play:
            assert replay(instance, play).won
            continue
        assert check_reason(instance, json.loads(json.dumps(data["reason"]))) == []
        lines = text.split("\n")
        assert len(lines) < 36
        assert max(map(len, lines)) <= 100
        for cost, worth in re.findall(
            r"costs ([\d,]+); all hands together are worth ([\d,]+)", text
        ):
            assert int(cost.replace(",", "")) > int(worth.replace(",", ""))
        kinds |= {word for word in ("Prices", "no short reason") if word in text}
    assert kinds == {"Prices", "no short reason"}


def test_a_certificate_with_several_cases_is_only_counted():
    path = save("ring.in", generate("ring", 20))
    cli("solve", path, "--proof", "no.json")
    cases = sum("prices" in step for step in json.loads(Path("no.json").read_text())["steps"])
    assert cases > 1
    words, miss = cli("solve", path, "--explain")[1].split("\n\n", 1)
    assert " ".join(words.split()) == (
        "0 Jiwoo cannot win, but no short reason was found. "
        f"A certificate with {cases} cases has been verified, and --proof saves it."
    )
    assert miss.startswith("Nearest miss")


def test_prices_are_made_few_and_small():
    instance = match(4, 2, [(2, 1)], [1], [1])  # only hand 2 beats what the rivals keep showing
    clumsy = Certificate(instance_hash(instance), (Leaf((3, 700_001, 12, 5)),))
    certificate, pricing = simplify_certificate(instance, clumsy)
    assert certificate.steps == (Leaf((0, 1, 0, 0)),)
    assert as_case(instance, pricing) == Case("", Argument.COUNTING, (2,), needed=2)


@pytest.mark.parametrize("instance", [read_instance(HARDEST), generate("pigeonhole", 32)])
def test_a_reason_that_fails_its_check_is_never_shown(instance, monkeypatch):
    forged = Reason((Case("", Argument.RIVAL_WINS),), None)
    monkeypatch.setattr("rps_cp.answering.explanation.choose_reason", lambda *_: (forged, None))
    with pytest.raises(RuntimeError, match="the checker rejects"):
        find_reason(instance)
    assert cli("solve", HARDEST, "-s", "matching", "--explain")[:2] == (1, "")


def test_a_wrong_no_is_met_with_a_winning_play():
    explained = explain_result(generate("random", 32), Result("mine", Verdict.NO), 60)
    assert explained.fault.startswith("mine answers 0 (no), but the play")


def test_a_reason_cut_short_is_marked_as_unchecked():
    instance = generate("ring", 200)
    text, data, *_ = explain_result(instance, Result("mine", Verdict.NO), 0.05)
    assert text.startswith("Unchecked: this reason is partial")
    assert "not finished within 0.05 s" in text
    assert not data["reason"]["complete"]
    assert check_reason(instance, data["reason"]) == ["case '' is not closed by 'open'"]


def test_find_reason_gives_what_check_reason_takes():
    no = read_instance(HARDEST)
    assert check_reason(no, find_reason(no)) == []
    assert find_reason(no, np.float32(60)) == find_reason(no)
    assert find_reason(read_instance(MUST_LOSE)) is None
    for arguments in [(HARDEST,), (no, "60")]:
        with pytest.raises(InputError, match="not str"):
            find_reason(*arguments)


def test_the_examples_in_the_docs_run_as_printed():
    page = (ROOT / "docs" / "proofs.md").read_text("utf-8")
    assert run_examples(page) == 5
    assert verify(read_instance(HARDEST), re.search(r"```json\n(.*?)```", page, re.S)[1])


def test_find_reason_never_passes_a_time_out_off_as_a_reason():
    with pytest.raises(TimeoutError):
        find_reason(generate("ring", 200), 0.01)


@pytest.mark.parametrize("flag", ["--check", "--explain"])
def test_a_checker_that_runs_out_of_memory_is_a_limit(flag, monkeypatch, capfd):
    hog = (
        "import rps_cp.proofs.states as w\nw.StateGraph.__init__ = lambda *_, **__: bytes(1 << 60)"
    )
    save("site/sitecustomize.py", hog)
    monkeypatch.setenv("PYTHONPATH", os.path.abspath("site"))
    status, out, err = cli("solve", save("x.in", generate("pigeonhole", 40)), flag)
    assert (status, out[:2], err.count("\n"), capfd.readouterr().err) == (3, "0\n", 1, "")
    assert "ran out of memory" in err
