"""Read the options of a function, such as a model's `build`, from its signature and docstring.

This imports `inspect`, which takes about as long as starting Python. So the lightest commands do
not import this module.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module
from inspect import Parameter, Signature, getdoc, isroutine, signature, unwrap
from typing import Annotated, Any, Literal, get_args, get_origin

from rps_cp.errors import StrategyError
from rps_cp.options.labels import DropsPlays, Option, Value


def function_options(function: Callable[..., Any]) -> dict[str, Option]:
    """Return an option for each parameter whose default is a bool, a number or a string.

    A `Literal` annotation gives the choices, and the parameter's entry under "Args:" in the
    docstring gives the help. A decorated function has the options of its wrapper, and those that
    the wrapper passes on.
    """
    outer, inner = parameters_of(function, follow_wrapped=False), parameters_of(function)
    passes_on = not outer or any(each.kind is each.VAR_KEYWORD for each in outer.values())
    descriptions = _described_arguments(function)
    options = {}
    for name, parameter in (inner | outer).items():
        if parameter.kind is parameter.POSITIONAL_ONLY or not isinstance(parameter.default, Value):
            continue
        option = _option(name, parameter.default, annotation(function, name))
        if passes_on or name in outer:
            options[name] = option._replace(help=descriptions.get(name, ""))
        elif option.drops_plays and option.default != option.drops_plays.unless:
            raise StrategyError(
                f"option {name} may drop plays, and a decorator keeps --all from turning it off; "
                "let the wrapper take **options and pass them on"
            )
    return options


def annotation(function: Callable[..., Any], name: str) -> Any:
    """Return a parameter's annotation, or that of "return", or None if there is none."""
    try:
        declared = _signature(function)
    except (TypeError, ValueError):
        return None
    if name == "return":
        written = declared.return_annotation
    else:
        parameter = declared.parameters.get(name) or parameters_of(function, False).get(name)
        written = parameter.annotation if parameter else Signature.empty
    if not isinstance(written, str):
        return None if written is Signature.empty else written
    # A postponed annotation may name what was imported only for a type checker.
    usual_names = {"Annotated": Annotated, "Literal": Literal, "DropsPlays": DropsPlays}
    with suppress(NameError):
        return eval(written, usual_names | getattr(plain_function(function), "__globals__", {}))
    return None


def parameters_of(
    function: Callable[..., Any], follow_wrapped: bool = True
) -> dict[str, Parameter]:
    try:
        return dict(_signature(function, follow_wrapped).parameters)
    except (TypeError, ValueError):  # compiled code, such as the wrapper of `functools.cache`
        return {}


def _signature(function: Callable[..., Any], follow_wrapped: bool = True) -> Signature:
    try:
        return signature(function, follow_wrapped=follow_wrapped)
    except NameError:  # only since Python 3.14, which evaluates the annotations here
        as_text = {"annotation_format": import_module("annotationlib").Format.STRING}
        return signature(function, follow_wrapped=follow_wrapped, **as_text)


def plain_function(function: Any) -> Any:
    """Return the plain function that a decorator, a partial or a callable object stands for."""
    function = unwrap(function)
    if isinstance(function, partial):
        return plain_function(function.func)
    if not isroutine(function):
        function = getattr(function, "__init__" if isinstance(function, type) else "__call__")
    return unwrap(function)


def _described_arguments(function: Callable[..., Any]) -> dict[str, str]:
    """Return the entries under "Args:". An entry goes on over the lines that are indented more."""
    _, _, section = (getdoc(plain_function(function)) or "").partition("Args:\n")
    entries = re.findall(r"(?m)^( *)(\w+)(?: \(.*?\))?: (.*(?:\n\1 +.*)*)", section)
    return {name: " ".join(text.split()) for _, name, text in reversed(entries)}


def _option(name: str, default: Value, hint: Any) -> Option:
    kind, *marks = get_args(hint) if get_origin(hint) is Annotated else [hint]
    if name == "symmetry" and isinstance(default, int):
        marks.append(DropsPlays())
    choices = get_args(kind) if get_origin(kind) is Literal else ()
    drops_plays = next((mark for mark in marks if isinstance(mark, DropsPlays)), None)
    return Option(default, choices, drops_plays)
