"""The command line: it parses arguments, calls the library, and prints.

`program.py` finds the command, and is the place to start. Each command is one file in `commands/`.
The other files are what the commands share.
"""

from rps_cp.cli.program import COMMANDS, main, run

__all__ = ["COMMANDS", "main", "run"]
