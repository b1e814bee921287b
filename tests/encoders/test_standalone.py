import json
import re
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf
from support import tiny_bert
from support.encoders import pretrained_encoder

from hatekeras import HatekerasError
from hatekeras.encoders import load_bert

PAGE = Path(__file__).parents[2] / "docs" / "layers.md"


def test_the_manuals_model_trains_and_reloads(encoder_folder, tmp_path, monkeypatch, capsys):
    (program,) = re.findall(r"```python\n(.*?)```", PAGE.read_text(), re.DOTALL)
    # The tiny test encoder starts from noise, so it needs more steps.
    program = program.replace("bert-tiny", str(encoder_folder)).replace("epochs=20", "epochs=150")
    monkeypatch.chdir(tmp_path)
    exec(program, {})
    assert capsys.readouterr().out == "[0 0 1 1]\n"


def test_the_tokenizer_cuts_and_pads(encoder_folder):
    tokenize, _ = load_bert(str(encoder_folder), max_length=8)
    assert tokenize(["a " * 20, ""])["padding_mask"].sum(axis=1).tolist() == [8, 2]
    with pytest.raises(TypeError, match="list of texts"):
        tokenize("one text")
    with pytest.raises(HatekerasError, match="not a pretrained transformer"):
        load_bert("words")


@pytest.mark.parametrize(
    ("config", "token"),
    [
        ({"do_lower_case": True}, "cafe"),
        ({"do_lower_case": True, "strip_accents": False}, "café"),
        ({"do_lower_case": False, "strip_accents": None}, "Café"),
        ({"do_lower_case": False, "strip_accents": True}, "Cafe"),
    ],
)
def test_case_and_accents_follow_the_tokenizers_config(tmp_path, config, token):
    tiny_bert.write_hugging_face(tmp_path)
    tokens = [*tiny_bert.vocabulary()[:-4], "cafe", "café", "Café", "Cafe"]
    (tmp_path / "vocab.txt").write_text("\n".join(tokens), encoding="utf-8")
    (tmp_path / "tokenizer_config.json").write_text(json.dumps(config))
    tokenize, _ = load_bert(str(tmp_path))
    trained_with = pretrained_encoder(str(tmp_path)).tokenizer
    assert tokenize(["Café"])["token_ids"].tolist() == [[2, tokens.index(token), 3]]
    assert trained_with(tf.constant(["Café"])).to_list() == [[tokens.index(token)]]


def test_the_tokenizer_works_in_tf_data_before_or_after_batching(encoder_folder):
    tokenize, bert = load_bert(str(encoder_folder))
    texts = ["the bus is late", "", "go away"]
    rows = tf.data.Dataset.from_tensor_slices(texts)
    for dataset in (rows.batch(3).map(tokenize), rows.map(tokenize).padded_batch(3)):
        (batch,) = dataset.as_numpy_iterator()
        np.testing.assert_equal(batch, tokenize(texts))
        assert tuple(bert(**batch).shape) == (*batch["token_ids"].shape, tiny_bert.WIDTH)
