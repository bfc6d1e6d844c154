"""The manual's commands print what it shows, and its links lead somewhere."""

import re
import subprocess
import sys

import pytest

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
    readme = (ROOT / "README.md").read_text("utf-8")
    assert run_examples(readme) >= 8
    code = re.search(r"```python\n(.*?)```", readme, re.S)[1]
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_tutorials_commands_print_what_it_shows():
    tutorial = (ROOT / "docs" / "tutorial.md").read_text("utf-8")
    tutorial_model()
    assert run_examples(tutorial) >= 10
    assert (ROOT / "examples" / "four-hands.in").read_text() in tutorial


def test_the_tutorials_model_finds_the_plays_that_dfs_finds():
    mine = tutorial_model()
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
