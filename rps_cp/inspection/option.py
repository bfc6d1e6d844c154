"""The option `without`, and which engines take it. Every model loads this, so it is light."""

from rps_cp.engines.base import Engine
from rps_cp.errors import StrategyError
from rps_cp.options.labels import Option

WITHOUT = "without"
NO_GROUP = "-"  # as a control: the run takes all the steps of leaving out, but loses nothing
_OPTION = Option("", help="Leave out these groups, as in A+B. `rps-cp profile` lists them.")
_MODULES_OF_ENGINES = "rps_cp.engines.cpsat", "rps_cp.engines.sat"


class NoGroupsError(StrategyError):
    """The model is on an engine that cannot be looked into."""


def group_options(engine: type[Engine]) -> dict[str, Option]:
    """Return the option `without` for `CpSat`, `Cnf` and their subclasses, and otherwise none."""
    has_groups = any(base.__module__ in _MODULES_OF_ENGINES for base in engine.__mro__)
    return {WITHOUT: _OPTION} if has_groups else {}


def require_groups(engine: type[Engine]) -> None:
    """Refuse an engine whose model cannot be looked into."""
    if not group_options(engine):
        raise NoGroupsError(f"only a CpSat or a Cnf model has groups, and this is on {engine.name}")
