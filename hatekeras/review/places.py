"""Recognises a store's path or URL, without the cost of importing a database library."""

import os
import re
from pathlib import Path
from typing import Self

_SQLITE_HEADER = b"SQLite format 3\0"
_PASSWORD = re.compile(r"(://[^:/@]*):.*(?=@)|([?&]\w*password)=[^&]*")


def is_postgresql(place: str) -> bool:
    return bool(re.match(r"postgres(ql)?(\+psycopg)?://", place))


def is_store(place: str) -> bool:
    path = os.path.expanduser(place)  # noqa: PTH111
    # os.path is used because pathlib raises on a name that is too long. Only a regular file is
    # opened, since reading from a pipe would consume its data.
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):  # noqa: PTH113
        return is_postgresql(place)
    with Path(path).open("rb") as file:
        return file.read(len(_SQLITE_HEADER)) == _SQLITE_HEADER


class StoreAddress(str):
    """A store's path or URL without its password, for display. `whole` includes the password."""

    whole: str

    def __new__(cls, place: str | os.PathLike[str]) -> Self:
        whole = place.whole if isinstance(place, StoreAddress) else os.fspath(place)
        address = super().__new__(cls, _PASSWORD.sub(_without_password, whole))
        address.whole = whole
        return address


def _without_password(match: re.Match[str]) -> str:
    return match[1] or f"{match[2]}="
