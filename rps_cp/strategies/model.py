"""A model as a strategy. Its `build` states the problem, and returns the engine that solves it."""

import gc
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import redirect_stdout, suppress
from functools import partial
from itertools import chain, starmap
from typing import TYPE_CHECKING, Any, NamedTuple

from rps_cp.engines.base import PRESET, Engine, PlayReader, location_of, with_builtin_types
from rps_cp.errors import MissingSolverError, StoppedError, StrategyError
from rps_cp.events import Built, Event, Settings, Started
from rps_cp.files.exports import export_ending
from rps_cp.game.instance import DRAW, JUDGE_SCRIPT, LOSS, WIN, Instance
from rps_cp.game.referee import replay
from rps_cp.inspection.option import WITHOUT, group_options, require_groups
from rps_cp.options.labels import (
    Value,
    defaults_of,
    format_value,
    keeping_all_plays,
    overlay,
    read_options,
    resolve_options,
)
from rps_cp.options.signatures import annotation, function_options
from rps_cp.process.clock import Deadline, unbilled
from rps_cp.result import Cause
from rps_cp.strategies.base import Description, Export, Strategy, first_line
from rps_cp.strategies.user_code import describe_error, libraries_of, load_module

if TYPE_CHECKING:
    from rps_cp.inspection.groups import GroupedModel

_TINY_INSTANCE = Instance([[1, 2], [0, 1]], 1, [2] * JUDGE_SCRIPT, [2] * JUDGE_SCRIPT)
_SIZES_OF_SAMPLES = ((5, 3), (11, 8))  # N and K, within the judge's sizes and above them


class ModelCode(NamedTuple):
    """What a model file defines."""

    build: Callable[..., object]
    engine_defaults: Mapping[str, Value] = {}
    summary: str = ""


