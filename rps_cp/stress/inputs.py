"""Inputs aimed at where solutions go wrong, each made only when it is wanted."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations, cycle, product

from rps_cp.game.instance import (
    DRAW,
    JIWOO,
    JUDGE_SCRIPT,
    LOSS,
    WIN,
    Instance,
    Parts,
    renumbered,
    script_length,
)
from rps_cp.game.judge import JUDGE_HANDS, JUDGE_WINS
from rps_cp.game.referee import MatchState
from rps_cp.lab.families.catalogue import generate
from rps_cp.lab.families.stable_random import StableRandom
from rps_cp.stress.misreadings import CATALOGUE
from rps_cp.stress.simulator import MOST_HANDS, TRUE_RULES, Rules, can_win

Aim = Callable[[StableRandom, int], Iterable[Instance]]

_SIZES = (2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7, 8, 8, 9, 9, 9, 9)  # an equal share of the inputs each
_FORMS = [form for misreading in CATALOGUE for form in misreading.forms]
_TRIES = 20
BATCH = 500  # after so many inputs, the sizes start again from the smallest


def aimed_inputs(
    random: StableRandom, total: int, beyond_judge: bool = False
) -> Iterator[Instance]:
    """Inputs that go from small to large, again after every 500, about as many YES as NO.

    The judge could give each, unless `beyond_judge` adds draws between hands and larger sizes.
    """
    aims: list[Aim]
    aims = [boundary, _forced_losses, _corner, boundary, _longest, _misread, boundary, _slowest]
    if beyond_judge:
        aims = [_drawn, *aims[:4], _drawn, _larger, *aims[4:]]
    for done in range(0, total, BATCH):
        yield from _batch(random, min(total - done, BATCH), aims)


def extreme_matches(random: StableRandom) -> Iterator[Instance]:
    """Yield the judge's smallest, largest and longest matches, the quicker ones first.

    They overflow an array that is sized by N or K, and reach the last hand and the last game.
    """
    for size, wins_needed in *product((1, 2, 3, JUDGE_WINS), (1, 2, JUDGE_WINS)), (JUDGE_HANDS, 1):
        yield Instance(*random_parts(random, size, wins_needed))
    for _ in range(2):
        for wins_needed in JUDGE_WINS - 1, JUDGE_WINS:
            yield from _needing_losses(random, JUDGE_HANDS, wins_needed, JUDGE_HANDS - wins_needed)
        yield from boundary(random, JUDGE_HANDS, wins_needed=JUDGE_WINS)
    yield from _slowest(random, JUDGE_HANDS)
    # Both rivals show the highest hand at every place.
    matrix = random_parts(random, JUDGE_HANDS)[0]
    yield Instance(matrix, JUDGE_WINS, *[[JUDGE_HANDS] * JUDGE_SCRIPT] * 2)


def is_largest_match(match: Instance) -> bool:
    """Return whether no match of the judge's has more hands or needs more wins."""
    return match.hand_count >= JUDGE_HANDS and match.wins_needed >= JUDGE_WINS


