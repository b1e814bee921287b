"""Builds the model that a recipe describes."""

from collections.abc import Iterable

import keras

from hatekeras.errors import HatekerasError
from hatekeras.models.encoders.builders import ENCODERS, Assets, bert_assets
from hatekeras.models.heads import HEADS
from hatekeras.models.outputs import OUTPUTS
from hatekeras.models.text_model import TextModel
from hatekeras.pretrained.checkpoint import BertCheckpoint
from hatekeras.recipes.schema import Recipe
from hatekeras.runs.run import Run
from hatekeras.tasks import Task
from hatekeras.text.cleaning import Cleaner
from hatekeras.text.frontend import TextFrontend
from hatekeras.text.hashtags import rank_words

_HASHTAG_WORDS = "hashtag_words.txt"


def make_assets(
    recipe: Recipe, checkpoint: BertCheckpoint, training_texts: Iterable[str]
) -> Assets:
    """Gathers everything, weights aside, that a run needs to rebuild its model offline."""
    assets = dict(bert_assets(checkpoint))
    if recipe.text.split_hashtags:
        assets[_HASHTAG_WORDS] = "\n".join(rank_words(training_texts, checkpoint.vocabulary))
    return assets


def build_model(recipe: Recipe, task: Task, assets: Assets) -> TextModel:
    """Returns a model with untrained weights."""
    encoder = ENCODERS[recipe.encoder.type](recipe.encoder, assets)
    vector = HEADS[recipe.head.type](recipe.head, encoder.encoded)
    log_probabilities = OUTPUTS[recipe.output.type](recipe.output, vector, task)
    hashtag_words = assets[_HASHTAG_WORDS].split("\n") if recipe.text.split_hashtags else []
    cleaner = Cleaner(recipe.text, hashtag_words)
    return TextModel(
        TextFrontend(cleaner, encoder.tokenizer, recipe.text.max_length),
        keras.Model(encoder.inputs, log_probabilities),
        task,
    )


def restore_model(run: Run) -> TextModel:
    """Returns a run's trained model."""
    assets, weights = run.read_assets(), run.read_weights()
    try:
        model = build_model(run.manifest.recipe, run.manifest.task, assets)
        if {variable.path for variable in model.network.weights} != set(weights):
            raise ValueError("the weights have other names")
        for variable in model.network.weights:
            variable.assign(weights[variable.path])
    except (KeyError, ValueError) as error:
        raise HatekerasError(
            f"The files in {run.folder} do not fit its run.json: one of them was changed. "
            "Restore the folder from a copy, or train again."
        ) from error
    return model
