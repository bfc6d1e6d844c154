"""Both checkers against their definitions, on instances small enough to list every path."""

import random
import tracemalloc
from itertools import combinations, product
from typing import NamedTuple

import pytest

from rps_cp import check_reason, generate, read_instance, replay, verify
from rps_cp.game.instance import JIWOO, KYUNGHEE, MINHO
from rps_cp.game.referee import MatchState, until_jiwoo_plays
from rps_cp.proofs.certificate_format import (
    HIGHEST_PRICE,
    Leaf,
    Split,
    Trim,
    format_certificate,
    instance_hash,
)
from rps_cp.proofs.certificates import Branch
from rps_cp.proofs.states import INFINITE_COST, StateGraph

from support import MUST_LOSE, is_yes, small_instance, true_plays

SMALL = [small_instance(seed) for seed in range(120)]
YESES = [read_instance(MUST_LOSE), *filter(is_yes, SMALL)]


class Turn(NamedTuple):
    position: MatchState
    outcome: str
    hands: frozenset

    @property
    def place(self):
        rival = self.position.pair[1]
        return Split(rival, self.position.played[rival] + 1)


def lines(instance, position=MatchState(), line=()):  # noqa: B008
    """Every line of wins and losses, possible or not, with the player who has then won."""
    yield line, position.champion(instance)
    if position.champion(instance) is None:
        rival = position.pair[1]
        winning = {
            h for h in instance.hands if instance.beats(h, position.next_hand(instance, rival))
        }
        for outcome, winner, hands in (
            ("W", JIWOO, winning),
            ("L", rival, {*instance.hands} - winning),
        ):
            following = until_jiwoo_plays(instance, position.after(winner))
            yield from lines(
                instance, following, (*line, Turn(position, outcome, frozenset(hands)))
            )


def paths(instance, most_games):
    won = (line for line, champion in lines(instance) if champion == JIWOO)
    return [path for path in won if len(path) <= most_games and all(turn.hands for turn in path)]


def spelt(line):
    return "".join(turn.outcome for turn in line)


def cost(path, prices):
    return sum(min(prices[hand - 1] for hand in turn.hands) for turn in path)


def fits(path, facts):
    beaten = {turn.place for turn in path if turn.outcome == "W"}
    return all((place in beaten) == fact for place, fact in facts.items())


def places(instance):
    return [Split(r, p) for p in range(1, 2 * instance.wins_needed) for r in (KYUNGHEE, MINHO)]


def some_prices(instance, chance):
    levels = chance.choice([(0, 1), (0, 1, 2, 5), (0, HIGHEST_PRICE - 1, HIGHEST_PRICE)])
    return tuple(chance.choices(levels, k=instance.hand_count))


def test_the_cheapest_path_is_exact_under_splits_and_trims():
    chance, finite, trimmed_away = random.Random(0), 0, 0
    tight = [generate(family, 4, seed=seed) for family in ("keys", "ring") for seed in range(20)]
    for instance in SMALL + 6 * tight:
        left = paths(instance, instance.hand_count)
        branch = Branch(StateGraph(instance, instance.hand_count), {})
        for place in chance.sample(places(instance), 2):
            prices = some_prices(instance, chance)
            affordable = [path for path in left if cost(path, prices) <= sum(prices)]
            games = {turn for path in affordable for turn in path}
            trimmed_away += sum(not games.issuperset(path) for path in left)
            left, branch = [path for path in left if games.issuperset(path)], branch.trimmed(prices)
            beaten = chance.random() < 0.6
            left = [path for path in left if fits(path, {place: beaten})]
            branch, prices = branch.given(place, beaten), some_prices(instance, chance)
            least = min((cost(path, prices) for path in left), default=INFINITE_COST)
            assert min(branch.cheapest(prices), INFINITE_COST) == least
            finite += least < INFINITE_COST
    assert min(finite, trimmed_away) > 100


def forged(instance, branch, unsplit, chance):
    """The best that a forger can do who asks the checker: split, trim, and try all 0-1 prices."""
    every = list(product((0, 1), repeat=instance.hand_count))
    best = max(every, key=lambda prices: branch.cheapest(prices) - sum(prices))
    if branch.cheapest(best) > sum(best) or not unsplit:
        return [Leaf(best)]
    trim, (place, *rest) = Trim(some_prices(instance, chance)), unsplit
    branch, steps = branch.trimmed(trim.prices), [trim, place]
    for beaten in (True, False):
        steps += forged(instance, branch.given(place, beaten), rest, chance)
    return steps


def test_a_forger_who_asks_the_checker_proves_every_no_and_no_yes():
    chance = random.Random(0)
    for instance in [each for each in SMALL if each.hand_count <= 4]:
        root = Branch(StateGraph(instance, instance.hand_count), {})
        steps = forged(instance, root, places(instance), chance)
        assert verify(instance, format_certificate(instance, steps)).proved != is_yes(instance)


def test_no_random_certificate_passes_for_a_yes():
    def tree(unsplit):
        kind = chance.choice((Leaf, Trim, Split) if unsplit else (Leaf,))
        if kind is Split:
            return [unsplit[0], *tree(unsplit[1:]), *tree(unsplit[1:])]
        return [kind(some_prices(instance, chance)), *(tree(unsplit) if kind is Trim else [])]

    chance = random.Random(0)
    for instance in YESES * 10:
        steps = tree(chance.sample(places(instance), len(places(instance)))[:5])
        assert "a path costs" in verify(instance, format_certificate(instance, steps)).fault


def case(outcomes, argument, hands=(), turns=(), needed=0):
    return dict(outcomes=outcomes, argument=argument, hands=hands, turns=turns, needed=needed)  # noqa: C408


