"""`HateClassifier`, a scikit-learn estimator over any recipe or starting model."""

import logging
from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import replace
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from pandas.api.types import is_list_like

from hatekeras.api.argument_errors import require_place
from hatekeras.api.arguments import Place, overrides
from hatekeras.api.fit import recipe_and_start
from hatekeras.api.in_memory import train_in_memory
from hatekeras.argument_names import naming_arguments
from hatekeras.data.corpus import Corpus
from hatekeras.data.ids import read_ids
from hatekeras.data.inspection import inspect
from hatekeras.data.labels import class_name, infer_hateful
from hatekeras.data.splits import splits_of
from hatekeras.errors import InvalidInputError, needing_full_install, quoted
from hatekeras.files.tables.table import plain_value
from hatekeras.limits import MAX_CLASSES
from hatekeras.recipes.loading import changed
from hatekeras.reports.progress import logging_to_stderr
from hatekeras.scoring.classifier import text_error
from hatekeras.tasks import HATEFUL_OR_NOT, Task

with needing_full_install():
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.utils import Tags, check_random_state
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import (
        assert_all_finite,
        check_consistent_length,
        check_is_fitted,
        column_or_1d,
    )

__all__ = ["HateClassifier"]

logger = logging.getLogger(__name__)

_SETTING = "settings__"


class HateClassifier(ClassifierMixin, BaseEstimator):
    """Classifies raw texts. It keeps its model in memory, so it pickles whole and stores no run.

    Args:
        model: A bundled recipe's name, or a YAML file.
        start_from: A trained model to adapt, such as `moderator`. `model` may then be left out.
        encoder: An encoder to use in place of the recipe's.
        epochs: The maximum number of epochs.
        settings: Changes to the recipe, such as `{"training.batch_size": 16}`. `set_params` and a
            search can change one of them, as `settings__training__batch_size`.
        paper: Whether to use the paper's own training settings.
        hateful: The hateful label, or a list of them. By default it is inferred from the labels'
            names. Of two numbers or booleans, the greater is hateful.
        validation_fraction: The share of the rows that is held out to choose the best epoch.
        random_state: The seed of the weights and of the order of rows. By default, the recipe's.
        verbose: Whether to print progress.

    Attributes:
        classes_: The labels, sorted. The columns of `predict_proba` are in this order.
        hateful_classes_: The labels that count as hateful.

    Examples:
        >>> cross_val_score(HateClassifier("ngrams"), texts, labels)
        >>> HateClassifier(start_from="moderator").fit(texts, labels).predict_proba(texts)
    """

    def __init__(
        self,
        model: Place | None = None,
        *,
        start_from: Place | None = None,
        encoder: Place | None = None,
        epochs: int | None = None,
        settings: Mapping[str, Any] | None = None,
        paper: bool = False,
        hateful: Any = None,
        validation_fraction: float = 0.1,
        random_state: int | np.random.RandomState | None = None,
        verbose: bool = False,
    ) -> None:
        self.model = model
        self.start_from = start_from
        self.encoder = encoder
        self.epochs = epochs
        self.settings = settings
        self.paper = paper
        self.hateful = hateful
        self.validation_fraction = validation_fraction
        self.random_state = random_state
        self.verbose = verbose

    @naming_arguments
    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Trains a new model.

        Args:
            X: Strings, in a list, an array, a Series or a table of one column.
            y: A label for each text: strings, whole numbers or booleans.
            groups: Each text's author or thread. The validation rows are then whole groups.
        """
        y = _labels_in(y)
        texts = _texts_in(X)
        check_consistent_length(texts, y, groups)
        classes, labels = np.unique(y, return_inverse=True)
        if not 2 <= len(classes) <= MAX_CLASSES:
            raise InvalidInputError(
                f"y has {len(classes):,} class(es). Give labels of 2 to {MAX_CLASSES} classes."
            )
        for name in ("model", "start_from", "encoder"):
            if getattr(self, name) is not None:
                require_place(name, getattr(self, name))
        recipe, start = recipe_and_start(self.model, self.start_from, self._changes(), self.paper)
        known = start.manifest.task if start and not recipe.data.new_classes else None
        if known and len(classes) > 2 and set(map(str, classes)) != set(known.classes):
            recipe, known = changed(recipe, {"data.new_classes": True}), None
        is_hateful = self._find_hateful(classes, known)
        # Of two classes, the hateful one comes second, as it does in a ready model.
        order = np.argsort(is_hateful) if len(classes) == 2 else np.arange(len(classes))
        names = tuple(map(str, classes[order]))
        task = Task(classes=names, hateful=tuple(map(str, classes[is_hateful])))
        corpus = _corpus(task, texts, np.argsort(order)[labels], groups, self.validation_fraction)
        # Liblinear makes no use of the validation rows, so they need no warning.
        used = corpus.split("train") if recipe.training.solver == "liblinear" else corpus
        for warning in inspect(used).warnings:
            logger.warning("%s", warning)
        if known and len(classes) == 2:
            # The user's labels must not be matched to the starting model's classes by their names.
            corpus = replace(corpus, task=HATEFUL_OR_NOT)
        with logging_to_stderr() if self.verbose else nullcontext():
            self._model = train_in_memory(corpus, recipe, start)
        self.classes_, self.hateful_classes_ = classes, classes[is_hateful]
        return self

    def predict_proba(self, X: ArrayLike) -> NDArray[np.float32]:
        """Returns each text's probability of each of `classes_`."""
        check_is_fitted(self)
        # Rounding depends on a text's position in its batch. Sorting the texts makes the scores
        # independent of the input order.
        texts, rows = np.unique(_texts_in(X), return_inverse=True)
        scores, task = self._model.probabilities(texts)[rows], self._model.task
        if len(self.classes_) == 2:
            # A starting model may have several hateful or harmless classes, which are summed.
            sides = np.isin(self.classes_, self.hateful_classes_)
            is_hateful = np.isin(task.classes, task.hateful)
            columns = [scores[:, is_hateful == side].sum(axis=1) for side in sides]
        else:
            columns = [scores[:, task.classes.index(str(label))] for label in self.classes_]
        return np.column_stack(columns)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Returns each text's likeliest label."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Returns the arguments and, if `deep`, each entry of `settings` as `settings__a__b`."""
        params = super().get_params(deep)
        if deep and isinstance(self.settings, Mapping):
            params |= {_SETTING + k.replace(".", "__"): v for k, v in self.settings.items()}
        return params

    def set_params(self, **params: Any) -> Self:
        """Sets arguments. `settings__a__b=1` sets the recipe's `a.b`, and keeps other settings."""
        super().set_params(**{k: v for k, v in params.items() if not k.startswith(_SETTING)})
        for name, value in params.items():
            if name.startswith(_SETTING):
                setting = name.removeprefix(_SETTING).replace("__", ".")
                self.settings = {**(self.settings or {}), setting: value}
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.one_d_array = True
        tags.input_tags.two_d_array = False
        return tags

    def _changes(self) -> dict[str, Any]:
        """Returns the recipe's overrides. NumPy values from a grid search become Python ones."""
        seed = self.random_state
        if not isinstance(seed, Integral | None):
            seed = check_random_state(seed).randint(2**31 - 1)
        changes = overrides(self.settings, encoder=self.encoder, epochs=self.epochs, seed=seed)
        return {name: plain_value(value) for name, value in changes.items()}

    def _find_hateful(self, classes: NDArray[Any], known: Task | None) -> NDArray[np.bool_]:
        """Says which classes are hateful. `known` is the starting model's task, if it is kept."""
        labels = classes.tolist()
        if self.hateful is not None:
            hateful = list(self.hateful) if is_list_like(self.hateful) else [self.hateful]
            if not set() < set(hateful) < set(labels):
                raise InvalidInputError(
                    f"`hateful` is {self.hateful!r}, and the labels are {labels}. Name one or "
                    "more of them, but not all."
                )
        elif known and set(map(str, labels)) == set(known.classes):
            hateful = [label for label in labels if str(label) in known.hateful]
        elif len(labels) == 2 and isinstance(labels[0], Real):
            hateful = labels[1:]
        else:
            names = [class_name(label) or "" for label in labels]
            inferred = infer_hateful(names, column="hate")
            hateful = [label for label, name in zip(labels, names, strict=True) if name in inferred]
        if not 0 < len(hateful) < len(labels):
            doubt = f"The labels {quoted(labels)} do not say which are hateful"
            # A wrong guess would teach a starting model the opposite of what it knows.
            if known:
                raise InvalidInputError(f"{doubt}. Name those, as in `hateful={labels[-1]!r}`.")
            hateful = labels[-1:]
            logger.warning(
                "%s, so a long text is scored by its part that is most like %r. Name them with "
                "`hateful`.",
                doubt,
                labels[-1],
            )
        return np.array([label in hateful for label in labels])


