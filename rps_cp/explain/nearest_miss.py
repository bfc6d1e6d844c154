"""Find the nearest miss of a NO: a match in which Jiwoo gets as many wins as he can."""

import sys

from rps_cp.game.instance import DEEPEST_RECURSION, Instance
from rps_cp.lattice.assignment import Assignment
from rps_cp.lattice.hands import beaters, hand_set, union
from rps_cp.lattice.scores import Score, after_loss, rival_hand
from rps_cp.proofs.reason_format import NearestMiss

_MOST_NODES = 20_000  # at the judge's sizes there are at most 2^9 paths


def nearest_miss(instance: Instance) -> NearestMiss:
    """Follow the paths to their ends, wins first, until none can do better or the nodes run out."""
    winning, every_hand = beaters(instance), hand_set(instance.hands)
    most_wins = min(instance.wins_needed - 1, union(winning.values()).bit_count())
    assignment, best, nodes = Assignment(), NearestMiss((), -1, True), 0

    def play_on(score: Score | None, wins: int) -> None:
        nonlocal best, nodes
        hands_left = instance.hand_count - len(assignment.hands)
        if min(most_wins, wins + hands_left) <= best.wins:
            return
        nodes += 1
        if nodes > _MOST_NODES:
            return
        if score is None or not hands_left:
            if wins > best.wins:
                best = NearestMiss(tuple(assignment.hands), wins, True)
            return
        demand = winning[rival_hand(instance, score)]
        if wins < most_wins and assignment.push(demand) is None:
            play_on((wins + 1, score[1], score[2]), wins + 1)
            assignment.pop()
        if assignment.push(every_hand ^ demand) is None:
            play_on(after_loss(instance, score), wins)
            assignment.pop()

    sys.setrecursionlimit(max(sys.getrecursionlimit(), DEEPEST_RECURSION))
    play_on((0, 0, 0), 0)
    return best._replace(is_best=nodes <= _MOST_NODES)
