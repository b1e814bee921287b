"""Reads records for the review queue, the history page and the comment status endpoint."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, func, select, update

from hatekeras.review.entries import searchable, short_name
from hatekeras.review.recording import HELD, SPOT_CHECK, URGENT, latest_records
from hatekeras.review.store import Store
from hatekeras.review.tables import queue, records, texts, verdicts
from hatekeras.review.tallies import Record

PAGE_SIZE = 10
_MAX_WORDS = 10
_NEWEST = records.c.number.desc()
_TEXT_COLUMNS = [texts.c[name] for name in ("text", "parent", "url", "listed_word", "marks")]


class Queue(NamedTuple):
    """One page of the review queue.

    `matching` counts the comments that pass the filters. `causes` and `sections` count the waiting
    comments before those filters.
    """

    records: list[Record]
    matching: int
    held: int
    spot_checks: int
    causes: Counter[str]
    sections: Counter[str]


def read_queue(
    store: Store, *, spot_checks: bool = False, cause: str = "", section: str = "", skip: int = 0
) -> Queue:
    """Returns a page of the comments that await a moderator, urgent ones first, then oldest.

    With `spot_checks`, it returns the random sample of allowed and blocked comments instead, newest
    first.
    """
    urgencies = [SPOT_CHECK] if spot_checks else [URGENT, HELD]
    chosen = {name: short_name(v) for name, v in (("cause", cause), ("section", section)) if v}
    order = [queue.c.number.desc()] if spot_checks else [queue.c.urgency, queue.c.number]
    page = select(queue.c.number).where(queue.c.urgency.in_(urgencies)).filter_by(**chosen)
    kind = (queue.c.urgency, queue.c.cause, queue.c.section)
    with store.reading() as connection:
        kinds = connection.execute(select(*kind, func.count().label("n")).group_by(*kind)).all()
        numbers = connection.scalars(page.order_by(*order).offset(skip).limit(PAGE_SIZE)).all()
        found = _full_records(connection, numbers)
    causes, sections, matching = Counter[str](), Counter[str](), 0
    for each in (each for each in kinds if each.urgency in urgencies):
        causes[each.cause or ""] += each.n
        sections[each.section or ""] += each.n
        if all(getattr(each, name) == value for name, value in chosen.items()):
            matching += each.n
    del causes[""], sections[""]
    sampled = sum(each.n for each in kinds if each.urgency == SPOT_CHECK)
    held = sum(each.n for each in kinds) - sampled
    return Queue(found, matching, held, sampled, causes, sections)


def search(store: Store, wanted: str, skip: int = 0) -> list[Record]:
    """Finds records by id, by author, or by words that are all in the text, newest first.

    If `wanted` is empty, it returns the records with the most recent verdicts. One record more than
    `PAGE_SIZE` is returned if there is a next page.
    """
    end, name = skip + PAGE_SIZE + 1, short_name(wanted.strip())
    with store.reading() as connection:
        if not name:
            later = verdicts.alias()
            is_later = (later.c.number == verdicts.c.number) & (
                later.c.sequence > verdicts.c.sequence
            )
            last = select(verdicts.c.number).where(~select(later).where(is_later).exists())
            last = last.order_by(verdicts.c.sequence.desc()).limit(end)
            return _full_records(connection, connection.scalars(last).all()[skip:])
        words = searchable(name).split()[:_MAX_WORDS] or [name]
        has_words = (texts.c.searchable.contains(word, autoescape=True) for word in words)
        # The name is also tried in lower case, since phone keyboards capitalise its first letter.
        is_by_author = records.c.author.in_({name, name.lower()})
        queries = [
            select(records.c.number).where(records.c.id == name).order_by(-records.c.revision),
            select(records.c.number).where(is_by_author).order_by(_NEWEST),
            select(texts.c.number).where(*has_words).order_by(texts.c.number.desc()),
        ]
        # An exact match of the id comes first, since an id such as `42` may also occur in texts.
        numbers = dict.fromkeys(n for each in queries for n in connection.scalars(each.limit(end)))
        return _full_records(connection, list(numbers)[skip:end])


def numbered(store: Store, number: int) -> Record | None:
    with store.reading() as connection:
        return next(iter(_full_records(connection, [number])), None)


def status_of(store: Store, comment_id: str) -> Record | None:
    """Returns a comment's latest record without its text. `is_waiting` says if it is queued."""
    with store.reading() as connection:
        for record in latest_records(connection, [comment_id]).values():
            in_queue = select(queue).where(queue.c.number == record["number"])
            return {**record, "is_waiting": bool(connection.execute(in_queue).first())}
    return None


def keep_marks(store: Store, number: int, marks: Sequence[Sequence[int]]) -> None:
    """Caches the spans of the words that caused a decision, since they are slow to compute."""
    with store.writing() as connection:
        connection.execute(update(texts).where(texts.c.number == number).values(marks=marks))


def _full_records(connection: Connection, numbers: Sequence[int]) -> list[Record]:
    """Returns records in the given order, each with its text and the `log` of its verdicts."""
    logs: dict[int, list[Any]] = defaultdict(list)
    logged = select(verdicts).where(verdicts.c.number.in_(numbers)).order_by(verdicts.c.sequence)
    for verdict in connection.execute(logged):
        logs[verdict.number].append(verdict)
    query = select(records, *_TEXT_COLUMNS).outerjoin(texts, texts.c.number == records.c.number)
    rows = connection.execute(query.where(records.c.number.in_(numbers))).mappings()
    found = {row["number"]: {**row, "log": logs[row["number"]]} for row in rows}
    return [found[number] for number in numbers if number in found]
