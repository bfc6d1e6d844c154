"""Benchmarks: run strategies on instances under limits, into a results file that can be resumed.

`loop.py` plans the runs that the file still lacks, and is the place to start. It gets its instances
from `instances.py`, and its strategies from `strategies.py`. `machine.py` carries out the runs on
this machine, and `cluster.py` on a Dask cluster. `provenance.py` records what a run depends on,
with `used_files.py` for a strategy's helpers, and `fingerprint.py` for a function. `give_up.py`
decides which runs `--give-up` skips, and `checks.py` which answers `auto` checks.
"""
