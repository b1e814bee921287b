"""Fits the weights of `StackingFusion` to members' predictions."""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from typing import Self

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold

from hatekeras.data.corpus import class_weights
from hatekeras.ensembles.model import fuse, fusion_layer
from hatekeras.errors import HatekerasError
from hatekeras.evaluation.comparison import Influence
from hatekeras.evaluation.metrics import main_metric
from hatekeras.evaluation.predictions import OUT_OF_FOLD, Predictions
from hatekeras.layers import StackingFusion
from hatekeras.runs.manifests import Ensemble

FITTING_SPLITS = (OUT_OF_FOLD, "calibration", "validation")
_FOLDS = 5
# Cross-validation picks one of these values of C, the inverse of the L2 penalty's strength. In a
# tie, the one listed first wins.
_C_VALUES = (1.0, 0.1, 10.0, 0.01, 100.0)
_CLASS_WEIGHT_POWERS = (0.5, 1.0, 0.0)


class Stacker:
    """A meta-learner's settings, and the members' predictions that it learns from."""

    def __init__(self, ensemble: Ensemble, members: Sequence[Predictions]) -> None:
        first = members[0]
        if first.split not in FITTING_SPLITS:
            raise HatekerasError(
                f"A stacker cannot be fitted on {first.split} rows. Fit it on rows that no member "
                f"was trained on, and that are not the test: {', '.join(FITTING_SPLITS)}."
            )
        self.ensemble, self.members, self.task = ensemble, members, first.task
        self.usable = ~np.any([member.seen for member in members], axis=0) & (first.labels >= 0)
        self._counts = np.bincount(first.labels[self.usable], minlength=len(self.task.classes))
        if not self._counts.all():
            raise HatekerasError(
                f"No {first.split} row of class {self.task.classes[self._counts.argmin()]!r} is "
                "new to every member, so a stacker cannot learn it. Train the members with "
                "--set training.folds=5, or use --rule mean."
            )

    def of_members(self, chosen: Sequence[int]) -> Self:
        return type(self)(self.ensemble, [self.members[index] for index in chosen])

    def tuned(self) -> Self:
        """Returns a stacker with the settings that cross-validate best."""
        if self.ensemble.learner != "logistic":
            return self
        grid = itertools.product(_CLASS_WEIGHT_POWERS, _C_VALUES)
        settings = ({"fitted": {"class_weight_power": power, "c": c}} for power, c in grid)
        candidates = (
            type(self)(self.ensemble.model_copy(update=s), self.members) for s in settings
        )
        return max(candidates, key=Stacker.score)

    def score(self) -> float:
        """Returns the task's main metric, cross-validated."""
        return main_metric(self.cross_validated().take(self.usable))

    def cross_validated(self) -> Predictions:
        """Predicts each row with weights that were fitted without it."""
        labels = self.members[0].labels
        if (folds := min(_FOLDS, self._counts.min())) < 2:
            raise HatekerasError(
                f"Class {self.task.classes[self._counts.argmin()]!r} has one held-out row, too "
                "few to cross-validate a stacker. Train the members with "
                "--set training.folds=5, or use --rule mean."
            )
        whole = fuse(self.fit(), self.members)
        probabilities, rows = whole.probabilities.copy(), np.flatnonzero(self.usable)
        splitter = StratifiedKFold(folds, shuffle=True, random_state=0)
        for train, test in splitter.split(rows, labels[rows]):
            held_out = [member.take(rows[test]) for member in self.members]
            probabilities[rows[test]] = fuse(self.fit(rows[train]), held_out).probabilities
        return replace(whole, probabilities=probabilities)

    def fit(self, rows: NDArray[np.intp] | None = None) -> StackingFusion:
        """Returns the stacking layer, fitted on `rows`.

        By default, those are all the labelled rows that no member was trained on.
        """
        rows = np.flatnonzero(self.usable) if rows is None else rows
        layer = fusion_layer(self.ensemble, len(self.members), self.task)
        stacked = layer.stack([member.probabilities[rows] for member in self.members])
        features = np.reshape(layer.member_features(stacked), (len(rows), -1)).astype(np.float64)
        kernel, bias = self._solve(features, self.members[0].labels[rows])
        layer.kernel.assign(kernel.T.reshape(layer.kernel.shape))
        layer.bias.assign(bias)
        return layer

    def _solve(
        self, features: NDArray[np.float64], labels: NDArray[np.int64]
    ) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        classes = len(self.task.classes)
        if self.ensemble.learner == "least-squares":
            # Each member's probabilities sum to 1, so the features are collinear. `rcond` drops the
            # near-zero singular values, which would otherwise fit rounding error.
            centred = features - features.mean(axis=0)
            targets = np.eye(classes)[labels]
            kernel = np.linalg.lstsq(centred, targets - targets.mean(axis=0), rcond=1e-5)[0]
            return kernel.T, targets.mean(axis=0) - features.mean(axis=0) @ kernel
        fitted = self.ensemble.fitted
        weights = class_weights(np.bincount(labels), fitted["class_weight_power"])
        learner = LogisticRegression(C=fitted["c"], solver="newton-cholesky")
        learner.fit(features, labels, sample_weight=weights[labels])
        # For two classes, scikit-learn returns only the second class's weights. Padding gives the
        # first class zeros, so that a softmax reproduces its probabilities.
        missing = classes - len(learner.coef_)
        kernel = np.pad(learner.coef_, [(missing, 0), (0, 0)])
        return kernel, np.pad(learner.intercept_, (missing, 0))

    def influence(self) -> list[Influence]:
        """Measures the effect of removing each member, with and without refitting the stacker.

        This is the ablation that the MITRE paper reports (see docs/papers.md).
        """
        layer, everyone = self.fit(), range(len(self.members))
        kernel, decided = layer.kernel.numpy(), fuse(layer, self.members).predicted
        found = []
        for index in everyone:
            layer.kernel.assign(kernel * np.not_equal(everyone, index)[:, None, None])
            flips = (fuse(layer, self.members).predicted != decided)[self.usable]
            others = self.of_members([other for other in everyone if other != index])
            found.append(
                Influence(flips=flips.sum(), rows=len(flips), score_without=others.score())
            )
        return found
