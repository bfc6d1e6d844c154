"""A little of each library's work. CI runs this file by name, at the lowest versions admitted."""

import json
from importlib.util import find_spec
from pathlib import Path

from dratify import check_proof, parse_dimacs

import rps_cp
from rps_cp.strategies.catalogue import built_in_names

from support import HARDEST, MUST_LOSE, cli, save


def test_every_strategy_is_run_and_reported():
    assert cli("bench", MUST_LOSE, HARDEST, "--time-limit", 60, "-o", "r.jsonl")[0] == 0
    runs = rps_cp.read_results("r.jsonl")
    # Exact, the solver of `linear`, has no wheel for the newest Python.
    installed = [name for name in built_in_names() if name != "linear" or find_spec("exact")]
    assert sorted(runs["strategy"]) == sorted(2 * installed)
    assert runs["verdict"].value_counts().to_dict() == dict.fromkeys(["yes", "no"], len(runs) // 2)
    assert cli("report", "r.jsonl", "-o", "r.html")[0] == 0
    assert "image/svg" in Path("r.html").read_text("utf-8")


def test_a_page_that_is_not_ascii_is_read():
    page = f"예제 입력 1\n{Path(MUST_LOSE).read_text()}예제 출력 1\n1\n"
    for encoding in ("utf-8", "cp949"):
        assert cli("solve", save("page.txt", page.encode(encoding)))[:2] == (0, "1\n")


def test_drat_proofs_are_whole():
    for wins_needed in range(3, 8):
        save("x.in", rps_cp.generate("pigeonhole", wins_needed))
        assert cli("solve", "x.in", "-s", "cnf:redundant=off", "--proof", "x.drat")[0] == 0
        formula = parse_dimacs(cli("export", "x.in", "-s", "cnf:redundant=off", "-o", "-")[1])
        assert check_proof(formula, Path("x.drat").read_text()).ok


def test_a_no_that_needs_prices_is_certified():
    instance = rps_cp.generate("keys", 40, seed=103)
    assert cli("solve", save("x.in", instance), "--proof", "no.json")[:2] == (0, "0\n")
    assert rps_cp.verify(instance, json.loads(Path("no.json").read_text())).proved
