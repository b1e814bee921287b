import tempfile
from collections import Counter
from pathlib import Path

import keras
import tensorflow as tf

from hatekeras.models.assembly import write_assets
from hatekeras.models.encoders.builders import ENCODERS
from hatekeras.pretrained.sources import find_encoder
from hatekeras.recipes.schema import EncoderSettings
from hatekeras.training.classification import Classification
from hatekeras.training.job import start_model
from hatekeras.training.resuming import trained_run


def pretrained_encoder(source):
    checkpoint, settings = find_encoder(source), EncoderSettings(source=source)
    builder = ENCODERS[checkpoint.type]
    with tempfile.TemporaryDirectory() as assets:
        builder.write_assets(checkpoint, settings, lambda split: Counter(), Path(assets))
        encoder = builder.build(settings, Path(assets))
    builder.load_weights(checkpoint, [w for layer in encoder.pretrained for w in layer.weights])
    return encoder


def pretrained_network(source):
    """Returns a model that gives an encoder's states and pooled vector, and its tokenizer."""
    encoder = pretrained_encoder(source)
    outputs = [encoder.encoded.sequence, encoder.encoded.pooled]
    return keras.Model(encoder.inputs, outputs), encoder.tokenizer


def untrained_model(plan, strategy=None):
    """Returns a plan's model as training starts it."""
    assets = Path(tempfile.mkdtemp(dir=plan.workdir))
    write_assets(plan.recipe, plan.checkpoint, plan.names, plan.vocabulary_rows, assets)
    return start_model(plan, assets, strategy or tf.distribute.get_strategy())


def lesson_of(plan):
    validation = plan.corpus.split("validation")
    model = untrained_model(plan)
    return Classification(model, plan.training_rows, validation, plan.recipe)


def train_run(plan):
    with trained_run(plan) as run:
        return run
