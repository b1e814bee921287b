"""Turns a stream into lines of text, strictly."""

import codecs
import io
import math
import re
from collections.abc import Iterator
from contextlib import suppress

import charset_normalizer

from hatekeras.errors import HatekerasError
from hatekeras.files.tables.streams import Stream
from hatekeras.limits import MAX_LINE_CHARACTERS

OVERLONG = f"has over {MAX_LINE_CHARACTERS:,} characters, the limit for a line. Split it up"
# Nearly any byte is valid Windows-1252. This is how UTF-8 and other scripts look when read as it.
_GARBLED = re.compile(r"[ÃÂ][\xa0-\xbf]|â€|ðŸ|(?:([À-ÿ])(?!\1)){4}")
# A declaration of UTF-8 often outlives a save in another encoding, so only others are believed.
_XML_ENCODING = re.compile(rb"""(?i)\s*<\?xml[^>]*\sencoding=["'](?!utf|[us-]*ascii)([\w-]+)""")


def encoding_of(stream: Stream, named: str | None) -> str:
    if named:
        try:
            "a".encode(named)
        except (LookupError, ValueError) as error:
            raise HatekerasError(f"--encoding {named} is no text encoding. Try utf-8.") from error
        return codecs.lookup(named).name
    head = stream.head
    if declared := _XML_ENCODING.match(head):
        with suppress(LookupError):
            "a".encode(name := declared[1].decode())
            return codecs.lookup(name).name
    # The head of a long file may end within a character.
    while len(head) > 4000 and (len(head) % 2 or not head[-2:].isascii()):
        head = head[:-1]
    known = ["utf_8", "utf_16", "utf_32", "cp1252"]
    matches = charset_normalizer.from_bytes(head, cp_isolation=known, threshold=math.inf)
    # Not best(), which takes the valid UTF-8 of "h@t€" for Windows-1252.
    names = [match.encoding for match in matches if match.encoding != "cp1252" or match.chaos < 0.2]
    found = min(names, key="cp1252".__eq__, default="utf_8")
    if found not in ("utf_16", "utf_32") and head.count(0) > len(head) / 5:
        raise _not_text(stream, 1, "text")
    return codecs.lookup(found).name


def read_lines(stream: Stream, encoding: str, is_guess: bool) -> Iterator[str]:
    """Yields each line with its end. One past the limit comes in pieces, and is never held."""
    file, number = io.TextIOWrapper(stream.file, encoding, newline=""), 1
    try:
        while line := file.readline(MAX_LINE_CHARACTERS + 2):
            if is_guess and encoding == "cp1252" and _GARBLED.search(line):
                raise _not_text(stream, number, "in the encoding of the other lines")
            # Files joined with `cat` have a byte order mark at each joint.
            yield line.lstrip("\ufeff") if line[0] == "\ufeff" and not is_overlong(line) else line
            number += line.endswith(("\n", "\r"))
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            before = error.object[: error.start].decode(error.encoding, "replace")
            number += count_line_ends(before)
        raise _not_text(stream, number, encoding.upper()) from error


def _not_text(stream: Stream, line: int, expected: str) -> HatekerasError:
    return HatekerasError(
        f"{stream.name}: line {line:,} is not {expected}. Mend that line, or name the file's "
        "encoding, such as --encoding cp1252, cp1251 or utf-16-le. If it is a binary file, export "
        "it as CSV, xlsx, JSON or Parquet."
    )


def count_line_ends(text: str) -> int:
    ends = text.count("\n")
    return ends + text.count("\r") - text.count("\r\n") if "\r" in text else ends


def is_overlong(line: str) -> bool:
    return len(line) > MAX_LINE_CHARACTERS and len(line.rstrip("\r\n")) > MAX_LINE_CHARACTERS


def whole_lines(lines: Iterator[str]) -> Iterator[str | None]:
    """Yields each line without its end, or None for one past the limit."""
    for line in lines:
        yield None if (is_long := is_overlong(line)) else line.rstrip("\r\n")
        while is_long and not line.endswith(("\r", "\n")):
            line = next(lines, "\n")
