"""Reads the names that each user has held."""

import itertools
import re
import sqlite3
import unicodedata
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace

from hatekeras.data.entries import dataset_names
from hatekeras.data.tables.table import TableOptions
from hatekeras.errors import HatekerasError
from hatekeras.pretraining.corpus import Texts, hold_out, records_of_table

_NAME_COLUMNS = ("name", "screen_name", "user_name", "display_name")
_USER_COLUMNS = ("user_id", "author_id", "user", "author", "id")


def read_histories(sources: Sequence[str], options: TableOptions, limit: int | None) -> Texts:
    """Returns a record for each user with two pieces or more: the user, then the pieces."""
    if named := [source for source in sources if source in dataset_names()]:
        raise HatekerasError(
            f"'{named[0]}' has no histories of names. Give a table with the columns user_id and "
            "name, and a row for each name that a user has held."
        )
    options = replace(options, text_column=options.text_column or _NAME_COLUMNS)
    # A user's rows may lie anywhere, so they are grouped on the disk.
    with closing(sqlite3.connect("")) as database:
        database.execute("CREATE TABLE held (pieces, user)")
        for source in sources:
            rows = itertools.islice(records_of_table(source, options, _USER_COLUMNS), limit)
            database.executemany(
                "INSERT INTO held VALUES (?, ?)",
                ((" ".join(_pieces(name)), ascii(user.strip())) for name, user in rows),
            )
        grouped = database.execute("SELECT user, group_concat(pieces, ' ') FROM held GROUP BY user")
        records = ([user, *pieces.split()] for user, pieces in grouped)
        return hold_out(record for record in records if len(record) > 2)


def _pieces(name: str) -> list[str]:
    """Splits `AnaMaría_92` into `ana`, `maría` and `92`."""
    pairs = itertools.pairwise(f" {unicodedata.normalize('NFC', name)}")
    spaced = "".join(" " * (before.islower() and now.isupper()) + now for before, now in pairs)
    return re.findall(r"[^\W\d_]+|\d+", spaced.lower())
