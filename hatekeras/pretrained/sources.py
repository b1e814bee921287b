"""Downloads a transformer's files from Hugging Face, or finds them in its cache."""

import logging
from contextlib import suppress
from pathlib import Path

from hatekeras.errors import HatekerasError, UnavailableError
from hatekeras.files import hugging_face
from hatekeras.files.downloads import fetch_folder
from hatekeras.pretrained import vocabularies
from hatekeras.pretrained.families import FAMILIES, unsupported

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
    "minilm-multilingual": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
}
# Google's own release of Small BERT, whose repository may have no safetensors file.
_SMALL_BERT = "https://storage.googleapis.com/bert_models/2020_02_20/uncased_L-4_H-512_A-8.zip"
_WEIGHTS, _CONFIG = "model.safetensors", "config.json"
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
    weights = hugging_face.cached(repository, _WEIGHTS, revision)
    if (
        weights
        and weights.with_name(_CONFIG).exists()
        and any(map(Path.exists, map(weights.with_name, vocabularies.FILES)))
    ):
        return weights.parent
    if hugging_face.size_of(repository, _CONFIG, revision) is None:
        raise hugging_face.no_such_model(repository)
    folder = hugging_face.download(repository, _CONFIG, revision).parent
    commit = folder.name
    with suppress(ValueError):
        model_type = vocabularies.read_json(folder / _CONFIG).get("model_type", "bert")
        if model_type not in FAMILIES:
            raise HatekerasError(
                f"hf://{repository} cannot be used: {unsupported(model_type)}. Choose a model of "
                "one of those types."
            )
    if (size := hugging_face.size_of(repository, _WEIGHTS, commit)) is None:
        raise UnavailableError(f"hf://{repository} has no {_WEIGHTS}. {CONVERT_TO_SAFETENSORS}")
    logger.info("Downloading hf://%s (%.0f MB)", repository, size / 1e6)
    for name in ("tokenizer_config.json", *vocabularies.FILES):
        if hugging_face.size_of(repository, name, commit) is not None:
            hugging_face.download(repository, name, commit)
    # The weights come last, so that a folder with them is complete.
    return hugging_face.download(repository, _WEIGHTS, commit).parent


def repository_of(source: str) -> str | None:
    """Returns the `owner/name` of an alias or of `hf://owner/name`, and None for anything else."""
    is_address = source.startswith(hugging_face.PREFIX)
    return source.removeprefix(hugging_face.PREFIX) if is_address else ALIASES.get(source)
