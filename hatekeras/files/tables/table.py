"""The types that all readers share: their options, and the tables and rows that they return."""

import datetime
import itertools
import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from hatekeras.errors import HatekerasError

# `Table.form` lists phrases that describe a file's format. This one marks a file that has one text
# on each line.
PLAIN_LINES = "plain lines"
# `Table.passed_over` counts system messages, such as "Ann joined", under this key.
NOTICES = "notices and entries with no text"


class NoTextsError(HatekerasError):
    """No comments were found in a file. When a folder is read, such a file is skipped."""


@dataclass(frozen=True)
class TableOptions:
    """The user's settings for reading a table. Whatever is left unset is detected.

    Each field is the command-line flag of the same name. If several names are given for the text or
    split column, the first that a file has is used.
    """

    text_column: tuple[str, ...] = ()
    separator: str | None = None
    encoding: str | None = None
    sheet: tuple[str, ...] = ()
    no_header: bool = False
    no_quotes: bool = False
    backslash_quotes: bool = False


@dataclass(frozen=True)
class DataOptions(TableOptions):
    """The settings for reading labelled data. Each field is the command-line flag of that name."""

    label_column: tuple[str, ...] = ()
    attribute_column: tuple[str, ...] = ()
    split_column: tuple[str, ...] = ()
    group_column: tuple[str, ...] = ()
    skip_bad_rows: bool = False
    hateful: tuple[str, ...] = ()
    map: tuple[str, ...] = ()


class FrameSource(str):
    """A DataFrame wrapped in a string, so that it can be passed in place of a file name."""

    frame: Any

    def __new__(cls, frame: Any, number: int = 0) -> Self:
        source = super().__new__(cls, f"dataframe_{number + 1}" if number else "dataframe")
        source.frame = frame if frame.ndim == 2 else frame.to_frame("text")
        return source

    def __reduce__(self) -> tuple[Any, ...]:
        # By default, copying or unpickling would call `__new__` with the name as the frame.
        return str.__new__, (type(self), str(self)), vars(self)


class Row(NamedTuple):
    """One row of a table.

    Attributes:
        number: The row's position as the user sees it, counted from 1 in the table's `unit`.
        cells: The row's values by column name. All are JSON-serialisable.
        fault: What is malformed about the row, worded to follow "Line 7 ...", or None.
        file: The file that the row came from, if the table combines several files.
    """

    number: int
    cells: dict[str, Any]
    fault: str | None = None
    file: str | None = None

    @property
    def size(self) -> int:
        """The approximate number of characters in the row."""
        try:
            return sum(map(len, map(str, self.cells.values())))
        except RecursionError as error:
            raise HatekerasError(
                f"Record {self.number:,} has a field that is nested too deeply to copy. Delete it."
            ) from error


@dataclass
class Table:
    """A file's columns, and an iterator over its rows that can be consumed only once.

    Attributes:
        form: Phrases that describe the detected format in the log, such as `CSV` and `UTF-8`.
        columns: The column names. Unless `is_rectangular`, later rows may bring more.
        unit: What a row's number counts: `line`, `row` or `record`.
        is_from_spreadsheet: Whether the file is a workbook or is encoded as spreadsheets save text,
            which suggests that the user will open the output in a spreadsheet too.
        layout: The name of the site whose export format the file has, or "" if it is unknown.
        text_column: The name of the text column, if the reader created that column.
        text_source: A phrase for the log that says where the reader found those texts.
        passed_over: Counts of skipped entries by kind. They grow as the rows are consumed.
        is_rectangular: Whether every row has the same columns, as in CSV but not in JSON.
    """

    name: str
    form: list[str]
    columns: list[str]
    rows: Iterator[Row] = field(repr=False)
    unit: str = "line"
    is_rectangular: bool = True
    is_from_spreadsheet: bool = False
    layout: str = ""
    text_column: str | None = None
    text_source: str = ""
    passed_over: Counter[str] = field(default_factory=Counter)

    def first_rows(self, count: int = 200) -> list[Row]:
        """Returns the next `count` rows without consuming them."""
        rows = list(itertools.islice(self.rows, count))
        self.rows = itertools.chain(rows, self.rows)
        return rows

    def place(self, row: Row) -> str:
        """Returns a row's position for a message, such as "line 7 of a.csv"."""
        return f"{self.unit} {row.number:,}" + (f" of {row.file}" if row.file else "")


def plain_value(value: Any) -> Any:
    """Converts a cell from NumPy, Parquet or a workbook to a JSON-serialisable value."""
    match value:
        case None | str() | int():
            return value
        case float():
            return value if math.isfinite(value) else None
        case bytes():
            return value.decode(errors="replace")
        case datetime.date() | datetime.time():
            return value.isoformat()
        case _ if hasattr(value, "tolist"):  # NumPy's arrays and scalars have this method.
            return plain_value(value.tolist())
        case list() | tuple():
            return [plain_value(item) for item in value]
        case dict():
            return {str(key): plain_value(item) for key, item in value.items()}
    return str(value)


def as_text(value: Any) -> str | None:
    """Returns a string, number or boolean as text, and None for any other value."""
    if isinstance(value, str):
        return str(value)
    return str(value).lower() if isinstance(value, int | float) else None


def is_blank(value: Any) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())
