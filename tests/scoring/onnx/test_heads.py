"""Each head on the ONNX engine, beside TensorFlow's."""

import functools

import keras
import numpy as np
import pytest
from support import tiny_families, tiny_modernbert
from support.float_graphs import float_probabilities

from hatekeras.api.export import export_onnx
from hatekeras.api.locating import import_into
from hatekeras.data.published_labels import HeadOptions
from hatekeras.models.assembly import build_model
from hatekeras.models.heads import HEADS
from hatekeras.pretrained.families.bert.graph import BertBlocks
from hatekeras.recipes.schema import CnnHeadSettings, Recipe
from hatekeras.runs.exports import Export
from hatekeras.runs.run import Run
from hatekeras.scoring.onnx.engine import OnnxEngine
from hatekeras.scoring.onnx.graph import GraphBuilder
from hatekeras.scoring.onnx.heads import head_vector
from hatekeras.scoring.onnx.sessions import open_session

pytestmark = pytest.mark.usefixtures("plain_graphs")

# The empty text has fewer tokens than a kernel spans.
TEXTS = [text.encode() for text in tiny_families.TEXTS]
SIZES = {
    "pooled": {"dense_units": [12, 8]},
    "cnn": {"filters": [6, 10], "dense_units": [8]},
    "text_cnn": {"filters": 5, "kernel_sizes": [1, 2, 3, 4, 5]},
    "lstm": {"units": [6, 8]},
    "attention": {"transform_units": 6, "units": 5, "dense_units": [8]},
}


@pytest.fixture(scope="module")
def imported(tmp_path_factory):
    @functools.cache
    def run_of(family):
        workdir = tmp_path_factory.mktemp(family)
        write = {"roberta": tiny_families.write, "modernbert": tiny_modernbert.write}[family]
        folder = write(workdir / family)
        return import_into(workdir, str(folder), folder, None, HeadOptions())

    return run_of


def with_head(run, head, workdir):
    """Returns a run of the same encoder under a random head, and its Keras network."""
    recipe = Recipe.model_validate(
        run.recipe.model_dump() | {"head": {"type": head, **SIZES[head]}}
    )
    model = build_model(recipe, run.manifest.task, run.checked_assets())
    rng, given = np.random.default_rng(0), run.read_weights()
    for name, weight in model.named_weights.items():
        weight.assign(given[name] if name in model.pretrained else rng.normal(0, 0.4, weight.shape))
    weights = {name: weight.numpy() for name, weight in model.named_weights.items()}
    manifest = run.manifest.model_copy(update={"recipe": recipe})
    stored = Run.write(workdir, manifest, assets=run.checked_assets(), weights=weights, metrics={})
    return stored, model.network


@pytest.mark.parametrize(
    ("family", "head"), [*(("roberta", head) for head in HEADS), ("modernbert", "cnn")]
)
def test_a_head_gives_tensorflows_scores_alone_and_among_other_texts(
    imported, family, head, tmp_path
):
    run, network = with_head(imported(family), head, tmp_path)
    engine = OnnxEngine(Export.open(export_onnx(run, tmp_path)))
    windows = [engine.windows(text).ids[0] for text in TEXTS]
    # TensorFlow gets the texts padded to one length, and the ONNX graph gets each by itself.
    padded = keras.utils.pad_sequences(windows, padding="post", value=-1)
    expected = np.exp(network({"token_ids": padded.clip(0), "padding_mask": padded >= 0}))
    np.testing.assert_allclose(float_probabilities(run, windows), expected, atol=1e-5)

    together = engine.score(TEXTS)["probabilities"]
    assert np.abs(together - expected).mean() < expected.std(axis=0).mean() / 5
    assert [
        engine.score([text])["probabilities"][0].tolist() for text in TEXTS
    ] == together.tolist()


def test_a_wide_convolution_gives_the_same_bits_on_any_number_of_threads():
    rng = np.random.default_rng(0)
    weights = {
        "convolution_0/kernel": rng.normal(size=(2, 384, 32)).astype(np.float32),
        "convolution_0/bias": np.zeros(32, np.float32),
    }
    head = CnnHeadSettings(filters=[32], dense_units=[])
    encoder = BertBlocks(config=None, weight=weights.get, pooler_activation="tanh")
    graph = GraphBuilder("states", np.dtype(np.float32), [1, "tokens", 384])
    model = graph.serialised({"vector": head_vector(graph, head, encoder, graph.input)})
    states = {"states": rng.normal(size=(1, 64, 384)).astype(np.float32)}
    one, two = (open_session(model, threads).run(None, states)[0] for threads in (1, 2))
    assert one.tolist() == two.tolist()
