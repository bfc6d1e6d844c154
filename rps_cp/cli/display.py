"""Tables and progress bars for the terminal, drawn with rich."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rich.box import SIMPLE_HEAD
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress, TextColumn
from rich.table import Column, Table

from rps_cp.cli.remarks import DISAGREEMENT, OK, print_error
from rps_cp.messages import printable

if TYPE_CHECKING:
    from rps_cp.lab.report.standings import Standings
    from rps_cp.lab.report.tables import Table as ReportTable

_PIPE_WIDTH, _ROOMY_WIDTH = 400, 100


def warn(text: str) -> None:
    print_error(f"warning: {printable(text)}")


def print_table(rows: Sequence[Sequence[str]], text_columns: int = 1) -> None:
    """Headings first. The columns after the first `text_columns` are numbers."""
    columns = [
        Column(heading, justify="left" if index < text_columns else "right", overflow="fold")
        for index, heading in enumerate(rows[0])
    ]
    width = None if sys.stdout.isatty() else _PIPE_WIDTH
    console = Console(markup=False, emoji=False, highlight=False, width=width)
    padding = 0, int(console.width >= _ROOMY_WIDTH), 0, 0
    table = Table(*columns, box=SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=padding)
    for row in rows[1:]:
        table.add_row(*map(printable, row))
    with console.capture() as drawn:  # rich would turn a closed pipe into exit status 1
        console.print(table)
    print(drawn.get(), end="")


def print_standings(standings: "Standings", shown: Sequence["ReportTable"]) -> int:
    """Wrong answers first, then these tables. Returns the exit status."""
    is_narrow = sys.stdout.isatty() and Console().width < _ROOMY_WIDTH
    for fault in standings.faults:
        print(printable(fault))
    for warning in standings.warnings:
        warn(warning)
    for index, table in enumerate(shown):
        if index:
            print(f"\n{printable(table.title)}")
        print_table((table.without_zeros() if is_narrow else table).rows)
        print(table.legend)
    for line in standings.key_to_names:
        print(printable(line))
    return DISAGREEMENT if standings.faults else OK


@contextmanager
def progress(total: int, plain_every: int = 1) -> Iterator[Callable[[str], None]]:
    """Give a function to call after each step: it moves a bar on a terminal, else prints a line."""
    if sys.stderr.isatty():
        _, *columns = Progress.get_default_columns()
        label = TextColumn("{task.description}", markup=False)
        console = Console(stderr=True)
        with Progress(
            MofNCompleteColumn(), *columns, label, console=console, transient=True
        ) as bar:
            task = bar.add_task("", total=total)
            yield lambda text: bar.update(task, advance=1, description=printable(text))
        return
    done = 0

    def step(text: str) -> None:
        nonlocal done
        if (done := done + 1) % plain_every == 0:
            print(printable(f"[{done}/{total}] {text}" if done <= total else text), file=sys.stderr)

    yield step
