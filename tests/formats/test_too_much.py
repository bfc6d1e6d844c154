import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from rps_cp import (
    InputError,
    answer_rounds,
    format_instance,
    parse_instance,
    read_instance,
    round_winner,
)

from support import COMMAND, MUST_LOSE

MATCH = Path(MUST_LOSE).read_text()


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory from /proc")
@pytest.mark.parametrize(
    ("command", "endless", "message"),
    [
        ("rounds", "Rock Paper\n", "larger than 160 MB"),
        ("rounds", "\n", "larger than 160 MB"),
        ("solve", "1\n", "larger than 40 MB"),
        ("replay - 1", "\0", "larger than 40 MB"),
    ],
)
def test_an_endless_input_is_refused_in_little_memory(command, endless, message):
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, "bufsize": 0}
    block, peak_kb = (endless * (1 + 100_000 // len(endless))).encode(), 0
    with subprocess.Popen([*COMMAND, *command.split()], **pipes) as process:
        with suppress(BrokenPipeError, IndexError):
            while peak_kb < 200_000:
                process.stdin.write(block)
                status = Path(f"/proc/{process.pid}/status").read_text()
                peak_kb = int(status.split("VmHWM:")[1].split()[0])
        assert peak_kb < 200_000
        error = process.stderr.read().decode()
    assert (process.returncode, error.count("\n")) == (2, 1)
    assert message in error


@pytest.mark.parametrize(
    ("function", "arguments", "named"),
    [
        (parse_instance, [MATCH.encode()], "bytes"),
        (parse_instance, [Path(MUST_LOSE)], "Path"),
        (read_instance, [0], "int"),
        (read_instance, [os.devnull + "\0"], "NUL"),
        (format_instance, [MATCH], "str"),
        (answer_rounds, [["Rock Paper"]], "list"),
        (round_winner, ["Rock", None], "NoneType"),
    ],
)
def test_a_wrong_type_is_named(function, arguments, named):
    with pytest.raises(InputError, match=named):
        function(*arguments)


@pytest.mark.parametrize(
    ("read", "piece", "copies", "message"),
    [
        (parse_instance, "1\n", 1_100_001, "1,100,000 lines"),
        (parse_instance, "10 ", 3_000_000, "line 1: the line is longer than 8,000,000"),
        pytest.param(answer_rounds, "R P\n", 10_000_001, "10,000,000", marks=pytest.mark.slow),
    ],
)
def test_a_text_past_a_limit_is_refused(read, piece, copies, message):
    with pytest.raises(InputError, match=message):
        read(piece * copies)
