"""A `build` function as a strategy, and how it goes to a process that cannot import it."""

import marshal
import pickle
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, lru_cache, partial
from io import BytesIO
from textwrap import shorten
from types import CodeType
from typing import Any

import cloudpickle

from rps_cp.arguments import wrong_type
from rps_cp.errors import StrategyError
from rps_cp.options.labels import Value, format_value, join_label
from rps_cp.options.signatures import function_options, parameters_of, plain_function
from rps_cp.strategies.model import Model, ModelCode

_CACHED_FUNCTION = type(cache(len))
_LONGEST_VALUE = 30


class FunctionModel(Model):
    """A `build` function that has no file of its own, as in a notebook.

    A benchmark also gives it the function's `fingerprint` and the `libraries` that it uses. For a
    model file, both come from the text.
    """

    def __init__(
        self,
        label: str,
        given_options: Mapping[str, str],
        build: Callable[..., object],
        fingerprint: str = "",
        libraries: Sequence[str] = (),
    ) -> None:
        path = getattr(getattr(plain_function(build), "__code__", None), "co_filename", "")
        super().__init__(label, given_options, path, "")
        self.build, self.fingerprint, self.libraries = build, fingerprint, libraries

    @property
    def definition(self) -> str:
        return self.fingerprint

    def preloads(self) -> list[str]:
        return [*super().preloads(), *self.libraries]

    def load(self) -> ModelCode:
        return ModelCode(self.build)

    def __reduce__(self) -> tuple[Any, ...]:
        """Plain pickle would send only the function's name, which another process does not know."""
        arguments = self.label, self.given_options, self.build, self.fingerprint, self.libraries
        with refusing_unpicklable(self.label):
            packed = pickle_with_code(arguments)
        return _unpack_function_model, (packed,)


def model_of(build: Callable[..., object]) -> FunctionModel:
    """Return a function as a strategy. The keywords of a `partial` act and read as in a label.

    So `partial(build, lp=1)` is `build:lp=1`, and the engine gets `lp` unless `build` takes it.
    """
    if not isinstance(build, partial):
        return FunctionModel(getattr(build, "__name__", "build"), {}, build)
    name = getattr(build, "__name__", getattr(build.func, "__name__", "build"))
    texts, options, bound = {}, {}, {}
    for keyword, given in build.keywords.items():
        value = given.item() if getattr(given, "ndim", None) == 0 else given  # NumPy's numbers
        texts[keyword] = _in_a_label(value)
        if _is_for_build_alone(build.func, keyword, value):
            bound[keyword] = given
        elif isinstance(value, Value):
            options[keyword] = format_value(value)
        else:
            raise wrong_type(f"the option {keyword}", "a bool, a number or a str", value)
    rest = partial(build.func, *build.args, **bound) if build.args or bound else build.func
    return FunctionModel(join_label(name, texts), options, rest)


def _is_for_build_alone(build: Callable[..., object], keyword: str, value: object) -> bool:
    """Whether `build` takes this keyword, although a label could not give it this value."""
    if option := function_options(build).get(keyword):
        return type(value) is not type(option.default) and not isinstance(value, str)
    parameters = parameters_of(build)
    return keyword in parameters or any(p.kind is p.VAR_KEYWORD for p in parameters.values())


def _in_a_label(value: object) -> str:
    """Return a short text for any value, which has no comma and is the same in every process."""
    if isinstance(value, Value):
        return format_value(value).replace(",", " ")
    if isinstance(value, list | tuple):
        return f"[{shorten(' '.join(map(_in_a_label, value)), _LONGEST_VALUE, placeholder='...')}]"
    return "None" if value is None else getattr(value, "__name__", type(value).__name__)


@contextmanager
def refusing_unpicklable(label: str) -> Iterator[None]:
    """Turn a failure to pickle a function into a StrategyError."""
    try:
        yield
    except Exception as error:
        raise StrategyError(f"{label} cannot go to another process: {error}") from None


def _unpack_function_model(packed: bytes) -> FunctionModel:
    return FunctionModel(*pickle.loads(packed))


def pickle_with_code(value: object) -> bytes:
    """Return bytes that `pickle.loads` reads, even where the value's functions are not defined."""
    packed = BytesIO()
    CodePickler(packed).dump(value)
    return packed.getvalue()


class CodePickler(cloudpickle.Pickler):  # type: ignore[misc]
    """cloudpickle alone would send only the name of a function under `functools.cache`.

    It would also drop the names of files from code, and with them the way to a notebook's cells.
    """

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, _CACHED_FUNCTION) and value.__module__ == "__main__":
            return _with_cache, (value.__wrapped__, value.cache_parameters())
        if isinstance(value, CodeType):
            return marshal.loads, (marshal.dumps(value),)
        return super().reducer_override(value)


def _with_cache(function: Callable[..., object], parameters: dict[str, Any]) -> object:
    return lru_cache(**parameters)(function)
