"""Plain backtracking: in each of Jiwoo's games, try every hand that he has not used yet.

Every other strategy is checked against this one, so it states the rules for itself:

1. Jiwoo meets Kyunghee first. After each game, the winner meets the player who sat out.
2. A rival shows the next hand of their script. Jiwoo shows any hand that he has not shown before.
3. The order of the players is Jiwoo, Kyunghee, Minho. A draw goes to the later player.
4. The first player with K wins takes the match.
"""

from collections.abc import Iterator

from rps_cp.events import Counters, Event, Exhausted, Found, Settings
from rps_cp.game.instance import JIWOO, KYUNGHEE, MINHO, WIN, Instance, Play

_NODES_BETWEEN_COUNTERS = 50_000
_MOST_HANDS_REMEMBERED = 20_000_000  # in all failed states together, which takes about 2 GB


def search(instance: Instance, settings: Settings, *, memo: bool = False) -> Iterator[Event]:
    """Yield every winning play. A node is one hand tried in one of Jiwoo's games.

    Args:
        memo: Remember the states that have failed, and do not search them again.
    """
    scripts = {KYUNGHEE: instance.kyunghee, MINHO: instance.minho}
    wins = [0, 0, 0]
    shown: list[list[int]] = [[], [], []]  # the hands that each player has shown so far
    unused = set(instance.hands)  # Jiwoo's
    failed_states = set[object]()
    most_states = _MOST_HANDS_REMEMBERED // instance.hand_count
    nodes = plays_found = 0

    def play_game(one: int, other: int) -> Iterator[Event]:
        nonlocal nodes, plays_found
        earlier, later = (one, other) if one < other else (other, one)
        if earlier == JIWOO and len(shown[JIWOO]) == instance.turn_bound:
            return  # only a shorter play is wanted
        waiting = JIWOO + KYUNGHEE + MINHO - one - other
        state = memo and (waiting, *wins, *map(len, shown), frozenset(unused))
        if state in failed_states:
            return
        plays_before = plays_found
        against = scripts[later][len(shown[later])]
        choices = sorted(unused) if earlier == JIWOO else [scripts[earlier][len(shown[earlier])]]
        for hand in choices:
            if earlier == JIWOO:
                unused.remove(hand)
                nodes += 1
                if nodes % _NODES_BETWEEN_COUNTERS == 0:
                    yield Counters({"nodes": nodes})
            winner = earlier if instance.matrix[hand - 1][against - 1] == WIN else later
            wins[winner] += 1
            shown[earlier].append(hand)
            shown[later].append(against)

            if wins[winner] < instance.wins_needed:
                yield from play_game(winner, waiting)
            elif winner == JIWOO:
                plays_found += 1
                yield Counters({"nodes": nodes})
                yield Found(tuple(shown[JIWOO]))

            wins[winner] -= 1
            shown[earlier].pop()
            shown[later].pop()
            if earlier == JIWOO:
                unused.add(hand)
        if memo and plays_found == plays_before and len(failed_states) < most_states:
            failed_states.add(state)

    yield from play_game(JIWOO, KYUNGHEE)
    yield Counters({"nodes": nodes})
    yield Exhausted()


def plays(instance: Instance) -> Iterator[Play]:
    """Yield every winning play, without the other events."""
    events = search(instance, Settings(all_plays=True), memo=True)
    return (tuple(event.play or ()) for event in events if isinstance(event, Found))
