"""Establish the answers of the standard suite again, by the evidence that its manifest names.

`python suite.py "ring-k50-*"` takes only the instances whose names fit a pattern. The exit status
is 1 unless every decided instance is as the manifest says.
"""

import json
import subprocess
import sys
from argparse import ArgumentParser
from fnmatch import fnmatch
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from rps_cp import Instance, Verdict, cross_check, read_instance, replay, solve

SECONDS = 600  # far more than any decided instance needs


def fault_of(instance: Instance, entry: dict[str, Any]) -> str:
    """Return how the instance differs from its entry in the manifest, or "" if it does not."""
    evidence = entry["evidence"]
    kind = evidence["kind"]
    if entry["answer"] != {"play": "yes", "certificate": "no", "two engines": "no"}.get(kind):
        return f"the answer {entry['answer']} cannot rest on {kind}"
    if kind == "play":
        return "" if replay(instance, evidence["hands"]).won else "the play does not win"
    if kind == "certificate":
        check = cross_check(instance, "matching", SECONDS)
        is_certified = check.confirmed_by == "certificate"
        return "" if is_certified else f"no certificate: {check.detail or check.result.verdict}"
    results = [solve(instance, strategy, SECONDS) for strategy in evidence["strategies"]]
    engines = {result.engine for result in results if result.verdict is Verdict.NO}
    said = ", ".join(f"{result.engine}: {result.verdict}" for result in results)
    return "" if len(engines) == len(results) > 1 else f"two engines do not say no: {said}"


def main() -> int:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", default=["*"], metavar="PATTERN")
    args, faults = parser.parse_args(), []
    with TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "rps_cp", "gen", "--suite", "standard", "-o", folder]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        for entry in json.loads(Path(folder, "manifest.json").read_text("utf-8"))["instances"]:
            name = entry["name"]
            if entry["answer"] and any(fnmatch(name, p) for p in args.patterns):
                faults.append(fault_of(read_instance(Path(folder, f"{name}.in")), entry))
                confirmed = f"{entry['answer']} ({entry['evidence']['kind']})"
                print(f"{name}: {faults[-1] or confirmed}", flush=True)
    if not faults:
        parser.error("no instance fits these patterns")
    return int(any(faults))


if __name__ == "__main__":
    sys.exit(main())
