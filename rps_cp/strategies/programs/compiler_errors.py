"""Find the first error in what a compiler wrote, and leave out the notes that follow it."""

import re
from itertools import takewhile
from typing import NamedTuple

from rps_cp.messages import printable

_MOST_LINES, _LONGEST_LINE = 20, 300
_ERROR = r"(\S.*?): (?:(?:fatal )?error: |undefined reference to |multiple definition of )"


class _CompilerError(NamedTuple):
    """One error: the file, line and column that it names, and the lines to show for it."""

    location: str
    lines: list[str]


def first_error(messages: list[str], path: str) -> str:
    """Return the first real error, given the compiler's message under each standard that it tried.

    Code that is right in one standard may be an error in another. So a real error is one that all
    standards have. If there is none, the standard with the fewest errors is taken to be meant. A
    message in a form that is not known here, such as Python's, is shown from its start.
    """
    all_lines = [message.expandtabs().splitlines() for message in messages]
    errors_by_standard = [_errors(lines, path) for lines in all_lines]
    locations = [{error.location for error in errors} for errors in errors_by_standard]
    shared = set.intersection(*locations)
    fewest = min(errors_by_standard, key=len)
    errors = [error for error in fewest if error.location in shared] or fewest
    shown = errors[0].lines if errors else all_lines[0]
    return "\n".join(printable(_shortened(line)) for line in shown[:_MOST_LINES]).rstrip()


def _errors(lines: list[str], path: str) -> list[_CompilerError]:
    """Return each error, with the indented lines after it that quote the source."""
    errors = []
    own_line: list[str] = []  # the line of the solution that led into a library's template
    for index, line in enumerate(lines):
        if found := re.match(_ERROR, line):
            following = lines[index + 1 : index + _MOST_LINES]
            quotation = takewhile(lambda later: re.match(r"\s(?!\s+from \S+:\d)", later), following)
            if path.endswith(".java"):  # javac quotes a line without indenting it
                quotation = takewhile(lambda later: not _starts_java_error(later), following)
            context = [] if line.startswith(path) else own_line
            errors.append(_CompilerError(found[1], [*context, line, *quotation]))
        elif line.startswith(path) and line.endswith("required from here"):
            own_line = [line]
    return errors


def _starts_java_error(line: str) -> bool:
    """Return whether javac begins its next error here, or the count that ends its message."""
    return bool(re.match(_ERROR + r"|\d+ errors?$", line))


def _shortened(line: str) -> str:
    return line if len(line) <= _LONGEST_LINE else line[: _LONGEST_LINE - 3] + "..."
