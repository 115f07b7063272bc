"""A cohort's results, as one table and one page. Names in them stay text."""

import csv
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote

from mskai import NOTICE

PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<title>{title}</title>
<style>
  body {{ font: 15px system-ui, sans-serif; margin: 2em; }}
  table {{ border-collapse: collapse; }}
  td, th {{ border-bottom: 1px solid #ccc; padding: 0.4em 0.8em; text-align: left; vertical-align: top; }}
  th {{ background: white; position: sticky; top: 0; }}
  img {{ height: 160px; }}
  .failed {{ background: #fdece5; }}
</style>
<h1>{title}</h1>
<p>{notice}</p>
<table>
{rows}
</table>
</html>
"""


@dataclass(frozen=True)
class Row:
    name: str
    failure: str
    values: dict[str, Any]
    warnings: list[str]


def write_cohort(folder: Path, method: str, rows: list[Row]) -> None:
    columns = list({column: None for row in rows for column in row.values})
    header = ["case", "status", *columns, "message"]
    table = [
        [
            row.name,
            "failed" if row.failure else "done",
            *(row.values.get(column) for column in columns),
            row.failure or " ".join(row.warnings),
        ]
        for row in rows
    ]
    # Excel takes a file for UTF-8 only if it starts with the byte order mark.
    with (folder / "results.csv").open("w", newline="", encoding="utf-8-sig", errors="replace") as file:
        csv.writer(file).writerows([header, *([_as_text(cell) for cell in cells] for cells in table)])

    lines = ["<tr>" + "".join(f"<th>{escape(title)}</th>" for title in [*header, "preview"]) + "</tr>"]
    for row, cells in zip(rows, table, strict=True):
        picture = f"cases/{quote(row.name, safe='', errors='surrogateescape')}/preview.png"
        preview = "" if row.failure else f'<a href="{picture}"><img src="{picture}" loading="lazy" alt="preview"></a>'
        texts = "".join(f"<td>{'' if cell is None else escape(str(cell))}</td>" for cell in cells)
        lines.append(f'<tr class="{cells[1]}">{texts}<td>{preview}</td></tr>')
    title = f"{method}: {sum(not row.failure for row in rows)} of {len(rows)} cases done"
    (folder / "index.html").write_text(
        PAGE.format(title=title, notice=NOTICE, rows="\n".join(lines)), "utf-8", "replace"
    )


def _as_text(cell: Any) -> Any:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell
