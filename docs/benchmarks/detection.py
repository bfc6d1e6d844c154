"""How well `stress` finds and explains mistakes (`detection`), and its overhead (`timing`)."""

import os
import random
import re
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from itertools import combinations, count, cycle, islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

from page import ROOT, publish

from rps_cp import Instance, format_instance
from rps_cp.lab.families.stable_random import StableRandom
from rps_cp.process.pool import WorkerPool
from rps_cp.strategies.programs.program import Program
from rps_cp.stress.findings import Fault, Findings, Pattern
from rps_cp.stress.inputs import aimed_inputs, random_parts
from rps_cp.stress.misreadings import CATALOGUE
from rps_cp.stress.neighbours import nearby_match
from rps_cp.stress.problems import MATCH
from rps_cp.stress.programs.subject import ProgramSubject
from rps_cp.stress.simulator import can_win
from rps_cp.stress.testing import DEFAULT_RUNS, run_tests

PROGRAMS = ROOT / "tests" / "stress" / "programs"
SLIPS = re.findall(r'"([a-z0-9-]+)"', (PROGRAMS / "contestant.c").read_text())
KNOWN, OTHERS = dict(zip(SLIPS, CATALOGUE, strict=False)), SLIPS[len(CATALOGUE) :]
HEADINGS = ["programs with", "programs", "found wrong", "all named", "some named", "wrong names"]
PATTERN_HEADINGS = [
    "programs with",
    "no mistake named",
    "get a statement",
    "get more than the true answer",
    "statements",
    "further failing inputs",
    "false statements",
]
SAMPLE, REPEATS = 24, 3
FURTHER_AIMED, FURTHER_RANDOM, FURTHER_NEARBY = 1000, 500, 500
FEATURES = {feature.words: feature for feature in MATCH.features}


def compiled(source: Path, folder: str) -> str:
    binary = os.path.join(folder, source.stem)
    compiler = "gcc" if source.suffix == ".c" else "g++"
    subprocess.run([compiler, "-O2", "-w", "-DONLINE_JUDGE", "-o", binary, source], check=True)
    return binary


def default_run(binary: str, slips: tuple[str, ...], seed: int) -> Findings:
    subject = ProgramSubject(Program(" ".join(slips), [binary, *slips]), MATCH)
    with WorkerPool() as pool:
        *_, findings, _ = pool.run(run_tests, subject, (), None, seed, in_place=True)
    assert isinstance(findings, Findings)
    return findings


def naming_marks(findings: Findings, slips: tuple[str, ...]) -> list[int]:
    """Found wrong, all its misreadings named, only some, one that it lacks."""
    named = set(findings.diagnosis.named if findings.diagnosis else ())
    true = {KNOWN[slip] for slip in slips if slip in KNOWN}
    marks = [Fault.WRONG_ANSWER in findings.faults, bool(named) and named == true]
    marks += [bool(named) and named < true, not named <= true]
    return list(map(int, marks))


@cache
def further_inputs() -> list[Instance]:
    """Inputs from a seed that no run of `stress` uses."""
    dice = StableRandom("further")
    plain = (random_parts(dice, dice.pick(range(1, 10))) for _ in range(FURTHER_RANDOM))
    return [*aimed_inputs(dice, FURTHER_AIMED), *(Instance(*parts) for parts in plain)]


def further_failures(command: list[str]) -> list[Instance]:
    """The further inputs that the program answers wrongly, and such neighbours of those."""

    def is_wrong(instance: Instance) -> bool:
        printed = subprocess.check_output(command, input=format_instance(instance), text=True)
        return int(printed) != can_win(instance)

    dice, failing = StableRandom("further neighbours"), list(filter(is_wrong, further_inputs()))
    nearby = [nearby_match(dice, each) for each in islice(cycle(failing), FURTHER_NEARBY)]
    return list(dict.fromkeys([*failing, *filter(is_wrong, nearby)]))


