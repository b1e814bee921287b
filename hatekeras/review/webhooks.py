"""Queues verdicts for the site's webhook, and signs them as Standard Webhooks specifies."""

import base64
import hmac
import json
import time
import uuid
from datetime import UTC, datetime
from typing import NamedTuple

from sqlalchemy import Connection, delete, exists, func, insert, select, update

from hatekeras.errors import HatekerasError
from hatekeras.review.store import Store
from hatekeras.review.tables import outbox, settings
from hatekeras.review.tallies import Record

_IS_ENABLED = exists().where(settings.c.name == "has_webhook")
_MIN_KEY_BYTES = 24
# A message is reserved for longer than one attempt can take, so that two servers never send it at
# the same time.
_SECONDS_RESERVED = 60
_LONGEST_WAIT = 3600


class Message(NamedTuple):
    """A webhook message. `attempts` is the number of earlier attempts to send it."""

    message_id: str
    body: str
    attempts: int


def signing_key(secret: str | None) -> bytes:
    try:
        key = base64.b64decode((secret or "").removeprefix("whsec_"), validate=True)
    except ValueError:
        key = b""
    if len(key) < _MIN_KEY_BYTES:
        raise HatekerasError(
            f"--webhook needs a secret that the site knows too: {_MIN_KEY_BYTES} or more bytes "
            "in Base64. Make one with: export HATEKERAS_WEBHOOK_SECRET=whsec_$(openssl rand "
            "-base64 32)"
        )
    return key


def signed_headers(message: Message, key: bytes) -> dict[str, str]:
    now = str(int(time.time()))
    signature = hmac.digest(key, f"{message.message_id}.{now}.{message.body}".encode(), "sha256")
    return {
        "content-type": "application/json",
        "webhook-id": message.message_id,
        "webhook-timestamp": now,
        "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
    }


def enable(store: Store) -> None:
    """Turns on the queueing of verdicts for the webhook, for every server that shares the store."""
    with store.writing() as connection:
        if not connection.scalar(select(_IS_ENABLED)):
            connection.execute(insert(settings).values(name="has_webhook", value="true"))


def enqueue(connection: Connection, record: Record, sequence: int, delay: float) -> None:
    """Queues a verdict for the webhook.

    It replaces any unsent verdict on the same comment, so that an old one cannot arrive last.
    """
    if not connection.scalar(select(_IS_ENABLED)):
        return
    names = ("id", "revision", "section", "decision", "verdict", "reason")
    event = {
        "type": "comment.verdict",
        "timestamp": datetime.now(UTC).isoformat(),
        "data": {name: record[name] for name in names} | {"sequence": sequence},
    }
    connection.execute(delete(outbox).where(outbox.c.id == record["id"]))
    message = Message(f"msg_{uuid.uuid4().hex}", json.dumps(event), 0)
    row = {"id": record["id"], "due": time.time() + delay, **message._asdict()}
    connection.execute(insert(outbox), row)


def reserve(store: Store, now: float) -> Message | None:
    """Reserves and returns the most overdue message, or None if none is due.

    The reservation only postpones the message, so it is retried if its sender crashes.
    """
    query = select(outbox).where(outbox.c.due <= now).order_by(outbox.c.due).limit(1)
    with store.reading() as connection:
        if not connection.execute(query).first():
            return None
    with store.writing() as connection:
        if not (row := connection.execute(query).first()):
            return None
        reserved = {"due": now + _SECONDS_RESERVED, "attempts": row.attempts + 1}
        connection.execute(update(outbox).where(outbox.c.id == row.id), reserved)
        return Message(row.message_id, row.body, row.attempts)


def settle(store: Store, message: Message, now: float, *, is_taken: bool) -> None:
    """Deletes a message that the site accepted, or schedules a retry with exponential backoff."""
    comment_id = json.loads(message.body)["data"]["id"]
    is_it = (outbox.c.id == comment_id) & (outbox.c.message_id == message.message_id)
    due = now + min(2**message.attempts, _LONGEST_WAIT)
    with store.writing() as connection:
        statement = delete(outbox) if is_taken else update(outbox).values(due=due)
        connection.execute(statement.where(is_it))


def count_failing(store: Store) -> int:
    """Counts the undelivered verdicts that have been tried more than once."""
    with store.reading() as connection:
        return connection.scalar(select(func.count()).where(outbox.c.attempts > 1)) or 0
