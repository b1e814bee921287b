"""What a run records of the machine and the libraries that made it."""

import os
import platform
import resource
import sys
import time
from collections.abc import Sequence

from hatekeras.runs.manifests import RunManifest
from hatekeras.version import __version__


def spent_since(started: float) -> dict[str, float]:
    """Returns the cost so far, given the `time.monotonic()` of the start."""
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return {
        "seconds": round(time.monotonic() - started, 1),
        "peak_memory_mb": round(peak * (1 if sys.platform == "darwin" else 1024) / 1e6),
        "cpus": os.cpu_count() or 1,
    }


def members_costs(manifests: Sequence[RunManifest]) -> dict[str, float]:
    """Members are trained one after another, and each of them scores every text."""
    costs = [manifest.cost for manifest in manifests]
    return {
        "members_seconds": round(sum(cost["seconds"] for cost in costs), 1),
        "parameters": sum(cost["parameters"] for cost in costs),
        "texts_per_second": round(1 / sum(1 / cost["texts_per_second"] for cost in costs), 1),
    }


def installed_versions() -> dict[str, str]:
    libraries = {name: sys.modules[name].__version__ for name in ("keras", "tensorflow")}
    return {"hatekeras": __version__, **libraries, "python": platform.python_version()}


def serving_costs(manifest: RunManifest) -> dict[str, float]:
    """Returns a model's size, and the speed at which it scored its held-out rows."""
    parameters, speed = manifest.cost["parameters"], manifest.cost["texts_per_second"]
    return {"parameters": parameters, "megabytes": 4 * parameters / 1e6, "texts_per_second": speed}
