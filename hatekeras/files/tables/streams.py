"""Opens a file, a member of a zip archive or standard input, and decompresses it if needed."""

import bz2
import gzip
import io
import lzma
import re
import shutil
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import zstandard

from hatekeras.errors import HatekerasError, first_line
from hatekeras.files.atomic import explain_write_errors
from hatekeras.limits import MAX_PACKING_RATIO, PACKING_ALLOWANCE_BYTES, PACKING_ALLOWANCE_LINES

UNPACKING_ERRORS = (
    OSError,
    EOFError,
    zlib.error,
    lzma.LZMAError,
    zipfile.BadZipFile,
    zstandard.ZstdError,
)
_HEAD_BYTES = 1 << 16
# To refuse a decompression bomb, `check_unpacked_size` limits lines as well as bytes. Its limit on
# lines is its limit on bytes divided by this line length.
_SHORT_LINE_BYTES = 20
# Pushshift's Reddit dumps use Zstandard's largest window, which a decoder must be told to allow.
_ZSTD_WINDOW_BYTES = 1 << 31
# Zstandard input is read in small steps to bound memory. Four bytes can expand to 128 kB, so one
# step expands to at most 32 MB.
_ZSTD_STEP_BYTES = 1024


class Stream(NamedTuple):
    """An open, decompressed input that has not been read yet.

    Attributes:
        suffix: The file's suffix without that of any compression: `.csv` for `a.csv.gz`.
        head: The first bytes, for detecting the format. `file` still starts with them.
        path: A file on disk with exactly these bytes, or None for a pipe or compressed input.
    """

    name: str
    suffix: str
    head: bytes
    file: "io.BufferedReader[Any]"
    path: Path | None
    is_pipe: bool


StreamOpener = Callable[[], AbstractContextManager[Stream]]


class _Zstandard(io.RawIOBase):
    """Decompresses Zstandard. Unlike the library's own reader, it raises on a truncated file."""

    def __init__(self, file: Any) -> None:
        self._file, self._ready = file, io.BytesIO()
        self._unpacker = zstandard.ZstdDecompressor(max_window_size=_ZSTD_WINDOW_BYTES)
        self._frame = self._unpacker.decompressobj()

    def readinto(self, buffer: Any) -> int:
        size = self._ready.readinto(memoryview(buffer))
        while size < len(buffer):
            packed = self._frame.unused_data or self._file.read(_ZSTD_STEP_BYTES)
            if not packed and not self._frame.eof:
                raise EOFError("it ends within a frame")
            if not packed:
                break
            if self._frame.eof:
                self._frame = self._unpacker.decompressobj()
            self._ready = io.BytesIO(self._frame.decompress(packed))
            size += self._ready.readinto(memoryview(buffer)[size:])
        return size