class Model(Strategy):
    """A model file. Built-in models are loaded exactly as users' models are.

    An option in its label belongs to `build` if that has such a parameter, and else to the engine.
    """

    def __init__(
        self, label: str, given_options: Mapping[str, str], path: str, source: str
    ) -> None:
        super().__init__(label, given_options)
        self.path, self.source = path, source

    @property
    def needs_worker(self) -> bool:
        return "program" in self.given_options

    def load(self) -> ModelCode:
        """Run the file, and return what it defines."""
        module = load_module(self.path, self.source)
        if not callable(getattr(module, "build", None)):
            raise StrategyError(
                f"{self.path}: a model file must define build(instance); "
                f'to run it as a program, write "cmd:python3 {self.path}"'
            )
        defaults = getattr(module, "ENGINE_DEFAULTS", {})
        return ModelCode(module.build, defaults, first_line(module.__doc__))

    def events(self, instance: Instance, settings: Settings) -> Iterator[Event]:
        code = self.load()
        # If the engine is known, a mistake is refused before time is spent on building.
        declared = _declared_engine(code)
        options = self._checked_engine_options(code, declared, settings) if declared else {}
        yield Started(declared.name if declared else "")

        deadline = Deadline(settings)
        engine = self._engine_as_labelled(code, instance, _needs_every_play(settings))
        if type(engine) is not declared:
            with unbilled():
                options = self._checked_engine_options(code, type(engine), settings)
        graph_size = {} if engine.lattice is None else {"scores": len(engine.lattice)}
        settled = {"settled": 1} if engine.is_settled else {}
        yield with_builtin_types(Built(engine.size() | graph_size | settled, engine.name))

        if settings.time_limit:
            settings = settings._replace(time_limit=max(deadline.seconds_left(), 1e-3))
        yield from map(with_builtin_types, engine.solve(options, settings))

    def describe(self) -> Description:
        try:
            code = self.load()
        except MissingSolverError as error:
            return Description("", missing=str(error))
        own_options = function_options(code.build)
        engine = _declared_engine(code)
        # Only `build` can tell for sure. If it fails on this match, a real run will say why.
        with suppress(Exception, SystemExit), redirect_stdout(None):
            engine = type(self.build_engine(code, _TINY_INSTANCE))
        if not engine:
            return Description("", code.summary, own_options, options=self._build_options(code))
        options = self._engine_options(code, engine)
        shown = self._build_options(code) | options
        if names := self.left_out(code):
            from rps_cp.inspection.groups import refuse_unknown

            refuse_unknown(names, self._samples(code), may_be_skipped=True)
            shown[WITHOUT] = "+".join(names)
        is_available = engine.available(options)
        return Description(
            engine.name,
            code.summary,
            own_options,
            {**engine.options, **group_options(engine)},
            engine.other_options,
            shown,
            engine.lists_plays,
            engine.writes_proofs,
            version=engine.version(options) if is_available else "",
            missing="" if is_available else engine.how_to_get(options),
            tunable=engine.tunable(),
            presets=engine.presets,
        )

    def export(self, instance: Instance, file_name: str, comment: str) -> Export:
        code = self.load()
        engine = self._engine_as_labelled(code, instance)
        self._engine_options(code, type(engine))  # only to refuse a mistyped option
        ending = export_ending(file_name, engine.endings, self.label)
        return Export(ending, engine.export(ending, comment))

    def preloads(self) -> list[str]:
        return [*super().preloads(), *libraries_of(self.path, self.source)]

    def build_engine(
        self, code: ModelCode, instance: Instance, needs_every_play: bool = False
    ) -> Engine:
        """Call `build` with its options, and return the engine that holds the stated problem."""
        engine = code.build(instance, **self._build_options(code, needs_every_play))
        if not isinstance(engine, Engine):
            returned = f"{type(engine).__name__}, not CpSat, Cnf or another engine"
            raise StrategyError(f"{location_of(code.build)}build returned {returned}")
        return engine

    def grouped(
        self,
        code: ModelCode,
        instance: Instance,
        needs_every_play: bool = False,
        every_line: bool = False,
    ) -> "GroupedModel":
        """Call `build` likewise, and record what each of its groups adds."""
        from rps_cp.inspection.groups import GroupedModel

        call_build = partial(self.build_engine, code, instance, needs_every_play)
        return GroupedModel(code.build, call_build, every_line)

    def left_out(self, code: ModelCode) -> list[str]:
        """Return the names in the option `without`, unless `build` has that option itself."""
        text = self.given_options.get(WITHOUT, "")
        if not text or WITHOUT in function_options(code.build):
            return []
        return [name.strip() for name in text.split("+")]

    def line_text(self, path: str, number: int) -> str:
        """Return a line of the model. Only the caller's process knows those of a notebook."""
        import linecache

        linecache.checkcache(path)  # the file may have been edited since it was last read
        is_in_file = self.source and path == self.path
        lines = self.source.split("\n") if is_in_file else linecache.getlines(path)
        return "".join(lines[number - 1 : number]).strip()

    def _engine_as_labelled(
        self, code: ModelCode, instance: Instance, needs_every_play: bool = False
    ) -> Engine:
        """Call `build`, and leave out the groups that the option `without` names.

        Recording slows a build down. So the run is billed for a plain one, and then gets another.
        """
        engine = self.build_engine(code, instance, needs_every_play)
        if not (names := self.left_out(code)):
            return engine
        with unbilled(), redirect_stdout(None):
            from rps_cp.inspection.groups import refuse_unknown

            del engine
            gc.collect()  # two models at once would count against the memory limit
            grouped = self.grouped(code, instance, needs_every_play)
            refuse_unknown(names, chain([grouped], self._samples(code)))
            reduced = grouped.without(names)
            del grouped
            gc.collect()  # or the solver would be billed for freeing the record
        reduced.plays = partial(_plays_without, names, instance, reduced.plays)
        return reduced

    def _samples(self, code: ModelCode) -> Iterator["GroupedModel"]:
        """Yield builds for a few matches, as a line may be a group only on some of them."""
        for instance in (_TINY_INSTANCE, *starmap(_cyclic_match, _SIZES_OF_SAMPLES)):
            try:
                with redirect_stdout(None):
                    grouped = self.grouped(code, instance)
            except (Exception, SystemExit):  # the model may be meant for other matches
                continue
            yield grouped

    def _build_options(self, code: ModelCode, needs_every_play: bool = False) -> dict[str, Value]:
        """Return the keyword arguments for `build`."""
        own = function_options(code.build)
        given = {name: text for name, text in self.given_options.items() if name in own}
        return resolve_options(own, given) | (keeping_all_plays(own) if needs_every_play else {})

    def _engine_options(
        self, code: ModelCode, engine: type[Engine], needs_every_play: bool = False
    ) -> dict[str, Value]:
        """Return the values of the engine's options. An option that nobody offers is refused.

        The engine's defaults come first, then the preset, then the model's ENGINE_DEFAULTS, and
        then the label. Each overrides those before it.
        """
        own, known = function_options(code.build), {**engine.passed_through(), **engine.options}
        given = {name: text for name, text in self.given_options.items() if name not in own}
        if given.pop(WITHOUT, ""):  # the engine itself never sees this option
            require_groups(engine)
        written = {name: format_value(value) for name, value in code.engine_defaults.items()}
        listed = [*own, *engine.options, *group_options(engine), engine.other_options]
        from_engine = defaults_of(engine.options)
        from_model = read_options(known, written, listed)
        from_label = read_options(known | own, given, listed)

        preset = str((from_engine | from_model | from_label).get(PRESET))
        if PRESET in from_label and preset == from_engine[PRESET]:
            from_model = {}  # the label asks for the engine's own defaults
        layers = [from_engine, engine.presets.get(preset, {}), from_model, from_label]
        if needs_every_play:
            layers.append(keeping_all_plays(engine.options))
        options = overlay(layers, known)
        if engine.available(options):
            engine.check_options(options)
        return options

    def _checked_engine_options(
        self, code: ModelCode, engine: type[Engine], settings: Settings
    ) -> dict[str, Value]:
        """The same, but raise unless the solver is installed and can do what is asked."""
        options = self._engine_options(code, engine, _needs_every_play(settings))
        if not engine.available(options):
            raise MissingSolverError(f"{self.label}: {engine.how_to_get(options)}")
        self.refuse_unless_able(settings, engine.lists_plays, engine.writes_proofs)
        return options


