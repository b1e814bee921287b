"""Deletes stored texts, when they expire or when their author asks to be forgotten."""

import time
from typing import NamedTuple

from sqlalchemy import delete, insert, select, update

from hatekeras.review.entries import short_name
from hatekeras.review.recording import FORGOTTEN
from hatekeras.review.store import Store
from hatekeras.review.tables import forgotten, queue, records, texts

_SECONDS_A_DAY = 86_400
# Texts are deleted in batches of one transaction each, so that new decisions can be recorded in
# between.
_DELETED_AT_ONCE = 2_000


class Forgotten(NamedTuple):
    """How many records, texts and quotes `forget` erased.

    A quote is a copy of the text that was stored with a reply, as that reply's parent.
    """

    records: int
    texts: int
    quotes: int


def delete_old_texts(store: Store, keep_days: float) -> int:
    """Deletes texts older than `keep_days`, takes them off the queue, and returns their number."""
    is_old = texts.c.time < time.time() - keep_days * _SECONDS_A_DAY
    deleted = 0
    while True:
        with store.writing() as connection:
            old = select(texts.c.number).where(is_old).limit(_DELETED_AT_ONCE)
            numbers = connection.scalars(old).all()
            for table in (queue, texts):
                connection.execute(delete(table).where(table.c.number.in_(numbers)))
        if not numbers:
            break
        deleted += len(numbers)
    if deleted:
        store.empty_log()
    return deleted


def forget(store: Store, *, author: str | None = None, comment_id: str | None = None) -> Forgotten:
    """Erases one comment's text, or all of an author's, with the author's name and any URLs.

    The records of the decisions stay.
    """
    column, name = (records.c.author, author) if author else (records.c.id, comment_id)
    # An edited comment has several records, and some may not name the author. So find the matching
    # comments' ids first, and then erase every record with one of those ids.
    named = records.alias()
    ids = select(named.c.id).where(named.c[column.name] == (short_name(name) or ""))
    is_theirs = records.c.id.in_(ids)
    numbers = select(records.c.number).where(is_theirs)
    with store.writing() as connection:
        connection.execute(delete(queue).where(queue.c.number.in_(numbers)))
        deleted = connection.execute(delete(texts).where(texts.c.number.in_(numbers)))
        hashes = select(records.c.fingerprint).where(is_theirs, records.c.fingerprint.is_not(None))
        connection.execute(insert(forgotten).from_select(["fingerprint"], hashes.distinct()))
        is_quote = texts.c.parent_fingerprint.in_(hashes)
        quotes = connection.execute(
            update(texts).where(is_quote).values(parent=None, parent_fingerprint=None)
        )
        found = connection.execute(
            update(records)
            .where(is_theirs)
            .values(author=None, fingerprint=None, privacy=FORGOTTEN)
        )
    # Vacuum the database, so that the deleted texts leave its file too. That is done even if
    # nothing matched, so that running `forget` again completes an interrupted attempt.
    store.rewrite()
    return Forgotten(found.rowcount, deleted.rowcount, quotes.rowcount)
