"""Computes the overview page's counts, such as how often moderators agreed with the model."""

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
    """One day's counts of comments.

    `answered` counts those that were sent to review and have a verdict. `waited` is the total of
    the seconds that they waited for it.
    """

    comments: int = 0
    held: int = 0
    answered: int = 0
    waited: float = 0


@dataclass
class Overview:
    """The counts of the last `DAYS` days.

    Attributes:
        days: Each day's counts, keyed by its date in UTC, newest first.
        checked: For each cause, such as `threat`, how many of the comments that it sent to review
            or blocked have a moderator's verdict.
        upheld: How many of those the moderators agreed with.
        sample: How many of the randomly sampled allowed comments got each verdict.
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
        if is_held:
            day.held += row.comments
        if not row.reason:
            continue
        if row.decision == "review":
            day.answered += row.comments
            day.waited += row.waited
        if is_held:
            found.checked[row.cause] += row.comments
            found.upheld[row.cause] += row.comments if REASONS[row.reason].upholds else 0
        elif row.is_sampled:
            found.sample[REASONS[row.reason].verdict] += row.comments
    return found
