"""Reads the history of each user's screen names, to train vectors of name pieces."""

import itertools
import re
import sqlite3
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace

from hatekeras.data.entries import dataset_names
from hatekeras.files.tables.table import TableOptions
from hatekeras.pretraining.corpus import TextRecord, Texts, hold_out, records_of, records_of_table

_NAME_COLUMNS = ("name", "screen_name", "user_name", "display_name")
_USER_COLUMNS = ("user_id", "author_id", "user", "author", "id")


def read_histories(sources: Sequence[str], options: TableOptions, limit: int | None) -> Texts:
    """Returns a `[user, *pieces]` record for each user, from all the names that they have had.

    A piece is a word or a number within a name. Users with fewer than two pieces are left out.
    """
    options = replace(options, text_column=options.text_column or _NAME_COLUMNS)
    # A user's rows may be anywhere in the input, so SQLite groups them on the disk.
    with closing(sqlite3.connect("")) as database:
        database.execute("CREATE TABLE held (pieces, user)")
        for source in sources:
            rows = itertools.islice(_names_with_users(source, options), limit)
            database.executemany(
                "INSERT INTO held VALUES (?, ?)",
                ((" ".join(_pieces(name)), ascii(user.strip())) for name, user in rows),
            )
        grouped = database.execute("SELECT user, group_concat(pieces, ' ') FROM held GROUP BY user")
        records = ([user, *pieces.split()] for user, pieces in grouped)
        texts = hold_out(record for record in records if len(record) > 2)
    named = ", ".join(source for source in sources if source in dataset_names())
    caveat = (
        f"The names that one training text of {named} mentions are a stand-in for those that one "
        "user has held."
    )
    is_private = not set(sources) <= set(dataset_names())
    return texts._replace(caveats=(caveat,) if named else (), is_private=is_private)


def _names_with_users(source: str, options: TableOptions) -> Iterator[TextRecord]:
    """Yields `[name, user]` pairs from a table or a named dataset.

    A named dataset has no users, so the names that one text mentions are treated as one user's.
    """
    if source not in dataset_names():
        yield from records_of_table(source, options, _USER_COLUMNS)
        return
    for (text,) in records_of([source], options):
        names = re.findall(r"\B@(\w+)", text)
        yield from ([name, " ".join(names)] for name in names)


def _pieces(name: str) -> list[str]:
    """Splits `AnaMaría_92` into `ana`, `maría` and `92`."""
    pairs = itertools.pairwise(f" {unicodedata.normalize('NFC', name)}")
    spaced = "".join(
        f" {now}" if before.islower() and now.isupper() else now for before, now in pairs
    )
    return re.findall(r"[^\W\d_]+|\d+", spaced.lower())
