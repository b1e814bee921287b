"""Turns what `--encoder` takes into a checkpoint on the disk."""

import re
import zipfile
from pathlib import Path

from hatekeras.downloads import cache_folder, fetch
from hatekeras.errors import HatekerasError, UnavailableError, suggest
from hatekeras.pretrained.checkpoint import BertCheckpoint, open_checkpoint
from hatekeras.pretrained.hugging_face import fetch_repository
from hatekeras.storage import rename_if_free, staging_folder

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


def find_encoder(source: str) -> BertCheckpoint:
    """Opens an alias, `hf://owner/name` or a folder.

    Raises:
        UnavailableError: If it has to be downloaded and cannot be.
    """
    if source in ALIASES:
        return open_checkpoint(_fetch_alias(source))
    if source.startswith("hf://"):
        return open_checkpoint(fetch_repository(source.removeprefix("hf://")))
    folder = Path(source).expanduser()
    if folder.is_dir():
        return open_checkpoint(folder)
    if re.fullmatch(r"\w[\w.-]*/[\w.-]+", source) and not folder.parent.exists():
        hint = f"Did you mean 'hf://{source}'?"
    elif "/" in source or folder.exists():
        hint = "Give a folder that exists, an alias such as 'minilm', or hf://owner/name."
    else:
        hint = suggest(source, ALIASES)
    raise HatekerasError(f"Unknown encoder {source!r}. {hint}")


def _fetch_alias(alias: str) -> Path:
    try:
        return fetch_repository(ALIASES[alias])
    except UnavailableError as hub_error:
        if alias not in _ARCHIVES:
            raise
        try:
            return _fetch_archive(_ARCHIVES[alias])
        except UnavailableError as archive_error:
            raise UnavailableError(
                f"Hugging Face did not give hf://{ALIASES[alias]}. {archive_error}"
            ) from hub_error


def _fetch_archive(url: str) -> Path:
    name = f"encoders/{url.rpartition('/')[2]}"
    folder = (cache_folder() / name).with_suffix("")
    if folder.is_dir():
        return folder
    archive = fetch(name, url, sha256=None)
    try:
        with zipfile.ZipFile(archive) as members, staging_folder(folder.parent) as staged:
            members.extractall(staged)
            rename_if_free(staged, folder)
    except zipfile.BadZipFile as error:
        raise UnavailableError(
            f"{archive} is cut off, or is no zip archive. Try again, or replace it with {url}"
        ) from error
    finally:
        # With no checksum to catch it, a bad download would otherwise be reused for ever.
        (cache_folder() / name).unlink(missing_ok=True)
    return folder
