"""Trains a model that is kept in memory, and never stored as a run."""

import tempfile
from collections.abc import Iterable
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from hatekeras.data.corpus import Corpus
from hatekeras.files.atomic import explain_write_errors
from hatekeras.recipes.schema import Recipe
from hatekeras.runs.run import Run
from hatekeras.runtime import start_keras
from hatekeras.tasks import Task
from hatekeras.training.adapting import plan_adaptation_for_corpus
from hatekeras.training.planning import plan_for_corpus, validated_plan

if TYPE_CHECKING:
    from hatekeras.models.text_model import TextModel


@dataclass(eq=False, repr=False)
class InMemoryModel:
    """A trained model's recipe, assets and weights, which can be pickled without any file.

    Attributes:
        assets: The content of each vocabulary and other asset, by its relative path.
        weights: Every weight. For a model trained with LoRA, that includes the pretrained ones.
    """

    recipe: Recipe
    task: Task
    assets: dict[str, bytes]
    weights: dict[str, NDArray[np.float32]]

    def __getstate__(self) -> dict[str, Any]:
        # The Keras model cannot be pickled, and is built again when it is needed.
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def probabilities(self, texts: Iterable[str]) -> NDArray[np.float32]:
        """Returns `(texts, classes)` probabilities for one or more texts."""
        start_keras()
        from hatekeras.models.scorer import outputs_of

        return outputs_of(self._model.score, texts)["probabilities"]

    @cached_property
    def _model(self) -> "TextModel":
        from hatekeras.models.assembly import with_weights

        with tempfile.TemporaryDirectory() as folder, explain_write_errors(folder):
            for name, content in self.assets.items():
                Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
                Path(folder, name).write_bytes(content)
            model = with_weights(self.recipe, self.task, Path(folder), self.weights)
            # Trace the graph while its assets are still on the disk.
            model.score.get_concrete_function()
        return model


def train_in_memory(corpus: Corpus, recipe: Recipe, start: Run | None) -> InMemoryModel:
    """Trains on a corpus that has a train and a validation split.

    Warnings about the data are turned off here, since `HateClassifier.fit` logs them itself.
    """
    if start:
        plan = plan_adaptation_for_corpus(corpus, start, recipe, recipe.name, Path())
    else:
        plan = plan_for_corpus(corpus, recipe, recipe.name, Path(), (), is_stored=False)
    plan = validated_plan(plan, warns=False)
    from hatekeras.training.starting import assets_of
    from hatekeras.training.strategies import make_strategy
    from hatekeras.training.trainer import train_unstored

    with assets_of(plan) as folder:
        model = train_unstored(plan, folder, make_strategy("auto"))
        files = [path for path in folder.rglob("*") if path.is_file()]
        assets = {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
    weights = {name: weight.numpy() for name, weight in model.named_weights.items()}
    return InMemoryModel(plan.recipe, model.task, assets, weights)
