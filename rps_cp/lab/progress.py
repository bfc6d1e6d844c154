"""How a long experiment tells its caller of each step."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

Progress = Callable[[int], AbstractContextManager[Callable[[str], object]]]
"""Takes a number of steps, and gives a function to call after each with a line about it."""


def no_progress(*_: int) -> Any:
    """Show nothing. This stands in for a `Progress`, and for the display of a benchmark."""
    return nullcontext(lambda step: None)
