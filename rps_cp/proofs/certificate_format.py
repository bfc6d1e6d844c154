"""The certificate of a NO, and its JSON. docs/proofs.md says why a certificate proves a NO.

A certificate is a tree of steps, written out depth first. The search `matching` writes it, and
`proofs/certificates.py` checks it. This format is all that the two have in common.
"""

import json
from collections.abc import Iterable, Mapping
from hashlib import sha256
from typing import Any, NamedTuple

from rps_cp.arguments import require_int, require_ints
from rps_cp.errors import InputError, TooLargeError
from rps_cp.formats.match import format_instance
from rps_cp.game.instance import NAMES, Instance
from rps_cp.result import CertificateText

FORMAT, VERSION = "rps-cp-certificate", 1
HIGHEST_PRICE = 10**9
MOST_STATES = 20_000_000  # making or checking a certificate then takes up to about 3 GB


class Split(NamedTuple):
    """A step that makes two branches: Jiwoo beats this place of a rival's script, or he does not.

    All steps of the first branch follow it, and then all of the second. Places count from 1 here.
    """

    rival: int
    place: int


class Trim(NamedTuple):
    """A step that strikes out each game that lies only on paths too expensive at these prices."""

    prices: tuple[int, ...]


class Leaf(NamedTuple):
    """A step that closes a branch: at these prices, every path in it is too expensive."""

    prices: tuple[int, ...]


Step = Split | Trim | Leaf


class Certificate(NamedTuple):
    """The steps, and the hash of the instance that they are about."""

    instance_hash: str
    steps: tuple[Step, ...]

    def as_dict(self) -> dict[str, Any]:
        """Return the object that `--proof` writes."""
        header = {"format": FORMAT, "version": VERSION, "instance": self.instance_hash}
        return header | {"steps": list(map(_step_as_dict, self.steps))}


def instance_hash(instance: Instance) -> str:
    """Return a hash that is the same for an instance however its file is laid out."""
    return sha256(format_instance(instance).encode()).hexdigest()


def refuse_too_many_states(instance: Instance, turn_limit: int) -> None:
    """Decline at once a match whose states, within so many turns, would not fit in memory."""
    losses = max(0, min(turn_limit, instance.most_places) - instance.wins_needed)
    if (states := instance.wins_needed * (losses + 1) ** 2 // 2) > MOST_STATES:
        raise TooLargeError(f"it would need about {states:,} states, and stops at {MOST_STATES:,}")


def format_certificate(instance: Instance, steps: Iterable[Step]) -> CertificateText:
    """Return the text of a certificate file."""
    certificate = Certificate(instance_hash(instance), tuple(steps))
    return CertificateText(json.dumps(certificate.as_dict(), separators=(",", ":")) + "\n")


def parse_certificate(data: object) -> Certificate:
    """Read back what `as_dict` gave. This checks types, and leaves the values to the checker."""
    if not isinstance(data, Mapping) or data.get("format") != FORMAT:
        raise InputError(f'this is no certificate: its "format" must be "{FORMAT}"')
    if require_int(data.get("version"), '"version"') != VERSION:
        raise InputError(f'the certificate has another "version" than {VERSION}: upgrade rps-cp')
    if not isinstance(data.get("instance"), str):
        raise InputError('the certificate lacks "instance", the hash of its instance')
    if not isinstance(data.get("steps"), list):
        raise InputError('the certificate lacks its list of "steps"')
    steps = (_parse_step(step, f"step {number}") for number, step in enumerate(data["steps"], 1))
    return Certificate(data["instance"], tuple(steps))


def _step_as_dict(step: Step) -> dict[str, Any]:
    if isinstance(step, Split):
        return {"split": [NAMES[step.rival], step.place]}
    return {"trim" if isinstance(step, Trim) else "prices": list(step.prices)}


def _parse_step(step: object, name: str) -> Step:
    match step:
        case {"prices": prices, **others} if not others:
            return Leaf(require_ints(prices, f"the prices of {name}"))
        case {"trim": prices, **others} if not others:
            return Trim(require_ints(prices, f"the prices of {name}"))
        case {"split": ["Kyunghee" | "Minho" as rival, place], **others} if not others:
            return Split(NAMES.index(rival), require_int(place, f"the place of {name}"))
    raise InputError(
        f'{name} is not {{"prices": [...]}}, {{"trim": [...]}} or {{"split": [RIVAL, PLACE]}}'
    )
