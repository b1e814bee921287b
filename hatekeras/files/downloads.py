"""Finds a file in `$HATEKERAS_DATA` or the user's cache, and downloads it as a last resort."""

import logging
import os
import re
import shutil
import tarfile
import zipfile
import zlib
from pathlib import Path
from urllib.parse import urlsplit

import pooch
import requests

from hatekeras.errors import HatekerasError, UnavailableError, first_line
from hatekeras.files.atomic import explain_write_errors, rename_if_free, staging_folder

logger = logging.getLogger(__name__)


# The timeouts are short, so that a blocked host is given up within seconds and the next default
# source can be tried.
CONNECT_SECONDS = 4
SILENCE_SECONDS = 10


def cache_folder() -> Path:
    return Path(os.environ.get("HATEKERAS_CACHE") or pooch.os_cache("hatekeras")).expanduser()


def local_places(name: str) -> list[Path]:
    """Lists the paths at which a file is looked for, in order. The cache comes last."""
    folder = os.environ.get("HATEKERAS_DATA")
    return [*([Path(folder).expanduser() / name] if folder else []), cache_folder() / name]


def find_local(name: str) -> Path | None:
    return next((path for path in local_places(name) if path.is_file()), None)


def mirrored(name: str, url: str) -> str:
    """Returns the URL to download a file from, under `$HATEKERAS_MIRROR` if that is set."""
    is_on_this_machine = urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1")
    mirror = os.environ.get("HATEKERAS_MIRROR")
    return f"{mirror.rstrip('/')}/{name}" if mirror and not is_on_this_machine else url


def fetch(name: str, url: str, sha256: str | None) -> Path:
    """Returns a local copy of a file.

    Args:
        name: The file's path under `$HATEKERAS_DATA`, the cache and `$HATEKERAS_MIRROR` alike.
        url: Where it is published.
        sha256: Its checksum, where one is known.

    Raises:
        UnavailableError: If there is no copy and the download fails.
    """
    remedy = f"save it as FOLDER/{name} and set HATEKERAS_DATA=FOLDER"
    *supplied_places, target = local_places(name)
    for supplied in supplied_places:
        remedy = f"and save it as {supplied}, which is missing from HATEKERAS_DATA"
        if supplied.is_file():
            if sha256 and pooch.file_hash(supplied) != sha256:
                raise HatekerasError(
                    f"{supplied} is cut off or was changed: its SHA-256 is not {sha256}. "
                    f"Replace it with {url}"
                )
            return supplied

    source = mirrored(name, url)
    pooch.get_logger().setLevel(logging.ERROR)
    with explain_write_errors(target.parent):
        try:
            pooch.retrieve(
                source, sha256, fname=target.name, path=target.parent, downloader=_download
            )
        except (requests.RequestException, ValueError) as error:
            raise UnavailableError(
                f"Cannot download {source}: {_cause(error)}. Try again, or get {url} another way, "
                f"{remedy}."
            ) from error
    return target


def _download(url: str, output_file: str, pup: object) -> None:
    logger.info("Downloading %s", url)
    downloader = pooch.HTTPDownloader(
        timeout=(CONNECT_SECONDS, SILENCE_SECONDS), chunk_size=1 << 16
    )
    downloader(url, output_file, pup)


def _cause(error: Exception) -> str:
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return f"the server answered {error.response.status_code}"
    if isinstance(error, requests.exceptions.ChunkedEncodingError):
        return "the download was cut off"
    if isinstance(error, requests.exceptions.SSLError):
        return "the server's certificate was refused"
    if isinstance(error, requests.ConnectionError | requests.Timeout):
        return "the server does not answer"
    if isinstance(error, requests.RequestException):
        return "that is not a usable http(s) address"
    return "the file that came has the wrong checksum, so it is cut off or was changed"


def fetch_folder(name: str, url: str) -> Path:
    """Returns the folder that a zip or tar archive is unpacked to. `name` is as for `fetch`."""
    folder = cache_folder() / re.sub(r"\.(zip|tgz|tar|tar\.gz)$", "", name)
    if folder.is_dir():
        return folder
    archive = fetch(name, url, sha256=None)
    try:
        with staging_folder(folder.parent) as staged:
            _unpack(archive, staged)
            rename_if_free(staged, folder)
    finally:
        # The downloaded archive is always deleted. It has no checksum, so a corrupt one would
        # otherwise be reused for ever.
        (cache_folder() / name).unlink(missing_ok=True)
    return folder


def _unpack(archive: Path, folder: Path) -> None:
    try:
        if archive.suffix == ".zip":
            pooch.Unzip(extract_dir=str(folder.absolute()))(str(archive), "download", None)
        else:
            # On Python 3.11, pooch.Untar would follow paths that lead out of the folder.
            shutil.unpack_archive(archive, folder, "tar", filter="data")
    except (zipfile.BadZipFile, tarfile.TarError, EOFError, zlib.error, shutil.ReadError) as error:
        raise UnavailableError(
            f"{archive} is cut off, or is no usable archive ({first_line(error)}). Try again, or "
            "unpack the encoder yourself and pass its folder."
        ) from error
