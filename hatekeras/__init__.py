"""Train, test and serve hate-speech classifiers. docs/python.md is the guide.

Each public function is in the module of its name in api/. Training starts at `fit`, in api/fit.py,
and the training loop is in training/loop.py. docs/development.md describes the other packages.
"""

import importlib
from typing import TYPE_CHECKING, Any

from hatekeras import runtime  # noqa: F401  (importing it registers the hook that detects forks)
from hatekeras.errors import HatekerasError, needing_full_install
from hatekeras.version import __version__

if TYPE_CHECKING:
    from hatekeras.api.audit import audit
    from hatekeras.api.calibrate import calibrate
    from hatekeras.api.compare import compare
    from hatekeras.api.distill import distill
    from hatekeras.api.ensemble import ensemble
    from hatekeras.api.evaluate import evaluate
    from hatekeras.api.fit import fit
    from hatekeras.api.import_model import import_model
    from hatekeras.api.load import load
    from hatekeras.api.pretrain import pretrain
    from hatekeras.api.run import TrainedRun
    from hatekeras.api.tune import tune

__all__ = [
    "HatekerasError",
    "TrainedRun",
    "__version__",
    "audit",
    "calibrate",
    "compare",
    "distill",
    "ensemble",
    "evaluate",
    "fit",
    "import_model",
    "load",
    "pretrain",
    "tune",
]


def __getattr__(name: str) -> Any:
    # Names are imported lazily, so that `hatekeras.layers` needs only Keras and --help is quick.
    if name not in __all__:
        raise AttributeError(f"module 'hatekeras' has no attribute {name!r}")
    module = "run" if name == "TrainedRun" else name
    with needing_full_install():
        return getattr(importlib.import_module(f"hatekeras.api.{module}"), name)


def __dir__() -> list[str]:
    return __all__
