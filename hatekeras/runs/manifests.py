"""The JSON files that describe a run and an export."""

import json
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from pathlib import Path, PureWindowsPath
from typing import Any, Literal, Self, TypeVar

import numpy as np
from pydantic import Field, FiniteFloat, ValidationError, field_validator, model_validator

from hatekeras.data.corpus import SPLITS, Corpus
from hatekeras.data.entries import dataset_names
from hatekeras.errors import HatekerasError, first_line
from hatekeras.evaluation.calibration.results import Calibration, rules_of
from hatekeras.evaluation.calibration.temperature import temper
from hatekeras.files.atomic import checksum
from hatekeras.files.tables.table import DataOptions
from hatekeras.policy.decisions import Rules
from hatekeras.recipes.schema import Protocol, Recipe
from hatekeras.records import Omitted, Record
from hatekeras.runs.costs import Cost
from hatekeras.runs.migrations import migrate
from hatekeras.runtime import EngineName
from hatekeras.tasks import Task

FORMAT_VERSION = 3

Stored = TypeVar("Stored")
LanguageShifts = dict[str, dict[str, FiniteFloat]]


class StandIn(Record):
    """A default encoder or dataset that was unavailable, and the fallback that was used."""

    kind: Literal["encoder", "dataset"]
    wanted: str
    used: str
    reason: str

    @property
    def caveat(self) -> str:
        return f"The {self.kind} '{self.used}' is a stand-in for '{self.wanted}'."


class Base(Record):
    """Pretrained weights: `hf://owner/name` at a commit, or a folder, and their file's SHA-256."""

    source: str
    revision: str | None = None
    sha256: str


class Member(Record):
    """A reference to another run: a member of an ensemble, or a student's teacher.

    Attributes:
        path: The run's folder, relative to the `runs/` folder of the ensemble or student.
        digest: The checksum of its run.json, which changes with any of its settings, weights,
            assets or predictions.
    """

    name: str
    path: str
    run_id: str
    digest: str


class Ensemble(Record):
    """How members are combined. `fitted` has the stacker's cross-validated hyperparameters."""

    rule: Literal["mean", "max", "product", "vote", "stack"]
    member_weights: tuple[float, ...] | None = None
    learner: Literal["logistic", "least-squares"] = "logistic"
    features: Literal["probabilities", "decisions", "both"] = "probabilities"
    fit_on: str | None = None
    tune_threshold: bool = False
    fitted: dict[str, float] = {}
    members: tuple[Member, ...] = ()


