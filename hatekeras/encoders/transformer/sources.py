"""Downloads a BERT's files from Hugging Face, or finds them in its cache."""

import errno
import logging
from pathlib import Path

import huggingface_hub as hub
from huggingface_hub.constants import HF_HUB_CACHE
from huggingface_hub.errors import HfHubHTTPError

from hatekeras.errors import UnavailableError, first_line
from hatekeras.files.atomic import OUT_OF_ROOM, explain_write_errors
from hatekeras.files.downloads import CONNECT_SECONDS, fetch_folder

logger = logging.getLogger(__name__)


ALIASES = {
    "bert-tiny": "google/bert_uncased_L-2_H-128_A-2",
    "bert-small": "google/bert_uncased_L-4_H-512_A-8",
    "minilm": "sentence-transformers/all-MiniLM-L6-v2",
    "bert-base": "google-bert/bert-base-uncased",
    "bert-large": "google-bert/bert-large-uncased",
    "bert-multilingual": "google-bert/bert-base-multilingual-cased",
}
# Google's own release of Small BERT, whose repository may have no safetensors file.
_SMALL_BERT = "https://storage.googleapis.com/bert_models/2020_02_20/uncased_L-4_H-512_A-8.zip"
_WEIGHTS = "model.safetensors"
_REQUIRED = ("config.json", "vocab.txt", _WEIGHTS)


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


def fetch_repository(repository: str) -> Path:
    """Returns the folder of `owner/name`, downloading only if the cached copy is incomplete."""
    with explain_write_errors(HF_HUB_CACHE):
        try:
            return _cached_folder(repository) or _download(repository)
        # huggingface_hub's HTTP library, and so its exception types, vary between releases.
        except Exception as error:
            if isinstance(error, OSError) and error.errno in (*OUT_OF_ROOM, errno.EACCES):
                raise
            raise UnavailableError(
                f"Cannot download hf://{repository}: {_cause(error)}. Check the name and the "
                f"connection, or put its {', '.join(_REQUIRED)} in a folder and pass "
                "--encoder FOLDER."
            ) from error


def _cached_folder(repository: str) -> Path | None:
    paths = [hub.try_to_load_from_cache(repository, name) for name in _REQUIRED]
    return Path(str(paths[0])).parent if all(isinstance(path, str) for path in paths) else None


def _download(repository: str) -> Path:
    # A download retries for half a minute, so one metadata request checks first.
    weights = hub.get_hf_file_metadata(
        hub.hf_hub_url(repository, _WEIGHTS), timeout=CONNECT_SECONDS
    )
    logger.info("Downloading hf://%s (%.0f MB)", repository, (weights.size or 0) / 1e6)
    files = [*_REQUIRED, "tokenizer_config.json"]
    return Path(hub.snapshot_download(repository, allow_patterns=files))


def _cause(error: Exception) -> str:
    if isinstance(error, HfHubHTTPError) and error.response is not None:
        return f"the server answered {error.response.status_code}"
    return first_line(error)
