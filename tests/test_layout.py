"""Rules of the layout that neither the linter nor the type checker can see."""

import ast
import re
from collections import Counter
from importlib import import_module

from rps_cp.strategies.catalogue import AUTO, find_strategy

from support import ROOT

SOURCES = sorted([*ROOT.glob("rps_cp/**/*.py"), *ROOT.glob("models/*.py")])


def test_every_module_that_is_named_in_a_string_exists():
    """A worker passes over a preload that fails, and would then bill the import to every run."""
    code = "".join(path.read_text("utf-8") for path in SOURCES)
    named = set(re.findall(r'"(rps_cp(?:\.\w+)+)"', code))
    assert named
    for name in named:
        import_module(name)


def test_every_preload_of_a_search_exists():
    for strategy in ("dfs", "matching", AUTO):
        for name in find_strategy(strategy).preloads():
            import_module(name)


def test_no_two_classes_share_a_name():
    trees = (ast.parse(path.read_text("utf-8")) for path in SOURCES)
    names = Counter(
        node.name.lstrip("_")
        for tree in trees
        for node in ast.walk(tree)
        if isinstance(node, ast.ClassDef)
    )
    assert len(names) > 100
    assert [name for name, count in names.items() if count > 1] == []


def test_every_package_is_installed():
    configuration = (ROOT / "pyproject.toml").read_text("utf-8")
    for path in ROOT.glob("rps_cp/**/__init__.py"):
        assert f'"{".".join(path.parent.relative_to(ROOT).parts)}",' in configuration


def test_no_module_shadows_a_public_function():
    modules = {path.stem for path in (ROOT / "rps_cp").iterdir()}
    assert not modules & set(import_module("rps_cp").__all__)
