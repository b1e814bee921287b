"""Opens a file or standard input, unpacks gzip, and lets the start be looked at."""

import gzip
import io
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hatekeras.errors import HatekerasError, first_line
from hatekeras.limits import MAX_PACKING_RATIO, PACKING_ALLOWANCE_BYTES

_GZIP_START = b"\x1f\x8b"
_HEAD_BYTES = 1 << 16
# Fewer than a batch of texts can have, so that a slow pipe is not kept waiting.
_LEAST_HEAD_BYTES = 256


@dataclass(frozen=True)
class Stream:
    """Unread bytes.

    Attributes:
        name: What to call them in a message.
        suffix: The file's suffix in lower case, under any `.gz`.
        head: The first bytes, which `file` also gives.
        path: A file with these very bytes, if there is one.
    """

    name: str
    suffix: str
    head: bytes
    file: io.BufferedReader
    path: Path | None
    is_gzip: bool


class _Replay(io.RawIOBase):
    """Reads a head from `file`, then gives the head again and the rest."""

    def __init__(self, file: Any, name: str, check: Callable[[int], None] | None = None) -> None:
        self.count = 0
        self._file, self._name, self._check = file, name, check
        self.head = b""
        while len(self.head) < _LEAST_HEAD_BYTES and (more := self._read(_HEAD_BYTES)):
            self.head += more
        self._unread = self.head

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        chunk = self._unread[: len(buffer)] or self._read(len(buffer))
        self._unread = self._unread[len(chunk) :]
        buffer[: len(chunk)] = chunk
        return len(chunk)

    def _read(self, size: int) -> bytes:
        try:
            chunk = self._file.read1(size)
        except (OSError, EOFError, zlib.error) as error:
            raise HatekerasError(
                f"{self._name} is cut off or damaged ({first_line(error)}). Get it again."
            ) from error
        self.count += len(chunk)
        if self._check:
            self._check(self.count)
        return chunk


@contextmanager
def open_stream(source: str) -> Iterator[Stream]:
    """Opens a path, or standard input for `-`."""
    path = Path(source).expanduser()
    name = "Standard input" if source == "-" else source
    with ExitStack() as stack:
        try:
            file = sys.stdin.buffer if source == "-" else stack.enter_context(path.open("rb"))
        except OSError as error:
            raise HatekerasError(
                f"Cannot read {source}: {error.strerror}. Check the path."
            ) from error
        is_file = source != "-" and path.is_file()
        raw = packed = _Replay(file, name)
        if is_gzip := packed.head.startswith(_GZIP_START):
            unpacked = gzip.GzipFile(fileobj=io.BufferedReader(packed))
            raw = _Replay(
                unpacked, name, lambda size: check_unpacked_size(name, packed.count, size)
            )
        suffix = Path(path.name.lower().removesuffix(".gz")).suffix
        seekable = path if is_file and not is_gzip else None
        yield Stream(name, suffix, raw.head, io.BufferedReader(raw, _HEAD_BYTES), seekable, is_gzip)


def check_unpacked_size(name: str, packed: int, unpacked: int) -> None:
    if unpacked > max(PACKING_ALLOWANCE_BYTES, MAX_PACKING_RATIO * packed):
        raise HatekerasError(
            f"{name} unpacks to over {PACKING_ALLOWANCE_BYTES // 10**6} MB and over "
            f"{MAX_PACKING_RATIO} times its own size, which is the limit for an archive. If you "
            "trust it, unpack it yourself or save it as CSV."
        )
