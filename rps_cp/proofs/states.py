"""The graph of the match's states, built from the referee's moves, and its cheapest paths.

A node is a state in which Jiwoo plays next. It has two edges, for his win and for his loss. There
can be millions of states, so all states of one turn are handled at once, as NumPy arrays. All
arithmetic is in integers.

The searches have a graph of their own, in `lattice/`. The two share no code, on purpose.
"""

from collections.abc import Sequence
from copy import copy
from itertools import product
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from rps_cp.game.instance import JIWOO, KYUNGHEE, LOSS, MINHO, PLAYERS, Instance
from rps_cp.game.referee import MatchState, winner_of
from rps_cp.proofs.certificate_format import refuse_too_many_states

Ints = NDArray[np.signedinteger[Any]]

INFINITE_COST = 2**50
"""Over a thousand times the sum of any prices. No sum has 2¹¹ of these, so none overflows."""

WIN_SIDE, LOSS_SIDE = 0, 1
"""The rows of an array that has an entry for Jiwoo's win, and one for his loss."""

# The states are numbered from 2, in order of turn. These two numbers are the ends of the match.
_DEAD, _GOAL = 0, 1
_RIVALS = KYUNGHEE, MINHO
# In an array, a `MatchState` is a column of eight numbers: the earlier player, the later player,
# the wins of the three players, and their games. These are the rows at which those fields begin.
_EARLIER, _LATER, _WINS, _PLAYED = 0, 1, 2, 5


