"""A wrong solution, for `rps-cp stress` to catch: it never lets Jiwoo lose a game."""

import sys
from itertools import permutations

numbers = iter(map(int, sys.stdin.read().split()))
size, target = next(numbers), next(numbers)
matrix = [[next(numbers) for _ in range(size)] for _ in range(size)]
scripts = [[next(numbers) - 1 for _ in range(20)] for _ in range(2)]

faced = [scripts[game % 2][game // 2] for game in range(target)]
plays = permutations(range(size), target)
print(int(any(all(matrix[a][b] == 2 for a, b in zip(p, faced, strict=True)) for p in plays)))
