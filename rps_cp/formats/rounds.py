"""Find the inputs of plain rock-paper-scissors rounds in a text.

Rounds in a row are a test. They have to be as many as the count above them, if there is one.
"""

import io
from collections.abc import Mapping
from itertools import pairwise
from typing import Generic, TypeVar

from rps_cp.errors import InputError
from rps_cp.formats import hands
from rps_cp.formats.answers import answer_words
from rps_cp.formats.input_files import FoundTest, Reader
from rps_cp.formats.lines import (
    MOST_LINES,
    Line,
    are_numbers,
    error_at,
    parse_line,
    require_same_comment,
    split_values,
)
from rps_cp.formats.strict import rounds_faults
from rps_cp.game.rounds import WINNER
from rps_cp.messages import plural, quoted

Rounds = tuple[tuple[str, str], ...]
"""The two hands of each round."""

Winners = tuple[str, ...]
"""The answer to an input: "Player1", "Player2" or "Tie" for each round."""

Kept = TypeVar("Kept")
"""What a reader keeps of each round: its two hands, or only its winner."""

_ANSWERS = {winner.lower(): winner for winner in WINNER.values()}
_ANSWER_OR_SLIP = r"pla[a-z]*\d|tie"
_ENDS_OF_TABLE_ROWS = ("),", "],", "},", '",', "',")  # as in a program's table of who beats whom
_BLOCK, _MOST_KNOWN_LINES = 8192, 4096
_MOST_ROUNDS = 10_000_000


class _RoundsInARow(Generic[Kept]):
    """Rounds in a row, with their count, and the lines after them that are no asides."""

    def __init__(self, first: Line, count: Line | None = None) -> None:
        self.first, self.last, self.count = first, first, count
        self.rounds: list[Kept] = []
        self.after: list[Line] = []


class RoundsReader(Reader[list[Kept], Winners]):
    """Reads inputs of rounds. `kept` maps each pair of hands to what is kept of such a round."""

    most_megabytes = 160
    answer_word = _ANSWER_OR_SLIP

    def __init__(self, kept: Mapping[tuple[str, str], Kept]) -> None:
        super().__init__(rounds_faults)
        self._kept = kept

    def find(self, text: io.TextIOBase) -> tuple[list[FoundTest[list[Kept]]], list[Line]]:
        (opening, *runs), others = self._runs(text)
        if not runs and [line.values for line in opening.after if line.values] == [["0"]]:
            count, *fences = sorted(opening.after, key=lambda line: not line.values)
            return [FoundTest([], count, count)], others + fences
        for above, run in pairwise([opening, *runs]):
            # A number after a label, as in `Input: 2`, is a count only if it is the right one.
            labelled = [line.without_label().values for line in above.after[-1:]]
            if not run.count and labelled == [[str(len(run.rounds))]]:
                run.count = above.after.pop().without_label()
                others += run.count.label_alone()
            _check_length(run, above.after)
        found = []
        if runs and opening.after:
            *prose, title = opening.after  # which may count the tests, or be a header row
            _refuse_lost_round(prose)
            if [word.lower() for word in title.values] == ["player2", "player1"]:
                raise error_at(title.number, "the first column has to be that of Player1")
        for run in runs:
            _refuse_lost_round(run.after)
            found.append(FoundTest(run.rounds, run.count or run.first, run.last, bool(run.count)))
            others += run.after
        return found, others + opening.after

    def why_no_test(self, lines: list[Line]) -> InputError:
        # Look for what was meant as data, so that a line of code or of prose is blamed last.
        counted = [line for above, line in pairwise(lines) if above.is_count]
        suspects = [line for line in counted if _is_damaged_round(line) or _is_two_words(line)]
        damaged = list(filter(_is_damaged_round, lines))
        if suspects := suspects or [line for line in damaged if hands.holds_a_hand(line.text)]:
            return hands.not_a_round(suspects[0])
        numbers = [line for line in lines if are_numbers(line.values) and "{" not in line.text]
        if row := next((line for line in numbers if not line.is_count), None):
            hint = "expected one count, but this looks like a match; use `rps-cp solve`"
            return error_at(row.number, hint)
        if numbers:
            return hands.wrong_count(numbers[-1], 0)
        return hands.not_a_round((damaged or lines)[0])

    def choose_answer(self, stated: list[Line | None], given: list[Kept]) -> list[Line]:
        chosen, word_count = [], 0
        for line in filter(None, stated):
            # Past the last round a label makes a note, whereas more answers alone are damage.
            if word_count < len(given) or not line.label:
                chosen.append(line)
                word_count += len(line.values)
        return chosen

    def read_answer(self, lines: list[Line], given: list[Kept]) -> Winners:
        winners: list[str] = []
        for number, _, words in lines:
            if not all(word.lower() in _ANSWERS for word in words):
                found = quoted(" ".join(words[:30]))
                raise error_at(number, f"expected Player1, Player2 or Tie, found {found}")
            winners += [_ANSWERS[word.lower()] for word in words]
            if len(winners) > len(given):
                raise error_at(number, f"more answers than the {plural(len(given), 'round')}")
        if len(winners) < len(given):
            expected = f"expected {plural(len(given), 'answer')} from here on, one for each round"
            raise error_at(lines[0].number if lines else 1, f"{expected}, but found {len(winners)}")
        return tuple(winners)

    def holds_values(self, line: Line) -> bool:
        words = split_values(line.text.replace("#", " "))
        return super().holds_values(line) or hands.is_near_round(words)

    def _runs(self, text: io.TextIOBase) -> tuple[list[_RoundsInARow[Kept]], list[Line]]:
        """Divide a text into runs and asides. The first run has only the lines before any round."""
        runs, asides = [_RoundsInARow[Kept](Line(0, "", []))], list[Line]()
        known: dict[str, Kept] = {}  # lines that were rounds, so that most cost only a lookup
        lines_read = other_lines = 0
        while block := text.read(_BLOCK):
            rows, run = (block + text.readline()).removesuffix("\n").split("\n"), runs[-1]
            try:
                kept = list(map(known.__getitem__, filter(None, rows)))
            except KeyError:
                kept = []
            if kept and not run.after and not run.first.is_comment:
                run.rounds += kept
                last = next(index for index in reversed(range(len(rows))) if rows[index])
                run.last = Line(lines_read + last + 1, rows[last], [])
            else:
                for number, row in enumerate(rows, lines_read + 1):
                    lines = parse_line(number, hands.with_hands_restored(row))
                    parts = [part for line in lines for part in _unfolded(line, runs[-1].after)]
                    if [self._add(part, runs, asides) for part in parts] != [True]:
                        other_lines += 1
                    elif len(known) < _MOST_KNOWN_LINES and not parts[0].is_comment:
                        known[row] = runs[-1].rounds[-1]
            lines_read += len(rows)
            if len(runs[-1].rounds) > _MOST_ROUNDS:
                raise InputError(f"there are more than {_MOST_ROUNDS:,} rounds")
            if other_lines + len(runs) > MOST_LINES:
                raise InputError(f"there are more than {MOST_LINES:,} lines that are no rounds")
        return runs, asides

    def _add(self, line: Line, runs: list[_RoundsInARow[Kept]], asides: list[Line]) -> bool:
        """Add a line to the last run, or begin one with it. Return whether it became a round."""
        run, above = runs[-1], runs[-1].after
        if not hands.is_round(line.values):
            (asides if line.is_aside else above).append(line)
            return False
        if above or not run.rounds:
            count = _take_count(above)
            follows_table = bool(above) and hands.is_round(above[-1].values)
            if not count and (line.text.endswith(_ENDS_OF_TABLE_ROWS) or follows_table):
                above.append(line)
                return False
            runs.append(run := _RoundsInARow(line, count))
        require_same_comment(run.first, line)
        first, second = map(hands.hand_named, line.values)
        run.rounds.append(self._kept[first, second])
        run.last = line
        return True


