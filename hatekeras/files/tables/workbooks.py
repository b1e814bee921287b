"""Reads a sheet of an Excel or OpenDocument workbook."""

import logging
import re
import zipfile
import zlib
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from hatekeras.errors import HatekerasError, first_line, quoted
from hatekeras.files.tables import grids
from hatekeras.files.tables.columns import fold
from hatekeras.files.tables.streams import check_unpacked_size
from hatekeras.files.tables.table import Table, TableOptions, plain_value
from hatekeras.limits import MAX_SHEET_CELLS, MAX_WORKBOOK_BYTES

logger = logging.getLogger(__name__)


Grid = list[list[Any]]

_CELL_WITH_VALUE = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]{1,3})(\d{1,7})"[^>]*(?<!/)>')


def read_workbook(source: str, path: Path, options: TableOptions) -> Table:
    try:
        if zipfile.is_zipfile(path):
            _check_archive(source, path)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
            sheet, grid = _choose_sheet(source, workbook, options)
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise HatekerasError(
            f"{source} is cut off, has a password or is no workbook ({first_line(error)}). "
            "Save it again as xlsx or CSV."
        ) from error

    form, sample = [f"sheet {sheet!r}"], grid[: grids.SAMPLE_ROWS]
    if not any(map(grids.filled, sample)):
        return Table(source, form, ["text"], iter(()))
    if options.no_header:
        index, header = -1, grids.numbered_header(len(grid[0]))
    else:
        found = grids.find_header(sample, options)
        index = grids.choose_header(source, sample, found, options)
        header = grid[index]
        form += [f"header in row {index + 1}"] if index else []
    body = [grids.GridRow(*row) for row in enumerate(grid[index + 1 :], start=index + 2)]
    columns = grids.name_columns(source, header, body)
    rows = grids.name_cells(source, body, header, columns)
    return Table(source, form, list(columns.values()), rows, "row", is_from_spreadsheet=True)


def _check_archive(source: str, path: Path) -> None:
    """A workbook is read whole, and its sheet as one rectangle, so both are sized up first."""
    with zipfile.ZipFile(path) as archive:
        names = archive.namelist()
        if not any(name.startswith("xl/") or name == "content.xml" for name in names):
            raise HatekerasError(
                f"{source} is a zip archive and no workbook. Unpack it, and name the file inside."
            )
        size = sum(member.file_size for member in archive.infolist())
        check_unpacked_size(source, path.stat().st_size, size)
        if size > MAX_WORKBOOK_BYTES:
            raise HatekerasError(
                f"{source} unpacks to {size // 10**6:,} MB, over the limit of "
                f"{MAX_WORKBOOK_BYTES // 10**6} MB for a workbook. Save it as CSV."
            )
        for name in names:
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
                _check_extent(source, archive.read(name))


def _check_extent(source: str, sheet: bytes) -> None:
    columns, height = set(), 0
    for match in _CELL_WITH_VALUE.finditer(sheet):
        columns.add(match[1])
        height = max(height, int(match[2]))
    last = max(columns, key=lambda letters: (len(letters), letters), default=b"")
    width = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(last)))
    if width * height > MAX_SHEET_CELLS:
        raise HatekerasError(
            f"A sheet of {source} reaches {last.decode()}{height}, over the limit of "
            f"{MAX_SHEET_CELLS:,} cells. Delete the stray cells out there, or save it as CSV."
        )


def _choose_sheet(
    source: str, workbook: CalamineWorkbook, options: TableOptions
) -> tuple[str, Grid]:
    sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if len(options.sheet) > 1:
        raise HatekerasError("--sheet takes one sheet. Save each as a file, and repeat --data.")
    if options.sheet:
        for sheet in sheets:
            if fold(sheet.name) == fold(options.sheet[0]):
                return sheet.name, _grid(workbook, sheet.name)
        names = quoted(sheet.name for sheet in sheets)
        raise HatekerasError(
            f"{source} has no sheet {options.sheet[0]!r}. Give --sheet one of {names}."
        )

    visible = (sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible)
    used = {name: grid for name in visible if (grid := _grid(workbook, name))}
    tables = {
        name: grid
        for name, grid in used.items()
        if grids.find_header(grid[: grids.SAMPLE_ROWS], options) is not None
    }
    if len(tables or used) > 1:
        raise HatekerasError(
            f"{source} has several sheets that could hold the texts: {quoted(tables or used)}. "
            "Choose one with --sheet."
        )
    if others := [name for name in used if tables and name not in tables]:
        logger.info(
            "Sheets of %s passed over for having no text column: %s", source, quoted(others)
        )
    return next(iter((tables or used).items()), ("", []))


def _grid(workbook: CalamineWorkbook, name: str) -> Grid:
    rows = workbook.get_sheet_by_name(name).to_python(skip_empty_area=False)
    return [[_value(value) for value in row] for row in rows]


def _value(value: Any) -> Any:
    # A sheet stores every number as a float, and shows 12.0 as 12.
    return int(value) if isinstance(value, float) and value.is_integer() else plain_value(value)
