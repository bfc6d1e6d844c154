"""Find the inputs of plain rock-paper-scissors rounds in a text."""

import io
import os
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import pairwise
from typing import Generic, NamedTuple, TypeVar

from rps_cp.errors import InputError
from rps_cp.files.reading import OnBadFile, refuse
from rps_cp.formats.input_files import NamedTest, Reader
from rps_cp.formats.lines import (
    MOST_LINES,
    Line,
    error_at,
    is_number,
    parse_line,
    require_same_comment,
    split_values,
    stated_answers,
    warn_unchecked,
)
from rps_cp.game.rounds import HANDS, WINNER
from rps_cp.messages import Warn, plural, quoted, suggestion

Rounds = tuple[tuple[str, str], ...]
"""The two hands of each round."""

Winners = tuple[str, ...]
"""The answer to an input: "Player1", "Player2" or "Tie" for each round."""

Kept = TypeVar("Kept")
"""What a reader keeps of each round: its two hands, or only its winner."""

_KOREAN = {"바위": "Rock", "가위": "Scissors", "보": "Paper"}
_CHINESE = {"石头": "Rock", "剪刀": "Scissors", "剪子": "Scissors", "布": "Paper"}
_ENGLISH = {spelling.lower(): hand for hand in HANDS for spelling in (hand, hand[0])}
_ANSWERS = {winner.lower(): winner for winner in WINNER.values()}
_ANSWER_OR_SLIP = r"pla[a-z]* ?\d|tie"
_ENDS_OF_TABLE_ROWS = ("),", "],", "},", '",', "',")  # as in a program's table of who beats whom
_BLOCK, _MOST_KNOWN_LINES = 8192, 4096
_MOST_ROUNDS = 10_000_000


class _RoundsInARow(NamedTuple, Generic[Kept]):
    """Rounds in a row, with the first of their lines and the other lines that follow them."""

    first: Line
    rounds: list[Kept]
    after: list[Line]


class RoundsReader(Reader[list[Kept], Winners]):
    """Reads inputs of rounds. `kept` maps each pair of hands to what is kept of such a round."""

    most_megabytes = 160

    def __init__(self, kept: Mapping[tuple[str, str], Kept]) -> None:
        self._kept = kept

    def find(self, text: io.TextIOBase, warn: Warn) -> Iterator[tuple[list[Kept], Winners | None]]:
        opening, *runs = self._runs(text)
        if not runs and [line.values for line in opening.after if line.values] == [["0"]]:
            yield [], None
        # A header row, or an answer above the first rounds, shows how the later ones begin too.
        has_titles = _states_answer(opening.after[-2:])
        tests = []
        for above, run in pairwise([opening, *runs]):
            count = _take_count(above.after)
            if has_titles and _states_answer(above.after[-1:]):
                title = above.after.pop()
                warn_unchecked([title] if title.values_after_label else [], warn)
            if count or not run.first.text.endswith(_ENDS_OF_TABLE_ROWS):
                _check_length(run, count, above.after, warn)
                tests.append(run)
        if tests:
            _refuse_remains(opening.after[:-1])  # whose last line may count or number the tests
            warn_unchecked([line for line in opening.after if _are_answers(line.values)], warn)
        for run in tests:
            _refuse_remains(run.after)
            yield run.rounds, _stated_winners(run, warn)

    def why_no_test(self, lines: list[Line]) -> InputError:
        for line in lines:
            if len(line.values) > 1 and all(map(is_number, line.values)):
                hint = "expected one count, but this looks like a match; use `rps-cp solve`"
                return error_at(line.number, hint)
        if _is_count(lines[-1]):
            return _wrong_count(lines[-1], 0)
        return _not_a_round(next((line for line in lines if _is_near_round(line)), lines[-1]))

    def read_answer(self, lines: list[Line], given: list[Kept]) -> Winners:
        if given and not lines:
            raise InputError(f"expected {plural(len(given), 'answer')}, but it is empty")
        return _winners([(line, line.values) for line in lines], len(given))

    def strict_text(self, path: str) -> str:
        from rps_cp.formats.strict import read_strict_rounds_text

        return read_strict_rounds_text(path)

    def _runs(self, text: io.TextIOBase) -> list[_RoundsInARow[Kept]]:
        """Divide a text into runs. The first has no rounds, and holds the lines before any."""
        runs = [_RoundsInARow[Kept](Line(0, "", []), [], [])]
        known: dict[str, Kept] = {}  # lines that were rounds, so that most cost only a lookup
        lines_read = other_lines = 0
        while block := text.read(_BLOCK):
            lines = (block + text.readline()).removesuffix("\n").split("\n")
            try:
                kept = list(map(known.__getitem__, filter(None, lines)))
            except KeyError:
                kept = []
            if kept and not runs[-1].after:
                runs[-1].rounds.extend(kept)
            else:
                for number, each in enumerate(lines, lines_read + 1):
                    line = parse_line(number, each)
                    if not line or not self._add(line, runs):
                        other_lines += 1
                    elif len(known) < _MOST_KNOWN_LINES and not line.is_comment:
                        known[each] = runs[-1].rounds[-1]
            lines_read += len(lines)
            if len(runs[-1].rounds) > _MOST_ROUNDS:
                raise InputError(f"there are more than {_MOST_ROUNDS:,} rounds")
            if other_lines + len(runs) > MOST_LINES:
                raise InputError(f"there are more than {MOST_LINES:,} lines that are no rounds")
        return runs

    def _add(self, line: Line, runs: list[_RoundsInARow[Kept]]) -> bool:
        """Add a line to the last run or begin one with it. Return whether it is a round."""
        first, rounds, after = runs[-1]
        if not is_round(line.values):
            after.append(line)
            return False
        kept = self._kept[hand_named(line.values[0]), hand_named(line.values[1])]
        if rounds and all(each.is_remark for each in reversed(after)):
            require_same_comment(first, line)
            rounds.append(kept)
            after.clear()
        else:
            runs.append(_RoundsInARow(line, [kept], []))
        return True


