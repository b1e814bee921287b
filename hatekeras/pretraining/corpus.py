"""Streams unlabelled texts from users' tables, or from the training splits of named datasets."""

import itertools
import logging
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from hatekeras.data.catalog import load_as_published, load_dataset
from hatekeras.data.corpus import Corpus
from hatekeras.data.duplicates import digest, duplicate_key
from hatekeras.data.entries import availability, dataset_names, read_entry
from hatekeras.errors import HatekerasError, quoted
from hatekeras.files.atomic import explain_write_errors
from hatekeras.files.tables import columns
from hatekeras.files.tables.table import TableOptions, as_text
from hatekeras.files.tables.unlabelled import open_rows
from hatekeras.limits import MAX_TEXT_BYTES
from hatekeras.pretraining.spool import Spool
from hatekeras.recipes.schema import PRIVATE_TEXTS

logger = logging.getLogger(__name__)

_MIN_ROWS = 100
_HELD_OUT_ONE_IN, _MAX_HELD_OUT = 20, 2000

# A `TextRecord` is a text, followed by the value of any extra column that was asked for.
TextRecord = list[str]


class Texts(NamedTuple):
    """A pre-training corpus. `is_private` is true if any text comes from a user's own files."""

    training: Spool
    held_out: Spool
    caveats: tuple[str, ...] = ()
    is_private: bool = False

    @property
    def min_texts(self) -> int:
        """How many distinct texts must contain a word for it to enter a stored vocabulary.

        For users' own texts this is more than 1, so that a rare word cannot leak from them.
        """
        return PRIVATE_TEXTS if self.is_private else 1


def read_texts(
    sources: Sequence[str],
    options: TableOptions,
    beside: Sequence[str] = (),
    limit: int | None = None,
) -> Texts:
    """Copies every source to temporary files, and holds out some texts for validation.

    Args:
        beside: The accepted names of an extra column to read with each text, if any.
        limit: The most rows to read of each source.
    """
    named = [source for source in sources if source in dataset_names()]
    texts = hold_out(records_of(sources, options, beside, limit))
    logger.info(
        "Pre-training on %s rows, and %s are held out", *(f"{len(part):,}" for part in texts[:2])
    )
    caveat = (
        f"A part of the model was pre-trained on the training texts of {', '.join(named)}, "
        "a stand-in for the paper's far larger corpus."
    )
    return texts._replace(caveats=(caveat,) if named else (), is_private=len(named) < len(sources))


def records_of(
    sources: Sequence[str],
    options: TableOptions,
    beside: Sequence[str] = (),
    limit: int | None = None,
) -> Iterator[TextRecord]:
    """Streams the texts of tables, and the training texts of named datasets.

    A named dataset's text is skipped if any dataset on this machine has it in a held-out split.
    """
    named = [source for source in sources if source in dataset_names()]
    if named and beside:
        raise HatekerasError(
            f"'{named[0]}' has no column {quoted(beside[:1])}. Give a table of your own that does."
        )
    kept_out = _held_out_anywhere(named) if named else set()
    for source in sources:
        stream = (
            _of_dataset(source, kept_out)
            if source in named
            else records_of_table(source, options, beside)
        )
        yield from itertools.islice(stream, limit)


def hold_out(records: Iterable[TextRecord]) -> Texts:
    """Splits records into training and held-out texts.

    The split is by a hash of the normalised text, so no duplicate of a held-out text is trained on.
    """
    texts = Texts(Spool(), Spool())
    held_out_keys: set[str] = set()
    with explain_write_errors(tempfile.gettempdir()):
        for record in records:
            key = digest(duplicate_key(record[0]))
            if key in held_out_keys:
                continue
            if int(key, 16) % _HELD_OUT_ONE_IN == 0 and len(held_out_keys) < _MAX_HELD_OUT:
                held_out_keys.add(key)
                texts.held_out.append(record)
            else:
                texts.training.append(record)
    require_enough(texts, "usable rows", "Add more, and more varied, rows to --corpus.")
    return texts


def require_enough(texts: Texts, what: str, remedy: str) -> None:
    count = len(texts.training) + len(texts.held_out)
    if count < _MIN_ROWS or not texts.training or not texts.held_out:
        raise HatekerasError(
            f"The corpus has {count:,} {what}, too few to learn from and hold some out. It needs "
            f"{_MIN_ROWS} different ones at least, and a useful result far more. {remedy}"
        )


def _held_out_anywhere(named: Sequence[str]) -> set[str]:
    """Returns the duplicate keys of the held-out texts of all datasets that are on this machine."""
    keys: set[str] = set()
    for name in dataset_names():
        entry = read_entry(name)
        if name in named and (entry.merge or set(entry.splits) == {"test"}):
            raise HatekerasError(
                f"'{name}' holds test texts, which must not be learnt from. Name other datasets."
            )
        if not entry.merge and (name in named or availability(entry) == "present"):
            corpus = _with_own_splits(name)
            keys.update(corpus.take(corpus.splits != "train").duplicate_keys)
    return keys


def _with_own_splits(name: str) -> Corpus:
    """Loads a dataset with its published splits, or with our own splits if it has none."""
    published = load_as_published(name)
    return published if len(set(published.splits)) > 1 else load_dataset(name)


def _of_dataset(name: str, kept_out: set[str]) -> Iterator[TextRecord]:
    rows = _with_own_splits(name).split("train")
    for text, label, key in zip(rows.texts, rows.labels, rows.duplicate_keys, strict=True):
        if key not in kept_out and text.strip():
            # A named dataset with no hateful class is an emoji-prediction dataset, whose label is
            # the emoji. That is appended to the text, where emoji pre-training looks for it.
            yield [text if rows.task.hateful else f"{text} {rows.task.classes[label]}"]


def records_of_table(
    source: str, options: TableOptions, beside: Sequence[str]
) -> Iterator[TextRecord]:
    skipped, other = 0, None
    with open_rows(source, options) as given:
        for row in given.rows:
            if beside and other is None:
                other = _find_column(source, row.cells, beside)
            record = [row.text, *([as_text(columns.cell(row.cells, other)) or ""] if other else [])]
            if all(value.strip() and len(value) <= MAX_TEXT_BYTES for value in record):
                yield record
            else:
                skipped += 1
    if skipped:
        logger.warning(
            "Rows left out of %s for an empty, malformed or oversized text%s: %d",
            source,
            f" or {other!r}" if other else "",
            skipped,
        )


def _find_column(source: str, present: Iterable[str], names: Sequence[str]) -> str:
    folded = {columns.name_key(name): name for name in present}
    for name in names:
        if columns.name_key(name) in folded:
            return folded[columns.name_key(name)]
    raise HatekerasError(
        f"{source} needs a column named {' or '.join(names)}. Its columns are "
        f"{quoted(folded.values())}. Add or rename one."
    )
