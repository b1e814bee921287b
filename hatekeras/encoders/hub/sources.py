"""Finds a TF Hub module by its handle, its URL or its folder."""

import hashlib
import os
import re
import socket
import tarfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPException
from pathlib import Path
from urllib.parse import urlsplit

from filelock import FileLock

from hatekeras.encoders.base import PretrainedEncoder
from hatekeras.encoders.hub.pretrained import PretrainedHubBert, PretrainedHubElmo
from hatekeras.errors import HatekerasError, UnavailableError, first_line
from hatekeras.files.atomic import explain_write_errors
from hatekeras.files.downloads import (
    SILENCE_SECONDS,
    cache_folder,
    fetch_folder,
    find_local,
    mirrored,
)
from hatekeras.runtime import os_errors

_GRAPH = "saved_model.pb"
_CACHE_VARIABLE = "TFHUB_CACHE_DIR"


def is_url(source: str) -> bool:
    return source.startswith(("http://", "https://"))


def is_module(folder: Path) -> bool:
    return (folder / _GRAPH).is_file()


def open_module(source: str, preprocessor: str | None) -> PretrainedEncoder:
    """Opens a BERT or `elmo/3`, which are told apart by the names in their graphs."""
    folder = _resolve(source)
    graph = (folder / _GRAPH).read_bytes()
    # The size counts twice, since a run stores both the module and its fine-tuned weights.
    size = 2 * sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
    if b"\x12\x0aVariableV2" in graph:
        raise HatekerasError(
            f"{source} has TensorFlow 1's reference variables, which no export can hold. "
            "Use a later version of the module, such as elmo/3, or AllenAI's files."
        )
    if b"lstm_outputs1" in graph and b"sequence_len" in graph:
        return PretrainedHubElmo(module=folder, weight_bytes=size)
    if b"sequence_output" not in graph or b"input_word_ids" not in graph:
        raise HatekerasError(
            f"{source} is neither a BERT (input_word_ids to sequence_output) nor elmo/3. If it is "
            "a preprocessor, pass it as --set encoder.preprocessor=SOURCE beside its BERT."
        )
    if preprocessor := preprocessor or _usual_preprocessor(source):
        paired = _resolve(preprocessor)
        return PretrainedHubBert(module=folder, preprocessor=paired, weight_bytes=size)
    if not (vocabulary := folder / "assets" / "vocab.txt").is_file():
        raise HatekerasError(
            f"{source} has no assets/vocab.txt, so it needs its preprocessor. "
            "Pass --set encoder.preprocessor=SOURCE."
        )
    tokens = tuple(vocabulary.read_text("utf-8").removesuffix("\n").split("\n"))
    return PretrainedHubBert(module=folder, preprocessor=None, vocabulary=tokens, weight_bytes=size)


def _usual_preprocessor(handle: str) -> str | None:
    family = re.search(r"tfhub\.dev/.*bert_(en_uncased|en_cased|multi_cased|zh)_L-", handle)
    return f"https://tfhub.dev/tensorflow/bert_{family[1]}_preprocess/3" if family else None


def _resolve(source: str) -> Path:
    folder = _download(source) if is_url(source) else Path(source).expanduser()
    inner = [path.parent for path in folder.glob(f"*/{_GRAPH}")]
    if not is_module(folder) and len(inner) != 1:
        raise HatekerasError(
            f"{source} is not a TF Hub module: it has no {_GRAPH}. Give a module's handle, the "
            "URL of its archive, or its unpacked folder."
        )
    return folder if is_module(folder) else inner[0]


def _download(handle: str) -> Path:
    name = _archive_name(handle)
    if find_local(name):
        return fetch_folder(name, handle)

    with warnings.catch_warnings(action="ignore"):
        import tensorflow_hub

    source = mirrored(name, handle)
    with _hub_settings():
        try:
            return Path(tensorflow_hub.resolve(source))
        except (OSError, ValueError, EOFError, HTTPException, tarfile.TarError) as error:
            raise UnavailableError(
                f"Cannot download {source}: {first_line(error)}. Try again, or get the module's "
                f"archive another way, save it as FOLDER/{name} and set HATEKERAS_DATA=FOLDER."
            ) from error


def _archive_name(handle: str) -> str:
    """Returns a module's path under `$HATEKERAS_DATA` and on a mirror."""
    url = urlsplit(handle)
    name = re.sub(r"[^\w.-]+", "_", url.path.strip("/"))[-100:].lstrip(".")
    if url.hostname != "tfhub.dev":
        name = f"{hashlib.sha256(handle.encode()).hexdigest()[:8]}_{name}"
    if not name.endswith((".tar.gz", ".tgz", ".tar")):
        name += ".tar.gz"
    return f"encoders/{name}"


@contextmanager
def _hub_settings() -> Iterator[None]:
    """Makes tensorflow-hub use our cache and a timeout. Its defaults are /tmp and no timeout."""
    cache, timeout = cache_folder() / "tfhub", socket.getdefaulttimeout()
    is_ours = not os.environ.get(_CACHE_VARIABLE)
    with explain_write_errors(cache), os_errors():
        cache.mkdir(parents=True, exist_ok=True)
        with FileLock(cache / "download"):
            # A killed download leaves tensorflow-hub's lock file, which blocks for ten minutes. Our
            # own lock shows that no other download is running, so deleting it is safe.
            for lock in cache.glob("*.lock"):
                lock.unlink()
            os.environ.update({_CACHE_VARIABLE: str(cache)} if is_ours else {})
            socket.setdefaulttimeout(SILENCE_SECONDS)
            try:
                yield
            finally:
                socket.setdefaulttimeout(timeout)
                if is_ours:
                    del os.environ[_CACHE_VARIABLE]
