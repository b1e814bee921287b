"""Writes a run's ONNX export. The graph is built from the stored weights, without TensorFlow."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from random import Random

import numpy as np
import safetensors
from tokenizers import Tokenizer

from hatekeras.cleaning.steps import READING_VERSION
from hatekeras.files.atomic import copy_folder
from hatekeras.pretrained.config import TransformerConfig
from hatekeras.pretrained.families.registry import FAMILIES
from hatekeras.pretrained.weights import LORA_WEIGHTS, Floats, Reader, safetensors_reader
from hatekeras.runs.assets import Assets
from hatekeras.runs.bases import base_weights
from hatekeras.runs.exits import Exits
from hatekeras.runs.exports import MANIFEST_PATH, ONNX_GRAPH, ONNX_TOKENIZER, Export
from hatekeras.runs.manifests import Manifest, damaged
from hatekeras.runs.run import Run
from hatekeras.scoring.engines import PROBE_TEXTS, require_agreement
from hatekeras.scoring.onnx.engine import OnnxEngine
from hatekeras.scoring.onnx.network import Network
from hatekeras.scoring.onnx.reading import WindowReader
from hatekeras.scoring.onnx.sessions import Sessions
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
    assets, has_exits = Assets(run.checked_assets()), bool(manifest.exit_floors)
    windows, expected = _write_network(run, assets, run.read_exits() if has_exits else {}, folder)
    copy_folder(assets.folder, folder / "assets")
    Assets(folder / "assets").write_text_settings(run.recipe.text)
    manifest = manifest.with_checksums(folder).model_copy(update={"engine": "onnx"})
    (folder / MANIFEST_PATH).parent.mkdir()
    manifest.write(folder / MANIFEST_PATH)
    engine = OnnxEngine(Export.open(folder))
    engine.score([text.encode() for text in PROBE_TEXTS])
    found = np.vstack(list(map(np.hstack, engine.sessions.run(windows, whole_network=has_exits))))
    require_agreement(np.abs(found - expected).max(axis=1).mean(), _TOLERANCE, run.folder)


def probe_inputs(
    run: Run, texts: Iterable[bytes], depths: Sequence[int]
) -> Iterator[list[tuple[Floats, Floats]]]:
    """Runs the whole network on each window of `texts`, to fit early exits.

    Yields:
        For each text, a list of its windows. A window is its scores, and its states after each of
        `depths` blocks, of shape `(depths, tokens, width)`.
    """
    assets, settings = Assets(run.checked_assets()), run.recipe.text
    tokenizer = build_tokenizer(assets.config, assets.vocabulary)
    samples = _sample_windows(tokenizer, settings.max_length)
    sessions = Sessions(network_of(run, assets).serialised_for_probes(samples, depths))
    for windows in map(WindowReader(tokenizer, assets, settings, READING_VERSION), texts):
        outputs = sessions.run(windows.ids)
        yield [(scores[0], np.concatenate(states)) for scores, *states in outputs]


def network_of(run: Run, assets: Assets) -> Network:
    recipe, config = run.recipe, assets.config
    encoder = FAMILIES[config.model_type].onnx_blocks(config, _reader(run, config))
    return Network(encoder, recipe.head, recipe.output.type, run.manifest.task, assets.learnt_task)


def _write_network(
    run: Run, assets: Assets, exits: Exits, folder: Path
) -> tuple[list[list[int]], Floats]:
    """Writes the graph and the tokenizer.

    Returns:
        The token ids of the calibration inputs, and the scores that they get in float32.
    """
    recipe, config = run.recipe, assets.config
    tokenizer = build_tokenizer(config, assets.vocabulary)
    windows = _sample_windows(tokenizer, recipe.text.max_length)
    graph, expected = network_of(run, assets).serialised(windows, exits)
    (folder / ONNX_GRAPH).write_bytes(graph)
    # The graph fails on too many tokens. Our engine splits a long text into windows, but another
    # program that loads these files needs the tokenizer to truncate it.
    tokenizer.enable_truncation(recipe.text.max_length)
    (folder / ONNX_TOKENIZER).write_text(tokenizer.to_str(), encoding="utf-8")
    return windows, expected


def _sample_windows(tokenizer: Tokenizer, max_length: int) -> list[list[int]]:
    words, rng, windows = _SAMPLE.split(), Random(0), []
    for count in _SAMPLE_WORDS:
        start = rng.randrange(len(words) - count)
        *ids, last = tokenizer.encode(" ".join(words[start : start + count])).ids
        windows.append([*ids[: max_length - 1], last])
    return windows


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
