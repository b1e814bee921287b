"""Downloads a transformer's files from Hugging Face, or finds them in its cache."""

import logging
from functools import partial
from pathlib import Path

from hatekeras.errors import HatekerasError, UnavailableError
from hatekeras.files import hugging_face
from hatekeras.files.downloads import fetch_folder
from hatekeras.pretrained import vocabularies
from hatekeras.pretrained.families.registry import family_of
from hatekeras.pretrained.weights import (
    SAFETENSORS,
    SHARD_INDEX,
    find_safetensors,
    safetensors_files,
)

logger = logging.getLogger(__name__)


ALIASES = {
    "bert-tiny": "google/bert_uncased_L-2_H-128_A-2",
    "bert-small": "google/bert_uncased_L-4_H-512_A-8",
    "minilm": "sentence-transformers/all-MiniLM-L6-v2",
    "bert-base": "google-bert/bert-base-uncased",
    "bert-large": "google-bert/bert-large-uncased",
    "bert-multilingual": "google-bert/bert-base-multilingual-cased",
    "roberta-base": "FacebookAI/roberta-base",
    "distilroberta": "distilbert/distilroberta-base",
    "xlm-roberta-base": "FacebookAI/xlm-roberta-base",
    "modernbert-base": "answerdotai/ModernBERT-base",
    "minilm-multilingual": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
}
# This is Google's own release of `bert-small`. It is downloaded if Hugging Face cannot supply that
# model, such as when it is unreachable or has no safetensors file.
_SMALL_BERT = "https://storage.googleapis.com/bert_models/2020_02_20/uncased_L-4_H-512_A-8.zip"
_CONFIG = "config.json"
CONVERT_TO_SAFETENSORS = (
    "Weights in any other form can run code, so they are not read. If you trust the model, save "
    "it again with transformers' save_pretrained, and name that folder."
)


def fetch_alias(alias: str) -> Path:
    try:
        return fetch_repository(ALIASES[alias])
    except UnavailableError as hub_error:
        if alias != "bert-small":
            raise
        try:
            return fetch_folder(f"encoders/{Path(_SMALL_BERT).name}", _SMALL_BERT)
        except UnavailableError as archive_error:
            raise UnavailableError(
                f"Hugging Face did not give hf://{ALIASES[alias]}. {archive_error}"
            ) from hub_error


def fetch_repository(repository: str, revision: str | None = None) -> Path:
    """Returns the folder of `owner/name`, downloading only if the cached copy is incomplete."""
    try:
        config = hugging_face.cached(repository, _CONFIG, revision)
        if config and _is_complete(config.parent):
            return config.parent
        return _download(repository, revision)
    except ValueError as error:
        raise HatekerasError(
            f"hf://{repository} cannot be used: {error}. Choose another model."
        ) from error


def _is_complete(folder: Path) -> bool:
    weights = find_safetensors(folder)
    has_vocabulary = any((folder / name).exists() for name in vocabularies.FILES)
    return bool(weights and has_vocabulary and all(map(Path.exists, safetensors_files(weights))))


def _download(repository: str, revision: str | None) -> Path:
    if hugging_face.size_of(repository, _CONFIG, revision) is None:
        raise hugging_face.no_such_model(repository)
    folder = hugging_face.download(repository, _CONFIG, revision).parent
    family_of(vocabularies.read_json(folder / _CONFIG))
    size_of = partial(hugging_face.size_of, repository, revision=folder.name)
    download = partial(hugging_face.download, repository, revision=folder.name)
    if size_of(SAFETENSORS) is not None:
        weights = [SAFETENSORS]
    elif size_of(SHARD_INDEX) is not None:
        weights = [path.name for path in safetensors_files(download(SHARD_INDEX))]
    else:
        raise UnavailableError(f"hf://{repository} has no {SAFETENSORS}. {CONVERT_TO_SAFETENSORS}")
    size = sum(size_of(name) or 0 for name in weights)
    logger.info("Downloading hf://%s (%.0f MB)", repository, size / 1e6)
    others = (*vocabularies.SETTINGS_FILES, *vocabularies.FILES)
    # The weights are downloaded last, so that their presence shows that the folder is complete.
    for name in (*(name for name in others if size_of(name) is not None), *weights):
        download(name)
    return folder


def repository_of(source: str) -> str | None:
    """Returns the `owner/name` of an alias or of `hf://owner/name`, and None for anything else."""
    name = source.removeprefix(hugging_face.PREFIX)
    return ALIASES.get(source) if name == source else name.partition("@")[0]
