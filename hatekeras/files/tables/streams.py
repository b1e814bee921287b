"""Opens a file or standard input, and unpacks it if it is compressed."""

import bz2
import gzip
import io
import lzma
import os
import re
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from hatekeras.errors import HatekerasError, first_line
from hatekeras.limits import MAX_PACKING_RATIO, PACKING_ALLOWANCE_BYTES, PACKING_ALLOWANCE_LINES

UNPACKING_ERRORS = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)
_UNPACKERS: dict[bytes, Callable[[Any], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
_HEAD_BYTES = 1 << 16
_SHORT_LINE_BYTES = 20
Size = Callable[[], int]


class Stream(NamedTuple):
    """Unread bytes, of which `head` is the start. `path` is a file that holds them as they are."""

    name: str
    suffix: str
    head: bytes
    file: "io.BufferedReader[Any]"
    path: Path | None
    is_pipe: bool


class _Counted(io.RawIOBase):
    """Counts the bytes read, so that an archive is refused as soon as it passes the limit."""

    def __init__(self, fill: Callable[[Any], int], name: str, packed: Size | None) -> None:
        self._fill, self._name, self._packed = fill, name, packed
        self.count = self._lines = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            self.count += (size := self._fill(buffer))
        except UNPACKING_ERRORS as error:
            raise HatekerasError(
                f"{self._name} is cut off or damaged ({first_line(error)}). Get it again."
            ) from error
        if self._packed:
            self._lines += max(map(bytes(buffer[:size]).count, b"\r\n"))
            check_unpacked_size(self._name, self._packed(), self.count, self._lines)
        return size


@contextmanager
def open_stream(source: str) -> Iterator[Stream]:
    """Opens a path, or standard input for `-`."""
    path, name = Path(source).expanduser(), "Standard input" if source == "-" else source
    with ExitStack() as stack:
        try:
            file: Any = sys.stdin.buffer if source == "-" else stack.enter_context(path.open("rb"))
        except OSError as error:
            raise HatekerasError(
                f"Cannot read {name}: {error.strerror}. Check the path."
            ) from error
        is_pipe = source == "-" or not path.is_file()
        # readinto1 gives what a slow pipe has so far.
        stream = stream_of(file.readinto1, name, path.name, is_pipe)
        for start, unpack in _UNPACKERS.items():
            if re.match(start, stream.head):
                packed: Size = partial(getattr, stream.file.raw, "count")
                if not is_pipe:
                    with unpack(path) as ahead:
                        check_ahead(ahead.readinto, name, packed := partial(os.path.getsize, path))
                unpacked = stack.enter_context(unpack(stream.file))
                yield stream_of(unpacked.readinto, name, path.name, is_pipe, packed)
                return
        yield stream if is_pipe else stream._replace(path=path)


def stream_of(
    fill: Callable[[Any], int], name: str, file_name: str, is_pipe: bool, packed: Size | None = None
) -> Stream:
    file = io.BufferedReader(_Counted(fill, name, packed), _HEAD_BYTES)
    suffix = Path(re.sub(r"\.(gz|bz2|xz)$", "", file_name.lower())).suffix
    return Stream(name, suffix, file.peek(), file, None, is_pipe)


def check_ahead(fill: Callable[[Any], int], name: str, packed: Size) -> None:
    """Unpacks the start of an archive and discards it, so that no row is read before a refusal."""
    counted = _Counted(fill, name, packed)
    while counted.count <= PACKING_ALLOWANCE_BYTES and counted.read(_HEAD_BYTES):
        pass


def check_unpacked_size(name: str, packed: int, unpacked: int, lines: int = 0) -> None:
    # Lines have a limit of their own, since a blank line takes as long to read as a full one.
    for amount, limit, unit in (
        (unpacked, max(PACKING_ALLOWANCE_BYTES, MAX_PACKING_RATIO * packed), "bytes"),
        (
            lines,
            max(PACKING_ALLOWANCE_LINES, MAX_PACKING_RATIO * packed // _SHORT_LINE_BYTES),
            "lines",
        ),
    ):
        if amount > limit:
            raise HatekerasError(
                f"{name} unpacks to over {limit:,} {unit}, which is the limit for an archive of "
                "its size. If you trust it, unpack it yourself or save it as CSV."
            )
