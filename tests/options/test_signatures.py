"""The options of `build` are found however that function is wrapped."""

import sys
from functools import cache, partial, wraps
from typing import Annotated, Literal

import pytest

from rps_cp import InputError
from rps_cp.engines.sat import Cnf
from rps_cp.options.labels import DropsPlays, Option
from rps_cp.options.signatures import annotation, function_options
from rps_cp.strategies.function_model import model_of

from support import ROOT, all_plays, match, save, true_plays

OPTIONS = {"order": Option("a", ("a", "b")), "first": Option(True, (), DropsPlays())}


def build(
    instance, order: "Literal['a', 'b']" = "a", *, first: "Annotated[bool, DropsPlays()]" = True
) -> "Cnf":
    raise NotImplementedError


def decorated(function):
    @wraps(function)
    def wrapper(*arguments, **options):
        return function(*arguments, **options)

    return wrapper


@pytest.mark.parametrize(
    "function",
    [build, decorated(decorated(build)), cache(build), partial(build), partial(decorated(build))],
    ids=["plain", "decorated", "cached", "partial", "partial of decorated"],
)
def test_options_and_engine_survive_wrapping(function):
    assert function_options(function) == OPTIONS
    assert annotation(function, "return") is Cnf


def test_a_partial_changes_a_default():
    assert function_options(partial(build, order="b"))["order"] == Option("b", ("a", "b"))


def test_a_wrapper_keeps_options_of_its_own():
    @wraps(build)
    def wrapper(instance, verbose=False, **options):
        return build(instance, **options)

    assert function_options(wrapper) == OPTIONS | {"verbose": Option(False)}


def test_a_wrapper_may_hide_only_options_that_keep_all_plays():
    assert list(function_options(wraps(build)(lambda instance, first=True: None))) == ["first"]
    with pytest.raises(InputError, match="option first may drop plays"):
        function_options(wraps(build)(lambda instance: None))


def test_all_turns_off_the_symmetry_breaking_of_a_decorated_build():
    source = (ROOT / "models" / "cnf.py").read_text("utf-8")
    wrapping = """
import functools
breaking = functools.partial(build, symmetry=True)
build = functools.wraps(breaking)(lambda *arguments, **options: breaking(*arguments, **options))
"""
    instance = match(3, 2, [(1, 3), (2, 3)], [3], [3])
    assert {(1, 2), (2, 1)} <= set(true_plays(instance))
    assert all_plays(instance, save("mine.py", source + wrapping)) == true_plays(instance)


def test_an_annotation_may_name_what_only_a_type_checker_imports():
    """Python 3.14 defers annotations by itself."""
    postponing = "from __future__ import annotations\n" * (sys.version_info < (3, 14))
    source = "def build(instance: Instance, order: Literal['a', 'b'] = 'a') -> Engine: ..."
    exec(postponing + source, namespace := {})
    assert function_options(decorated(namespace["build"])) == {"order": OPTIONS["order"]}
    assert annotation(namespace["build"], "return") is None


def test_a_partial_of_such_a_function_may_set_an_option_of_the_engine():
    postponing = "from __future__ import annotations\n" * (sys.version_info < (3, 14))
    exec(postponing + "def build(instance: Instance): ...", namespace := {})
    assert model_of(partial(namespace["build"], lp=1)).given_options == {"lp": "1"}
