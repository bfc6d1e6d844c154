"""An instance as data for models/unrolled.mzn."""

from collections.abc import Sequence

from rps_cp.game.instance import Instance


def format_dzn(instance: Instance, comment: str) -> str:
    """The matrix, and as much of each script as a match can use."""
    length = 2 * instance.wins_needed - 1
    return (
        f"% {comment}\n"
        f"N = {instance.hand_count};\n"
        f"K = {instance.wins_needed};\n"
        f"outcome = {_table(instance.matrix)};\n"
        f"script = {_table([instance.kyunghee[:length], instance.minho[:length]])};\n"
    )


def _table(rows: Sequence[Sequence[int]]) -> str:
    return "[|\n  " + " |\n  ".join(", ".join(map(str, row)) for row in rows) + " |]"
