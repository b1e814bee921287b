"""The rows that a model got most confidently wrong."""

from collections.abc import Mapping

import numpy as np

from hatekeras.evaluation.predictions import Predictions

# More than a report shows, so that an ensemble finds its own among its members'.
_MOST_KEPT, _MOST_CHARACTERS = 100, 600


def worst_rows(predictions: Predictions) -> list[int]:
    """Lists the wrong rows, from the one that gave its true class the least."""
    rows = np.flatnonzero(predictions.predicted != predictions.labels)
    given = predictions.probabilities[rows, predictions.labels[rows]]
    return rows[np.argsort(given, kind="stable")].tolist()


def worst_texts(predictions: Predictions, texts: Mapping[str, str]) -> dict[str, str]:
    """Returns, by id, the start of each of the worst rows that `texts` has."""
    ids = [row_id for row_id in predictions.ids[worst_rows(predictions)] if row_id in texts]
    return {
        row_id: texts[row_id][:_MOST_CHARACTERS] + "…" * (len(texts[row_id]) > _MOST_CHARACTERS)
        for row_id in ids[:_MOST_KEPT]
    }
