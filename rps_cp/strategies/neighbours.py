"""Let a user's file import its *neighbours*, the modules and packages in its folder.

A script gets them from `sys.path`. But there a `random.py` would reach every library, and two
folders could not each have a `helper.py`. So each folder becomes a package, and only in the code of
that folder does `import helper` stand for `import rps_cp_folder_1.helper`.
"""

import builtins
import importlib
import os
import sys
from collections.abc import Sequence
from functools import partial
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import find_spec, module_from_spec
from threading import RLock
from types import ModuleType
from typing import Any

PREFIX = "rps_cp_folder_"
_NEVER_NEIGHBOURS = {"rps_cp", *sys.builtin_module_names}

_packages: dict[str, str] = {}  # by folder
_latest: dict[str, "Folder"] = {}  # by package
_importing = RLock()  # one thread must not forget a module that another is still importing


class Folder:
    """The folder of a user's file, which has the given `path`."""

    def __init__(self, path: str) -> None:
        self._path = os.path.realpath(path) if os.path.islink(path) else path
        self._whole = os.path.dirname(os.path.abspath(self._path))
        with _importing:
            self._package = _packages.setdefault(self._whole, f"{PREFIX}{len(_packages) + 1}")
        _forget_listings([self._whole])
        self._full_names: dict[str, str] = {}
        # `importlib.import_module` does not call `__import__`, so it needs a stand-in too.
        self._importlib = ModuleType("importlib")
        vars(self._importlib).update(
            import_module=self._import_module, __getattr__=partial(getattr, importlib)
        )

    def new_module(self) -> ModuleType:
        """Return an empty module for the file. Whatever it imports from here is read afresh."""
        package = ModuleSpec(self._package, None, is_package=True)
        package.submodule_search_locations = [self._whole]
        module = ModuleType(f"{self._package}.__file")
        with _importing:
            for name in [each for each in [*sys.modules] if each.startswith(f"{self._package}.")]:
                del sys.modules[name]
            # Dataclasses look their module up here.
            sys.modules.update({self._package: module_from_spec(package), module.__name__: module})
            _latest[self._package] = self
            if _Finder not in sys.meta_path:
                sys.meta_path.insert(0, _Finder)
        module.__file__ = os.path.abspath(self._path)
        return module

    def run(self, source: str | bytes, path: str, module: ModuleType) -> None:
        """Run a text in a module. Messages and tracebacks call it `path`."""
        vars(module)["__builtins__"] = vars(builtins) | {"__import__": self._import}
        exec(compile(source, path, "exec", dont_inherit=True), vars(module))

    def short_path(self, file: str) -> str:
        """Return the path of a neighbour's file in the way in which the user gave ours."""
        return os.path.join(os.path.dirname(self._path), os.path.relpath(file, self._whole))

    def neighbour(self, name: str) -> ModuleSpec | None:
        """Return the neighbour that a name without dots stands for, if there is one."""
        spec = None if name in _NEVER_NEIGHBOURS else PathFinder.find_spec(name, [self._whole])
        # A library comes before a plain folder, as for a script, and before the file itself.
        if spec and spec.origin in (None, os.path.abspath(self._path)):
            library = find_spec(name)
            return None if library and library.origin not in (None, spec.origin) else spec
        return spec

    def _full_name(self, name: str) -> str:
        if name not in self._full_names:
            is_beside = self.neighbour(name.partition(".")[0])
            self._full_names[name] = f"{self._package}.{name}" if is_beside else name
        return self._full_names[name]

    def _import_module(self, name: str, package: str | None = None) -> ModuleType:
        with _importing:
            is_relative = name.startswith(".")
            if is_relative and package:
                return importlib.import_module(name, self._full_name(package))
            return importlib.import_module(name if is_relative else self._full_name(name))

    def _import(
        self,
        name: str,
        globals: Any = None,
        locals: Any = None,
        fromlist: Sequence[str] = (),
        level: int = 0,
    ) -> ModuleType:
        with _importing:
            full_name = name if level else self._full_name(name)
            module = __import__(full_name, globals, locals, fromlist, level)
            if full_name != name and not fromlist:  # `import a.b` binds the name `a`
                return sys.modules[f"{self._package}.{name.partition('.')[0]}"]
        return self._importlib if module is importlib else module


class _Finder:
    """Finds the modules in the package of a folder."""

    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, _: object = None) -> ModuleSpec | None:
        if not path or not name.startswith(PREFIX):
            return None
        _forget_listings(path)
        spec = PathFinder.find_spec(name, path)
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _Loader(name, spec.loader.path)
        return spec


class _Loader(SourceFileLoader):
    """Uses no cached bytecode, which misses an edit in the same second that keeps the size."""

    def exec_module(self, module: ModuleType) -> None:
        folder = _latest[self.name.partition(".")[0]]
        folder.run(self.get_data(self.path), folder.short_path(self.path), module)


def _forget_listings(folders: Sequence[str]) -> None:
    """Python keeps a list of each folder's files, which may be out of date."""
    for folder in folders:
        sys.path_importer_cache.pop(folder, None)
