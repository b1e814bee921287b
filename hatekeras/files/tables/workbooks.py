"""Reads a sheet of an Excel or OpenDocument workbook through pandas."""

import datetime
import logging
import re
import zipfile
from pathlib import Path
from typing import Any

import pandas as pd
from python_calamine import CalamineError, SheetVisibleEnum

from hatekeras.errors import HatekerasError, first_line, quoted
from hatekeras.files.tables import headers
from hatekeras.files.tables.columns import name_key
from hatekeras.files.tables.streams import UNPACKING_ERRORS, check_unpacked_size
from hatekeras.files.tables.table import Table, TableOptions, plain_value
from hatekeras.limits import MAX_SHEET_CELLS, MAX_WORKBOOK_BYTES

logger = logging.getLogger(__name__)

Grid = list[list[Any]]
_CELL_WITH_VALUE = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]{1,3})(\d{1,7})"[^>]*(?<!/)>')


def read_workbook(name: str, path: Path, options: TableOptions) -> Table:
    try:
        if zipfile.is_zipfile(path):
            _check_size(name, path)
        with path.open("rb") as file, pd.ExcelFile(file, engine="calamine") as workbook:
            sheet, grid = _choose_sheet(name, workbook, options)
    except (CalamineError, RuntimeError, *UNPACKING_ERRORS) as error:
        raise HatekerasError(
            f"{name} is cut off, has a password or is no workbook ({first_line(error)}). "
            "Save it again as xlsx or CSV."
        ) from error
    if not any(map(headers.count_filled, grid[:200])):
        return Table(name, [f"sheet {sheet!r}"], ["text"], iter(()))
    index, header = -1, [str(number + 1) for number in range(len(grid[0]))]
    if not options.no_header:
        index = headers.choose_header(name, grid[:200], options)
        header = grid[index]
    form = [f"sheet {sheet!r}"]
    if index > 0:
        form.append(f"header in row {index + 1}")
    body = (headers.GridRow(*row) for row in enumerate(grid[index + 1 :], start=index + 2))
    columns = headers.name_columns(name, header, grid[index + 1 :])
    rows = headers.name_cells(name, body, header, columns)
    return Table(name, form, list(columns.values()), rows, "row", is_from_spreadsheet=True)


def _check_size(name: str, path: Path) -> None:
    """Raises if a workbook is too large to load into memory.

    A sheet is loaded as a full rectangle, so one stray cell far from the data can make it huge.
    """
    with zipfile.ZipFile(path) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        check_unpacked_size(name, path.stat().st_size, unpacked)
        if unpacked > MAX_WORKBOOK_BYTES:
            raise HatekerasError(
                f"{name} unpacks to over {MAX_WORKBOOK_BYTES // 10**6} MB, which is the limit for "
                "a workbook. Save it as CSV."
            )
        for sheet in filter(re.compile(r"xl/worksheets/[^/]+\.xml").fullmatch, archive.namelist()):
            last, height = b"", 0
            for match in _CELL_WITH_VALUE.finditer(archive.read(sheet)):
                last, height = max(last.rjust(3), match[1].rjust(3)), max(height, int(match[2]))
            # Column letters are a number in base 26, where A is 1 and AA is 27.
            width = sum((letter - 64) * 26**at for at, letter in enumerate(last.strip()[::-1]))
            if width * height > MAX_SHEET_CELLS:
                raise HatekerasError(
                    f"A sheet of {name} reaches {last.decode().strip()}{height}, over the limit of "
                    f"{MAX_SHEET_CELLS:,} cells. Delete the stray cells, or save it as CSV."
                )


def _choose_sheet(name: str, workbook: pd.ExcelFile, options: TableOptions) -> tuple[str, Grid]:
    """Returns the name and cells of the `--sheet`, or else of the one visible sheet with texts."""
    if len(options.sheet) > 1:
        raise HatekerasError("--sheet takes one sheet. Save each as a file, and repeat --data.")
    hidden = [
        s.name for s in workbook.book.sheets_metadata if s.visible != SheetVisibleEnum.Visible
    ]
    sheets = [sheet for sheet in workbook.sheet_names if sheet not in hidden]
    if options.sheet:
        sheets = [
            sheet for sheet in workbook.sheet_names if name_key(sheet) == name_key(options.sheet[0])
        ]
        if not sheets:
            raise HatekerasError(
                f"{name} has no sheet {options.sheet[0]!r}. Give --sheet one of "
                f"{quoted(workbook.sheet_names)}."
            )
    frames = pd.read_excel(workbook, sheets, header=None, dtype=object, na_filter=False)
    grids = {s: [[*map(_value, row)] for row in f.to_numpy()] for s, f in frames.items() if f.size}
    tables = {s: g for s, g in grids.items() if headers.find_header(g[:200], options) is not None}
    if len(tables or grids) > 1:
        raise HatekerasError(
            f"{name} has several sheets that could hold the texts: {quoted(tables or grids)}. "
            "Choose one with --sheet."
        )
    if others := [sheet for sheet in grids if tables and sheet not in tables]:
        logger.info("Sheets of %s passed over for having no text column: %s", name, quoted(others))
    return next(iter((tables or grids).items()), ("", []))


def _value(value: Any) -> Any:
    # pandas reads a date cell as a datetime at midnight, so that is turned back into a date.
    is_day = isinstance(value, datetime.datetime) and value.time() == datetime.time()
    return plain_value(value.date() if is_day else value)
