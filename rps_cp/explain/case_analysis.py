"""Find a short case analysis for a NO, by ending each case as early as some argument allows."""

from collections import Counter
from functools import cached_property

from rps_cp.errors import Error
from rps_cp.game.instance import Instance, Play
from rps_cp.game.judge import JUDGE_HANDS
from rps_cp.lattice.assignment import Assignment
from rps_cp.lattice.hands import HandSet, is_inside, members
from rps_cp.lattice.scores import Lattice, Score, after_loss, rival_hand
from rps_cp.proofs.reason_format import LOST, WON, Argument, Case

_MOST_READABLE_CASES = 16
_LARGEST_K_TO_TRY = 30  # above this, short analyses are rare, and slow to look for
_MOST_CASES = 1024  # the judge's N gives no more; a longer analysis only serves to find Hall sets
_ATTEMPTS, _SETS_ADDED_PER_ATTEMPT = 4, 4


class WinnableError(Error):
    """The NO was wrong, as this winning play shows."""

    def __init__(self, play: Play) -> None:
        self.play = play


def smallest_analysis(instance: Instance) -> tuple[Case, ...] | None:
    """Return the fewest cases that there can be, if K exceeds N or if N is within the judge's."""
    if instance.wins_needed > instance.hand_count:
        return (Case("", Argument.OUT_OF_HANDS, needed=instance.wins_needed),)
    if instance.hand_count > JUDGE_HANDS:
        return None
    analyser = _Analyser(instance)
    every_proper_subset = range(2, analyser.lattice.every_hand, 2)  # there is no hand 0
    analyser.allow_counting(sorted(every_proper_subset, key=int.bit_count))
    return analyser.analyse()


def short_analysis(instance: Instance) -> tuple[Case, ...] | None:
    """Return few enough cases to be read, if counting the commonest Hall sets leads to that."""
    if instance.wins_needed > _LARGEST_K_TO_TRY:
        return None
    analyser = _Analyser(instance)
    attempts = [analyser.analyse()]
    while analyser.hall_sets and len(attempts) < _ATTEMPTS:
        commonest = analyser.hall_sets.most_common(_SETS_ADDED_PER_ATTEMPT)
        analyser.allow_counting([hands for hands, _ in commonest])
        attempts.append(analyser.analyse())
    best = min(attempts, key=len)
    return best if len(best) <= _MOST_READABLE_CASES else None


class _Analyser:
    """Branches on the outcomes of Jiwoo's games, until an argument refutes each branch."""

    def __init__(self, instance: Instance) -> None:
        self.instance, self.lattice = instance, Lattice(instance)
        self.hall_sets = Counter[HandSet]()  # those met in the last analysis, and not yet counted
        self._node_at = {score: node for node, score in enumerate(self.lattice.scores)}
        self._winning_hands_ahead = self.lattice.winning_hands_ahead()
        self._fewest_inside: dict[HandSet, list[int]] = {}

    def allow_counting(self, sets: list[HandSet]) -> None:
        """Make these sets of hands available to counting arguments."""
        self._fewest_inside |= {hands: self.lattice.fewest_inside(hands) for hands in sets}

    def analyse(self) -> tuple[Case, ...]:
        """Return cases that cover every path. If they become too many, the rest stay open."""
        cases: list[Case] = []
        assignment = Assignment()
        self.hall_sets.clear()

        def cover(outcomes: str, score: Score | None) -> None:
            if score and score[0] == self.instance.wins_needed:
                raise WinnableError(tuple(assignment.hands))
            refuted = self._refuted(outcomes, score, assignment.demands)
            if refuted or len(cases) >= _MOST_CASES or not score:
                cases.append(refuted or Case(outcomes, Argument.OPEN))
                return
            winning = self.lattice.beaters[rival_hand(self.instance, score)]
            for outcome, demand, next_score in (
                (WON, winning, (score[0] + 1, score[1], score[2])),
                (LOST, self.lattice.every_hand ^ winning, after_loss(self.instance, score)),
            ):
                if (hall_set := assignment.push(demand)) is None:
                    cover(outcomes + outcome, next_score)
                    assignment.pop()
                    continue
                turns = _turns_inside([*assignment.demands, demand], hall_set)
                cases.append(Case(outcomes + outcome, Argument.CLASH, (*members(hall_set),), turns))
                if hall_set and hall_set not in self._fewest_inside:
                    self.hall_sets[hall_set] += 1

        cover("", (0, 0, 0))
        return tuple(cases)

    def _refuted(self, outcomes: str, score: Score | None, demands: list[HandSet]) -> Case | None:
        """Return the case of these outcomes, if an argument about the games ahead refutes it."""
        if score is None or score not in self._node_at:
            if score and (needed := self._fewest_games.get(score)):
                return Case(outcomes, Argument.OUT_OF_HANDS, needed=needed)
            return Case(outcomes, Argument.RIVAL_WINS)
        node = self._node_at[score]
        needs = [(hands, fewest[node]) for hands, fewest in self._fewest_inside.items()]
        needs.append((self._winning_hands_ahead[node], self.instance.wins_needed - score[0]))
        for hands, needed in needs:
            room = hands.bit_count() - needed
            if len(demands) > room and len(turns := _turns_inside(demands, hands)) > room:
                return Case(outcomes, Argument.COUNTING, (*members(hands),), turns, needed)
        return None

    @cached_property
    def _fewest_games(self) -> dict[Score, int]:
        """For each score from which he could win if he had more hands, the games it would take."""
        lattice = Lattice(self.instance, count_hands=False)
        return dict(zip(lattice.scores, lattice.fewest_inside(lattice.every_hand), strict=False))


def _turns_inside(demands: list[HandSet], hands: HandSet) -> tuple[int, ...]:
    return tuple(turn for turn, demand in enumerate(demands, 1) if is_inside(demand, hands))
