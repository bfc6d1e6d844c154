"""Rank the strategies in results files, and write a page, a spreadsheet or figures for a paper."""

import os
from argparse import ArgumentParser, Namespace

from rps_cp.cli.common import complain
from rps_cp.cli.display import print_standings
from rps_cp.errors import InputError
from rps_cp.formats.files import make_folder, refuse_overwriting, write_file
from rps_cp.lab.records import read_records
from rps_cp.lab.report.documents import as_csv, as_html
from rps_cp.lab.report.standings import Standings, standings

EXAMPLES = """
  rps-cp report suite.jsonl
  rps-cp report suite.jsonl -o report.html --csv runs.csv --figures figures"""


def arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", metavar="RESULTS.jsonl", help="files written by bench")
    add("-o", "--output", metavar="REPORT.html", help="write one self-contained page")
    add("--csv", metavar="OUT", help="write a row for each run")
    add("--figures", metavar="DIR", help="write each plot as PDF and SVG")


def main(args: Namespace) -> int:
    records = []
    for path in args.files:
        found, torn = read_records(path)
        records += found
        if torn:
            complain(f"warning: {path}: the last line is torn, and left out; bench will redo it")
    if not records:
        raise InputError(f"{', '.join(args.files)}: no results yet")
    refuse_overwriting(args.csv, args.files)
    refuse_overwriting(args.output, [*args.files, *filter(None, [args.csv])])
    ranked = standings(records)
    if args.csv:
        write_file(args.csv, as_csv(ranked))
    if args.output or args.figures:
        _draw(ranked, args.output, args.figures)
    return print_standings(ranked)


def _draw(ranked: Standings, page: str | None, folder: str | None) -> None:
    from rps_cp.lab.report.plots import figures, render

    drawn = figures(ranked)
    svgs = {name: render(figure, "svg") for name, figure in drawn.items()}
    if page:
        write_file(page, as_html(ranked, svgs))
    if folder:
        make_folder(folder)
        for name, figure in drawn.items():
            write_file(os.path.join(folder, f"{name}.svg"), svgs[name])
            write_file(os.path.join(folder, f"{name}.pdf"), render(figure, "pdf"))
