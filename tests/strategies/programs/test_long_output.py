"""A program may be left to print more than is kept."""

import sys

from rps_cp.process.command import run_command

LINES = 30_000
COMMAND = [sys.executable, "-ISc", f"open(1, 'wb').write(b'depth 10\\n' * {LINES} + b'1\\n')"]


def test_whole_lines_at_the_end_are_kept_and_the_rest_is_counted():
    output = run_command(COMMAND, most_bytes=13, may_print_more=True)
    assert (output.termination.how, output.overflowed) == ("finished", False)
    assert output.printed == "depth 10\n1\n"
    assert (output.dropped_lines, output.dropped_bytes) == (LINES - 1, 9 * (LINES - 1))


def test_a_program_is_otherwise_stopped():
    assert run_command(COMMAND, most_bytes=13).overflowed
