"""What a result depends on besides the instance: options, code, libraries and the machine."""

import os
import platform
from contextlib import suppress
from functools import partial
from importlib.metadata import version

import psutil

from rps_cp import __version__
from rps_cp.errors import MissingSolverError
from rps_cp.lab.bench.fingerprint import describe_with_used_files
from rps_cp.lab.results.records import Provenance, text_hash
from rps_cp.options.labels import Value
from rps_cp.process.pool import WorkerPool
from rps_cp.process.tree import MEGABYTE
from rps_cp.strategies.base import Strategy
from rps_cp.strategies.run import load_in_worker

_LIBRARIES = ("ortools", "python-constraint2", "python-sat", "numpy")


def provenance(strategy: Strategy, pool: WorkerPool) -> Provenance:
    """Return the provenance of runs on this machine. Raise a StrategyError if there can be none."""
    describe = partial(describe_with_used_files, strategy)
    description, used_files = load_in_worker(strategy, pool, describe)
    if description.missing:
        raise MissingSolverError(f"{strategy.label}: {description.missing}")
    code_hash = strategy.code_hash()
    versions = {"rps-cp": __version__, "python": platform.python_version()}
    return Provenance(
        options=description.options,
        model_hash=text_hash(strategy.definition) if strategy.definition else None,
        code_hash=text_hash(code_hash + used_files) if used_files else code_hash,
        solver_version=description.version,
        versions=versions | {library: version(library) for library in _LIBRARIES},
        machine=_hardware(),
    )


def _hardware() -> dict[str, Value | None]:
    processor = platform.processor() or platform.machine()
    with suppress(OSError, StopIteration), open("/proc/cpuinfo") as facts:
        processor = next(f for f in facts if f.startswith("model name")).partition(":")[2].strip()
    return {
        "host": platform.node(),
        "system": f"{platform.system()} {platform.machine()}",
        "processor": processor,
        "cores": os.cpu_count(),
        "memory_gb": round(psutil.virtual_memory().total / MEGABYTE / 1024),
    }
