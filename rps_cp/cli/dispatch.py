"""Find the command that the arguments name, and run it."""

from importlib import import_module

from rps_cp import __version__
from rps_cp.cli.exit_status import BAD_INPUT, LIMIT, print_error
from rps_cp.cli.parsing import Parser
from rps_cp.errors import InputError
from rps_cp.messages import suggestion
from rps_cp.process.failures import is_out_of_memory

COMMANDS = {
    "rounds": "answer plain rock-paper-scissors rounds",
    "solve": "can Jiwoo win the match? print 1 or 0",
    "verify": "check a certificate or a reason for a 0",
    "replay": "show a play game by game",
    "stress": "find an input on which a program or a model is wrong",
    "strategies": "list the strategies and their options",
    "compare": "run several strategies on one instance",
    "gen": "write instances of a built-in family, or of your own",
    "bench": "run strategies on many instances, into a results file",
    "report": "rank and plot the results of bench",
    "export": "write a model for an outside solver",
}
_EPILOGUE = """
examples:
  echo Rock Paper | rps-cp rounds
  rps-cp solve examples/must-lose-a-game.in --explain
  rps-cp compare examples/hardest.in
  rps-cp solve --help

exit status: 0 answered, 1 a disagreement or a finding of stress, 2 bad input or usage,
3 a limit was reached, 4 a strategy failed"""


def main(argv: list[str]) -> int:
    """Run one command, and return its exit status."""
    try:
        if not argv or argv[0] not in COMMANDS:
            _show_overview_or_refuse(argv)
        command = import_module(f"rps_cp.cli.commands.{argv[0]}")
        parser = Parser(f"rps-cp {argv[0]}", command.__doc__, f"examples:{command.EXAMPLES}")
        command.add_arguments(parser)
        if not any(word.startswith(("-h", "--h")) for word in argv):
            parser.usage = parser.prog  # or argparse would lay out the whole usage on every run
        return int(command.main(parser.parse_intermixed_args(argv[1:])))
    except InputError as error:
        return print_error(error, BAD_INPUT)
    except Exception as error:
        if not is_out_of_memory(error):
            raise
    # Only outside the `except` block is the memory that the command held free again.
    return print_error("out of memory", LIMIT)


def _show_overview_or_refuse(argv: list[str]) -> None:
    """Show the help or the version and exit, or refuse an unknown command."""
    listing = "".join(f"  {name:<12}{summary}\n" for name, summary in COMMANDS.items())
    parser = Parser(
        prog="rps-cp",
        usage="rps-cp COMMAND [ARGUMENTS]",
        description="Two rock-paper-scissors contest problems, solved by constraint programming."
        f"\n\ncommands:\n{listing}",
        epilog=_EPILOGUE,
    )
    parser.add_argument("--version", action="version", version=f"rps-cp {__version__}")
    parser.parse_known_args(argv)
    wrong = f"no command {argv[0]!r}{suggestion(argv[0], list(COMMANDS))}" if argv else "no command"
    raise InputError(f"{wrong}; the commands are {', '.join(COMMANDS)}")
