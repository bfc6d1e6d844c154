"""The known ways to misread the rules, alone and together, as variations for the simulator."""

from collections.abc import Iterator, Sequence
from itertools import combinations, product
from typing import NamedTuple

from rps_cp.game.instance import JIWOO, KYUNGHEE, MINHO
from rps_cp.stress.simulator import TRUE_RULES, Rules

_MOST_AT_ONCE = 3


class Misreading(NamedTuple):
    """A mistake, the rule that it breaks, and the forms in which programs make it."""

    mistake: str
    true_rule: str
    forms: tuple[Rules, ...]


_DRAWS = "a draw goes to whichever of the two is later in the order Jiwoo, Kyunghee, Minho"
_OPENING, _J_M, _K_M = (JIWOO, KYUNGHEE), (JIWOO, MINHO), (KYUNGHEE, MINHO)

CATALOGUE = (
    Misreading(
        "Jiwoo must win every game that he plays",
        "he may lose games on the way, and sometimes has to",
        (Rules(most_losses=0),),
    ),
    Misreading(
        "scripts are indexed by the match's game number",
        "a script moves on only when its owner plays",
        (Rules(scripts_follow="match"), Rules(scripts_follow="match, for Jiwoo too")),
    ),
    Misreading(
        "a draw goes to the player who has just come in",
        _DRAWS,
        (Rules("challenger"), Rules("challenger", first_holder=KYUNGHEE)),
    ),
    Misreading(
        "a draw goes to the last winner",
        _DRAWS,
        (Rules("holder"), Rules("holder", first_holder=KYUNGHEE)),
    ),
    Misreading("a draw goes to the earlier player", _DRAWS, (Rules("earlier"),)),
    Misreading(
        "Jiwoo must use every hand",
        "the match ends at his K-th win, whatever hands he has left",
        (Rules(must_use_all=True),),
    ),
    Misreading(
        "a rival reaching K is ignored",
        "the first player to K wins takes the match, and it ends there",
        (Rules(rivals_can_finish=False),),
    ),
    Misreading(
        "the pairings are a fixed round robin",
        "after each game the winner stays and meets the player who sat out",
        (Rules(pairings=(_OPENING, _J_M, _K_M)), Rules(pairings=(_OPENING, _K_M, _J_M))),
    ),
    Misreading(
        "the matrix is transposed",
        "A[i][j] = 2 means that the row's hand i beats the column's hand j",
        (Rules(transposed=True),),
    ),
    Misreading("hands are reused", "Jiwoo may never repeat a hand", (Rules(may_repeat=True),)),
)


class Reading(NamedTuple):
    """Several misreadings at once, each in one of its forms."""

    misreadings: frozenset[Misreading]
    forms: tuple[Rules, ...]
    rules: Rules


def readings() -> Iterator[Reading]:
    """Each misreading alone, then the pairs, then the triples."""
    for count in range(1, _MOST_AT_ONCE + 1):
        for misreadings in combinations(CATALOGUE, count):
            if len({each.true_rule for each in misreadings}) == count:  # one way to settle draws
                for forms in product(*(each.forms for each in misreadings)):
                    yield Reading(frozenset(misreadings), forms, combined(forms))


def combined(forms: Sequence[Rules]) -> Rules:
    """The rules with all that each form changes."""
    changes = {
        name: value
        for form in forms
        for name, value in form._asdict().items()
        if value != getattr(TRUE_RULES, name)
    }
    return Rules(**changes)
