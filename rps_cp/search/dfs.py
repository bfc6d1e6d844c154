"""Plain backtracking: try every unused hand, by the rules. The reference for all else."""

from collections.abc import Iterator

from rps_cp.game.instance import JIWOO, KYUNGHEE, MINHO, WIN, Instance, Play
from rps_cp.result import Stats


def plays(instance: Instance, stats: Stats) -> Iterator[Play]:
    """Yield every winning play, counting the games tried in `stats["nodes"]`."""
    target = instance.wins_needed
    matrix = instance.matrix
    scripts = [[], [hand - 1 for hand in instance.kyunghee], [hand - 1 for hand in instance.minho]]
    wins, played = [0, 0, 0], [0, 0, 0]
    play: list[int] = []
    nodes = 0

    def jiwoo_meets(rival: int, waiting: int, unused: list[int]) -> Iterator[Play]:
        nonlocal nodes
        nodes += len(unused)
        against = scripts[rival][played[rival]]
        played[rival] += 1
        for place, hand in enumerate(unused):
            winner = JIWOO if matrix[hand][against] == WIN else rival
            wins[winner] += 1
            play.append(hand + 1)
            if wins[JIWOO] == target:
                stats["nodes"] = nodes
                yield tuple(play)
            elif wins[rival] < target and (rest := unused[:place] + unused[place + 1 :]):
                yield from (
                    jiwoo_meets(waiting, rival, rest) if winner == JIWOO else rivals_meet(rest)
                )
            play.pop()
            wins[winner] -= 1
        played[rival] -= 1

    def rivals_meet(unused: list[int]) -> Iterator[Play]:
        nonlocal nodes
        nodes += 1
        outcome = matrix[scripts[KYUNGHEE][played[KYUNGHEE]]][scripts[MINHO][played[MINHO]]]
        winner, loser = (KYUNGHEE, MINHO) if outcome == WIN else (MINHO, KYUNGHEE)
        played[winner] += 1
        played[loser] += 1
        wins[winner] += 1
        if wins[winner] < target:
            yield from jiwoo_meets(winner, loser, unused)
        wins[winner] -= 1
        played[loser] -= 1
        played[winner] -= 1

    yield from jiwoo_meets(KYUNGHEE, MINHO, list(range(instance.hand_count)))
    stats["nodes"] = nodes
