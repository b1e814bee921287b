"""Writes decisions to the store. Sending the same comment twice does not record it twice."""

import random
import re
import time
import uuid
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, delete, exists, func, insert, select, update

from hatekeras.limits import MAX_TEXT_BYTES
from hatekeras.review import tallies
from hatekeras.review.entries import URGENT_CAUSES, Entry, searchable, short_name, storable
from hatekeras.review.store import Store
from hatekeras.review.tables import forgotten, outbox, queue, records, texts
from hatekeras.review.tallies import Record

# This share of the allowed and blocked comments is sampled for moderators to spot-check.
SAMPLE_SHARE = 0.05
# These are the values of the `urgency` column. The queue shows the lowest first.
URGENT, HELD, SPOT_CHECK = range(3)
DO_NOT_STORE, FORGOTTEN = "do_not_store", "forgotten"
# The store makes an id with this prefix for a comment that arrives without one.
OWN_ID = "hk_"
_LONGEST_PARENT = 5_000
_WEB_ADDRESS = re.compile(r"https?://\S{1,2000}", re.IGNORECASE)
_IDS_IN_A_QUERY = 5_000


class Receipt(NamedTuple):
    """The result of recording a comment. `is_new` is false if the store already had it."""

    id: str
    number: int
    verdict: str | None
    is_new: bool
    is_queued: bool

    def answer(self) -> dict[str, Any]:
        """Returns the fields that are added to the client's response."""
        verdict = {"verdict": self.verdict} if self.verdict else {}
        return {"recorded": True, "id": self.id, **verdict}


def record(
    store: Store, entries: Sequence[Entry], sample_share: float = SAMPLE_SHARE
) -> list[Receipt]:
    """Writes all of the entries or none, and returns once they are on the disk."""
    with store.writing() as connection:
        return add_records(store, connection, entries, sample_share)


def latest_records(connection: Connection, ids: Iterable[str | None]) -> dict[str, Record]:
    wanted, found = list(filter(None, map(short_name, ids))), dict[str, Record]()
    for start in range(0, len(wanted), _IDS_IN_A_QUERY):
        is_wanted = records.c.id.in_(wanted[start : start + _IDS_IN_A_QUERY])
        rows = connection.execute(select(records).where(is_wanted, records.c.is_latest))
        found |= {row["id"]: row for row in rows.mappings()}
    return found


def add_records(
    store: Store, connection: Connection, entries: Sequence[Entry], sample_share: float
) -> list[Receipt]:
    latest = latest_records(connection, (entry.origin.id for entry in entries))
    number = connection.scalar(select(func.max(records.c.number))) or 0
    receipts, added, kept, replaced = [], [], [], []
    for entry in entries:
        comment_id = short_name(entry.origin.id) or OWN_ID + uuid.uuid4().hex
        earlier = latest.get(comment_id)
        row = _record_of(store, entry, earlier, random.random() < sample_share)
        if earlier and _is_repeat(row, earlier):
            receipts.append(
                Receipt(comment_id, earlier["number"], earlier["verdict"], False, False)
            )
            continue
        number += 1
        latest[comment_id] = row = row | {"id": comment_id, "number": number}
        added.append(row)
        if earlier:
            replaced.append(earlier)
        if not row["privacy"] and (row["is_sampled"] or entry.decision != "allow"):
            kept.append(text_row(store, entry, number))
        receipts.append(Receipt(comment_id, number, None, True, row["urgency"] is not None))
    _drop_forgotten_parents(connection, kept)
    waiting = [queue_row(row) for row in added if row["urgency"] is not None]
    for table, rows in ((records, added), (texts, kept), (queue, waiting)):
        if rows:
            connection.execute(insert(table), rows)
    if added:
        tallies.count(connection, added)
    for earlier in replaced:
        _supersede(connection, earlier)
    return receipts


