"""The base of every typed result, and how results print in a terminal and in a notebook."""

import io
import sys
from collections.abc import Iterable, Sequence
from html import escape
from typing import Annotated, Any, Literal, NamedTuple, TypeVar

from pydantic import BaseModel, ConfigDict, Field
from rich.console import Console
from rich.table import Table

from hatekeras.files.escaping import printable

Value = TypeVar("Value")
# An optional field that is left out of the JSON while it is None.
Omitted = Annotated[Value | None, Field(exclude_if=lambda value: value is None)]
Interval = tuple[float, float]


class Record(BaseModel):
    """An immutable record. `model_dump` and `model_dump_json` give its stored form."""

    model_config = ConfigDict(frozen=True, validate_by_name=True, serialize_by_alias=True)


class Section(NamedTuple):
    """A note, a table, or a note above a table. Any part may hold a user's text."""

    note: str = ""
    header: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    title: str = ""


class Displayable:
    """A mixin that renders a result's `sections` as text for `print` and as HTML for a notebook."""

    def sections(self) -> Iterable[Section]:
        raise NotImplementedError

    def __str__(self) -> str:
        return as_text(self.sections())

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))

    def _repr_html_(self) -> str:
        return "".join(map(as_html, self.sections()))


def notes(caveats: Iterable[str]) -> list[Section]:
    return [Section(f"Note: {caveat}") for caveat in caveats]


def as_text(sections: Iterable[Section]) -> str:
    lines = []
    for note, header, rows, title in sections:
        if title or note:
            lines.append(printable(". ".join(filter(None, [title, note]))))
        if rows:
            lines.append(text_table(header, rows))
    return "\n".join(lines).rstrip("\n")


def text_table(header: Sequence[str], rows: Iterable[Sequence[str]], numeric: bool = True) -> str:
    """Lays out a table. If it is `numeric`, all columns but the first are aligned right."""
    table = Table(box=None, pad_edge=False)
    for index, name in enumerate(header):
        side: Literal["left", "right"] = "right" if numeric and index else "left"
        table.add_column(printable(name), justify=side, overflow="fold")
    for row in rows:
        table.add_row(*map(printable, row))
    text, width = io.StringIO(), None if sys.stdout.isatty() else 200
    Console(file=text, width=width, markup=False, emoji=False, force_jupyter=False).print(table)
    return text.getvalue()


def as_html(section: Section) -> str:
    def tag(name: str, text: str, attributes: str = "") -> str:
        return f"<{name}{attributes}>{escape(printable(text))}</{name}>"

    html = tag("h3", section.title) * bool(section.title) + tag("p", section.note) * bool(
        section.note
    )
    if not section.rows:
        return html
    head = "".join(tag("th", name, ' scope="col"') for name in section.header)
    rows = (
        tag("th", name, ' scope="row"') + "".join(tag("td", cell) for cell in cells)
        for name, *cells in section.rows
    )
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    return f'{html}<div class="scroll"><table><thead><tr>{head}</tr></thead>{body}</table></div>'
