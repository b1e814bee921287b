"""Downloads an archive, and keeps it unpacked in the cache."""

import re
import tarfile
import zipfile
import zlib
from pathlib import Path

from hatekeras.downloads import cache_folder, fetch
from hatekeras.errors import UnavailableError, first_line
from hatekeras.limits import MAX_ENCODER_BYTES
from hatekeras.storage import rename_if_free, staging_folder


def fetch_folder(name: str, url: str) -> Path:
    """Returns the content of a zip or tar archive. `name` is its path, as for `fetch`."""
    folder = cache_folder() / re.sub(r"\.(zip|tgz|tar|tar\.gz)$", "", name)
    if folder.is_dir():
        return folder
    archive = fetch(name, url, sha256=None)
    try:
        with staging_folder(folder.parent) as staged:
            _unpack(archive, staged)
            rename_if_free(staged, folder)
    finally:
        # With no checksum to catch it, a bad download would otherwise be reused for ever.
        (cache_folder() / name).unlink(missing_ok=True)
    return folder


def _unpack(archive: Path, folder: Path) -> None:
    try:
        if archive.suffix == ".zip":
            with zipfile.ZipFile(archive) as zipped:
                _check_size(sum(member.file_size for member in zipped.infolist()))
                zipped.extractall(folder)
            return
        with tarfile.open(archive) as members:
            size = 0
            for member in members:
                _check_size(size := size + member.size)
                # The filter refuses links and paths that lead out of the folder.
                members.extract(member, folder, set_attrs=False, filter="data")
    except (zipfile.BadZipFile, tarfile.TarError, EOFError, zlib.error, ValueError) as error:
        raise UnavailableError(
            f"{archive} is cut off, or is no usable archive ({first_line(error)}). Try again, or "
            "unpack the encoder yourself and pass its folder."
        ) from error


def _check_size(size: int) -> None:
    if size > MAX_ENCODER_BYTES:
        raise ValueError(f"it unpacks to over {MAX_ENCODER_BYTES // 10**9} GB")
