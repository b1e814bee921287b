"""Train, test and serve hate-speech classifiers."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

from hatekeras.errors import HatekerasError
from hatekeras.version import __version__

if TYPE_CHECKING:
    from hatekeras.inference.classifier import Classifier

__all__ = ["HatekerasError", "__version__", "load"]


def load(model: str | os.PathLike[str]) -> Classifier:
    """Opens a trained model for scoring. Needs no network.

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
