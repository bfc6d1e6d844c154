"""Verify a reason by the referee's rules alone: no lattice, no closed forms, no matching."""

from collections.abc import Callable, Iterator, Mapping
from math import inf
from typing import Any

from rps_cp.explain.reasons import LOST, WON, Argument, Case, Reason
from rps_cp.game.instance import JIWOO, Instance
from rps_cp.game.referee import Position, replay, until_jiwoo_plays


def check_reason(instance: Instance, reason: Mapping[str, Any]) -> list[str]:
    """Return the faults of a `reason` from `solve --explain --json`; none if it proves the NO."""
    try:
        return list(_faults(instance, Reason.from_dict(reason)))
    except (KeyError, TypeError, ValueError) as error:
        return [f"this is not a reason: {error!r}"]


def follow(instance: Instance, outcomes: str) -> list[Position]:
    """The position before each of these games of Jiwoo's, and before his next one."""
    positions = [Position()]
    for outcome in outcomes:
        if outcome not in (WON, LOST) or positions[-1].champion(instance) is not None:
            raise ValueError(f"no line of play goes {outcomes}")
        positions.append(_after(instance, positions[-1], outcome))
    return positions


def _faults(instance: Instance, reason: Reason) -> Iterator[str]:
    closed = {case.outcomes for case in reason.cases}
    split = {outcomes[:length] for outcomes in closed for length in range(len(outcomes))}
    lines = {""} | {outcomes + outcome for outcomes in split for outcome in (WON, LOST)}
    for outcomes in sorted(lines - closed - split):
        yield f"no case covers the lines that start {outcomes!r}"
    for case in reason.cases:
        if not _holds(instance, case):
            yield f"case {case.outcomes!r} is not closed by {case.argument.value!r}"
    if miss := reason.nearest_miss:
        games = replay(instance, miss.hands).games
        own = [game for game in games if JIWOO in game.players]
        if len(own) != len(miss.hands) or sum(g.winner == JIWOO for g in own) != miss.wins:
            yield f"the nearest miss is not a legal play with {miss.wins} wins"


def _holds(instance: Instance, case: Case) -> bool:
    *before, here = follow(instance, case.outcomes)
    hands_left, hands = instance.hand_count - len(before), set(case.hands)
    if case.argument is Argument.RIVAL_WINS:
        return _cheapest_way(instance, here, lambda _: 1) == inf
    if case.argument is Argument.OUT_OF_HANDS:
        return hands_left < case.needed <= _cheapest_way(instance, here, lambda _: 1)
    confined = {
        turn
        for turn, (position, outcome) in enumerate(zip(before, case.outcomes, strict=True), 1)
        if _hands_for(instance, position, outcome) <= hands
    }
    if not confined.issuperset(case.turns) or len(set(case.turns)) + case.needed <= len(hands):
        return False
    if case.argument is Argument.COUNTING:
        return case.needed <= _cheapest_way(instance, here, hands.issuperset, hands_left)
    return case.argument is Argument.CLASH and case.needed == 0


def _cheapest_way(
    instance: Instance, start: Position, cost: Callable[[set[int]], int], most_games: float = inf
) -> float:
    """The least total cost of Jiwoo's games on any way from `start` to his K-th win."""
    cheapest, frontier, games = inf, {start: 0.0}, 0
    while frontier and games <= most_games:
        following: dict[Position, float] = {}
        for position, spent in frontier.items():
            if (champion := position.champion(instance)) is not None:
                cheapest = min(cheapest, spent if champion == JIWOO else inf)
                continue
            for outcome in (WON, LOST):
                if hands := _hands_for(instance, position, outcome):
                    after = _after(instance, position, outcome)
                    following[after] = min(following.get(after, inf), spent + cost(hands))
        frontier, games = following, games + 1
    return cheapest


def _hands_for(instance: Instance, position: Position, outcome: str) -> set[int]:
    against = position.next_hand(instance, position.pair[1])
    return {hand for hand in instance.hands if instance.beats(hand, against) == (outcome == WON)}


def _after(instance: Instance, position: Position, outcome: str) -> Position:
    winner = JIWOO if outcome == WON else position.pair[1]
    return until_jiwoo_plays(instance, position.after(winner))
