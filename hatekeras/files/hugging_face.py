"""Downloads a model's JSON, vocabularies and safetensors from Hugging Face, but never its code.

A repository is `owner/name`, or `owner/name@revision` for a branch, a tag or a commit.
"""

import errno
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import huggingface_hub as hub
from huggingface_hub import constants
from huggingface_hub.errors import HfHubHTTPError, HFValidationError

from hatekeras.errors import UnavailableError, first_line
from hatekeras.files.atomic import OUT_OF_ROOM, explain_write_errors
from hatekeras.files.downloads import CONNECT_SECONDS

logger = logging.getLogger(__name__)

PREFIX = "hf://"


def cached(repository: str, name: str, revision: str | None = None) -> Path | None:
    with _explain_errors(repository):
        path = hub.try_to_load_from_cache(filename=name, **_repo_arguments(repository, revision))
    return Path(path) if isinstance(path, str) else None


def size_of(repository: str, name: str, revision: str | None = None) -> int | None:
    """Returns a file's size, or None if there is no such file.

    Unlike a download, this fails quickly when Hugging Face cannot be reached.
    """
    with _explain_errors(repository):
        try:
            url = hub.hf_hub_url(filename=name, **_repo_arguments(repository, revision))
            return hub.get_hf_file_metadata(url, timeout=CONNECT_SECONDS).size or 0
        except HfHubHTTPError as error:
            # All three statuses mean "not found", because Hugging Face answers 401 for a repository
            # that does not exist, just as for a private one.
            if error.response is not None and error.response.status_code in (401, 403, 404):
                return None
            raise


def download(repository: str, name: str, revision: str | None = None) -> Path:
    """Downloads a file and returns its path, which is in a cache folder named after the commit."""
    # Files are fetched one at a time, since a mirror may be unable to list a repository's files.
    with _explain_errors(repository):
        return Path(hub.hf_hub_download(filename=name, **_repo_arguments(repository, revision)))


def no_such_model(repository: str) -> UnavailableError:
    return UnavailableError(
        f"Cannot download hf://{repository}: Hugging Face has no model of that name and "
        "revision, or it is private. Check the address, or set HF_TOKEN."
    )


def _repo_arguments(repository: str, revision: str | None) -> dict[str, Any]:
    name, _, own_revision = repository.partition("@")
    return {"repo_id": name, "revision": revision or own_revision or None}


@contextmanager
def _explain_errors(repository: str) -> Iterator[None]:
    with explain_write_errors(constants.HF_HUB_CACHE):
        try:
            yield
        except HFValidationError as error:
            raise no_such_model(repository) from error
        # Every exception is caught, because huggingface_hub's releases use different HTTP
        # libraries, which raise different types.
        except Exception as error:
            if isinstance(error, OSError) and error.errno in (*OUT_OF_ROOM, errno.EACCES):
                raise
            raise UnavailableError(
                f"Cannot download hf://{repository}: the connection to Hugging Face failed "
                f"({first_line(error)}). Try again, or put the model's files in a folder and name "
                "that."
            ) from error
