"""What a FAMILY argument means: a built-in family or a user's own, with its options."""

import os
import sys
from collections.abc import Callable, Mapping
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from rps_cp.arguments import require_int, wrong_type
from rps_cp.errors import InputError
from rps_cp.game.instance import Instance, check_size
from rps_cp.lab.families.built_in import FAMILIES, build_instance
from rps_cp.lab.families.stable_random import StableRandom
from rps_cp.messages import suggestion
from rps_cp.options.labels import Value, parse_options, resolve_options, split_label
from rps_cp.options.signatures import function_options
from rps_cp.strategies.user_code import describe_error, load_module, read_source

Seed = int | str


class GeneratedInstance(Instance):
    """An instance that knows where it came from. It equals any other with the same parts.

    Attributes:
        family: The name of its family.
        options: The options of that family, without those that a file name leaves out.
        seed: The seed that selected it.
    """

    family: str
    options: dict[str, Value]
    seed: Seed


class Family(NamedTuple):
    """A family with a value for each of its options.

    Attributes:
        name: Its name, or the name of its file without the ending.
        options: The value of each option.
        implied: The values that a file name leaves out, which are a built-in family's defaults.
        make: Takes K, N or None, a seed and the options, and returns the instance.
    """

    name: str
    options: dict[str, Value]
    implied: dict[str, Value]
    make: Callable[..., Instance]

    def instance(self, wins_needed: int, hand_count: int | None, seed: Seed) -> GeneratedInstance:
        """Return the instance with this K, N and seed. Without an N, the family chooses it."""
        check_size(1 if hand_count is None else hand_count, wins_needed)
        made = self.make(wins_needed, hand_count, seed, self.options)
        instance = tuple.__new__(GeneratedInstance, made)  # which needs no second validation
        instance.family, instance.seed = self.name, seed
        instance.options = {
            name: value for name, value in self.options.items() if value != self.implied.get(name)
        }
        return instance


def generate(
    family: str | os.PathLike[str] | Callable[..., Instance],
    wins_needed: int,
    hand_count: int | None = None,
    seed: Seed = 0,
) -> Instance:
    """Make an instance of a family. The same arguments give the same instance everywhere.

    Args:
        family: As for `rps-cp gen`: a name such as "ring", which may have options, as in
            "sparse:density=3", or the path of a file that defines `family(k, n, random)`. It may
            also be such a function itself, which gives the same instances as it does in a file.
        wins_needed: K.
        hand_count: N, or None for the family's own default.
        seed: A number or a text that selects the instance.

    Returns:
        The `Instance`. `benchmark` knows its family, its options and its seed.

    Raises:
        InputError: There is no such family or option, or the family has no instance of this size.

    Example:
        >>> import rps_cp
        >>> instance = rps_cp.generate("keys", 4, seed=6)
        >>> instance.hand_count, instance == rps_cp.generate("keys", 4, 8, 6)
        (8, True)
    """
    if isinstance(family, str | bytes | os.PathLike):
        found = find_family(os.fsdecode(family))
    elif callable(family):
        name = getattr(family, "__name__", "family")
        path = getattr(getattr(family, "__code__", None), "co_filename", "")
        found = Family(name.strip("<>"), {}, {}, partial(_users_instance, name, path, family))
    else:
        raise wrong_type("the family", "a name, a path or a family function", family)
    hand_count = None if hand_count is None else require_int(hand_count, "N")
    return found.instance(require_int(wins_needed, "K"), hand_count, seed)


def find_family(label: str) -> Family:
    """Return the family for `NAME[:OPTIONS]` or `FILE.py[:OPTIONS]`."""
    name, given = (label, "") if os.path.isfile(label) else split_label(label)
    if name.endswith(".py"):
        function = _load_function(name)
        options = _options(name, function, given)
        return Family(Path(name).stem, options, {}, partial(_users_instance, name, name, function))
    if name not in FAMILIES:
        raise InputError(
            f"no family {name!r}{suggestion(name, list(FAMILIES))}; "
            f"the families are {', '.join(FAMILIES)}, and a FILE.py of your own"
        )
    recipe = FAMILIES[name].recipe
    options, defaults = _options(name, recipe, given), _options(name, recipe, "")
    return Family(name, options, defaults, partial(_built_in_instance, name))


def _options(family: str, function: Callable[..., object], given: str) -> dict[str, Value]:
    try:
        return resolve_options(function_options(function), parse_options(given))
    except InputError as error:
        raise InputError(f"{family}: {error}") from None


def _built_in_instance(
    name: str, wins: int, hands: int | None, seed: Seed, options: Mapping[str, Value]
) -> Instance:
    if hands is None:
        hands = max(wins + 1, FAMILIES[name].default_hands(wins))
    random = StableRandom(f"{name} {wins} {hands} {seed}")
    try:
        recipe = FAMILIES[name].recipe(hands, wins, random, **options)
    except InputError as error:
        raise InputError(f"{name} needs {error}") from None
    return build_instance(recipe, hands, wins, random)


def _load_function(path: str) -> Any:
    with redirect_stdout(sys.stderr):  # standard output is for the instance
        function = getattr(load_module(path, read_source(path)), "family", None)
    if not callable(function):
        raise InputError(f"{path}: a family file must define family(k, n, random)")
    return function


def _users_instance(
    name: str,
    path: str,
    function: Callable[..., object],
    wins: int,
    hands: int | None,
    seed: Seed,
    options: Mapping[str, Value],
) -> Instance:
    """Call a user's function. Messages call it `name`, and point at lines of the file `path`."""
    try:
        with redirect_stdout(sys.stderr):
            instance = function(wins, hands, Random(f"{wins} {seed}"), **options)
    except (Exception, SystemExit) as error:
        raise InputError(describe_error(error, path)) from None
    if not isinstance(instance, Instance):
        raise wrong_type(f"{name}: what family returns", "an Instance", instance)
    for letter, asked, made in ("K", wins, instance.wins_needed), ("N", hands, instance.hand_count):
        if asked not in (None, made):
            raise InputError(f"{name}: asked for {letter} = {asked}, family gave {letter} = {made}")
    return instance
