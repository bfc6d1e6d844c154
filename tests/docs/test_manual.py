"""The manual's commands print what it shows, and its links lead somewhere."""

import re
from pathlib import Path

import pytest

import rps_cp

from support import (
    HARDEST,
    ROOT,
    all_plays,
    cli,
    run_examples,
    small_instance,
    true_plays,
    tutorial_model,
)

pytestmark = pytest.mark.usefixtures("warm_workers")

PAGES = [*ROOT.glob("*.md"), ROOT / "models" / "README.md", *ROOT.glob("docs/*.md")]


@pytest.mark.slow
def test_the_readme_examples_print_what_they_show():
    assert run_examples((ROOT / "README.md").read_text("utf-8")) == 6


@pytest.mark.parametrize(
    "name",
    [
        *(f"docs/{name}" for name in ("solving", "input", "bench", "report", "performance")),
        *(f"docs/{name}" for name in ("encodings", "matching", "engines", "internals")),
        "docs/reference",
        "docs/tune",
        "models/README",
    ],
)
def test_a_pages_commands_print_what_it_shows(name):
    assert run_examples((ROOT / f"{name}.md").read_text("utf-8"))


@pytest.mark.parametrize("name", ["solving", "hardness"])
def test_a_pages_python_runs_and_prints_what_its_comments_say(name, capsys, monkeypatch):
    monkeypatch.chdir(ROOT)
    page = (ROOT / "docs" / f"{name}.md").read_text("utf-8")
    exec(code := re.search(r"```python\n(.*?)```", page, re.S)[1], {})
    assert capsys.readouterr().out.splitlines() == re.findall(r"print.*  # (.*)", code)


@pytest.mark.slow
def test_the_tutorial_can_be_followed_to_its_end():
    tutorial = (ROOT / "docs" / "tutorial.md").read_text("utf-8")
    assert (ROOT / "examples" / "four-hands.in").read_text() in tutorial
    model = Path(tutorial_model())
    first_part, *parts = tutorial.split("```diff\n")
    commands = run_examples(first_part)
    for part in parts:
        lines = part.partition("```")[0].splitlines(keepends=True)
        before = "".join(line[1:] for line in lines if not line.startswith("+"))
        assert model.read_text().count(before) == 1
        model.write_text(model.read_text().replace(before, "".join(line[1:] for line in lines)))
        commands += run_examples(part)
    assert (len(parts), commands) == (3, tutorial.count("$ rps-cp"))


def test_the_reference_lists_every_public_name():
    page = (ROOT / "docs" / "reference.md").read_text("utf-8")
    assert [name for name in rps_cp.__all__ if f"`{name}`" not in page] == []


@pytest.mark.parametrize("model", [tutorial_model, lambda: ROOT / "examples" / "clauses.py"])
def test_a_pages_model_finds_the_plays_that_dfs_finds(model):
    mine = str(model())
    for instance in map(small_instance, range(40)):
        assert all_plays(instance, mine) == true_plays(instance)
    assert cli("export", HARDEST, "-s", mine, "-o", "x.txt") == (0, "", "")


def test_every_link_leads_somewhere():
    broken = []
    for page in PAGES:
        prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.S)
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []


def test_every_source_file_that_the_manual_names_exists():
    text = "".join(page.read_text("utf-8") for page in PAGES)
    named = set(re.findall(r"`([a-z_]+(?:/[a-z_]+)+\.py)`", text))
    assert len(named) > 15
    folders = [ROOT, ROOT / "rps_cp"]
    assert [name for name in named if not any((top / name).exists() for top in folders)] == []


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]
