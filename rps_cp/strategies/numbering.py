"""A seed above 0 renumbers the hands, which gives any strategy another search."""

from collections.abc import Iterable, Iterator
from random import Random

from rps_cp.events import Found, TimedEvent
from rps_cp.game.instance import Instance, renumbered


class Numbering:
    """A random numbering of the hands. Its `instance` is the same match in the new numbers."""

    def __init__(self, original: Instance, seed: int) -> None:
        order = Random(seed).sample(original.hands, original.hand_count)
        self.instance = renumbered(original, order)
        self._original_hand = dict(enumerate(order, 1))

    def undone_in(self, events: Iterable[TimedEvent]) -> Iterator[TimedEvent]:
        """Yield the events, with each play in the original numbers."""
        for seconds, event in events:
            if isinstance(event, Found) and event.play:
                event = Found([self._original_hand.get(hand, hand) for hand in event.play])
            yield seconds, event
