"""Gets a BERT's files from Hugging Face, or from its cache."""

import errno
import logging
from contextlib import suppress
from pathlib import Path

import huggingface_hub as hub
from huggingface_hub.constants import HF_HUB_CACHE
from huggingface_hub.errors import EntryNotFoundError, HfHubHTTPError, LocalEntryNotFoundError

from hatekeras.downloads import CONNECT_SECONDS
from hatekeras.errors import UnavailableError, first_line
from hatekeras.storage import OUT_OF_ROOM, explain_write_errors

logger = logging.getLogger(__name__)

_WEIGHTS = "model.safetensors"
_REQUIRED = ("config.json", "vocab.txt", _WEIGHTS)


def fetch_repository(repository: str) -> Path:
    """Returns the folder of `owner/name`. A whole copy in the cache spares the network."""
    with explain_write_errors(HF_HUB_CACHE):
        try:
            return _cached_folder(repository) or _download(repository)
        # The client's transport, and so the classes of its errors, change between releases.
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
    # A download retries for half a minute; one request tells at once whether it can work.
    weights = hub.get_hf_file_metadata(
        hub.hf_hub_url(repository, _WEIGHTS), timeout=CONNECT_SECONDS
    )
    logger.info("Downloading hf://%s (%.0f MB)", repository, (weights.size or 0) / 1e6)
    with suppress(EntryNotFoundError, LocalEntryNotFoundError):
        hub.hf_hub_download(repository, "tokenizer_config.json")
    paths = [hub.hf_hub_download(repository, name) for name in _REQUIRED]
    return Path(paths[0]).parent


def _cause(error: Exception) -> str:
    if isinstance(error, HfHubHTTPError) and error.response is not None:
        return f"the server answered {error.response.status_code}"
    return first_line(error)
