"""A tiny ModernBERT on both engines, against numbers that transformers gave."""

import json
from pathlib import Path

import keras
import numpy as np
import pytest
import tensorflow as tf
from support import tiny_families, tiny_modernbert
from support.commands import refusal
from support.encoders import train_run, untrained_model
from support.float_graphs import float_probabilities
from support.pinned import (
    assert_onnx_matches,
    assert_tensorflow_matches,
    assert_transformers_matches,
)

from hatekeras.api.export import export, export_onnx
from hatekeras.api.locating import import_into
from hatekeras.data.published_labels import HeadOptions
from hatekeras.encoders import load_bert
from hatekeras.models.assembly import with_weights
from hatekeras.runs.exports import Export
from hatekeras.scoring.onnx.engine import OnnxEngine
from hatekeras.scoring.saved_model import TensorFlowEngine
from hatekeras.training.starting import assets_of, build_initial_model

pytestmark = pytest.mark.usefixtures("plain_graphs")

PINNED = Path(__file__).parents[1] / "fixtures/modernbert.json"
# Most of these are longer than the local window of 8 tokens.
TEXTS = [
    *tiny_families.TEXTS,
    "the\0e\u0301 and é" + " " * 9 + "late  ",
    "they go away and the bus is late " * 6,
    "you [unused0]  late",
]
CASES = {
    "as transformers 4 saves it": {
        "classifier_pooling": "mean",
        "global_attn_every_n_layers": 2,
        "global_rope_theta": 500.0,
        "local_rope_theta": 20.0,
    },
    "as transformers 5 saves it": {
        "classifier_activation": "silu",
        "classifier_bias": True,
        "hidden_activation": "gelu_pytorch_tanh",
        "layer_types": ["sliding_attention", "full_attention", "sliding_attention"],
        "norm_eps": 0.01,
        "rope_parameters": {
            "full_attention": {"rope_type": "default", "rope_theta": 30.0},
            "sliding_attention": {"rope_type": "default", "rope_theta": 7.0},
        },
        "sliding_window": 3,
    },
}


@pytest.mark.parametrize("case", CASES)
def test_both_engines_give_the_ids_and_probabilities_of_transformers(case, tmp_path):
    expected = json.loads(PINNED.read_text())[case]
    folder = tiny_modernbert.write(tmp_path / "published", **CASES[case])
    run = import_into(tmp_path, str(folder), folder, None, HeadOptions())
    scores = assert_tensorflow_matches(run, TEXTS, expected)
    assert np.ptp(scores) > 0.1

    unrounded = float_probabilities(run, expected["ids"])[:, 1]
    np.testing.assert_allclose(unrounded, expected["hate_scores"], atol=1e-5)
    assert_onnx_matches(OnnxEngine(Export.open(export_onnx(run, tmp_path))), TEXTS, expected)


@pytest.mark.parity
def test_the_pinned_numbers_are_those_of_transformers(tmp_path):
    for case, settings in CASES.items():
        tiny_modernbert.write(tmp_path / case, **settings)
    assert_transformers_matches(tmp_path, CASES, TEXTS, PINNED)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tiny_modernbert.write(tmp_path_factory.mktemp("modernbert"), classifier_pooling="mean")


def test_as_an_encoder_it_keeps_runs_of_spaces_and_reads_other_added_tokens_as_text(folder):
    tokenize, _ = load_bert(str(folder))
    inputs = tokenize([*TEXTS, "[SEP]"])
    *plain, unused, sep = tf.ragged.boolean_mask(*inputs.values()).to_list()
    *expected, imported = json.loads(PINNED.read_text())["as transformers 4 saves it"]["ids"]
    assert plain == expected
    assert (len(unused), len(sep)) == (len(imported) + len("[unused0]") - 1, 2 + len("[SEP]"))


def test_our_gradients_are_those_that_tensorflow_derives(folder):
    tokenize, layer = load_bert(str(folder), dropout=0)

    def gradients(training):
        with tf.GradientTape() as tape:
            loss = tf.reduce_sum(tf.sin(layer(*tokenize(TEXTS[:3]).values(), training=training)))
        return map(tf.convert_to_tensor, tape.gradient(loss, layer.trainable_weights))

    for ours, derived in zip(gradients(True), gradients(False), strict=True):
        np.testing.assert_allclose(ours, derived, atol=1e-4)


