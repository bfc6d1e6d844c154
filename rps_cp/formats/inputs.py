"""The names under which the commands read instances of the match."""

from rps_cp.formats.input_files import NamedTest
from rps_cp.formats.match import MATCH_READER, read_one_instance
from rps_cp.game.instance import Instance
from rps_cp.result import Verdict

__all__ = ["NamedInstance", "read_file", "read_inputs", "read_one_instance"]

NamedInstance = NamedTest[Instance, Verdict]
read_inputs, read_file = MATCH_READER.read_path, MATCH_READER.read_file
