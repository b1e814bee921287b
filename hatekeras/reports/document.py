"""Tables with their notes, as Markdown and as a page."""

import re
from dataclasses import dataclass
from pathlib import Path

from hatekeras.inert import printable
from hatekeras.reports.html import write_page

# By the column's title.
Cells = dict[str, str]


@dataclass(frozen=True)
class Section:
    title: str
    note: str
    rows: list[Cells]

    @property
    def header(self) -> list[str]:
        """The columns that some row fills."""
        titles = dict.fromkeys(title for row in sorted(self.rows, key=len)[::-1] for title in row)
        return [title for title in titles if any(row.get(title) for row in self.rows)]

    @property
    def grid(self) -> list[list[str]]:
        return [[row.get(title, "") for title in self.header] for row in self.rows]


@dataclass(frozen=True)
class Document:
    """Rows refer to `marks` by their numbers, from 1."""

    title: str
    notes: list[str]
    sections: list[Section]
    marks: list[str]

    def markdown(self) -> str:
        blocks = [f"## {self.title}", *self.notes]
        for section in self.sections:
            header, *rows = (
                " | ".join(map(_inert, row)) for row in [section.header, *section.grid]
            )
            rule = " | ".join(["---"] * len(section.header))
            lines = (f"| {line} |" for line in [header, rule, *rows])
            blocks += [f"### {section.title}", section.note, "\n".join(lines)]
        if self.marks:
            listed = (
                f"{number}. {_inert(mark)}" for number, mark in enumerate(self.marks, start=1)
            )
            blocks += ["### Marks", "\n".join(listed)]
        return "\n\n".join(filter(None, blocks)) + "\n"

    def write_page(self, path: Path) -> None:
        write_page(path, "document.html", document=self)


def _inert(text: str) -> str:
    # A cell may hold a piece of a tweet. An underscore inside a word means nothing to Markdown.
    return re.sub(r"[\\`*|<>\[\]&~$]|\b_|_\b", r"\\\g<0>", printable(text))
