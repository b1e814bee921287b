"""Renders the reports' Jinja templates, and lays out tables as Markdown or as HTML."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from hatekeras.files.atomic import replacing_file
from hatekeras.files.escaping import markdown_text, printable
from hatekeras.sections import Section, as_html, as_markdown

_TEMPLATES = Environment(
    loader=PackageLoader("hatekeras.reports", "."),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= {"printable": printable, "count": "{:,}".format, "figure": "{:.3f}".format}
_TEMPLATES.filters["html"] = lambda section: Markup(as_html(section))


def write_page(path: Path, template: str, *, private: bool = False, **values: Any) -> Path:
    page = _TEMPLATES.get_template(template).render(values)
    with replacing_file(path, private=private) as file:
        file.write(page)
    return path


# `Cells` has one row's cells, keyed by column title.
Cells = dict[str, str]


@dataclass(frozen=True)
class Grid:
    title: str
    note: str
    rows: list[Cells]

    @property
    def header(self) -> list[str]:
        """The titles of the columns that are non-empty in at least one row."""
        titles = dict.fromkeys(title for row in sorted(self.rows, key=len)[::-1] for title in row)
        return [title for title in titles if any(row.get(title) for row in self.rows)]

    @property
    def cells(self) -> list[list[str]]:
        return [[row.get(title, "") for title in self.header] for row in self.rows]

    @property
    def section(self) -> Section:
        # Non-breaking spaces keep an interval such as "0.61 to 0.65" on one line in HTML.
        rows = [[cell.replace(" to ", "\u00a0to\u00a0") for cell in row] for row in self.cells]
        return Section(self.note, self.header, rows)


@dataclass(frozen=True)
class Document:
    """A page of tables, whose rows refer to `footnotes` by number, counting from 1."""

    title: str
    notes: list[str]
    sections: list[Grid]
    footnotes: list[str]

    def markdown(self) -> str:
        blocks = [f"# {self.title}", *self.notes]
        for section in self.sections:
            table = as_markdown([Section("", section.header, section.cells)])
            blocks += [f"## {section.title}", section.note, table]
        if self.footnotes:
            listed = (
                f"{number}. {markdown_text(footnote)}"
                for number, footnote in enumerate(self.footnotes, start=1)
            )
            blocks += ["## Notes", "\n".join(listed)]
        return "\n\n".join(filter(None, blocks)) + "\n"

    def plain_sections(self) -> Iterator[Section]:
        yield Section(" ".join(self.notes), title=self.title)
        for each in self.sections:
            yield Section(each.note, each.header, each.cells, each.title)
        for number, footnote in enumerate(self.footnotes, start=1):
            yield Section(f"{number}. {footnote}")
