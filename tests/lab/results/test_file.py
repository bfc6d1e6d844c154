import gzip
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from rps_cp import InputError
from rps_cp.lab.results.file import FORCE_ADVICE, appending, read_records

from support import COMMAND, HARDEST, cli, posix_only, save

STORED = Path(__file__).with_name("results-v1.jsonl")
TEXT = STORED.read_text()
LINES = TEXT.splitlines()
RECORDS = read_records(str(STORED), pytest.fail)
PATH = "r.jsonl"
# A child's peak starts from its parent's size, so the parent must be small.
MEASURING = """import resource, subprocess, sys
print(subprocess.call(sys.argv[1:]), resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""

AS_UTF_8 = {
    "CR": TEXT.replace("\n", "\r"),
    "CRLF": TEXT.replace("\n", "\r\n"),
    "BOM": f"\ufeff{TEXT}",
    "no last line end": TEXT.rstrip(),
    "all on one line": TEXT.replace("\n", ""),
    "two on the last line": "\n".join(LINES[:-1]) + LINES[-1],
    "joined with their marks": "".join(f"\ufeff{line}\r\n" for line in LINES) + "\x1a",
    "blank lines": TEXT.replace("\n", "\n \n"),
    "keys sorted": "".join(json.dumps(json.loads(line), sort_keys=True) + "\n" for line in LINES),
}


def add_one():
    """Append a record, and return the warnings."""
    warnings = []
    with appending(PATH, warnings.append) as (_, append):
        append(RECORDS[0])
    return warnings


def refusal(content):
    """What both readers say of a file, which they must leave as it is."""
    before = Path(save(PATH, content)).read_bytes()
    with pytest.raises(InputError) as error:
        add_one()
    assert Path(PATH).read_bytes() == before
    message = str(error.value).removesuffix(f"; {FORCE_ADVICE}")
    assert cli("report", PATH)[::2] == (2, f"rps-cp: {message}\n")
    return str(error.value)


@pytest.mark.parametrize("form", AS_UTF_8)
def test_a_file_saved_by_an_editor_is_read_whole_and_appended_to(form):
    save(PATH, AS_UTF_8[form])
    assert add_one() == []
    assert Path(PATH).read_bytes().startswith(AS_UTF_8[form].encode())
    assert read_records(PATH, pytest.fail) == [*RECORDS, RECORDS[0]]


@pytest.mark.parametrize(
    "content",
    [*(TEXT.encode(f"utf-{n}") for n in ("16", "16-be", "32")), gzip.compress(TEXT.encode())],
    ids=["utf-16", "utf-16-be", "utf-32", "gzip"],
)
def test_another_encoding_is_read_and_never_written_to(content):
    assert read_records(save(PATH, content), pytest.fail) == RECORDS
    with pytest.raises(InputError, match="only appends to plain UTF-8"):
        add_one()
    assert Path(PATH).read_bytes() == content


@pytest.mark.parametrize(
    "content",
    [*AS_UTF_8.values(), TEXT.encode("utf-16"), gzip.compress(TEXT.encode("utf-32"))],
    ids=[*AS_UTF_8, "utf-16", "gzip"],
)
def test_no_output_overwrites_results_in_any_form(content):
    before = Path(save("other", content)).read_bytes()
    assert "there already" in cli("report", STORED, "--csv", "other")[2]
    assert Path("other").read_bytes() == before


def damaged(line):
    return "\n".join([*LINES[:2], line, *LINES[2:], ""])


@pytest.mark.parametrize(
    "content",
    [
        damaged(LINES[0].replace(', "seed"', ' "seed"')),
        damaged(LINES[0][:50]),
        damaged(LINES[0].replace('"format_version": 1', '"format_version": 99')),
        damaged("a note").encode().replace(b"a note", b"\xff\x00\xfe"),
        damaged("a note").encode("utf-16"),
        f"my runs\n{TEXT}",
        TEXT.replace("\n", " a note\n"),
        TEXT.replace("\n", "\n" + LINES[0][:50]),
        gzip.compress(TEXT.encode()),
    ],
    ids=range(9),
)
def test_force_keeps_every_record_that_can_be_read_and_a_copy_of_the_rest(content):
    before = Path(save(PATH, content)).read_bytes()
    save(f"{PATH}.old-1", "mine")
    status, _, err = cli("bench", HARDEST, "-s", "matching", "-o", PATH, "--force")
    assert status == 0
    assert "4 records could be read and kept; the old file is r.jsonl.old-2" in err
    assert read_records(PATH, pytest.fail)[:-1] == RECORDS
    assert Path(f"{PATH}.old-1").read_text() == "mine"
    assert Path(f"{PATH}.old-2").read_bytes() == before


@posix_only
@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/stderr", "printed"])
def test_results_never_go_where_the_table_is_printed(name):
    with open("printed", "w") as printed:
        command = [*COMMAND, "bench", HARDEST, "-s", "matching", "-o", name, "--force"]
        assert subprocess.call(command, stdout=printed, stderr=printed) == 2
    assert "results need a regular file" in Path("printed").read_text()


def test_a_cut_gzip_file_is_refused():
    assert "cut short" in cli("report", save(PATH, gzip.compress(TEXT.encode())[:-20]))[2]


def test_a_record_torn_at_any_place_is_left_out_with_a_warning():
    last = json.dumps(json.loads(LINES[0]) | {"detail": '가 "}{", \\', "build_seconds": 1e-05})
    for cut in range(1, len(last)):
        warnings = []
        assert read_records(save(PATH, f"{LINES[0]}\n{last[:cut]}"), warnings.append) == RECORDS[:1]
        assert len(warnings) == 1


@pytest.mark.parametrize(
    ("before", "after"), [("\n", ""), ("\r", "\r\r"), ("", "\n"), ("\n", "\0")]
)
def test_only_the_torn_tail_is_dropped_and_that_is_said(before, after):
    save(PATH, f"{LINES[0]}\n{LINES[1]}{before}{LINES[2][:200]}{after}")
    assert add_one() == ["r.jsonl: the last line was torn, and is dropped"]
    assert read_records(PATH, pytest.fail) == [*RECORDS[:2], RECORDS[0]]


@pytest.mark.parametrize(
    "last",
    [
        LINES[0].replace(', "seed"', ' "seed"'),
        LINES[0].replace('"memory_gb"', '"memory_gb'),
        LINES[0][:50] + "\n" + LINES[1],
        LINES[0][:50] + LINES[1],
        LINES[0].partition('"stats": ')[0] + '"stats": ' + LINES[1],
        LINES[0] + " a note",
        LINES[0][:-1] + ', "more": ' + "[" * 200_000,
        LINES[0].replace('"k": 12', '"k": ' + "9" * 5000),
    ],
    ids=range(8),
)
def test_damage_is_not_taken_for_a_torn_tail(last):
    assert refusal(f"{LINES[0]}\n{last}").startswith("r.jsonl: line 2: ")


@pytest.mark.parametrize(
    "change",
    [
        {"solve_seconds": float("nan")},
        {"solve_seconds": -1},
        {"time_limit": float("inf")},
        {"time_limit": 0},
        {"time_limit": 1e308},
        {"k": 10**400},
        {"seed": True},
        {"stats": {"variables": 10**400}},
        {"stats": {"variables": "many"}},
        {"machine": {"host": []}},
        {"format_version": "1"},
        {"expected": "maybe"},
        {"hands": ["x"]},
        {"hands": [1]},
        {"verdict": "unknown"},
        {"cause": "time"},
    ],
)
def test_a_value_that_no_run_gives_is_refused_by_name(change):
    message = refusal(json.dumps(json.loads(LINES[0]) | change))
    assert "line 1: this record is damaged" in message
    assert next(iter(change)) in message


def test_an_infinite_option_of_an_older_file_opens_and_is_written_as_plain_json():
    older = json.dumps(json.loads(LINES[0]) | {"options": {"limit": float("inf")}})
    (record,) = read_records(save(PATH, older), pytest.fail)
    assert record.provenance.options == {"limit": "inf"}
    fresh = record._replace(
        provenance=record.provenance._replace(options={"limit": float("inf")}),
    )
    assert json.loads(json.dumps(fresh.as_dict(), allow_nan=False))["options"] == {"limit": "inf"}
    assert fresh.configuration == record.configuration


def test_no_counter_of_an_engine_can_spoil_the_file():
    model = """import numpy as np
