"""Find the lines that state an answer: those with one alone, or with one after a label."""

import re
from bisect import bisect_left
from itertools import takewhile

from rps_cp.formats.lines import Line
from rps_cp.game.instance import JUDGE_SCRIPT

_ASSIGNMENT = r"\b[A-Za-z]\s*=(?!>)"  # `K = 1` is no answer, wherever it stands
_CODE = r"=(?!>)|[,;]$"
_END_OF_STRING = r"[\"']\W{0,9}$"


def answer_words(line: Line, pattern: str) -> list[str]:
    """Return the answer on a line, if there is one. `pattern` matches each word of an answer."""
    words = line.without_label().values
    return words if all(re.fullmatch(pattern, word.lower()) for word in words) else []


def gaps_after(spans: list[tuple[int, int]], others: list[Line], pattern: str) -> list[list[Line]]:
    """Return the other lines that follow each test, given the first and last line of each.

    An answer just above the first test is a title or a header row, unless it may count the tests.
    The like of it above a later test is then left out, as it is not about the test before.
    """
    places = [bisect_left(others, (number,)) for span in spans for number in span]
    gaps = [others[start:end] for start, end in zip(places[1::2], places[2::2], strict=False)]
    for height, title in enumerate(reversed(others[: places[0]][-3:]), 1):
        if title.values != ["1"] and answer_words(title, pattern):
            for gap in gaps:
                if len(gap) >= height and bool(gap[-height].label) == bool(title.label):
                    del gap[-height:]
            break
    return [*gaps, others[places[-1] :]]


def statements(last: Line, gap: list[Line], pattern: str) -> list[Line | None]:
    """Return each line of text after a test with its answer as its values, or None if it has none.

    `last` is the last line of the test, and `gap` has the lines from there to the next test.
    """
    # Where a test stands in a comment or in a string, the lines that follow are code.
    in_source = last.is_comment or last.ends_comment or bool(re.search(_END_OF_STRING, last.text))
    stated, above = list[Line | None](), last
    # After a script that was passed over, an answer belongs to another test.
    for line in takewhile(lambda line: line.number_count < JUDGE_SCRIPT, gap):
        is_code = re.search(_CODE if in_source and not line.is_comment else _ASSIGNMENT, line.text)
        # A # comment further down is about other things, or is a test that was taken out.
        is_far = line.is_aside and len(stated) > 1 and not stated[-1]
        is_gloss = line.number == above.number and line.label == "# "  # as in `R R # Tie`
        words = [] if is_code or is_far or is_gloss else answer_words(line, pattern)
        if line.values or (line.is_comment and not is_gloss):
            stated.append(line._replace(values=words) if words else None)
        in_source, above = in_source or line.ends_comment, line
    return stated
