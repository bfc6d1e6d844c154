"""What a result depends on besides the instance: options, code, libraries and the machine."""

import os
import platform
import sys
from contextlib import suppress
from functools import cache, partial
from importlib.metadata import packages_distributions, version
from time import time
from typing import NamedTuple

import psutil

from rps_cp import __version__
from rps_cp.errors import MissingSolverError
from rps_cp.lab.bench.used_files import CHANGED, file_hash, hash_as_read
from rps_cp.lab.results.records import Provenance, text_hash
from rps_cp.options.labels import Value
from rps_cp.process.listener.sitecustomize import LOG, files_read
from rps_cp.process.pool import WorkerPool
from rps_cp.process.tree import MEGABYTE
from rps_cp.strategies.base import Description, Strategy
from rps_cp.strategies.catalogue import is_built_in
from rps_cp.strategies.model import Model
from rps_cp.strategies.run import load_in_worker

_LIBRARIES = ("ortools", "python-constraint2", "python-sat", "numpy")
_libraries_by_package = cache(packages_distributions)


class Loaded(NamedTuple):
    """A strategy on this machine, and the hash of each file that its `code_hash` covers."""

    strategy: Strategy
    provenance: Provenance
    files: dict[str, str]

    def changed_file(self) -> str | None:
        """Return one of the files that has been edited since, if there is one."""
        return next((p for p, then in self.files.items() if file_hash(p) != then), None)


def load(strategy: Strategy, pool: WorkerPool) -> Loaded:
    """Find the provenance of runs on this machine. Raise a StrategyError if there can be none."""
    started, describe = time(), partial(_describe, strategy, os.getcwd())
    description, paths, packages = load_in_worker(strategy, pool, describe)
    if description.missing:
        raise MissingSolverError(f"{strategy.label}: {description.missing}")
    hashes = {path: hash_as_read(path, started) for path in sorted(paths, key=os.path.basename)}
    # A file that loading has changed, as it may a log, is no part of the code.
    files = {path: content for path, content in hashes.items() if content != CHANGED}
    # Paths are left out, so that a folder may move.
    code = [strategy.code_hash(), *files.values()]
    if isinstance(strategy, Model) and not is_built_in(strategy):  # or `versions` has them
        libraries = {name for each in packages for name in _libraries_by_package().get(each, ())}
        code += [f"{name} {version(name)}" for name in sorted(libraries)]
    versions = {"rps-cp": __version__, "python": platform.python_version()}
    provenance = Provenance(
        is_built_in=is_built_in(strategy),
        is_program=strategy.is_program,
        options=description.options,
        model_hash=text_hash(strategy.definition) if strategy.definition else None,
        code_hash=text_hash(" ".join(code)),
        solver_version=description.version,
        versions=versions | {library: version(library) for library in _LIBRARIES},
        files={},
        made_at=None,
        machine=_hardware(),
    )
    return Loaded(strategy, provenance, files)


def _describe(strategy: Strategy, home: str) -> tuple[Description, list[str], set[str]]:
    """In a worker, describe a strategy, and give the files and the packages that this has taken."""
    description = strategy.describe()
    unseen = [] if description.missing else strategy.used_files()
    paths = [*unseen, *files_read(os.environ[LOG], home)]
    return description, paths, {name.partition(".")[0] for name in sys.modules}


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
