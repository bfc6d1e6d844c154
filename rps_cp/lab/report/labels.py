"""Give competitors the names that a user has chosen, and fit names into tables and figures."""

import re
import unicodedata
from collections.abc import Callable, Sequence

from rps_cp.errors import InputError
from rps_cp.lab.report.standings import Standings
from rps_cp.lab.results.records import Record

# Where a line may end, the best places first. The last is between any two characters.
_BREAKS = ("(?<=[ ,:/])", "(?<=[-=_])", "")


def with_names(
    standings: Standings, names: Sequence[Sequence[str]], all_records: Sequence[Record]
) -> Standings:
    """Return the standings with a label for each pair of a strategy and its name.

    A strategy is looked up among `all_records`, and passed over if the report leaves it out. So one
    list of names serves for every selection from the same results.
    """
    labels: dict[str, str] = {}
    for pattern, name in names:
        if not name.strip():
            raise InputError(f"the name for {pattern!r} is empty")
        for competitor in standings.meant_by(pattern, all_records):
            if labels.setdefault(competitor, name) != name:
                raise InputError(f"{competitor} is named both {labels[competitor]!r} and {name!r}")
    named = standings._replace(labels=labels)
    owners: dict[str, str] = {}
    for competitor in named.entries:
        label = named.label(competitor)
        if owners.setdefault(label, competitor) != competitor:
            raise InputError(f"{owners[label]} and {competitor} would both be named {label!r}")
    return named


def spelt(char: str) -> str:
    """Spell a character that a font lacks: Hangul in Latin letters, and any other by its number."""
    kind, _, sound = unicodedata.name(char, "").rpartition(" ")
    return sound.lower() if kind == "HANGUL SYLLABLE" else ascii(char)[1:-1]


def wrapped(text: str, room: float, width: Callable[[str], float]) -> list[str]:
    """Break text into lines that fit the room, after a space or an option if that is enough."""
    if width(text) <= room:
        return [text]

    def pieces(part: str, breaks: Sequence[str]) -> list[str]:
        if not breaks or width(part.rstrip()) <= room:
            return [part]
        return [piece for each in re.split(breaks[0], part) for piece in pieces(each, breaks[1:])]

    lines = [""]
    for piece in pieces(text, _BREAKS):
        if lines[-1] and width(lines[-1] + piece.rstrip()) > room:
            lines.append("")
        lines[-1] += piece
    return [line.rstrip() for line in lines]
