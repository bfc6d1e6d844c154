"""The yardstick for dfs: the match as a contestant would write it."""

import sys

numbers = iter(map(int, sys.stdin.read().split()))
size, target = next(numbers), next(numbers)
matrix = [[next(numbers) for _ in range(size)] for _ in range(size)]
scripts = [[], *([next(numbers) - 1 for _ in range(20)] for _ in range(2))]
wins, played, used = [0, 0, 0], [0, 0, 0], [False] * size


def play(one: int, other: int) -> bool:
    if wins[0] == target or wins[1] == target or wins[2] == target:
        return wins[0] == target
    if one > other:
        one, other = other, one
    against = scripts[other][played[other]]
    for hand in [scripts[one][played[one]]] if one else range(size):
        if not one:
            if used[hand]:
                continue
            used[hand] = True
        winner = one if matrix[hand][against] == 2 else other
        wins[winner] += 1
        played[one] += 1
        played[other] += 1
        if play(winner, 3 - one - other):
            return True
        wins[winner] -= 1
        played[one] -= 1
        played[other] -= 1
        if not one:
            used[hand] = False
    return False


print(int(play(0, 1)))
