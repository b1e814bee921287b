"""Alembic runs this file, in a transaction that `Store` has opened."""

from alembic import context

from hatekeras.review.tables import VERSION_TABLE, metadata

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=metadata,
    version_table=VERSION_TABLE,
)
context.run_migrations()