def text_row(store: Store, entry: Entry, number: int) -> dict[str, Any]:
    text, parent, url = storable(entry.text[:MAX_TEXT_BYTES]), entry.origin.parent, entry.origin.url
    return {
        "number": number,
        "time": time.time(),
        "text": text,
        "searchable": searchable(text),
        "parent": storable(parent[:_LONGEST_PARENT]) if parent else None,
        "parent_fingerprint": store.fingerprint(parent) if parent else None,
        # The review page links to this URL, so only http(s) is kept, and never `javascript:`.
        "url": storable(url) if url and _WEB_ADDRESS.fullmatch(url) else None,
        "listed_word": entry.listed_word and storable(entry.listed_word),
    }


def _drop_forgotten_parents(connection: Connection, rows: Sequence[dict[str, Any]]) -> None:
    for row in rows:
        is_same = forgotten.c.fingerprint == row["parent_fingerprint"]
        if row["parent"] and connection.scalar(select(exists().where(is_same))):
            row.update(parent=None, parent_fingerprint=None)


def queue_row(row: Record) -> dict[str, Any]:
    return {name: row[name] for name in queue.columns.keys()}  # noqa: SIM118


def _record_of(
    store: Store, entry: Entry, earlier: Record | None, is_drawn: bool
) -> dict[str, Any]:
    privacy = DO_NOT_STORE if entry.origin.do_not_store else None
    if earlier and earlier["privacy"] == FORGOTTEN:
        # A comment that was erased by `review forget` stays erased, even if it is sent again, as
        # when an old file is imported.
        privacy = FORGOTTEN
    urgency = None if privacy else _urgency(entry, is_drawn)
    # If an edited comment arrives without its author, keep the earlier one, so that a request to
    # erase that author's comments still finds it.
    author = short_name(entry.origin.author) or (earlier["author"] if earlier else None)
    return {
        "revision": earlier["revision"] + 1 if earlier else 1,
        "is_latest": True,
        "time": time.time(),
        "author": None if privacy else author,
        "section": short_name(entry.section),
        "fingerprint": None if privacy == FORGOTTEN else store.fingerprint(entry.text),
        "privacy": privacy,
        "scores": entry.scores,
        "decision": entry.decision,
        "cause": entry.cause,
        "model": entry.model,
        "policy": entry.policy,
        "is_sampled": is_drawn and not privacy and entry.decision != "review",
        "urgency": urgency,
        **dict.fromkeys(["verdict", "reason", "moderator", "waited"]),
        "changes": 0,
    }


def _urgency(entry: Entry, is_drawn: bool) -> int | None:
    # Threats and self-harm always go to a moderator, even if the policy has already blocked the
    # comment.
    if entry.cause in URGENT_CAUSES:
        return URGENT
    if entry.decision == "review":
        return HELD
    return SPOT_CHECK if is_drawn else None


def _is_repeat(row: Record, earlier: Record) -> bool:
    """Whether a comment that was sent again can keep its `earlier` record.

    A changed text always needs a new record. So does a changed decision, or a text that was private
    and may now be stored, unless a moderator has already given a verdict.
    """
    if row["fingerprint"] != earlier["fingerprint"]:
        return False
    may_now_be_kept = earlier["privacy"] and not row["privacy"]
    is_as_before = row["decision"] == earlier["decision"] and not may_now_be_kept
    # An erased (forgotten) comment has no hash of its text, so the check above cannot see an edit.
    # Its old verdict may be about a different text, and so does not count.
    return is_as_before or (bool(earlier["verdict"]) and row["privacy"] != FORGOTTEN)


def _supersede(connection: Connection, earlier: Record) -> None:
    number = earlier["number"]
    connection.execute(update(records).where(records.c.number == number).values(is_latest=False))
    connection.execute(delete(queue).where(queue.c.number == number))
    # A pending webhook is dropped, so that a verdict on the old text cannot publish the edited one.
    connection.execute(delete(outbox).where(outbox.c.id == earlier["id"]))
