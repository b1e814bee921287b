"""Detects a file's text encoding and decodes its lines. Invalid bytes raise an error."""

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

# This error message is appended to a line's position, as in "Line 7 has over ...".
OVERLONG = f"has over {MAX_LINE_CHARACTERS:,} characters, the limit for a line. Split it up"
# Almost any bytes decode as Windows-1252 without an error, so a wrong guess shows only as garbled
# text (mojibake). This pattern matches what UTF-8 or a non-Latin script looks like when it is
# wrongly decoded as Windows-1252.
_GARBLED = re.compile(r"[ÃÂ][\xa0-\xbf]|â€|ðŸ|(?:([À-ÿ])(?!\1)){4}")
# An XML file often still declares UTF-8 after an editor has saved it in another encoding. This
# pattern therefore matches only declarations of encodings other than Unicode and ASCII.
_XML_ENCODING = re.compile(rb"""(?i)\s*<\?xml[^>]*\sencoding=["'](?!utf|[us-]*ascii)([\w-]+)""")


def encoding_of(stream: Stream, named: str | None) -> str:
    """Returns the encoding that the user named, that an XML file declares, or that is detected."""
    if named:
        try:
            # Unlike `codecs.lookup`, encoding a string also rejects binary codecs such as base64.
            "a".encode(named)
        except (LookupError, ValueError) as error:
            raise HatekerasError(f"--encoding {named} is no text encoding. Try utf-8.") from error
        return codecs.lookup(named).name
    head = stream.head
    if declared := _XML_ENCODING.match(head):
        with suppress(LookupError):
            name = declared[1].decode()
            "a".encode(name)
            return codecs.lookup(name).name
    # The first bytes of a long file may end inside a multi-byte character, which would make the
    # right encoding look invalid. Trim them back to an ASCII character.
    while len(head) > 4000 and (len(head) % 2 or not head[-2:].isascii()):
        head = head[:-1]
    known = ["utf_8", "utf_16", "utf_32", "cp1252"]
    matches = charset_normalizer.from_bytes(head, cp_isolation=known, threshold=math.inf)
    # `matches.best()` is not used, because it mistakes valid UTF-8 such as "h@t€" for Windows-1252.
    # Any Unicode encoding that fits is preferred, and Windows-1252 is the last choice.
    names = [match.encoding for match in matches if match.encoding != "cp1252" or match.chaos < 0.2]
    found = min(names, key=lambda name: name == "cp1252", default="utf_8")
    # Outside UTF-16 and UTF-32, many NUL bytes mean that the file is binary.
    if found not in ("utf_16", "utf_32") and head.count(0) > len(head) / 5:
        raise _not_text(stream, 1, "text")
    return codecs.lookup(found).name


def read_lines(stream: Stream, encoding: str, is_guess: bool) -> Iterator[str]:
    """Yields each line with its line ending.

    A line over the length limit is yielded in several pieces, so that it never has to fit in
    memory.

    Args:
        is_guess: Whether `encoding` was detected. If so, mojibake raises an error.
    """
    file, number = io.TextIOWrapper(stream.file, encoding, newline=""), 1
    try:
        while line := file.readline(MAX_LINE_CHARACTERS + 2):
            if is_guess and encoding == "cp1252" and _GARBLED.search(line):
                raise _not_text(stream, number, "in the encoding of the other lines")
            # Files that were joined with `cat` have a byte order mark where each of them starts.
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
    """Yields each line without its line ending, or None for a line over the length limit."""
    for line in lines:
        is_long = is_overlong(line)
        yield None if is_long else line.rstrip("\r\n")
        # `read_lines` yields an overlong line in pieces, so skip the rest of them.
        while is_long and not line.endswith(("\r", "\n")):
            line = next(lines, "\n")