# Each key is a regular expression for the magic bytes of a compression format.
_UNPACKERS: dict[bytes, Callable[[Any], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
    rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18": _Zstandard,
}


class _CountingReader(io.RawIOBase):
    """Counts the bytes read, so that a decompression bomb is refused once it passes the limit."""

    def __init__(
        self, fill: Callable[[Any], int], name: str, packed_size: Callable[[], int] | None
    ) -> None:
        self._fill, self._name, self._packed_size = fill, name, packed_size
        self.count = self._lines = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            size = self._fill(buffer)
            self.count += size
        except UNPACKING_ERRORS as error:
            raise HatekerasError(
                f"{self._name} is cut off or damaged ({first_line(error)}). Get it again."
            ) from error
        if self._packed_size:
            self._lines += _count_lines(bytes(buffer[:size]))
            check_unpacked_size(self._name, self._packed_size(), self.count, self._lines)
        return size


@contextmanager
def open_stream(source: str, is_checked: bool = False) -> Iterator[Stream]:
    """Opens a path, or standard input for `-`.

    Args:
        is_checked: Whether `precheck_unpacked_size` has already passed the file.
    """
    path, name = Path(source).expanduser(), "Standard input" if source == "-" else source
    with ExitStack() as stack:
        try:
            file: Any = sys.stdin.buffer if source == "-" else stack.enter_context(path.open("rb"))
        except OSError as error:
            raise HatekerasError(
                f"Cannot read {name}: {error.strerror}. Check the path."
            ) from error
        is_pipe = source == "-" or not path.is_file()
        # `readinto1` returns what a slow pipe has so far, rather than waiting to fill the buffer.
        stream = _stream_of(_CountingReader(file.readinto1, name, None), name, path.name, is_pipe)
        size = None if is_pipe else path.stat().st_size
        if unpacked := _unpacked(stream, size, stack):
            if size and not is_checked:
                precheck_unpacked_size(name, size, [partial(open_stream, source, is_checked=True)])
            yield unpacked
        else:
            yield stream if is_pipe else stream._replace(path=path)


@contextmanager
def open_member(archive: zipfile.ZipFile, info: zipfile.ZipInfo, name: str) -> Iterator[Stream]:
    with ExitStack() as stack:
        with explain_zip_errors(name):
            file: Any = stack.enter_context(archive.open(info))
        counted = _CountingReader(file.readinto, name, lambda: info.compress_size)
        stream = _stream_of(counted, name, info.filename, is_pipe=False)
        yield _unpacked(stream, info.compress_size, stack) or stream


@contextmanager
def explain_zip_errors(name: str) -> Iterator[None]:
    try:
        yield
    except (*UNPACKING_ERRORS, RuntimeError, ValueError) as error:
        raise HatekerasError(
            f"{name} is cut off, has a password or is packed in an unusual way "
            f"({first_line(error)}). Unpack it, and name the folder."
        ) from error


def copy_to_file(stream: Stream, stack: ExitStack) -> Path:
    """Copies the stream to a temporary file, for formats such as zip whose reader must seek."""
    path = Path(stack.enter_context(tempfile.TemporaryDirectory()), "table")
    with explain_write_errors(path), path.open("wb") as copy:
        shutil.copyfileobj(stream.file, copy)
    return path


def suffix_of(file_name: str) -> str:
    return Path(re.sub(r"\.(gz|bz2|xz|zst)$", "", file_name.lower())).suffix


def _unpacked(stream: Stream, size: int | None, stack: ExitStack) -> Stream | None:
    """Returns the decompressed stream, or None if `stream` is not compressed.

    `size` is the compressed size. It is None for a pipe, and the bytes read so far are used
    instead.
    """
    for start, unpack in _UNPACKERS.items():
        if re.match(start, stream.head):
            fill = stack.enter_context(unpack(stream.file)).readinto
            counted = _CountingReader(fill, stream.name, lambda: size or stream.file.raw.count)
            return _stream_of(counted, stream.name, f"a{stream.suffix}", stream.is_pipe)
    return None


def _stream_of(raw: _CountingReader, name: str, file_name: str, is_pipe: bool) -> Stream:
    file = io.BufferedReader(raw, _HEAD_BYTES)
    return Stream(name, suffix_of(file_name), file.peek(), file, None, is_pipe)


def _count_lines(content: bytes) -> int:
    return max(content.count(b"\r"), content.count(b"\n"))


def precheck_unpacked_size(name: str, packed: int, openers: Iterable[StreamOpener]) -> None:
    """Decompresses the start of an archive only to check it against the size limit.

    A decompression bomb is thus refused before any of its rows are scored.
    """
    size = lines = 0
    for opener in openers:
        with opener() as stream:
            while content := stream.file.read(_HEAD_BYTES):
                size, lines = size + len(content), lines + _count_lines(content)
                check_unpacked_size(name, packed, size, lines)
                if size > PACKING_ALLOWANCE_BYTES:
                    return


def check_unpacked_size(name: str, packed: int, unpacked: int, lines: int = 0) -> None:
    """Raises if `packed` bytes have expanded to so much that they may be a decompression bomb."""
    # The number of lines is limited too, because a small archive can contain millions of blank
    # lines, and each takes as long to process as a full one.
    max_bytes = MAX_PACKING_RATIO * packed
    for amount, limit, unit in (
        (unpacked, max(PACKING_ALLOWANCE_BYTES, max_bytes), "bytes"),
        (lines, max(PACKING_ALLOWANCE_LINES, max_bytes // _SHORT_LINE_BYTES), "lines"),
    ):
        if amount > limit:
            raise HatekerasError(
                f"{name} unpacks to over {limit:,} {unit}, which is the limit for an archive of "
                "its size. If you trust it, unpack it yourself or save it as CSV."
            )
