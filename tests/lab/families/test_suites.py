"""The standard suite: its bytes never change, and its answers hold."""

import gzip
import json
import subprocess
import sys
import tomllib
from collections import Counter
from hashlib import sha256
from pathlib import Path

import pytest

from rps_cp import benchmark, read_instance, replay
from rps_cp.lab.families.suites import MANIFESTS

from support import ROOT, cli, save

pytestmark = pytest.mark.usefixtures("warm_workers")

MANIFEST = json.loads(MANIFESTS["standard"].read_text("utf-8"))
ENTRIES = MANIFEST["instances"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("standard")
    status, out, _ = cli("gen", "--suite", "standard", "-o", folder)
    assert (status, out.splitlines()) == (0, [str(folder / f"{e['name']}.in") for e in ENTRIES])
    return folder


@pytest.fixture
def only(monkeypatch):
    """Put a suite of these entries in the place of the standard one, which takes longer."""

    def use(*entries):
        manifest = save("small.json", json.dumps(MANIFEST | {"instances": entries}))
        monkeypatch.setitem(MANIFESTS, "standard", Path(manifest))

    return use


def test_the_instances_and_their_answers_never_change(folder):
    def digest(pattern):
        files = sorted(folder.glob(pattern), key=str)
        return sha256(b"".join(f.name.encode() + f.read_bytes() for f in files)).hexdigest()[:16]

    assert (digest("*.in"), digest("*.out")) == ("bf1b4e1179873c35", "c574561d35ff95a6")
    assert json.loads((folder / "manifest.json").read_text("utf-8")) == MANIFEST
    assert (MANIFEST["format"], MANIFEST["format_version"]) == ("rps-cp-suite", 1)


def test_each_answer_has_its_file_and_its_evidence_and_each_play_wins(folder):
    kinds = {"yes": ["play"], "no": ["certificate", "two engines"], None: ["open"]}
    for entry in ENTRIES:
        assert entry["name"] == "{family}-k{k}-n{n}-s{seed}".format(**entry)
        assert entry["evidence"]["kind"] in kinds[entry["answer"]]
        answer_file = folder / f"{entry['name']}.out"
        stated = answer_file.read_text() if answer_file.exists() else None
        assert stated == {"yes": "1\n", "no": "0\n", None: None}[entry["answer"]]
        if entry["answer"] == "yes":
            instance = read_instance(answer_file.with_suffix(".in"))
            assert replay(instance, entry["evidence"]["hands"]).won


def test_the_manual_has_the_counts():
    page = (ROOT / "docs" / "bench.md").read_text("utf-8")
    counts = Counter((entry["family"], entry["answer"]) for entry in ENTRIES)
    for family, _ in counts:
        assert " | ".join(str(counts[family, answer]) for answer in ("yes", "no", None)) in page


def test_the_manual_has_the_long_runs_and_each_no_among_them_rests_on_two_engines():
    page = (ROOT / "docs" / "bench.md").read_text("utf-8")
    kept = gzip.decompress((ROOT / "docs/benchmarks/results/open.jsonl.gz").read_bytes())
    records = list(map(json.loads, kept.splitlines()))
    for entry in (each for each in ENTRIES if not each["answer"]):
        auto, *others = (run for run in records if run["instance_hash"] == entry["sha256"])
        assert (auto["strategy"], auto["time_limit"]) == ("auto", 600)
        answers = {run["engine"]: run["verdict"] for run in (auto, *others) if not run["cause"]}
        assert answers in ({}, {"places (PySAT)": "no", "CP-SAT": "no"})
        seconds = [auto["solve_seconds"], *(run["cpu_seconds"] for run in others)]
        cells = [f"`{entry['name']}`", "NO" if answers else "open", *map(round, seconds)]
        assert f"| {' | '.join(map(str, cells))} |" in page


def test_bench_reads_the_families_and_agrees_with_cheap_answers(folder):
    files = [*folder.glob("ring-k30-*.in"), *folder.glob("upsets-k50-*.in")]
    runs = benchmark(files, "places", "runs.jsonl", 600)
    assert runs["solved"].all()
    assert Counter(zip(runs["family"], runs["verdict"], strict=True)) == {
        (family, verdict): 2 for family in ("ring", "upsets") for verdict in ("yes", "no")
    }
    records = list(map(json.loads, Path("runs.jsonl").read_text().splitlines()))
    assert all(record["expected"] == record["verdict"] for record in records)
    assert {record["instance_hash"] for record in records} < {e["sha256"] for e in ENTRIES}


def test_the_script_establishes_answers_again():
    script = [sys.executable, ROOT / "docs" / "benchmarks" / "suite.py", "upsets-k50-*"]
    printed = subprocess.check_output(script, text=True)
    assert (printed.count("yes (play)"), printed.count("no (certificate)")) == (2, 2)


def test_an_instance_with_another_hash_stops_it_before_any_writing(only):
    only(ENTRIES[0], ENTRIES[1] | {"sha256": "0" * 64})
    status, _, err = cli("gen", "--suite", "standard", "-o", "out")
    assert (status, Path("out").exists()) == (2, False)
    assert f"{ENTRIES[1]['name']} does not have the hash" in err


def test_it_can_be_written_again_but_never_over_another_file(only):
    only(*ENTRIES[:2])
    assert [cli("gen", "--suite", "standard", "-o", "out")[0] for _ in range(2)] == [0, 0]
    save("mine/manifest.json", "mine")
    status, _, err = cli("gen", "--suite", "standard", "-o", "mine")
    assert (status, [file.read_text() for file in Path("mine").iterdir()]) == (2, ["mine"])
    assert "manifest.json: this file is there already" in err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--suite standard ring -o out", "takes no FAMILY"),
        ("--suite standard -k 5 -n 6 -o out", "takes no -k or -n"),
        ("--suite standard --seed 0 --count 1 -o out", "takes no --seed or --count"),
        ("--suite standrad -o out", "did you mean standard?"),
        ("--suite standard", "add -o DIR"),
        ("-k 5 -o out", "name a FAMILY"),
        ("ring -o out", "needs -k"),
        ("standard -o out", "write --suite standard"),
    ],
)
def test_a_mistake_is_named(arguments, message):
    status, _, err = cli("gen", *arguments.split())
    assert (status, message in err, Path("out").exists()) == (2, True, False)


def test_the_manifest_is_installed_with_the_package():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]
    assert any(map(MANIFESTS["standard"].match, settings["package-data"]["rps_cp.lab.families"]))
