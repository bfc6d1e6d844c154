"""How often the default `stress` run catches, and names, each slip of tests/lab/contestant.c."""

import re
import subprocess
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from page import ROOT, publish

from rps_cp.lab.stress.hunt import hunt
from rps_cp.lab.stress.misreadings import CATALOGUE
from rps_cp.lab.stress.trial import Subject
from rps_cp.process.runner import Runner
from rps_cp.solving.catalogue import resolve

SOURCE, SEEDS = ROOT / "tests" / "lab" / "contestant.c", range(10)


def outcome(command: str, seed: int) -> tuple[bool, list[str]]:
    """Was it accused of a wrong answer, and of which misreadings?"""
    with Runner() as runner:
        suspects = hunt(Subject(resolve(f"cmd:{command}"), 2.0, runner), seed=seed).suspects
    return suspects is not None, [suspect.mistake for suspect in suspects or []]


if __name__ == "__main__":
    slips = re.findall(r'"([a-z0-9-]+)"', SOURCE.read_text())
    groups: dict[str, dict[str, list[str]]] = {
        "a misreading from the catalogue": {
            s: [m.mistake] for s, m in zip(slips, CATALOGUE, strict=False)
        },
        "another slip": {slip: [] for slip in slips[len(CATALOGUE) :]},
        "no mistake": {"": []},
    }
    rows = [["programs with", "programs", "runs", "found wrong", "named rightly", "named wrongly"]]
    with TemporaryDirectory() as scratch, ProcessPoolExecutor() as pool:
        binary = Path(scratch, "contestant")
        subprocess.run(["cc", "-O2", "-o", binary, SOURCE], check=True)
        for group, programs in groups.items():
            counts = [0, 0, 0]
            for slip, mistake in programs.items():
                found = list(pool.map(outcome, [f"{binary} {slip}"] * len(SEEDS), SEEDS))
                named = [suspects for _, suspects in found if len(suspects) == 1]
                own = [
                    sum(wrong for wrong, _ in found),
                    named.count(mistake),
                    len(named) - named.count(mistake),
                ]
                print(slip or "right", *own, flush=True)
                counts = [total + count for total, count in zip(counts, own, strict=True)]
            rows.append([group, *map(str, [len(programs), len(programs) * len(SEEDS), *counts])])
    publish("detection", rows)
