"""`verify` and `check_reason` on proofs that are sound, flawed, stored, or no proofs at all."""

import io
import json
import re
from pathlib import Path

import numpy as np
import pytest

from rps_cp import InputError, check_reason, generate, read_instance, verify
from rps_cp.cli import main
from rps_cp.game.instance import KYUNGHEE, MINHO
from rps_cp.proofs.certificate_format import HIGHEST_PRICE, Leaf, Split, Trim, format_certificate

from support import MUST_LOSE, cli, match, save, shell

# Only hand 2 beats the 1 that the rivals keep showing, and he needs two wins.
SCARCE = match(3, 2, [(2, 1)], [1], [1])
SOUND = Leaf((0, 1, 0))
CERTIFICATE = json.loads(format_certificate(SCARCE, [SOUND]))
CASE = {"outcomes": "", "argument": "counting", "hands": [2], "turns": [], "needed": 2}
REASON = {"cases": [CASE], "nearest_miss": {"hands": [2, 1], "wins": 1, "is_best": True}}
STORED = Path(__file__).with_name("reasons-0.1.0.jsonl").read_text().splitlines()
FIRST, LAST = Split(KYUNGHEE, 1), Split(MINHO, 3)


@pytest.mark.parametrize(
    ("steps", "fault"),
    [
        ([SOUND], None),
        ([Leaf((0, HIGHEST_PRICE, 0))], None),
        ([FIRST, LAST, SOUND, SOUND, LAST, SOUND, SOUND], None),
        ([Trim((0, 1, 0)), Leaf((0, 0, 0))], None),
        ([Trim((1, 1, 0)), Leaf((0, 0, 0))], "step 2: a path costs 0"),
        ([Leaf((1, 1, 0))], "step 1: a path costs 2, and the hands are worth 2"),
        ([Leaf((0, HIGHEST_PRICE + 1, 0))], "step 1: prices must be from 0 to 1,000,000,000"),
        ([Leaf((0, 2**64 + 1, 0))], "step 1: prices must be"),
        ([Leaf((0, 0, -1))], "step 1: prices must be"),
        ([Trim((0, 0, -1)), SOUND], "step 1: prices must be"),
        ([Leaf((0, 1))], "step 1: it has 2 prices for 3 hands"),
        ([Leaf((0, 1, 0, 0))], "step 1: it has 4 prices"),
        ([], "step 1 is missing"),
        ([Trim((0, 1, 0))], "step 2 is missing"),
        ([FIRST, SOUND], "step 3 is missing"),
        ([SOUND, SOUND], "step 2: the steps run on"),
        ([FIRST, SOUND, Leaf((1, 1, 1))], "step 3: a path costs 3"),
        ([FIRST, SOUND, FIRST, SOUND, SOUND], "step 3: this branch is already split on Kyunghee's"),
        ([Split(MINHO, 0), SOUND, SOUND], "step 1: a match only gets to the places 1 to 3"),
        ([Split(KYUNGHEE, 4), SOUND, SOUND], "step 1: a match only gets"),
    ],
)
def test_the_first_step_that_fails_is_named(steps, fault):
    checked = verify(SCARCE, format_certificate(SCARCE, steps))
    assert checked.proved == bool(checked) == (fault is None)
    assert (checked.fault or "").startswith(fault or "")


def test_the_branch_in_which_he_beats_the_place_comes_first():
    instance = match(2, 2, [(2, 1)], [1], [1])  # with no hand to lose, he must beat the first place
    scarce, free = Leaf((0, 1)), Leaf((0, 0))
    assert verify(instance, format_certificate(instance, [FIRST, scarce, free]))
    assert not verify(instance, format_certificate(instance, [FIRST, free, scarce]))


def test_a_certificate_is_bound_to_its_instance():
    for hand in (2, 3):
        other = SCARCE.changed(minho=[1] * 19 + [hand])
        assert verify(other, CERTIFICATE).fault == "the certificate is for another instance"
        assert not verify(SCARCE, format_certificate(other, [SOUND]))


