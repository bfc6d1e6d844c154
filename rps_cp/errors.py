"""The errors that the library raises on purpose. Each of them is an `Error`."""


class Error(Exception):
    """The root of all errors that rps-cp raises on purpose."""


class InputError(Error, ValueError):
    """An input or an argument is bad. The message is one line that names the cause."""


class StrategyError(InputError):
    """A strategy cannot be found, loaded or configured as asked."""


class MissingSolverError(StrategyError):
    """The solver of a strategy is not installed. The message says how to get it."""


class TimeLimitError(Error, TimeoutError):
    """The time ran out in a function that has no unknown verdict to return."""


class RunFailedError(Error, RuntimeError):
    """A strategy or a check failed in a function that has no unknown verdict to return."""


class VerdictIsNotBoolError(Error, TypeError):
    """A `Verdict` was used as true or false, which would hide that it may be unknown."""


class WorkerError(Error, ChildProcessError):
    """A function that was called in a worker process did not return."""


class StoppedError(Error):
    """An engine ends its run without an answer. The arguments are a `Cause` and one line."""


class TooLargeError(Error):
    """A strategy or the checker declines an instance that would not fit in memory."""
