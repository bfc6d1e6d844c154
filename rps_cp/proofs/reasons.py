"""Check a reason: its cases must cover every path, and the argument of each must hold."""

from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property, lru_cache

from rps_cp.game.instance import JIWOO, Instance
from rps_cp.game.referee import MatchState, replay, until_jiwoo_plays
from rps_cp.proofs.certificates import ProgressCallback, ProofError, check_certificate
from rps_cp.proofs.reason_format import LOST, WON, Argument, Case, NearestMiss, Reason
from rps_cp.proofs.states import INFINITE_COST, LOSS_SIDE, WIN_SIDE, Ints, StateGraph


def reason_faults(
    instance: Instance, reason: Reason, progress: ProgressCallback | None = None
) -> Iterator[str]:
    """Yield everything that keeps a reason from proving the NO, or that is false in it."""
    if (outcomes := _uncovered(reason.cases)) is not None:
        yield f"no case covers the paths that start {outcomes!r}"
    checker = _CaseChecker(instance, has_certificate=reason.certificate is not None)
    for number, case in enumerate(reason.cases, 1):
        if not checker.holds(case):
            yield f"case {case.outcomes!r} is not closed by {case.argument.value!r}"
        if progress and not reason.certificate:
            progress(number, len(reason.cases))
    if reason.certificate:
        try:
            check_certificate(instance, reason.certificate, progress)
        except ProofError as error:
            yield str(error)
    if reason.nearest_miss and not _is_legal(instance, reason.nearest_miss):
        yield "the nearest miss is not a legal play with that many wins"


def states_along(instance: Instance, outcomes: str) -> list[MatchState]:
    """Return the state before each of these games of Jiwoo's, and the one after the last.

    The list is shorter if the match ends before all of the games are played.
    """
    states = [MatchState()]
    for outcome in outcomes:
        state = states[-1]
        if state.champion(instance) is None:
            winner = JIWOO if outcome == WON else state.pair[1]
            states.append(until_jiwoo_plays(instance, state.after(winner)))
    return states


def _uncovered(cases: tuple[Case, ...]) -> str | None:
    """Return the first outcomes of some paths that belong to no case, if there are any."""
    covered, to_check = sorted(case.outcomes for case in cases), [""]
    while to_check:
        outcomes = to_check.pop()
        rank = bisect_left(covered, outcomes)  # if any case starts like this, the one here does
        if rank == len(covered) or not covered[rank].startswith(outcomes):
            return outcomes
        if covered[rank] != outcomes:
            to_check += [outcomes + LOST, outcomes + WON]
    return None


def _is_legal(instance: Instance, miss: NearestMiss) -> bool:
    if not set(miss.hands) <= set(instance.hands):
        return False
    games = [game for game in replay(instance, miss.hands).games if JIWOO in game.players]
    wins = sum(game.winner == JIWOO for game in games)
    return len(games) == len(miss.hands) and wins == miss.wins


class _CaseChecker:
    """Checks the cases of one reason. They often count the same hands, so counts are cached."""

    def __init__(self, instance: Instance, has_certificate: bool) -> None:
        self.instance, self.has_certificate = instance, has_certificate
        self._fewest_from_each_state = lru_cache(4)(self._count_from_each_state)

    def holds(self, case: Case) -> bool:
        """Return whether the case's argument is true. `Argument` says what each one claims."""
        instance = self.instance
        *states, _ = states_along(instance, case.outcomes)
        if len(states) != len(case.outcomes):  # the case goes on after the match has ended
            return False
        match case.argument:
            case Argument.CERTIFICATE:
                return self.has_certificate  # which `reason_faults` checks
            case Argument.RIVAL_WINS:
                return self._fewest_ahead(self._all_paths, case, instance.hands) >= INFINITE_COST
            case Argument.OUT_OF_HANDS:
                games = self._fewest_ahead(self._all_paths, case, instance.hands)
                return instance.hand_count - len(states) < case.needed <= games
            case Argument.CLASH:
                return case.needed == 0 and self._outnumbers_its_hands(case, states)
            case Argument.COUNTING:
                return self._outnumbers_its_hands(case, states) and case.needed <= (
                    self._fewest_ahead(self._paths_within_n_games, case, frozenset(case.hands))
                )
        return False

    def _outnumbers_its_hands(self, case: Case, states: list[MatchState]) -> bool:
        """Each of the case's turns needs one of its hands, and with `needed` they are too many."""
        hands = frozenset(case.hands)
        confined_turns = {
            turn
            for turn, (state, outcome) in enumerate(zip(states, case.outcomes, strict=True), 1)
            if self._demand(state, outcome) <= hands
        }
        turns = set(case.turns)
        return turns <= confined_turns and len(turns) + case.needed > len(hands)

    def _demand(self, state: MatchState, outcome: str) -> set[int]:
        """Return the hands with which Jiwoo's next game has this outcome."""
        instance, won = self.instance, outcome == WON
        against = state.next_hand(instance, state.pair[1])
        return {hand for hand in instance.hands if instance.beats(hand, against) == won}

    def _fewest_ahead(self, graph: StateGraph, case: Case, hands: frozenset[int] | range) -> int:
        """Return the fewest further games that need one of `hands`, on any path of the case.

        It is INFINITE_COST or more if the case has no winning path.
        """
        state = graph.start
        for outcome in case.outcomes:
            state = graph.successors[WIN_SIDE if outcome == WON else LOSS_SIDE, state]
        return int(self._fewest_from_each_state(graph, hands)[state])

    def _count_from_each_state(self, graph: StateGraph, hands: frozenset[int] | range) -> Ints:
        """With a price of 1 on these hands, a game costs 1 exactly if it needs one of them."""
        return graph.cheapest(graph.costs([hand in hands for hand in self.instance.hands]))

    @cached_property
    def _paths_within_n_games(self) -> StateGraph:
        """A play has at most N games, so only these paths need to be counted on."""
        return StateGraph(self.instance, turn_limit=self.instance.hand_count)

    @cached_property
    def _all_paths(self) -> StateGraph:
        """A claim that a rival wins, or that the hands run out, is about paths of any length."""
        return StateGraph(self.instance, turn_limit=self.instance.most_places)
