"""Put a measured table into docs/performance.md, between its two markers."""

import re
from collections.abc import Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGE = ROOT / "docs" / "performance.md"


def publish(name: str, rows: Sequence[Sequence[str]]) -> None:
    """Print the table, headings first, and replace the one of this name."""
    lines = [f"| {' | '.join(row)} |\n" for row in (rows[0], ["---"] * len(rows[0]), *rows[1:])]
    table = "".join(lines)
    print(table)
    between = f"(?s)(?<=<!-- {name} -->\n).*?(?=<!-- /{name} -->)"
    PAGE.write_text(re.sub(between, lambda _: table, PAGE.read_text("utf-8")), "utf-8")
