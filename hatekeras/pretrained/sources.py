"""Turns what `--encoder` takes into a checkpoint on the disk."""

import re
from dataclasses import replace
from pathlib import Path

from hatekeras.downloads import fetch
from hatekeras.errors import HatekerasError, UnavailableError, suggest
from hatekeras.pretrained import deepmoji, hub
from hatekeras.pretrained.archives import fetch_folder
from hatekeras.pretrained.bert import open_bert
from hatekeras.pretrained.checkpoint import Checkpoint, NgramsCheckpoint
from hatekeras.pretrained.elmo import is_elmo, open_elmo, open_elmo_folder
from hatekeras.pretrained.hugging_face import fetch_repository
from hatekeras.pretrained.parts import locate, read_record
from hatekeras.pretrained.vectors import VECTORS, VectorsCheckpoint, open_vectors
from hatekeras.recipes.schema import EncoderSettings

ALIASES = {
    "bert-tiny": "google/bert_uncased_L-2_H-128_A-2",
    "bert-small": "google/bert_uncased_L-4_H-512_A-8",
    "minilm": "sentence-transformers/all-MiniLM-L6-v2",
    "bert-base": "google-bert/bert-base-uncased",
    "bert-large": "google-bert/bert-large-uncased",
    "bert-multilingual": "google-bert/bert-base-multilingual-cased",
}
# Google's own release of the same weights, for a repository that may lack a safetensors file.
_ARCHIVES = {
    "bert-small": "https://storage.googleapis.com/bert_models/2020_02_20/uncased_L-4_H-512_A-8.zip",
}
_ELMO_SMALL = (
    "https://s3-us-west-2.amazonaws.com/allennlp/models/elmo/2x1024_128_2048cnn_1xhighway/"
    "elmo_2x1024_128_2048cnn_1xhighway"
)
_WITHOUT_FILES = {"words": Checkpoint, "ngrams": NgramsCheckpoint}
_NAMES = [*ALIASES, *_WITHOUT_FILES, "elmo-small", "deepmoji"]
# Such a file is a part of an encoder's folder.
_WEIGHTS_FILES = (".safetensors", ".hdf5", ".json", ".pb", ".index")
_PLAIN = EncoderSettings(source="words")


def find_encoder(
    source: str, settings: EncoderSettings = _PLAIN, workdir: Path = Path()
) -> Checkpoint:
    """Opens an alias, `hf://owner/name`, a TF Hub handle, a folder or a file of word vectors.

    Raises:
        UnavailableError: If it has to be downloaded and cannot be, or has yet to be pre-trained.
    """
    source = locate(source, workdir)
    checkpoint = _open(source, settings)
    record = None if source in _NAMES else read_record(Path(source).expanduser())
    return replace(checkpoint, caveats=record.caveats) if record else checkpoint


def find_vectors(source: str, most: int, workdir: Path) -> VectorsCheckpoint:
    checkpoint = find_encoder(source, _PLAIN.model_copy(update={"max_words": most}), workdir)
    if not isinstance(checkpoint, VectorsCheckpoint):
        raise HatekerasError(
            f"{source} holds no word vectors. Give a word2vec, GloVe or fastText text file, or a "
            "folder from 'hatekeras pretrain word2vec' or 'hatekeras pretrain names'."
        )
    return checkpoint


def _open(source: str, settings: EncoderSettings) -> Checkpoint:
    if source in _WITHOUT_FILES:
        return _WITHOUT_FILES[source]()
    if source == "deepmoji":
        return deepmoji.fetch_deepmoji()
    if source == "elmo-small":
        urls = (f"{_ELMO_SMALL}_{name}" for name in ("options.json", "weights.hdf5"))
        return open_elmo(*(fetch(_stored_name(url), url, sha256=None) for url in urls))
    if source in ALIASES:
        return open_bert(_fetch_alias(source))
    if source.startswith("hf://"):
        return open_bert(fetch_repository(source.removeprefix("hf://")))
    folder = Path(source).expanduser()
    if hub.is_url(source) or (hub.is_module(folder) and not (folder / "config.json").exists()):
        return hub.open_module(source, settings.preprocessor)
    if (weights := folder / deepmoji.WEIGHTS).is_file() or folder.name == deepmoji.WEIGHTS:
        weights = weights if folder.is_dir() else folder
        return deepmoji.open_deepmoji(weights, weights.with_name(deepmoji.VOCABULARY))
    if (folder / VECTORS).is_file() or (folder.is_file() and folder.suffix not in _WEIGHTS_FILES):
        return open_vectors(folder, settings.max_words)
    if folder.is_dir():
        return open_elmo_folder(folder) if is_elmo(folder) else open_bert(folder)
    if re.fullmatch(r"\w[\w.-]*/[\w.-]+", source) and not folder.parent.exists():
        hint = f"Did you mean 'hf://{source}'?"
    elif "/" in source or folder.exists():
        hint = "Give a folder that exists, an alias such as 'minilm', or hf://owner/name."
    else:
        hint = suggest(source, _NAMES)
    raise HatekerasError(f"Unknown encoder {source!r}. {hint}")


def _fetch_alias(alias: str) -> Path:
    try:
        return fetch_repository(ALIASES[alias])
    except UnavailableError as hub_error:
        if alias not in _ARCHIVES:
            raise
        try:
            return fetch_folder(_stored_name(_ARCHIVES[alias]), _ARCHIVES[alias])
        except UnavailableError as archive_error:
            raise UnavailableError(
                f"Hugging Face did not give hf://{ALIASES[alias]}. {archive_error}"
            ) from hub_error


def _stored_name(url: str) -> str:
    return f"encoders/{url.rpartition('/')[2]}"
