"""The contract that each bundled recipe keeps, from training to the C++ loader."""

import json
import sys
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf
from hypothesis import given
from hypothesis import strategies as st
from support import serving_loader
from support.commands import run_python
from tensorflow.core.protobuf.saved_model_pb2 import SavedModel

import hatekeras
from hatekeras.inference.export import export_run
from hatekeras.models.assembly import restore_model
from hatekeras.models.batching import probabilities_of
from hatekeras.recipes.loading import load_recipe, recipe_names
from hatekeras.training import job
from hatekeras.training.plan import make_plan

TEXTS = ["go away", "", "ÉL dijo &amp; @ana #NoMás #goaway 😡", "a\x00b", "the bus is late. " * 99]
TWEET_PARTS = st.sampled_from(
    ["#", "@", " ", "&amp;", "&#65;", "the", "ooo", ":)", "http://", "\0"]
)
ANY_TEXT = st.one_of(
    st.text(),
    st.binary(),
    st.lists(TWEET_PARTS | st.text(max_size=3), max_size=20).map("".join),
    st.integers(20, 90).map(lambda count: "you and me " * count),
)


@pytest.fixture(scope="module", params=recipe_names())
def plan(request, encoder_folder, tmp_path_factory):
    overrides = {
        "encoder.source": str(encoder_folder),
        "training.epochs": 1,
        "training.limit": 70,
        "training.learning_rate": 1e-3,
        # Decay would move a weight that gets no gradient.
        "training.weight_decay": 0,
    }
    recipe = load_recipe(request.param, overrides)
    return make_plan(recipe, ["sample"], None, tmp_path_factory.mktemp(request.param))


@pytest.fixture(scope="module")
def run(plan):
    return job.train(plan)[0]


@pytest.fixture(scope="module")
def export(run):
    return export_run(run, run.workdir).folder


@pytest.fixture(scope="module")
def classifier(export):
    return hatekeras.load(export)


def scores(classifier, texts):
    return np.array([list(result.scores.values()) for result in classifier.predict(texts)])


def test_every_trainable_weight_moves(plan, run):
    network = job.prepare(plan, tf.distribute.get_strategy())[0].network
    trained = run.read_weights()
    assert {variable.path for variable in network.trainable_weights} == set(trained)
    for variable in network.trainable_weights:
        # Above 0, so it learnt; below what three steps allow, so this is where it started.
        assert 0 < np.abs(trained[variable.path] - variable.numpy()).max() < 0.01, variable.path


def test_the_export_gives_the_keras_models_scores(run, classifier):
    expected = probabilities_of(restore_model(run).score, TEXTS)
    np.testing.assert_allclose(scores(classifier, TEXTS), expected, atol=1e-6)
    np.testing.assert_allclose(expected.sum(axis=1), 1, atol=1e-5)


@given(texts=st.lists(ANY_TEXT, min_size=2, max_size=4))
def test_a_text_scores_the_same_alone_and_in_a_batch(classifier, texts):
    alone = np.concatenate([scores(classifier, [text]) for text in texts])
    np.testing.assert_allclose(scores(classifier, texts), alone, atol=1e-5, equal_nan=False)


def test_an_empty_batch(export):
    loaded = tf.saved_model.load(export)
    outputs = loaded.signatures["serving_default"](text=tf.constant([], tf.string))
    assert {name: tuple(value.shape) for name, value in outputs.items()} == {
        "probabilities": (0, 3),
        "label": (0,),
        "hate_score": (0,),
        "truncated": (0,),
    }


@pytest.mark.skipif(sys.platform != "linux", reason="opens TensorFlow's Linux libraries by name")
def test_tf_servings_loader_gives_pythons_scores(export, classifier):
    graph = SavedModel.FromString((export / "saved_model.pb").read_bytes()).meta_graphs[0]
    signature = graph.signature_def["serving_default"]
    request = {
        "folder": str(export),
        "texts": TEXTS,
        "input": signature.inputs["text"].name,
        "output": signature.outputs["probabilities"].name,
    }
    served = run_python(Path(serving_loader.__file__), cwd=export, input=json.dumps(request))
    assert served.returncode == 0, served.stderr
    np.testing.assert_allclose(
        json.loads(served.stdout), scores(classifier, TEXTS).ravel(), atol=1e-5
    )
