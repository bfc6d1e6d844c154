"""Two rock-paper-scissors contest problems, solved by constraint programming.

The names in `__all__` are the public API, and each has its own help. Most work begins like this:

    >>> import rps_cp
    >>> instance = rps_cp.read_instance("examples/must-lose-a-game.in")
    >>> rps_cp.solve(instance).verdict is rps_cp.Verdict.YES
    True

To read the source, start with `answering/steps.py`; docs/internals.md is the guide.
"""

__version__ = "0.4.0"

# Each name is imported on first use, so that start-up stays short.
_NAMES_BY_MODULE = {
    "rps_cp.answering.api": ["all_plays", "cross_check", "find_reason", "shortest_play", "solve"],
    "rps_cp.answering.cross_check": ["CrossCheck"],
    "rps_cp.answering.shortest": ["ShortestPlay"],
    "rps_cp.errors": ["Error", "InputError", "MissingSolverError"],
    "rps_cp.formats.match": ["format_instance", "parse_instance", "read_instance"],
    "rps_cp.answering.rounds": ["answer_rounds", "round_winner"],
    "rps_cp.game.instance": ["Instance"],
    "rps_cp.game.referee": ["replay"],
    "rps_cp.game.replay_table": ["Replay"],
    "rps_cp.lab.api": ["benchmark", "read_results", "tune"],
    "rps_cp.lab.drawing": ["draw"],
    "rps_cp.lab.families.catalogue": ["generate"],
    "rps_cp.lab.profile": ["profile"],
    "rps_cp.proofs.api": ["Verification", "check_reason", "verify"],
    "rps_cp.result": ["Cause", "Result", "Verdict"],
    "rps_cp.stress.api": ["stress_test"],
}

TYPE_CHECKING = False  # type checkers take this for the one in `typing`, which is slow to import
if TYPE_CHECKING:
    from rps_cp.answering.api import all_plays, cross_check, find_reason, shortest_play, solve
    from rps_cp.answering.cross_check import CrossCheck
    from rps_cp.answering.rounds import answer_rounds, round_winner
    from rps_cp.answering.shortest import ShortestPlay
    from rps_cp.errors import Error, InputError, MissingSolverError
    from rps_cp.formats.match import format_instance, parse_instance, read_instance
    from rps_cp.game.instance import Instance
    from rps_cp.game.referee import replay
    from rps_cp.game.replay_table import Replay
    from rps_cp.lab.api import benchmark, read_results, tune
    from rps_cp.lab.drawing import draw
    from rps_cp.lab.families.catalogue import generate
    from rps_cp.lab.profile import profile
    from rps_cp.proofs.api import Verification, check_reason, verify
    from rps_cp.result import Cause, Result, Verdict
    from rps_cp.stress.api import stress_test
else:

    def __getattr__(name: str) -> object:
        from importlib import import_module

        for module, names in _NAMES_BY_MODULE.items():
            if name in names:
                return getattr(import_module(module), name)
        raise AttributeError(f"module 'rps_cp' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]


__all__ = [
    "Cause",
    "CrossCheck",
    "Error",
    "InputError",
    "Instance",
    "MissingSolverError",
    "Replay",
    "Result",
    "ShortestPlay",
    "Verdict",
    "Verification",
    "all_plays",
    "answer_rounds",
    "benchmark",
    "check_reason",
    "cross_check",
    "draw",
    "find_reason",
    "format_instance",
    "generate",
    "parse_instance",
    "profile",
    "read_instance",
    "read_results",
    "replay",
    "round_winner",
    "shortest_play",
    "solve",
    "stress_test",
    "tune",
    "verify",
]
