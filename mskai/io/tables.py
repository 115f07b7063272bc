"""Tables as spreadsheets save them: CSV with any usual separator, or Excel, perhaps under a title."""

import csv
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from mskai.errors import InputError
from mskai.io.reading import has_suffix, reading

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx")
MOST_TITLE_ROWS = 20
MOST_BYTES = 20_000_000


def read_table(path: Path, is_header: Callable[[list[str]], bool], needs: str) -> dict[int, dict[str, str]]:
    """The rows under the header, by their line number. Column names are in lower case, with _ for spaces."""
    with reading(path, "a table"):
        if path.stat().st_size > MOST_BYTES:
            raise InputError(f"{path.name} is larger than {MOST_BYTES:,} bytes. Keep only the labels in it.")
        for rows in _readings(path):
            for start, row in enumerate(rows[:MOST_TITLE_ROWS]):
                if is_header(names := [column_name(cell) for cell in row]):
                    below = enumerate(rows[start + 1 :], start=start + 2)
                    return {
                        line: dict(zip(names, [*cells, *[""] * len(names)], strict=False))
                        for line, cells in below
                        if any(cells)
                    }
    raise InputError(f"{path.name} has no row that names {needs}. Add one, and save it as Excel or as CSV in UTF-8.")


def column_name(text: str) -> str:
    return "_".join(text.casefold().split())


def _readings(path: Path) -> list[list[list[str]]]:
    """Each sheet, or the text split at each separator."""
    if has_suffix(path, ".xlsx"):
        from openpyxl import load_workbook

        with closing(load_workbook(path, read_only=True, data_only=True)) as book:
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # one formatted cell in a far corner would fill billions of empty ones
            tables = [list(sheet.values) for sheet in book.worksheets]
    else:
        lines = path.read_text("utf-8-sig", errors="replace").splitlines(keepends=True)
        tables = [list(csv.reader(lines, delimiter=one, skipinitialspace=True)) for one in ",;\t"]
    return [[["" if cell is None else str(cell).strip() for cell in row] for row in table] for table in tables]
