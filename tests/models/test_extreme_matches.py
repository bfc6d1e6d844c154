"""Large planted matches that take each bound of every model to its end.

A bound that is only too tight at size gives a false NO, which no small instance can show.
"""

import pytest

from rps_cp import Instance, Verdict, replay, solve
from rps_cp.game.instance import KYUNGHEE, MINHO
from rps_cp.game.referee import MatchState
from rps_cp.strategies.catalogue import built_in_names


def forced(outcomes, rivals_games):
    """A match in which every winning play is as long as `outcomes`, a string of W and L.

    Hand i beats only hand i - 1, up to hand K + 1, which nothing beats and which fills the scripts.
    So he can only win where a win is planted. `rivals_games` has the winner of each game between
    the rivals.
    """
    wins, losses = outcomes.count("W"), outcomes.count("L")
    top, hands = wins + 1, range(1, wins + max(1, losses) + 1)
    matrix = [[1 + (b + 1 == a <= top) - (a + 1 == b <= top) for b in hands] for a in hands]
    scripts = {rival: [top] * (2 * wins) for rival in (KYUNGHEE, MINHO)}
    winning, losing = list(range(2, top + 1)), [1, *hands[top:]]
    state, play, winners = MatchState(), [], iter(rivals_games)
    for outcome in outcomes:
        rival = state.pair[1]
        if outcome == "W":
            play.append(winning.pop())
            scripts[rival][state.played[rival]] = play[-1] - 1
            state = state.after(0)
        else:
            play.append(losing.pop())
            state = state.after(rival)
            if (winner := next(winners)) == KYUNGHEE:
                scripts[MINHO][state.played[MINHO]] = top - 1
            state = state.after(winner)
    instance = Instance(matrix, wins, *scripts.values())
    assert replay(instance, play).won
    return instance


def one_demand(wins, spare_hands=0):
    """All his wins have the same demand, so all of them pass the same nodes of the tree."""
    hands = range(1, wins + 2 + spare_hands)
    matrix = [[1 + (b == 1 != a) - (a == 1 != b) for b in hands] for a in hands]
    return Instance(matrix, wins, [1] * (2 * wins), [1] * (2 * wins))


def losses_of_one_demand(wins):
    """Kyunghee and Minho first show hand 2, which nothing beats, until he has lost K - 1 games."""
    hands = range(1, 2 * wins)
    matrix = [
        [1 + (b == 1 < a <= wins + 1) - (a == 1 < b <= wins + 1) for b in hands] for a in hands
    ]
    state, scripts = MatchState(), {rival: [1] * (2 * wins) for rival in (KYUNGHEE, MINHO)}
    for _ in range(wins - 1):
        rival = state.pair[1]
        scripts[rival][state.played[rival]] = 2
        state = state.after(rival)
        winner = KYUNGHEE + MINHO - rival
        scripts[winner][state.played[winner]] = 2
        state = state.after(winner)
    return Instance(matrix, wins, *scripts.values())


IN_TURN = [MINHO, KYUNGHEE] * 12
MATCHES = {
    "thirty wins with one demand": one_demand(30),
    "the same with hands to spare": one_demand(30, 2),
    "thirteen losses with one demand": losses_of_one_demand(14),
    "no loss": forced("W" * 24, []),
    "eleven losses in a row to Minho": forced("W" + "L" * 11 + "W" * 23, [MINHO] * 11),
    "eleven losses in a row to Kyunghee": forced("L" * 11 + "W" * 24, [KYUNGHEE] * 11),
    "all K - 1 losses first": forced("L" * 13 + "W" * 14, IN_TURN),
    "all K - 1 losses last": forced("W" * 13 + "L" * 13 + "W", IN_TURN[1:]),
}
ANOTHER_SOLVER = {"linear": "linear:solver=highs"}  # Exact cannot be installed everywhere
MODELS = [ANOTHER_SOLVER.get(name, name) for name in built_in_names() if name != "dfs"]
VARIANTS = [
    "automaton:redundant=on",
    "cnf:slots=turns",
    "flow:graph=lattice,spare=off",
    "matching:greedy=off",
    "matching:greedy=off,patience=0",
    "places:counts=off,spare=off",
]


@pytest.mark.parametrize("strategy", [*MODELS, *VARIANTS])
@pytest.mark.parametrize("name", MATCHES)
def test_an_extreme_match_is_a_yes(name, strategy):
    assert solve(MATCHES[name], strategy).verdict is Verdict.YES
