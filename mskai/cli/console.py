"""What commands print."""

import sys
from collections.abc import Iterable, Sequence


class ConsoleProgress:
    """One line for each stage. A terminal also shows how far the stage is."""

    def __init__(self) -> None:
        self._shown = ("", 0)

    def __call__(self, stage: str, fraction: float, /) -> None:
        now = (stage, int(100 * fraction))
        if stage != self._shown[0]:
            print(stage.ljust(4), file=sys.stderr, flush=True)
        elif now != self._shown and sys.stderr.isatty():
            print(f"{now[1]:3}%", end="\r", file=sys.stderr, flush=True)
        self._shown = now


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        print(f"Warning: {warning}", file=sys.stderr)


def print_table(rows: Sequence[Sequence[object]]) -> None:
    """On standard output, with the first row as its header."""
    cells = [
        [f"{cell:.3f}" if isinstance(cell, float) else "-" if cell is None else str(cell) for cell in row]
        for row in rows
    ]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        print("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())
