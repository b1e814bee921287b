import tempfile
from collections import Counter
from pathlib import Path

import keras
import tensorflow as tf

from hatekeras.encoders.sources import find_encoder
from hatekeras.models.assembly import write_assets
from hatekeras.recipes.schema import EncoderSettings
from hatekeras.training.objectives import ClassificationObjective
from hatekeras.training.starting import build_initial_model
from hatekeras.training.trainer import trained_run


def pretrained_encoder(source):
    checkpoint, settings = find_encoder(source), EncoderSettings(source=source)
    with tempfile.TemporaryDirectory() as assets:
        checkpoint.write_assets(settings, lambda split: Counter(), Path(assets))
        encoder = checkpoint.build(settings, Path(assets))
    checkpoint.load_weights([w for layer in encoder.pretrained for w in layer.weights])
    return encoder


def pretrained_network(source):
    """Returns a model that gives an encoder's states and pooled vector, and its tokenizer."""
    encoder = pretrained_encoder(source)
    outputs = [encoder.encoded.sequence, encoder.encoded.pooled]
    return keras.Model(encoder.inputs, outputs), encoder.tokenizer


def untrained_model(plan, strategy=None):
    """Returns a plan's model as training starts it."""
    assets = Path(tempfile.mkdtemp(dir=plan.workdir))
    write_assets(plan.recipe, plan.encoder, plan.name_vectors, plan.vocabulary_rows, assets)
    return build_initial_model(plan, assets, strategy or tf.distribute.get_strategy())


def objective_of(plan):
    validation = plan.corpus.split("validation")
    model = untrained_model(plan)
    return ClassificationObjective(model, plan.training_rows, validation, plan.recipe)


def train_run(plan):
    with trained_run(plan) as run:
        return run
