"""The rows that a model got most confidently wrong."""

from collections.abc import Mapping

import numpy as np

from hatekeras.evaluation.predictions import Predictions

# A run stores the texts of more mistakes than its own report shows. An ensemble has no texts, so
# its report looks up its mistakes among those that its members stored.
_MOST_KEPT, _MOST_CHARACTERS = 100, 600


def worst_rows(predictions: Predictions) -> list[int]:
    """Lists the misclassified rows, lowest probability of the true class first."""
    rows = np.flatnonzero((predictions.predicted != predictions.labels) & (predictions.labels >= 0))
    given = predictions.probabilities[rows, predictions.labels[rows]]
    return rows[np.argsort(given, kind="stable")].tolist()


def worst_texts(predictions: Predictions, texts: Mapping[str, str]) -> dict[str, str]:
    """Returns the truncated texts of the worst rows by id, skipping ids that `texts` lacks."""
    predictions = predictions.labelled
    ids = [row_id for row_id in predictions.ids[worst_rows(predictions)] if row_id in texts]
    return {row_id: shortened(texts[row_id]) for row_id in ids[:_MOST_KEPT]}


def shortened(text: str) -> str:
    return text if len(text) <= _MOST_CHARACTERS else f"{text[:_MOST_CHARACTERS]}…"
