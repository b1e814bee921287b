"""Measures the diversity of two classifiers by Yule's Q. The lower Q is, the more they differ."""

from collections.abc import Mapping
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from hatekeras.evaluation.predictions import Predictions
from hatekeras.records import Record


class Diversity(Record):
    """Yule's Q for two models. It is None if undefined, as when a model's answer is constant."""

    pair: tuple[str, str]
    q_correctness: float | None
    q_predictions: float | None


def pairwise_q(models: Mapping[str, Predictions]) -> list[Diversity]:
    return [
        Diversity(
            pair=(first, second),
            q_correctness=q_of_correctness(models[first], models[second]),
            q_predictions=q_of_predictions(models[first], models[second]),
        )
        for first, second in combinations(models, 2)
    ]


def q_text(value: float | None) -> str:
    return "undefined" if value is None else f"{value:.3f}"


def q_of_correctness(first: Predictions, second: Predictions) -> float | None:
    """Returns Yule's Q on whether each model is right, as Kuncheva defines it.

    It is 0 if the two models' mistakes are independent.
    """
    return _q(first.predicted == first.labels, second.predicted == second.labels)


def q_of_predictions(first: Predictions, second: Predictions) -> float | None:
    """Returns Yule's Q on whether each model predicts hate, as in Zhou et al.'s paper.

    It is high for any two accurate models, since they mostly agree.
    """
    hateful = first.task.hateful_indices
    return _q(np.isin(first.predicted, hateful), np.isin(second.predicted, hateful))


def _q(first: NDArray[np.bool_], second: NDArray[np.bool_]) -> float | None:
    neither, only_second, only_first, both = np.bincount(2 * first + second, minlength=4).tolist()
    agree, differ = both * neither, only_first * only_second
    return (agree - differ) / (agree + differ) if agree + differ else None
