"""Our tokenizers and encoders against transformers, on real weights and real tweets."""

import html
import json
import unicodedata
from functools import partial

import numpy as np
import pytest
import tensorflow as tf
from support import tiny_families
from support.commands import run_python
from support.encoders import pretrained_network
from support.float_graphs import float_states

from hatekeras.data.catalog import load_dataset
from hatekeras.encoders.sources import find_encoder
from hatekeras.encoders.transformer.pretrained import tokenizer_of
from hatekeras.encoders.transformer.weights import open_reader
from hatekeras.pretrained.families.registry import FAMILIES
from hatekeras.pretrained.sources import ALIASES
from hatekeras.recipes.schema import CleaningSettings
from hatekeras.scoring.onnx.tokenizer import TokenIds, build_tokenizer
from hatekeras.text.cleaning import Cleaner
from hatekeras.text.preprocessor import Preprocessor

pytestmark = pytest.mark.parity

TWEETS, TWEETS_FOR_STATES = 2000, 64
# In a process of its own, since PyTorch and TensorFlow do not always share one.
PEER = """
import json, sys
import numpy as np, torch, transformers
repository, count, texts, folded = json.load(sys.stdin)
tokenizer = transformers.BertTokenizer.from_pretrained(repository)
batch = tokenizer(texts[:count], padding=True, return_tensors="pt")
with torch.no_grad():
    output = transformers.BertModel.from_pretrained(repository).eval()(**batch)
np.savez("peer.npz", ids=batch.input_ids, mask=batch.attention_mask.bool(),
         states=output.last_hidden_state, pooled=output.pooler_output)
print(json.dumps([tokenizer(texts).input_ids, tokenizer(folded).input_ids]))
"""
PEER_MODERNBERT = """
import json, sys
import numpy as np, torch, transformers
repository, texts, few = json.load(sys.stdin)
tokenizer = transformers.AutoTokenizer.from_pretrained(repository)
model = transformers.AutoModelForMaskedLM.from_pretrained(repository).eval()
with torch.no_grad():
    windows = [torch.tensor([ids]) for ids in tokenizer(few).input_ids]
    states = [model.model(ids).last_hidden_state[0] for ids in windows]
    pooled = model.head(torch.stack([each.mean(0) for each in states]))
np.savez("peer.npz", states=torch.cat(states), pooled=pooled)
print(json.dumps(tokenizer(texts + few).input_ids))
"""
PEER_IDS = """
import json, sys, transformers
repository, texts = json.load(sys.stdin)
print(json.dumps(transformers.AutoTokenizer.from_pretrained(repository)(texts).input_ids))
"""


@pytest.mark.parametrize(
    "source", ["bert-tiny", "minilm", "bert-base", "hf://google-bert/bert-base-cased"]
)
def test_ids_and_states_match_transformers(source, public_data, tmp_path):
    # Davidson writes every non-ASCII character as an entity; decoded, they test more.
    tweets = [html.unescape(t) for t in load_dataset("davidson").split("train").texts[::9][:TWEETS]]
    # The one known difference: for an uncased model TF.text also folds compatibility
    # characters, so that "…" is read as "...".
    uncased = find_encoder(source).config.lowercase
    folded = [unicodedata.normalize("NFKC", t).casefold() if uncased else t for t in tweets]
    repository = ALIASES.get(source, source.removeprefix("hf://"))
    request = json.dumps([repository, TWEETS_FOR_STATES, tweets, folded])
    peer = run_python("-c", PEER, cwd=tmp_path, input=request)
    assert peer.returncode == 0, peer.stderr
    peer_ids, peer_folded_ids = json.loads(peer.stdout)

    network, tokenizer = pretrained_network(source)
    preprocessor = Preprocessor(Cleaner(CleaningSettings()), tokenizer, max_length=512)
    inputs = preprocessor.network_inputs(preprocessor(tf.constant(tweets)), tf.range(TWEETS))
    ids = tf.ragged.boolean_mask(inputs["token_ids"], inputs["padding_mask"]).to_list()
    assert ids == peer_folded_ids

    expected = np.load(tmp_path / "peer.npz")
    states, pooled = network({"token_ids": expected["ids"], "padding_mask": expected["mask"]})
    gap = max(
        np.abs(states - expected["states"])[expected["mask"]].max(),
        np.abs(pooled - expected["pooled"]).max(),
    )
    equal = sum(ours == theirs for ours, theirs in zip(ids, peer_ids, strict=True))
    print(f"\n{source}: {equal} of {TWEETS} equal without folding; states differ by {gap:.1e}")
    assert gap < 1e-4


