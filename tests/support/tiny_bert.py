"""A small BERT with random weights, written in each published format, and a NumPy oracle."""

import json
import math
import string
from collections import Counter

import numpy as np
import safetensors.numpy
import tensorflow as tf

from hatekeras.data.catalog import load_dataset

WIDTH, HEADS, LAYERS, INTERMEDIATE, POSITIONS = 16, 2, 2, 24, 128


def vocabulary(cased=False):
    letters = [*string.ascii_lowercase, *string.digits, *(string.ascii_uppercase if cased else "")]
    counts = Counter(" ".join(load_dataset("sample").texts).lower().split())
    words = [w for w, _ in counts.most_common(500) if w.isascii() and w.isalpha() and len(w) > 1]
    specials = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    return [*specials, *string.punctuation, *letters, *(f"##{c}" for c in letters), *words]


def random_weights(vocabulary_size):
    """Returns weights under transformers' names, with kernels as (outputs, inputs)."""
    shapes = {
        "embeddings.word_embeddings": (vocabulary_size, WIDTH),
        "embeddings.position_embeddings": (POSITIONS, WIDTH),
        "embeddings.token_type_embeddings": (2, WIDTH),
        "embeddings.LayerNorm": (WIDTH,),
        "pooler.dense": (WIDTH, WIDTH),
    }
    for index in range(LAYERS):
        block = {
            "attention.self.query": (WIDTH, WIDTH),
            "attention.self.key": (WIDTH, WIDTH),
            "attention.self.value": (WIDTH, WIDTH),
            "attention.output.dense": (WIDTH, WIDTH),
            "attention.output.LayerNorm": (WIDTH,),
            "intermediate.dense": (INTERMEDIATE, WIDTH),
            "output.dense": (WIDTH, INTERMEDIATE),
            "output.LayerNorm": (WIDTH,),
        }
        shapes |= {f"encoder.layer.{index}.{name}": shape for name, shape in block.items()}
    rng = np.random.default_rng(0)
    weights = {}
    for name, shape in shapes.items():
        # Small embeddings, as BERT starts with, let a few steps teach it something.
        spread = 0.01 if name.endswith("_embeddings") else 0.2
        weights[f"{name}.weight"] = rng.normal(float("LayerNorm" in name), spread, shape)
        if not name.endswith("_embeddings"):
            weights[f"{name}.bias"] = rng.normal(0, 0.1, shape[:1])
    return {name: value.astype(np.float32) for name, value in weights.items()}


def _write_text_files(folder, config_name, cased):
    tokens = vocabulary(cased)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "vocab.txt").write_text("\n".join(tokens) + "\n")
    config = {
        "vocab_size": len(tokens),
        "hidden_size": WIDTH,
        "num_hidden_layers": LAYERS,
        "num_attention_heads": HEADS,
        "intermediate_size": INTERMEDIATE,
        "max_position_embeddings": POSITIONS,
        "hidden_act": "gelu",
    }
    (folder / config_name).write_text(json.dumps(config))
    return random_weights(len(tokens))


def _gamma_beta(name):
    return name.replace("LayerNorm.weight", "LayerNorm.gamma").replace("Norm.bias", "Norm.beta")


def write_hugging_face(folder, cased=False, old_names=False, without=None):
    weights = _write_text_files(folder, "config.json", cased)
    stored = {
        f"bert.{_gamma_beta(name)}" if old_names else name: value
        for name, value in weights.items()
        if not (without and without in name)
    }
    safetensors.numpy.save_file(stored, folder / "model.safetensors")
    return weights


def write_google(folder, cased=False):
    weights = _write_text_files(folder, "bert_config.json", cased)
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        for name, value in weights.items():
            name = _gamma_beta(name).replace("layer.", "layer_")
            name = name.replace("_embeddings.weight", "_embeddings").replace("weight", "kernel")
            value = value.T if name.endswith("kernel") else value
            tf.compat.v1.Variable(value, name="bert/" + name.replace(".", "/"))
        session.run(tf.compat.v1.global_variables_initializer())
        tf.compat.v1.train.Saver().save(
            session, str(folder / "bert_model.ckpt"), write_meta_graph=False, write_state=False
        )
    return weights


def reference_states(weights, ids, tanh_gelu):
    """Computes one unpadded sequence, a head at a time. Returns its states and pooled vector."""

    def dense(x, name):
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def norm(x, name):
        x = (x - x.mean(-1, keepdims=True)) / x.std(-1, keepdims=True)
        return x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    def gelu(x):
        if tanh_gelu:
            return x / 2 * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3)))
        return x / 2 * (1 + np.vectorize(math.erf)(x / math.sqrt(2)))

    x = weights["embeddings.word_embeddings.weight"][ids].astype(np.float64)
    x += weights["embeddings.position_embeddings.weight"][: len(ids)]
    x = norm(x + weights["embeddings.token_type_embeddings.weight"][0], "embeddings")
    for index in range(LAYERS):
        block = f"encoder.layer.{index}"
        parts = [dense(x, f"{block}.attention.self.{part}") for part in ("query", "key", "value")]
        heads = []
        for query, key, value in zip(*(np.split(p, HEADS, axis=1) for p in parts), strict=True):
            scores = np.exp(query @ key.T / math.sqrt(WIDTH / HEADS))
            heads.append(scores / scores.sum(1, keepdims=True) @ value)
        attended = dense(np.hstack(heads), f"{block}.attention.output.dense")
        x = norm(x + attended, f"{block}.attention.output")
        hidden = gelu(dense(x, f"{block}.intermediate.dense"))
        x = norm(x + dense(hidden, f"{block}.output.dense"), f"{block}.output")
    return x, np.tanh(dense(x[0], "pooler.dense"))
