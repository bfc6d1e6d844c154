"""Where a match stands in the two scripts, and how it moves from one of Jiwoo's turns on."""

from functools import cache
from typing import NamedTuple

from rps_cp.game.instance import KYUNGHEE, MINHO, NAMES, Instance

Score = tuple[int, int, int]
"""The wins of Jiwoo, Kyunghee and Minho."""


class Place(NamedTuple):
    """A place in a rival's script.

    Attributes:
        rival: KYUNGHEE or MINHO.
        played: The games that the rival has played before it, so 0 for the first place.
    """

    rival: int
    played: int

    def hand(self, instance: Instance) -> int:
        """Return the hand that stands at this place in the scripts of `instance`."""
        return instance.script(self.rival)[self.played]

    def __str__(self) -> str:
        return f"{NAMES[self.rival]}'s place {self.played + 1}"


_place = cache(Place)  # a grid asks for each place hundreds of times


class Position(NamedTuple):
    """The games that Kyunghee and Minho have played, and the rival whom Jiwoo meets next.

    Nothing else decides which hands he will meet. With his losses so far, it also gives the score.
    """

    kyunghee: int = 0
    minho: int = 0
    rival: int = KYUNGHEE

    @staticmethod
    def at(score: Score) -> "Position":
        """Return the position at a score at which Jiwoo plays next."""
        jiwoo, kyunghee, minho = score
        games = sum(score)
        rival = MINHO if (jiwoo + minho) % 2 else KYUNGHEE
        return Position((games + kyunghee + 1) // 2, (games + minho) // 2, rival)

    @property
    def depth(self) -> int:
        """The places used up in both scripts: one by each win of Jiwoo's, three by each loss."""
        return self.kyunghee + self.minho

    @property
    def place(self) -> Place:
        """The place that Jiwoo meets."""
        return _place(self.rival, self.kyunghee if self.rival == KYUNGHEE else self.minho)

    @property
    def lead(self) -> int:
        """Half of the wins that Kyunghee is ahead of Minho. It is negative if she is behind."""
        return self.kyunghee - self.minho - (self.rival == MINHO)

    def score(self, losses: int) -> Score:
        """Return the score at this position, if Jiwoo has lost so many games."""
        return self.depth - 3 * losses, losses + self.lead, losses - self.lead

    def after_win(self) -> "Position":
        """The beaten rival moves on by one place, and the other rival comes in."""
        if self.rival == KYUNGHEE:
            return Position(self.kyunghee + 1, self.minho, MINHO)
        return Position(self.kyunghee, self.minho + 1, KYUNGHEE)

    def after_loss(self, instance: Instance) -> "Position | None":
        """The rivals then play each other, and he meets the winner. None if a script runs out."""
        hers, his = self.kyunghee + (self.rival == KYUNGHEE), self.minho + (self.rival == MINHO)
        if max(hers, his) >= len(instance.kyunghee):
            return None
        she_wins = instance.beats(instance.kyunghee[hers], instance.minho[his])
        return Position(hers + 1, his + 1, KYUNGHEE if she_wins else MINHO)

    def places(self, won: bool) -> tuple[Place, ...]:
        """Return the place that he meets and, if he loses, the two places of the rivals' game."""
        hers, his, rival = self
        if won:
            return (_place(rival, hers if rival == KYUNGHEE else his),)
        if rival == KYUNGHEE:
            return _place(KYUNGHEE, hers), _place(KYUNGHEE, hers + 1), _place(MINHO, his)
        return _place(MINHO, his), _place(KYUNGHEE, hers), _place(MINHO, his + 1)

    def __str__(self) -> str:
        return f"{NAMES[self.rival]} at {self.kyunghee + 1},{self.minho + 1}"
