"""The input format of the match: N and K, the matrix, and the two scripts."""

import io
import os

from rps_cp.arguments import require_path, require_text
from rps_cp.files.reading import decode, open_input
from rps_cp.formats.lines import first_line, is_title, value_lines
from rps_cp.formats.match_lines import MatchLines
from rps_cp.game.instance import Instance, require_instance
from rps_cp.messages import spaced


def parse_instance(text: str) -> Instance:
    r"""Read one instance from a string.

    Args:
        text: N and K, the N rows of the matrix, Kyunghee's script and Minho's. Blank lines,
            comments, commas and a short title are allowed.

    Returns:
        The validated `Instance`.

    Raises:
        InputError: The text is not one instance. The message names the line and the cause.

    Example:
        >>> import rps_cp
        >>> text = "2 1\n1 2\n0 1\n" + "2 " * 20 + "\n" + "1 " * 20
        >>> rps_cp.parse_instance(text).matrix
        ((1, 2), (0, 1))
    """
    return read_match_lines(io.StringIO(require_text(text, "the match"), newline=None)).instance()


def read_instance(path: str | os.PathLike[str]) -> Instance:
    """Read one instance from a file, which may be in any usual encoding.

    Args:
        path: The name of the file, or "-" for standard input.

    Returns:
        The validated `Instance`.

    Raises:
        InputError: The file cannot be read, or is not one instance. The message names the file,
            the line and the cause.

    Example:
        >>> import rps_cp
        >>> instance = rps_cp.read_instance("examples/hardest.in")
        >>> instance.hand_count, instance.wins_needed
        (9, 6)
    """
    with open_input(require_path(path, "the file name")) as stream:
        return read_match_lines(decode(stream)).instance()


def format_instance(instance: Instance) -> str:
    """Write an instance as the judge would.

    Args:
        instance: The match.

    Returns:
        Its text, with a line for N and K, one for each row of the matrix, and one for each script.

    Raises:
        InputError: The argument is not an `Instance`.

    Example:
        >>> import rps_cp
        >>> instance = rps_cp.Instance([[1, 2], [0, 1]], 1, [2] * 20, [1] * 20)
        >>> rps_cp.format_instance(instance).splitlines()[:3]
        ['2 1', '1 2', '0 1']
    """
    require_instance(instance)
    header = instance.hand_count, instance.wins_needed
    rows = [header, *instance.matrix, instance.kyunghee, instance.minho]
    return "".join(f"{spaced(row)}\n" for row in rows)


def read_match_lines(text: io.TextIOBase) -> MatchLines:
    """Collect all the numbers of a text that should hold one match and nothing else."""
    remaining = value_lines(text)
    match = MatchLines(first_line(remaining, lambda values: not is_title(values)))
    for line in remaining:
        if not match.is_full and match.ends_before(line):
            break
        match.add(line)
    return match
