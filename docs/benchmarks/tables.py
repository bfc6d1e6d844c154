"""The tables and figures of the study, from the kept results.

`rps-cp report` makes all that it can. The other tables are counted in the DataFrame of
`rps_cp.read_results`. A table is a sequence of rows, of which the first has the headings.
"""

import shutil
import subprocess
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import experiments as plan
from page import DOCS, publish
from pandas import DataFrame

import rps_cp

Rows = Iterator[list[str]]


def results_file(name: str) -> Path:
    return DOCS / "benchmarks" / "results" / f"{name}.jsonl.gz"


def command(*arguments: object) -> None:
    """Run `rps-cp`, and pass its warnings on."""
    words = [sys.executable, "-m", "rps_cp", *map(str, arguments)]
    subprocess.run(words, check=True, stdout=subprocess.DEVNULL)


def each_with(flag: str, values: Iterable[object]) -> list[object]:
    return [word for value in values for word in (flag, value)]


def reported(table: str, files: Sequence[Path], strategies: Sequence[str], *flags: object) -> Rows:
    """Return one table of `rps-cp report`, with the labels in its first column set as code."""
    selection = [*files, *each_with("-s", strategies), *flags]
    command("report", *selection, "--table", table, "--markdown", "table.md")
    lines = Path("table.md").read_text("utf-8").splitlines()
    head, _, *body = (line[2:-2].split(" | ") for line in lines if line.startswith("|"))
    yield head
    for label, *cells in body:
        yield [f"`{label}`" if label in strategies else label, *cells]


def audited(name: str) -> DataFrame:
    """A wrong answer or a crash must be looked into, and not be published as a time-out."""
    runs = rps_cp.read_results(results_file(name))
    if len(faulty := runs[runs.outcome.isin(["wrong", "failure"])]):
        sys.exit(faulty[["instance", "strategy", "note"]].to_csv(sep="\t", index=False))
    return runs


def compared(climbed: DataFrame, comparisons: Sequence[plan.Comparison]) -> Rows:
    """Each change against its base. The base's row says how much of its time is not building."""
    files = results_file("reach"), results_file("comparisons")
    # `report` leaves out "neither solved" where it is all zero, but
    # here several of its tables are joined.
    headings = ["strategy", "solved", "PAR-2 (s)", "neither solved", "ratio", "95% interval"]
    yield ["instances", *headings, "share of search"]
    for each in comparisons:
        sizes = ",".join(map(str, each.sizes))
        flags = "--family", each.family, "-k", sizes, "--baseline", each.base
        head, *rows = reported("baseline", files, [each.base, *each.labels], *flags)
        body = [row if head == headings else [*row[:3], "0", *row[3:]] for row in rows]
        body[0][3] = "-"
        runs = climbed[(climbed.strategy == each.base) & (climbed.family == each.family)]
        runs = runs[runs.k.isin(each.sizes)]
        share = runs.solve_seconds.sum() / runs.seconds.sum()
        body.sort(key=lambda row: row[0] != f"`{each.base}`")
        yield [f"`{each.family}`, K={sizes}", f"**{body[0][0]}**", *body[0][1:], f"{share:.0%}"]
        yield from (["", *row, ""] for row in body[1:])


def thresholds(runs: DataFrame) -> Rows:
    """The YES + NO of `upsets`, by how far N is from its default."""
    offsets = range(-2, 3)
    yield ["K", "default N", *(f"{offset:+}" if offset else "at it" for offset in offsets)]
    for wins, own in runs[runs.family == "upsets"].groupby("k"):
        default = rps_cp.generate("upsets", int(str(wins))).hand_count
        cells = (_answers(own[own.n == default + offset]) for offset in offsets)
        yield [str(wins), str(default), *cells]


