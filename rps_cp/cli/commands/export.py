"""Write a model for an outside solver, in the format that the ending of OUT calls for:
.cnf for a SAT model, .pb.txt for a CP-SAT model, .opb, .mps or .lp for linear,
and .dzn, the data of a MiniZinc model.

With several files or a folder, OUT is a folder, which gets a file for each instance."""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from contextlib import redirect_stdout

from rps_cp import __version__
from rps_cp.cli.parsing import FORCE_HELP, STRATEGY_HELP
from rps_cp.cli.remarks import FAILURE, LIMIT, OK, BadInputs, most_severe, print_error
from rps_cp.errors import InputError, RunFailedError, StrategyError, TooLargeError
from rps_cp.files.exports import ExportFolder, ending_of_format, names_a_folder
from rps_cp.files.folders import InputFile, expand_folders
from rps_cp.files.writing import Output
from rps_cp.formats.match import MATCH_READER, read_one_instance
from rps_cp.game.instance import Instance
from rps_cp.messages import printable
from rps_cp.process.failures import is_out_of_memory
from rps_cp.strategies.base import Export, Strategy
from rps_cp.strategies.catalogue import DEFAULT, find_strategy, models_folder
from rps_cp.strategies.user_code import describe_error

EXAMPLES = """
  rps-cp export examples/hardest.in -s cnf -o hardest.cnf
  rps-cp export examples/hardest.in -s flow -o hardest.pb.txt
  rps-cp export examples/hardest.in -s linear -o hardest.mps
  rps-cp export examples/hardest.in -s unrolled -o hardest.dzn
  rps-cp export sweep -s places -o formulas
  rps-cp export a.in b.in -s linear --format mps -o programs"""


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="instances, or a folder; - is standard input")
    add("-s", "--strategy", default=DEFAULT, help=STRATEGY_HELP)
    add("-o", "--output", required=True, metavar="OUT", help="- is standard output")
    add("--format", metavar="ENDING", help="of the files in a folder (default: the model's usual)")
    add("--force", action="store_true", help=FORCE_HELP)


def main(args: Namespace) -> int:
    file, *others = args.files
    if others or (file != "-" and os.path.isdir(file)) or names_a_folder(args.output):
        return _write_folder(args.files, args.strategy, args.output, args.format, args.force)
    if args.format is not None:
        raise InputError("--format is for a folder; for one file, the ending of OUT chooses it")
    return _write_one_file(file, args.strategy, args.output, args.force)


def _write_one_file(file: str, label: str, output: str, force: bool) -> int:
    instance = read_one_instance(file, print_error, if_several="write -o DIR/, with the slash")
    strategy = _strategy_for(label, output)
    if output != "-":
        Output(output, force).check()
    text = _export(strategy, instance, output, f"{file} -s {label}").text
    if output == "-":
        sys.stdout.write(text)
    else:
        Output(output, force).write(text)
    return OK


def _write_folder(
    paths: Sequence[str], label: str, output: str, format_name: str | None, force: bool
) -> int:
    """Export all that can be. Each instance that cannot gets a line, and sets the exit status."""
    wanted = "" if format_name is None else ending_of_format(format_name)
    folder, strategy = ExportFolder(output, paths, force), _strategy_for(label, wanted)
    statuses, bad_inputs = [], BadInputs()
    for file, name, instance in _read_all(paths, bad_inputs):
        try:
            ending, text = _export(strategy, instance, wanted, printable(f"{name} -s {label}"))
            if wanted not in ("", ending):
                raise StrategyError(
                    f"{label} has no format {format_name}; its usual one is {ending}"
                )
            print(printable(folder.write(file, name, ending, text)))
        except StrategyError:  # every other instance would meet it too
            raise
        except InputError as error:
            bad_inputs.report(error)
        except TooLargeError as error:
            statuses.append(print_error(f"{name}: {label}: too large: {error}", LIMIT))
        except RunFailedError as error:
            statuses.append(print_error(f"{name}: {error}", FAILURE))
    return most_severe([*statuses, bad_inputs.status])


def _read_all(paths: Sequence[str], bad_inputs: BadInputs) -> Iterator[tuple[str, str, Instance]]:
    """Yield each instance with its file and its name. Bad input is reported, and passed over."""
    files: dict[str, str] = {}  # by their full paths, so that one that is named twice counts once
    for path in paths:
        try:
            for found in expand_folders([path], on_bad_file=bad_inputs.report):
                files.setdefault(os.path.abspath(found.path), found.path)
        except InputError as error:
            bad_inputs.report(error)
    for file in files.values():
        try:
            instances = MATCH_READER.read_file(InputFile(file), warn=print_error)
        except InputError as error:
            bad_inputs.report(error)
        else:
            yield from ((file, name, instance) for name, instance, _ in instances)


def _strategy_for(label: str, file_name: str) -> Strategy:
    if label == DEFAULT and file_name.lower().endswith(".dzn"):
        return find_strategy(os.path.join(models_folder(), "unrolled.mzn"))
    return find_strategy(label)


def _export(strategy: Strategy, instance: Instance, file_name: str, arguments: str) -> Export:
    """Build the model. A failure of its own code becomes a RunFailedError that names the line."""
    comment = " ".join(f"rps-cp {__version__}: export {arguments}".split())
    try:
        with redirect_stdout(sys.stderr):  # a model's prints are not part of it
            return strategy.export(instance, file_name, comment)
    except (Exception, SystemExit) as error:
        if isinstance(error, InputError | TooLargeError) or is_out_of_memory(error):
            raise
        raise RunFailedError(describe_error(error, strategy.path)) from None