def rejected(instance, cases):
    """How many of these cases the checker finds fault with."""
    faults = check_reason(instance, {"cases": cases, "nearest_miss": None})
    return sum("is not closed" in fault for fault in faults)


def some_case(instance, line, chance):
    """A case near the boundary of what holds; its turns may repeat."""
    turns = [n for n in range(1, len(line) + 1) if chance.random() < 0.6]
    hands = {hand for n in turns for hand in line[n - 1].hands if chance.random() < 0.9}
    hands |= {hand for hand in instance.hands if chance.random() < 0.3}
    turns += chance.choices(range(len(line) + 2), k=chance.choice((0, 0, 1)))
    argument = chance.choice(["rival wins", "out of hands", "clash", "counting", "counting"])
    enough = (
        instance.hand_count - len(line) if argument == "out of hands" else len(hands) - len(turns)
    )
    needed = chance.choice((0, enough, enough + 1, enough + 1, enough + 2))
    return case(spelt(line), argument, sorted(hands), turns, needed)


def holds(instance, line, every_path, outcomes, argument, hands, turns, needed):
    """The table of docs/proofs.md, word for word."""
    onward = [path[len(line) :] for path, champion in every_path if path[: len(line)] == line]
    onward = [path for path in onward if all(turn.hands for turn in path)]
    hands_left = instance.hand_count - len(line)
    if argument == "rival wins":
        return not onward
    if argument == "out of hands":
        return hands_left < needed and all(len(path) >= needed for path in onward)
    if not all(1 <= n <= len(line) and line[n - 1].hands <= {*hands} for n in turns):
        return False
    if argument == "clash":
        return needed == 0 and len({*turns}) > len(hands)
    counts = [sum(t.hands <= {*hands} for t in path) for path in onward if len(path) <= hands_left]
    return len({*turns}) + needed > len(hands) and all(count >= needed for count in counts)


def test_a_case_passes_just_if_its_claim_is_true():
    chance, true_arguments = random.Random(0), []
    for instance in SMALL:
        every_line = list(lines(instance))
        every_path = [each for each in every_line if each[1] == JIWOO]
        true, false = [], []
        for line, _ in chance.choices(every_line, k=60):
            claim = some_case(instance, line, chance)
            (true if holds(instance, line, every_path, **claim) else false).append(claim)
        assert (rejected(instance, true), rejected(instance, false)) == (0, len(false))
        true_arguments += [claim["argument"] for claim in true]
    assert len({each for each in true_arguments if true_arguments.count(each) > 50}) == 4


def winning_starts(instance):
    for play in true_plays(instance):
        own = [game for game in replay(instance, play).games if JIWOO in game.players]
        outcomes = "".join("W" if game.winner == JIWOO else "L" for game in own)
        yield from (outcomes[:length] for length in range(len(outcomes) + 1))


def test_no_small_case_closes_a_line_that_wins():
    """Every reason for a YES needs such a case, so none passes."""
    arguments = ("rival wins", "out of hands", "clash", "counting", "certificate", "open")
    for instance in [each for each in YESES if each.hand_count == 3][:3]:
        sets = [each for size in range(4) for each in combinations(instance.hands, size)]
        turns = [(), (1,), (2,), (1, 1), (2, 2), (1, 2), (1, 3), (2, 3), (1, 2, 3), (0, 4)]
        starts = set(winning_starts(instance))
        cases = [case(*each) for each in product(starts, arguments, sets, turns, range(-1, 4))]
        assert rejected(instance, cases) == len(cases)


def test_no_small_random_reason_passes_for_a_yes():
    """Each line gets a case that passes, if chance finds one."""
    chance = random.Random(0)
    for instance in YESES[:25]:
        cases = [some_case(instance, line, chance) for line, _ in lines(instance) for _ in "123"]
        faults = check_reason(instance, {"cases": cases})
        failed = {
            fault.split("'")[1] + fault.split("'")[3] for fault in faults if "closed" in fault
        }
        passing = [each for each in cases if each["outcomes"] + each["argument"] not in failed]
        (fault,) = check_reason(instance, {"cases": passing})
        assert fault.startswith("no case covers")


@pytest.mark.parametrize(
    ("starts", "uncovered"),
    [
        ([], ""),
        (["W"], "L"),
        (["L"], "W"),
        (["WW", "L"], "WL"),
        (["W", "LL", "LWL"], "LWW"),
        (["L", "W"], None),
        (["WL", "L", "WW", "L", "LW"], None),
    ],
)
def test_the_cases_must_cover_every_line(starts, uncovered):
    reason = {"cases": [case(start, "open") for start in starts]}
    faults = [fault for fault in check_reason(YESES[0], reason) if "covers" in fault]
    expected = [] if uncovered is None else [f"no case covers the paths that start {uncovered!r}"]
    assert faults == expected


@pytest.mark.parametrize("first_price", [0, 1], ids=["idle trims", "trims that strike a little"])
def test_open_branches_take_next_to_no_memory(first_price):
    instance = generate("random", 30, 60)
    trim = {"trim": [first_price] + [0] * 59}

    def peak_bytes(depth):
        splits = [{"split": [("Kyunghee", "Minho")[n % 2], 1 + n // 2]} for n in range(depth)]
        steps = [step for split in splits for step in (trim, split)]
        header = {"format": "rps-cp-certificate", "version": 1, "instance": instance_hash(instance)}
        tracemalloc.start()
        try:
            assert "leave a branch open" in verify(instance, header | {"steps": steps}).fault
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak_bytes(1)  # the first call also imports
    assert peak_bytes(60) < 3 * peak_bytes(2)