WINNERS_READER = RoundsReader(WINNER)


def read_judge_rounds(
    path: str, warn: Warn | None = None, on_bad_file: OnBadFile = refuse
) -> list[NamedTest[Rounds, Winners]]:
    """Return the tests under a path with their hands. Refuse a size that the judge never gives."""
    from rps_cp.game.judge import JUDGE_ROUNDS

    tests, reader = [], RoundsReader({pair: pair for pair in WINNER})
    for name, rounds, answer in reader.read_path(path, False, warn, on_bad_file):
        if 1 <= len(rounds) <= JUDGE_ROUNDS:
            tests.append(NamedTest(name, tuple(rounds), answer))
        else:
            error = InputError(f"{name}: the judge gives 1 to {JUDGE_ROUNDS} rounds")
            (on_bad_file if os.path.isdir(path) else refuse)(error)
    return tests


def misstatement(stated: Winners | None, true: Sequence[str]) -> str:
    """Return a sentence on the first round whose stated answer is wrong, or an empty string."""
    if stated is None:
        return ""
    wrong = [index for index, winner in enumerate(true) if stated[index] != winner]
    if not wrong:
        return ""
    first = wrong[0]
    others = f" ({len(wrong):,} of the {len(true):,} are wrong)" if len(wrong) > 1 else ""
    claim = f"the stated answer of round {first + 1} is {stated[first]}"
    return f"{claim}, but the true one is {true[first]}{others}"


def format_rounds(rounds: Rounds) -> str:
    """Write rounds as the judge would."""
    return f"{len(rounds)}\n" + "".join(f"{first} {second}\n" for first, second in rounds)


def is_round(values: list[str]) -> bool:
    """Return whether the values are two hands."""
    return len(values) == 2 and all(map(_hand, values))


def hand_named(word: str) -> str:
    """Return the judge's word for a hand in any accepted spelling."""
    if hand := _hand(word):
        return hand
    hint = suggestion(word[:30], [*HANDS, *_KOREAN])
    raise InputError(f"unknown word {quoted(word)}{hint}; the hands are {', '.join(HANDS)}")


def _hand(word: str) -> str | None:
    return _ENGLISH.get(word.lower()) if word.isascii() else _asian_spellings().get(word)


@cache
def _asian_spellings() -> dict[str, str]:
    """Return the Korean and Chinese words, and the bytes of each as the other encodings show them.

    A file with nothing but these few words has too little text to tell its encoding by.
    """
    return {
        split_values(word.encode(own).decode(other, "surrogateescape"))[0]: hand
        for words, own in ((_KOREAN, "cp949"), (_CHINESE, "gb18030"))
        for word, hand in words.items()
        for other in ("cp949", "gb18030", "cp1252", "utf-8")
    }