def test_the_format_stays_as_it_is():
    sha256 = "1b21befee840119407931e3c4ddf0c116e22cf20141003f08b8da8258b27870d"
    steps = [{"trim": [0, 0, 0]}, {"split": ["Minho", 3]}, *[{"prices": [0, 1, 0]}] * 2]
    stored = {"format": "rps-cp-certificate", "version": 1, "instance": sha256, "steps": steps}
    assert verify(SCARCE, stored)
    assert json.loads(format_certificate(SCARCE, [Trim((0, 0, 0)), LAST, SOUND, SOUND])) == stored


@pytest.mark.parametrize("line", STORED, ids=range(len(STORED)))
def test_reasons_stored_by_the_first_release_still_check(line):
    data = json.loads(line)
    family, *sizes = re.fullmatch(r"(\w+)-k(\d+)-n(\d+)-s(\d+).in", data["instance"]).groups()
    instance = generate(family, *map(int, sizes))
    assert check_reason(instance, data["reason"]) == []
    assert cli("verify", save("x.in", instance), save("line.json", line))[0] == 0


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"cases": [CASE | {"outcomes": "WWW"}, CASE]}, "case 'WWW' is not closed"),
        ({"cases": [CASE | {"outcomes": "LL", "needed": 3}, CASE]}, None),
        ({"cases": [CASE | {"outcomes": "LLL", "needed": 3}, CASE]}, "case 'LLL' is not closed"),
        ({"cases": [CASE | {"needed": 10**5000}]}, "is not closed by 'counting'"),
        ({"cases": [CASE | {"argument": "certificate"}]}, "is not closed by 'certificate'"),
        ({"cases": [CASE | {"argument": "certificate"}], "certificate": CERTIFICATE}, None),
        ({"certificate": CERTIFICATE | {"steps": []}}, "step 1 is missing"),
        ({"nearest_miss": {"hands": [2, 1], "wins": 0, "is_best": True}}, "nearest miss"),
        ({"nearest_miss": {"hands": [2, 1], "wins": 2, "is_best": True}}, "nearest miss"),
        ({"nearest_miss": {"hands": [2, 2], "wins": 1, "is_best": True}}, "nearest miss"),
        ({"nearest_miss": {"hands": [10**5000], "wins": 0, "is_best": True}}, "nearest miss"),
        ({"nearest_miss": {"hands": [1, 2, 3], "wins": 1, "is_best": True}}, None),
        ({"nearest_miss": [2, 1]}, "not a reason: the nearest miss must have the keys"),
        ({"cases": "none"}, "not a reason"),
        ({"cases": [{"outcomes": ""}]}, "not a reason: case 1 must have the keys"),
        ({"cases": [CASE | {"outcomes": "W" * 10**6}]}, "at most 999 of W and L"),
        ({"cases": [CASE | {"outcomes": "WxL"}]}, "at most 999 of W and L"),
        ({"cases": [CASE | {"outcomes": ["W"]}]}, "at most 999 of W and L"),
        ({"cases": [CASE | {"argument": "trust me"}]}, "must be one of: rival wins"),
        ({"cases": [CASE | {"needed": 1.5}]}, "not float"),
        ({"cases": [CASE | {"needed": True}]}, "not bool"),
        ({"cases": [CASE | {"hands": "2"}]}, "not str"),
        ({"cases": [CASE | {"turns": [[1]]}]}, "not list"),
        ({"cases": [CASE | {"hands": np.array([2]), "needed": np.int8(2)}]}, None),
    ],
)
def test_the_faults_of_a_reason(change, fault):
    faults = check_reason(SCARCE, REASON | change)
    assert [fault in each for each in faults] == ([True] if fault else [])


@pytest.mark.parametrize("function", [check_reason, verify])
def test_a_wrong_type_is_named(function):
    with pytest.raises(InputError, match="must be an Instance, not str"):
        function(MUST_LOSE, REASON)


def test_none_is_no_proof():
    """`find_reason` gives None for a YES, and callers hand that straight to `check_reason`."""
    assert check_reason(SCARCE, None) == [
        "this is not a reason: the proof must be a dict, JSON text or a path, not NoneType"
    ]
    with pytest.raises(InputError, match="not NoneType"):
        verify(SCARCE, None)


