"""`--check`, `--proof` and their certificates above the sizes at which dfs ends."""

import json
import random
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from rps_cp import (
    Cause,
    InputError,
    Result,
    Verdict,
    cross_check,
    generate,
    read_instance,
    solve,
    verify,
)
from rps_cp.answering.cross_check import CONFIRMATIONS, check_result
from rps_cp.answering.evidence import certify, seconds_left
from rps_cp.events import Stopped
from rps_cp.game.instance import KYUNGHEE, MINHO
from rps_cp.proofs.certificate_format import Leaf, Split, format_certificate, parse_certificate

from support import HARDEST, MUST_LOSE, ROOT, cli, program, save

pytestmark = pytest.mark.usefixtures("warm_workers")

FAMILIES = ("random", "cyclic", "sparse", "keys", "ladder", "pigeonhole", "ring")
LARGE_NO, LARGE_YES = generate("pigeonhole", 24), generate("random", 24)
SAYS_NO, SAYS_YES = Result("mine", Verdict.NO), Result("mine", Verdict.YES)


@cache
def certified(family, wins_needed, seed):
    """The instance, and the steps of its certificate if it is a NO."""
    instance = generate(family, wins_needed, seed=seed)
    proof = certify(instance).proof
    return instance, proof and parse_certificate(json.loads(proof)).steps


def test_every_no_of_a_seeded_set_verifies():
    runs = [certified(family, k, k) for family in FAMILIES for k in (4, 6, 9, 14, 21, 30)]
    runs += [certified(family, k, 0) for family in ("keys", "ring") for k in range(4, 31)]
    proofs = [(instance, steps) for instance, steps in runs if steps]
    for instance, steps in proofs:
        assert verify(instance, format_certificate(instance, steps)).fault is None
    assert len(proofs) > 30
    assert sum(any(isinstance(step, Split) for step in steps) for _, steps in proofs) > 2


def winnable_neighbour(instance, chance):
    """A YES that differs in one place of one script."""
    for _ in range(20):
        name = chance.choice(("kyunghee", "minho"))
        script = list(getattr(instance, name))
        script[chance.randrange(instance.wins_needed)] = chance.choice(script)
        if solve(other := instance.changed(**{name: script}), "matching").hands:
            return other
    return None


def end_of_branch(steps, start):
    still_open = 1
    while still_open:
        still_open += isinstance(steps[start], Split) - isinstance(steps[start], Leaf)
        start += 1
    return start


def tamperings(steps, number, chance):
    """With this step, or what hangs on it, dropped or changed a little."""
    before, (step, *after) = steps[:number], steps[number:]
    yield *before, *after
    yield *before, *steps[end_of_branch(steps, number) :]
    if isinstance(step, Split):
        middle, end = end_of_branch(steps, number + 1), end_of_branch(steps, number)
        yield *before, *steps[middle:]
        yield *before, *steps[number + 1 : middle], *steps[end:]
        yield *before, step, *steps[middle:end], *steps[number + 1 : middle], *steps[end:]
        changed = [step._replace(place=step.place + shift) for shift in (-1, 1)]
        changed.append(step._replace(rival=KYUNGHEE + MINHO - step.rival))
    else:
        prices, hand = step.prices, chance.randrange(len(step.prices))
        values = (prices[hand] - 1, prices[hand] + 1, -prices[hand], -sum(prices) - 1)
        changed = [type(step)((*prices[:hand], value, *prices[hand + 1 :])) for value in values]
        changed.append(type(step)(tuple(-price for price in prices)))
    yield from ((*before, each, *after) for each in changed)


def test_no_certificate_of_a_neighbour_passes_for_a_yes_however_it_is_mended():
    chance, lengths = random.Random(0), []
    for family, seed in [(family, seed) for family in ("keys", "ring") for seed in range(12)]:
        instance, steps = certified(family, 11, seed)
        if not steps or not (winnable := winnable_neighbour(instance, chance)):
            continue
        fault = verify(winnable, format_certificate(winnable, steps)).fault
        failing = int(fault.removeprefix("step ").partition(": a path costs")[0]) - 1
        splits = [n for n, step in enumerate(steps[:failing]) if isinstance(step, Split)]
        for number in {failing, max(failing - 1, 0), *splits[-2:]}:
            for tampered in tamperings(steps, number, chance):
                assert not verify(winnable, format_certificate(winnable, tampered))
        lengths.append(len(splits))
    assert len(lengths) >= 5
    assert max(lengths) > 0


def test_proof_without_a_strategy_writes_a_certificate():
    for path in (save("small.in", generate("pigeonhole", 4)), save("large.in", LARGE_NO)):
        assert cli("solve", path, "--proof", "no.json") == (0, "0\n", "")
        assert cli("verify", path, "no.json") == (0, "Verified: Jiwoo cannot win.\n", "")
    assert cli("solve", MUST_LOSE, "--proof", "yes.json")[:2] == (0, "1\n")
    assert not Path("yes.json").exists()