class StateGraph:
    """All paths on which Jiwoo is the first to K wins, and plays at most `turn_limit` games."""

    def __init__(self, instance: Instance, turn_limit: int) -> None:
        refuse_too_many_states(instance, turn_limit)
        self._wins_needed, self._turn_limit = instance.wins_needed, turn_limit
        self._script_length = instance.most_places
        hers, his = (instance.script(rival)[: self._script_length] for rival in _RIVALS)
        # [place, hand - 1]: whether the hand beats the one at that place. The rows are taken from
        # the rival's side of the matrix, so the beaters are the columns that it loses to.
        self._beaters = (np.array(instance.matrix) == LOSS)[np.array([*hers, *his]) - 1]
        rivals_winner = np.array(
            [[winner_of(instance, _RIVALS, (a, b)) for b in his] for a in hers]
        )

        self._turns: list[slice] = []  # for each turn, the numbers of its states
        places, successors = [np.zeros(2, np.int64)], [np.full((2, 2), _DEAD)]
        next_number = 2
        (self.start,), states = self._numbered(_column(MatchState())[:, None], next_number)
        while states.size:
            rival = states[_LATER]  # Jiwoo is always the earlier player
            self._turns.append(slice(next_number, next_number + len(rival)))
            next_number += len(rival)
            places.append(self.place_index(rival, np.choose(rival, states[_PLAYED:])))
            won, lost = _after(states, JIWOO), _after(states, rival)
            # After his loss the rivals meet. If the match is over, what follows does not matter.
            rivals_places = lost[_PLAYED + KYUNGHEE :].clip(max=self._script_length - 1)
            lost = _after(lost, rivals_winner[tuple(rivals_places)])
            numbers, states = self._numbered(np.hstack([won, lost]), next_number)
            successors.append(numbers.reshape(2, -1))
        self._places = np.concatenate(places)  # for each state, the place that Jiwoo meets
        self._successors: Ints = np.concatenate(successors, axis=1)
        self._struck: tuple[Ints, ...] = ()  # for each trim, the edges that it has struck out

    @property
    def successors(self) -> Ints:
        """[side, state]: the next state in which Jiwoo plays."""
        successors = self._successors.copy() if self._struck else self._successors
        for edges in self._struck:
            successors.put(edges, _DEAD)
        return successors

    def place_index(self, rival: Ints | int, played: Ints | int) -> Ints:
        """Number the places of both scripts in one range. `played` counts the rival's games."""
        return np.asarray((rival - KYUNGHEE) * self._script_length + played)

    def costs(self, prices: Sequence[int]) -> Ints:
        """Return [side, place]: the lowest price of a hand that wins there, or that loses."""
        hand_prices = np.array(prices, np.int64)
        demands = self._beaters, ~self._beaters
        return np.array(
            [np.where(hands, hand_prices, INFINITE_COST).min(axis=1) for hands in demands]
        )

    def cheapest(self, costs: Ints) -> Ints:
        """Return, for each state, the least cost of a path from there to Jiwoo's K-th win."""
        least = np.zeros(len(self._places), np.int64)
        least[_DEAD] = INFINITE_COST
        edge_costs, successors = costs.take(self._places, axis=1), self.successors
        for turn in reversed(self._turns):
            by_win, by_loss = edge_costs[:, turn] + least.take(successors[:, turn])
            np.minimum(by_win, by_loss, out=least[turn])
        return least

    def within(self, costs: Ints, budget: int) -> Self:
        """Return the graph without each edge through which every path costs more than `budget`."""
        to_state = np.full(len(self._places), INFINITE_COST)
        to_state[self.start] = 0
        through_edge, successors = costs.take(self._places, axis=1), self.successors
        for turn in self._turns:
            through_edge[:, turn] += to_state[turn]
            np.minimum.at(to_state, successors[:, turn].ravel(), through_edge[:, turn].ravel())
        through_edge += self.cheapest(costs).take(successors)
        return self._without((through_edge > budget) & (successors != _DEAD))

    def _without(self, struck: NDArray[np.bool_]) -> Self:
        """Return a copy without these edges.

        Each open branch of a certificate holds such a copy. So copies share their arrays, and only
        list what they lack, until half of the states are gone. All the copies that lead to one
        branch then take little more than twice the memory of the first.
        """
        smaller = copy(self)
        if struck.any():
            smaller._struck = (*self._struck, np.flatnonzero(struck))
        successors = smaller.successors
        has_edge = (successors != _DEAD).any(axis=0)
        has_edge[[_DEAD, _GOAL]] = True
        if 2 * np.count_nonzero(has_edge) <= len(has_edge):
            smaller._keep_only(has_edge, successors)
        return smaller

    def _keep_only(self, kept: NDArray[np.bool_], successors: Ints) -> None:
        """Renumber the states that have an edge left. No path to the goal passes any other."""
        kept_before = np.concatenate([[0], kept.cumsum()])
        new_number = np.where(kept, kept_before[:-1], _DEAD)
        self.start = new_number[self.start]
        self._successors = new_number[successors.compress(kept, axis=1)]
        self._places, self._struck = self._places[kept], ()
        self._turns = [slice(kept_before[t.start], kept_before[t.stop]) for t in self._turns]

    def _numbered(self, states: Ints, first: int) -> tuple[Ints, Ints]:
        """Give the states of one turn their numbers, from `first` on. Equal states share one.

        Return those numbers, and the distinct states from which Jiwoo can still win.
        """
        wins_left = self._wins_needed - states[_WINS + JIWOO]
        has_turns_left = states[_PLAYED + JIWOO] + wins_left <= self._turn_limit
        goes_on = has_turns_left & (states[_WINS:_PLAYED].max(axis=0) < self._wins_needed)
        live = states.compress(goes_on, axis=1)
        keys = np.ravel_multi_index(tuple(live), states.max(axis=1) + 1)  # a column as one number
        _, distinct, ranks = np.unique(keys, return_index=True, return_inverse=True)
        numbers = np.where(wins_left == 0, _GOAL, _DEAD)
        numbers[goes_on] = first + ranks
        return numbers, live.take(distinct, axis=1)


def _column(state: MatchState) -> Ints:
    return np.concatenate(state, dtype=np.int16)


def _after(states: Ints, winners: Ints | int) -> Ints:
    """Apply `MatchState.after` to many states. What it adds depends only on pair and winner."""
    game = np.ravel_multi_index((states[_EARLIER], states[_LATER], winners), (3, 3, 3))
    return states + _CHANGES.take(game, axis=1)


_CHANGES: Ints = np.column_stack(
    [
        _column(MatchState((earlier, later)).after(winner)) - _column(MatchState((earlier, later)))
        for earlier, later, winner in product(PLAYERS, repeat=3)
    ]
)
