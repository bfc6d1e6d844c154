"""An instance of the three-player match, which is validated once and then cannot change.

The players are the numbers JIWOO, KYUNGHEE and MINHO, in the order that settles a draw. PLAYERS
lists them, and NAMES has their names. Hands are numbered from 1.
"""

from collections.abc import Iterable, Iterator, Sequence
from operator import add
from typing import Any, NamedTuple, Self

from rps_cp.arguments import require_int, require_ints, require_items, wrong_type
from rps_cp.errors import InputError

Play = tuple[int, ...]
"""The hands that Jiwoo shows, in order."""

Matrix = Sequence[Sequence[int]]
Parts = tuple[Matrix, int, Sequence[int], Sequence[int]]

PLAYERS = JIWOO, KYUNGHEE, MINHO = 0, 1, 2
NAMES = ("Jiwoo", "Kyunghee", "Minho")
LOSS, DRAW, WIN = 0, 1, 2  # the entries of the matrix

MAX_HANDS, MAX_WINS = 1000, 500
DEEPEST_RECURSION = 1000 + 3 * MAX_WINS  # Python's usual limit, and a call for each game of a match
JUDGE_SCRIPT = 20  # the length of the judge's scripts, which is enough up to K = 10


class InstanceError(InputError):
    """A fault in an instance. `numbers_before` says where it is, so a reader can name the line."""

    def __init__(self, message: str, numbers_before: int = 0) -> None:
        super().__init__(message)
        self.numbers_before = numbers_before


class _InstanceFields(NamedTuple):
    matrix: Matrix
    wins_needed: int
    kyunghee: Sequence[int]
    minho: Sequence[int]
    turn_bound: int | None


class Instance(_InstanceFields):
    """One input of the match problem. It is immutable, and its parts are tuples.

    Args:
        matrix: N rows of N numbers. An entry is 2 if the row's hand beats the column's, 1 if they
            draw, and 0 if it loses. N is from 1 to 1,000.
        wins_needed: K, the number of wins that takes the match, from 1 to 500.
        kyunghee: Kyunghee's script, the hands that she shows in her games. Up to K = 10 it has
            20 hands, and above that at least 2K - 1.
        minho: Minho's script, which is as long as hers.
        turn_bound: In the search for a shortest play, the most games that Jiwoo may play.

    Raises:
        InputError: A part has the wrong type or size, or the matrix contradicts itself.

    Example:
        >>> instance = Instance([[1, 2], [0, 1]], 1, [2] * 20, [1] * 20)
        >>> instance.hand_count, instance.beats(1, 2)
        (2, True)
    """

    __slots__ = ()

    def __new__(
        cls,
        matrix: Matrix,
        wins_needed: int,
        kyunghee: Sequence[int],
        minho: Sequence[int],
        *,
        turn_bound: int | None = None,
    ) -> Self:
        rows = require_items(matrix, "the matrix")
        instance = super().__new__(
            cls,
            tuple(require_ints(row, "a row of the matrix") for row in rows),
            require_int(wins_needed, "K"),
            require_ints(kyunghee, "Kyunghee's script"),
            require_ints(minho, "Minho's script"),
            None if turn_bound is None else require_int(turn_bound, "the bound on his turns"),
        )
        check_size(instance.hand_count, instance.wins_needed)
        if fault := next(instance_faults(*instance.parts), None):
            raise fault
        return instance

    @classmethod
    def _make(cls, fields: Iterable[Any]) -> "Instance":  # type: ignore[override]
        """`_replace` comes through here. Its copy is validated, and is of no family."""
        return Instance(**dict(zip(cls._fields, fields, strict=True)))

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy for another process needs no second validation."""
        return tuple.__new__, (type(self), tuple(self)), getattr(self, "__dict__", None)

    def __repr__(self) -> str:
        bound = "" if self.turn_bound is None else f", at most {self.turn_bound} turns"
        return f"<Instance with N={self.hand_count}, K={self.wins_needed}{bound}>"

    def changed(self, **parts: Any) -> "Instance":
        """Return a validated copy in which the named parts are replaced."""
        return self._replace(**parts)

    @property
    def parts(self) -> Parts:
        """The four parts that an input states: the matrix, K and the two scripts."""
        return self.matrix, self.wins_needed, self.kyunghee, self.minho

    @property
    def hand_count(self) -> int:
        """N, the number of hands."""
        return len(self.matrix)

    @property
    def hands(self) -> range:
        """The hands, 1 to N."""
        return range(1, self.hand_count + 1)

    @property
    def most_turns(self) -> int:
        """The most games that Jiwoo can play: K wins and K - 1 losses, with a hand for each.

        It is lower in the search for a shortest play. A model takes part in that search by
        allowing no play of more games than this.
        """
        by_the_rules = min(self.hand_count, self.most_places)
        return by_the_rules if self.turn_bound is None else min(by_the_rules, self.turn_bound)

    @property
    def most_losses(self) -> int:
        """The most games that Jiwoo can lose in a play that wins."""
        return max(0, self.most_turns - self.wins_needed)

    @property
    def most_places(self) -> int:
        """The most games that anyone can play, 2K - 1. No match gets further into a script."""
        return 2 * self.wins_needed - 1

    def script(self, rival: int) -> Sequence[int]:
        """Return the script of `rival`, who is KYUNGHEE or MINHO."""
        return self.kyunghee if rival == KYUNGHEE else self.minho

    def beats(self, hand: int, other: int) -> bool:
        """Return whether `hand` wins outright against `other`. A draw gives False."""
        return self.matrix[hand - 1][other - 1] == WIN


def require_instance(value: object) -> None:
    """Guard a public function against a caller's slip, such as passing a file name."""
    if not isinstance(value, Instance):
        hint = "; read_instance reads a file, and parse_instance a text"
        raise wrong_type("the instance", "an Instance", value, hint if type(value) is str else "")