def _take_count(above: list[Line]) -> Line | None:
    """Remove the count from the end of the lines above some rounds, and return it."""
    for place in reversed(range(len(above))):
        if _is_count(above[place]):
            return above.pop(place)
        if not above[place].is_remark and not _are_answers(above[place].values):
            break
    return None


def _check_length(
    run: _RoundsInARow[Kept], count: Line | None, above: list[Line], warn: Warn
) -> None:
    """Refuse rounds that are not as many as their count, or that have a damaged one beside them."""
    if count and int(count.values[0]) == len(run.rounds):
        return
    before, after = ([each for each in lines if not each.is_remark] for lines in (above, run.after))
    for line in after[:1] if count else before[-1:] + after[:1]:
        if _is_near_round(line):
            raise _not_a_round(line)
    if count:
        raise _wrong_count(count, len(run.rounds))
    if [line.values for line in before[-2:-1]] == [[str(len(run.rounds) + 1)]]:
        raise _not_a_round(before[-1])  # it stands between a count and the other rounds
    if after and len(after[0].values) == 2 and not _states_answer(after):
        warn(f"line {after[0].number}: this is no round, and is passed over")


def _refuse_remains(lines: list[Line]) -> None:
    """Refuse a count of 1 whose round is lost: no prose follows it, or an answer soon does."""
    for place, line in enumerate(lines):
        if line.values == ["1"]:
            following = lines[place + 1 : place + 4]
            if len(following) < 2 or _states_answer(following) or _is_near_round(following[0]):
                raise _wrong_count(line, 0)


def _stated_winners(run: _RoundsInARow[Kept], warn: Warn) -> Winners | None:
    """Return the first answer after some rounds. Warn of a line that may state another."""
    stating, doubtful = stated_answers(run.first, run.after, _ANSWER_OR_SLIP)
    if not stating:
        warn_unchecked(doubtful, warn)
        return None
    answer, words_so_far, later = [], 0, []
    for line, words in stating:
        if words_so_far >= len(run.rounds) and words != line.values:
            later.append(line)  # a note, whereas more answers alone on their lines are damage
        else:
            answer.append((line, words))
            words_so_far += len(words)
    warn_unchecked(later, warn)
    return _winners(answer, len(run.rounds))


def _winners(answer: list[tuple[Line, list[str]]], round_count: int) -> Winners:
    """Return the words of these lines, which should be a winner for each round."""
    winners: list[str] = []
    for line, words in answer:
        if not _are_answers(words):
            found = quoted(" ".join(words[:30]))
            raise error_at(line.number, f"expected Player1, Player2 or Tie, found {found}")
        winners += [_ANSWERS[word.lower()] for word in words]
        if len(winners) > round_count:
            raise error_at(line.number, f"more answers than the {plural(round_count, 'round')}")
    if len(winners) < round_count:
        expected = f"expected {round_count} answers from here on, one for each round"
        raise error_at(answer[0][0].number, f"{expected}, but found {len(winners)}")
    return tuple(winners)


def _are_answers(words: list[str]) -> bool:
    return bool(words) and all(word.lower() in _ANSWERS for word in words)


def _states_answer(lines: list[Line]) -> bool:
    return any(_are_answers(each.values) or _are_answers(each.values_after_label) for each in lines)


def _is_count(line: Line) -> bool:
    return len(line.values) == 1 and is_number(line.values[0])


def _is_near_round(line: Line) -> bool:
    """Return whether at least half of the words on a line are hands, perhaps mistyped."""
    words = line.values
    if not 1 <= len(words) <= 4:
        return False
    hands = sum(bool(_hand(word)) for word in words)
    return 2 * hands >= len(words) or all(suggestion(word[:30], [*HANDS]) for word in words)


def _not_a_round(line: Line) -> InputError:
    words = line.values
    if len(words) == 2:
        try:
            list(map(hand_named, words))
        except InputError as error:
            return error_at(line.number, error)
        return error_at(line.number, "rounds in a list need a line with their count above them")
    found = f"found {len(words)}: {quoted(' '.join(words[:30]))}"
    return error_at(line.number, f"expected 2 hands, {found}")


def _wrong_count(count: Line, found: int) -> InputError:
    expected = f"expected {plural(int(count.values[0]), 'round')}, as this line says"
    return error_at(count.number, f"{expected}, but found {found}")
