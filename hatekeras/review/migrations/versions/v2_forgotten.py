"""Adds the table of hashes of the texts that `hatekeras review forget` has erased."""

from alembic import op
from sqlalchemy import BigInteger, Column

revision = "2"
down_revision = "1"


def upgrade() -> None:
    op.create_table("review_forgotten", Column("fingerprint", BigInteger, index=True))
