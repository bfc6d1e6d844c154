import csv
import json
import re
from base64 import b64decode
from pathlib import Path
from xml.etree import ElementTree

import pytest

from rps_cp.lab.records import read_records
from rps_cp.lab.report.plots import figures
from rps_cp.lab.report.standings import standings

from support import cli, save

STORED = Path(__file__).with_name("results-v1.jsonl")
TEMPLATE = read_records(STORED)[0][0] | {"time_limit": 10, "build_seconds": 0, "hands": None}


def record(strategy, instance, outcome, seconds=10.0, **more):
    solved = outcome in ("yes", "no")
    result = {"verdict": outcome if solved else "unknown", "cause": None if solved else outcome}
    where = {"instance": instance, "instance_hash": instance, "expected": None}
    return TEMPLATE | result | where | {"strategy": strategy, "solve_seconds": seconds} | more


def results_file(records):
    return save("r.jsonl", "".join(json.dumps(each) + "\n" for each in records))


RECORDS = [
    record("flow", "a", "yes", 1),
    record("flow", "b", "no", 5),
    record("flow", "c", "time"),
    record("cnf", "a", "yes", 4),
    record("cnf", "b", "crash"),
    record("cnf", "c", "no", 3),
]


def test_format_version_1_opens_whole():
    assert cli("report", STORED, "--csv", "runs.csv")[0] == 0
    assert Path("runs.csv").read_text().count("\n") == 1 + STORED.read_text().count("\n")


def test_the_ranking():
    assert standings(RECORDS + RECORDS).table()[1:] == [
        ["flow", "2/3", "1", "1", "1", "0", "0", "0", "8.667"],
        ["cnf", "2/3", "1", "1", "0", "0", "1", "0", "9.000"],
        ["virtual best", "3/3", "1", "2", "0", "0", "0", "0", "3.000"],
    ]


def test_repeats_give_the_median_and_the_spread():
    runs = [("yes", 1), ("time", 10), ("yes", 3)]
    table = standings(
        [record("flow", "a", *run, seed=seed) for seed, run in enumerate(runs)]
    ).table()
    assert table[1][-2:] == ["3.000", "1.000 to 20.000"]


@pytest.mark.parametrize(
    "change",
    [
        {"time_limit": 5},
        {"machine": {"processor": "other"}},
        {"versions": {}},
        {"code_hash": "new"},
    ],
)
def test_unlike_conditions_are_ranked_apart_with_a_warning(change):
    status, out, err = cli("report", results_file([RECORDS[0], RECORDS[0] | change]))
    assert (status, out.count("flow [")) == (0, 2)
    assert "ranked apart" in err


def test_like_machines_are_merged_with_a_warning():
    elsewhere = RECORDS[1] | {"machine": TEMPLATE["machine"] | {"host": "second"}}
    _, out, err = cli("report", results_file([RECORDS[0], elsewhere]))
    assert "2/2" in out
    assert "several machines" in err


def test_names_stay_text_and_the_page_stands_alone():
    names = ["<script>alert(1)</script>", "=1+1", r"_[bold]$\oops$"]
    records = [record(name, "@x<b>", "yes", 1, family="<i>") for name in names]
    status, out, _ = cli(
        "report", results_file(records), "-o", "r.html", "--csv", "r.csv", "--figures", "figures"
    )
    page = Path("r.html").read_text("utf-8")
    assert status == 0
    assert all(name in out for name in names)
    assert "&lt;script&gt;" in page
    assert not re.search("<script|<b>|<i>|<link|https?:", page)
    images = re.findall(r'src="data:image/svg\+xml;base64,(.*?)"', page)
    assert [ElementTree.fromstring(b64decode(image)).tag[-3:] for image in images] == ["svg"] * 4
    rows = list(csv.DictReader(Path("r.csv").read_text().splitlines()))
    assert (rows[1]["strategy"], rows[1]["instance"]) == ("'=1+1", "'@x<b>")
    assert sorted(path.suffix for path in Path("figures").iterdir()) == [".pdf"] * 4 + [".svg"] * 4


def test_a_strategy_keeps_its_colour_and_time_outs_stay_visible():
    drawn = figures(standings(RECORDS))

    def colours(name):
        legend = drawn[name].legends[0]
        pairs = zip(legend.get_texts(), legend.legend_handles, strict=True)
        return {text.get_text().split()[0]: line.get_color() for text, line in pairs}

    assert colours("cactus")["flow"] == colours("time")["flow"] == colours("size")["flow"]
    assert colours("cactus")["flow"] != colours("cactus")["cnf"]
    assert drawn["time"].axes[0].collections[0].get_offsets().tolist() == [[TEMPLATE["k"], 10]]


def test_results_with_nothing_solved_still_make_a_page():
    assert (
        cli("report", results_file([record("dfs", "a", "time", stats={})]), "-o", "r.html")[0] == 0
    )


def test_bad_results_are_refused_and_not_overwritten():
    assert (
        "line 1: this record is damaged" in cli("report", results_file([TEMPLATE | {"k": "x"}]))[2]
    )
    assert "no results" in cli("report", results_file([]))[2]
    assert cli("report", results_file(RECORDS), "--csv", "r.jsonl")[0] == 2
    assert read_records("r.jsonl")[0] == RECORDS
    other = save("other.jsonl", STORED.read_bytes())
    assert "holds results" in cli("report", "r.jsonl", "-o", other)[2]
    assert "another output" in cli("report", "r.jsonl", "-o", "same", "--csv", "same")[2]