def test_python_takes_a_dict_text_or_a_path():
    text = json.dumps(CERTIFICATE)
    path = save("no.json", text)
    assert all(verify(SCARCE, proof) for proof in (CERTIFICATE, text, path, Path(path), REASON))
    assert not verify(read_instance(MUST_LOSE), REASON)


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp949"]
)
@pytest.mark.parametrize("proof", [CERTIFICATE, REASON, {"instance": "가.in", "reason": REASON}])
def test_a_proof_is_read_as_a_shell_saved_it(proof, encoding):
    text = json.dumps(proof, indent=1, ensure_ascii=False).replace("\n", "\r\n") + "\r\n"
    answer = cli("verify", save("x.in", SCARCE), save("no.json", text.encode(encoding)))
    assert answer == (0, "Verified: Jiwoo cannot win.\n", "")


def test_a_proof_that_fails_is_status_1_and_can_come_through_a_pipe():
    answer = shell("verify", MUST_LOSE, "-", given=json.dumps(CERTIFICATE))
    assert answer == (1, "", "rps-cp: not proved: the certificate is for another instance\n")


def with_step(step):
    return json.dumps(CERTIFICATE | {"steps": [step]})


UNREADABLE = {
    "is empty": "",
    "a DRAT proof needs": "1 -2 0\n0\n",
    "not a JSON object": "[" * 200_000,
    "nested too deeply": '{"steps":' + "[" * 200_000,
    "more than 2,000,000 lists": '{"steps":[' + "[]," * 2_000_000,
    "cut short at line 1": json.dumps(CERTIFICATE)[:-5],
    "line 2: a second value follows": "\n".join(STORED),
    "thousands of digits": '{"version": 1' + "0" * 5000 + "}",
    "damaged UTF-16": b"\xff\xfe{\x00\x00\xd8",
    'has no "reason"': '{"verdict": "yes"}',
    '"format" must be': "{}",
    'another "version"': json.dumps(CERTIFICATE | {"version": 2}),
    '"version" must be a whole number, not bool': json.dumps(CERTIFICATE | {"version": True}),
    'lacks "instance"': json.dumps(CERTIFICATE | {"instance": None}),
    'list of "steps"': json.dumps(CERTIFICATE | {"steps": {}}),
    "step 1 must be a whole number, not float": with_step({"prices": [0, 1.0, float("nan")]}),
    "prices of step 1 must be a whole number, not bool": with_step({"trim": [0, True, 0]}),
    "the place of step 1": with_step({"split": ["Minho", "1"]}),
    "step 1 is not": with_step({"split": ["Jiwoo", 1]}),
    "1 is not": with_step({"prices": [0, 1, 0], "split": ["Minho", 1]}),
    "case 1 must have": '{"cases": [1]}',
}


@pytest.mark.parametrize("cause", UNREADABLE)
def test_what_cannot_be_read_is_status_2_and_one_line(cause):
    status, out, err = cli("verify", save("x.in", SCARCE), save("no.json", UNREADABLE[cause]))
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert err.startswith("rps-cp: no.json: ")
    assert cause in err


def test_reading_stops_at_the_limit(monkeypatch):
    monkeypatch.setattr("rps_cp.files.bounded_json.MOST_CHARACTERS", 1000)
    ends_in_damage = ("{" + " " * 2_000_000).encode("utf-16") + b"\x00\xd8"
    with pytest.raises(InputError, match="longer than 1,000 characters"):
        verify(SCARCE, save("no.json", ends_in_damage))


def test_progress_is_shown_on_a_terminal_and_then_wiped(monkeypatch):
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    monkeypatch.setattr("sys.stderr", terminal)
    proof = save("no.json", format_certificate(SCARCE, [FIRST, SOUND, SOUND]))
    assert main(["verify", save("x.in", SCARCE), proof]) == 0
    shown = [line.strip() for line in terminal.getvalue().split("\r")[1:]]
    assert shown == ["", "checking 3 steps:  66%", "", "checking 3 steps: 100%", "", ""]


def test_the_cases_of_a_reason_count_as_progress():
    told = []
    verify(SCARCE, {"cases": [CASE, CASE]}, progress=lambda *counts: told.append(counts))
    assert told == [(1, 2), (2, 2)]
