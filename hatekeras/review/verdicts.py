"""Saves, changes and undoes moderators' verdicts on comments."""

import time
from dataclasses import replace

from sqlalchemy import Connection, delete, exists, insert, select, update

from hatekeras.errors import HatekerasError
from hatekeras.review import tallies, webhooks
from hatekeras.review.entries import Entry, short_name
from hatekeras.review.reasons import REASONS
from hatekeras.review.recording import OWN_ID, add_records, latest_records, queue_row, text_row
from hatekeras.review.store import Store
from hatekeras.review.tables import queue, records, texts, verdicts
from hatekeras.review.tallies import Record

# The webhook is delayed by this long, so that a verdict that is undone at once is never sent.
SECONDS_TO_UNDO = 10


class ConflictError(HatekerasError):
    """The record has changed since the moderator saw it. `record` is its current state."""

    def __init__(self, record: Record | None) -> None:
        super().__init__("The comment has changed since it was shown. Look at it again.")
        self.record = record


def give_verdict(
    store: Store, number: int, reason: str | None, moderator: str, changes_seen: int
) -> Record:
    """Sets the verdict that `reason` implies, or takes the verdict back if `reason` is None.

    Args:
        changes_seen: The record's `changes` count when the moderator saw it. If the count has moved
            on since, `ConflictError` is raised (optimistic locking).

    Returns:
        The record as it was before.
    """
    with store.writing() as connection:
        record = _numbered(connection, number)
        if not record or not record["is_latest"] or record["changes"] != changes_seen:
            raise ConflictError(record)
        _apply(connection, record, reason, moderator, SECONDS_TO_UNDO)
        return record


def take_site_verdict(store: Store, entry: Entry, reason: str) -> bool:
    """Stores a verdict from the site's own moderation tool. Returns whether its text is kept.

    It never replaces a verdict from this server's review pages, since the site's moderator has not
    seen that one.
    """
    fingerprint = store.fingerprint(entry.text)
    with store.writing() as connection:
        # If this text was ever sent with doNotStore, or was erased, it must not be stored now, even
        # though the verdict's request does not say so.
        is_same = records.c.fingerprint == fingerprint
        if connection.scalar(select(exists().where(is_same, records.c.privacy.is_not(None)))):
            entry = replace(entry, origin=entry.origin._replace(do_not_store=True))
        record = _record_for(store, connection, entry, fingerprint)
        if record["moderator"] and record["verdict"]:
            return False
        is_kept = not (record["privacy"] or entry.origin.do_not_store)
        if is_kept and not _has_text(connection, record["number"]):
            connection.execute(insert(texts), text_row(store, entry, record["number"]))
        if record["reason"] != reason:
            _apply(connection, record, reason, None, 0)
        return is_kept


def _record_for(store: Store, connection: Connection, entry: Entry, fingerprint: int) -> Record:
    """Finds the record that a verdict is about, by id or else by text, or creates one."""
    comment_id = short_name(entry.origin.id)
    record = latest_records(connection, [comment_id]).get(comment_id or "")
    if record and record["fingerprint"] == fingerprint:
        return record
    if not record:
        # The Coral comment platform sends a comment without an id, and gives the id only with the
        # verdict. The record is therefore found by its text, and then given that id.
        query = select(records).where(records.c.fingerprint == fingerprint, records.c.is_latest)
        query = query.where(records.c.id.startswith(OWN_ID, autoescape=True))
        newest = query.order_by(records.c.number.desc()).limit(1)
        if record := connection.execute(newest).mappings().first():
            named = {"id": comment_id or record["id"]}
            connection.execute(update(records).where(records.c.number == record["number"]), named)
            return {**record, **named}
    (receipt,) = add_records(store, connection, [entry], sample_share=0)
    if receipt.is_new:
        # The site's moderators chose this comment themselves, so it would bias the evaluation
        # sample. Clearing `urgency` keeps it out of that sample (see `sampling.IS_FAIR`).
        is_it = records.c.number == receipt.number
        connection.execute(update(records).where(is_it).values(urgency=None))
    return _numbered(connection, receipt.number) or {}


def _numbered(connection: Connection, number: int) -> Record | None:
    return connection.execute(select(records).where(records.c.number == number)).mappings().first()


def _has_text(connection: Connection, number: int) -> bool:
    return bool(connection.scalar(select(exists().where(texts.c.number == number))))


def _apply(
    connection: Connection, record: Record, reason: str | None, moderator: str | None, delay: float
) -> None:
    number, now = record["number"], time.time()
    # `waited` is the time until the first verdict, so changing the verdict does not extend it.
    waited = record["waited"] if record["verdict"] else now - record["time"]
    changed = {
        "verdict": reason and REASONS[reason].verdict,
        "reason": reason,
        "moderator": moderator,
        "waited": waited if reason else None,
        "changes": record["changes"] + 1,
    }
    connection.execute(update(records).where(records.c.number == number), changed)
    logged = {"number": number, "time": now, "reason": reason, "moderator": moderator}
    sequence = connection.scalar(insert(verdicts).returning(verdicts.c.sequence), logged)
    connection.execute(delete(queue).where(queue.c.number == number))
    if reason is None and record["urgency"] is not None and _has_text(connection, number):
        connection.execute(insert(queue), queue_row(record))
    tallies.count(connection, [{**record, **changed}], [record])
    webhooks.enqueue(connection, {**record, **changed}, sequence or 0, delay)
