"""A reason in words, short enough for one screen and to be checked against the input by hand."""

from collections import Counter
from collections.abc import Iterator, Sequence
from textwrap import fill

from rps_cp.explain.checker import follow
from rps_cp.explain.reasons import WON, Argument, Case, Reason
from rps_cp.formats.games import format_replay
from rps_cp.game.instance import Instance
from rps_cp.game.referee import replay
from rps_cp.lattice.hands import beaters

_WIDTH = 100
_MOST_CASE_LINES = 14
_MOST_GAMES = 16
_MOST_LISTED = 12


def format_reason(instance: Instance, reason: Reason) -> str:
    """The argument or the case split, then the nearest miss."""
    lines = list(_split(instance, reason))
    if miss := reason.nearest_miss:
        found = "" if miss.is_best else " found (there may be a nearer one)"
        lines += [
            f"\nNearest miss{found}: {miss.wins} of {_some(instance.wins_needed, 'win')}.",
            format_replay(instance, replay(instance, miss.hands), _MOST_GAMES),
        ]
    return "\n".join(lines)


def _split(instance: Instance, reason: Reason) -> Iterator[str]:
    if not reason.is_complete:
        yield "This reason is partial: the search for it reached its limit with cases still open."
    elif len(reason.cases) == 1:
        yield fill(f"Jiwoo cannot win: {_closing(instance, reason.cases[0])}.", _WIDTH)
    if len(reason.cases) == 1:
        return
    claim = "Jiwoo cannot win. " if reason.is_complete else ""
    yield f"{claim}{len(reason.cases):,} cases, by how his own games go (W won, L lost):"
    room, shown = _MOST_CASE_LINES, []
    # The shortest cases cover the most lines of play, so those are the ones to show.
    for case in sorted(reason.cases, key=lambda case: len(case.outcomes)):
        score = "-".join(map(str, follow(instance, case.outcomes)[-1].wins))
        text = f"{case.outcomes} ({score}): {_closing(instance, case)}"
        text = fill(text, _WIDTH, initial_indent="  ", subsequent_indent="      ")
        if (room := room - text.count("\n") - 1) < 0:
            break
        shown.append(case)
        yield text
    if hidden := Counter(case.argument for case in set(reason.cases).difference(shown)):
        kinds = ", ".join(f"{count:,} {argument}" for argument, count in sorted(hidden.items()))
        yield f"  {_some(hidden.total(), 'case')} not shown ({kinds}); --json has them all."


def _closing(instance: Instance, case: Case) -> str:
    target, size = instance.wins_needed, instance.hand_count
    every_way = f"every way {'on ' if case.outcomes else ''}to {_some(target, 'win')}"
    supply = f"and there {'is' if len(case.hands) == 1 else 'are'} only {len(case.hands)}"
    hands = f"of the hands {_listed(case.hands)}"
    match case.argument:
        case Argument.RIVAL_WINS:
            return _rival_wins(instance, case)
        case Argument.OUT_OF_HANDS if target > size:
            return f"K exceeds N: {target} wins take {target} different hands, and he has {size}"
        case Argument.OUT_OF_HANDS:
            left = _some(size - len(case.outcomes), "hand")
            return f"{every_way} takes {_some(case.needed, 'game')} or more, and he has {left} left"
        case Argument.CLASH if not case.hands:
            return f"nothing beats hand {_faced(instance, case)[case.turns[0] - 1]}"
        case Argument.CLASH:
            return f"{_deeds(instance, case)} takes {len(case.turns)} {hands}, {supply}"
        case Argument.COUNTING if case.turns:
            so_far = f"{_deeds(instance, case)} takes {len(case.turns)} {hands}"
            return f"{so_far}, {every_way} needs {case.needed} more, {supply}"
        case Argument.COUNTING:
            return f"{every_way} needs {case.needed} {hands}, {supply}"
    return "open"


def _rival_wins(instance: Instance, case: Case) -> str:
    if follow(instance, case.outcomes)[-1].champion(instance) is not None:
        return f"a rival has reached {instance.wins_needed}"
    safe = [hand for hand, winning in beaters(instance).items() if not winning]
    reaches = f"a rival reaches {instance.wins_needed} first on every line of play"
    return f"{reaches}, as nothing beats hand{'s' * (len(safe) > 1)} {_listed(safe)}"


def _faced(instance: Instance, case: Case) -> list[int]:
    *before, _ = follow(instance, case.outcomes)
    return [position.next_hand(instance, position.pair[1]) for position in before]


def _deeds(instance: Instance, case: Case) -> str:
    faced = _faced(instance, case)
    deeds = []
    for verb, won in (("beating", True), ("not beating", False)):
        if hands := [faced[t - 1] for t in case.turns if (case.outcomes[t - 1] == WON) == won]:
            deeds.append(f"{verb} {_listed(hands)}")
    return " and ".join(deeds)


def _listed(hands: Sequence[int]) -> str:
    if len(hands) > 10 * _MOST_LISTED:
        return f"{_listed(hands[:_MOST_LISTED])} and {len(hands) - _MOST_LISTED} more (see --json)"
    return ", ".join(map(str, hands))


def _some(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
