"""Put a reason into words that fit one screen, and can be checked against the input by hand."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from textwrap import fill

from rps_cp.explain.simplify import Pricing
from rps_cp.game.instance import Instance
from rps_cp.game.judge import JUDGE_HANDS
from rps_cp.game.referee import replay
from rps_cp.game.replay_table import format_replay
from rps_cp.lattice.hands import beaters
from rps_cp.messages import plural
from rps_cp.proofs.certificate_format import Certificate, Leaf
from rps_cp.proofs.reason_format import WON, Argument, Case, NearestMiss, Reason
from rps_cp.proofs.reasons import states_along

_WIDTH = 100
_MOST_LINES_FOR_CASES = 14
_LAST_GAMES = 5  # that are shown of a nearest miss that is too long to follow
_MOST_HANDS_LISTED = 12  # of a list that is over ten times as long
_WHY_PRICES = (
    "Jiwoo cannot win: some hands are too scarce. Put a price on each hand, and let each of his "
    "games cost the cheapest hand that gives its outcome. He plays no hand twice, so he cannot "
    "spend more than all hands together are worth."
)


def format_reason(instance: Instance, reason: Reason, pricing: Pricing | None) -> str:
    """Word the one argument, the cases, or the one list of prices; then the nearest miss."""
    if pricing:
        lines = list(_price_lines(instance, pricing))
    elif reason.certificate:
        lines = [fill(_no_short_reason(reason.certificate), _WIDTH)]
    elif len(reason.cases) == 1:
        lines = [fill(f"Jiwoo cannot win: {_argument(instance, reason.cases[0])}.", _WIDTH)]
    else:
        lines = list(_case_lines(instance, reason.cases))
    return "\n".join([*lines, *_nearest_miss_lines(instance, reason.nearest_miss)])


def format_partial(instance: Instance, miss: NearestMiss | None, why: str) -> str:
    """Word what can be said when the search for a reason was stopped."""
    warning = f"Unchecked: this reason is partial, and proves nothing ({why})."
    return "\n".join([warning, *_nearest_miss_lines(instance, miss)])


def _nearest_miss_lines(instance: Instance, miss: NearestMiss | None) -> Iterator[str]:
    if miss:
        most_games = None if instance.hand_count <= JUDGE_HANDS else _LAST_GAMES
        caveat = "" if miss.is_best else " found (there may be a nearer one)"
        yield f"\nNearest miss{caveat}: {miss.wins} of {plural(instance.wins_needed, 'win')}."
        yield format_replay(replay(instance, miss.hands), most_games)


def _case_lines(instance: Instance, cases: Sequence[Case]) -> Iterator[str]:
    def worded(case: Case) -> str:
        score = "-".join(map(str, states_along(instance, case.outcomes)[-1].wins))
        return _indented(f"{case.outcomes} ({score}): {_argument(instance, case)}")

    yield f"Jiwoo cannot win. {len(cases):,} cases, by how his own games go (W won, L lost):"
    # The shortest cases cover the most paths, so those are the ones to show.
    by_length = sorted(cases, key=lambda case: len(case.outcomes))
    shown = list(_as_many_as_fit(map(worded, by_length)))
    yield from shown
    if hidden := Counter(case.argument for case in by_length[len(shown) :]):
        kinds = ", ".join(f"{count:,} {argument}" for argument, count in sorted(hidden.items()))
        yield f"  {plural(hidden.total(), 'case')} not shown ({kinds}); --json has them all."


def _no_short_reason(certificate: Certificate) -> str:
    cases = plural(sum(isinstance(step, Leaf) for step in certificate.steps), "case")
    return (
        "Jiwoo cannot win, but no short reason was found. "
        f"A certificate with {cases} has been verified, and --proof saves it."
    )


def _price_lines(instance: Instance, pricing: Pricing) -> Iterator[str]:
    yield fill(_WHY_PRICES, _WIDTH)
    prices, cost = pricing
    path = f"path to {plural(instance.wins_needed, 'win')}"
    if cost is None:
        yield _indented(f"There is no {path} within his hands.")
        return
    groups = []
    for level in sorted(set(prices) - {0}, reverse=True):
        hands = [str(hand) for hand, price in enumerate(prices, 1) if price == level]
        groups.append(f"{level} for {'hands' if hands[1:] else 'hand'} {', '.join(hands)}")
    listing = "; ".join([*groups, "the rest are free"] if 0 in prices else groups)
    yield _indented(f"Prices: {listing}.", most_lines=8)
    worth = f"all hands together are worth {sum(prices):,}"
    yield _indented(f"The cheapest {path} costs {cost:,}; {worth}.")


def _indented(text: str, most_lines: int | None = None) -> str:
    return fill(
        text,
        _WIDTH,
        initial_indent=" " * 2,
        subsequent_indent=" " * 6,
        max_lines=most_lines,
        placeholder=" ... (see --json)",
    )


def _as_many_as_fit(texts: Iterable[str]) -> Iterator[str]:
    lines_left = _MOST_LINES_FOR_CASES
    for text in texts:
        lines_left -= text.count("\n") + 1
        if lines_left < 0:
            return
        yield text


def _argument(instance: Instance, case: Case) -> str:
    """Word the argument of a case, as a clause."""
    wins, size = instance.wins_needed, instance.hand_count
    every_path = f"every path {'on ' if case.outcomes else ''}to {plural(wins, 'win')}"
    is_one_hand = len(case.hands) == 1
    supply = (
        "and he may show it only once" if is_one_hand else f"and there are only {len(case.hands)}"
    )
    more = f"it {_times(case.needed)} more" if is_one_hand else f"{case.needed} more"
    match case.argument:
        case Argument.RIVAL_WINS:
            return _rival_wins(instance, case)
        case Argument.OUT_OF_HANDS if wins > size:
            return f"K exceeds N: {wins} wins take {wins} different hands, and he has {size}"
        case Argument.OUT_OF_HANDS:
            games, left = plural(case.needed, "game"), plural(size - len(case.outcomes), "hand")
            return f"{every_path} takes {games} or more, and he has {left} left"
        case Argument.CLASH if not case.hands:
            return f"nothing beats hand {_hands_met(instance, case)[case.turns[0] - 1]}"
        case Argument.CLASH:
            return f"{_games_so_far(instance, case)} takes {_uses(len(case.turns), case)}, {supply}"
        case Argument.COUNTING if case.turns:
            so_far = f"{_games_so_far(instance, case)} takes {_uses(len(case.turns), case)}"
            return f"{so_far}, {every_path} needs {more}, {supply}"
        case Argument.COUNTING:
            return f"{every_path} needs {_uses(case.needed, case)}, {supply}"
    return "open"


def _uses(count: int, case: Case) -> str:
    """Word so many uses of the case's hands, as in "hand 3 twice" or "2 of the hands 4, 7"."""
    if len(case.hands) == 1:
        return f"hand {case.hands[0]} {_times(count)}"
    return f"{count} of the hands {_listed(case.hands)}"


