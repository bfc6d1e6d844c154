"""Write the name of a generated file, such as `sparse+density=3-k20-n30-s0.in`, and read it."""

import re
from contextlib import suppress
from urllib.parse import quote, unquote

from rps_cp.lab.families.built_in import FAMILIES
from rps_cp.lab.families.catalogue import GeneratedInstance, Seed, find_family
from rps_cp.options.labels import Value, format_briefly
from rps_cp.result import LARGEST_NUMBER


def file_name(instance: GeneratedInstance) -> str:
    """Return the name of the file for an instance of a family. A seed of text is `-s=TEXT`."""
    options = "".join(
        f"+{name}={quote(format_briefly(value), safe='')}"
        for name, value in instance.options.items()
    )
    seed = str(instance.seed)
    if not re.fullmatch(r"0|-?[1-9][0-9]*", seed):
        seed = f"={quote(seed, safe='')}"
    return f"{instance.family}{options}-k{instance.wins_needed}-n{instance.hand_count}-s{seed}.in"


def family_in_name(stem: str) -> tuple[str | None, dict[str, Value]]:
    """Return the family and all its options, if `gen` could have given a file this name."""
    parts = re.fullmatch(r"(.+?)((?:\+\w+=[^+]*)*)-k\d+-n\d+-s(?:-?\d+|=.*)", stem)
    if not parts:
        return None, {}
    family = parts[1]
    implied = find_family(family).implied if family in FAMILIES else {}
    settings = (setting.partition("=") for setting in parts[2].split("+")[1:])
    return family, implied | {name: _guessed_value(unquote(text)) for name, _, text in settings}


def seed_in_name(path: str) -> Seed | None:
    """Return the seed that generated an instance, if `gen` could have given it this name."""
    if found := re.search(r"-k\d+-n\d+-s=([^/\\]*)\.in$", path):
        return unquote(found[1])
    found = re.search(r"-k\d+-n\d+-s(-?\d{1,1000})(\.[^./\\]*)?$", path)
    return int(found[1]) if found else None


def _guessed_value(text: str) -> Value:
    """A user's family may no longer be at hand, so the type of its option is guessed."""
    if re.fullmatch(r"-?\d{1,18}", text):
        return int(text)
    with suppress(ValueError):
        if abs(float(text)) < LARGEST_NUMBER:
            return float(text)
    return {"on": True, "off": False}.get(text, text)
