"""What every reader takes and gives."""

import datetime
import itertools
import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from hatekeras.errors import HatekerasError

PLAIN_LINES = "plain lines"
NOTICES = "notices and entries with no text"


class NoTextsError(HatekerasError):
    """A file has no comments that can be found. In a folder, such a file is passed over."""


@dataclass(frozen=True)
class TableOptions:
    """What the user has settled. The rest is detected.

    Each field is the command-line flag of the same name. Of several names for the text or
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
    """How to read labelled data. Each field is the flag of the same name."""

    label_column: tuple[str, ...] = ()
    attribute_column: tuple[str, ...] = ()
    split_column: tuple[str, ...] = ()
    group_column: tuple[str, ...] = ()
    skip_bad_rows: bool = False
    hateful: tuple[str, ...] = ()
    map: tuple[str, ...] = ()


class FrameSource(str):
    """A DataFrame, under a name that can stand wherever a file's name does."""

    frame: Any

    def __new__(cls, frame: Any, number: int = 0) -> Self:
        source = super().__new__(cls, f"dataframe_{number + 1}" if number else "dataframe")
        source.frame = frame if frame.ndim == 2 else frame.to_frame("text")
        return source

    def __reduce__(self) -> tuple[Any, ...]:
        return str.__new__, (type(self), str(self)), vars(self)


class Row(NamedTuple):
    """One row of a table.

    Attributes:
        number: Where the user finds it, counted from 1 in the table's `unit`.
        cells: Values that JSON can hold, by column name.
        fault: Why the cells cannot be trusted, as the end of a sentence about the row.
        file: The file that it is from, in a table that joins several.
    """

    number: int
    cells: dict[str, Any]
    fault: str | None = None
    file: str | None = None

    @property
    def size(self) -> int:
        """About how many characters the row holds."""
        try:
            return sum(map(len, map(str, self.cells.values())))
        except RecursionError as error:
            raise HatekerasError(
                f"Record {self.number:,} has a field that is nested too deeply to copy. Delete it."
            ) from error


@dataclass
class Table:
    """Rows to be read once.

    Attributes:
        form: Words for what was detected, such as `CSV`.
        columns: The column names. Unless `is_rectangular`, later rows may bring more.
        unit: What a row's number counts: `line`, `row` or `record`.
        is_from_spreadsheet: Whether the file shows that its owner works in a spreadsheet.
        layout: The site whose export the file is laid out like, if it is a known one.
        text_column: The column of texts, if the reader made that column itself.
        text_source: Words for where the texts of that column were found.
        passed_over: What the reader left out, counted as the rows are read.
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
        """Returns the rows that come next, and leaves them to be read."""
        rows = list(itertools.islice(self.rows, count))
        self.rows = itertools.chain(rows, self.rows)
        return rows

    def place(self, row: Row) -> str:
        return f"{self.unit} {row.number:,}" + (f" of {row.file}" if row.file else "")


def plain_value(value: Any) -> Any:
    """Returns a typed cell as a value that JSON can hold."""
    match value:
        case None | str() | int():
            return value
        case float():
            return value if math.isfinite(value) else None
        case bytes():
            return value.decode(errors="replace")
        case datetime.date() | datetime.time():
            return value.isoformat()
        case _ if hasattr(value, "tolist"):  # NumPy's arrays and scalars
            return plain_value(value.tolist())
        case list() | tuple():
            return [plain_value(item) for item in value]
        case dict():
            return {str(key): plain_value(item) for key, item in value.items()}
    return str(value)


def as_text(value: Any) -> str | None:
    """Returns the text in a cell, or None if the cell holds nothing or a structure."""
    if isinstance(value, str):
        return str(value)
    return str(value).lower() if isinstance(value, int | float) else None


def is_blank(value: Any) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())
