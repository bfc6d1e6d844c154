import re
from importlib import import_module
from pathlib import Path

import pytest

import rps_cp
from rps_cp.strategies.catalogue import find_strategy

from support import ROOT, save

SCRIPTS = ROOT / "docs" / "benchmarks"


@pytest.fixture
def tables(monkeypatch):
    monkeypatch.syspath_prepend(SCRIPTS)
    return import_module("tables")


def test_it_uses_only_public_names():
    names = ("experiments", "study", "tables")
    code = "".join((SCRIPTS / f"{name}.py").read_text("utf-8") for name in names)
    assert "from rps_cp" not in code
    assert set(re.findall(r"rps_cp\.(\w+)", code)) <= set(rps_cp.__all__)


def test_each_change_changes_its_base_which_is_a_climber(tables):
    for each in tables.plan.COMPARISONS:
        assert each.base in tables.plan.CLIMBERS
        assert options(each.base) != options(each.label), each


def options(label):
    return find_strategy(label).describe().options


def test_the_page_shows_what_the_kept_results_say(tables):
    page = (ROOT / "docs" / "performance.md").read_text("utf-8")
    made = tables.study_tables()
    rows = [*made["suite"], *made["changes"], *made["ablation"]]
    assert len(rows) > 8
    assert [row for row in rows if f"| {' | '.join(row)} |" not in page] == []


def test_a_table_replaces_its_namesake_or_is_refused(tables):
    publish = import_module("page").publish
    page = Path(save("page.md", "a\n<!-- t -->\nold\n<!-- /t -->\nb\n"))
    publish("t", [["x"], [r"\1"]], Path())
    assert page.read_text() == "a\n<!-- t -->\n| x |\n| --- |\n| \\1 |\n<!-- /t -->\nb\n"
    with pytest.raises(SystemExit, match="no page"):
        publish("other", [["x"]], Path())
