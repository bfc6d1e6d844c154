"""Compile a solution's source file once, into a folder that is removed when this process ends."""

import os
import re
import shutil
import weakref
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from tempfile import mkdtemp
from threading import Event

from rps_cp.errors import StrategyError
from rps_cp.files.reading import read_source_code
from rps_cp.process.command import run_command
from rps_cp.process.pool import WorkerPool
from rps_cp.process.termination import Termination
from rps_cp.strategies.programs.compiler_errors import first_error
from rps_cp.strategies.programs.languages import Language, command_arguments

_BUILD_SECONDS = 120
# Only the end of a longer message is kept, and the first error is at its start.
_LONGEST_MESSAGE = 1 << 24
_PUBLIC_CLASS = r"\bpublic(?=\s+((final|abstract|strictfp)\s+)*(class|interface|enum|record)\s)"
_JAVA_PROGRESS = r"(?m)^\[.*\]\r?\n"  # the lines of `javac -verbose`
_JAVA_SOURCE = r"FileObject\[(?:.*:(?=[^\\/]))?(.*\.java)\]"  # there, perhaps after its folder
_MAIN_METHOD = (b"\x01\x00\x04main", b"([Ljava/lang/String;)V")  # as a class file spells them


class CompiledProgram:
    """A compiled solution: a temporary folder, and the `arguments` that run it.

    Its `standard` is the one that it was compiled as, such as "C++17". That is empty in a language
    without a choice of standards. Its `helpers` are the bytes of each further file of the user's
    that the compiler has read, by its absolute path.

    A worker owns the folder, because a worker clears up even if this process is killed.
    """

    def __init__(self, language: Language, path: str, flags: Sequence[str], standard: str) -> None:
        pool = WorkerPool()
        self._job = pool.run(
            _build_and_keep, language, path, flags, standard, seconds=_BUILD_SECONDS, in_place=True
        )
        weakref.finalize(self, pool.close)
        if isinstance(reply := next(self._job), Termination):
            raise StrategyError(f"{path}: its compiler did not finish")
        self.arguments, self.standard, self.helpers = reply


def build(
    language: Language, path: str, flags: tuple[str, ...] = (), standard: str = ""
) -> CompiledProgram:
    """Compile a source file, or raise a StrategyError with the compiler's first error.

    The language's standards are tried in order. To build a program again with other `flags`, give
    the `standard` of its first build, and only that one is tried.
    """
    key = language, path, flags, standard, os.getcwd(), read_source_code(path)
    if not are_unchanged(_cached(*key).helpers):
        _cached.cache_clear()
    return _cached(*key)


def are_unchanged(files: Mapping[str, bytes]) -> bool:
    """Return whether each of these paths holds these bytes."""
    return all(os.path.isfile(path) and Path(path).read_bytes() == files[path] for path in files)


@lru_cache(maxsize=8)
def _cached(
    language: Language, path: str, flags: tuple[str, ...], standard: str, *_: str
) -> CompiledProgram:
    return CompiledProgram(language, path, flags, standard)


def _build_and_keep(
    language: Language, path: str, flags: Sequence[str], standard: str
) -> Iterator[tuple[list[str], str, dict[str, bytes]]]:
    folder = mkdtemp()
    out, is_java = os.path.join(folder, "built"), language.name == "Java"
    source = _without_public_classes(path, folder) if is_java else path
    command = _with_full_path(language, command_arguments(language.build, source=source, out=out))
    commands = {
        name: [*command, flag, *flags]
        for name, flag in language.standards
        if standard in ("", name)
    }
    used, said = _compile(commands or {"": [*command, *flags]}, source, path)
    main = _main_class(path, Path(out)) if is_java else ""
    arguments = command_arguments(
        language.run, source=str(Path(path).absolute()), out=out, main=main
    )
    read = re.findall(_JAVA_SOURCE, said) if is_java else _headers(Path(f"{out}.d"))
    further = (Path(each).absolute() for each in read if each != source and os.path.isfile(each))
    helpers = {str(each): each.read_bytes() for each in further}
    yield _with_full_path(language, arguments), used, helpers
    Event().wait()


def _headers(rule: Path) -> list[str]:
    """Read the files in the compiler's rule for `make`, which come after the target and source."""
    text = os.fsdecode(rule.read_bytes()) if rule.exists() else ""
    words = re.findall(r"(?:\\ |\S)+", re.sub(r"\\\r?\n", " ", text))
    return [re.sub(r"\\([ #])", r"\1", word).replace("$$", "$") for word in words[2:]]


def _compile(command_of_standard: dict[str, list[str]], source: str, path: str) -> tuple[str, str]:
    """Run the commands until one succeeds. Return its standard, and what the compiler has said.

    The `source` may be a copy of the user's `path`.
    """
    messages = []
    for standard, command in command_of_standard.items():
        output = run_command(command, most_bytes=_LONGEST_MESSAGE)
        if not output.termination.status:
            return standard, output.errors
        message = re.sub(_JAVA_PROGRESS, "", output.printed + output.errors)
        messages.append(message.replace(source, path))
    tried = f" (tried as {' and as '.join(command_of_standard)})" if len(messages) > 1 else ""
    raise StrategyError(f"{path} does not compile:{tried}\n{first_error(messages, path)}")


def _with_full_path(language: Language, arguments: list[str]) -> list[str]:
    if not (program := shutil.which(arguments[0])):
        raise StrategyError(f"{language.name} needs {arguments[0]}, which is not on the PATH")
    return [os.path.abspath(program), *arguments[1:]]


def _without_public_classes(path: str, folder: str) -> str:
    """Return a copy that javac accepts under any file name, with every line where it was."""
    copy = Path(folder, Path(path).stem + ".java")
    copy.write_bytes(re.sub(_PUBLIC_CLASS, "", read_source_code(path)).encode())
    return str(copy)


def _main_class(path: str, classes: Path) -> str:
    """Return the class to run. That is Main, as on the judge, or else the file's namesake."""
    files = sorted(classes.rglob("*.class"))
    mains = [file for file in files if all(map(file.read_bytes().__contains__, _MAIN_METHOD))]
    if not mains:
        raise StrategyError(f"{path} has no method main(String[])")
    main = max(mains, key=lambda file: (file.stem == "Main", file.stem == Path(path).stem))
    return ".".join(main.relative_to(classes).with_suffix("").parts)
