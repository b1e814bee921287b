"""The function behind `hatekeras review import`, which fills the review store from a file."""

import logging
from collections import Counter, OrderedDict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from hatekeras.api.arguments import Place, data_options, public
from hatekeras.api.load import open_model
from hatekeras.api.locating import find_model
from hatekeras.files.tables.columns import cell
from hatekeras.files.tables.table import as_text
from hatekeras.files.tables.unlabelled import UnscoredRow, open_rows
from hatekeras.limits import batches
from hatekeras.policy.judge import Comment, section_name
from hatekeras.policy.loading import PolicySource, load_policy
from hatekeras.records import Displayable, Record
from hatekeras.review.entries import Entry, Origin, short_name
from hatekeras.review.recording import latest_records, record
from hatekeras.review.store import Store
from hatekeras.runtime import EngineName
from hatekeras.scoring.site_sections import RowSections
from hatekeras.scoring.tables import is_scorable
from hatekeras.sections import Section

logger = logging.getLogger(__name__)

_MOST_PARENTS = 100_000


class Imported(Displayable, Record):
    """The result of an import.

    `decisions` counts the new comments by decision, and `known` counts those already in the store.
    """

    decisions: dict[str, int]
    known: int
    skipped: int

    def sections(self) -> Iterator[Section]:
        review, block, allow = (self.decisions.get(n, 0) for n in ("review", "block", "allow"))
        yield Section(
            f"Recorded {review + block + allow:,} comments: {review:,} to review, {block:,} "
            f"blocked and {allow:,} allowed. {self.known:,} more were in the store already."
        )


@public
def import_comments(
    source: str,
    store: Place,
    *,
    model: Place = "moderator",
    policy: PolicySource = None,
    section: str | None = None,
    section_column: str | None = None,
    engine: EngineName | None = None,
    **reading: Any,
) -> Imported:
    """Scores the comments in a table or a site's export, and records them in the review store.

    The arguments are the flags of `hatekeras review import`.
    """
    found = find_model(model, engine)
    classifier = open_model(found, load_policy(policy))
    sections = RowSections(classifier.judge.policy, section, section_column, needs_policy=False)
    model_name = f"{found.manifest.name}/{found.version}"
    decisions, known, skipped = Counter[str](), 0, 0
    with open_rows(source, data_options(reading)) as given, Store(store, create=True) as opened:
        origins = _Origins(opened)
        for batch in batches(given.rows, lambda row: row.size):
            # A blank comment can be scored, but it gives a moderator nothing to review.
            rows = [row for row in batch if is_scorable(row) and row.text.strip()]
            skipped += len(batch) - len(rows)
            if not rows:
                continue
            comments = [
                Comment(row.text, name or section_name(cell(row.cells, "section")))
                for row, name in zip(rows, sections.of(rows), strict=True)
            ]
            entries = [
                Entry.of(ruling, model_name, origins.of(row))
                for ruling, row in zip(classifier.rulings(comments), rows, strict=True)
            ]
            entries = _with_distinct_ids(opened, entries)
            for entry, receipt in zip(entries, record(opened, entries), strict=True):
                decisions[entry.decision] += receipt.is_new
                known += not receipt.is_new
    if skipped:
        logger.warning(
            "Rows with no text that can be scored: %d. 'hatekeras predict' names them.", skipped
        )
    return Imported(decisions=decisions, known=known, skipped=skipped)


class _Origins:
    """Reads each row's id, author and URL, and the text of the comment that it replies to.

    A file usually gives only the id of that parent comment, so recent texts are remembered by id.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._texts: OrderedDict[tuple[str | None, str], str] = OrderedDict()

    def of(self, row: UnscoredRow) -> Origin:
        details = row.details
        parent = self._texts.get((details.thread, details.parent or ""))
        if parent is None and len((details.parent or "").split()) > 1:
            # An id never has a space in it, so this column contains the parent's text itself.
            parent = details.parent
        if details.id:
            self._texts[details.thread, details.id] = row.text
            if len(self._texts) > _MOST_PARENTS:
                self._texts.popitem(last=False)
        # A row with no id gets a hash of its content, so a second import adds no duplicates.
        made = self._store.fingerprint(repr((*details, row.text)))
        url = as_text(cell(row.cells, "url") or cell(row.cells, "permalink"))
        return Origin(details.id or f"row_{abs(made):x}", details.author, url, parent)


def _with_distinct_ids(store: Store, entries: Sequence[Entry]) -> list[Entry]:
    """Adds a suffix to each comment id that already belongs to a different text.

    The store would otherwise record the new text as an edit of the old one. That is wrong here: two
    files may both number their rows from 1, and an old export must not undo a later edit.
    """
    with store.reading() as connection:
        stored = latest_records(connection, (entry.origin.id for entry in entries))
    taken = {comment_id: each["fingerprint"] for comment_id, each in stored.items()}
    distinct = []
    for entry in entries:
        own, comment_id = store.fingerprint(entry.text), short_name(entry.origin.id) or ""
        # A comment that `review forget` erased has no fingerprint. Its id gets no suffix, so the
        # store recognises it and does not bring the text back.
        if taken.setdefault(comment_id, own) not in (own, None):
            entry = replace(entry, origin=entry.origin._replace(id=f"{comment_id}~{abs(own):x}"))
        distinct.append(entry)
    return distinct
