"""The contract of each recipe, of mixed parts and of an ensemble, up to the C++ loader."""

import functools
import json
import re
import sys
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf
from hypothesis import given, settings
from hypothesis import strategies as st
from support import hub_modules, serving_loader, tiny_elmo, tiny_families, tiny_parts
from support.commands import run_python
from support.encoders import train_run, untrained_model
from support.stock_ops import foreign_ops
from tensorflow.core.protobuf.saved_model_pb2 import SavedModel
from tensorflow_serving.apis.prediction_log_pb2 import PredictionLog

import hatekeras
from hatekeras.data.catalog import load_dataset
from hatekeras.ensembles.job import combine
from hatekeras.export.saving import export_run
from hatekeras.recipes.loading import load_recipe, recipe_names
from hatekeras.runs.manifests import Ensemble
from hatekeras.training.planning import make_plan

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


MIXED = ["cnn0+bert", "cnn0+elmo", "bert_cnn+words", "bert+hub_bert", "elmo+hub_elmo"]
ENSEMBLE = ["cnn0", "bert", "elmo"]
# Each of these has only parts that another system has too.
SLOW = {"bert_base", "bert_mlp", "cnn1", "cnn2", "student", "deepmoji_thaw", *MIXED[:3]}

pytestmark = pytest.mark.usefixtures("plain_graphs")


def spread(*systems):
    """Lets any worker take a system's tests. The ensemble goes with its members."""
    slow = [pytest.mark.slow]
    groups = ("ensemble" if name in ENSEMBLE else name for name in systems)
    return [
        pytest.param(name, marks=[pytest.mark.xdist_group(group), *slow * (name in SLOW)])
        for name, group in zip(systems, groups, strict=True)
    ]


@pytest.fixture(scope="module")
def train(encoder_folder, tmp_path_factory):
    """Returns a function that trains `RECIPE` or `RECIPE+ENCODER` at a tiny size, once."""
    workdir = tmp_path_factory.mktemp("contract")
    tiny_elmo.write(workdir / "elmo")
    sources = {
        "roberta": str(tiny_families.write(workdir / "roberta")),
        "bert": str(encoder_folder),
        "elmo": str(workdir / "elmo"),
        "hub_bert": hub_modules.write_bert(workdir / "hub_bert"),
        "hub_elmo": hub_modules.write_elmo(workdir / "hub_elmo"),
        "minilm": str(encoder_folder),
        "deepmoji": "pretrained/emoji",
    }
    tiny_parts.write_vectors(workdir / "pretrained/word2vec")
    pieces = re.findall(r"(?=(\w{3}))", " ".join(load_dataset("sample").texts).lower())
    tiny_parts.write_vectors(workdir / "pretrained/names", sorted({"ana", *pieces}))
    tiny_parts.write_hashtags(workdir / "pretrained/hashtags")
    tiny_parts.write_deepmoji(workdir / "pretrained/emoji")
    preprocessor = hub_modules.write_preprocessor(workdir / "preprocessor")

    @functools.cache
    def trained(system):
        name, _, encoder = system.partition("+")
        default = load_recipe(name).encoder.default_sources[0]
        kind = encoder or next((kind for kind in sources if kind in default), default)
        overrides = {
            "encoder.source": sources.get(kind, kind),
            "encoder.preprocessor": preprocessor,
            "training.epochs": 1,
            "training.limit": 70,
            "training.learning_rate": 1e-3,
            # Decay would move a weight that gets no gradient.
            "training.weight_decay": 0,
        }
        plan = make_plan(
            load_recipe(name, overrides), ["sample"], system.replace("+", "-"), workdir
        )
        return plan, train_run(plan)

    return trained


@pytest.fixture(scope="module", params=spread(*recipe_names(), *MIXED, "ensemble"))
def run(request, train):
    if request.param != "ensemble":
        return train(request.param)[1]
    members = {name: train(name)[1] for name in ENSEMBLE}
    return combine(members, Ensemble(rule="product"), "ensemble", members["bert"].workdir)[0]


@pytest.fixture(scope="module")
def export(run):
    return export_run(run, run.workdir)


@pytest.fixture(scope="module")
def classifier(export):
    return hatekeras.load(export)


def scores(classifier, texts):
    return np.array([list(result.scores.values()) for result in classifier.predict(texts)])


@pytest.mark.parametrize("system", spread(*recipe_names(), *MIXED))
def test_every_trainable_weight_moves_and_no_other(train, system):
    plan, run = train(system)
    model, trained = untrained_model(plan), run.read_weights()
    if plan.recipe.training.lora_rank:
        # The base is not stored, so it cannot have changed.
        assert set(trained) == {name for name, w in model.named_weights.items() if w.trainable}
        assert all((model.named_weights[name].numpy() != trained[name]).any() for name in trained)
        return
    assert set(model.named_weights) == set(trained)
    is_frozen = plan.recipe.encoder.frozen and "hub_elmo" not in system
    assert bool(model.network.non_trainable_weights) == is_frozen
    if plan.recipe.training.solver != "adamw" or plan.recipe.training.chain_thaw:
        # Neither takes just three steps, and a stage that does not help is undone.
        assert any((trained[name] != w.numpy()).any() for name, w in model.named_weights.items())
        return
    for name, weight in model.named_weights.items():
        change = np.abs(trained[name] - weight.numpy()).max()
        rate = name in model.pretrained and plan.recipe.training.pretrained_learning_rate
        # Above 0, so it learnt; below what three steps allow, so this is where it started.
        assert 0 < change < 4 * (rate or 1e-3) if weight.trainable else change == 0, name


def test_the_export_gives_the_keras_models_scores(run, classifier):
    """Training stored those of the model in memory, and an ensemble its members' product."""
    expected = run.read_predictions("test").probabilities
    texts = load_dataset("sample").split("test").texts
    np.testing.assert_allclose(scores(classifier, texts), expected, atol=1e-6)
    np.testing.assert_allclose(expected.sum(axis=1), 1, atol=1e-5)


@settings(max_examples=25)
@given(texts=st.lists(ANY_TEXT, min_size=2, max_size=4))
def test_a_text_scores_the_same_alone_and_in_a_batch(classifier, texts):
    alone = np.concatenate([scores(classifier, [text]) for text in texts])
    np.testing.assert_allclose(scores(classifier, texts), alone, atol=1e-5, equal_nan=False)


def test_an_empty_batch(classifier):
    outputs = classifier._engine.score([])
    assert {name: tuple(value.shape) for name, value in outputs.items()} == {
        "probabilities": (0, 3),
        "label": (0,),
        "hate_score": (0,),
        "truncated": (0,),
        "unreadable": (0,),
    } | ({"language": (0,)} if classifier.manifest.detects_language else {})


def test_the_stock_server_has_every_op_and_can_read_the_warm_up(export):
    graph = SavedModel.FromString((export / "saved_model.pb").read_bytes()).meta_graphs[0].graph_def
    assert foreign_ops(graph) == set()
    records = tf.data.TFRecordDataset(str(export / "assets.extra" / "tf_serving_warmup_requests"))
    requests = [PredictionLog.FromString(each.numpy()).predict_log.request for each in records]
    assert [request.model_spec.name for request in requests] == [export.parent.name] * 2
    assert all(request.inputs["text"].string_val for request in requests)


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
