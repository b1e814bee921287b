"""Turns a stream into lines of text, in whichever encoding it was saved."""

import codecs
import io
import re
from collections.abc import Iterator

from hatekeras.errors import HatekerasError
from hatekeras.files.tables.streams import Stream
from hatekeras.limits import MAX_LINE_CHARACTERS

_WHAT_IS_READ = "Give CSV, TSV, xlsx, JSON, JSON Lines, Parquet or plain lines, gzipped or not."
_BINARY_STARTS = (b"%PDF-", b"\x89PNG", b"\xff\xd8\xff", b"SQLite format")
_ARCHIVE_STARTS = re.compile(rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc|Rar!\x1a")
_STRAY = re.compile("[\udc80-\udcff]")
_LENIENT = "hatekeras-windows-1252"
_OTHER_SCRIPTS = ["cp1251", "cp1253", "cp1255", "cp1256", "cp932", "cp949", "gb18030", "big5"]
_NAMES = {"utf-8-sig": "UTF-8 with a BOM", "cp1252": "Windows-1252"}


def detect_encoding(stream: Stream, named: str | None) -> str:
    """Returns the stream's codec, and refuses one that is not text."""
    head = stream.head
    if named:
        return _checked(named)
    if head.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if _ARCHIVE_STARTS.match(head) or head[257:263] in (b"ustar\0", b"ustar "):
        raise HatekerasError(f"{stream.name} is an archive. Unpack it, and name the file inside.")
    # Without its mark, UTF-16 shows as a NUL in every other byte. Other scripts have few, but
    # their spaces and line ends do.
    for encoding, high, low in (("utf-16-le", 1, 0), ("utf-16-be", 0, 1)):
        nuls = head[high::2].count(0)
        if nuls > max(len(head) // 40, 2) + 4 * head[low::2].count(0):
            return encoding
    controls = sum(byte < 9 or 13 < byte < 27 for byte in head)
    if head.startswith(_BINARY_STARTS) or controls > max(len(head) // 20, 8):
        raise HatekerasError(f"{stream.name} is a binary file, not a table. {_WHAT_IS_READ}")
    if head.startswith(codecs.BOM_UTF8):
        return "utf-8-sig"
    return _eight_bit_encoding(stream)


def encoding_name(encoding: str) -> str:
    return _NAMES.get(encoding, encoding.upper())


def _checked(encoding: str) -> str:
    try:
        "a".encode(encoding)
    except (LookupError, ValueError) as error:
        raise HatekerasError(
            f"--encoding {encoding} is no text encoding. Try utf-8, cp1250 or shift_jis."
        ) from error
    return codecs.lookup(encoding).name


def _eight_bit_encoding(stream: Stream) -> str:
    text = codecs.getincrementaldecoder("utf-8")("surrogateescape").decode(stream.head)
    stray = len(_STRAY.findall(text))
    if stray <= len(re.findall("[^\0-\x7f\udc80-\udcff]", text)):
        return "utf-8"
    # In Western languages, accented letters stand among plain ones. Other scripts come in runs.
    in_runs = sum(
        map(len, re.findall(rb"[\xa1-\xff]{3,}|(?:[\x81-\x9f][\x40-\xfc]){3,}", stream.head))
    )
    if in_runs < max(stray / 2, 12):
        return "cp1252"

    import charset_normalizer

    sample = stream.head.rpartition(b"\n")[0] or stream.head
    guess = charset_normalizer.from_bytes(sample, cp_isolation=_OTHER_SCRIPTS).best()
    raise HatekerasError(
        f"{stream.name} is in neither UTF-8, UTF-16 nor Windows-1252. Save it as UTF-8, or name "
        f"its encoding, perhaps with --encoding {guess.encoding if guess else 'cp1251'}."
    )


def _decode_as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    """Reads bytes that are not UTF-8 as Windows wrote them, so that no line is refused."""
    assert isinstance(error, UnicodeDecodeError)
    if error.encoding != "utf-8":
        return "\N{REPLACEMENT CHARACTER}", error.end
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(_LENIENT, _decode_as_windows_1252)


def read_lines(stream: Stream, encoding: str) -> Iterator[str]:
    """Yields each line with its end. One past the limit comes in pieces, and is never held."""
    # Lines that are UTF-8 stay so, as a file may have been joined from both encodings.
    codec, errors = ("utf-8", "surrogateescape") if encoding == "cp1252" else (encoding, _LENIENT)
    file = io.TextIOWrapper(stream.file, codec, errors=errors, newline="")
    try:
        while line := file.readline(MAX_LINE_CHARACTERS + 2):
            if encoding == "cp1252" and _STRAY.search(line):
                # The whole line, since the end of „Spaß“ is UTF-8 by chance.
                line = line.encode(errors=errors).decode("cp1252", "replace")
            # Files joined with `cat` have a byte order mark at each joint.
            yield line if is_overlong(line) else line.lstrip("\ufeff")
    except UnicodeError as error:
        raise HatekerasError(
            f"{stream.name} is not in {encoding}. Leave out --encoding."
        ) from error


def is_overlong(line: str) -> bool:
    return len(line) > MAX_LINE_CHARACTERS and len(line.rstrip("\r\n")) > MAX_LINE_CHARACTERS


def whole_lines(lines: Iterator[str]) -> Iterator[str | None]:
    """Yields each line without its end, or None for one past the limit."""
    for line in lines:
        if not is_overlong(line):
            yield line.rstrip("\r\n")
            continue
        yield None
        while not line.endswith(("\r", "\n")):
            line = next(lines, "\n")


OVERLONG = f"has over {MAX_LINE_CHARACTERS:,} characters, the limit for a line. Split it up"
