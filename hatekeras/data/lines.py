"""Reads the lines of a text file as people save them, never holding more than one."""

import codecs
import io
from collections.abc import Iterator

from hatekeras.limits import MAX_LINE_CHARACTERS

_BINARY_STARTS = (b"PK\x03\x04", b"\x1f\x8b", b"PAR1\x15", b"%PDF-", b"\x89PNG", b"\xff\xd8\xff")
_LENIENT = "hatekeras-windows-1252"


class NotTextError(ValueError):
    """The stream is binary or compressed."""


def decode_lines(stream: io.BufferedReader) -> Iterator[str]:
    """Returns each line without its end. One past the limit is cut to one character over it."""
    encoding = _detect_encoding(stream.peek(4096))
    return _read_lines(io.TextIOWrapper(stream, encoding, errors=_LENIENT))


def _detect_encoding(start: bytes) -> str:
    if start.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    # Without its mark, UTF-16 shows as a NUL in every other byte.
    for encoding, high, low in (("utf-16-le", 1, 0), ("utf-16-be", 0, 1)):
        if start[high::2].count(0) > max(len(start) // 4, 1) + start[low::2].count(0):
            return encoding
    controls = sum(byte < 9 or 13 < byte < 27 for byte in start)
    if start.startswith(_BINARY_STARTS) or controls > max(len(start) // 20, 8):
        raise NotTextError
    return "utf-8-sig"


def _decode_as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    """Reads bytes that are not UTF-8 as Windows wrote them, so that no line is refused."""
    assert isinstance(error, UnicodeDecodeError)
    if error.encoding != "utf-8":
        return "\N{REPLACEMENT CHARACTER}", error.end
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(_LENIENT, _decode_as_windows_1252)


def _read_lines(file: io.TextIOWrapper) -> Iterator[str]:
    while line := file.readline(MAX_LINE_CHARACTERS + 1):
        # Files joined with `cat` have a byte order mark at each joint.
        yield line.removesuffix("\n") if is_overlong(line) else line.strip("\n\ufeff")
        while line and not line.endswith("\n"):
            line = file.readline(MAX_LINE_CHARACTERS)


def is_overlong(line: str) -> bool:
    return len(line) > MAX_LINE_CHARACTERS
