"""Say in one line which lines of a text were read, and which values were passed over."""

from collections.abc import Iterable

from rps_cp.messages import plural

_MOST_NAMED = 12


def account(
    tests: list[tuple[int, int]],
    uncounted: list[int],
    answer_lines: list[int],
    unanswered: list[int],
    passed_over: list[int],
) -> str:
    """Return the account of a text, given each test's first and last line."""
    stated = "an answer" if len(answer_lines) == 1 else "answers"
    on_answers = [
        _clause(f"{stated} on line", _spans(answer_lines)),
        _clause("no stated answer for test", _spans(unanswered)),
    ]
    clauses = [
        _clause(f"{plural(len(tests), 'test')}, on line", tests),
        _clause("no count of rounds for test", _spans(uncounted)),
        ", and ".join(filter(None, on_answers)),
        _clause("passed over values on line", _spans(passed_over)),
    ]
    return "; ".join(filter(None, clauses))


def abridged(items: list[str]) -> list[str]:
    """Return a list with a count in place of its middle, if it is long."""
    if len(items) <= _MOST_NAMED + 2:
        return items
    return [*items[:_MOST_NAMED], f"({len(items) - _MOST_NAMED - 1:,} more)", items[-1]]


def _spans(numbers: Iterable[int]) -> list[tuple[int, int]]:
    """Return the first and the last of each run of consecutive numbers."""
    spans: list[tuple[int, int]] = []
    for number in sorted(numbers):
        first = spans.pop()[0] if spans and number <= spans[-1][1] + 1 else number
        spans.append((first, number))
    return spans


def _clause(words: str, spans: list[tuple[int, int]]) -> str:
    """Return words that end in a noun, and then the spans, as in "on lines 3-9 and 14"."""
    names = abridged([str(first) if first == last else f"{first}-{last}" for first, last in spans])
    if len(names) > 1:
        return f"{words}s {', '.join(names[:-1])} and {names[-1]}"
    return "".join(f"{words}{'s' if '-' in name else ''} {name}" for name in names)
