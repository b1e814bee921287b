"""Small pre-trained parts with random weights, written without the package's own writers."""

import json

import h5py
import numpy as np
import safetensors.numpy

from support.tiny_bert import vocabulary

WIDTH, UNITS = 4, 3


def write_vectors(folder, words=None):
    words = words or [*vocabulary()[5:], "the_bus", "#goaway"]
    vectors = np.random.default_rng(0).normal(size=(len(words), WIDTH))
    lines = (" ".join([word, *map(str, row)]) for word, row in zip(words, vectors, strict=True))
    folder.mkdir(parents=True)
    (folder / "vectors.txt").write_text("\n".join(lines))


def write_hashtags(folder):
    write_vectors(folder)
    shapes = {"kernel": (WIDTH, 512), "recurrent_kernel": (128, 512), "bias": (512,)}
    rng = np.random.default_rng(0)
    weights = {f"hashtag_lstm/lstm_cell/{n}": rng.normal(0, 0.1, s) for n, s in shapes.items()}
    safetensors.numpy.save_file(weights, folder / "lstm.safetensors")


def write_deepmoji(folder):
    """Returns the ids and the weights, which have the names that Keras 2 gave them."""
    special = ["MASK", "UNKNOWN", "AT", "URL", "NUMBER"]
    words = [*(f"CUSTOM_{name}" for name in special), *vocabulary()[5:]]
    shapes = {"embedding": {"embeddings": (len(words), WIDTH)}, "activation_1": {}}
    for index, size in enumerate((WIDTH, 2 * UNITS)):
        cell = {"kernel": (size, 4 * UNITS), "recurrent_kernel": (UNITS, 4 * UNITS)}
        shapes[f"bi_lstm_{index}"] = {
            f"{way}_lstm_{index + 1}/{name}": shape
            for way in ("forward", "backward")
            for name, shape in (cell | {"bias": (4 * UNITS,)}).items()
        }
    shapes |= {"attlayer": {"attlayer_W": (4 * UNITS + WIDTH, 1)}}
    rng, weights = np.random.default_rng(0), {}
    folder.mkdir(parents=True)
    with h5py.File(folder / "deepmoji_weights.hdf5", "w") as file:
        for layer, own in shapes.items():
            named = {f"{layer}/{name}:0": rng.normal(0, 0.8, shape) for name, shape in own.items()}
            file.create_group(layer).update(named)
            file[layer].attrs["weight_names"] = np.array(list(named), "S")
            weights[layer] = list(named.values())
    ids = {word: index for index, word in enumerate(words)}
    (folder / "vocabulary.json").write_text(json.dumps(ids))
    return ids, weights


def deepmoji_vector(weights, ids):
    """A NumPy oracle for one text."""

    def lstm(steps, kernel, recurrent, bias):
        output = cell = np.zeros(UNITS)
        for step in steps:
            admit, forget, new, emit = np.split(step @ kernel + output @ recurrent + bias, 4)
            admit, forget, emit = np.clip(0.2 * np.array([admit, forget, emit]) + 0.5, 0, 1)
            cell = forget * cell + admit * np.tanh(new)
            output = emit * np.tanh(cell)
            yield output

    states = [np.tanh(weights["embedding"][0][ids])]
    for both in (weights["bi_lstm_0"], weights["bi_lstm_1"]):
        ahead, behind = list(lstm(states[0], *both[:3])), list(lstm(states[0][::-1], *both[3:]))
        states.insert(0, np.hstack([ahead, behind[::-1]]))
    joined = np.hstack(states)
    shares = np.exp(joined @ weights["attlayer"][0])
    return (joined * shares).sum(axis=0) / shares.sum()
