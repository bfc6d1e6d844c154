"""Bytes become text in one place."""

import io
import itertools
import subprocess
import sys

import pytest

from rps_cp.files.reading import decode

from support import MUST_LOSE

CHINESE = "样例输入\n1\nRock Paper\n样例输出\nPlayer2\n"


def text_of(data):
    return decode(io.BytesIO(data)).read()


def test_gb18030_is_read():
    assert text_of(CHINESE.encode("gb18030")) == CHINESE


def test_even_the_shortest_korean_rounds_are_not_taken_for_another_encoding():
    rounds = [f"{a} {b}\n" for a, b in itertools.product(["가위", "바위", "보"], repeat=2)]
    for first, second in itertools.product(rounds, ["", *rounds]):
        assert text_of((first + second).encode("cp949")) == first + second


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-be", "utf-32", "cp949"])
@pytest.mark.parametrize("shift", range(3))
def test_a_character_may_lie_across_the_end_of_the_sample(encoding, shift):
    text = " " * shift + "가위 바위\n" * 120_000
    assert text_of(text.encode(encoding)) == text


def test_ascii_loads_no_library():
    command = [sys.executable, "-X", "importtime", "-m", "rps_cp", "solve", "-sdfs", MUST_LOSE]
    assert b"charset" not in subprocess.run(command, capture_output=True, check=True).stderr
