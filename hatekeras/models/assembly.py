"""Builds the model that a recipe describes."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from hatekeras.errors import HatekerasError
from hatekeras.models.batching import score_batches
from hatekeras.models.encoders.builders import ENCODERS
from hatekeras.models.encoders.parts import read_list, write_list
from hatekeras.models.heads import HEADS
from hatekeras.models.outputs import OUTPUTS
from hatekeras.models.scorer import TEXT_SPEC
from hatekeras.models.text_model import TextModel
from hatekeras.pretrained.checkpoint import Checkpoint
from hatekeras.recipes.schema import Recipe
from hatekeras.runs.run import Run
from hatekeras.tasks import Task
from hatekeras.text.cleaning import Cleaner
from hatekeras.text.frontend import TextFrontend
from hatekeras.text.hashtags import rank_words

Weights = Mapping[str, NDArray[np.float32]]

_HASHTAG_WORDS = "hashtag_words.txt"


def write_assets(
    recipe: Recipe, checkpoint: Checkpoint, texts: Sequence[str] | NDArray[np.object_], assets: Path
) -> None:
    """Fills a folder with everything, weights aside, that rebuilds the model offline."""
    if recipe.text.split_hashtags:
        write_list(assets / _HASHTAG_WORDS, rank_words(texts, checkpoint.vocabulary))

    def cleaned() -> Iterator[str]:
        cleaner = _cleaner(recipe, assets)
        clean = tf.function(lambda text: {"text": cleaner(text)}, [TEXT_SPEC], autograph=False)
        for outputs in score_batches(clean, texts):
            yield from (text.decode() for text in outputs["text"])

    ENCODERS[recipe.encoder.type].write_assets(checkpoint, recipe.encoder, cleaned(), assets)


def build_model(recipe: Recipe, task: Task, assets: Path) -> TextModel:
    """Returns a model of one network, with untrained weights."""
    encoder = ENCODERS[recipe.encoder.type].build(recipe.encoder, assets)
    for layer in encoder.pretrained:
        layer.trainable = not recipe.encoder.frozen
    vector = HEADS[recipe.head.type](recipe.head, encoder.encoded)
    log_probabilities = OUTPUTS[recipe.output.type](recipe.output, vector, task)
    return TextModel(
        task,
        TextFrontend(_cleaner(recipe, assets), encoder.tokenizer, recipe.text.max_length),
        (keras.Model(encoder.inputs, log_probabilities),),
        resources=tuple(encoder.resources),
        pretrained=frozenset(
            weight.path for layer in encoder.pretrained for weight in layer.weights
        ),
    )


def _cleaner(recipe: Recipe, assets: Path) -> Cleaner:
    hashtag_words = read_list(assets / _HASHTAG_WORDS) if recipe.text.split_hashtags else []
    return Cleaner(recipe.text, hashtag_words)


def with_weights(recipe: Recipe, task: Task, assets: Path, weights: Weights) -> TextModel:
    """Returns the model that `TextModel.named_weights` came from, with a network for each fold."""
    folds = [build_model(recipe, task, assets) for _ in range(recipe.training.folds)]
    model = TextModel.averaging(folds)
    if set(model.named_weights) != set(weights):
        raise ValueError("the weights have other names")
    for name, variable in model.named_weights.items():
        variable.assign(weights[name])
    return model


def restore_model(run: Run) -> TextModel:
    """Returns the trained model of a run that is not an ensemble."""
    assets, weights = run.checked_assets(), run.read_weights()
    try:
        return with_weights(run.recipe, run.manifest.task, assets, weights)
    except (KeyError, ValueError, FileNotFoundError) as error:
        raise HatekerasError(
            f"The files in {run.folder} do not fit its run.json: one of them was changed. "
            "Restore the folder from a copy, or train again."
        ) from error
