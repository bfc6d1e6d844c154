"""How often `stress` names the line of a fault that was planted in a model."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from page import DOCS, ROOT, publish

from rps_cp.stress.api import stress_test
from rps_cp.stress.findings import Counterexample

HEADINGS = ["model", "planted faults", "caught", "line shown", "line shown first"]


class PlantedFault(NamedTuple):
    """A change to one line of a model. If `new` has several lines, the last is the faulty one."""

    model: str
    old: str
    new: str
    options: str = ""


def added(model: str, after: str, line: str) -> PlantedFault:
    """Return the fault that adds a line, with its indentation, after the one that ends so."""
    return PlantedFault(model, after, f"{after}\n{line}")


TUTORIAL_WINS = "if edge.won) == instance.wins_needed)"
TUTORIAL_LOSSES = "sum(m for (edge, _), m in moves.items() if not edge.won)"
FAULTS = [
    PlantedFault("tutorial", "<= instance.hand_count)", "< instance.hand_count)"),
    PlantedFault("tutorial", "<= instance.hand_count)", "<= instance.wins_needed + 1)"),
    PlantedFault("tutorial", "<= instance.hand_count)", "== instance.hand_count)"),
    PlantedFault("tutorial", "add_at_most_one(", "add_exactly_one("),
    PlantedFault("tutorial", "if h == hand)", "if h in (hand, hand + 2))"),
    added("tutorial", TUTORIAL_WINS, f"    model.add({TUTORIAL_LOSSES} <= 2)"),
    added("tutorial", TUTORIAL_WINS, f"    model.add({TUTORIAL_LOSSES} >= 1)"),
    PlantedFault(
        "unrolled", "model.add(one != other)", "model.add(one < other)", ":alldifferent=pairs"
    ),
    PlantedFault("unrolled", "wins[KYUNGHEE] < target)", "wins[KYUNGHEE] < target - 1)"),
    PlantedFault("unrolled", "wins[MINHO] < target)", "wins[MINHO] < max(1, target - 1))"),
    PlantedFault("unrolled", "games[-1].over == 1", "games[-2].over == 1"),
    PlantedFault("unrolled", "wins[JIWOO] < target)", "wins[JIWOO] < target - 1)"),
    PlantedFault("unrolled", "value <= turn)", "value < turn)"),
    PlantedFault("unrolled", "value > turn)", "value > turn + 1)"),
    PlantedFault("unrolled", "(next_place == place)", "(next_place == place + 1)"),
    PlantedFault(
        "unrolled",
        "(game.over, game.sits_out[JIWOO], ~shown[0])",
        "(game.sits_out[JIWOO], ~shown[0])",
    ),
    PlantedFault("cnf", "instance.wins_needed, idle,", "instance.wins_needed - 1, idle,"),
    PlantedFault("cnf", 'if slot[0] == "win"', 'if slot[0] == "loss"'),
    PlantedFault(
        "cnf", 'at_most(1, leaving, "pairwise")', 'at_most(1, entering + leaving, "pairwise")'
    ),
    PlantedFault("cnf", "add(-visited, *entering)", "add(-visited, *entering[:1])"),
    PlantedFault("cnf", "add(-visited, *leaving)", "add(-visited, *leaving[:1])"),
    PlantedFault("cnf", "add(-made[demand], *edges)", "add(-made[demand], *edges[1:])"),
    PlantedFault(
        "cnf", "for hand in members(demand)))", "for hand in members(demand) if hand > 1))"
    ),
    PlantedFault(
        "automaton", "model.add(one != other)", "model.add(one < other)", ":alldifferent=pairs"
    ),
    PlantedFault("automaton", "[GOAL], transitions)", "[GOAL], transitions[1:])"),
    added("automaton", "[GOAL], transitions)", "    model.add(order[0] != instance.hand_count)"),
    PlantedFault(
        "flow", "add_exactly_one(entering + leaving)", "add_exactly_one(entering + leaving[:1])"
    ),
    PlantedFault("flow", 'f"node {node}"), *leaving)', 'f"node {node}"), *leaving[:1])'),
    PlantedFault("flow", "sum(wins[:1]) == target", "sum(wins[:1]) < target"),
    PlantedFault(
        "flow", 'new_int_var(0, target, f"wins from', 'new_int_var(0, target - 1, f"wins from'
    ),
    PlantedFault("places", "add(*entering, *leaving)", "add(*entering, *leaving[:1])"),
    PlantedFault("places", "at_most(1, leaving)", "at_most(1, entering + leaving)"),
    PlantedFault("places", "add(-loss, -is_beaten)", "add(-loss, is_beaten)"),
]


class FirstExclusionError(Exception):
    """Ends a test at the first counterexample in which a winning play is excluded."""


def source_of(model: str) -> str:
    if model != "tutorial":
        return (ROOT / "models" / f"{model}.py").read_text("utf-8")
    tutorial = (DOCS / "tutorial.md").read_text("utf-8")
    return tutorial.split("```python\n")[1].split("```")[0]


def with_fault(fault: PlantedFault) -> tuple[str, int]:
    """Return the changed source, and the number of its faulty line."""
    source = source_of(fault.model)
    if (count := source.count(fault.old)) != 1:
        sys.exit(f"{fault.model} has {fault.old!r} {count} times, not once: change this fault")
    before, after = source.split(fault.old)
    return before + fault.new + after, (before + fault.new).count("\n") + 1


def stop_at_exclusion(progress: object) -> None:
    if not isinstance(progress, Counterexample):
        return
    if progress.kind == "wrong answer" or progress.trial.misses_plays:
        raise FirstExclusionError(progress)


def outcome(fault: PlantedFault, seed: int, folder: str) -> list[bool]:
    """Return whether the default run catches the fault, shows its line, and shows it first."""
    source, number = with_fault(fault)
    path = Path(folder, "mine.py")
    path.write_text(source, "utf-8")
    try:
        stress_test(f"{path}{fault.options}", seed=seed, on_progress=stop_at_exclusion)
        is_caught, shown = False, []
    except FirstExclusionError as stopped:
        suspects = stopped.args[0].suspects
        is_caught, shown = True, [each.number if each.path == str(path) else 0 for each in suspects]
    print(f"{fault.model}:{number} {fault.new!r} shows {shown}", file=sys.stderr)
    return [is_caught, number in shown, shown[:1] == [number]]


def row(name: str, outcomes: list[list[bool]]) -> list[str]:
    return [name, *map(str, [len(outcomes), *map(sum, zip(*outcomes, strict=True))])]


def main() -> None:
    for fault in FAULTS:  # a line that is gone should stop the script before the long part
        with_fault(fault)
    by_model: dict[str, list[list[bool]]] = {}
    with TemporaryDirectory() as folder:
        for seed, fault in enumerate(FAULTS):
            by_model.setdefault(fault.model, []).append(outcome(fault, seed, folder))
    rows = [row(f"`{model}`", outcomes) for model, outcomes in by_model.items()]
    total = row("all", [each for outcomes in by_model.values() for each in outcomes])
    publish("faulty-lines", [HEADINGS, *rows, total])


if __name__ == "__main__":
    main()