@pytest.mark.parametrize(
    ("instance", "digit", "witness"),
    [(read_instance(MUST_LOSE), 1, "dfs"), (LARGE_YES, 1, "play"), (LARGE_NO, 0, "certificate")],
)
def test_the_output_says_what_confirmed_the_answer(instance, digit, witness):
    command = ("solve", save("x.in", instance), "-s", "matching", "--check")
    status, out, err = cli(*command)
    said = "" if witness == "dfs" else f"rps-cp: confirmed by {CONFIRMATIONS[witness]}\n"
    assert (status, out, err) == (0, f"{digit}\n", said)
    assert json.loads(cli(*command, "--json")[1])["confirmed_by"] == witness


def test_a_bare_verdict_is_confirmed_or_refuted_at_any_size():
    assert check_result(LARGE_YES, SAYS_YES)[1:4] == ("agreed", "", "play")
    assert check_result(LARGE_NO, SAYS_YES)[1:4] == (
        "disagreed",
        "mine answers 1 (yes), but matching answers 0 (no)",
        None,
    )
    says_no = program("print(0)").replace("cmd:", "cmd-any:")
    status, out, err = cli("solve", save("x.in", LARGE_YES), "-s", says_no, "--check")
    assert (status, out) == (1, "")
    assert "but matching answers 1 (yes) with the play" in err


def test_a_certificate_confirms_only_once_it_is_verified():
    forged = format_certificate(LARGE_YES, [Leaf((0,) * LARGE_YES.hand_count)])
    checked = check_result(LARGE_YES, SAYS_NO._replace(proof=forged))
    assert (checked.status, checked.confirmed_by) == ("disagreed", None)
    assert "the checker rejects the certificate: step 1" in checked.detail


def test_a_play_confirms_only_once_it_is_replayed():
    assert check_result(LARGE_NO, SAYS_YES._replace(hands=(1, 2, 3))).status == "disagreed"


def test_a_check_that_runs_out_of_time_says_so(monkeypatch):
    monkeypatch.setattr("rps_cp.answering.evidence.LEAST_DEFAULT_SECONDS", 0.05)
    for time_limit in (None, 0.05):
        checked = check_result(generate("ring", 200), SAYS_NO, time_limit)
        assert (checked.status, checked.confirmed_by) == ("unchecked", None)
        assert "certificate: not finished within 0.0" in checked.detail
        assert "; flow: time: " in checked.detail


def test_what_follows_a_solve_gets_the_time_that_is_left():
    slow = SAYS_NO._replace(solve_seconds=3)
    assert [seconds_left(LARGE_NO, slow, limit) for limit in (5, 1, None)] == [2, 0.001, 30]
    assert seconds_left(read_instance(HARDEST), slow, None) is None


def test_cross_check_takes_what_a_notebook_holds():
    instance = read_instance(MUST_LOSE)
    assert cross_check(instance, ROOT / "models" / "cnf.py", np.float32(60)).confirmed_by == "dfs"
    for arguments, named in [
        ((MUST_LOSE,), "str"),
        ((instance, 1), "int"),
        ((instance, "dfs", "1"), "str"),
    ]:
        with pytest.raises(InputError, match=f"not {named}"):
            cross_check(*arguments)


@pytest.fixture
def no_certificate_in_time(monkeypatch):
    """Record the seconds that the certificate was given, and let it run out of them at once."""
    given = []

    def runs_out(seconds, *_):
        given.append(seconds)
        return None, Stopped(Cause.TIME, "too slow")

    monkeypatch.setattr("rps_cp.answering.cross_check.last_value_within", runs_out)
    return given


@pytest.mark.parametrize(
    ("strategy", "second"),
    [
        ("places", "flow on CP-SAT"),
        ("matching", "flow on CP-SAT"),
        ("flow", "places on kissat404 through PySAT"),
    ],
)
def test_without_a_certificate_another_model_on_another_engine_confirms_a_no(
    strategy, second, no_certificate_in_time
):
    arguments = "solve", save("no.in", LARGE_NO), "-s", strategy, "--check"
    status, out, err = cli(*arguments)
    assert (status, out) == (0, "0\n")
    assert err.startswith("rps-cp: confirmed by a second solver")
    assert err.endswith(f": {second}\n")
    line = json.loads(cli(*arguments, "--json")[1])
    assert (line["confirmed_by"], line["second_solver"]) == ("second solver", second)


def test_the_second_solver_catches_a_wrong_no_in_the_half_of_the_time_that_is_its_own(
    no_certificate_in_time,
):
    checked = check_result(LARGE_YES, SAYS_NO, 100)
    assert (checked.status, no_certificate_in_time) == ("disagreed", [50])
    assert "but flow answers 1 (yes) with the play" in checked.detail
