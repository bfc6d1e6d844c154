"""Find the misreadings that explain all of a solution's answers, and try to refute them."""

from collections.abc import Callable, Mapping
from itertools import islice
from typing import NamedTuple

from rps_cp.game.instance import Instance, Parts
from rps_cp.lab.families.stable_random import StableRandom
from rps_cp.stress.inputs import boundary, random_parts
from rps_cp.stress.misreadings import CATALOGUE, Misreading, Reading, combined, readings
from rps_cp.stress.simulator import MOST_HANDS, Rules, can_win

_SIZES = range(2, 8)  # small enough for a solution that tries every permutation
_QUIET_TRIES = 600  # candidates that agree on so many inputs in a row count as alike
_WITNESS_TRIES, _WITNESSES, _FEWEST_WITNESSES = 3000, 20, 8
_BOUNDARIES = 25


class Diagnosis(NamedTuple):
    """The misreadings that explain a solution. With none in either list, nothing known fits."""

    named: list[Misreading]
    alike: list[list[Misreading]]  # one of these comes on top, but no input told them apart
    fresh: int  # answers that were predicted before they were asked for


def diagnose(
    answers: Mapping[Instance, bool], ask: Callable[[Instance], bool | None], random: StableRandom
) -> Diagnosis:
    """Explain these answers. `ask` returns the solution's answer to one more input, or None."""
    elimination = _Elimination(answers, ask, random)
    proven: dict[Reading, set[Misreading]] = {}
    elimination.tell_apart()
    while untested := [each for each in elimination.smallest() if each not in proven]:
        proven[untested[0]] = elimination.try_to_refute(untested[0])
    smallest = elimination.smallest()
    if not smallest:
        return Diagnosis([], [], 0)
    common = set.intersection(*(proven[each] for each in smallest))
    extras = dict.fromkeys(frozenset(proven[each] - common) for each in smallest)
    alike = list(map(_in_order, extras)) if all(extras) else []
    return Diagnosis(_in_order(common), alike, elimination.fresh)


def _in_order(misreadings: set[Misreading] | frozenset[Misreading]) -> list[Misreading]:
    return [each for each in CATALOGUE if each in misreadings]


class _Elimination:
    """`candidates` are the readings that fit every answer so far."""

    def __init__(
        self,
        answers: Mapping[Instance, bool],
        ask: Callable[[Instance], bool | None],
        random: StableRandom,
    ) -> None:
        self._ask, self._dice, self._asked = ask, random, set(answers)
        self.fresh = 0
        known = [pair for pair in answers.items() if pair[0].hand_count <= MOST_HANDS]
        known.sort(key=lambda pair: can_win(pair[0]) == pair[1])  # wrong answers refute soonest
        self.candidates = [
            reading
            for reading in readings()
            if all(can_win(instance, reading.rules) == answer for instance, answer in known)
        ]

    def smallest(self) -> list[Reading]:
        """Return the candidates that do not merely add a misreading to another candidate."""
        sets = {each.misreadings for each in self.candidates}
        return [each for each in self.candidates if not any(s < each.misreadings for s in sets)]

    def tell_apart(self) -> None:
        """Ask wherever two candidates predict different answers."""
        quiet = 0
        while len(self.candidates) > 1 and quiet < _QUIET_TRIES:
            parts, quiet = self._random(), quiet + 1
            differ = len({can_win(parts, each.rules) for each in self.candidates}) > 1
            if differ and self._is_answered(Instance(*parts)):
                quiet = 0

    def try_to_refute(self, reading: Reading) -> set[Misreading]:
        """Return those of its misreadings that have shown on enough fresh inputs.

        A slip outside the catalogue may mimic one on a few inputs, but hardly on many that turn on
        it, nor on both sides of the reading's own boundary between YES and NO.
        """
        for _ in range(_BOUNDARIES):
            for instance in boundary(self._dice, self._dice.pick(_SIZES), reading.rules):
                if reading in self.candidates:
                    self._is_answered(instance)
        return {
            misreading
            for misreading in _in_order(reading.misreadings)
            if self._witnesses(
                reading, combined([form for form in reading.forms if form not in misreading.forms])
            )
            >= _FEWEST_WITNESSES
        }

    def _witnesses(self, reading: Reading, without: Rules) -> int:
        """Count answers to inputs on which the reading differs from itself less one misreading."""
        tries = (self._random() for _ in range(_WITNESS_TRIES) if reading in self.candidates)
        telling = (each for each in tries if can_win(each, reading.rules) != can_win(each, without))
        return sum(self._is_answered(Instance(*parts)) for parts in islice(telling, _WITNESSES))

    def _random(self) -> Parts:
        return random_parts(self._dice, self._dice.pick(_SIZES))

    def _is_answered(self, instance: Instance) -> bool:
        """Ask a fresh input, and strike off the candidates that predict another answer."""
        if instance in self._asked:
            return False
        self._asked.add(instance)
        if (answer := self._ask(instance)) is None:
            return False
        self.candidates = [
            each for each in self.candidates if can_win(instance, each.rules) == answer
        ]
        self.fresh += 1
        return True
