"""Stores the decisions of the shadow (candidate) model, and compares them with the live model's."""

import math
from collections import defaultdict
from collections.abc import Mapping
from statistics import fmean, pvariance
from typing import Literal, NamedTuple

from sqlalchemy import insert, select

from hatekeras.review.reasons import REASONS
from hatekeras.review.sampling import IS_FAIR, count_decisions
from hatekeras.review.store import Store
from hatekeras.review.tables import records, shadows
from hatekeras.review.tallies import day_of

# The shadow model is compared with the live one only once moderators have judged this many comments
# that the live model allowed, and as many that it reviewed or blocked.
MIN_VERDICTS_PER_GROUP = 20
_NEWEST_VERDICTS = 5_000
_Z_95 = 1.96


class ShadowComparison(NamedTuple):
    """How often the live and the candidate model agree with moderators, over all comments.

    Attributes:
        margin: Half the width of the 95% interval of the difference.
        is_early: Whether there are still too few verdicts to give any figure.
    """

    candidate: str
    verdicts: int
    live_agrees: float
    candidate_agrees: float
    margin: float
    is_early: bool

    @property
    def leader(self) -> Literal["live", "candidate"] | None:
        lead = self.candidate_agrees - self.live_agrees
        if self.is_early or abs(lead) <= self.margin:
            return None
        return "candidate" if lead > 0 else "live"


def record_shadows(store: Store, model: str, decisions: Mapping[int, str]) -> None:
    """Stores the shadow model's decisions, which are keyed by record number."""
    rows = [{"number": n, "model": model, "decision": each} for n, each in decisions.items()]
    with store.writing() as connection:
        connection.execute(insert(shadows), rows)


def read_contest(store: Store) -> ShadowComparison | None:
    """Compares the latest shadow model with the live one, or returns None if there is none.

    A model agrees with the moderators if it reviewed or blocked a comment that they found harmful,
    or allowed one that they did not. Moderators see few allowed comments, so the verdicts under
    each live decision are weighted by that decision's share of all comments.
    """
    newest = shadows.c.number.desc()
    query = select(records.c.time, records.c.decision, records.c.reason, shadows.c.decision)
    query = query.join_from(shadows, records, records.c.number == shadows.c.number)
    with store.reading() as connection:
        if not (model := connection.scalar(select(shadows.c.model).order_by(newest).limit(1))):
            return None
        query = query.where(shadows.c.model == model, records.c.verdict.is_not(None), IS_FAIR)
        rows = connection.execute(query.order_by(newest).limit(_NEWEST_VERDICTS)).all()
    strata: dict[str, list[tuple[bool, bool]]] = defaultdict(list)
    for _, live, reason, candidate in rows:
        is_fine = not REASONS[reason].upholds
        strata[live].append(((live == "allow") == is_fine, (candidate == "allow") == is_fine))
    allowed = len(strata.get("allow", ()))
    if min(allowed, len(rows) - allowed) < MIN_VERDICTS_PER_GROUP:
        return ShadowComparison(model, len(rows), 0, 0, 0, is_early=True)
    counts = count_decisions(store, day_of(rows[-1].time))
    live_agrees = candidate_agrees = variance = 0.0
    for decision, pairs in strata.items():
        share = counts[decision] / sum(counts[each] for each in strata)
        live_agrees += share * fmean(live for live, _ in pairs)
        candidate_agrees += share * fmean(candidate for _, candidate in pairs)
        # Each lead is 1 where only the candidate is right, and -1 where only the live model is. One
        # of each is added as smoothing, so that a small sample in which the models never differ
        # does not get a variance of 0.
        leads = [1, -1, *(candidate - live for live, candidate in pairs)]
        variance += share**2 * pvariance(leads) / len(leads)
    margin = _Z_95 * math.sqrt(variance)
    return ShadowComparison(model, len(rows), live_agrees, candidate_agrees, margin, is_early=False)
