"""`python -m rps_cp` is `rps-cp`."""

import os
import sys

# `-m` puts the current folder first, where a user's `random.py` would hide Python's own.
if not sys.flags.safe_path and not os.path.isdir("rps_cp"):
    del sys.path[0]

from rps_cp.cli import run

run()
