"""The exit statuses, and the line on standard error that goes with one."""

import sys

from rps_cp.messages import printable

OK = 0
DISAGREEMENT = 1  # also a stated answer that is wrong, and any finding of stress
BAD_INPUT = 2
LIMIT = 3
FAILURE = 4
CLOSED_PIPE = 141  # what a shell shows for SIGPIPE

_BY_SEVERITY = (OK, LIMIT, BAD_INPUT, FAILURE, DISAGREEMENT)


def print_error(message: object, status: int = OK) -> int:
    """Print a message to standard error, and return `status`, for the caller to return in turn."""
    for line in str(message).split("\n"):
        print(f"rps-cp: {printable(line)}", file=sys.stderr)
    return status


class BadInputs:
    """Reports each bad input that a command passes over, and keeps the `status` that is due."""

    status = OK

    def report(self, error: Exception) -> None:
        self.status = print_error(error, BAD_INPUT)


def most_severe(statuses: list[int]) -> int:
    """Return the status of a command that has had these statuses for its several inputs."""
    return max(statuses, key=_BY_SEVERITY.index)
