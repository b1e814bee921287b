"""Records on the disk, so that a corpus of any size can be shuffled in constant memory."""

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

_PLACE = struct.Struct("<QI")


class Spool:
    """An append-only list of JSON values, kept in temporary files that are deleted with it."""

    def __init__(self, records: Iterable[Any] = ()) -> None:
        self._data, self._places = (tempfile.TemporaryFile() for _ in range(2))  # noqa: SIM115
        for file in (self._data, self._places):
            weakref.finalize(self, file.close)
        self._count, self._digest = 0, hashlib.sha256()
        for record in records:
            self.append(record)

    def append(self, record: Any) -> None:
        content = json.dumps(record).encode()
        self._places.write(_PLACE.pack(self._data.tell(), len(content)))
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
        self._places.flush()
        place = os.pread(self._places.fileno(), _PLACE.size, index * _PLACE.size)
        start, size = _PLACE.unpack(place)
        return json.loads(os.pread(self._data.fileno(), size, start))

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, range(len(self)))

    def shuffled(self, seed: Sequence[int], start: int, stop: int) -> list[Any]:
        """Returns records `start` to `stop` of the permutation that `seed` determines."""
        # A step that shares no factor with the length visits each record once.
        rng, count = np.random.default_rng(seed), len(self)
        offset, step = int(rng.integers(count)), int(count * rng.uniform(0.3, 0.45))
        while math.gcd(step, count) != 1:
            step += 1
        return [self[(offset + step * index) % count] for index in range(start, min(stop, count))]
