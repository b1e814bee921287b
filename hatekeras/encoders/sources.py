"""Resolves the value of `--encoder` to a pretrained encoder on the disk."""

import re
from dataclasses import replace
from pathlib import Path

from hatekeras.encoders import deepmoji
from hatekeras.encoders.base import PretrainedEncoder
from hatekeras.encoders.deepmoji import PretrainedDeepMoji
from hatekeras.encoders.elmo.pretrained import PretrainedElmo, is_elmo, open_elmo, open_elmo_folder
from hatekeras.encoders.embeddings.learnt import LearntNgrams, LearntWords
from hatekeras.encoders.embeddings.vectors import (
    VECTORS,
    PretrainedHashtags,
    PretrainedVectors,
    open_vectors,
)
from hatekeras.encoders.hub.pretrained import PretrainedHubBert, PretrainedHubElmo
from hatekeras.encoders.hub.sources import is_module, is_url, open_module
from hatekeras.encoders.transformer.pretrained import PretrainedTransformer, open_transformer
from hatekeras.errors import HatekerasError, suggest
from hatekeras.files.downloads import fetch
from hatekeras.pretrained.sources import ALIASES, fetch_alias, fetch_repository
from hatekeras.recipes.schema import EncoderSettings
from hatekeras.runs.pretraining import locate, read_record

_ELMO_SMALL = (
    "https://s3-us-west-2.amazonaws.com/allennlp/models/elmo/2x1024_128_2048cnn_1xhighway/"
    "elmo_2x1024_128_2048cnn_1xhighway"
)
_WITHOUT_FILES: dict[str, type[PretrainedEncoder]] = {"words": LearntWords, "ngrams": LearntNgrams}
_KINDS = (
    PretrainedTransformer,
    PretrainedDeepMoji,
    PretrainedElmo,
    PretrainedHashtags,
    PretrainedHubBert,
    PretrainedHubElmo,
    PretrainedVectors,
    LearntNgrams,
    LearntWords,
)
# This maps the `encoder.type` in a run's recipe to the class that builds that encoder.
ENCODERS: dict[str | None, type[PretrainedEncoder]] = {kind.type: kind for kind in _KINDS}
_NAMES = [*ALIASES, *_WITHOUT_FILES, "elmo-small", "deepmoji"]
# A file with one of these suffixes is part of an encoder's folder, not word vectors.
_WEIGHTS_FILES = (".safetensors", ".hdf5", ".json", ".pb", ".index")
_DEFAULT_SETTINGS = EncoderSettings(source="words")


def find_encoder(
    source: str, settings: EncoderSettings = _DEFAULT_SETTINGS, workdir: Path = Path()
) -> PretrainedEncoder:
    """Opens an alias, `hf://owner/name`, a TF Hub handle, a folder or a file of word vectors.

    Raises:
        UnavailableError: If a download fails, or the encoder has not been pre-trained yet.
    """
    source = locate(source, workdir)
    encoder = _open(source, settings)
    record = None if source in _NAMES else read_record(Path(source).expanduser())
    return replace(encoder, caveats=record.caveats) if record else encoder


def find_vectors(source: str, most: int, workdir: Path) -> PretrainedVectors:
    encoder = find_encoder(
        source, _DEFAULT_SETTINGS.model_copy(update={"max_words": most}), workdir
    )
    if not isinstance(encoder, PretrainedVectors):
        raise HatekerasError(
            f"{source} holds no word vectors. Give a word2vec, GloVe or fastText text file, or a "
            "folder from 'hatekeras pretrain word2vec' or 'hatekeras pretrain names'."
        )
    return encoder


def _open(source: str, settings: EncoderSettings) -> PretrainedEncoder:
    if source in _WITHOUT_FILES:
        return _WITHOUT_FILES[source]()
    if source == "deepmoji":
        return deepmoji.fetch_deepmoji()
    if source == "elmo-small":
        urls = (f"{_ELMO_SMALL}_{name}" for name in ("options.json", "weights.hdf5"))
        return open_elmo(*(fetch(f"encoders/{Path(url).name}", url, sha256=None) for url in urls))
    if source in ALIASES:
        return open_transformer(fetch_alias(source))
    if source.startswith("hf://"):
        return open_transformer(fetch_repository(source.removeprefix("hf://")))
    folder = Path(source).expanduser()
    if is_url(source) or (is_module(folder) and not (folder / "config.json").exists()):
        return open_module(source, settings.preprocessor)
    if (weights := folder / deepmoji.WEIGHTS).is_file() or folder.name == deepmoji.WEIGHTS:
        weights = weights if folder.is_dir() else folder
        return deepmoji.open_deepmoji(weights, weights.with_name(deepmoji.VOCABULARY))
    if (folder / VECTORS).is_file() or (folder.is_file() and folder.suffix not in _WEIGHTS_FILES):
        return open_vectors(folder, settings.max_words)
    if folder.is_dir():
        return open_elmo_folder(folder) if is_elmo(folder) else open_transformer(folder)
    if re.fullmatch(r"\w[\w.-]*/[\w.-]+", source) and not folder.parent.exists():
        hint = f"Did you mean 'hf://{source}'?"
    elif "/" in source or folder.exists():
        hint = "Give a folder that exists, an alias such as 'minilm', or hf://owner/name."
    else:
        hint = suggest(source, _NAMES)
    raise HatekerasError(f"Unknown encoder {source!r}. {hint}")