class Manifest(Record):
    """The metadata that runs and exports have in common.

    Attributes:
        run_id: Ties an export to its run, wherever either is moved.
        caveats: The warnings to show beside any of the model's metrics.
        protocol: How named datasets were split for training. Evaluation splits them the same way.
        threshold: If given, the lowest uncalibrated hate score that gives a hateful label.
        scripts: The writing systems it was trained on. Text in any other is marked `unreadable`.
        languages: The codes of the languages of its training texts, commonest first.
        detects_language: Whether it gives each text's `language`, and marks others `unreadable`.
        language_shifts: What is added to the log-odds of `hate` and of attributes, by a text's
            language. It comes before any calibration.
        is_demonstration: Whether it learnt from the bundled sample.
        created: When the run finished. It is empty in an export of format 1.
        engine: The engine that scores it unless another is asked for.
        calibration: An export's thresholds. For a run, these are the ones that it started with, and
            its calibration.json overrides them.
        exit_floors: If the model has early exits, the lowest threshold that they were fitted for,
            for `hate` and for each attribute. These are uncalibrated scores.
        checksums: The SHA-256 of each file that scores depend on, by its path in the folder.
    """

    format_version: int = FORMAT_VERSION
    run_id: str
    name: str
    task: Task
    caveats: tuple[str, ...] = ()
    protocol: Protocol = "standard"
    threshold: float | None = None
    scripts: tuple[str, ...] = ()
    languages: tuple[str, ...] = ()
    detects_language: bool = False
    language_shifts: LanguageShifts = Field({}, exclude_if=lambda shifts: not shifts)
    stand_ins: tuple[StandIn, ...] = ()
    is_demonstration: bool = False
    created: str = ""
    engine: EngineName = "tensorflow"
    calibration: Calibration | None = None
    exit_floors: Omitted[dict[str, float]] = None
    checksums: dict[str, str] = {}

    @field_validator("checksums")
    @classmethod
    def _stay_inside(cls, checksums: dict[str, str]) -> dict[str, str]:
        # `PureWindowsPath` splits at both kinds of slash, so this check covers every platform.
        if any(path.anchor or ".." in path.parts for path in map(PureWindowsPath, checksums)):
            raise ValueError("a checksum names a path outside its folder")
        return checksums

    @model_validator(mode="after")
    def _check_floors(self) -> Self:
        if self.exit_floors and not {"hate", *self.task.attributes} <= self.exit_floors.keys():
            raise ValueError("exit_floors lacks one of the model's scores")
        return self

    @property
    def rules(self) -> Rules:
        return rules_of(self.task, self.calibration)

    @property
    def flagged_from(self) -> float | None:
        """The lowest hate score that flags a text, or None if the predicted class decides."""
        if own := self.rules.thresholds.get(None):
            return min(own)
        return 0.5 if self.threshold is None and len(self.task.classes) == 2 else self.threshold

    def allows_exits(self, rules: Rules) -> bool:
        """Whether the model has early exits, and no threshold is under its floor."""
        if not (floors := self.exit_floors):
            return False
        if self.threshold is not None and self.threshold < floors["hate"]:
            return False
        return all(
            min(thresholds) >= self._calibrated(name, floors[name or "hate"])
            for name, thresholds in rules.thresholds.items()
        )

    def _calibrated(self, attribute: str | None, score: float) -> float:
        """Returns the highest score that temperature scaling can make of `score`."""
        own = self.calibration and self.calibration.of(attribute)
        if not own or own.temperature == 1:
            return score
        # The hate score may all be in one class, or be spread evenly over the hateful classes.
        counts = {1, 1 if attribute else len(self.task.hateful)}
        rows = (np.array([[1 - score] + [score / count] * count]) for count in counts)
        return max(float(temper(row, own.temperature)[0, 1:].sum()) for row in rows)

    @classmethod
    def read(cls, path: Path) -> Self:
        manifest = read_stored(path, lambda content: cls.model_validate(migrate(content)))
        if not manifest.task.hateful:
            raise HatekerasError(
                f"{path} names no hateful class, so the model has no hate score. Train it again, "
                "and name one with --hateful CLASS."
            )
        return manifest

    def checked(self, folder: Path, name: str) -> Path:
        """Returns the path of one of the model's files, after verifying its checksum."""
        # A truncated vocabulary still loads, and would silently change the scores.
        try:
            # A symlink to a device or a pipe would make the checksum read for ever.
            if (folder / name).exists() and not (folder / name).is_file():
                raise ValueError("it is not a file")
            if checksum(folder / name) != self.checksums.get(name):
                raise ValueError("its checksum is not the recorded one")
        except (OSError, ValueError) as error:
            raise damaged(folder / name, error) from error
        return folder / name

    def with_checksums(self, folder: Path) -> Self:
        files = sorted(path for path in folder.rglob("*") if path.is_file())
        checksums = {path.relative_to(folder).as_posix(): checksum(path) for path in files}
        return self.model_copy(update={"checksums": checksums})

    def write(self, path: Path) -> None:
        path.write_text(self.model_dump_json(indent=2) + "\n", encoding="utf-8")


# This name stands for the training data of an imported classifier, which is not recorded.
UNKNOWN_DATA = "unknown"


class TrainingData(Record):
    """The data that a run was trained on, and how it was read."""

    name: str
    citation: str = ""
    licence: str = ""
    sources: tuple[str, ...]
    options: DataOptions
    fingerprint: str
    rows: dict[str, int]
    is_coarse: bool = False
    is_weighted: bool = Field(False, exclude_if=lambda value: not value)

    @classmethod
    def of(cls, corpus: Corpus, sources: Sequence[str], options: DataOptions) -> Self:
        return cls(
            name=corpus.name,
            citation=corpus.citation,
            licence=corpus.licence,
            sources=tuple(sources),
            options=options,
            fingerprint=corpus.fingerprint(),
            rows={split: len(corpus.split(split)) for split in SPLITS if split in corpus.splits},
            is_coarse=corpus.is_coarse,
            is_weighted=corpus.weights is not None,
        )


