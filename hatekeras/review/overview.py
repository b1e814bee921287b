"""Counts the work that was done, and how often moderators agreed with the model."""

import time
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from sqlalchemy import select

from hatekeras.review.reasons import REASONS
from hatekeras.review.store import Store
from hatekeras.review.tables import tallies
from hatekeras.review.tallies import day_of

DAYS = 30


@dataclass
class Day:
    """`answered` of the comments that were sent to review have a verdict, after `waited` in all."""

    comments: int = 0
    held: int = 0
    answered: int = 0
    waited: float = 0


@dataclass
class Overview:
    """The last `DAYS` days.

    Attributes:
        days: By their dates in UTC, newest first.
        checked: For each cause, how many of the comments that it held have a verdict.
        upheld: How many of those the moderators agreed with.
        sample: How many of the sampled allowed comments got each verdict.
    """

    days: dict[str, Day] = field(default_factory=lambda: defaultdict(Day))
    checked: Counter[str] = field(default_factory=Counter)
    upheld: Counter[str] = field(default_factory=Counter)
    sample: Counter[str] = field(default_factory=Counter)


def read_overview(store: Store) -> Overview:
    first_day, found = day_of(time.time() - (DAYS - 1) * 86_400), Overview()
    query = select(tallies).where(tallies.c.day >= first_day, tallies.c.comments > 0)
    with store.reading() as connection:
        rows = connection.execute(query.order_by(tallies.c.day.desc())).all()
    for row in rows:
        day, is_held = found.days[row.day], row.decision != "allow"
        day.comments += row.comments
        day.held += row.comments * is_held
        if not row.reason:
            continue
        if row.decision == "review":
            day.answered += row.comments
            day.waited += row.waited
        if is_held:
            found.checked[row.cause] += row.comments
            found.upheld[row.cause] += row.comments * REASONS[row.reason].upholds
        elif row.is_sampled:
            found.sample[REASONS[row.reason].verdict] += row.comments
    return found