def _times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count} times")


def _rival_wins(instance: Instance, case: Case) -> str:
    if states_along(instance, case.outcomes)[-1].champion(instance) is not None:
        return f"a rival has reached {instance.wins_needed}"
    unbeatable = [hand for hand, winning in beaters(instance).items() if not winning]
    hands = f"{'hands' if unbeatable[1:] else 'hand'} {_listed(unbeatable)}"
    return f"a rival reaches {instance.wins_needed} first on every path, as nothing beats {hands}"


def _hands_met(instance: Instance, case: Case) -> list[int]:
    *states, _ = states_along(instance, case.outcomes)
    return [state.next_hand(instance, state.pair[1]) for state in states]


def _games_so_far(instance: Instance, case: Case) -> str:
    """Word the case's turns, as in "beating 5 and not beating 2"."""
    met, phrases = _hands_met(instance, case), []
    for verb, won in (("beating", True), ("not beating", False)):
        turns = [turn for turn in case.turns if (case.outcomes[turn - 1] == WON) == won]
        if turns:
            phrases.append(f"{verb} {_listed([met[turn - 1] for turn in turns])}")
    return " and ".join(phrases)


def _listed(hands: Sequence[int]) -> str:
    if len(hands) > 10 * _MOST_HANDS_LISTED:
        others = len(hands) - _MOST_HANDS_LISTED
        return f"{_listed(hands[:_MOST_HANDS_LISTED])} and {others} more (see --json)"
    return ", ".join(map(str, hands))
