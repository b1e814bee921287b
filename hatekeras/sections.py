"""A result's notes and tables, and each format that they are written in."""

import csv
import io
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from html import escape
from typing import Literal, NamedTuple

from rich.console import Console
from rich.table import Table

from hatekeras.files.escaping import csv_text, latex_text, markdown_text, printable

FormatName = Literal["table", "markdown", "csv", "latex"]
_FIGURE = re.compile(r"[-+]?[\d.,]*%?")


class Section(NamedTuple):
    """A note, a table, or a note above a table. Any part may contain a user's text."""

    note: str = ""
    header: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    title: str = ""


def notes(caveats: Iterable[str]) -> list[Section]:
    return [Section(f"Note: {caveat}") for caveat in caveats]


def as_text(sections: Iterable[Section]) -> str:
    lines = []
    for note, header, rows, title in sections:
        if title or note:
            lines.append(printable(_caption(title, note)))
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

    html = tag("h3", section.title) if section.title else ""
    if section.note:
        html += tag("p", section.note)
    if not section.rows:
        return html
    head = "".join(tag("th", name, ' scope="col"') for name in section.header)
    rows = (
        tag("th", name, ' scope="row"') + "".join(tag("td", cell) for cell in cells)
        for name, *cells in section.rows
    )
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    return f'{html}<div class="scroll"><table><thead><tr>{head}</tr></thead>{body}</table></div>'


def as_markdown(sections: Iterable[Section]) -> str:
    blocks = []
    for note, header, rows, title in sections:
        blocks += [title and f"### {markdown_text(title)}", markdown_text(note)]
        if rows:
            head, *body = (" | ".join(map(markdown_text, row)) for row in (header, *rows))
            lines = (head, " | ".join(["---"] * len(header)), *body)
            blocks.append("\n".join(f"| {line} |" for line in lines))
    return "\n\n".join(filter(None, blocks))


def as_csv(sections: Iterable[Section]) -> str:
    """Writes the sections as CSV. A note is a row of one cell, and an empty line ends a table."""
    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    for note, header, rows, title in sections:
        lines = [[caption]] if (caption := _caption(title, note)) else []
        for line in (*lines, header, *rows, []) if rows else lines:
            writer.writerow(c if _FIGURE.fullmatch(c) else csv_text(printable(c)) for c in line)
    return text.getvalue().rstrip("\n")


def as_latex(sections: Iterable[Section]) -> str:
    """Writes the sections as LaTeX. The tables need the package booktabs."""
    blocks = []
    for note, header, rows, title in sections:
        blocks.append(latex_text(_caption(title, note)))
        if rows:
            head, *body = (" & ".join(map(latex_text, row)) + r" \\" for row in (header, *rows))
            start = rf"\begin{{tabular}}{{l{'r' * (len(header) - 1)}}}"
            lines = (start, r"\toprule", head, r"\midrule", *body, r"\bottomrule", r"\end{tabular}")
            blocks.append("\n".join(lines))
    return "\n\n".join(filter(None, blocks))


def _caption(title: str, note: str) -> str:
    return ". ".join(filter(None, [title, note]))


FORMATS: dict[str, Callable[[Iterable[Section]], str]] = {
    "table": as_text,
    "markdown": as_markdown,
    "csv": as_csv,
    "latex": as_latex,
}
