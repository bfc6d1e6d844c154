"""Read what a dying program wrote: the exception and its line, in any language."""

import re

from rps_cp.messages import printable

_EXCEPTIONS = (
    r"runtime error: (.*)",  # UndefinedBehaviorSanitizer
    r"(?s)after throwing an instance of '(.*?)'(?:\s+what\(\): +([^\n]*))?",
    r"(Assertion .* failed)",
    r"ERROR: AddressSanitizer: ([\w-]+)",
    r'Exception in thread ".*?" (.*)',
    r"(?ms)\A.*^([\w.]*(?:Error|Exception|Iteration)\b[^\n]*)",  # the last one: Python and Node
)
_FILE_AND_LINE = r'File "(.+?)", line (\d+)|([^\s(:/\\]+\.(?:c|cc|cpp|cxx|java|kt|js|rs|go)):(\d+)'
_LIBRARY = r"(?i)at (java|jdk|sun)\.|sanitizer|/usr/|csu/|sysdeps/|[/\\]lib[/\\]|<frozen "
_NOT_FOUND = (
    r"can't open file|: No module named|Could not find or load main class|Unable to access jarfile"
    r"|Cannot find module.*\n(?!Require stack)|error while loading shared libraries"
)
# Python checks a file's encoding only when it is to run the file, and then writes no traceback.
_NOT_PARSED = (
    r'\ASyntaxError|\A *File ".*", line \d+\n(.*\n)*\w+Error: '
    r"|^SyntaxError.*\n +at .*(wrapSafe|[cC]ompile)"
)
_LONGEST = 300


def crash_summary(errors: str, file_name: str = "") -> str:
    """Return the exception, or else the last line written, and where it happened."""
    lines = errors.strip().splitlines() or [""]
    found = next(filter(None, (re.search(each, "\n".join(lines)) for each in _EXCEPTIONS)), None)
    what = (": ".join(filter(None, found.groups())) if found else lines[-1])[:_LONGEST]
    where = crash_location(errors, file_name)
    return printable(f"{what}, at {where[0]} line {where[1]}" if where else what)


def crash_location(errors: str, file_name: str = "") -> tuple[str, int] | None:
    """Return the innermost line in the file of this name or, with none, outside the libraries."""
    lines = [line[: 5 * _LONGEST] for line in errors.splitlines()]
    if "Traceback (most recent call last):" in lines:
        lines.reverse()
    # The whole name must match: "s.cpp" is also the end of the sanitizer's "interceptors.cpp".
    own_line = rf'(?<![\w.-]){re.escape(file_name)}(?::|", line )(\d+)'
    for line in lines:
        if file_name and (own := re.search(own_line, line)):
            return file_name, int(own[1])
        if (
            not file_name
            and not re.search(_LIBRARY, line)
            and (found := re.search(_FILE_AND_LINE, line))
        ):
            path, number = filter(None, found.groups())
            return re.split(r"[/\\]", path)[-1], int(number)
    return None


def why_not_started(errors: str, status: int) -> str | None:
    """Return what an interpreter or a shell said, if it never got as far as the solution's code."""
    text = "\n".join(errors.splitlines())
    if found := re.search(_NOT_FOUND, text):
        line = text[text.rfind("\n", 0, found.start()) + 1 :].partition("\n")[0]
        return printable(line[: 2 * _LONGEST])
    if re.search(_NOT_PARSED, text, re.M):
        return f"it does not compile: {crash_summary(errors)}"
    return crash_summary(errors) if status in (126, 127) and errors else None