def test_the_layer_reloads_and_runs_in_half_precision(folder, tmp_path):
    tokenize, layer = load_bert(str(folder))
    batch = list(tokenize(TEXTS).values())
    inputs = [keras.Input((None,), dtype=values.dtype) for values in batch]
    keras.Model(inputs, layer(*inputs)).save(tmp_path / "model.keras")
    reloaded = keras.saving.load_model(tmp_path / "model.keras")
    np.testing.assert_array_equal(reloaded(batch), layer(*batch))

    half = type(layer).from_config(layer.get_config() | {"dtype": "mixed_float16"})
    half.build((None, None))
    half.set_weights(layer.get_weights())
    assert half(*batch).dtype == tf.float16
    np.testing.assert_allclose(half(*batch), layer(*batch), atol=0.05)


def test_an_adapter_trains_only_its_updates_and_merges_into_its_base(folder, plan_for):
    plan = plan_for("roberta_adapter", {"encoder.source": str(folder)})
    with assets_of(plan) as assets:
        model, rng = (
            build_initial_model(plan, assets, tf.distribute.get_strategy()),
            np.random.default_rng(0),
        )
        trained = {w.path: w for w in model.network.trainable_weights}
        inner = [name.rpartition("/")[2] for name in trained if name.startswith("bert/")]
        assert inner == ["lora_down", "lora_up"] * 4 * tiny_modernbert.LAYERS
        stored = {
            name: rng.normal(0, 0.2, w.shape).astype("float32") for name, w in trained.items()
        }
        merged = with_weights(plan.recipe, model.task, assets, stored, plan.encoder)
    for name, value in stored.items():
        trained[name].assign(value)
    inputs = model.preprocessor.first_windows(tf.constant(TEXTS))
    np.testing.assert_allclose(merged.network(inputs), model.network(inputs), atol=1e-5)


@pytest.mark.slow
def test_an_adapter_learns_and_both_exports_give_its_scores(folder, plan_for):
    settings = {"encoder.source": str(folder), "training.limit": 70, "training.epochs": 1}
    plan = plan_for("roberta_adapter", settings | {"training.lora_learning_rate": 0.03})
    run, start = train_run(plan), untrained_model(plan).named_weights
    stored = run.read_weights()
    assert all((start[name].numpy() != value).any() for name, value in stored.items())

    texts = [text.encode() for text in plan.corpus.split("test").texts]
    expected = run.read_predictions("test").probabilities
    saved_model = TensorFlowEngine(export(run, run.workdir, force=True))
    np.testing.assert_allclose(saved_model.score(texts)["probabilities"], expected, atol=1e-5)
    onnx = OnnxEngine(Export.open(export_onnx(run, run.workdir)))
    gap = np.abs(onnx.score(texts)["probabilities"] - expected).mean()
    assert gap < expected.std(axis=0).mean() / 5


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"mlp_bias": True}, "its mlp_bias is True"),
        ({"rope_parameters": {"full_attention": {"rope_type": "yarn"}}}, "rope_type is 'yarn'"),
        ({"hidden_activation": "relu"}, "only GELU"),
        ({"classifier_pooling": "max"}, "classifier_pooling"),
        ({"layer_types": ["full_attention"]}, "one entry for each layer"),
        ({"global_attn_every_n_layers": 0}, "global_attn_every_n_layers is 0"),
        ({"num_hidden_layers": 4}, "lacks bert/block_3/"),
    ],
)
def test_what_it_cannot_follow_is_refused(cli, tmp_path, settings, message):
    folder = tiny_modernbert.write(tmp_path / "published", **settings)
    assert message in refusal(cli("import", folder))


def test_a_token_that_competes_for_spaces_is_refused(cli, tmp_path):
    path = tiny_modernbert.write(tmp_path / "published") / "tokenizer.json"
    *tokens, last = json.loads(path.read_text())["added_tokens"]
    tiny_families.update(path, {"added_tokens": [*tokens, last | {"lstrip": True}]})
    assert "'[unused0]' strips spaces" in refusal(cli("import", path.parent))