WINNERS_READER = RoundsReader(WINNER)


def format_rounds(rounds: Rounds) -> str:
    """Write rounds as the judge would."""
    return f"{len(rounds)}\n" + "".join(f"{first} {second}\n" for first, second in rounds)


def _unfolded(line: Line, above: list[Line]) -> list[Line]:
    """Return a line for each part of a test whose rounds share one line. Its count has to fit."""
    values = line.without_label().values
    if len(values) <= 2:
        return [line]
    count = values[:1] if are_numbers(values[:1]) else []
    words, stated = values[len(count) :], count or (above[-1].values if above else [])
    pairs = [words[start : start + 2] for start in range(0, len(words), 2)]
    if stated == [str(len(pairs))] and all(map(hands.is_round, pairs)):
        parts = [line._replace(values=part) for part in (count, *pairs) if part]
        return parts + line.label_alone()
    return [line]


def _take_count(above: list[Line]) -> Line | None:
    """Remove the count from the end of these lines and return it. A header row may follow it."""
    for place in reversed(range(len(above))):
        if above[place].is_count:
            return above.pop(place)
        if above[place].label or not answer_words(above[place], _ANSWER_OR_SLIP):
            break
    return None


def _check_length(run: _RoundsInARow[Kept], above: list[Line]) -> None:
    """Refuse rounds that are not as many as their count, or that have a damaged one beside them."""
    count, length = run.count, len(run.rounds)
    # A count on the line of a round proves nothing, as it may be the number of that round.
    if count and count.number < run.first.number and int(count.values[0]) == length:
        return
    for line in filter(_is_damaged_round, run.after[:1] if count else above[-1:] + run.after[:1]):
        raise hands.not_a_round(line)
    if count and int(count.values[0]) != length:
        raise hands.wrong_count(count, length)
    if not count and [line.values for line in above[-2:-1]] == [[str(length + 1)]]:
        raise hands.not_a_round(above[-1])  # it stands between a count and the other rounds


def _refuse_lost_round(lines: list[Line]) -> None:
    """Refuse a count of 1 whose round is lost: no prose follows it, or an answer soon does."""
    for place, line in enumerate(lines):
        if line.values == ["1"]:
            following = lines[place + 1 : place + 4]
            has_answer = any(answer_words(each, _ANSWER_OR_SLIP) for each in following)
            if len(following) < 2 or has_answer or _is_damaged_round(following[0]):
                raise hands.wrong_count(line, 0)


def _is_damaged_round(line: Line) -> bool:
    return not answer_words(line, _ANSWER_OR_SLIP) and hands.is_near_round(line.values)


def _is_two_words(line: Line) -> bool:
    return len(line.values) == 2 and "".join(line.values).isalpha()
