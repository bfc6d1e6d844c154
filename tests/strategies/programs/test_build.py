"""A source file is compiled as contestants do, and only its first error is shown."""

import pytest

from rps_cp.errors import StrategyError
from rps_cp.strategies.programs.build import build
from rps_cp.strategies.programs.compiler_errors import first_error
from rps_cp.strategies.programs.languages import language_of

from support import needs, save

CPP = language_of("a.cpp")
ONLY_IN_17 = "int concept = 0;\n"
ONLY_IN_20 = "consteval int zero() { return 0; }\n"
MAIN = "int main() {}\n"


@needs("g++")
@pytest.mark.parametrize(
    ("code", "standard"), [("", "C++17"), (ONLY_IN_17, "C++17"), (ONLY_IN_20, "C++20")]
)
def test_the_older_standard_is_tried_first(code, standard):
    assert build(CPP, save("a.cpp", code + MAIN)).standard == standard


@needs("g++")
def test_a_second_build_may_ask_for_the_standard_of_the_first():
    assert build(CPP, save("a.cpp", MAIN), ("-g",), "C++20").standard == "C++20"


@needs("g++")
@pytest.mark.parametrize("code", [ONLY_IN_17, ONLY_IN_20])
def test_the_error_shown_is_the_first_that_both_standards_have(code):
    with pytest.raises(StrategyError) as refusal:
        build(CPP, save("a.cpp", f"{code}int a = first;\nint b = second;\n{MAIN}"))
    assert "a.cpp:2:" in str(refusal.value)
    assert str(refusal.value).count("error:") == 1


def test_an_error_in_a_library_keeps_the_line_that_led_there_and_no_notes():
    shown = ["a.cpp:4:9:   required from here", "/lib/x.h:7:1: error: no match", "  7 | a < b"]
    message = ["In file included from a.cpp:1:", *shown, "/lib/y.h:1:1: note: candidate"]
    assert first_error(["\n".join(message)], "a.cpp") == "\n".join(shown)


def test_a_java_error_keeps_its_line_of_source():
    shown = "A.java:1: error: ';' expected\nint a\n     ^"
    assert first_error([f"{shown}\nA.java:2: error: more\n2 errors"], "A.java") == shown
