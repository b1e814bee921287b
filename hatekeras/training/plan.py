"""Everything that one training needs, and what must stay the same for it to be resumed."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from hatekeras.data.catalog import with_finer_classes
from hatekeras.data.corpus import Corpus
from hatekeras.data.duplicates import digest
from hatekeras.data.readiness import without_held_out_copies
from hatekeras.data.splits import stratified_subset
from hatekeras.files.tables.table import DataOptions
from hatekeras.recipes.schema import Recipe
from hatekeras.runs.manifests import Base, StandIn
from hatekeras.runs.run import Run
from hatekeras.runs.unfinished import Identity
from hatekeras.tasks import Task
from hatekeras.training.distillation import Distillation

if TYPE_CHECKING:
    from hatekeras.encoders.base import PretrainedEncoder
    from hatekeras.encoders.embeddings.vectors import PretrainedVectors

DEFAULT_DATASETS = ("davidson", "sample")
NO_OPTIONS = DataOptions()


@dataclass(frozen=True)
class Plan:
    """Everything that training needs.

    Attributes:
        recipe: It names the encoder in use after any fallback.
        encoder: None if all weights come from `start`.
        base: What the run will be stored as an adapter on, if anything.
        start: The trained model that training starts from.
        loaded: The corpus before it was given a trained model's classes.
    """

    name: str
    workdir: Path
    recipe: Recipe
    corpus: Corpus
    encoder: "PretrainedEncoder | None"
    stand_ins: tuple[StandIn, ...] = ()
    options: DataOptions = NO_OPTIONS
    name_vectors: "PretrainedVectors | None" = None
    sources: tuple[str, ...] = ()
    distillation: Distillation | None = None
    base: Base | None = None
    start: Run | None = None
    loaded: Corpus | None = None

    @cached_property
    def fingerprint(self) -> str:
        return (self.loaded or self.corpus).fingerprint()

    @property
    def parent(self) -> Run | None:
        """The model that this one learns from besides its data, and whose caveats it inherits."""
        return (self.distillation.teacher if self.distillation else None) or self.start

    @cached_property
    def usable_rows(self) -> Corpus:
        return without_held_out_copies(self.corpus)

    @cached_property
    def training_rows(self) -> Corpus:
        if self.distillation:
            return self.distillation.rows
        rows, limit = self.usable_rows.split("train"), self.recipe.training.limit
        return stratified_subset(rows, limit) if limit else rows

    @cached_property
    def learnt_rows(self) -> Corpus:
        """The training rows, labelled with the classes that the network learns."""
        rows = self.training_rows
        return with_finer_classes(rows) if self.recipe.data.finer_classes else rows

    @property
    def folder(self) -> Path:
        return self.workdir / "runs" / self.name

    @property
    def vocabulary_rows(self) -> Corpus:
        """The rows for vocabularies. Distillation variants are left out, as they skew counts."""
        rows = self.learnt_rows
        return rows.take(np.arange(self.distillation.originals)) if self.distillation else rows

    @cached_property
    def inputs(self) -> dict[str, str]:
        """A digest of each training input other than the dataset."""
        inputs = {"encoder's files": self.encoder.digest} if self.encoder else {}
        if self.start:
            inputs["starting model"] = self.start.manifest.run_id
        if self.corpus.task.attributes:
            inputs["attributes' labels"] = digest(self.corpus.attribute_labels.tobytes().hex())
        if self.corpus.groups is not None:
            inputs["groups"] = digest(json.dumps(self.corpus.groups.tolist()))
        if self.name_vectors:
            inputs["vectors of names"] = self.name_vectors.digest
        if self.recipe.data.finer_classes:
            inputs["finer classes"] = self.learnt_rows.fingerprint()
        if self.distillation:
            teacher, targets = self.distillation.teacher, np.hstack(self.distillation.targets)
            inputs["teacher"] = teacher.manifest.run_id if teacher else digest(targets.data.hex())
            inputs["texts or variants"] = digest(json.dumps(self.distillation.rows.texts.tolist()))
        return inputs

    @property
    def identity(self) -> Identity:
        return identity_of(self.recipe, self.corpus.task, self.fingerprint, self.inputs)

    @property
    def is_demonstration(self) -> bool:
        inherited = self.start is not None and self.start.manifest.is_demonstration
        return inherited or DEFAULT_DATASETS[-1] in self.sources

    @property
    def caveats(self) -> tuple[str, ...]:
        pretraining = [
            note for part in (self.encoder, self.name_vectors) if part for note in part.caveats
        ]
        stand_ins = (stand_in.caveat for stand_in in self.stand_ins)
        inherited = self.parent.manifest.caveats if self.parent else ()
        of_data = (*self.corpus.caveats, *self.learnt_rows.caveats)
        return tuple(dict.fromkeys([*stand_ins, *pretraining, *of_data, *inherited]))


def identity_of(recipe: Recipe, task: Task, fingerprint: str, inputs: dict[str, str]) -> Identity:
    """Returns what must be the same for training to be resumed."""
    settings = recipe.model_dump(mode="json", exclude={"name", "description", "citation"})
    return settings | {"task": task.model_dump(mode="json"), "dataset": fingerprint} | inputs
