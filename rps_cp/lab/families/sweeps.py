"""Write a sweep: a folder with an instance for each combination of family, K, N and seed."""

import os
from collections.abc import Iterator, Sequence
from itertools import product

from rps_cp.errors import InputError
from rps_cp.files.writing import Output, check_folder, make_folder
from rps_cp.formats.match import format_instance
from rps_cp.lab.families.catalogue import Family
from rps_cp.lab.families.file_names import file_name

MOST_INSTANCES = 100_000


def write_sweep(
    folder: str,
    families: Sequence[Family],
    wins: Sequence[int],
    hands: Sequence[int | None] = (None,),
    seeds: range = range(1),
    force: bool = False,
) -> Iterator[str]:
    """Write each instance, and yield its path. A bad size or name is refused before any writing."""
    count = len(families) * len(wins) * len(hands) * (seeds.stop - seeds.start)
    if count > MOST_INSTANCES:
        raise InputError(f"a sweep has at most {MOST_INSTANCES:,} instances, not {count:,}")
    check_folder(folder)
    # Making the first instance of each size tries that size, and shows which sizes are the same.
    distinct = {
        file_name(family.instance(k, n, seeds[0])): (family, k, n)
        for family, k, n in product(families, wins, hands)
    }
    for (first_name, (family, k, n)), seed in product(distinct.items(), seeds):
        path = os.path.join(folder, f"{first_name.removesuffix(f'{seeds[0]}.in')}{seed}.in")
        if os.path.lexists(path):
            Output(path, force, is_lasting=True).check(format_instance(family.instance(k, n, seed)))
    make_folder(folder)
    for (family, k, n), seed in product(distinct.values(), seeds):
        instance = family.instance(k, n, seed)
        path = os.path.join(folder, file_name(instance))
        Output(path, force, is_lasting=True).write(format_instance(instance))
        yield path