class MiniZincModel(Model):
    """A model file in MiniZinc."""

    needs_worker = True
    can_be_bounded = False  # its data has no place for the bound

    def load(self) -> ModelCode:
        from rps_cp.engines.minizinc import MiniZinc

        def build(instance: Instance) -> MiniZinc:
            return MiniZinc(self.path, self.source, instance)

        return ModelCode(build)

    def used_files(self) -> list[str]:
        from rps_cp.engines.minizinc import MiniZinc

        options = self._engine_options(self.load(), MiniZinc)
        return MiniZinc(self.path, self.source, _TINY_INSTANCE).included_files(options)

    def preloads(self) -> list[str]:
        return [*Strategy.preloads(self), "rps_cp.engines.minizinc"]


def _cyclic_match(hand_count: int, wins_needed: int) -> Instance:
    """Return a match in which each hand beats the two after it, and the rivals go round them."""
    hands, outcomes = range(hand_count), [DRAW, WIN, WIN, *[DRAW] * (hand_count - 5), LOSS, LOSS]
    matrix = [[outcomes[other - hand] for other in hands] for hand in hands]
    scripts = ([1 + step * at % hand_count for at in range(JUDGE_SCRIPT)] for step in (1, 2))
    return Instance(matrix, wins_needed, *scripts)


def _plays_without(
    names: list[str], instance: Instance, plays: PlayReader, value: Callable[[Any], Any]
) -> Iterator[Iterable[int]]:
    """Yield the plays of a solution. With a rule left out, `plays` may give none, or fail."""
    is_winning, why = False, ""
    try:
        for play in map(tuple, plays(value)):
            if not (is_winning := replay(instance, play).won):
                break
            yield play
    except Exception as error:
        is_winning, why = False, f" ({describe_error(error, '')})"
    if not is_winning:
        detail = f"{WITHOUT}={'+'.join(names)} leaves a solution that gives no winning play{why}"
        raise StoppedError(Cause.WRONG_PLAY, detail)


def _declared_engine(code: ModelCode) -> type[Engine] | None:
    """Return the engine that the annotation of `build` names, unless a subclass may be meant."""
    declared = annotation(code.build, "return")
    is_engine = isinstance(declared, type) and issubclass(declared, Engine)
    return declared if is_engine and not declared.__subclasses__() else None


def _needs_every_play(settings: Settings) -> bool:
    """Return whether the options that may drop plays, such as symmetry breaking, must be off."""
    return settings.all_plays or settings.shortest
