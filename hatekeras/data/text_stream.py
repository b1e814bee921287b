"""Streams the texts to score from plain lines or JSON Lines, in constant memory."""

import itertools
import json
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hatekeras.data.lines import NotTextError, decode_lines, is_overlong
from hatekeras.errors import HatekerasError
from hatekeras.limits import MAX_LINE_CHARACTERS, MAX_TEXT_BYTES

_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".ods", ".parquet")
# An indented document, or an array of objects.
_JSON_DOCUMENT = re.compile(r'[\[{]$|\[\s*\{\s*("|$)')
_TEXT_HEADERS = {"text", "comment", "tweet", "message"}
_WHAT_IS_READ = "Give a file with one text a line, or JSON Lines with a 'text' key."
_MAX_LEADING_BLANKS = 1000


@dataclass(frozen=True)
class InputRow:
    """One line of input.

    Attributes:
        text: What to score.
        columns: What to copy to the output.
        error: Why the line gives no text.
        size: How many characters the line had.
    """

    text: str = ""
    columns: dict[str, Any] = field(default_factory=dict)
    error: str | None = None
    size: int = 0

    @classmethod
    def of_text(cls, text: str) -> "InputRow":
        return cls(text, {"text": text}, size=len(text))


@dataclass(frozen=True)
class InputRows:
    """Rows to be read once, and their column names where those are known in advance."""

    rows: Iterator[InputRow]
    columns: list[str] | None


@contextmanager
def open_texts(source: str) -> Iterator[InputRows]:
    """Opens a file, or standard input for `-`, and works out its encoding and its format."""
    path = Path(source).expanduser()
    name, suffix = ("Standard input" if source == "-" else source), path.suffix.lower()
    with ExitStack() as stack:
        try:
            stream: Any = (
                sys.stdin.buffer if source == "-" else stack.enter_context(path.open("rb"))
            )
        except OSError as error:
            raise HatekerasError(
                f"Cannot read {source}: {error.strerror}. Check the path."
            ) from error
        if suffix in _TABLE_SUFFIXES:
            raise _table_error(name)
        try:
            lines = decode_lines(stream)
        except NotTextError as error:
            raise HatekerasError(
                f"{name} is binary or compressed, not text. {_WHAT_IS_READ}"
            ) from error
        opening = _up_to_first_content(lines)
        lines = itertools.chain(opening, lines)
        first_line = opening[-1].strip() if opening else ""
        if _is_table_header(first_line):
            raise _table_error(name)
        if _is_json_lines(first_line, suffix, name):
            yield InputRows(_json_rows(lines), None)
        else:
            yield InputRows(_plain_rows(lines), ["text"])


def _up_to_first_content(lines: Iterator[str]) -> list[str]:
    opening = []
    for line in itertools.islice(lines, _MAX_LEADING_BLANKS):
        opening.append(line)
        if line.strip():
            break
    return opening


def _is_table_header(line: str) -> bool:
    # A sentence has a space after its commas, and a header has none.
    names = [name.strip('"') for name in re.split("[,;\t]", line.lower())]
    is_header = all(re.fullmatch(r"(\w[\w .-]*)?", name) for name in names)
    return is_header and len(names) > 1 and not _TEXT_HEADERS.isdisjoint(names)


def _table_error(name: str) -> HatekerasError:
    return HatekerasError(f"{name} is a table, which --input does not read. {_WHAT_IS_READ}")


def _is_json_lines(first_line: str, suffix: str, name: str) -> bool:
    if _JSON_DOCUMENT.match(first_line) or (suffix == ".json" and first_line.startswith("[")):
        raise HatekerasError(f"{name} is one JSON document, not JSON Lines. {_WHAT_IS_READ}")
    if suffix in _JSON_SUFFIXES:
        return True
    if is_overlong(first_line):
        return first_line.startswith('{"')
    record = _parse_record(first_line) or {}
    # A file that calls itself text may hold a text that looks like JSON.
    return bool(_text_key(record) if suffix == ".txt" else record)


def _plain_rows(lines: Iterator[str]) -> Iterator[InputRow]:
    for number, line in enumerate(lines, start=1):
        yield _overlong_row(number) if is_overlong(line) else InputRow.of_text(line)


def _json_rows(lines: Iterator[str]) -> Iterator[InputRow]:
    for number, line in enumerate(lines, start=1):
        if is_overlong(line):
            yield _overlong_row(number)
        elif line.strip():
            yield _json_row(line, number)


def _json_row(line: str, number: int) -> InputRow:
    record = _parse_record(line)
    if record is None:
        error = f'Line {number} is not a JSON object. Write it as {{"text": "..."}}.'
        return InputRow(columns={"text": line}, error=error, size=len(line))
    text = record.get(_text_key(record) or "text")
    if isinstance(text, bool) or not isinstance(text, str | int | float):
        error = f"Line {number} has no string under the key 'text'. Its keys: {list(record)[:10]}"
        return InputRow(columns=record, error=error, size=len(line))
    return InputRow(str(text), record, size=len(line))


def _parse_record(line: str) -> dict[str, Any] | None:
    try:
        # NaN, which pandas writes for a gap, could not be written back as valid JSON.
        record = json.loads(line, strict=False, parse_constant=lambda _: None)
    except (ValueError, RecursionError):
        return None
    return record if isinstance(record, dict) else None


def _text_key(record: dict[str, Any]) -> str | None:
    if "text" in record:
        return "text"
    return next((key for key in record if key.strip().lower() == "text"), None)


def _overlong_row(number: int) -> InputRow:
    return InputRow(
        columns={"text": None},
        error=f"Line {number} has over {MAX_LINE_CHARACTERS:,} characters, and the limit for a "
        f"text is {MAX_TEXT_BYTES:,} bytes. Split it up.",
    )
