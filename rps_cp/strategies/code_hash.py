"""The hash by which `bench` notices that a strategy's code has changed since a stored run."""

from hashlib import sha256
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]

# A change anywhere else in the package cannot change an answer or a time.
_SOLVING_FOLDERS = ("game", "lattice", "search", "engines", "redundant", "strategies", "options")


def hash_with_solving_code(source: str) -> str:
    """Return a hash of this text and of all the package's code that takes part in solving."""
    digest = sha256(source.encode())
    for folder in _SOLVING_FOLDERS:
        for file in sorted(Path(PACKAGE, folder).rglob("*.py")):
            digest.update(file.read_bytes())
    return digest.hexdigest()
