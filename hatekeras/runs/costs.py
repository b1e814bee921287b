"""Measures a run's time, memory and speed, and records the versions of its libraries."""

import platform
import sys
import time
from collections.abc import Sequence
from typing import Self

from hatekeras.evaluation.comparison import ServingCost
from hatekeras.records import Omitted, Record
from hatekeras.runtime import usable_cores
from hatekeras.version import __version__


class Cost(Record):
    """What a run took to make, and how large and fast its model is."""

    seconds: float
    peak_memory_mb: int
    cpus: int
    parameters: int
    texts_per_second: float
    members_seconds: Omitted[float] = None

    @classmethod
    def since(cls, started: float, parameters: int, texts_per_second: float) -> Self:
        """Measures this process, given the `time.monotonic()` of the start."""
        # The import is local because Windows, which can score but not train, lacks this module.
        import resource

        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        return cls(
            seconds=round(time.monotonic() - started, 1),
            peak_memory_mb=round(peak * (1 if sys.platform == "darwin" else 1024) / 1e6),
            cpus=usable_cores(),
            parameters=parameters,
            texts_per_second=round(texts_per_second, 1),
        )

    @classmethod
    def of_ensemble(cls, started: float, members: Sequence[Self]) -> Self:
        """Sums the members' costs: they are trained in sequence, and each scores every text."""
        speed = 1 / sum(1 / member.texts_per_second for member in members)
        cost = cls.since(started, sum(member.parameters for member in members), speed)
        seconds = round(sum(member.seconds for member in members), 1)
        return cost.model_copy(update={"members_seconds": seconds})

    @property
    def serving(self) -> ServingCost:
        size, speed = self.parameters, self.texts_per_second
        return ServingCost(parameters=size, megabytes=4 * size / 1e6, texts_per_second=speed)


def installed_versions() -> dict[str, str]:
    libraries = {name: sys.modules[name].__version__ for name in ("keras", "tensorflow")}
    return {"hatekeras": __version__, **libraries, "python": platform.python_version()}