def _labels_in(y: ArrayLike) -> NDArray[Any]:
    labels = column_or_1d(y, warn=True)
    if pd.isna(labels).any():
        raise InvalidInputError(
            f"y has no label at position {pd.isna(labels).argmax()}. Leave out such rows."
        )
    assert_all_finite(labels, input_name="y")
    check_classification_targets(labels)
    return labels


def _texts_in(X: ArrayLike) -> NDArray[np.object_]:
    # An array of NumPy's own string type would pad every text to the length of the longest.
    texts = np.asarray(X, dtype=object)
    if texts.ndim == 2 and texts.shape[1] == 1:
        texts = texts[:, 0]
    if texts.ndim != 1 or not len(texts):
        raise InvalidInputError(
            f"X is a {type(X).__name__} of the shape {texts.shape}. Give one or more raw texts, "
            "such as [text] or frame['text'], and not a vectorizer's dense or sparse features."
        )
    for position, text in enumerate(texts):
        if error := text_error(text):
            raise InvalidInputError(f"X has no usable text at position {position}. {error}")
    decoded = [text.decode(errors="replace") if isinstance(text, bytes) else text for text in texts]
    return np.array(decoded, dtype=object)


def _corpus(
    task: Task,
    texts: NDArray[np.object_],
    labels: NDArray[np.int64],
    groups: ArrayLike | None,
    validation_fraction: float,
) -> Corpus:
    """Returns the rows in a train and a validation split. The caller keeps its own test rows."""
    if not (isinstance(validation_fraction, float) and 0 < validation_fraction <= 0.5):
        raise InvalidInputError(
            f"`validation_fraction` is {validation_fraction!r}. Give a share over 0, up to 0.5."
        )
    ids = np.array([f"X:{row}" for row in range(len(texts))], dtype=object)
    corpus = Corpus("X", task, ids, texts, labels, np.full(len(texts), "train", dtype=object))
    if groups is not None:
        values = column_or_1d(np.asarray(groups, dtype=object))
        names = read_ids((None if pd.isna(value) else value for value in values), "`groups`")
        corpus = replace(corpus, groups=np.array(names, dtype=object))
    splits = splits_of(corpus, {"validation": validation_fraction})
    if "validation" not in splits or set(labels[splits == "train"]) != set(labels):
        unit = "different texts" if groups is None else "groups"
        raise InvalidInputError(
            f"There are too few {unit} to hold some out for validation. Give at least two of "
            "each class."
        )
    return replace(corpus, splits=splits)
