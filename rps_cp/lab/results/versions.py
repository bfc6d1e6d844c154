"""Tell apart the versions of a model that differ only in a file which some of its runs read."""

from collections import defaultdict
from collections.abc import Sequence

from rps_cp.lab.results.records import Record, text_hash


def with_files_in_code_hash(records: Sequence[Record]) -> list[Record]:
    """Return the records with a `code_hash` for each version, so that these are ranked apart.

    A run belongs to the newest version with which it agrees on each file that both have read.
    """
    versions: dict[object, list[dict[str, str]]] = defaultdict(list)
    told_apart = list(records)
    oldest_first = sorted(enumerate(records), key=lambda pair: pair[1].provenance.made_at or 0)
    for index, record in reversed(oldest_first):
        origin, files = record.provenance, record.provenance.files
        known = versions[record.run_key.strategy]
        agreeing = (v for v in known if all(v.get(name, h) == h for name, h in files.items()))
        if (version := next(agreeing, None)) is None:
            known.append(version := {})
        version.update(files)
        if age := known.index(version):
            code_hash = text_hash(f"{origin.code_hash} {age}")
            told_apart[index] = record._replace(provenance=origin._replace(code_hash=code_hash))
    return told_apart
