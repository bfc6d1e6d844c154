"""The fingerprint of a function, by which a benchmark notices that it has changed.

A run gets a function as a pickle, so the fingerprint is a hash of that. It leaves out what differs
between two processes or after a comment is added: line numbers, the order of sets, and the tags
that cloudpickle gives to classes. Any other difference counts as a change. What the pickle has only
by its name comes from a module, which is a helper like any other file.
"""

import re
from collections.abc import Callable
from hashlib import sha256
from io import BytesIO
from types import CodeType, FunctionType, ModuleType
from typing import Any

from rps_cp.strategies.function_model import CodePickler, refusing_unpicklable

_TAG_OF_A_CLASS = re.compile("[0-9a-f]{32}")


def fingerprint(label: str, function: Callable[..., object]) -> tuple[str, list[str]]:
    """Return the function's fingerprint, and the names of the modules that it refers to."""
    modules = set[str]()
    with refusing_unpicklable(label):
        return _Hasher(modules).hash(function), sorted(modules - {"__main__"})


class _Hasher(CodePickler):
    """Pickles one value, in a form that is only good for hashing."""

    def __init__(self, modules: set[str]) -> None:
        self._pickled, self._texts, self._modules = BytesIO(), sha256(), modules
        self._previous: object = None
        super().__init__(self._pickled)

    def hash(self, value: object) -> str:
        self.dump(value)
        return sha256(self._pickled.getvalue() + self._texts.digest()).hexdigest()

    def persistent_id(self, value: Any) -> Any:
        """Return what stands for this value in the pickle, or None if it stands for itself."""
        previous, self._previous = self._previous, value
        # Since Python 3.13 a class has its line among its attributes. A value follows its key.
        if type(previous) is str and previous == "__firstlineno__" and type(value) is int:
            return 0
        if type(value) in (str, bytes):  # a pickle would show which equal texts are one object
            self._texts.update(ascii(value).encode())
            return 0
        if type(value) in (set, frozenset):
            return [type(value), *sorted(_Hasher(self._modules).hash(each) for each in value)]
        if isinstance(value, CodeType):
            signature = value.co_argcount, value.co_kwonlyargcount, value.co_flags
            body = value.co_code, value.co_exceptiontable, value.co_consts
            return [signature, body, value.co_names, value.co_varnames, value.co_freevars]
        if isinstance(value, ModuleType):
            self._modules.add(value.__name__)
        elif isinstance(value, type | FunctionType) and value.__module__:
            self._modules.add(value.__module__)
        return None

    def reducer_override(self, value: Any) -> Any:
        reduced = super().reducer_override(value)
        if not isinstance(value, type) or reduced is NotImplemented:
            return reduced
        make, arguments, *rest = reduced
        kept = (a for a in arguments if not (isinstance(a, str) and _TAG_OF_A_CLASS.fullmatch(a)))
        return make, tuple(kept), *rest
