"""Check a saved proof of a NO: a certificate, a reason, or the `--json` line that holds one."""

import io
import os
from collections.abc import Mapping
from typing import Any, NamedTuple

from rps_cp.arguments import wrong_type
from rps_cp.errors import InputError
from rps_cp.files.bounded_json import BLANK, read_json
from rps_cp.files.reading import decode, first_characters, open_input
from rps_cp.game.instance import Instance, require_instance
from rps_cp.proofs.certificate_format import parse_certificate
from rps_cp.proofs.certificates import ProgressCallback
from rps_cp.proofs.reason_format import Reason
from rps_cp.proofs.reasons import reason_faults

_MOST_MEGABYTES = 200


class Verification(NamedTuple):
    """What `verify` returns. As a bool, it is true exactly if the NO is proved.

    Attributes:
        proved: Whether the proof shows that Jiwoo cannot win.
        fault: If it does not, the first step or case that fails. Otherwise None.
    """

    proved: bool
    fault: str | None = None

    def __bool__(self) -> bool:
        return self.proved


def verify(
    instance: Instance,
    proof: Mapping[str, Any] | str | os.PathLike[str],
    *,
    progress: ProgressCallback | None = None,
) -> Verification:
    """Check, by the rules of the match alone, a proof that Jiwoo cannot win.

    Args:
        instance: The match.
        proof: A certificate from `solve --proof`, a reason from `find_reason`, or a line from
            `solve --explain --json`. It may be a dict, JSON text, or the path of a file.
        progress: A function that is called with the steps checked so far and their total.

    Returns:
        A `Verification`. A proof that fails says nothing about the true answer.

    Raises:
        InputError: The proof cannot be read, or an argument has the wrong type.
        Error: The match has too many states for the checker.

    Example:
        >>> import rps_cp
        >>> instance = rps_cp.read_instance("examples/hardest.in")
        >>> rps_cp.verify(instance, rps_cp.find_reason(instance))
        Verification(proved=True, fault=None)
    """
    require_instance(instance)
    fault = next(reason_faults(instance, _read_proof(proof), progress), None)
    return Verification(fault is None, fault)


def check_reason(instance: Instance, reason: Mapping[str, Any] | None) -> list[str]:
    """Do what `verify` does, but list every fault. A proof that cannot be read has one.

    Example:
        >>> import rps_cp
        >>> instance = rps_cp.read_instance("examples/hardest.in")
        >>> rps_cp.check_reason(instance, rps_cp.find_reason(instance))
        []
    """
    require_instance(instance)
    try:
        return list(reason_faults(instance, _read_proof(reason)))
    except InputError as error:
        return [f"this is not a reason: {error}"]


def _read_proof(proof: object) -> Reason:
    if isinstance(proof, Mapping):
        return _as_reason(proof)
    if isinstance(proof, str) and proof.lstrip().startswith("{"):
        return _as_reason(read_json(io.StringIO(proof)))
    if not isinstance(proof, str | os.PathLike):
        raise wrong_type("the proof", "a dict, JSON text or a path", proof)
    with open_input(os.fsdecode(proof)) as stream:
        text = decode(stream, _MOST_MEGABYTES)
        if not (opening := first_characters(text)):
            raise InputError("the input is empty")
        if not opening.lstrip(BLANK).startswith("{"):
            raise InputError(
                "this is not a JSON object (`solve FILE --proof OUT` writes a certificate; "
                "a DRAT proof needs a DRAT checker)"
            )
        return _as_reason(read_json(text))


def _as_reason(data: Mapping[str, Any]) -> Reason:
    """Return any of the three kinds of proof as a reason."""
    if isinstance(data.get("reason"), Mapping):
        return Reason.from_dict(data["reason"])
    if "cases" in data:
        return Reason.from_dict(data)
    if "verdict" in data:
        raise InputError('this line has no "reason": `solve --explain --json` gives one for a 0')
    return Reason.certified(parse_certificate(data))
