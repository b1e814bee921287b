"""Builds a plan's model with the weights that training starts from."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray
from scipy.special import logit

from hatekeras.data.corpus import Corpus
from hatekeras.files.atomic import copy_folder, explain_write_errors
from hatekeras.models.assembly import build_model, restore_model, write_assets, write_learnt_task
from hatekeras.models.features import load_names
from hatekeras.models.outputs import ATTRIBUTES, CLASS_LAYERS
from hatekeras.models.scorer import probabilities_of
from hatekeras.models.text_model import TextModel
from hatekeras.reports.progress import tracked
from hatekeras.runs.run import Run
from hatekeras.training.plan import Plan
from hatekeras.training.strategies import model_scope


@contextmanager
def assets_of(plan: Plan) -> Iterator[Path]:
    """Yields a temporary folder with the files that the model needs, such as its vocabulary."""
    with tempfile.TemporaryDirectory() as folder:
        assets = Path(folder, "assets")
        with explain_write_errors(folder):
            if plan.start:
                copy_folder(plan.start.checked_assets(), assets)
                write_learnt_task(plan.corpus.task, assets)
            elif plan.encoder:
                assets.mkdir()
                write_assets(
                    plan.recipe, plan.encoder, plan.name_vectors, plan.vocabulary_rows, assets
                )
        yield assets


def build_initial_model(
    plan: Plan, assets: Path, strategy: tf.distribute.Strategy, fold: int = 0
) -> TextModel:
    """Builds the model, and loads the pretrained encoder's and the starting model's weights.

    All other weights are initialised at random, from the recipe's seed and the fold.
    """
    settings, task = plan.recipe.training, plan.corpus.task
    with model_scope(settings, strategy, fold):
        model = build_model(plan.recipe, task, assets, settings.lora_rank)
    stored = _weights_of(plan.start, settings.lora_rank) if plan.start else {}
    if plan.recipe.data.new_classes:
        # The starting model's output layer scores other classes, so it cannot be reused.
        stored = {name: w for name, w in stored.items() if name.split("/")[0] not in CLASS_LAYERS}
    if plan.encoder:
        plan.encoder.load_weights([w for w in model.network.weights if w.path not in stored])
    if plan.name_vectors:
        load_names(plan.name_vectors, model.network)
    if task.attributes:
        # Each attribute's bias starts at the log-odds of its base rate, with add-one smoothing.
        # The first steps would otherwise be spent on learning that an attribute is rare.
        labels = plan.training_rows.attribute_labels
        rates = (np.nansum(labels, axis=0) + 1) / (np.isfinite(labels).sum(axis=0) + 2)
        model.network.get_layer(ATTRIBUTES).bias.assign(logit(rates).astype(np.float32))
    if plan.start:
        _copy_weights(stored, plan.start.manifest.task.attributes, model)
    return model


def _weights_of(start: Run, lora_rank: int) -> dict[str, np.ndarray]:
    # A LoRA adapter of the same rank is trained further. An adapter of another rank does not fit
    # the new layers, so `restore_model` merges it into the encoder's weights.
    if start.recipe.training.lora_rank not in (0, lora_rank):
        return {name: w.numpy() for name, w in restore_model(start).named_weights.items()}
    return start.read_weights()


def _copy_weights(weights: dict[str, np.ndarray], known: tuple[str, ...], model: TextModel) -> None:
    """Assigns `weights` to the model by name. `known` lists the attributes that they score.

    The model may have other attributes, so that layer is copied one attribute's column at a time.
    """
    for name, weight in model.named_weights.items():
        if name in weights and name.startswith(f"{ATTRIBUTES}/"):
            value = weight.numpy()
            for index, attribute in enumerate(model.task.attributes):
                if attribute in known:
                    value[..., index] = weights[name][..., known.index(attribute)]
            weight.assign(value)
        elif name in weights:
            weight.assign(weights[name])


def starting_scores(plan: Plan, model: TextModel, rows: Corpus) -> NDArray[np.float32] | None:
    """Returns the scores of the model being fine-tuned, to use as targets for missing labels.

    Call it before training changes `model`. An output that `plan.start` lacks gets NaN. The result
    is None if the plan fine-tunes no model, or if no label is missing.
    """
    is_labelled = (rows.labels >= 0).all() and np.isfinite(rows.attribute_labels).all()
    if not plan.start or (is_labelled and not rows.is_coarse):
        return None
    scores = probabilities_of(model.score, tracked(rows.texts.tolist()))
    is_new = [plan.recipe.data.new_classes] * len(model.task.classes)
    is_new += [name not in plan.start.manifest.task.attributes for name in model.task.attributes]
    return np.where(is_new, np.float32("nan"), scores)