def auto_against_its_parts(runs: DataFrame) -> Rows:
    """On each family, the instances of the largest K at which `auto` or a part solves 80%."""
    yield ["family", "K", "within 1.5 times the best part, plus 2 s", "most memory (MB)"]
    for family, own in runs.groupby("family"):
        solved = own[own.solved].pivot_table("seconds", ["k", "instance"], "strategy")
        best = solved.reindex(columns=plan.PARTS_OF_AUTO).min(axis=1).dropna()
        counts = best.groupby("k").size()
        wins = counts[counts >= 0.8 * len(plan.SEEDS)].index.max()
        is_close = solved["auto"][best.index][wins] <= 1.5 * best[wins] + 2
        memory = own[(own.strategy == "auto") & (own.k == wins)].peak_memory_mb.max()
        yield [f"`{family}`", str(wins), f"{is_close.sum()} of {len(is_close)}", f"{memory:.0f}"]


def root(runs: DataFrame) -> Rows:
    """The YES + NO of each family, by how much search they took `matching`."""
    runs = runs[(runs.strategy == "matching") & (runs.k == plan.ROOT_WINS)]
    at_the_root = ["at the root, with no search", "at the root, with a short search"]
    yield ["family", *at_the_root, "branching", "unsolved"]
    for family, own in runs.groupby("family"):
        branched, walked = own["stats.splits"] > 0, own["stats.nodes"] > 0
        kinds = (~branched & ~walked, ~branched & walked, branched)
        yield [f"`{family}`", *(_answers(own[kind]) for kind in kinds), str((~own.solved).sum())]


def solver_seeds(runs: DataFrame) -> Rows:
    """The fewest and the most conflicts on one instance, over the seeds of the solver."""
    yield ["instance", "answer", *(f"`{strategy}`" for strategy in plan.REPEATED_STRATEGIES)]
    for instance, own in runs.groupby("instance"):
        conflicts = (own[own.strategy == each].conflicts for each in plan.REPEATED_STRATEGIES)
        spreads = (f"{each.min():,.0f} to {each.max():,.0f}" for each in conflicts)
        yield [f"`{Path(str(instance)).stem}`", own[own.solved].outcome.iloc[0].upper(), *spreads]


def contest(runs: DataFrame) -> Rows:
    """Milliseconds: the median and, of several instances, the longest."""

    def cell(own: DataFrame) -> str:
        if not own.solved.all():
            return f"{(~own.solved).sum()} unsolved"
        times = 1000 * own.seconds
        return f"{times.median():,.1f}" + f" ({times.max():,.1f})" * (len(own) > 1)

    groups = dict(list(runs.groupby(runs.family.fillna("hardest.in"))))
    yield ["", *(f"`{name}`" for name in groups)]
    yield ["YES + NO", *(_answers(own.drop_duplicates("instance")) for own in groups.values())]
    for strategy in plan.CONTEST:
        yield [f"`{strategy}`", *(cell(own[own.strategy == strategy]) for own in groups.values())]


def _answers(runs: DataFrame) -> str:
    return "+".join(str((runs.outcome == answer).sum()) for answer in ("yes", "no"))


def publish_tables() -> None:
    climbed, reach = audited("reach"), [results_file("reach")]
    for name in ("suite", "comparisons"):
        audited(name)
    hard, others = (each_with("--family", f) for f in (plan.HARD_FAMILIES, plan.OTHER_FAMILIES))
    publish("hard", reported("reach", reach, plan.CLIMBERS, *hard))
    publish("others", reported("reach", reach, list(plan.OTHER_SIZES), *others))
    publish("suite", reported("ranking", [results_file("suite")], plan.ON_THE_SUITE))
    for name, comparisons in plan.COMPARISONS.items():
        publish(name, compared(climbed, comparisons))
    publish("thresholds", thresholds(audited("threshold")))
    publish("auto", auto_against_its_parts(climbed))
    publish("root", root(climbed))
    publish("seeds", solver_seeds(audited("seeds")))
    publish("contest", contest(audited("contest")))


def draw_figures() -> None:
    def draw(results: str, panels: Sequence[str], *flags: object) -> None:
        command(
            "report", results_file(results), *flags, "--figures", "drawn", "--figure-width", 4.5
        )
        for panel in panels:
            shutil.copy(f"drawn/{panel}.svg", DOCS / "figures")

    draw("suite", ["cactus-all"])
    draw("threshold", ["transition-ring-k40", "transition-upsets-k200"])