from rps_cp.engines.base import Counters, Engine, Exhausted

class Mine(Engine):
    def solve(self, options, settings):
        yield Counters({"a": np.int64(3), "b": float("inf"), "c": 10**400, "d": np.float32(0.5)})
        yield Exhausted()

def build(instance):
    return Mine()
"""
    assert cli("bench", HARDEST, "-s", save("mine.py", model), "-o", "r.jsonl")[0] == 0
    assert read_records("r.jsonl", print)[0].result.stats == {"a": 3, "d": 0.5}


def test_an_older_time_out_whose_building_outlasted_the_limit_opens():
    older = json.loads(LINES[1]) | {"build_seconds": 1.25, "solve_seconds": -0.25}
    assert read_records(save(PATH, json.dumps(older)), pytest.fail)[0].result.seconds == 1


@pytest.mark.parametrize("content", ["[" * 200_000, "x" * 4_000_001], ids=["deep", "long"])
def test_too_much_is_refused(content):
    assert "line 1: " in refusal(content)


@posix_only
def test_an_endless_pipe_is_refused_within_200_mb():
    with subprocess.Popen(["yes", LINES[0]], stdout=subprocess.PIPE) as endless:
        command = [sys.executable, "-c", MEASURING, *COMMAND, "report", "-"]
        status, kilobytes = subprocess.check_output(command, stdin=endless.stdout).split()
    assert int(status) == 2
    assert int(kilobytes) < 200 * 1024


def test_a_write_error_names_the_file(monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match=r"r\.jsonl: cannot write it: No space left"):
        add_one()
