"""The names under which `stress` reads rounds."""

from rps_cp.formats.rounds import misstatement, read_judge_rounds

__all__ = ["misstatement", "read_judge_rounds"]
