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
    """The slice `[start:end]` of the input, in code points, with its own hate score."""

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
    """The words that raise the hate score, strongest first. Only a long text has a `passage`.

    `attributes` has the same for each attribute that scores 0.5 or more, or that held the text.
    """

    words: tuple[Word, ...]
    passage: Passage | None = None
    attributes: dict[str, "Explanation"] | None = None

    def as_json(self) -> dict[str, Any]:
        found = asdict(replace(self, attributes=None))
        del found["attributes"]
        others = {name: each.as_json() for name, each in (self.attributes or {}).items()}
        return found | ({"attributes": others} if others else {})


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
        decided_by: Its cause: `hate`, an attribute, `unreadable`, `truncated`, or an entry of the
            policy as `word:ENTRY` or `allowed:ENTRY`. Most allowed texts have none.
        policy: The name of the policy that decided, which is `default` for the model's own rules.
        section: The section that the text was said to be from, under a policy.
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
        """Returns an attribute's probability, or for None the hate score."""
        return (self.attributes or {})[attribute] if attribute else self.hate_score or 0.0

    def log_odds(self, hateful: Container[str], attribute: str | None = None) -> float:
        if attribute:
            share = self.score(attribute)
            return math.log((share + LEAST_PROBABILITY) / (1 - share + LEAST_PROBABILITY))
        # Sum each side separately: `1 - hate_score` has no float32 precision left near 1.
        sides = [LEAST_PROBABILITY, LEAST_PROBABILITY]
        for name, probability in (self.scores or {}).items():
            sides[name in hateful] += probability
        return math.log(sides[1] / sides[0])

    def decision_fields(self) -> dict[str, str]:
        """Returns what was decided, by what and under which policy, as far as the result says."""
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


_DECISION_FIELDS = ("decision", "decided_by", "policy")
_NEVER_OMITTED = ("label", "hate_score", "scores", "unreadable")
# In a table, each entry of these fields has a column of its own, under this prefix.
_PREFIXES = {"scores": "score_", "attributes": "attribute_"}


def fields_of(
    manifest: Manifest, *, decides: bool, has_policy: bool, explains: bool
) -> dict[str, Any]:
    """Returns the type of each field that a model's results have. Every output format uses it."""
    is_present = {
        "language": manifest.detects_language,
        "attributes": bool(manifest.task.attributes),
        **dict.fromkeys(_DECISION_FIELDS, decides),
        "section": has_policy,
        "explanation": explains,
    }
    return {each.name: each.type for each in fields(Result) if is_present.get(each.name, True)}


def columns_of(task: Task, types: Mapping[str, Any]) -> dict[str, Any]:
    """Returns the type of each column of a table of results, given those of `fields_of`."""
    entries = {"scores": task.classes, "attributes": task.attributes}
    columns: dict[str, Any] = {}
    for name, kind in types.items():
        if name in entries:
            columns |= {_PREFIXES[name] + entry: float | None for entry in entries[name]}
        else:
            columns[name] = kind
    return columns


def result_from_row(row: Mapping[str, Any], task: Task) -> Result:
    """Reads the SavedModel's outputs for one text, in which an empty string means none."""
    values = {name: row[name] for name in Result.__match_args__ if row.get(name, "") != ""}
    values["scores"] = dict(zip(task.classes, row["probabilities"], strict=True))
    if task.attributes:
        values["attributes"] = dict(zip(task.attributes, row["attributes"], strict=True))
    return Result(**values)


def result_from_ruling(ruling: Ruling, manifest: Manifest, *, has_policy: bool) -> Result:
    """A model that is not calibrated gives a decision only under a policy."""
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


def rename_clashing_columns(cells: dict[str, Any], ours: Container[str]) -> dict[str, Any]:
    """Renames each input column whose name is in `ours` to `input_<name>`."""
    renamed = {}
    for name, value in cells.items():
        if name in ours:
            while name in cells:
                name = f"input_{name}"
        renamed[name] = value
    return renamed
