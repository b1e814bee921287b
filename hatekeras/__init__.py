"""Train, test and serve hate-speech classifiers."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

from hatekeras import runtime  # noqa: F401  (watches for forks from now on)
from hatekeras.errors import HatekerasError
from hatekeras.version import __version__

if TYPE_CHECKING:
    from hatekeras.inference.classifier import Classifier

__all__ = ["HatekerasError", "__version__", "load"]


def load(model: str | os.PathLike[str]) -> Classifier:
    """Opens a trained model for scoring. Needs no network.

    TensorFlow starts at the first `predict`, so a process may load a model and then fork.

    Args:
        model: A run folder, an export's base folder (its newest version), or one version.

    Raises:
        HatekerasError: If `model` is none of those, or is damaged.

    Example:

    ```python
    classifier = hatekeras.load("saved_models/bert_cnn-davidson")
    for result in classifier.predict(["have a nice day"]):
        print(result.label, result.hate_score, result.scores)
    ```
    """
    from hatekeras.inference.opening import open_model
    from hatekeras.runs.exports import find_model

    return open_model(find_model(Path(model)))
