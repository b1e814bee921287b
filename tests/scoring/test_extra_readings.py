"""A dropped user name can raise the hate score, and cannot choose among the other classes."""

import numpy as np
import pytest
from support import tiny_families

from hatekeras.api.export import export_onnx
from hatekeras.api.locating import import_into
from hatekeras.data.published_labels import HeadOptions
from hatekeras.models.assembly import restore_model
from hatekeras.models.scorer import probabilities_of
from hatekeras.runs.exports import Export
from hatekeras.runs.run import Run
from hatekeras.scoring.extra_readings import with_hate_of
from hatekeras.scoring.onnx.engine import OnnxEngine
from hatekeras.tasks import Task

TASK = Task(classes=("hateful", "offensive", "neither"), hateful=("hateful",))


@pytest.mark.parametrize(
    ("cleaned", "highest", "expected"),
    [
        ([0.0, 0.9, 0.1], [0.02, 0.0, 0.98], [0.02, 0.882, 0.098]),
        ([0.2, 0.2, 0.6], [0.8, 0.2, 0.0], [0.8, 0.05, 0.15]),
        ([0.2, 0.5, 0.3], [0.2, 0.5, 0.3], [0.2, 0.5, 0.3]),
        ([1.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 0.0, 0.0]),
    ],
)
def test_the_other_classes_keep_the_cleaned_texts_proportions(cleaned, highest, expected):
    found = with_hate_of(np, np.float32([cleaned]), np.float32([highest]), TASK)
    np.testing.assert_allclose(found, [expected], rtol=1e-6)


@pytest.fixture(scope="module")
def three_classes(tmp_path_factory):
    """A run with random weights, which drops mentions."""
    workdir = tmp_path_factory.mktemp("three")
    folder = tiny_families.write(workdir / "bert", "bert", TASK.classes)
    run = import_into(workdir, str(folder), folder, None, HeadOptions())
    text = run.recipe.text.model_copy(update={"drop_mentions": True})
    recipe = run.recipe.model_copy(update={"text": text})
    manifest = run.manifest.model_copy(update={"recipe": recipe, "task": TASK})
    assets, weights = run.checked_assets(), run.read_weights()
    return Run.write(workdir / "own", manifest, assets=assets, weights=weights, metrics={})


@pytest.mark.usefixtures("plain_graphs")
@pytest.mark.parametrize("engine", ["tensorflow", "onnx"])
def test_each_engine_takes_only_the_hate_score_from_a_name(three_classes, engine, tmp_path):
    # The name and the comment swap places, so the name scores higher in exactly one of the texts.
    texts = ["the bus", "you are late", "@you_are_late the bus", "@the_bus you are late"]
    if engine == "onnx":
        onnx = OnnxEngine(Export.open(export_onnx(three_classes, tmp_path)))
        scores = onnx.score([text.encode() for text in texts])["probabilities"]
    else:
        scores = probabilities_of(restore_model(three_classes).score, texts)
    hate, odds = scores[:, 0], scores[:, 1] / scores[:, 2]
    assert odds[0] != pytest.approx(odds[1], rel=0.01)
    np.testing.assert_allclose(hate[2:], hate[:2].max(), rtol=1e-4)
    np.testing.assert_allclose(odds[2:], odds[:2], rtol=1e-4)