def _batch(random: StableRandom, total: int, aims: Sequence[Aim]) -> Iterator[Instance]:
    seen: set[Instance] = set()
    for aim in cycle(aims):
        size = _SIZES[min((len(seen) + 1) * len(_SIZES) // (total + 1), len(_SIZES) - 1)]
        for instance in aim(random, size):
            if len(seen) == total:
                return
            if instance not in seen:
                seen.add(instance)
                yield instance


def random_parts(random: StableRandom, size: int, wins_needed: int = 0, draws: float = 0) -> Parts:
    """Scripts often keep to a few hands, which makes draws and scarce hands common."""
    wins_needed = wins_needed or random.pick(range(max(1, size // 3), min(size, JUDGE_WINS) + 1))
    matrix = [[DRAW] * size for _ in range(size)]
    for low, high in combinations(range(size), 2):
        if (draw := random.fraction()) >= draws:
            matrix[low][high] = WIN if draw > (1 + draws) / 2 else LOSS
            matrix[high][low] = WIN - matrix[low][high]
    script_hands = random.shuffled(range(1, size + 1))[: random.pick((2, 3, size, size))]
    length, choices, fraction = script_length(wins_needed), len(script_hands), random.fraction
    shown = [
        script_hands[int(fraction() * choices)] for _ in range(2 * length)
    ]  # `pick`, but faster
    return matrix, wins_needed, shown[:length], shown[length:]


def boundary(
    random: StableRandom,
    size: int,
    rules: Rules = TRUE_RULES,
    wins_needed: int = 0,
    draws: float = 0,
) -> list[Instance]:
    """A YES and a NO that differ in one hand of a script or one pair of the matrix, if found."""
    return _nearest_pair(random, random_parts(random, size, wins_needed, draws), rules, draws)


def _nearest_pair(
    random: StableRandom, one: Parts, rules: Rules, draws: float = 0
) -> list[Instance]:
    """First an input with the answer of `one`, then its neighbour with the other answer."""
    answer = can_win(one, rules)
    for _ in range(_TRIES):
        if can_win(other := random_parts(random, len(one[0]), one[1], draws), rules) != answer:
            return _bisected(random, one, other, rules)
    return []


def _bisected(random: StableRandom, one: Parts, other: Parts, rules: Rules) -> list[Instance]:
    """Halve the differences between two inputs with opposite answers, until one is left."""
    size, wins_needed, answer = len(one[0]), one[1], can_win(one, rules)
    near, far = ([*matrix, *scripts] for matrix, _, *scripts in (one, other))
    cells = [
        (row, column)
        for row, values in enumerate(near)
        for column in range(row + 1 if row < size else 0, len(values))
        if values[column] != far[row][column]
    ]
    cells.sort(key=lambda _: random.fraction())
    while half := len(cells) // 2:
        middle = list(map(list, near))
        for row, column in cells[:half]:
            middle[row][column] = far[row][column]
            if row < size:
                middle[column][row] = far[column][row]
        if can_win((middle[:size], wins_needed, middle[-2], middle[-1]), rules) == answer:
            near, cells = [*middle], cells[half:]
        else:
            far, cells = [*middle], cells[:half]
    return [Instance(rows[:size], wins_needed, *rows[size:]) for rows in (near, far)]


def _drawn(random: StableRandom, size: int) -> list[Instance]:
    """Different hands that draw."""
    return boundary(random, size, draws=random.fraction())


def _larger(random: StableRandom, size: int) -> list[Instance]:
    """K up to 12, where scripts are longer than the judge's. These come among the largest."""
    if size < JUDGE_HANDS:
        return []
    wins_needed = random.pick(range(JUDGE_WINS + 1, MOST_HANDS - 1))
    size = wins_needed + random.pick((1, 2))
    return boundary(random, size, TRUE_RULES, wins_needed, draws=random.pick((0, 1)) / 3)


def _forced_losses(random: StableRandom, size: int) -> list[Instance]:
    """A YES that cannot be won without losing games."""
    if size < 3:
        return []
    wins_needed = random.pick(range(2, min(size - 1, JUDGE_WINS) + 1))
    losses = random.pick(range(1, min(wins_needed - 1, size - wins_needed) + 1))
    return _needing_losses(random, size, wins_needed, losses)


def _longest(random: StableRandom, size: int) -> list[Instance]:
    """A YES that takes every hand, up to 13 games: random inputs almost never need these."""
    wins_needed = size // 2 + random.pick((1, 1, 2))
    return (
        _needing_losses(random, size, wins_needed, size - wins_needed) if wins_needed < size else []
    )


def _misread(random: StableRandom, size: int) -> Iterator[Instance]:
    """Inputs on which known misreadings give the wrong answer."""
    for _ in range(2):
        form = _FORMS[random.pick(range(len(_FORMS)))]
        for _ in range(_TRIES if size <= JUDGE_WINS else 0):
            if can_win(parts := random_parts(random, size), form) != can_win(parts):
                yield Instance(*parts)
                break


def _corner(random: StableRandom, size: int) -> Iterator[Instance]:
    """N = 1, K above N, K = N, or K = 1."""
    corners = [(size, 1), *[(size, wins) for wins in (size, size + 1) if wins <= JUDGE_WINS]]
    if size == _SIZES[0]:
        yield Instance(*random_parts(random, 1, 1))
        corners.append((1, random.pick(range(2, JUDGE_WINS + 1))))
    yield Instance(*random_parts(random, *corners[random.pick(range(len(corners)))]))


def _slowest(random: StableRandom, size: int) -> Iterator[Instance]:
    """Nine hands with no winning hand to spare, where backtracking tries nearly all orders."""
    for family in ("pigeonhole", "ladder") if size == JUDGE_HANDS else ():
        yield generate(family, JUDGE_WINS, JUDGE_HANDS, seed=random.pick(range(10**9)))


def _needing_losses(
    random: StableRandom, size: int, wins_needed: int, losses: int
) -> list[Instance]:
    """A YES that takes this many losses, and a NO that is much like it."""
    for _ in range(_TRIES):
        parts = _planted(random, size, wins_needed, losses)
        if can_win(parts) and not can_win(parts, Rules(most_losses=losses - 1)):
            planted = renumbered(Instance(*parts), random.shuffled(range(1, size + 1)))
            return [planted, *_nearest_pair(random, planted.parts, TRUE_RULES)[1:]]
    return []


def _planted(random: StableRandom, size: int, wins_needed: int, losses: int) -> Parts:
    """Play out a match in which a rival shows the unbeatable hand 1 wherever Jiwoo is to lose."""
    matrix = list(map(list, random_parts(random, size, wins_needed)[0]))
    for hand in range(1, size):
        matrix[0][hand], matrix[hand][0] = WIN, LOSS
    hands = range(1, size + 1)
    scripts = [[], *([random.pick(hands) for _ in range(JUDGE_SCRIPT)] for _ in range(2))]
    to_lose = random.shuffled(range(wins_needed + losses - 1))[:losses]
    state = MatchState()
    while wins_needed not in state.wins:
        earlier, later = state.pair
        if earlier == JIWOO:
            winner = later if state.played[JIWOO] in to_lose else JIWOO
            scripts[later][state.played[later]] = 1 if winner == later else random.pick(hands[1:])
        else:
            hers, his = (scripts[rival][state.played[rival]] for rival in state.pair)
            winner = earlier if matrix[hers - 1][his - 1] == WIN else later
        state = state.after(winner)
    return matrix, wins_needed, scripts[1], scripts[2]
