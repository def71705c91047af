"""Text for the terminal."""

import json
import re
from collections.abc import Collection, Iterable, Sequence


def printable(text: str) -> str:
    """Spell out control characters, so that a name cannot steer the terminal or break a line."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", lambda found: ascii(found[0])[1:-1], text)


def say(*lines: str) -> None:
    for line in lines or [""]:
        print(printable(line))


def print_json(document: object) -> None:
    print(json.dumps(document, indent=2, allow_nan=False))


def print_table(rows: Iterable[Sequence[str]], left: Collection[int] = (0,)) -> None:
    """Print aligned columns, the `left` ones flush left. Nothing is wrapped or cut."""
    from rich.cells import cell_len

    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        gaps = (" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True))
        pairs = enumerate(zip(row, gaps, strict=True))
        print(
            "  ".join(
                cell + gap if at in left else gap + cell for at, (cell, gap) in pairs
            ).rstrip()
        )
