"""The types of argument that several commands take, and what the shells of Windows leave undone."""

from argparse import ArgumentTypeError
from contextlib import suppress

STRATEGY_HELP = "a name, a model, a source file or cmd:PROGRAM; options follow as in flow:lp=1"
FORCE_HELP = "let an output replace any file, not only an unchanged earlier one"


def positive_number(text: str) -> float:
    """Parse a limit."""
    with suppress(ValueError):
        if 0 < float(text) < float("inf"):
            return float(text)
    raise ArgumentTypeError(f"expected a number above 0, not {text!r}")


def positive_int(text: str) -> int:
    """Parse a count."""
    if not text.strip().isdecimal() or not int(text):
        raise ArgumentTypeError(f"expected a whole number above 0, not {text!r}")
    return int(text)


def expand_wildcards(arguments: list[str]) -> list[str]:
    """Replace each word that has a * or a ? by the files that it matches, if there are any."""
    from glob import glob

    def matches(word: str) -> list[str]:
        return sorted(glob(word.replace("[", "[[]"))) if "*" in word or "?" in word else []

    return [name for word in arguments for name in matches(word) or [word]]
