"""Hold the answers on one instance against each other, and against its answer file."""

from collections.abc import Mapping, Sequence
from typing import Any

from rps_cp.result import Cause, Verdict


def objections(runs: Sequence[Mapping[str, Any]]) -> list[str]:
    """For each run (a record, or a result as a dict), what is wrong with it, or ""."""
    proof = next((run for run in runs if run["hands"]), None)
    claims = {run["verdict"]: run["strategy"] for run in runs if not run["cause"]}

    def objection(run: Mapping[str, Any]) -> str:
        verdict, expected = Verdict(run["verdict"]), run.get("expected")
        if run["cause"]:
            return f"wrong: {run['detail']}" if run["cause"] == Cause.WRONG_PLAY else ""
        answers = f"answers {verdict.digit}"
        if proof and verdict == Verdict.NO:
            play = " ".join(map(str, proof["hands"]))
            return f"wrong: {answers}, but {proof['strategy']} wins with {play}"
        if expected and verdict != expected:
            said = f"the answer file says {Verdict(expected).digit}"
            if proof:
                return f"conflict: {answers} and the referee accepts a play, but {said}"
            return f"wrong: {answers}, but {said}"
        if len(claims) > 1 and not proof and not expected:
            other = next(claim for claim in claims if claim != verdict)
            return f"conflict: {answers}, but {claims[other]} answers {Verdict(other).digit}"
        return ""

    return list(map(objection, runs))


def audit(records: Sequence[Mapping[str, Any]]) -> list[str]:
    """`objections` for records of many instances. A file's latest record has its answer file."""
    places: dict[str, list[int]] = {}
    for place, record in enumerate(records):
        places.setdefault(record["instance_hash"], []).append(place)
    found = [""] * len(records)
    for group in places.values():
        runs = [records[place] for place in group]
        expected = {run["instance"]: run["expected"] for run in runs}
        runs = [{**run, "expected": expected[run["instance"]]} for run in runs]
        for place, objection in zip(group, objections(runs), strict=True):
            found[place] = objection
    return found
