"""`python -m rps_cp` is `rps-cp`."""

from rps_cp.cli import run

run()
