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
from page import DOCS
from pandas import DataFrame, read_csv

import rps_cp

Rows = Iterator[list[str]]

RESULTS = DOCS / "benchmarks" / "results"
ABLATION = RESULTS / "ablation.csv"


def results_file(name: str) -> Path:
    return RESULTS / f"{name}.jsonl.gz"


def command(*arguments: object) -> None:
    """Run `rps-cp`, and pass its warnings on."""
    words = [sys.executable, "-m", "rps_cp", *map(str, arguments)]
    subprocess.run(words, check=True, stdout=subprocess.DEVNULL)


def each_with(flag: str, values: Iterable[object]) -> list[object]:
    return [word for value in values for word in (flag, value)]


def plain_names(strategies: Iterable[str]) -> list[str]:
    """Return the flags that keep the limits out of the labels, as the page states them."""
    return [word for strategy in strategies for word in ("--name", strategy, strategy)]


def reported(table: str, files: Sequence[Path], strategies: Sequence[str], *flags: object) -> Rows:
    """Return one table of `rps-cp report`, with the labels in its first column set as code."""
    selection = [*files, *each_with("-s", strategies), *plain_names(strategies), *flags]
    command("report", *selection, "--table", table, "--markdown", "table.md")
    lines = Path("table.md").read_text("utf-8").splitlines()
    head, _, *body = (
        line[2:-2].replace("\\<", "<").split(" | ") for line in lines if line.startswith("|")
    )
    yield head
    for label, *cells in body:
        yield [f"`{label}`" if label in strategies else label, *cells]


def audited(name: str) -> DataFrame:
    """A wrong answer or a crash must be looked into, and not be published as a time-out."""
    runs = rps_cp.read_results(results_file(name))
    if len(faulty := runs[runs.outcome.isin(["wrong", "failure"])]):
        sys.exit(faulty[["instance", "strategy", "note"]].to_csv(sep="\t", index=False))
    return runs


def comparisons() -> Rows:
    """Each strategy with one change, against the same strategy without it."""
    files = results_file("reach"), results_file("comparisons")
    test = "ratio", "95% interval", "p"
    yield ["instances", "strategy", "solved", "solved without the change", *test]
    for each in plan.COMPARISONS:
        flags = "--family", each.family, "-k", each.wins, "--baseline", each.base
        head, *body = reported("baseline", files, [each.base, each.label], *flags)
        rows = {row[0].strip("`"): dict(zip(head, row, strict=True)) for row in body}
        base, changed = rows[each.base], rows[each.label]
        names = f"`{each.family}`, K={each.wins}", f"`{each.label}`"
        yield [*names, changed["solved"], base["solved"], *(changed[column] for column in test)]


def ablation() -> Rows:
    """The redundant groups of `unrolled` that state constraints, the most helpful first."""
    groups = read_csv(ABLATION).query("role == 'redundant' and constraints > 0")
    groups = groups.drop_duplicates("name").sort_values("time_ratio", ascending=False)
    yield ["group left out", "solved", "time", "95% interval", "conflicts"]
    for group in groups.to_dict("records"):
        solved = f"{group['solved']:.0f}/{plan.ABLATED_COUNT}"
        interval = f"{group['ratio_low']:.2f} to {group['ratio_high']:.2f}"
        time, conflicts = f"{group['time_ratio']:.2f}", f"{group['effort_ratio']:.2f}"
        yield [f"`{group['name']}`", solved, time, interval, conflicts]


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


def study_tables() -> dict[str, Rows]:
    """Return each table, under the name of its markers on the page."""
    for name in ("reach", "suite", "comparisons", "threshold"):
        audited(name)
    reach = [results_file("reach")]
    hard, others = (each_with("--family", f) for f in (plan.HARD_FAMILIES, plan.OTHER_FAMILIES))
    return {
        "hard": reported("reach", reach, plan.CLIMBERS, *hard),
        "others": reported("reach", reach, ["auto"], *others),
        "suite": reported("ranking", [results_file("suite")], plan.ON_THE_SUITE),
        "changes": comparisons(),
        "ablation": ablation(),
        "contest": contest(audited("contest")),
    }


def draw_figures() -> None:
    def draw(results: str, panels: Sequence[str], *flags: object) -> None:
        command(
            "report", results_file(results), *flags, "--figures", "drawn", "--figure-width", 4.5
        )
        for panel in panels:
            shutil.copy(f"drawn/{panel}.svg", DOCS / "figures")

    draw("suite", ["cactus-all"], *plain_names(plan.ON_THE_SUITE))
    draw("threshold", ["transition-ring-k40", "transition-upsets-k200"])
