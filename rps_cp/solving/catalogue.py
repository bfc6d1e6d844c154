"""Which strategies there are, and what a STRATEGY argument means. Loads no solver library."""

import os
import re
from typing import Literal, NamedTuple

from rps_cp.errors import StrategyError, suggestion

DEFAULT, REFERENCE = "unrolled", "dfs"
SEARCHES = ("dfs", "matching")
PROGRAM, ANY_SIZE_PROGRAM = "cmd", "cmd-any"
PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))


class Strategy(NamedTuple):
    """A strategy as plain data, which can travel to another process or machine."""

    label: str  # as the user wrote it
    kind: Literal["search", "model", "program"]
    target: str  # a search's name, a model's path, or a program's command line
    options: dict[str, str]
    source: str = ""  # a model file's text


def models_folder() -> str:
    """Inside the package once installed; beside it in a checkout."""
    installed = os.path.join(PACKAGE, "models")
    return (
        installed if os.path.isdir(installed) else os.path.join(os.path.dirname(PACKAGE), "models")
    )


def built_in_names() -> list[str]:
    """The searches, and a model for each file in the models folder."""
    files = sorted(os.listdir(models_folder()))
    return [*SEARCHES, *(name[:-3] for name in files if re.fullmatch(r"[^_.].*\.py", name))]


def resolve(label: str) -> Strategy:
    """Understand `NAME[:OPTIONS]`, `FILE.py[:OPTIONS]` or `cmd:COMMAND`."""
    name, _, rest = label.partition(":")
    if name in (PROGRAM, ANY_SIZE_PROGRAM):
        return Strategy(label, "program", rest, {})
    if file := re.fullmatch(r"(.+?\.py)(?::(.*))?", label):
        return Strategy(label, "model", file[1], _options(file[2]), _source(file[1]))
    if name in SEARCHES:
        return Strategy(label, "search", name, _options(rest))
    if name not in (names := built_in_names()):
        hint = f" (to run a program, write cmd:{label})" if os.path.isfile(label) else ""
        raise StrategyError(
            f"no strategy {name!r}{hint or suggestion(name, names)}; "
            f"there are {', '.join(names)}, a model FILE.py, and cmd:PROGRAM"
        )
    path = os.path.join(models_folder(), f"{name}.py")
    return Strategy(label, "model", path, _options(rest), _source(path))


def resolve_all(labels: list[str] | None) -> list[Strategy]:
    """Each of these strategies once; by default, the built-in ones."""
    return list(map(resolve, dict.fromkeys(labels or built_in_names())))


def slow_imports(strategy: Strategy) -> list[str]:
    """What a worker loads ahead, so that no run is billed for it."""
    if strategy.kind == "program":
        return ["rps_cp.engines.program"]
    if strategy.kind == "search":
        lazy = ["rps_cp.search.regions"] if strategy.target == "matching" else []
        return [f"rps_cp.search.{strategy.target}", *lazy]
    found = re.findall(r"^(?:from|import) +([\w.]+)(?: +import +(\w+))?", strategy.source, re.M)
    # In `from a import b`, b may be a module too. If it is not, the worker passes over it.
    return sorted({name for module, b in found for name in (module, f"{module}.{b}".rstrip("."))})


def _options(text: str | None) -> dict[str, str]:
    options = {}
    for setting in filter(None, (text or "").split(",")):
        name, _, value = map(str.strip, setting.partition("="))
        if name in options:
            raise StrategyError(f"option {name} is given twice")
        options[name] = value
    return options


def _source(path: str) -> str:
    from importlib.util import decode_source

    try:
        with open(path, "rb") as file:
            return decode_source(file.read())
    except OSError as error:
        raise StrategyError(f"{path}: cannot read it: {error.strerror}") from None
    except (SyntaxError, UnicodeError):
        raise StrategyError(f"{path}: a model file must be UTF-8 text") from None
