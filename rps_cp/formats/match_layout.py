"""Read one instance of the match from the lines on which it lies.

    instance = N and K, N rows, two scripts    each on its own line, perhaps with a label
             | all of these numbers, folded at one width

Scripts of 20 hands may be wrapped. The lines matter, although the judge's programs ignore them: a
file that has lost a number must be refused at that line, and never be read as another instance.
Each function takes the lines of a text, which end in `END`, and a place in them.
"""

from bisect import bisect_right
from collections.abc import Container
from itertools import accumulate

from rps_cp.errors import InputError
from rps_cp.formats.lines import (
    Line,
    are_mostly_numbers,
    are_numbers,
    error_at,
    numbers_on,
    require_same_comment,
)
from rps_cp.game.instance import JUDGE_SCRIPT, Instance, InstanceError, check_size, script_length
from rps_cp.messages import plural

END = Line(0, "*/", [])  # the end of a text ends an instance, as that of a comment does
_BOTH_SCRIPTS = 2 * JUDGE_SCRIPT
_SCRIPT_WIDTHS = range(JUDGE_SCRIPT, 1 << 30)


def instance_at(lines: list[Line], start: int) -> tuple[Instance, list[Line], int]:
    """Return the instance that begins at this place, its lines, and the place after them."""
    own = [lines[start].without_label()]
    try:
        if len(own[0].values) == 2:
            size, wins_needed = numbers_on(own[0])
            check_size(size, wins_needed)
            above = lines[start - 1]
            if size == 1 and len(above.values) == 2 and are_numbers(above.values):
                # These may all be the remains of a matrix with N=2.
                raise error_at(above.number, "these numbers are no part of a whole instance")
            end = _take_matrix(lines, start + 1, own, size)
            end, length = _take_scripts(lines, end, own, script_length(wins_needed))
        else:
            end, length = _take_folded(lines, start, own), JUDGE_SCRIPT
        size, wins_needed, *numbers = [number for line in own for number in numbers_on(line)]
        for line in own:
            require_same_comment(own[0], line)
        matrix = [numbers[row * size : (row + 1) * size] for row in range(size)]
        hands = numbers[size**2 :]
        return Instance(matrix, wins_needed, hands[:length], hands[length:]), own, end
    except InstanceError as fault:
        raise located(fault, own) from None


def located(fault: InstanceError, own: list[Line]) -> InputError:
    """Return a fault of the instance on these lines as an error that names its line."""
    totals = list(accumulate(len(line.values) for line in own[:-1]))
    return error_at(own[bisect_right(totals, fault.numbers_before)].number, fault)


def _take_matrix(lines: list[Line], place: int, own: list[Line], size: int) -> int:
    """Add the rows to `own`, or one line that has them all. Return the place after them."""
    for row in range(size):
        widths = (size,) if row else (size, size**2)
        place, line = _next_part(lines, place, widths)
        if not line:
            message = f"expected {plural(size**2, 'number')} in the matrix, found {row * size}"
            raise error_at(own[-1].number, message)
        if (width := len(line.values)) not in widths:
            numbers_on(line)  # a slip on the line is the likelier cause
            message = f"expected {plural(size, 'number')} in matrix row {row + 1}, found {width}"
            raise error_at(line.number, message)
        own.append(line)
        if width > size:
            break
    return place


def _take_scripts(lines: list[Line], place: int, own: list[Line], least: int) -> tuple[int, int]:
    """Add the scripts to `own`. Return the place after them, and the length of the first."""
    may_wrap, widths = least == JUDGE_SCRIPT, list[int]()
    while sum(widths) < _BOTH_SCRIPTS if may_wrap else len(widths) < 2:
        place, line = _next_part(lines, place, _SCRIPT_WIDTHS)
        if not line or _would_hide_a_loss(widths, line):
            break
        own.append(line)
        widths.append(len(numbers_on(line)))
    if len(widths) == 2:
        return place, widths[0]
    if not may_wrap:
        message = f"expected 2 lines of at least {least} hands after the matrix, a script each"
        raise error_at(own[-1].number, message)
    if sum(widths) != _BOTH_SCRIPTS:
        expected = f"expected {_BOTH_SCRIPTS} hands after the matrix ({least} in each script)"
        raise error_at(own[-1].number, f"{expected}, found {sum(widths)}")
    _check_end_of_wrap(widths, lines[place : place + 2])
    return place, least


def _take_folded(lines: list[Line], start: int, own: list[Line]) -> int:
    """Add to `own` the further lines of a folded instance. Return the place after them."""
    width, end = len(own[0].values), start + 1
    total = 2 + numbers_on(own[0])[0] ** 2 + _BOTH_SCRIPTS
    while width * len(own) < total and len(own[-1].values) == width:
        if not are_numbers(lines[end].values) or len(lines[end].values) > width:
            break
        own.append(lines[end])
        end += 1
    widths = [len(line.values) for line in own]
    if sum(widths) != total or (width == 1 and are_numbers(lines[start - 1].values)):
        found = f"found {width} that are no part of a whole instance"
        raise error_at(own[0].number, f"expected 2 numbers, N and K, {found}")
    _check_end_of_wrap(widths, lines[end : end + 2])
    return end


def _next_part(lines: list[Line], start: int, widths: Container[int]) -> tuple[int, Line | None]:
    """Return the next line of values and the place after it. Past a label, its width has to fit."""
    is_next = True
    for place in range(start, len(lines)):
        if (line := lines[place]).is_aside:
            continue
        if any(map(str.isalpha, line.label)):
            line, is_next = line.without_label(), False
        if are_numbers(line.values) or (are_mostly_numbers(line.values) and is_next):
            return place + 1, line if is_next or len(line.values) in widths else None
        if line.ends_comment or (line.number_count > 1 and line.is_largely_numbers):
            break  # a line of values inside an instance is never skipped
        is_next = False
    return start, None


def _would_hide_a_loss(widths: list[int], line: Line) -> bool:
    """Return whether this line may be an answer or the next header, rather than the last hands."""
    width = len(line.values)
    has_both_scripts = len(widths) == 2 and min(widths) > JUDGE_SCRIPT // 2
    lacks_one_hand = width == 1 and sum(widths) == _BOTH_SCRIPTS - 1
    is_even = len(widths) > 1 and _is_even([*widths, width])
    return (lacks_one_hand or (has_both_scripts and width <= 2)) and not is_even


def _check_end_of_wrap(widths: list[int], after: list[Line]) -> None:
    """Refuse numbers right after wrapped lines, unless they are clearly an answer or a header."""
    if len(widths) > 1 and are_numbers(values := after[0].values):
        is_answer = values in (["0"], ["1"]) and widths[-1] > 1
        is_header = len(values) == 2 and are_numbers(after[1].values)
        if not (_is_even(widths) and (is_answer or is_header)):
            expected = f"expected {_BOTH_SCRIPTS} hands after the matrix"
            raise error_at(after[0].number, f"{expected}, but more numbers follow them")


def _is_even(widths: list[int]) -> bool:
    """Return whether lines are filled to one width, or else both scripts wrap alike."""
    half = len(widths) // 2
    is_filled = len(set(widths[:-1])) == 1 and widths[-1] <= widths[0]
    return is_filled or widths[:half] == widths[half:]
