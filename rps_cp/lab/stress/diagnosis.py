"""Name the misreading that alone explains all of a strategy's answers, if there is one."""

from collections.abc import Collection, Iterator, Sequence
from itertools import combinations

from rps_cp.game.instance import Instance
from rps_cp.lab.families import Dice
from rps_cp.lab.stress.inputs import telling_apart
from rps_cp.lab.stress.misreadings import CATALOGUE, Misreading, Rules, can_win
from rps_cp.lab.stress.trial import Fault, Subject

_CONFIRMATIONS = 25
_MOST_TIME_OUTS = 3
_UNTRIED_STRIDE = 5


def diagnose(subject: Subject, dice: Dice, untried: Sequence[Instance]) -> list[Misreading]:
    """The misreadings that fit every answer, after asking more to tell them apart."""
    suspects = {rules: misreading for misreading in CATALOGUE for rules in misreading.forms}

    def strike_off(instance: Instance) -> None:
        for rules in list(suspects):
            if can_win(instance, rules) != subject.answers[instance]:
                del suspects[rules]

    for instance in subject.answers:
        strike_off(instance)
    time_outs = 0
    for instance in filter(None, _questions(dice, suspects, untried)):
        if not suspects or time_outs == _MOST_TIME_OUTS:
            break
        time_outs += subject.try_on(instance).fault is Fault.SLOW
        if instance in subject.answers:
            strike_off(instance)
    return list(dict.fromkeys(suspects.values()))


def _questions(
    dice: Dice, suspects: Collection[Rules], untried: Sequence[Instance]
) -> Iterator[Instance | None]:
    """The inputs to try next, as `suspects` dwindles."""
    for one, other in combinations(list(suspects), 2):
        if one in suspects and other in suspects:
            yield telling_apart(dice, one, other)
    # A slip outside the catalogue may mimic a misreading on a few inputs, but not on many.
    for rules in list(suspects):
        for _ in range(_CONFIRMATIONS):
            yield telling_apart(dice, rules, Rules()) if rules in suspects else None
    yield from untried[::_UNTRIED_STRIDE]
