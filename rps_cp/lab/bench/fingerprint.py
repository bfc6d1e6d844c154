"""The fingerprint of a user's code, by which a benchmark notices that it has changed.

A model file is known by its text, and by a fingerprint of the files that it imports or includes.

A function from a notebook has no text. Its fingerprint is a hash of its bytecode and of all that it
refers to: its defaults, its closure and its global names, and so on through the user's helper
functions, classes and modules. Line numbers, addresses and the order of sets are left out, so the
same function has the same fingerprint in a new process. Code from an installed library only counts
by its name.
"""

import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from hashlib import sha256
from types import CellType, CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any

from rps_cp.lab.bench.includes import included_files
from rps_cp.lab.bench.own_modules import OwnModules, instructions_in
from rps_cp.strategies.base import Description, Strategy
from rps_cp.strategies.function_model import FunctionModel
from rps_cp.strategies.model import MiniZincModel, Model
from rps_cp.strategies.user_code import USER_MODULE

_PLAIN_TYPES = (type(None), type(...), bool, int, float, complex, str, bytes)
_LOADS_OF_A_GLOBAL = ("LOAD_GLOBAL", "LOAD_NAME")
# Python keeps these entries of a class for itself, and adds some of them only on first use.
_CLASS_BOOKKEEPING = {
    "__annotations__",
    "__annotations_cache__",
    "__dict__",
    "__doc__",
    "__firstlineno__",
    "__slotnames__",
    "__weakref__",
    "_abc_impl",
}


def fingerprint(function: Callable[..., object]) -> tuple[str, list[str]]:
    """Return the function's fingerprint, and the names of the library modules that it uses."""
    modules = OwnModules()
    hasher = _Hasher({}, modules)
    of_function = hasher.hash(function)  # this also fills `modules`
    return hasher.hash((of_function, modules.contents())), sorted(modules.libraries)


def describe_with_used_files(strategy: Strategy) -> tuple[Description, str]:
    """Describe a strategy, and give the fingerprint of the user's files that its model file uses.

    The fingerprint is "" if there are none. Both are one job for a worker, because a model may
    extend the import path as it loads, or import a module whose name it computes.
    """
    loaded_before = {*sys.modules, USER_MODULE}
    description, modules = strategy.describe(), OwnModules()
    files = []
    if isinstance(strategy, MiniZincModel):
        files = included_files(strategy.path, strategy.source)
    elif isinstance(strategy, Model) and not isinstance(strategy, FunctionModel):
        for name in sys.modules.keys() - loaded_before:
            modules.add_loaded(getattr(sys.modules[name], "__dict__", {}))
        modules.add_imports(strategy.source)
        files = modules.contents()
    return description, _Hasher({}, modules).hash(files) if files else ""


class _Hasher:
    """Hashes a value by the hashes of its parts.

    Attributes:
        seen: For the id of each object met so far, its number in the order of meeting, and the
            object itself, which is kept so that no other one gets its id.
        modules: The modules met so far.
    """

    def __init__(self, seen: dict[int, tuple[int, object]], modules: OwnModules) -> None:
        self.seen, self.modules = seen, modules

    def hash(self, value: Any) -> str:
        if type(value) in _PLAIN_TYPES:
            text = repr(value)
        elif id(value) in self.seen:  # this also ends the walk through a recursive function
            text = f"object {self.seen[id(value)][0]}"
        else:
            # The compiler decides whether equal constants are one object, so that must not count.
            if not isinstance(value, tuple | frozenset | CodeType):
                self.seen[id(value)] = len(self.seen), value
            text = " ".join([type(value).__name__, *map(self.hash, self._parts(value))])
        return sha256(text.encode()).hexdigest()

    def _parts(self, value: Any) -> list[Any]:
        """Return the values that make this one what it is."""
        if type(value) in (tuple, list):
            return list(value)
        if type(value) in (dict, MappingProxyType):
            return list(value.items())
        if isinstance(value, set | frozenset):
            # Each member is hashed as if it came first, as their order differs between processes.
            return sorted(_Hasher(dict(self.seen), self.modules).hash(each) for each in value)
        if isinstance(value, CodeType):
            signature = value.co_argcount, value.co_kwonlyargcount, value.co_varnames
            body = value.co_code, value.co_exceptiontable, value.co_consts
            return [signature, body, value.co_names, value.co_freevars]
        if isinstance(value, CellType):
            with suppress(ValueError):  # the variable has no value yet
                return [value.cell_contents]
            return []
        if isinstance(value, FunctionType):
            return self._parts_of_function(value)
        if isinstance(value, type):
            return self._parts_of_class(value)
        if isinstance(value, ModuleType):
            return self._parts_of_module(value)
        return _parts_of_object(value)

    def _parts_of_function(self, function: FunctionType) -> list[Any]:
        namespace, code = function.__globals__, function.__code__
        if not self.modules.add_loaded(namespace):
            # A library's decorator may have wrapped a function of the user's.
            return [namespace["__name__"], code.co_qualname, getattr(function, "__wrapped__", None)]
        self.modules.add_imports(code, namespace.get("__package__"))
        # `co_names` will not do, as it also has attributes, which may be spelled like a global.
        loads = (each for each in instructions_in(code) if each.opname in _LOADS_OF_A_GLOBAL)
        global_names = sorted({each.argval for each in loads})
        return [
            code,
            function.__defaults__,
            function.__kwdefaults__,
            function.__closure__,
            vars(function),
            [(name, namespace[name]) for name in global_names if name in namespace],
        ]

    def _parts_of_class(self, kind: type) -> list[Any]:
        module = sys.modules.get(kind.__module__)
        if module and not self.modules.add_loaded(vars(module)):
            return [kind.__module__, kind.__qualname__]
        members = [item for item in vars(kind).items() if item[0] not in _CLASS_BOOKKEEPING]
        return [kind.__qualname__, kind.__bases__, members]

    def _parts_of_module(self, module: ModuleType) -> list[Any]:
        if not self.modules.add_loaded(vars(module)):
            return [module.__name__]
        members = [item for item in vars(module).items() if not item[0].startswith("__")]
        return [module.__name__, members]


def _parts_of_object(value: Any) -> list[Any]:
    """Return the parts of any other object, which for most is what pickle would store."""
    if isinstance(value, property):
        return [value.fget, value.fset]
    if isinstance(value, cached_property):
        return [value.func]
    with suppress(Exception):  # what pickle refuses, such as an open file, only counts by its type
        if hasattr(value, "__wrapped__"):  # a static method, or a function with a cache
            return [type(value), value.__wrapped__, getattr(value, "__dict__", None)]
        reduced = value.__reduce_ex__(4)
        if isinstance(reduced, str):
            return [reduced]
        return [list(part) if isinstance(part, Iterator) else part for part in reduced]
    return [type(value)]
