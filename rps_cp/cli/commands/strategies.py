"""List the strategies and their options. Each option is shown with its default.

With no argument it lists the built-in strategies. Name a model file to see that model's options."""

from argparse import ArgumentParser, Namespace
from collections.abc import Mapping

from rps_cp.cli.parsing import STRATEGY_HELP
from rps_cp.cli.remarks import OK
from rps_cp.engines.minizinc import MiniZinc
from rps_cp.messages import printable
from rps_cp.options.labels import Option, defaults_of, format_value, join_label
from rps_cp.strategies.base import Description
from rps_cp.strategies.catalogue import AUTO, DEFAULT, built_in_names, find_strategy

EXAMPLES = """
  rps-cp strategies
  rps-cp strategies ./mine.py
  rps-cp solve examples/hardest.in -s unrolled:presolve=on,workers=2"""


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("labels", nargs="*", metavar="STRATEGY", help=STRATEGY_HELP)


def main(args: Namespace) -> int:
    labels = args.labels or [*built_in_names(), AUTO]
    descriptions = {label: find_strategy(label).describe() for label in labels}
    for label, description in descriptions.items():
        _print_strategy(label, description)
    if not args.labels:
        _print_other_kinds()
    engines = {each.engine: each for each in descriptions.values() if each.engine_options}
    for name, description in engines.items():
        _print_engine(name, description.engine_options, description.other_options)
    if not args.labels:
        _print_engine(MiniZinc.name, MiniZinc.options, MiniZinc.other_options)
    return OK


def _print_strategy(label: str, description: Description) -> None:
    remarks = [description.engine] if description.engine else []
    if label == DEFAULT:
        remarks.append("the default")
    if description.missing:
        remarks.append("missing")
    print(printable(f"{label} ({', '.join(remarks)})"))
    for line in filter(None, (description.summary, description.missing)):
        print(f"  {printable(line)}")
    defaults = defaults_of(description.engine_options)
    changed = {
        name: format_value(value)
        for name, value in description.options.items()
        if name not in description.own_options and value != defaults.get(name)
    }
    if changed:
        print(printable(f"  It runs on {join_label(description.engine, changed)}."))
    _print_options(description.own_options)
    print()


def _print_other_kinds() -> None:
    options = defaults_of(MiniZinc.options)
    missing = "" if MiniZinc.available(options) else f" (missing: {MiniZinc.how_to_get(options)})"
    print("FILE.py          your own model; `rps-cp strategies FILE.py` lists its options")
    print(f"FILE.mzn         a model in MiniZinc{missing}")
    print("cmd:PROGRAM      a program that reads the judge's input and prints 0 or 1")
    print("cmd-any:PROGRAM  the same, and may be given instances outside the judge's limits")
    print()


def _print_engine(name: str, options: Mapping[str, Option], other_options: str) -> None:
    print(printable(f"Every model on {name} also takes:"))
    _print_options(options)
    if other_options:
        print(f"    and {other_options}")
    print()


def _print_options(options: Mapping[str, Option]) -> None:
    for name, option in options.items():
        setting = f"{name}={format_value(option.default)}"
        values = f"Values: {option.valid}." if option.choices or not option.help else ""
        print(printable(f"    {setting:<20} {' '.join(filter(None, (option.help, values)))}"))
