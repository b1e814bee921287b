"""Keeps records on disk, so that a corpus of any size can be shuffled in constant memory."""

import hashlib
import json
import math
import os
import struct
import tempfile
import weakref
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

# Each index entry has a record's offset and length in the data file.
_INDEX_ENTRY = struct.Struct("<QI")


class Spool:
    """An append-only list of JSON values, kept in temporary files that are deleted with it."""

    def __init__(self, records: Iterable[Any] = ()) -> None:
        self._data, self._index = (tempfile.TemporaryFile() for _ in range(2))  # noqa: SIM115
        for file in (self._data, self._index):
            weakref.finalize(self, file.close)
        self._count, self._digest = 0, hashlib.sha256()
        for record in records:
            self.append(record)

    def append(self, record: Any) -> None:
        content = json.dumps(record).encode()
        self._index.write(_INDEX_ENTRY.pack(self._data.tell(), len(content)))
        self._data.write(content)
        self._digest.update(content)
        self._count += 1

    @property
    def digest(self) -> str:
        return self._digest.hexdigest()

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: int) -> Any:
        self._data.flush()
        self._index.flush()
        place = os.pread(self._index.fileno(), _INDEX_ENTRY.size, index * _INDEX_ENTRY.size)
        start, size = _INDEX_ENTRY.unpack(place)
        return json.loads(os.pread(self._data.fileno(), size, start))

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, range(len(self)))

    def shuffled(self, seed: Sequence[int], start: int, stop: int) -> list[Any]:
        """Returns records `start` to `stop` of the permutation that `seed` determines."""
        # The permutation steps through the records with a fixed stride, so it needs no memory. A
        # stride that is coprime with the count visits each record exactly once.
        rng, count = np.random.default_rng(seed), len(self)
        offset, step = int(rng.integers(count)), int(count * rng.uniform(0.3, 0.45))
        while math.gcd(step, count) != 1:
            step += 1
        return [self[(offset + step * index) % count] for index in range(start, min(stop, count))]
