"""A model's early exits, and the file that they are stored in beside its weights.

An exit is a small probe on the output of one of a transformer's blocks. It estimates the logit of
each of the model's scores. If every estimate is far enough under its limit, the window gets those
scores and skips the later blocks.

The engines' arithmetic differs slightly, so a sharp cut would make some windows leave on one engine
and stay on the other. Instead, the exit's share of the scores falls from 1 to 0 over the last
`BLEND` below the limit, and the later blocks give the rest.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
import safetensors.numpy

from hatekeras.pretrained.weights import Floats
from hatekeras.runs.manifests import damaged

EXITS = "exits.safetensors"
# This is a distance between logits.
BLEND = 0.125
_WEIGHTS_CHECKSUM = "weights_sha256"


class Probe(NamedTuple):
    """A small network whose outputs are the logits of the classes and the attributes.

    The token layer reads each token's state by itself. The hidden layer reads that layer's output
    for the first token, its mean and its maximum. Pooling the states themselves would hide a short
    attack among friendly sentences.

    Attributes:
        limits: For each output, the logit from which the exit has no share in a window's scores.
    """

    token_kernel: Floats
    token_bias: Floats
    hidden_kernel: Floats
    hidden_bias: Floats
    output_kernel: Floats
    output_bias: Floats
    limits: Floats


# Each probe is keyed by its depth, which is the number of blocks before it.
Exits = Mapping[int, Probe]


def write_exits(exits: Exits, path: Path, weights_checksum: str) -> None:
    arrays = {
        f"{depth}/{name}": np.ascontiguousarray(value)
        for depth, probe in exits.items()
        for name, value in probe._asdict().items()
    }
    path.write_bytes(safetensors.numpy.save(arrays, {_WEIGHTS_CHECKSUM: weights_checksum}))


def read_exits(path: Path, weights_checksum: str) -> Exits:
    """Reads the exits, and refuses them if they were written for other weights."""
    try:
        with safetensors.safe_open(path, "numpy") as file:
            if file.metadata() != {_WEIGHTS_CHECKSUM: weights_checksum}:
                raise ValueError("it was fitted to other weights")
            names = file.keys()
            return {
                depth: Probe(*(file.get_tensor(f"{depth}/{name}") for name in Probe._fields))
                for depth in sorted({int(name.partition("/")[0]) for name in names})
            }
    except (safetensors.SafetensorError, ValueError) as error:
        raise damaged(path, error) from error
