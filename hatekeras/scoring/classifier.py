"""`Classifier`, which scores texts on either engine and applies the thresholds and the policy."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from hatekeras.argument_names import naming_arguments
from hatekeras.errors import HatekerasError
from hatekeras.evaluation.calibration.temperature import temper
from hatekeras.limits import MAX_TEXT_BYTES, batches, to_bytes
from hatekeras.policy.judge import Comment, Judge, Row, Ruling, section_name
from hatekeras.runs.manifests import Manifest
from hatekeras.scoring.engines import Engine, Outputs, concatenate_outputs, needs_whole_network
from hatekeras.scoring.explanation import explain_text
from hatekeras.scoring.result import (
    Result,
    columns_of,
    fields_of,
    result_from_row,
    result_from_ruling,
)

if TYPE_CHECKING:
    import pandas as pd

# `predict_frame` uses pandas dtypes that allow a missing value, since a failed row has no scores.
_DTYPES = {float | None: "float64", bool | None: "boolean", str | None: "string"}


class Classifier:
    """A trained model. Get one from `hatekeras.load`. It can be pickled.

    Attributes:
        classes: The class names, in the order of the SavedModel's `probabilities`.
        attributes: The names of the further scores, such as `toxicity`, in the order of the
            SavedModel's `attributes`.
    """

    def __init__(self, manifest: Manifest, engine: Engine, judge: Judge | None = None) -> None:
        self.manifest = manifest
        self._engine = engine
        self.classes = manifest.task.classes
        self.attributes = manifest.task.attributes
        self.judge = judge or Judge(manifest.rules)
        self._whole_network = needs_whole_network(manifest, self.judge)

    @property
    def uses_exits(self) -> bool:
        """Whether plainly harmless texts leave the network early."""
        return bool(self.manifest.exit_floors) and not self._whole_network

    def without_exits(self) -> "Classifier":
        """Returns a classifier that shares this one's engine, and always runs every block."""
        other = copy(self)
        other._whole_network = bool(self.manifest.exit_floors)
        return other

    @property
    def decides(self) -> bool:
        """Whether results have a `decision`, which needs a calibrated model or a policy."""
        return bool(self.judge.policy or self.manifest.calibration)

    @naming_arguments
    def predict(
        self,
        texts: Iterable[str | bytes],
        *,
        section: str | Iterable[str | None] | None = None,
        explain: bool = False,
    ) -> list[Result]:
        """Scores texts. A calibrated model or a policy also allows, reviews or blocks each one.

        Args:
            texts: Strings or bytes, in a list, an array, a Series or a tensor.
            section: The policy's section for all of them, or one for each text.
            explain: Whether to add the words behind each score. It costs an extra scoring per word.

        Returns:
            A result for each text, in order. A non-string, or a text over 100 kB, gets an `error`.
        """
        texts = _listed(texts, "predict")
        errors = [text_error(text) for text in texts]
        sections = _sections(section, len(texts))
        comments = [
            Comment(text, name)
            for text, name, error in zip(texts, sections, errors, strict=True)
            if not error
        ]
        rulings = iter(self.rulings(comments))
        has_policy = self.judge.policy is not None
        results = [
            Result(error=error)
            if error
            else result_from_ruling(next(rulings), self.manifest, has_policy=has_policy)
            for error in errors
        ]
        if not explain:
            return results
        pairs = zip(texts, results, strict=True)
        return [result if result.error else self._explained(text, result) for text, result in pairs]

    def predict_frame(
        self, texts: Iterable[str | bytes], *, section: str | Iterable[str | None] | None = None
    ) -> "pd.DataFrame":
        """Scores texts as `predict` does, and returns a row for each.

        Args:
            texts: As in `predict`. The rows keep the index of a Series.
            section: As in `predict`.

        Returns:
            The columns that `hatekeras predict` adds to a CSV file: `label`, `hate_score`,
            `score_<class>` and so on. A text that cannot be scored has only its `error`.

        Examples:
            >>> frame.join(classifier.predict_frame(frame["comment"]).add_prefix("predicted_"))
        """
        import pandas as pd

        has_policy = self.judge.policy is not None
        types = fields_of(
            self.manifest, decides=self.decides, has_policy=has_policy, explains=False
        )
        columns = columns_of(self.manifest.task, types)
        results = self.predict(_listed(texts, "predict_frame"), section=section)
        rows = [result.as_cells(columns) for result in results]
        index = texts.index if isinstance(texts, pd.Series) else None
        frame = pd.DataFrame(rows, index=index, columns=list(columns))
        return frame.astype({name: _DTYPES[kind] for name, kind in columns.items()})

    def rulings(self, comments: Sequence[Comment], outputs: Outputs | None = None) -> list[Ruling]:
        """Scores comments and applies the rules. Pass `outputs` if they are scored already."""
        rows = _rows_of(outputs) if outputs else self.rows(each.text for each in comments)
        return self.judge.rule(comments, list(rows), self.rows)

    def outputs(self, texts: Iterable[str | bytes], *, calibrated: bool = True) -> Outputs:
        """Returns the SavedModel's outputs as arrays, for one or more texts.

        If `calibrated` is false, temperature scaling is undone in each probability.
        """
        outputs = concatenate_outputs(list(self._batches(texts)))
        calibration, task = self.manifest.calibration, self.manifest.task
        if calibrated or not calibration:
            return outputs
        for rule in calibration.every:
            if rule.attribute:
                column = self.column(outputs, rule.attribute)
                column[:] = temper(np.stack([1 - column, column], 1), 1 / rule.temperature)[:, 1]
            else:
                raw = temper(outputs["probabilities"], 1 / rule.temperature).astype(np.float32)
                outputs |= {"probabilities": raw, "hate_score": raw[:, task.hateful_indices].sum(1)}
        return outputs

    def column(self, outputs: Outputs, attribute: str | None) -> NDArray[np.float32]:
        """Returns one attribute's scores from `outputs`, or the hate scores for None."""
        if attribute is None:
            return outputs["hate_score"]
        return outputs["attributes"][:, self.attributes.index(attribute)]

    def flags(self, outputs: Outputs, attribute: str | None = None) -> NDArray[np.bool_]:
        """Returns a mask of the texts whose hate score, or `attribute` score, is flagged.

        A score is flagged if it is high enough for the text to be reviewed or blocked. An attribute
        with no threshold is flagged from 0.5.
        """
        scores = self.column(outputs, attribute)
        return self.judge.rules.flags(attribute, scores, outputs["label"])

    def rows(self, texts: Iterable[str | bytes]) -> Iterator[Row]:
        """Yields the SavedModel's outputs for each text, as plain Python values."""
        for outputs in self._batches(texts):
            yield from _rows_of(outputs)

    def _batches(self, texts: Iterable[str | bytes]) -> Iterator[Outputs]:
        for batch in batches(map(to_bytes, texts), len):
            yield self._engine.score(batch, whole_network=self._whole_network)

    def _explained(self, text: str | bytes, result: Result) -> Result:
        text = text.decode(errors="replace") if isinstance(text, bytes) else text
        # A word's weight is a difference of two scores, which an exit's estimate would distort.
        task, rows = self.manifest.task, self.without_exits().rows

        def score(variants: Sequence[str]) -> list[Result]:
            return [result_from_row(row, task) for row in rows(variants)]

        return replace(result, explanation=explain_text(text, result, score, task.hateful))


