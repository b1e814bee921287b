"""Compares an imported classifier with the ids and scores that transformers gave for it."""

import json

import numpy as np
import pytest
import tensorflow as tf

from hatekeras.models.assembly import restore_model
from support.commands import run_python
from support.stock_ops import foreign_ops
from support.tiny_families import PEER


def assert_tensorflow_matches(run, texts, expected):
    """Checks the ids, the hate scores and that the graph has only stock ops. Returns the scores."""
    model = restore_model(run)
    inputs = model.preprocessor.first_windows(tf.constant(texts))
    ids = tf.ragged.boolean_mask(inputs["token_ids"], inputs["padding_mask"])
    assert ids.to_list() == expected["ids"]
    scores = model.score(tf.constant(texts))["hate_score"]
    np.testing.assert_allclose(scores, expected["hate_scores"], atol=1e-5)
    assert foreign_ops(model.score.get_concrete_function().graph.as_graph_def()) == set()
    return scores


def assert_onnx_matches(engine, texts, expected):
    texts = [text.encode() for text in texts]
    assert [engine.windows(text).ids[0] for text in texts] == expected["ids"]
    # The tolerance is wide because the ONNX engine's weights are quantised to 8 bits.
    scores = engine.score(texts)["hate_score"]
    np.testing.assert_allclose(scores, expected["hate_scores"], atol=0.02)


def assert_transformers_matches(folder, names, texts, pinned_file):
    """Runs transformers on each model that `names` lists in `folder`, and checks `pinned_file`."""
    peer = run_python("-c", PEER, cwd=folder, input=json.dumps([list(names), texts]))
    assert peer.returncode == 0, peer.stderr
    found, pinned = json.loads(peer.stdout), json.loads(pinned_file.read_text())
    assert found.keys() == pinned.keys()
    for name, expected in pinned.items():
        assert found[name]["ids"] == expected["ids"]
        assert found[name]["hate_scores"] == pytest.approx(expected["hate_scores"], abs=2e-6)
