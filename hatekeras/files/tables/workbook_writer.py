"""Writes rows as an Excel workbook, in constant memory."""

import shutil
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, BinaryIO

from hatekeras.errors import HatekerasError
from hatekeras.files.escaping import encodable

# Excel keeps only 15 digits of a number, so a longer one, such as a tweet's id, is written as text.
_LARGEST_EXACT = 10**15


def write_workbook(rows: Iterable[Sequence[Any]], file: BinaryIO) -> None:
    """Writes a header and its rows. A string is always a string cell, never a formula."""
    import xlsxwriter

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "scores.xlsx")
        options = {"constant_memory": True, "tmpdir": folder, "use_zip64": True}
        with xlsxwriter.Workbook(path, options) as workbook:
            sheet = workbook.add_worksheet("scores")
            sheet.freeze_panes(1, 0)
            for row, values in enumerate(rows):
                if any(_write(sheet, row, column, value) for column, value in enumerate(values)):
                    raise HatekerasError(
                        f"Row {row + 1:,} does not fit in a sheet, which holds 1,048,576 rows, "
                        "16,384 columns and 32,767 characters a cell. Write a .csv file instead."
                    )
        with path.open("rb") as written:
            shutil.copyfileobj(written, file)


def _write(sheet: Any, row: int, column: int, value: Any) -> int:
    """Writes one cell, and returns XlsxWriter's status, which is not 0 if the value did not fit."""
    if value is None or value == "":
        return 0
    if isinstance(value, float) or (isinstance(value, int) and abs(value) < _LARGEST_EXACT):
        return sheet.write_number(row, column, value)
    text = encodable(str(value))
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter takes "<r>...</r>" for its own rich-text XML and does not escape it. Writing
        # the text as three fragments makes it escape each one.
        return sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    return sheet.write_string(row, column, text)
