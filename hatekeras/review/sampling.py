"""Reads verdicts for evaluation, and marks those that form an unbiased ("fair") sample.

Moderators see every comment that is sent to review, but only a few of the others. The comments
with each decision are therefore a stratum, which is weighted by its share of all comments.
"""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from sqlalchemy import func, select

from hatekeras.review.store import Store
from hatekeras.review.tables import records, tallies, texts

# A verdict is unbiased if its comment was sampled at random or queued for review. Other verdicts,
# such as those after a reader's report or an appeal, are on hand-picked comments.
IS_FAIR = records.c.is_sampled | ((records.c.decision == "review") & records.c.urgency.is_not(None))


def read_verdicts(store: Store) -> Sequence[Any]:
    """Returns the records that have a verdict and a text, oldest first."""
    names = ("number", "time", "decision", "reason")
    query = select(*(records.c[name] for name in names), texts.c.text, IS_FAIR.label("is_fair"))
    query = query.join_from(texts, records, records.c.number == texts.c.number)
    with store.reading() as connection:
        judged = query.where(records.c.verdict.is_not(None))
        return connection.execute(judged.order_by(texts.c.number)).all()


def count_decisions(store: Store, first_day: str) -> Counter[str]:
    """Counts the comments that were allowed, sent to review and blocked since `first_day`."""
    query = select(tallies.c.decision, func.sum(tallies.c.comments))
    query = query.where(tallies.c.day >= first_day).group_by(tallies.c.decision)
    with store.reading() as connection:
        return Counter({decision: int(count) for decision, count in connection.execute(query)})