def renumbered(instance: Instance, order: Sequence[int]) -> Instance:
    """Return the same match with hand `order[0]` called 1, `order[1]` called 2, and so on."""
    new_number = {hand: number for number, hand in enumerate(order, 1)}
    return instance.changed(
        matrix=[[instance.matrix[row - 1][column - 1] for column in order] for row in order],
        kyunghee=[new_number[hand] for hand in instance.kyunghee],
        minho=[new_number[hand] for hand in instance.minho],
    )


def script_length(wins_needed: int) -> int:
    """Return the length that a script must have. Above K = 10 it may also be longer."""
    return max(JUDGE_SCRIPT, 2 * wins_needed - 1)


def check_size(hand_count: int, wins_needed: int) -> None:
    """Refuse an N or a K outside the accepted range."""
    for name, value, most in (("N", hand_count, MAX_HANDS), ("K", wins_needed, MAX_WINS)):
        if type(value) is not int or not 1 <= value <= most:
            raise InstanceError(f"{name} is {value!r}, but must be from 1 to {most}")


def instance_faults(
    matrix: Matrix, wins_needed: int, kyunghee: Sequence[int], minho: Sequence[int]
) -> Iterator[InstanceError]:
    """Yield everything that keeps these parts from being an instance."""
    size = len(matrix)
    for row, cells in enumerate(matrix, 1):
        if len(cells) != size:
            yield InstanceError(f"matrix row {row} has {len(cells)} numbers, expected {size}")
            return
    yield from _matrix_faults(matrix)
    numbers_before = 2 + size * size
    for name, script in ((NAMES[KYUNGHEE], kyunghee), (NAMES[MINHO], minho)):
        if expected := _expected_length_if_other(len(script), len(kyunghee), wins_needed):
            message = f"{name}'s script has {len(script)} hands, expected {expected}"
            yield InstanceError(message, numbers_before)
        for index, hand in enumerate(script):
            if not 1 <= hand <= size:
                message = f"{name}'s script has hand {hand!r} in place {index + 1}"
                message += f", but the hands are 1 to {size}"
                yield InstanceError(message, numbers_before + index)
        numbers_before += len(script)


def _matrix_faults(matrix: Matrix) -> Iterator[InstanceError]:
    columns = zip(*matrix, strict=True)
    for row, (cells, mirrored) in enumerate(zip(matrix, columns, strict=True)):
        # A whole row is checked at once, which is much faster than cell by cell.
        if {LOSS, DRAW, WIN}.issuperset(cells) and set(map(add, cells, mirrored)) == {2}:
            continue
        for column in range(len(matrix)):
            if message := _cell_fault(matrix, row, column):
                yield InstanceError(message, 2 + row * len(matrix) + column)


def _cell_fault(matrix: Matrix, row: int, column: int) -> str | None:
    value, mirrored = matrix[row][column], matrix[column][row]
    cell = f"A[{row + 1}][{column + 1}] is {value!r}"
    if value not in (LOSS, DRAW, WIN):
        return f"{cell}, but must be 0, 1 or 2"
    if column == row and value != DRAW:
        return f"{cell}, but must be 1: a hand draws with itself"
    if column < row and mirrored in (LOSS, DRAW, WIN) and mirrored + value != 2:
        both = f"A[{column + 1}][{row + 1}] is {mirrored!r} and {cell}"
        return f"the matrix contradicts itself: {both}, but the two must add up to 2"
    return None


def _expected_length_if_other(length: int, first_length: int, wins_needed: int) -> str | None:
    """Return the expected length of a script in words, unless the script has that length."""
    least = script_length(wins_needed)
    if least == JUDGE_SCRIPT:
        return None if length == least else str(least)
    if length < least:
        return f"at least {least}"
    return None if length == first_length else f"{first_length}, as in Kyunghee's"
