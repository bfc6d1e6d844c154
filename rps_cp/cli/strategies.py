"""List the built-in strategies, and their options with the defaults."""

from argparse import ArgumentParser, Namespace

from rps_cp.cli.common import OK
from rps_cp.engines.options import spell
from rps_cp.solving.catalogue import DEFAULT, built_in_names, resolve
from rps_cp.solving.loading import load

EXAMPLES = """
  rps-cp strategies
  rps-cp solve examples/hardest.in -s unrolled:presolve=on,workers=2"""


def arguments(parser: ArgumentParser) -> None:
    """There are none."""


def main(args: Namespace) -> int:
    for name in built_in_names():
        loaded = load(resolve(name))
        print(f"{name} ({loaded.engine.engine}{', the default' if name == DEFAULT else ''})")
        print(f"  {loaded.summary}")
        for option_name, option in loaded.offered.items():
            print(f"    {f'{option_name}={spell(option.default)}':<24}{option.valid}")
        if loaded.engine.other_options:
            print(f"    and {loaded.engine.other_options}")
        print()
    print("FILE.py          your own model; it takes options in the same way")
    print("cmd:PROGRAM      a program that reads the judge's input and prints 0 or 1")
    print("cmd-any:PROGRAM  the same, and may be given instances outside the judge's limits")
    return OK
