"""A suite: a named set of instances that never changes, with the answers that are known.

The package holds only a suite's manifest, and the instances are generated from its seeds.
docs/reference.md describes the manifest.
"""

import json
import os
from hashlib import sha256
from pathlib import Path
from typing import Any

from rps_cp.errors import InputError
from rps_cp.files.writing import Output, check_folder, make_folder
from rps_cp.formats.match import format_instance
from rps_cp.lab.families.catalogue import generate
from rps_cp.messages import quoted, suggestion
from rps_cp.result import Verdict

MANIFESTS = {"standard": Path(__file__).with_name("standard-suite.json")}
MANIFEST_NAME = "manifest.json"


def write_named_suite(name: str, folder: str, force: bool = False) -> list[str]:
    """Write a suite's instances, answer files and manifest, and return the instances' paths.

    Nothing is written unless every instance has its hash, and every file may be written.
    """
    if name not in MANIFESTS:
        hint, known = suggestion(name, list(MANIFESTS)), ", ".join(MANIFESTS)
        raise InputError(f"no suite {quoted(name)}{hint}; the suites are: {known}")
    check_folder(folder)
    manifest, texts = MANIFESTS[name].read_text("utf-8"), {}
    for entry in json.loads(manifest)["instances"]:
        stem = os.path.join(folder, entry["name"])
        texts[f"{stem}.in"] = _instance_text(entry)
        if entry["answer"]:
            texts[f"{stem}.out"] = f"{Verdict(entry['answer']).digit}\n"
    texts[os.path.join(folder, MANIFEST_NAME)] = manifest
    make_folder(folder)
    for path, text in texts.items():
        Output(path, force, is_lasting=True).check(text)
    for path, text in texts.items():
        Output(path, force, is_lasting=True).write(text)
    return [path for path in texts if path.endswith(".in")]


def _instance_text(entry: dict[str, Any]) -> str:
    text = format_instance(generate(entry["family"], entry["k"], entry["n"], entry["seed"]))
    if sha256(text.encode()).hexdigest() != entry["sha256"]:
        raise InputError(
            f"{entry['name']} does not have the hash that the suite's manifest states, so this "
            "installation of rps-cp generates other instances; nothing was written"
        )
    return text
