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
    ("command", "start", "endless", "message"),
    [
        ("rounds", "3\n", "Rock ", "line 2: the line is longer than 8,000,000"),
        ("rounds", "3\n", "Rock Paper\n", "expected 3 rounds, as this line says, but found more"),
        ("rounds", "", "R P\n", "more than 10,000,000 rounds"),
        ("rounds", "99999999999\n", "R P\n", "must be 0 to 10,000,000"),
        ("rounds", "R P\n", "\n", "blank lines and comments"),
        ("rounds", "", "# a comment\n", "blank lines and comments"),
        ("solve", "", "1\n", "line "),
        ("solve", "", "\0", "binary"),
        ("solve", MATCH, "\n", "blank lines and comments"),
        ("solve", "3 20\n", "10 " * 2_000_000 + "\n", "more than 1,100,000 values"),
        ("solve", "1000 20\n", "999 " * 1000 + "\n", "line "),
        ("replay - 1", "", "1\n", "line 1: expected 2 numbers"),
    ],
    ids=lambda value: repr(value[:12]),
)
def test_an_endless_input_is_refused_in_little_memory(command, start, endless, message):
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, "bufsize": 0}
    block, peak_kb = (endless * (1 + 100_000 // len(endless))).encode(), 0
    with subprocess.Popen([*COMMAND, *command.split()], **pipes) as process:
        process.stdin.write(start.encode())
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


def test_plain_rounds_do_not_load_the_readers_of_pasted_tests():
    command = [sys.executable, "-X", "importtime", "-m", "rps_cp", "rounds"]
    ran = subprocess.run(command, input=b"1\nRock Paper\n", capture_output=True, check=True)
    assert b"pasted" not in ran.stderr
