"""Each family's tokenizer and classifier, against numbers that transformers gave."""

import json
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf
from support import tiny_families
from support.commands import run_python
from support.stock_ops import foreign_ops
from support.tiny_families import FAMILIES, PEER, TEXTS

from hatekeras.api.locating import import_into
from hatekeras.data.published_labels import HeadOptions
from hatekeras.models.assembly import restore_model

pytestmark = pytest.mark.usefixtures("plain_graphs")

PINNED = Path(__file__).parents[1] / "fixtures/families.json"


@pytest.mark.parametrize("family", FAMILIES)
def test_an_import_gives_the_ids_and_probabilities_of_transformers(family, tmp_path):
    expected = json.loads(PINNED.read_text())[family]
    folder = tiny_families.write(tmp_path / family, family)
    model = restore_model(import_into(tmp_path, str(folder), folder, None, HeadOptions()))
    inputs = model.preprocessor.first_windows(tf.constant(TEXTS))
    ids = tf.ragged.boolean_mask(inputs["token_ids"], inputs["padding_mask"])
    assert ids.to_list() == expected["ids"]
    scores = model.score(tf.constant(TEXTS))["hate_score"]
    np.testing.assert_allclose(scores, expected["hate_scores"], atol=1e-5)
    assert np.ptp(scores) > 0.01
    assert foreign_ops(model.score.get_concrete_function().graph.as_graph_def()) == set()


@pytest.mark.parity
def test_the_pinned_numbers_are_those_of_transformers(tmp_path):
    for family in FAMILIES:
        tiny_families.write(tmp_path / family, family)
    peer = run_python("-c", PEER, cwd=tmp_path, input=json.dumps([list(FAMILIES), TEXTS]))
    assert peer.returncode == 0, peer.stderr
    pinned = json.loads(PINNED.read_text())
    for family, found in json.loads(peer.stdout).items():
        assert found["ids"] == pinned[family]["ids"]
        assert found["hate_scores"] == pytest.approx(pinned[family]["hate_scores"], abs=2e-6)
