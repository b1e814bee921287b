"""Reads text files that are not tables: chat exports, fastText's format, and one text a line."""

import re
from collections.abc import Iterator

from hatekeras.files.tables.decoding import OVERLONG, whole_lines
from hatekeras.files.tables.details import Details
from hatekeras.files.tables.export_layouts import NotTexts, export_layouts
from hatekeras.files.tables.streams import Stream
from hatekeras.files.tables.table import NOTICES, PLAIN_LINES, NoTextsError, Row, Table
from hatekeras.limits import MAX_LINE_CHARACTERS

_FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__([^\s,]+),?(?!\S)\s*")
# Phones put these invisible Unicode marks around dates and names to set the text direction.
_DIRECTION_MARKS = "\u200e\u200f\u202a\u202b\u202c"
_LINES_TRIED = 500
_CHARACTERS_TRIED = 500


def read_line_format(name: str, sample: list[str], lines: Iterator[str]) -> Table | None:
    """Reads a chat export or fastText's format, or returns None if the file is neither.

    `sample` has the file's first lines, and `lines` has all of them.
    """
    first = _first_lines(sample, None)
    labelled = [bool(_FASTTEXT_LABEL.search(line)) for line in first]
    if any(labelled[:1]) and sum(labelled) > len(first) / 2:
        return Table(name, ["fastText's format"], ["label", "text"], _fasttext_rows(lines))
    for chat in export_layouts().chats:
        pattern = chat.line
        for part, expression in export_layouts().chat_parts.items():
            pattern = pattern.replace(part, expression)
        start = re.compile(f"[{_DIRECTION_MARKS}]*{pattern}")
        if _is_chat([start.match(line) for line in first]):
            form, columns = [f"laid out like {chat.name}'s"], [*Details._fields, "text"]
            table = Table(name, form, columns, iter(()), layout=chat.name)
            table.rows = _messages(table, start, lines)
            return table
    return None


def read_plain_lines(name: str, lines: Iterator[str]) -> Table:
    numbered = enumerate(whole_lines(lines), start=1)
    rows = (Row(n, {"text": line}, OVERLONG if line is None else None) for n, line in numbered)
    return Table(name, [PLAIN_LINES], ["text"], rows)


def refuse_by_start(stream: Stream, sample: list[str]) -> None:
    """Raises if the file begins like a web page, a database dump or another known non-table."""
    start = "".join(sample[:_LINES_TRIED])[:10_000].lstrip()
    for kind in export_layouts().not_texts:
        if kind.start and re.match(kind.start, start):
            raise _not_texts(stream, kind)


def refuse_by_lines(stream: Stream, sample: list[str]) -> None:
    """Raises an error if the file's suffix or its lines show it to be markup, code or a log."""
    first = _first_lines(sample, _CHARACTERS_TRIED)
    for kind in export_layouts().not_texts:
        matches = sum(bool(re.match(kind.line, line)) for line in first) if kind.line else 0
        if stream.suffix in kind.suffixes or (matches > 1 and matches >= 0.6 * len(first)):
            raise _not_texts(stream, kind)


def _not_texts(stream: Stream, kind: NotTexts) -> NoTextsError:
    remedy = "Export the comments as JSON, XML or CSV, or save one on each line of a .txt file."
    if "archive" in kind.name:
        remedy = "Unpack it, and name the folder."
    return NoTextsError(f"{stream.name} is {kind.name}, so its lines are not comments. {remedy}")


def _first_lines(sample: list[str], length: int | None) -> list[str]:
    """Returns the first non-blank lines, each cut to its first and last `length` characters."""
    lines = [line.rstrip("\r\n") for line in sample[:_LINES_TRIED] if line.strip()]
    return [a[:length] + a[length:][-length:] for a in lines] if length else lines


def _is_chat(starts: list[re.Match[str] | None]) -> bool:
    """Whether a file is a chat, given each line's match with the start of a message, or None."""
    found = list(filter(None, starts))
    if not found or sum(bool(start["author"]) for start in found) < len(found) / 5:
        return False
    # A list of ordinary comments may happen to begin with one pasted chat message. So a message in
    # the first three lines shows a chat only if more follow or the file is very short.
    begins_so = any(starts[:3]) and (len(found) > 2 or (starts[0] and len(starts) <= 3))
    return bool(begins_so) or len(found) > max(1, len(starts) / 2)


def _fasttext_rows(lines: Iterator[str]) -> Iterator[Row]:
    for number, line in enumerate(whole_lines(lines), start=1):
        if line is None:
            yield Row(number, {"label": None, "text": None}, OVERLONG)
        elif line.strip():
            labels = _FASTTEXT_LABEL.findall(line)
            label = labels if len(labels) > 1 else next(iter(labels), None)
            yield Row(number, {"label": label, "text": _FASTTEXT_LABEL.sub("", line).strip()})


def _messages(table: Table, start: re.Pattern[str], lines: Iterator[str]) -> Iterator[Row]:
    """Yields a row for each chat message, and skips system messages such as "Ann joined"."""
    for index, (number, match, text) in enumerate(_entries(start, lines)):
        author, time = (match["author"], match["time"]) if match else (None, None)
        name = author.strip(_DIRECTION_MARKS) if author else author
        details = Details(None, name, time, None, None)
        cells = details._asdict() | {"text": text}
        if text is None:
            yield Row(number, cells, OVERLONG)
        elif not match and not text.strip():
            continue
        # System messages, such as "Ann joined", are skipped. They have no author, except that the
        # first entry of an iPhone's export has the chat's name as its author and starts with an
        # invisible direction mark.
        elif match and "\n" not in text and (not author or (not index and text[:1] == "\u200e")):
            table.passed_over[NOTICES] += 1
        else:
            yield Row(number, cells)


def _entries(
    start: re.Pattern[str], lines: Iterator[str]
) -> Iterator[tuple[int, re.Match[str] | None, str | None]]:
    """Groups a chat's lines into entries, each a message or a notice.

    Each item is the entry's first line number, its match with `start`, and its text, which is None
    if it is over the length limit.
    """
    first, match, size = 1, None, 0
    parts: list[str] = []

    def text() -> str | None:
        return None if size > MAX_LINE_CHARACTERS else "\n".join(parts).rstrip()

    for number, line in enumerate(whole_lines(lines), start=1):
        # The pattern expects a space after the author, which an editor may have trimmed from an
        # empty message.
        if line and (found := start.match(f"{line} ")):
            if size:
                yield first, match, text()
            first, match, parts, size, line = number, found, [], 0, line[found.end() :]
        size += MAX_LINE_CHARACTERS + 1 if line is None else len(line) + 1
        if line is not None and size <= MAX_LINE_CHARACTERS:
            parts.append(line)
    if size:
        yield first, match, text()
