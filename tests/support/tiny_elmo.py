"""A small ELMo with random weights in AllenAI's format, and a NumPy oracle."""

import json

import h5py
import numpy as np

WIDTH, UNITS, LAYERS, LETTERS, FILTERS = 4, 6, 2, 10, [[1, 3], [3, 5]]
CELL_CLIP, PROJECTION_CLIP = 0.6, 0.3


def write(folder):
    options = {
        "lstm": {
            "dim": UNITS,
            "projection_dim": WIDTH,
            "n_layers": LAYERS,
            "cell_clip": CELL_CLIP,
            "proj_clip": PROJECTION_CLIP,
            "use_skip_connections": True,
        },
        "char_cnn": {
            "embedding": {"dim": 2},
            "filters": FILTERS,
            "n_highway": 1,
            "max_characters_per_token": LETTERS,
            "activation": "relu",
        },
    }
    shapes = {"char_embed": (261, 2), "CNN_proj/W_proj": (8, WIDTH), "CNN_proj/b_proj": (WIDTH,)}
    for index, (span, count) in enumerate(FILTERS):
        shapes |= {f"CNN/W_cnn_{index}": (1, span, 2, count), f"CNN/b_cnn_{index}": (count,)}
    for part in ("carry", "transform"):
        shapes |= {f"CNN_high_0/W_{part}": (8, 8), f"CNN_high_0/b_{part}": (8,)}
    for cell in (_cell(way, layer) for way in (0, 1) for layer in range(LAYERS)):
        shapes[f"{cell}/W_0"] = (2 * WIDTH, 4 * UNITS)
        shapes |= {f"{cell}/B": (4 * UNITS,), f"{cell}/W_P_0": (UNITS, WIDTH)}
    rng = np.random.default_rng(0)
    weights = {name: rng.normal(0, 0.5, shape).astype("float32") for name, shape in shapes.items()}
    folder.mkdir(exist_ok=True)
    (folder / "tiny_options.json").write_text(json.dumps(options))
    with h5py.File(folder / "tiny_weights.hdf5", "w") as file:
        file.update(weights)
    return weights


def _cell(way, layer):
    return f"RNN_{way}/RNN/MultiRNNCell/Cell{layer}/LSTMCell"


def _sigmoid(x):
    return 1 / (1 + np.exp(-x))


def _word_vector(weights, letters):
    spelt = weights["char_embed"][[258, *letters, 259, *[260] * LETTERS][:LETTERS]].astype(float)
    pooled = []
    for index, (span, _) in enumerate(FILTERS):
        kernel, bias = weights[f"CNN/W_cnn_{index}"][0], weights[f"CNN/b_cnn_{index}"]
        stretches = [spelt[start : start + span] for start in range(LETTERS - span + 1)]
        pooled += [*(np.einsum("ask,skf->af", stretches, kernel).max(0) + bias).clip(0)]
    x = np.array(pooled)
    carry, transform = (
        x @ weights[f"CNN_high_0/W_{part}"] + weights[f"CNN_high_0/b_{part}"]
        for part in ("carry", "transform")
    )
    x = _sigmoid(carry) * transform.clip(0) + (1 - _sigmoid(carry)) * x
    return x @ weights["CNN_proj/W_proj"] + weights["CNN_proj/b_proj"]


def reference_states(weights, words, skip=True, cell_clip=CELL_CLIP, clip=PROJECTION_CLIP):
    """Returns one sentence's states as (layers + 1, words, 2 * width), a step at a time."""
    spellings = [[256], *(word.encode()[: LETTERS - 2] for word in words), [257]]
    vectors = np.array([_word_vector(weights, letters) for letters in spellings])
    ways = []
    for way, order in enumerate((1, -1)):
        states = [vectors[::order]]
        for layer in range(LAYERS):
            kernel, bias, projection = (
                weights[f"{_cell(way, layer)}/{name}"] for name in ("W_0", "B", "W_P_0")
            )
            cell, output, outputs = np.zeros(UNITS), np.zeros(WIDTH), []
            for x in states[-1]:
                i, j, f, o = np.split(np.concatenate([x, output]) @ kernel + bias, 4)
                cell = _sigmoid(f + 1) * cell + _sigmoid(i) * np.tanh(j)
                cell = cell.clip(-cell_clip, cell_clip)
                output = ((_sigmoid(o) * np.tanh(cell)) @ projection).clip(-clip, clip)
                outputs.append(output + x if skip and layer else output)
            states.append(np.array(outputs))
        ways.append(np.array(states)[:, ::order])
    return np.concatenate(ways, axis=-1)[:, 1:-1]