def _listed(texts: Iterable[str | bytes], method: str) -> list[str | bytes]:
    """Returns the texts as a list. `method` is the name that the caller used, for the error."""
    if hasattr(texts, "numpy"):
        texts = texts.numpy()
    # A string, a dict or a DataFrame is iterable too, but gives letters, keys or column names.
    if isinstance(texts, str | bytes | Mapping) or hasattr(texts, "columns"):
        raise TypeError(
            f"{method} takes a list of texts, got {type(texts).__name__}. "
            f"Call {method}([text]) or {method}(table['text'])."
        )
    return list(texts)


def _rows_of(outputs: Outputs) -> Iterator[Row]:
    columns = (values.tolist() for values in outputs.values())
    return (dict(zip(outputs, row, strict=True)) for row in zip(*columns, strict=True))


def _sections(given: str | Iterable[str | None] | None, count: int) -> list[str | None]:
    """Expands `predict`'s `section` argument to one name for each of `count` texts."""
    if given is None or isinstance(given, str) or not isinstance(given, Iterable):
        return [section_name(given)] * count
    sections = [section_name(each) for each in given]
    if len(sections) != count:
        raise HatekerasError(
            f"There are {count:,} texts and {len(sections):,} sections. Give one section, or one "
            "for each text."
        )
    return sections


def text_error(text: object) -> str | None:
    """Returns the reason why a text cannot be scored, or None if it can be."""
    if not isinstance(text, str | bytes):
        return f"Expected a string, got {type(text).__name__}."
    size = len(to_bytes(text))
    if size > MAX_TEXT_BYTES:
        return f"The text has {size:,} bytes, over the limit of {MAX_TEXT_BYTES:,}. Split it up."
    return None
