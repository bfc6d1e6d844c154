"""Rank the strategies in results files, and write a page, a spreadsheet, or a paper's figures."""

import os
from argparse import ArgumentParser, Namespace
from itertools import chain

from rps_cp.cli.display import print_standings, warn
from rps_cp.cli.parsing import FORCE_HELP, positive_int, positive_number
from rps_cp.cli.remarks import BAD_INPUT, OK, most_severe, print_error
from rps_cp.errors import InputError
from rps_cp.files.writing import (
    Output,
    check_folder,
    make_folder,
    refuse_same_name,
    refuse_write_protected,
)
from rps_cp.lab.report.documents import as_csv, as_html, as_markdown
from rps_cp.lab.report.labels import with_names
from rps_cp.lab.report.latex import as_latex
from rps_cp.lab.report.standings import Standings, standings
from rps_cp.lab.report.tables import TABLE_NAMES, Table, tables
from rps_cp.lab.results.file import read_files

EXAMPLES = """
  rps-cp report starter.jsonl
  rps-cp report starter.jsonl -o report.html --csv runs.csv --figures figures
  rps-cp report starter.jsonl -s "flow*" --family keys --table ranking --latex ranking.tex
  rps-cp report starter.jsonl -k 20,30 --baseline cnf --name cnf "Plain SAT"
  rps-cp report starter.jsonl --metric conflicts --baseline flow
  rps-cp report starter.jsonl --baseline flow --table worst
  rps-cp report starter.jsonl --table reach --markdown reach.md"""
_COLUMN_INCHES = 3.4


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", metavar="RESULTS.jsonl", help="files written by bench or tune")
    add("-o", "--output", metavar="REPORT.html", help="write one self-contained page")
    add("--csv", metavar="OUT", help="write a row for each run")
    add("--excel", action="store_true", help="start the CSV with the byte order mark Excel needs")
    add("--latex", metavar="OUT", help="write the tables for the package booktabs")
    add("--markdown", metavar="OUT", help="write the tables as Markdown")
    add("--table", action="append", default=[], choices=TABLE_NAMES, help="show only these tables")
    add("--figures", metavar="DIR", help="write each plot, and each panel, as PDF and SVG")
    add(
        "--figure-width",
        type=positive_number,
        metavar="INCHES",
        help=f"of a single panel (default: {_COLUMN_INCHES})",
    )
    add(
        "-s", "--strategy", action="append", default=[], help="keep to these; * stands for any text"
    )
    add("--family", action="append", default=[], help="keep to these, as in sparse:density=3")
    add("-k", type=_sizes, action="extend", default=[], metavar="K[,K...]", help="keep to these K")
    add("--metric", default="", metavar="NAME", help="rank and plot by cpu, wall or a counter")
    add("--trust-unconfirmed", action="store_true", help="let answers score that nothing confirms")
    add("--baseline", metavar="STRATEGY", help="hold each strategy against this one")
    add(
        "--name",
        nargs=2,
        action="append",
        default=[],
        metavar=("STRATEGY", "NAME"),
        help="call it so in every table and figure",
    )
    add("--pair", nargs=2, default=[], metavar=("A", "B"), help="head to head (default: the best)")
    add("--force", action="store_true", help=FORCE_HELP)


def main(args: Namespace) -> int:
    _check_flags(args)
    if not (records := read_files(args.files, warn)):
        raise InputError(f"{', '.join(args.files)}: no results yet")
    paths = [args.csv, args.latex, args.markdown, args.output]
    refuse_same_name(filter(None, [*paths, args.figures]))
    if args.figures:
        check_folder(args.figures)
    ranked = standings(
        records, args.strategy, args.family, args.k, args.metric, args.trust_unconfirmed
    )
    ranked = with_names(ranked, args.name, records)
    pair = list(map(ranked.competitor, args.pair))
    if pair and not ranked.pairs(*pair):
        raise InputError(f"{' and '.join(pair)} have run no instance in common")
    baseline = None if args.baseline is None else ranked.competitor(args.baseline)
    # Making the tables comes before any writing, as it refuses a table that there cannot be.
    shown = tables(ranked, args.table, baseline)
    contents: list[tuple[str, str | bytes]] = []
    if args.csv is not None:
        contents.append((args.csv, as_csv(ranked, for_excel=args.excel)))
    if args.latex is not None:
        contents.append((args.latex, as_latex(ranked, shown, args.latex)))
    if args.markdown is not None:
        contents.append((args.markdown, as_markdown(ranked, shown)))
    if args.output is not None or args.figures:
        contents += _draw(ranked, pair, shown, args)
    return most_severe([_write_all(contents, args.force), print_standings(ranked, shown)])


def _write_all(contents: list[tuple[str, str | bytes]], force: bool) -> int:
    """Write each path's content, and return the exit status. If one is refused, none is written."""
    refuse_same_name(path for path, _ in contents)
    for path, content in contents:
        if not force:
            refuse_write_protected(path)
        Output(path, force).check(content)
    status = OK
    for path, content in contents:
        try:
            Output(path, force).write(content)
        except InputError as error:
            status = print_error(error, BAD_INPUT)
    return status


def _sizes(text: str) -> list[int]:
    return list(map(positive_int, text.split(",")))


def _check_flags(args: Namespace) -> None:
    if args.excel and not args.csv:
        raise InputError("--excel needs --csv OUT")
    if args.figure_width and not args.figures:
        raise InputError("--figure-width needs --figures DIR")


def _draw(
    ranked: Standings, pair: list[str], shown: list[Table], args: Namespace
) -> list[tuple[str, str | bytes]]:
    """Return the page and the figures. Which figures there are only shows as they are drawn."""
    from rps_cp.lab.report.layout import require_figure_width
    from rps_cp.lab.report.plots import figures, panel_figures
    from rps_cp.lab.report.style import render

    require_figure_width(inches := args.figure_width or _COLUMN_INCHES)
    drawn = figures(ranked, pair)
    svgs = {name: render(figure, "svg") for name, figure in drawn.items()}
    contents: list[tuple[str, str | bytes]] = []
    if args.output is not None:
        contents.append((args.output, as_html(ranked, shown, svgs)))
    if args.figures:
        make_folder(args.figures)
        for name, figure in chain(drawn.items(), panel_figures(ranked, pair, inches)):
            stem = os.path.join(args.figures, name)
            contents.append((f"{stem}.svg", svgs.get(name) or render(figure, "svg")))
            contents.append((f"{stem}.pdf", render(figure, "pdf")))
    return contents
