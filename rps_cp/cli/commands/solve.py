"""Can Jiwoo take the match without repeating a hand? Print 1 or 0.

Without -s, within the judge's N and K, CP-SAT solves the unrolled model and dfs confirms the
answer. Above them, auto runs."""

import signal
import sys
from argparse import ArgumentParser, Namespace
from contextlib import ExitStack, nullcontext, redirect_stdout
from typing import TYPE_CHECKING

from rps_cp.answering.steps import Request, answer_instance, require_seed
from rps_cp.cli.answer_printer import AnswerPrinter
from rps_cp.cli.parsing import FORCE_HELP, STRATEGY_HELP, positive_number
from rps_cp.cli.remarks import (
    BAD_INPUT,
    OK,
    BadInputs,
    counting_seconds,
    files_or_standard_input,
    most_severe,
    print_error,
)
from rps_cp.errors import InputError
from rps_cp.events import Settings
from rps_cp.files.writing import Output
from rps_cp.formats.match import MATCH_READER
from rps_cp.game.instance import Instance
from rps_cp.game.judge import has_judge_size
from rps_cp.result import Cause, Verdict
from rps_cp.strategies.catalogue import find_strategy

if TYPE_CHECKING:
    from rps_cp.process.pool import WorkerPool

EXAMPLES = """
  rps-cp solve examples/hardest.in
  rps-cp solve examples/hardest.in --explain
  rps-cp solve examples/must-lose-a-game.in -s flow --all
  rps-cp solve examples/four-hands.in --shortest
  rps-cp solve examples/hardest.in --proof no.json
  rps-cp solve examples/hardest.in -s places --proof hardest.drat"""
_DRAT_ADVICE = (
    "no certificate was found in time; -s places can write a DRAT proof instead, "
    "as in -s places --proof no.drat"
)


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="*", metavar="FILE", help="instances, or a folder; default: standard input")
    add("-s", "--strategy", help=STRATEGY_HELP)
    add("--check", action="store_true", help="have something independent confirm the answer")
    add("--explain", action="store_true", help="replay a 1, or give the reason for a 0")
    add("--json", action="store_true", help="print one JSON object a line")
    add("--all", action="store_true", help="print every winning play, one a line")
    add("--shortest", action="store_true", help="also print a winning play with the fewest games")
    add("--proof", metavar="OUT", help="write a certificate of a 0 (with -s places: a DRAT proof)")
    add("--force", action="store_true", help=FORCE_HELP)
    add("--log", action="store_true", help="show the engine's log on standard error")
    add("--time-limit", type=positive_number, metavar="S", help="seconds for each instance")
    add("--seed", type=int, default=0, metavar="N", help="repeat bench's run with this seed")
    add("--strict", action="store_true", help="accept only what the judge could give")


def main(args: Namespace) -> int:
    if not args.shortest:
        _let_ctrl_c_kill()
    request = _request(args)
    proof = None if args.proof is None else _proof_output(args.proof, request, args.force)
    paths = files_or_standard_input(args.files)
    statuses, bad_inputs, stdout, pool = [], BadInputs(), sys.stdout, None
    with ExitStack() as cleanup:
        cleanup.enter_context(redirect_stdout(sys.stderr))  # what a model prints is no answer
        for path in paths:
            try:
                inputs = MATCH_READER.read_path(path, args.strict, print_error, bad_inputs.report)
            except InputError as error:
                bad_inputs.report(error)
                _point_to_stress_if_source(path)
                continue
            if proof and len(paths) * len(inputs) > 1:
                raise InputError("--proof writes one file, so give one FILE with one instance")
            for named in inputs:
                if not pool and _needs_pool(named.instance, request):
                    from rps_cp.process.pool import WorkerPool

                    pool = cleanup.enter_context(WorkerPool())
                show_name = [named.name] != paths
                printer = AnswerPrinter(stdout, named, show_name, args.json, args.all)
                statuses.append(_solve(named.instance, request, pool, printer, proof))
    return most_severe([*statuses, bad_inputs.status])


def _request(args: Namespace) -> Request:
    strategy = None if args.strategy is None else find_strategy(args.strategy)
    if args.all and args.explain:
        raise InputError("--all and --explain do not go together; `rps-cp replay` shows any play")
    if args.all and args.shortest:
        raise InputError("--all and --shortest do not go together")
    settings = Settings(
        args.time_limit,
        all_plays=args.all,
        log=args.log,
        seed=require_seed(args.seed),
        proof=args.proof is not None,
        shortest=args.shortest,
    )
    return Request(strategy, settings, args.check, args.explain)


def _point_to_stress_if_source(path: str) -> None:
    from shlex import quote

    from rps_cp.strategies.programs.languages import language_of

    if language_of(path):
        print_error(f"to test a solution, use `rps-cp stress {quote(path)}`")


def _proof_output(path: str, request: Request, force: bool) -> Output:
    """Return where the proof goes, or refuse that name. Only a search writes a certificate."""
    if (model := _chosen_model(request)) and path.lower().endswith(".json"):
        raise InputError(
            f"{path}: a .json file is for a certificate, which {model} does not "
            "write; use -s matching for that, or a name such as no.drat for a DRAT proof"
        )
    output = Output(path, force)
    output.check()
    return output


def _chosen_model(request: Request) -> str | None:
    """Return the label of the strategy that the user chose, unless that is a search."""
    return request.strategy.label if request.strategy and request.strategy.path else None


def _solve(
    instance: Instance,
    request: Request,
    pool: "WorkerPool | None",
    printer: AnswerPrinter,
    proof: Output | None,
) -> int:
    """Answer one instance, print the answer, and return the exit status."""
    try:
        with nullcontext() if request.settings.log else counting_seconds("solving"):
            answer = answer_instance(instance, request, pool, printer.print_progress)
    except KeyboardInterrupt:
        if printer.so_far:  # what is known is still printed on Ctrl-C
            printer.print_answer(printer.so_far)
        raise
    status = OK
    if proof and answer.result.proof is not None and not answer.fault:
        try:
            proof.write(answer.result.proof)
        except InputError as error:
            status = print_error(error, BAD_INPUT)
    printer.print_answer(answer)
    if proof and answer.result.verdict is Verdict.YES:
        print_error(f"the answer is 1, so there is no proof to write to {proof.path}")
    status = most_severe([status, printer.print_remark(answer)])
    if proof and not _chosen_model(request) and answer.result.cause is Cause.TIME:
        print_error(_DRAT_ADVICE)
    return status


def _needs_pool(instance: Instance, request: Request) -> bool:
    """Return whether to solve in a worker. One pool then serves all the instances.

    A time limit needs one. Some solvers let no other code of their process run, so --shortest
    needs one to hear Ctrl-C, and so does the status line on a terminal if a model may take long.
    """
    settings, is_model = request.settings, bool(_chosen_model(request))
    may_block_status_line = is_model and not has_judge_size(instance) and sys.stderr.isatty()
    return bool(settings.time_limit) or settings.shortest or may_block_status_line


def _let_ctrl_c_kill() -> None:
    """A compiled search may never let Python raise KeyboardInterrupt, so let the signal kill us.

    Workers then see their input close, and kill their jobs.
    """
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