def pattern_marks(patterns: Sequence[Pattern], command: list[str]) -> list[int]:
    """The figures for one program whose mistake has no name, in the order of their headings."""
    features = [FEATURES[each.feature] for each in patterns if each.kind is Fault.WRONG_ANSWER]
    failing = further_failures(command) if features else []
    false = [feature for feature in features if not all(map(feature.holds, failing))]
    for feature in features:
        print("  FALSE:" if feature in false else "  true:", feature.words, file=sys.stderr)
    says_more = any(not feature.mistake for feature in features)
    return [1, bool(features), says_more, len(features), len(failing), len(false)]


def is_unnamed(findings: Findings) -> bool:
    diagnosis = findings.diagnosis
    return diagnosis is not None and not diagnosis.named and not diagnosis.alike


def totals(marks: list[list[int]]) -> list[str]:
    return [f"{sum(column):,}" for column in zip(*marks, strict=True)]


def groups() -> dict[str, list[tuple[str, ...]]]:
    def together(size: int) -> list[tuple[str, ...]]:
        """But for two ways to settle a draw."""
        sets = combinations(KNOWN, size)
        return [each for each in sets if len({KNOWN[slip].true_rule for slip in each}) == size]

    def sample(programs: list[tuple[str, ...]]) -> list[tuple[str, ...]]:
        return random.Random(0).sample(programs, SAMPLE)

    return {
        "no mistake": [()] * 3,
        "one misreading": together(1),
        "two misreadings": together(2),
        "three misreadings": sample(together(3)),
        "another slip": [(slip,) for slip in OTHERS],
        "a misreading and another slip": sample([(*a, b) for a in together(1) for b in OTHERS]),
        "two misreadings and another slip": sample([(*a, b) for a in together(2) for b in OTHERS]),
    }


def marks_of(binary: str, slips: tuple[str, ...], seed: int) -> tuple[list[int], list[int] | None]:
    """Return how one run names the mistakes and, if it names none, how it describes them."""
    findings = default_run(binary, slips, seed)
    naming = naming_marks(findings, slips)
    print(*slips, *naming, file=sys.stderr)
    if not is_unnamed(findings):
        return naming, None
    return naming, pattern_marks(findings.patterns, [binary, *slips])


def detection(folder: str) -> None:
    rows, pattern_rows, seeds = [HEADINGS], [PATTERN_HEADINGS], count()
    binary = compiled(PROGRAMS / "contestant.c", folder)
    for group, programs in groups().items():
        with ProcessPoolExecutor() as pool:
            marks = list(pool.map(partial(marks_of, binary), programs, seeds))
        rows.append([group, str(len(programs)), *totals([naming for naming, _ in marks])])
        if describing := [each for _, each in marks if each]:
            pattern_rows.append([group, *totals(describing)])
    publish("detection", rows)
    publish("patterns", pattern_rows)


def seconds(command: list[str]) -> float:
    started = perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return perf_counter() - started


def timing(folder: str) -> None:
    os.chdir(folder)
    for number, instance in enumerate(aimed_inputs(StableRandom("stress 0"), DEFAULT_RUNS)):
        Path(f"{number}.in").write_text(format_instance(instance))
    stress = [sys.executable, "-m", "rps_cp", "stress", "--seed", "0"]
    rows = [["program", "shell loop (s)", "`stress` (s)", "ratio", "a whole run of one input (s)"]]
    for name in ("fast.cpp", "sol.cpp"):
        binary = compiled(PROGRAMS / name, folder)
        commands = [
            ["bash", "-c", 'for input in *.in; do "$0" < "$input"; done', binary],
            [*stress, f"cmd:{binary}"],
            [*stress, str(PROGRAMS / name), "--runs", "1"],
        ]
        in_turn = [list(map(seconds, commands)) for _ in range(REPEATS)]
        loop, whole, first = map(median, zip(*in_turn, strict=True))
        rows.append([f"`{name}`", *(f"{x:.2f}" for x in (loop, whole, whole / loop, first))])
    publish("overhead", rows)


if __name__ == "__main__":
    parts = {"detection": detection, "timing": timing}
    for part in sys.argv[1:] or parts:
        with TemporaryDirectory() as scratch:
            parts[part](scratch)
            os.chdir(ROOT)