class InfluentialFeature(Record):
    feature: str
    label: str = Field(alias="class")
    weight: float
    influence: float


class Findings(Record):
    """For a linear model, the regularisation C that was chosen and the top n-grams."""

    c: Omitted[float] = None
    influential: Omitted[list[InfluentialFeature]] = None


class RunManifest(Manifest):
    """The content of run.json (see docs/formats.md). It has either a recipe or an ensemble."""

    created: str = Field(default_factory=lambda: datetime.now(UTC).isoformat(timespec="seconds"))
    origin: Literal["trained", "ensembled", "distilled", "adapted", "imported"] = "trained"
    started_from: str | None = None
    base: Base | None = None
    recipe: Recipe | None = None
    ensemble: Ensemble | None = None
    teacher: Member | None = None
    inputs: dict[str, str] = {}
    data: TrainingData
    inherited_data: tuple[str, ...] = ()
    history: tuple[dict[str, float | int], ...] = ()
    best_epochs: tuple[int, ...] = ()
    fold_metrics: tuple[dict[str, float], ...] = Field((), exclude_if=lambda folds: not folds)
    findings: Findings = Findings()
    cost: Cost
    versions: dict[str, str]

    @property
    def learnt_data(self) -> tuple[str, ...]:
        """The named datasets that the run was trained on, directly or through another model."""
        named = set(dataset_names())
        own = (source for source in self.data.sources if source in named)
        unknown = [UNKNOWN_DATA] if self.origin == "imported" else []
        return tuple(dict.fromkeys([*own, *self.inherited_data, *unknown]))

    @property
    def adapter_base(self) -> Base | None:
        """The base weights, if the run is a LoRA adapter and so does not contain them."""
        return self.base if self.recipe and self.recipe.training.lora_rank else None

    @property
    def onnx_obstacle(self) -> str | None:
        """Says what the model has that the ONNX engine cannot run."""
        return self.recipe.onnx_obstacle if self.recipe else "is an ensemble"

    def for_export(self, calibration: Calibration | None) -> Manifest:
        """Returns an export's manifest. Its engine is the one its thresholds were fitted on.

        It has no early exits if one of those thresholds is too low for them.
        """
        shared = {name: getattr(self, name) for name in Manifest.model_fields}
        engine = (calibration and calibration.engine) or self.engine
        changes: dict[str, Any] = {"calibration": calibration, "engine": engine, "checksums": {}}
        manifest = Manifest(**shared | changes | {"format_version": FORMAT_VERSION})
        if manifest.allows_exits(manifest.rules):
            return manifest
        return manifest.model_copy(update={"exit_floors": None})


def read_stored(path: Path, parse: Callable[[Any], Stored]) -> Stored:
    """Reads a JSON file that has a `format_version`."""
    try:
        content = json.loads(path.read_bytes())
        if content["format_version"] > FORMAT_VERSION:
            raise HatekerasError(
                f"{path} has format version {content['format_version']}, and this release "
                f"reads up to {FORMAT_VERSION}. Upgrade hatekeras."
            )
        return parse(content)
    except (AttributeError, OSError, ValueError, KeyError, TypeError) as error:
        raise damaged(path, error) from error


def damaged(path: Path, error: Exception) -> HatekerasError:
    """Returns the error for a stored file that cannot be read."""
    cause = error.strerror if isinstance(error, OSError) and error.strerror else first_line(error)
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        cause = f"{'.'.join(map(str, first['loc']))} {first['msg']}".strip()
    return HatekerasError(
        f"{path} is missing or damaged ({cause}). Restore it from a copy, or make it again: "
        "a run with 'hatekeras train', an export with 'hatekeras export RUN'."
    )
