"""What each key of a record in the results file may hold."""

from collections.abc import Callable
from typing import Any, get_args

from rps_cp.errors import InputError
from rps_cp.events import Clock
from rps_cp.options.labels import Value, split_label
from rps_cp.result import LARGEST_NUMBER, Cause, Verdict
from rps_cp.strategies.catalogue import AUTO, built_in_names

RESULTS_FORMAT = "rps-cp-results"
FORMAT_VERSION = 2
SKIP_KEYS = ("instance", "instance_hash", "n", "k", "expected", "seed")
NOT_A_RECORD = "not a result of rps-cp bench, which writes one JSON object a line"
_ENGINE_OF_PROGRAMS_IN_OLDER_FILES = "program (no play to replay)"

KeyRule = tuple[str, Callable[[Any], bool]]
"""What a key may hold: in words, and as a test."""


def validated(data: Any) -> dict[str, Any]:
    """Return a record's keys, with the optional ones filled in, or refuse a damaged record."""
    if not isinstance(data, dict) or data.get("format") != RESULTS_FORMAT:
        raise InputError(NOT_A_RECORD)
    version = data.get("format_version")
    if type(version) is int and version > FORMAT_VERSION:
        raise InputError(
            f"format version {version}, but this rps-cp reads {FORMAT_VERSION}; upgrade it"
        )
    data = _OPTIONAL | data | (_ADDED_TO_VERSION_1 if version == 1 else {})
    for key, (expected, holds) in _KEYS.items():
        if key not in data or not holds(data[key]):
            found = f"is {data[key]!r:.40}, not {expected}" if key in data else "is missing"
            raise InputError(f"this record is damaged: {key} {found}")
    unknown, won = data["verdict"] == Verdict.UNKNOWN, data["verdict"] == Verdict.YES
    if unknown != bool(data["cause"]) or (data["hands"] and not won):
        raise InputError("this record is damaged: verdict, cause and hands do not fit together")
    if data["build_seconds"] + data["solve_seconds"] < 0:
        raise InputError("this record is damaged: build_seconds + solve_seconds is below 0")
    if data["is_built_in"] is None:  # a file's label has an ending, so it is never such a name
        data["is_built_in"] = split_label(data["strategy"])[0] in (AUTO, *built_in_names())
    if data["is_program"] is None:
        data["is_program"] = data["engine"] == _ENGINE_OF_PROGRAMS_IN_OLDER_FILES
    return dict(data)


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) <= LARGEST_NUMBER


def _is_skip(value: Any) -> bool:
    return type(value) is dict and all(k in value and _KEYS[k][1](value[k]) for k in SKIP_KEYS)


def _one_of(*allowed: object) -> KeyRule:
    return f"one of {', '.join(map(str, allowed))}", lambda value: value in allowed


def _or_null(rule: KeyRule) -> KeyRule:
    return f"{rule[0]} or null", lambda value: value is None or rule[1](value)


def _object_of(rule: KeyRule) -> KeyRule:
    return (
        f"an object with {rule[0]} for each key",
        lambda value: type(value) is dict and all(map(rule[1], value.values())),
    )


_TEXT: KeyRule = "text", lambda value: type(value) is str
_VALUE: KeyRule = "a plain value", lambda value: isinstance(value, Value)
_NUMBER: KeyRule = "a number up to 1e100", _is_number
_AMOUNT: KeyRule = "a number from 0 to 1e100", lambda value: _is_number(value) and value >= 0
_LIMIT: KeyRule = "a number above 0, up to 1e100", lambda value: _is_number(value) and value > 0
_WHOLE: KeyRule = "a whole number from 0 to 2^63", lambda v: type(v) is int and 0 <= v <= 2**63
_PLAY: KeyRule = "a list of hands", lambda value: type(value) is list and all(map(_WHOLE[1], value))
_SKIPS: KeyRule = "a list of runs", lambda value: type(value) is list and all(map(_is_skip, value))
_KEYS: dict[str, KeyRule] = {
    "format_version": ("1 or 2", lambda value: type(value) is int and value in (1, 2)),
    "clock": _one_of(*get_args(Clock)),
    **dict.fromkeys(("is_built_in", "is_program"), _or_null(_one_of(True, False))),
    "is_check": _one_of(True, False),
    "verdict": _one_of(*Verdict),
    "cause": _or_null(_one_of(*Cause)),
    "expected": _or_null(_one_of(Verdict.YES, Verdict.NO)),
    "hands": _or_null(_PLAY),
    "skipped": _or_null(_SKIPS),
    "stats": _object_of(_NUMBER),
    **dict.fromkeys(("versions", "files"), _object_of(_TEXT)),
    "machine": _object_of(_or_null(_VALUE)),
    **dict.fromkeys(("options", "family_options"), _object_of(_VALUE)),
    **dict.fromkeys(("instance", "instance_hash", "strategy", "engine", "detail"), _TEXT),
    **dict.fromkeys(("code_hash", "solver_version"), _TEXT),
    **dict.fromkeys(("family", "model_hash"), _or_null(_TEXT)),
    **dict.fromkeys(("n", "k", "seed"), _WHOLE),
    "build_seconds": _AMOUNT,
    "solve_seconds": _NUMBER,  # below 0 in older files, where building had outlasted the limit
    **dict.fromkeys(("cpu_seconds", "peak_memory_mb", "made_at"), _or_null(_AMOUNT)),
    **dict.fromkeys(("time_limit", "memory_limit"), _LIMIT),
}
_ADDED_TO_VERSION_1: dict[str, Any] = {"clock": "wall", "files": {}, "made_at": None}
_OPTIONAL: dict[str, Any] = {
    "family_options": {},
    "solver_version": "",
    "cpu_seconds": None,
    "skipped": None,
    "is_built_in": None,
    "is_program": None,
    "is_check": False,
}
