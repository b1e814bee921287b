"""The first schema."""

import secrets

from alembic import op
from sqlalchemy import JSON, BigInteger, Boolean, Column, Double, Integer, Text

revision = "1"
down_revision = None

_Number = BigInteger().with_variant(Integer, "sqlite")


def upgrade() -> None:
    op.create_table(
        "review_records",
        Column("number", _Number, primary_key=True, autoincrement=False),
        Column("id", Text, nullable=False),
        Column("revision", Integer, nullable=False),
        Column("is_latest", Boolean, nullable=False),
        Column("time", Double, nullable=False),
        Column("author", Text),
        Column("section", Text),
        Column("fingerprint", BigInteger),
        Column("privacy", Text),
        Column("scores", JSON, nullable=False),
        Column("decision", Text, nullable=False),
        Column("cause", Text),
        Column("model", Text, nullable=False),
        Column("policy", Text, nullable=False),
        Column("is_sampled", Boolean, nullable=False),
        Column("urgency", Integer),
        Column("verdict", Text),
        Column("reason", Text),
        Column("moderator", Text),
        Column("waited", Double),
        Column("changes", Integer, nullable=False),
    )
    op.create_index("review_records_by_id", "review_records", ["id", "revision"], unique=True)
    op.create_index("review_records_by_author", "review_records", ["author", "number"])
    op.create_index("review_records_by_fingerprint", "review_records", ["fingerprint"])
    op.create_table(
        "review_texts",
        Column("number", _Number, primary_key=True, autoincrement=False),
        Column("time", Double, nullable=False),
        Column("searchable", Text, nullable=False),
        Column("text", Text, nullable=False),
        Column("parent", Text),
        Column("parent_fingerprint", BigInteger),
        Column("url", Text),
        Column("listed_word", Text),
        Column("marks", JSON(none_as_null=True)),
    )
    op.create_index("review_texts_by_time", "review_texts", ["time"])
    op.create_table(
        "review_queue",
        Column("number", _Number, primary_key=True, autoincrement=False),
        Column("urgency", Integer, nullable=False),
        Column("cause", Text),
        Column("section", Text),
    )
    op.create_index("review_queue_in_order", "review_queue", ["urgency", "number"])
    op.create_index("review_queue_by_kind", "review_queue", ["urgency", "cause", "section"])
    op.create_table(
        "review_verdicts",
        Column("sequence", _Number, primary_key=True),
        Column("number", _Number, nullable=False),
        Column("time", Double, nullable=False),
        Column("reason", Text),
        Column("moderator", Text),
    )
    op.create_index("review_verdicts_by_record", "review_verdicts", ["number"])
    op.create_table(
        "review_tallies",
        Column("day", Text, primary_key=True),
        Column("decision", Text, primary_key=True),
        Column("cause", Text, primary_key=True),
        Column("is_sampled", Boolean, primary_key=True),
        Column("reason", Text, primary_key=True),
        Column("comments", BigInteger, nullable=False),
        Column("waited", Double, nullable=False),
    )
    op.create_table(
        "review_shadows",
        Column("number", _Number, primary_key=True, autoincrement=False),
        Column("model", Text, nullable=False),
        Column("decision", Text, nullable=False),
    )
    op.create_table(
        "review_outbox",
        Column("id", Text, primary_key=True),
        Column("message_id", Text, nullable=False),
        Column("body", Text, nullable=False),
        Column("due", Double, nullable=False),
        Column("attempts", Integer, nullable=False),
    )
    op.create_index("review_outbox_by_due", "review_outbox", ["due"])
    op.create_table(
        "review_moderators",
        Column("key", Text, primary_key=True),
        Column("name", Text, nullable=False),
        Column("password_hash", Text, nullable=False),
        Column("session_token", Text, nullable=False),
    )
    op.create_table(
        "review_attempts",
        Column("sequence", _Number, primary_key=True),
        Column("name_fingerprint", BigInteger, nullable=False),
        Column("time", Double, nullable=False),
    )
    settings = op.create_table(
        "review_settings",
        Column("name", Text, primary_key=True),
        Column("value", Text, nullable=False),
    )
    keys = ("fingerprint_key", "session_key")
    op.bulk_insert(settings, [{"name": name, "value": secrets.token_hex(32)} for name in keys])
