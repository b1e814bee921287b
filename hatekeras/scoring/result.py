"""The result of scoring one text."""

import math
from collections.abc import Container, Iterable, Mapping
from dataclasses import asdict, dataclass, fields, replace
from typing import Any

from hatekeras.evaluation.calibration.temperature import LEAST_PROBABILITY
from hatekeras.policy.judge import Ruling
from hatekeras.runs.manifests import Manifest
from hatekeras.tasks import Task


@dataclass(frozen=True)
class Passage:
    """The highest-scoring part of a long text, which is `text[start:end]` of the input."""

    start: int
    end: int
    text: str
    hate_score: float


@dataclass(frozen=True)
class Word:
    """A word of the input. `weight` is how far the log-odds of hate fall when it is removed."""

    start: int
    end: int
    text: str
    weight: float


@dataclass(frozen=True)
class Explanation:
    """The reasons for a text's hate score.

    Attributes:
        words: The words that raise the score, strongest first.
        passage: The part of a long text in which the words were sought. A short text has None.
        attributes: An explanation for each attribute that scores 0.5 or more, or that is the
            result's `decided_by`.
    """

    words: tuple[Word, ...]
    passage: Passage | None = None
    attributes: dict[str, "Explanation"] | None = None

    def as_json(self) -> dict[str, Any]:
        values = asdict(replace(self, attributes=None))
        del values["attributes"]
        if self.attributes:
            values["attributes"] = {name: each.as_json() for name, each in self.attributes.items()}
        return values


@dataclass(frozen=True)
class Result:
    """One text's scores. A text that cannot be scored has `error`, and None for the rest.

    Attributes:
        label: The likeliest class.
        hate_score: The probability of the hateful classes together.
        scores: Each class's probability, by name.
        unreadable: Whether the text is in a script or language that the model has not learnt.
        decision: `allow`, `review` or `block`, from a calibrated model or under a policy.
        attributes: Each attribute's probability, by name, from a model that has some.
        decided_by: The rule that decided: `hate`, an attribute, `unreadable`, `truncated`, or an
            entry of the policy as `word:ENTRY` or `allowed:ENTRY`. Most allowed texts have None.
        policy: The name of the policy that decided, which is `default` for the model's own rules.
        section: The section of the site that the caller named for the text, under a policy.
        language: The ISO 639 code of most of the text, or `und`, from a model that detects it.
        explanation: The words behind the score, if they were asked for.
        error: Why the text was not scored.
    """

    label: str | None = None
    hate_score: float | None = None
    scores: dict[str, float] | None = None
    unreadable: bool | None = None
    language: str | None = None
    attributes: dict[str, float] | None = None
    decision: str | None = None
    decided_by: str | None = None
    policy: str | None = None
    section: str | None = None
    explanation: Explanation | None = None
    error: str | None = None

    def score(self, attribute: str | None = None) -> float:
        """Returns an attribute's probability, or the hate score if no attribute is named."""
        if attribute:
            return (self.attributes or {})[attribute]
        return self.hate_score or 0.0

    def log_odds(self, hateful: Container[str], attribute: str | None = None) -> float:
        """Returns the log-odds of `attribute` or, if none is named, of the `hateful` classes."""
        if attribute:
            score = self.score(attribute)
            return math.log((score + LEAST_PROBABILITY) / (1 - score + LEAST_PROBABILITY))
        # The other classes are summed, because `1 - hate_score` is imprecise for a score near 1.
        hate = rest = LEAST_PROBABILITY
        for name, probability in (self.scores or {}).items():
            if name in hateful:
                hate += probability
            else:
                rest += probability
        return math.log(hate / rest)

    def decision_fields(self) -> dict[str, str]:
        """Returns those of `decision`, `decided_by` and `policy` that are set."""
        return {name: value for name in _DECISION_FIELDS if (value := getattr(self, name))}

    def as_json(self) -> dict[str, Any]:
        values = vars(self) | {"explanation": self.explanation and self.explanation.as_json()}
        return {name: v for name, v in values.items() if v is not None or name in _NEVER_OMITTED}

    def as_cells(self, columns: Iterable[str]) -> dict[str, Any]:
        """Returns the result as a table's row. `columns_of` gives the columns."""
        values = self.as_json()
        for field, prefix in _PREFIXES.items():
            values |= {prefix + name: value for name, value in (values.get(field) or {}).items()}
        return {name: values.get(name) for name in columns}


_FIELD_NAMES = tuple(field.name for field in fields(Result))
_DECISION_FIELDS = ("decision", "decided_by", "policy")
_NEVER_OMITTED = ("label", "hate_score", "scores", "unreadable")
# These fields are dicts. A table gives each of their keys a column, such as `score_hate`.
_PREFIXES = {"scores": "score_", "attributes": "attribute_"}


def fields_of(
    manifest: Manifest, *, decides: bool, has_policy: bool, explains: bool
) -> dict[str, Any]:
    """Returns the name and type of each `Result` field that this model fills in.

    Every output format gets its columns from here, so that all formats have the same ones.
    """
    is_present = {
        "language": manifest.detects_language,
        "attributes": bool(manifest.task.attributes),
        **dict.fromkeys(_DECISION_FIELDS, decides),
        "section": has_policy,
        "explanation": explains,
    }
    return {each.name: each.type for each in fields(Result) if is_present.get(each.name, True)}


def columns_of(task: Task, types: Mapping[str, Any]) -> dict[str, Any]:
    """Flattens the `types` from `fields_of` into columns, one for each class and attribute."""
    entries = {"scores": task.classes, "attributes": task.attributes}
    columns: dict[str, Any] = {}
    for name, kind in types.items():
        if name in entries:
            columns |= {_PREFIXES[name] + entry: float | None for entry in entries[name]}
        else:
            columns[name] = kind
    return columns


def result_from_row(row: Mapping[str, Any], task: Task) -> Result:
    """Makes a result from an engine's outputs for one text. An empty string becomes None."""
    values = {name: row[name] for name in _FIELD_NAMES if row.get(name, "") != ""}
    values["scores"] = dict(zip(task.classes, row["probabilities"], strict=True))
    if task.attributes:
        values["attributes"] = dict(zip(task.attributes, row["attributes"], strict=True))
    return Result(**values)


def result_from_ruling(ruling: Ruling, manifest: Manifest, *, has_policy: bool) -> Result:
    """Makes a result that includes the decision, if the model is calibrated or has a policy."""
    result = result_from_row(ruling.row, manifest.task)
    if not (has_policy or manifest.calibration):
        return result
    return replace(
        result,
        decision=ruling.decision,
        decided_by=ruling.decided_by,
        policy=ruling.policy,
        section=ruling.comment.section if has_policy else None,
    )


def rename_clashing_columns(cells: dict[str, Any], reserved: Container[str]) -> dict[str, Any]:
    """Renames each input column in `reserved` to `input_<name>`, so that no score overwrites it."""
    renamed = {}
    for name, value in cells.items():
        if name in reserved:
            while name in cells:
                name = f"input_{name}"
        renamed[name] = value
    return renamed
