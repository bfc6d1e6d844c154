"""MiniZinc, with any solver that it knows, as an engine. docs/engines.md has a model's contract."""

import json
import re
import shutil
import sys
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import chdir
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, ClassVar

from rps_cp.engines.base import Engine, Options
from rps_cp.engines.external import error_summary, program_version, run_solver
from rps_cp.errors import StoppedError, StrategyError
from rps_cp.events import Built, Counters, Event, Exhausted, Found, Settings
from rps_cp.game.instance import JIWOO, Instance, Play
from rps_cp.game.referee import replay
from rps_cp.options.labels import Option
from rps_cp.result import Cause

_SHOW_ORDER = 'output ["\\nrps-cp order: ", show(order), "\\n"];\n'
_COUNTERS = {"nodes": "nodes", "failures": "conflicts", "propagations": "propagations"}


@dataclass
class MiniZinc(Engine):
    """The engine for a model in MiniZinc: its path, its text, and the instance that is its data."""

    path: str
    source: str
    instance: Instance

    endings = (".dzn",)
    options: ClassVar[Mapping[str, Option]] = {
        "solver": Option("gecode", help="The solver, out of those in `minizinc --solvers`."),
    }

    def solve(self, options: Options, settings: Settings) -> Iterator[Event]:
        """Each further play takes a run of its own, with those before it ruled out."""
        command = ["minizinc", "--solver", str(options["solver"]), "--statistics"]
        added = _SHOW_ORDER
        with TemporaryDirectory() as scratch:
            folder = Path(scratch)
            yield Built(self._flatten(command, folder, added))
            if settings.seed and "-r" in _solver(options).get("stdFlags", ()):
                seeded = [*command, "--random-seed", str(settings.seed % 2**31)]
            else:
                seeded = command
            while order := (yield from _search(seeded, folder, settings.log)):
                yield Found(play := _played(self.instance, order))
                differs = (f"array1d(order)[{turn}] != {h}" for turn, h in enumerate(play, 1))
                added += f"constraint exists([{', '.join(differs)}]);\n"
                self._flatten(command, folder, added)
        yield Exhausted()

    def included_files(self, options: Options) -> list[str]:
        """Ask MiniZinc which files outside its own library the model includes."""
        command = ["minizinc", "--solver", str(options["solver"]), "--model-interface-only"]
        with TemporaryDirectory() as scratch:
            included = json.loads(self._compile(command, Path(scratch)))["included_files"]
        return [str(Path(self.path).parent / name) for name in included]

    def export(self, ending: str, comment: str) -> str:
        """Return the data: the matrix, and as much of each script as a match can use."""
        instance = self.instance
        length = instance.most_places
        return (
            f"% {comment}\n"
            f"N = {instance.hand_count};\n"
            f"K = {instance.wins_needed};\n"
            f"outcome = {_table(instance.matrix)};\n"
            f"script = {_table([instance.kyunghee[:length], instance.minho[:length]])};\n"
        )

    @classmethod
    def available(cls, options: Options) -> bool:
        return bool(shutil.which("minizinc") and _solver(options))

    @classmethod
    def how_to_get(cls, options: Options) -> str:
        if shutil.which("minizinc"):
            return f"MiniZinc has no solver {options['solver']}; `minizinc --solvers` lists its own"
        return "MiniZinc is not installed; get it from minizinc.org, or Debian's package minizinc"

    @classmethod
    def version(cls, options: Options) -> str:
        solver = _solver(options)
        return f"{solver['name']} {solver['version']} under {program_version(['minizinc'])}"

    def _flatten(self, command: list[str], folder: Path, added: str) -> dict[str, int]:
        """Compile the model and the `added` text into `folder`, and return the size.

        An objective is dropped.
        """
        texts = {"rps-cp.mzn": added, "match.dzn": self.export(".dzn", "")}
        for name, text in texts.items():
            (folder / name).write_text(text, "utf-8")
        flat = folder / "match.fzn"
        arguments = ["--compile", "--fzn", flat, "--ozn", folder / "match.ozn"]
        arguments += [folder / name for name in texts]
        self._compile([*command, *map(str, arguments)], folder)
        text = flat.read_text("utf-8")
        flat.write_text(re.sub(r"\b(min|max)imize \w+;\s*\Z", "satisfy;\n", text), "utf-8")
        return {"variables": text.count("\nvar "), "constraints": text.count("\nconstraint ")}

    def _compile(self, command: list[str], scratch: Path) -> str:
        """Give the model to MiniZinc's compiler, and return what that prints.

        MiniZinc reads our text of the model from standard input, in the model's own folder. So it
        looks for an include in its library first and there second, as it would for the file itself.
        A folder given with `-I` would come before the library.
        """
        home = Path(self.path).parent
        with chdir(home if home.is_dir() else scratch):  # a cluster's machine may lack the folder
            compiled = run_solver([*command, "--input-from-stdin"], self.source, statuses=(0, 1))
        if compiled.termination.status:
            why = error_summary(compiled).replace("stdin:", f"{Path(self.path).name}:")
            lacks_order = "rps-cp.mzn" in why and "`order'" in why
            why = "the play is read from an array named order" if lacks_order else why
            raise StrategyError(f"{self.path} does not compile: {why}")
        return compiled.printed


def _table(rows: Sequence[Sequence[int]]) -> str:
    return "[|\n  " + " |\n  ".join(", ".join(map(str, row)) for row in rows) + " |]"


def _search(
    command: list[str], folder: Path, log: bool
) -> Generator[Event, None, list[int] | None]:
    """Yield the solver's counters, and return the values of `order`, or None if there are none.

    The solver is not told our time limit, because some claim UNSATISFIABLE when theirs expires.
    """
    printed = run_solver([*command, str(folder / "match.fzn")]).printed
    if log:
        print(printed, file=sys.stderr)
    stats = dict(re.findall(r"^%%%mzn-stat: (\w+)=(\d+)\s*$", printed, re.M))
    yield Counters({ours: int(stats[its]) for its, ours in _COUNTERS.items() if its in stats})
    lines = printed.splitlines()
    if "----------" in lines:
        shown = run_solver(["minizinc", "--ozn-file", str(folder / "match.ozn")], printed).printed
        if order := re.search(r"^rps-cp order: \[([-\d, ]+)\]", shown, re.M):
            return list(map(int, order[1].split(",")))
        raise StoppedError(Cause.BAD_OUTPUT, "the model's `order` must be an array of hands")
    if "=====UNSATISFIABLE=====" in lines:
        return None
    raise StoppedError(Cause.BAD_OUTPUT, "MiniZinc's solver ended without an answer")


def _played(instance: Instance, order: list[int]) -> Play:
    """Return the part of `order` that he shows before he has won, or else all of it."""
    games = replay(instance, order).games
    play = tuple(order[: sum(JIWOO in game.players for game in games)])
    return play if replay(instance, play).won else tuple(order)


def _solver(options: Options) -> dict[str, Any]:
    """Return what MiniZinc knows of the solver that has this id, end of an id, or tag."""
    name = str(options["solver"]).partition("@")[0].lower()
    for solver in _solvers():
        names = [solver["id"], solver["id"].rpartition(".")[2], *solver.get("tags", ())]
        if name in map(str.lower, names) and "unknown" not in solver["version"]:
            return solver
    return {}


@cache
def _solvers() -> list[dict[str, Any]]:
    return list(json.loads(run_solver(["minizinc", "--solvers-json"]).printed))
