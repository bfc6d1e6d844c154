"""Bytes become text in one place."""

import io
import itertools
import subprocess
import sys

import pytest

from rps_cp import answer_rounds
from rps_cp.files.reading import decode
from rps_cp.game.rounds import WINNER

from support import MUST_LOSE

CHINESE = "样例输入\n1\nRock Paper\n样例输出\nPlayer2\n"


def text_of(data):
    return decode(io.BytesIO(data)).read()


def test_gb18030_is_read():
    assert text_of(CHINESE.encode("gb18030")) == CHINESE


@pytest.mark.parametrize(
    ("encoding", "hands"),
    [("cp949", "바위 가위 보"), ("gbk", "石头 剪刀 布"), ("utf-8", "石头 剪子 布")],
)
def test_rounds_with_too_little_text_to_tell_the_encoding_by(encoding, hands):
    pairs = itertools.product(hands.split(), repeat=2)
    rounds = dict(zip(map(" ".join, pairs), WINNER.values(), strict=True))
    for lines in [*itertools.combinations(rounds, 2), *([line] * 50 for line in rounds)]:
        text = text_of("\n".join(lines).encode(encoding))
        assert answer_rounds(text) == [rounds[line] for line in lines]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-be", "utf-32", "cp949"])
def test_the_only_words_may_come_after_a_megabyte(encoding):
    text = "Rock Paper\n" * 100_000 + "가위 보\n"
    assert answer_rounds(text_of(text.encode(encoding)))[-2:] == ["Player2", "Player1"]


def test_ascii_loads_no_library():
    command = [sys.executable, "-X", "importtime", "-m", "rps_cp", "solve", "-sdfs", MUST_LOSE]
    assert b"chardet" not in subprocess.run(command, capture_output=True, check=True).stderr
