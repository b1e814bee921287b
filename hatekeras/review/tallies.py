"""Keeps the daily counts in the `tallies` table consistent with the records."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from functools import cache
from typing import Any

from sqlalchemy import Connection, Insert
from sqlalchemy.dialects import postgresql, sqlite

from hatekeras.review.tables import tallies

Record = Mapping[Any, Any]


def day_of(time: float) -> str:
    return datetime.fromtimestamp(time, UTC).date().isoformat()


def count(connection: Connection, added: Iterable[Record], removed: Iterable[Record] = ()) -> None:
    """Updates the daily counts. For a changed record, pass its old state in `removed`."""
    changes: dict[tuple[Any, ...], dict[str, float]] = defaultdict(
        lambda: {"comments": 0, "waited": 0}
    )
    for sign, group in ((1, added), (-1, removed)):
        for each in group:
            kind = (each["decision"], each["cause"] or "", each["is_sampled"])
            change = changes[day_of(each["time"]), *kind, each["reason"] or ""]
            change["comments"] += sign
            change["waited"] += sign * (each["waited"] or 0)
    names = tallies.primary_key.columns.keys()
    rows = [dict(zip(names, key, strict=True)) | change for key, change in changes.items()]
    connection.execute(_upsert(connection.dialect.name), rows)


@cache
def _upsert(dialect: str) -> Insert:
    insert = sqlite.insert(tallies) if dialect == "sqlite" else postgresql.insert(tallies)
    sums = {name: tallies.c[name] + insert.excluded[name] for name in ("comments", "waited")}
    return insert.on_conflict_do_update(index_elements=list(tallies.primary_key), set_=sums)
