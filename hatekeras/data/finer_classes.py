"""Labels that divide a dataset's hateful class, as HatEval's task B divides task A's."""

import logging
from dataclasses import replace

import numpy as np

from hatekeras.data.catalog import load_as_published
from hatekeras.data.corpus import Corpus
from hatekeras.data.entries import dataset_names, read_entry
from hatekeras.errors import UnavailableError

logger = logging.getLogger(__name__)


def with_finer_classes(rows: Corpus) -> Corpus:
    """Returns `rows` under the finer classes, or with a caveat where those are not to be had."""
    entry = read_entry(rows.name) if rows.name in dataset_names() else None
    if entry is None or entry.finer is None or rows.task != entry.task:
        return rows
    try:
        finer = load_as_published(entry.finer)
        by_id = dict(zip(map(_own_id, finer.ids), finer.labels, strict=True))
        labels = np.array([by_id[_own_id(row_id)] for row_id in rows.ids])
    except (UnavailableError, KeyError):
        caveat = f"'{entry.finer}' is not here, so only two classes are learnt."
        logger.warning("%s", caveat)
        return replace(rows, caveats=(*rows.caveats, caveat))
    logger.info("Learning the classes of '%s', whose hateful ones are then added up.", entry.finer)
    return replace(rows, task=finer.task, labels=labels)


def _own_id(row_id: str) -> str:
    return row_id.rpartition(":")[2]