@pytest.mark.parametrize(
    "source",
    [
        *("roberta-base", "distilroberta", "xlm-roberta-base", "minilm-multilingual"),
        "hf://distilbert/distilbert-base-uncased-finetuned-sst-2-english",
    ],
)
def test_the_other_families_ids_need_no_folding(source, public_data, tmp_path):
    tweets = [html.unescape(t) for t in load_dataset("davidson").split("train").texts[::9][:TWEETS]]
    texts, encoder = [*tweets, *tiny_families.TEXTS], find_encoder(source)
    request = json.dumps([ALIASES.get(source, source.removeprefix("hf://")), texts])
    peer = run_python("-c", PEER_IDS, cwd=tmp_path, input=request)
    assert peer.returncode == 0, peer.stderr
    tokenizer = tokenizer_of(encoder.config, encoder.subwords or encoder.vocabulary)
    preprocessor = Preprocessor(Cleaner(CleaningSettings()), tokenizer, max_length=512)
    inputs = preprocessor.first_windows(tf.constant(texts))
    ids = tf.ragged.boolean_mask(inputs["token_ids"], inputs["padding_mask"]).to_list()
    assert ids == json.loads(peer.stdout)


def test_modernbert_matches_transformers_on_both_engines(public_data, tmp_path):
    tweets = [html.unescape(t) for t in load_dataset("davidson").split("train").texts[::9][:TWEETS]]
    texts, few = [*tweets, *tiny_families.TEXTS], [*tweets[:4], " ".join(tweets[4:12])]
    request = json.dumps([ALIASES["modernbert-base"], texts, few])
    peer = run_python("-c", PEER_MODERNBERT, cwd=tmp_path, input=request)
    assert peer.returncode == 0, peer.stderr
    peer_ids, expected = json.loads(peer.stdout), np.load(tmp_path / "peer.npz")
    encoder = find_encoder("modernbert-base")
    config, windows = encoder.config, peer_ids[len(texts) :]
    assert len(windows[-1]) > config.local_attention

    network, tokenizer = pretrained_network("modernbert-base")
    inner_ids = [ids[1:-1] for ids in peer_ids]
    assert tokenizer(tf.constant(texts + few)).to_list() == inner_ids
    plain = TokenIds(build_tokenizer(config, encoder.subwords), config)
    assert list(map(plain, texts + few)) == inner_ids

    preprocessor = Preprocessor(Cleaner(CleaningSettings()), tokenizer, max_length=512)
    states, pooled = network(inputs := preprocessor.first_windows(tf.constant(few)))
    family, read = FAMILIES[config.model_type], open_reader(encoder.weights, config)
    blocks = family.onnx_blocks(config, partial(family.read_weight, read=read, config=config))
    found = {
        "TensorFlow": (states[inputs["padding_mask"]], pooled),
        "ONNX": float_states(blocks, windows),
    }
    for engine, (states, pooled) in found.items():
        gaps, pooled_gap = (
            np.abs(states - expected["states"]),
            np.abs(pooled - expected["pooled"]).max(),
        )
        print(f"\n{engine}: states differ by {gaps.max():.1e}, and pooled ones by {pooled_gap:.1e}")
        assert pooled_gap < 1e-4
        assert gaps.mean() < 1e-5
        # Float32 cannot keep every state of this model within 1e-4. On these texts, transformers'
        # own eager and SDPA attention give states that differ by up to 8e-4.
        assert gaps.max() < 8e-4
