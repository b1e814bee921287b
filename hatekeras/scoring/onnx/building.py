"""Writes a run's ONNX export. The graph is built from the stored weights, without TensorFlow."""

from pathlib import Path
from random import Random

import numpy as np
import safetensors

from hatekeras.files.atomic import copy_folder
from hatekeras.pretrained.config import TransformerConfig
from hatekeras.pretrained.families.registry import FAMILIES
from hatekeras.pretrained.weights import LORA_WEIGHTS, Floats, Reader, safetensors_reader
from hatekeras.runs.assets import Assets
from hatekeras.runs.bases import base_weights
from hatekeras.runs.exports import MANIFEST_PATH, ONNX_GRAPH, ONNX_TOKENIZER, Export
from hatekeras.runs.manifests import Manifest, damaged
from hatekeras.runs.run import Run
from hatekeras.scoring.engines import PROBE_TEXTS, require_agreement
from hatekeras.scoring.onnx.engine import OnnxEngine
from hatekeras.scoring.onnx.network import Network
from hatekeras.scoring.onnx.tokenizer import build_tokenizer

# Quantisation is calibrated on this text. The outlier activations come from punctuation and from
# the start and end tokens, so any text shows them, and no user's text leaves a trace in the graph.
_SAMPLE = (
    "Thanks! I can't believe that you said this, and nobody else would. Why are they all so "
    'angry? The people of the town (about 300) voted "no" on Monday: it was a stupid idea - we '
    "hate it, but she loves her work. Go away, he is not one of us... Is there a good way to do it"
)
# Each calibration input is an excerpt of the sample with this many words.
_SAMPLE_WORDS = (0, 2, 5, 8, 12, 12, 20, 20, 40)
# The export is rejected if quantisation moves the excerpts' scores by more than this on average.
_TOLERANCE = 0.1


def write_onnx(run: Run, manifest: Manifest, folder: Path) -> None:
    """Writes a run's ONNX export into `folder`, and checks its scores against float32."""
    assets = Assets(run.checked_assets())
    windows, expected = _write_network(run, assets, folder)
    copy_folder(assets.folder, folder / "assets")
    Assets(folder / "assets").write_text_settings(run.recipe.text)
    manifest = manifest.with_checksums(folder).model_copy(update={"engine": "onnx"})
    (folder / MANIFEST_PATH).parent.mkdir()
    manifest.write(folder / MANIFEST_PATH)
    engine = OnnxEngine(Export.open(folder))
    engine.score([text.encode() for text in PROBE_TEXTS])
    found = np.vstack([np.hstack(outputs) for outputs in engine.sessions.run(windows)])
    require_agreement(np.abs(found - expected).max(axis=1).mean(), _TOLERANCE, run.folder)


def network_of(run: Run, assets: Assets) -> Network:
    recipe, config = run.recipe, assets.config
    encoder = FAMILIES[config.model_type].onnx_blocks(config, _reader(run, config))
    return Network(encoder, recipe.head, recipe.output.type, run.manifest.task, assets.learnt_task)


def _write_network(run: Run, assets: Assets, folder: Path) -> tuple[list[list[int]], Floats]:
    """Writes the graph and the tokenizer.

    Returns:
        The token ids of the calibration inputs, and the scores that they get in float32.
    """
    recipe, config = run.recipe, assets.config
    tokenizer = build_tokenizer(config, assets.vocabulary)
    words, rng, windows = _SAMPLE.split(), Random(0), []
    for count in _SAMPLE_WORDS:
        start = rng.randrange(len(words) - count)
        *ids, last = tokenizer.encode(" ".join(words[start : start + count])).ids
        windows.append([*ids[: recipe.text.max_length - 1], last])
    graph, expected = network_of(run, assets).serialised(windows)
    (folder / ONNX_GRAPH).write_bytes(graph)
    # The graph fails on too many tokens. Our engine splits a long text into windows, but another
    # program that loads these files needs the tokenizer to truncate it.
    tokenizer.enable_truncation(recipe.text.max_length)
    (folder / ONNX_TOKENIZER).write_text(tokenizer.to_str(), encoding="utf-8")
    return windows, expected


def _reader(run: Run, config: TransformerConfig) -> Reader:
    """Returns a function that reads one of the run's weights by name.

    A LoRA run stores only what it trained. Its other weights are read from the base model, and each
    low-rank update is merged into its kernel.
    """
    family, base = FAMILIES[config.model_type], run.manifest.adapter_base
    published = safetensors_reader(base_weights(base), family.source_name) if base else None
    path = run.checked_weights()

    def stored(name: str) -> Floats:
        # The file is reopened each time, as an open one keeps all weights read so far in memory.
        with safetensors.safe_open(path, "numpy") as file:
            return file.get_tensor(name)

    with safetensors.safe_open(path, "numpy") as opened:
        names = set(opened.keys())

    def weight(name: str) -> Floats:
        if name in names:
            value = stored(name)
        elif published:
            value = family.read_weight(name, published, config)
        else:
            raise damaged(path, ValueError(f"it lacks {name}"))
        down, up = (name.removesuffix("kernel") + factor for factor in LORA_WEIGHTS)
        return value + stored(down) @ stored(up) if down in names else value

    return weight
