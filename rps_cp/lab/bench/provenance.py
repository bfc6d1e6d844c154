"""What a result depends on besides the instance: options, code, libraries and the machine."""

import os
import platform
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any

import psutil

from rps_cp import __version__
from rps_cp.engines.program import find_program
from rps_cp.errors import StrategyError
from rps_cp.process.runner import Runner
from rps_cp.process.tree import MEGABYTE
from rps_cp.solving.catalogue import PACKAGE, Strategy, slow_imports
from rps_cp.solving.loading import load

_LIBRARIES = ("ortools", "python-constraint2", "python-sat", "numpy")
_SOLVING_CODE = ("game", "lattice", "search", "engines", "solving")
_LOAD_SECONDS = 60


def provenance(strategy: Strategy, runner: Runner) -> dict[str, Any]:
    """A strategy's keys in a record. Raises StrategyError if it cannot run here."""
    if strategy.kind == "program":
        program, *arguments = find_program(strategy.target)
        # `python -m sol` and `java Main` name their code without its ending.
        named = (argument + ending for argument in arguments for ending in ("", ".py", ".class"))
        files = [Path(program), *map(Path, filter(os.path.isfile, named))]
        options, model_hash = {}, None
    else:
        files = [
            file for part in _SOLVING_CODE for file in sorted(Path(PACKAGE, part).glob("*.py"))
        ]
        options = _all_options(strategy, runner)
        model_hash = sha256(strategy.source.encode()).hexdigest() if strategy.source else None
    code = sha256(strategy.source.encode())
    for file in files:
        code.update(file.read_bytes())
    versions = {"rps-cp": __version__, "python": platform.python_version()}
    return {
        "strategy": strategy.label,
        "options": options,
        "model_hash": model_hash,
        "code_hash": code.hexdigest(),
        "versions": versions | {library: version(library) for library in _LIBRARIES},
        "machine": _machine(),
    }


def _all_options(strategy: Strategy, runner: Runner) -> Any:
    """Loaded in a worker, where a model file cannot harm the campaign."""
    answer, *_ = runner.run(_options_job, strategy, slow_imports(strategy), _LOAD_SECONDS)
    if isinstance(answer, dict):
        return answer
    raise StrategyError(answer if isinstance(answer, str) else f"{strategy.label} fails to load")


def _options_job(strategy: list[Any]) -> Iterator[Any]:
    try:
        loaded = load(Strategy(*strategy))
        yield loaded.own_values | loaded.engine_values
    except StrategyError as error:
        yield str(error)


def _machine() -> dict[str, Any]:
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
