"""Makes the `Plan` for a new model: loads its data, finds its encoder and checks its settings."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Literal, TypeVar

from hatekeras.data.alignment import keeping_classes
from hatekeras.data.corpus import Corpus
from hatekeras.data.inspection import inspect
from hatekeras.data.loading import load_data
from hatekeras.data.readiness import ready_for_training, require_positives
from hatekeras.errors import HatekerasError, UnavailableError, quoted, suggest
from hatekeras.files.atomic import require_room
from hatekeras.files.tables.table import DataOptions
from hatekeras.recipes.schema import FeatureSettings, Recipe
from hatekeras.runs.manifests import StandIn
from hatekeras.runs.run import check_name, default_name
from hatekeras.runtime import start_keras
from hatekeras.tasks import Task
from hatekeras.training.plan import DEFAULT_DATASETS, NO_OPTIONS, Plan

logger = logging.getLogger(__name__)

# Besides the encoder, a run needs about this much disk space for its head, graph and vocabularies.
_SPARE_BYTES = 30_000_000
_MOST_NAME_PIECES = 2_000_000

Found = TypeVar("Found")


def make_plan(
    recipe: Recipe,
    data: Sequence[str],
    name: str | None,
    workdir: Path,
    options: DataOptions = NO_OPTIONS,
    task: Task | None = None,
) -> Plan:
    """Loads the dataset, finds the encoder, and checks that the run can be stored.

    Args:
        task: In distillation, the teacher's classes and attributes, which replace the data's.
    """
    check_name(recipe.name if name is None else name)
    stand_ins: list[StandIn] = []

    def load(*sources: str) -> Corpus:
        loaded = load_data(sources, options, recipe.data.protocol, task)
        return ready_for_training(loaded, needs_classes=task is None)

    data = data or recipe.data.default_sources
    if data:
        loaded = load(*data)
    else:
        _, loaded = _first_available("dataset", DEFAULT_DATASETS, load, stand_ins)
    corpus = keeping_classes(loaded, task) if task else with_attributes(loaded, recipe)
    name = name or default_name(recipe.name, corpus.name)
    plan = plan_for_corpus(corpus, recipe, name, workdir, tuple(data) or (corpus.name,))
    stand_ins += plan.stand_ins
    plan = replace(
        plan, stand_ins=tuple(stand_ins), options=options, original_corpus=loaded if task else None
    )
    return validated_plan(plan)


def plan_for_corpus(
    corpus: Corpus,
    recipe: Recipe,
    name: str,
    workdir: Path,
    sources: tuple[str, ...],
    *,
    is_stored: bool = True,
) -> Plan:
    """Finds the encoder for a loaded corpus. If `is_stored`, it checks the free disk space too."""
    stand_ins: list[StandIn] = []
    # Keras takes seconds to import, so it is imported only after the data has loaded. A mistake in
    # the data is then reported at once.
    start_keras()
    from hatekeras.encoders.sources import find_encoder, find_vectors
    from hatekeras.models.bases import base_of

    source, encoder = _first_available(
        "encoder",
        recipe.encoder.sources,
        lambda source: find_encoder(source, recipe.encoder, workdir),
        stand_ins,
    )

    if getattr(encoder, "is_classifier", False):
        logger.warning(
            "%s is a classifier, and as an encoder its head is dropped. To keep that, use "
            "'hatekeras train --from %s'.",
            source,
            source,
        )
    if is_stored:
        require_room_for(recipe, encoder.weight_bytes, workdir)
    settings = recipe.encoder.model_copy(update={"source": source, "type": encoder.type})
    names = recipe.features.names
    return Plan(
        name=name,
        workdir=workdir,
        recipe=recipe.model_copy(update={"encoder": settings}),
        corpus=corpus,
        encoder=encoder,
        stand_ins=tuple(stand_ins),
        sources=sources,
        name_vectors=find_vectors(names, _MOST_NAME_PIECES, workdir) if names else None,
        base=base_of(encoder, source) if recipe.training.lora_rank else None,
    )


def with_attributes(corpus: Corpus, recipe: Recipe, known: Sequence[str] = ()) -> Corpus:
    """Gives the task an output for each attribute, such as toxicity, that the data has labels for.

    Args:
        known: The attributes of a starting model, which are kept even if the data lacks them.
    """
    unwanted = recipe.data.without_attributes
    for name in set(unwanted) - {*corpus.attributes, *known}:
        hint = suggest(name, [*corpus.attributes, *known], "'hatekeras data inspect' lists them.")
        raise HatekerasError(f"data.without_attributes names no attribute in {name!r}. {hint}")
    new = [name for name in corpus.attributes if name not in (*unwanted, *known)]
    if new and recipe.training.solver == "liblinear":
        logger.warning("Liblinear learns the classes alone, and not %s.", quoted(new))
        return corpus
    require_positives(corpus.split("train"), new)
    kept = [name for name in known if name not in unwanted]
    return replace(corpus, task=corpus.task.with_attributes([*kept, *new]))


def require_room_for(recipe: Recipe, weight_bytes: int, workdir: Path) -> None:
    """Fails before training starts if the disk is too full for the checkpoints, run and export."""
    # `copies` is the peak number of copies of the weights on disk. At the end, each fold has three:
    # its checkpoint, the run and the export. During training, a checkpoint has four (current
    # weights, best weights and Adam's two moments), and two checkpoints exist while one replaces
    # the other. A LoRA checkpoint omits the frozen encoder.
    folds = recipe.training.folds
    copies = 2 * folds if recipe.training.lora_rank else max(3 * folds, 7 + folds)
    for folder in ("runs", "saved_models"):
        require_room(workdir / folder, copies * weight_bytes + _SPARE_BYTES)


def validated_plan(plan: Plan, *, warns: bool = True) -> Plan:
    """Rejects settings that conflict, and returns the plan to train."""
    recipe, task = plan.recipe, plan.learnt_rows.task
    output, head = recipe.output, recipe.head
    if warns:
        _warn_about(plan.usable_rows)
    if recipe.training.lora_rank and (recipe.encoder.type != "bert" or recipe.encoder.frozen):
        raise HatekerasError(
            "An adapter needs a transformer that is not frozen, such as --encoder roberta-base. "
            "Name one, or pass --set training.lora_rank=0."
        )
    if recipe.training.early_exits and recipe.onnx_obstacle:
        raise HatekerasError(
            "Early exits need one transformer with a softmax or sigmoid output, and this model "
            f"{recipe.onnx_obstacle}. Pass --set training.early_exits=false."
        )
    if output.type == "adapter" and output.strict and len(set(task.answers)) < len(task.classes):
        raise HatekerasError(
            f"A strict adapter cannot tell all the classes of '{plan.corpus.name}' apart. "
            "Pass --set output.strict=false."
        )
    if recipe.training.solver != "liblinear":
        return plan
    is_plain = (
        head.type == "pooled" and not head.dense_units and recipe.features == FeatureSettings()
    )
    if not is_plain or (recipe.encoder.type, output.type) != ("ngrams", "sigmoid"):
        raise HatekerasError(
            "Liblinear fits only the encoder 'ngrams' under a plain pooled head and a sigmoid "
            "output. Keep those, or pass --set training.solver=adamw."
        )
    # Liblinear's coefficients become the n-grams' embeddings, with one column for each output unit.
    encoder = recipe.encoder.model_copy(update={"width": task.sigmoid_units})
    return replace(plan, recipe=recipe.model_copy(update={"encoder": encoder}))


def _warn_about(corpus: Corpus) -> None:
    # Leave out the test split, whose labels must not influence what the user tries next.
    warnings = inspect(corpus, compared=("train", "validation")).warnings
    for warning in warnings:
        logger.warning("%s", warning)
    if warnings:
        logger.info("'hatekeras data inspect' shows more about the data.")


def _first_available(
    kind: Literal["encoder", "dataset"],
    names: Sequence[str],
    get: Callable[[str], Found],
    stand_ins: list[StandIn],
) -> tuple[str, Found]:
    """Returns the first of `names` that is available, and appends each fallback to `stand_ins`."""
    for wanted, used in pairwise(names):
        try:
            return wanted, get(wanted)
        except UnavailableError as error:
            stand_ins.append(StandIn(kind=kind, wanted=wanted, used=used, reason=str(error)))
            logger.warning(
                "The default %s '%s' cannot be had, so '%s' stands in for it. %s",
                kind,
                wanted,
                used,
                error,
            )
    return names[-1], get(names[-1])
