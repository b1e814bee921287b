"""The store's tables, which docs/formats.md describes. A change here needs a migration.

The tables' names have a prefix, so that they can share a database with a site's own tables. Times
are Unix times in seconds.
"""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
)

VERSION_TABLE = "review_version"
# SQLite uses a primary key as the rowid, and so autoincrements it, only if its type is INTEGER.
_Number = BigInteger().with_variant(Integer, "sqlite")

metadata = MetaData()

# This table has a row for each decision. An edited comment has several rows with the same id.
records = Table(
    "review_records",
    metadata,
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
    Index("review_records_by_id", "id", "revision", unique=True),
    Index("review_records_by_author", "author", "number"),
    Index("review_records_by_fingerprint", "fingerprint"),
)

# Every column that quotes a comment is in this table rather than in `records`, so that deleting one
# row erases the text and keeps the decision.
texts = Table(
    "review_texts",
    metadata,
    Column("number", _Number, primary_key=True, autoincrement=False),
    Column("time", Double, nullable=False),
    Column("searchable", Text, nullable=False),
    Column("text", Text, nullable=False),
    Column("parent", Text),
    Column("parent_fingerprint", BigInteger),
    Column("url", Text),
    Column("listed_word", Text),
    Column("marks", JSON(none_as_null=True)),
    Index("review_texts_by_time", "time"),
)

# This table has the hashes of erased texts. A reply is stored with the text that it answers, and
# the hashes keep an erased text from being stored again in that way. They are not linked to any
# record.
forgotten = Table("review_forgotten", metadata, Column("fingerprint", BigInteger, index=True))

# This table lists the records that are waiting for a moderator.
queue = Table(
    "review_queue",
    metadata,
    Column("number", _Number, primary_key=True, autoincrement=False),
    Column("urgency", Integer, nullable=False),
    Column("cause", Text),
    Column("section", Text),
    Index("review_queue_in_order", "urgency", "number"),
    Index("review_queue_by_kind", "urgency", "cause", "section"),
)

# This table logs every moderator's verdict. Undoing one adds a row whose `reason` is null.
verdicts = Table(
    "review_verdicts",
    metadata,
    Column("sequence", _Number, primary_key=True),
    Column("number", _Number, nullable=False),
    Column("time", Double, nullable=False),
    Column("reason", Text),
    Column("moderator", Text),
    Index("review_verdicts_by_record", "number"),
)

# This table has running daily counts of the records, so that the overview need not read them all.
tallies = Table(
    "review_tallies",
    metadata,
    Column("day", Text, primary_key=True),
    Column("decision", Text, primary_key=True),
    Column("cause", Text, primary_key=True),
    Column("is_sampled", Boolean, primary_key=True),
    Column("reason", Text, primary_key=True),
    Column("comments", BigInteger, nullable=False),
    Column("waited", Double, nullable=False),
)

# This table has the decisions that the shadow (candidate) model would have made.
shadows = Table(
    "review_shadows",
    metadata,
    Column("number", _Number, primary_key=True, autoincrement=False),
    Column("model", Text, nullable=False),
    Column("decision", Text, nullable=False),
)

# This table keeps the latest verdict on each comment until the site's webhook has accepted it.
outbox = Table(
    "review_outbox",
    metadata,
    Column("id", Text, primary_key=True),
    Column("message_id", Text, nullable=False),
    Column("body", Text, nullable=False),
    Column("due", Double, nullable=False),
    Column("attempts", Integer, nullable=False),
    Index("review_outbox_by_due", "due"),
)

moderators = Table(
    "review_moderators",
    metadata,
    Column("key", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("password_hash", Text, nullable=False),
    Column("session_token", Text, nullable=False),
)

# This table logs recent failed sign-ins, so that repeated guessing locks a name out.
attempts = Table(
    "review_attempts",
    metadata,
    Column("sequence", _Number, primary_key=True),
    Column("name_fingerprint", BigInteger, nullable=False),
    Column("time", Double, nullable=False),
)

settings = Table(
    "review_settings",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", Text, nullable=False),
)
