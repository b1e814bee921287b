"""`Plan`, which contains the inputs of one training run: its recipe, data and initial weights."""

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

# With no data named, training tries these in order. The last is the small bundled sample.
DEFAULT_DATASETS = ("davidson", "sample")
NO_OPTIONS = DataOptions()


@dataclass(frozen=True)
class Plan:
    """The inputs of one training run. planning.py and adapting.py make plans.

    Attributes:
        recipe: The settings. Its `encoder.source` is the encoder that was actually found.
        encoder: The pretrained encoder, or None if all weights come from `start`.
        stand_ins: The fallbacks that replaced a default dataset or encoder that was unavailable.
        options: How the data's files were read.
        name_vectors: Pretrained embeddings for the names that a text mentions (`features.names`).
        sources: The datasets and files that `--data` named.
        distillation: A teacher's probabilities, which are learnt in place of the corpus's labels.
        base: The pretrained weights that a LoRA run refers to, and does not store a copy of.
        start: The trained model that `--from` named, which is fine-tuned.
        original_corpus: The corpus as it was loaded, if `corpus` is a copy whose labels were
            mapped to the classes of a teacher or of `start`.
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
    original_corpus: Corpus | None = None

    @cached_property
    def fingerprint(self) -> str:
        return (self.original_corpus or self.corpus).fingerprint()

    @property
    def parent(self) -> Run | None:
        """The model that is distilled (the teacher) or fine-tuned (`start`), if there is one."""
        if self.distillation and self.distillation.teacher:
            return self.distillation.teacher
        return self.start

    @cached_property
    def usable_rows(self) -> Corpus:
        """The corpus without the training rows whose text or group is also in a held-out split."""
        return without_held_out_copies(self.corpus)

    @cached_property
    def training_rows(self) -> Corpus:
        if self.distillation:
            return self.distillation.rows
        rows, limit = self.usable_rows.split("train"), self.recipe.training.limit
        return stratified_subset(rows, limit) if limit else rows

    @cached_property
    def learnt_rows(self) -> Corpus:
        """The training rows with the labels that the network is trained on.

        With `data.finer_classes`, the network learns subclasses of the hateful class, whose
        probabilities are summed when the model scores a text.
        """
        rows = self.training_rows
        return with_finer_classes(rows) if self.recipe.data.finer_classes else rows

    @property
    def folder(self) -> Path:
        return self.workdir / "runs" / self.name

    @property
    def vocabulary_rows(self) -> Corpus:
        """The rows to build vocabularies from, which exclude distillation's augmented copies.

        The copies would inflate the word counts.
        """
        rows = self.learnt_rows
        return rows.take(np.arange(self.distillation.originals)) if self.distillation else rows

    @cached_property
    def inputs(self) -> dict[str, str]:
        """A hash of each input besides the dataset, so that `--resume` can detect a change."""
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
        """Whether the model learns from the bundled sample, which is too small for real use."""
        inherited = self.start is not None and self.start.manifest.is_demonstration
        return inherited or DEFAULT_DATASETS[-1] in self.sources

    @property
    def caveats(self) -> tuple[str, ...]:
        """Warnings about the model's data and pretrained weights, to show beside its metrics."""
        pretraining = [
            note for part in (self.encoder, self.name_vectors) if part for note in part.caveats
        ]
        stand_ins = (stand_in.caveat for stand_in in self.stand_ins)
        inherited = self.parent.manifest.caveats if self.parent else ()
        of_data = (*self.corpus.caveats, *self.learnt_rows.caveats)
        return tuple(dict.fromkeys([*stand_ins, *pretraining, *of_data, *inherited]))


def identity_of(recipe: Recipe, task: Task, fingerprint: str, inputs: dict[str, str]) -> Identity:
    """Returns the settings and hashes that must match a checkpoint's for `--resume` to use it."""
    settings = recipe.model_dump(mode="json", exclude={"name", "description", "citation"})
    return settings | {"task": task.model_dump(mode="json"), "dataset": fingerprint} | inputs
