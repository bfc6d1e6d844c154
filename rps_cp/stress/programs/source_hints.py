"""Point at lines in a solution's source: what hides its input or its output, and what crashes."""

import os
import re

from rps_cp.files.reading import read_source_code
from rps_cp.messages import printable
from rps_cp.strategies.programs.crashes import crash_location

_READS_A_FILE = (
    r"freopen(_s)?\s*\(.*stdin|\bifstream\b.*\"|\bfopen\s*\(.*\"r|System\.setIn|new\s+File"
    r"|sys\.stdin\s*=|\bopen\s*\(\s*r?[\"']|readFileSync\s*\((?!\s*0)|createReadStream"
)
_WRITES_A_FILE = r"freopen(_s)?\s*\(.*stdout|System\.setOut|sys\.stdout\s*=|\bofstream\b.*\""
_COMMENTS = r"(?s)(\"(?:\\.|[^\"\n])*\"|'(?:\\.|[^'\n])*')|"  # a string is kept
_C_COMMENTS = r"//[^\n]*|/\*.*?\*/|#\s*ifndef\s+(?:ONLINE_JUDGE|BOJ)\b.*?#\s*(?:else|endif)"
_LONGEST_LINE, _MOST_HINTS = 300, 3


def why_input_is_ignored(path: str, has_read: bool, has_printed: bool) -> list[str]:
    """For a program whose output never changes. A line is blamed only if the runs bear it out."""
    if not path:
        return []
    lines = _code(path)
    redirections = [
        (_READS_A_FILE, "reads a file, not standard input", has_read),
        (_WRITES_A_FILE, "sends the output to a file", has_printed),
    ]
    hints = [
        line_hint(path, number, effect)
        for pattern, effect, is_disproved in redirections
        for number, line in enumerate(lines, 1)
        if not is_disproved and re.search(pattern, line)
    ]
    return hints[:_MOST_HINTS]


def opens_standard_input(path: str) -> bool:
    """Return whether the source may open its input anew, in which case no run sees it read."""
    return bool(path) and any("/dev/stdin" in line for line in _code(path))


def where_it_crashes(path: str, errors: str) -> list[str]:
    """Return a hint on the line of the source that a crash names, if it names one."""
    found = crash_location(errors, os.path.basename(path)) if path else None
    return [line_hint(path, found[1], "it crashes here")] if found else []


def line_hint(path: str, number: int, effect: str) -> str:
    """Return what a line of the source does, with the line itself below."""
    line = "".join(read_source_code(path).split("\n")[number - 1 : number]).strip().expandtabs(1)
    return f"{printable(path)} line {number}: {effect}\n    {printable(line[:_LONGEST_LINE])}"


def _code(path: str) -> list[str]:
    """The lines, without comments and without what the judge's compiler leaves out."""
    comments = _COMMENTS + (r"#[^\n]*" if path.lower().endswith(".py") else _C_COMMENTS)
    code = re.sub(
        comments, lambda found: found[1] or "\n" * found[0].count("\n"), read_source_code(path)
    )
    return [line[:_LONGEST_LINE] for line in code.split("\n")]
