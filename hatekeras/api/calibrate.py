"""`hatekeras.calibrate`, which sets the thresholds for reviewing and for blocking a text."""

import logging
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from hatekeras.api.arguments import Data, Place, data_options, parse_share, public, sources_in
from hatekeras.api.export import export_if_fit
from hatekeras.api.labelled import labelled_data
from hatekeras.api.load import load
from hatekeras.api.locating import find_model, open_run, own_run
from hatekeras.api.traffic import are_traffic, fit_to_traffic
from hatekeras.data.alignment import keeping_classes
from hatekeras.data.corpus import Corpus
from hatekeras.data.labels import attribute_name
from hatekeras.data.loading import load_data
from hatekeras.data.splits import select_rows
from hatekeras.errors import HatekerasError, quoted, suggest
from hatekeras.evaluation.calibration.fitting import fit_calibration
from hatekeras.evaluation.calibration.results import Calibration, Goal
from hatekeras.evaluation.predictions import Predictions
from hatekeras.files.tables.table import DataOptions
from hatekeras.reports.page import write_report
from hatekeras.runs.cache import is_cached
from hatekeras.runs.members import find_member
from hatekeras.runs.rollout import standing_calibration
from hatekeras.runs.run import Run
from hatekeras.runtime import EngineName
from hatekeras.scoring.engines import all_probabilities
from hatekeras.scoring.postprocessor import Postprocessor
from hatekeras.sections import Section

logger = logging.getLogger(__name__)


_SPLITS = ("calibration", "validation")


class AppliedCalibration(Calibration):
    """A calibration, and the folder of the export that applies it, if one was written."""

    export: Path | None

    def sections(self, *, in_full: bool = False) -> Iterator[Section]:
        yield from super().sections(in_full=in_full)
        yield Section(f"Export: {self.export}" if self.export else "")


@public
def calibrate(
    run: Place,
    data: Data = None,
    *,
    precision: float | str | None = None,
    recall: float | str | None = None,
    review_budget: float | str | None = None,
    hate_share: float | str | None = None,
    attribute: str | None = None,
    fit_temperature: bool = False,
    split: str | None = None,
    name: str | None = None,
    dry_run: bool = False,
    engine: EngineName | None = None,
    **reading: Any,
) -> AppliedCalibration:
    """Finds thresholds that meet a goal, and exports a version that allows, reviews or blocks.

    Each share is a number such as `0.9`, or a string such as `"90%"`.

    Args:
        run: The run to calibrate. A packed run or `hf://…` is first copied into `runs/`.
        data: Labelled rows, as in `fit`. By default, the run's own validation rows. For
            `review_budget` alone, they need no labels.
        precision: The minimum share of blocked texts that are hateful. If None, nothing is blocked.
        recall: The minimum share of hateful texts that are reviewed or blocked.
        review_budget: The maximum share of all texts that go to review.
        hate_share: The share of hate in your traffic. By default, that of the rows.
        attribute: The attribute to set thresholds for, in place of hate. The others' are kept.
        fit_temperature: Whether to rescale the scores too, so that 0.8 is right 8 times in 10.
        split: The split of `data` to use.
        name: A name for a calibrated copy, which leaves the run itself as it is.
        dry_run: Whether to return the result without storing or exporting it.
        engine: What scores the rows, and then serves the export. By default, the model's own.
        **reading: How to read `data`, as in `fit`.

    Returns:
        The thresholds, their metrics on the rows, and the new export.

    Examples:
        >>> hatekeras.calibrate(run, data=frame, recall=0.8, hate_share=0.02).review_from
    """
    goal = _goal(
        precision=precision, recall=recall, review_budget=review_budget, hate_share=hate_share
    )
    sources, options = sources_in(data), data_options(reading)
    if split and not sources:
        raise HatekerasError("--split needs --data. Name the rows, or leave it out.")
    stored = open_run(run)
    workdir = Path() if is_cached(stored) else stored.workdir
    # An earlier call may have calibrated a copy of this run. If so, build on that calibration.
    copy = stored.find_copy(workdir, name or stored.manifest.name)
    earlier, task = standing_calibration(copy or stored), stored.manifest.task
    engine = find_model(run, engine or (earlier.engine if earlier else None)).manifest.engine
    attribute = attribute and attribute_name(attribute)
    if attribute is not None and attribute not in task.attributes:
        hint = suggest(attribute, task.attributes) if task.attributes else "Leave it out."
        raise HatekerasError(f"--attribute {attribute} is not one that the model scores. {hint}")
    if not (sources or stored.is_measured):
        raise HatekerasError(
            f"{stored.manifest.name} has no rows of its own. Name labelled ones with --data."
        )
    try:
        corpus = _labelled_for(attribute, stored, sources, options) if sources else None
    except HatekerasError:
        is_budget_alone = goal.review_budget and goal == Goal(review_budget=goal.review_budget)
        if not is_budget_alone or fit_temperature or split or not are_traffic(sources, options):
            raise
        calibration = fit_to_traffic(stored, goal, sources, options, attribute, earlier, engine)
    else:
        rows, data_name = _held_out_rows(stored, goal, corpus, split, engine)
        calibration = _fitted(stored, goal, rows, data_name, attribute, earlier, fit_temperature)
    calibration, export = calibration.model_copy(update={"engine": engine}).keeping(earlier), None
    if not dry_run:
        stored = own_run(run, Path(), name)
        export = export_if_fit(stored, stored.workdir, calibration)
        stored.add(calibration)
        write_report(stored)
    return AppliedCalibration(**vars(calibration), export=export)


def _goal(**given: float | str | None) -> Goal:
    shares = {}
    for name, value in given.items():
        if value is not None:
            flag = f"--{name.replace('_', '-')}"
            shares[name] = parse_share(value, flag)
            if not 0 < shares[name] < 1:
                raise HatekerasError(f"{flag} got {value!r}. Give a share between 0% and 100%.")
    return Goal(**shares)


def _labelled_for(
    attribute: str | None, run: Run, sources: list[str], options: DataOptions
) -> Corpus:
    # A label column that is named after the attribute contains that attribute's labels, not hate's.
    own = tuple(name for name in options.label_column if attribute_name(name) == attribute)
    rest = tuple(name for name in options.label_column if name not in own)
    options = replace(options, label_column=rest, attribute_column=options.attribute_column + own)
    corpus = labelled_data(run.manifest, run, sources, options)
    if attribute and attribute not in corpus.attributes:
        raise HatekerasError(
            f"'{corpus.name}' has no labels for {attribute!r}. Name a column of them so and pass "
            f"--attribute-column {attribute}, or give other --data."
        )
    if not (attribute or corpus.class_counts().any()):
        raise HatekerasError(
            f"'{corpus.name}' labels {quoted(corpus.attributes)}, and not hate. Choose one of "
            "those with --attribute, or name a column that counts as hate with --label-column."
        )
    return corpus


def _fitted(
    run: Run,
    goal: Goal,
    rows: Predictions,
    name: str,
    attribute: str | None,
    earlier: Calibration | None,
    fit_temperature: bool,
) -> Calibration:
    if rows.seen.any():
        logger.info("Rows left out because the model learnt from their text: %d", rows.seen.sum())
    rows = rows.take(~rows.seen & np.isfinite(rows.truth(attribute)))
    is_validation = run.is_measured and not set(rows.ids).isdisjoint(
        run.read_predictions("validation").ids
    )
    probabilities, columns = rows.probabilities, rows.task.hateful_indices
    if attribute:
        scores = rows.attribute(attribute)[0]
        probabilities, columns = np.stack([1 - scores, scores], axis=1), [1]
    postprocessor = Postprocessor(rows.task, run.manifest.threshold, earlier)
    other_levels = postprocessor.other_levels(postprocessor.levels_of(rows), attribute)
    # Keep the current temperature unless asked to fit one. A new temperature changes the scores,
    # and clients may apply their own thresholds to those.
    temperature = None if fit_temperature else postprocessor.temperature(attribute)
    try:
        found = fit_calibration(
            probabilities,
            columns,
            rows.truth(attribute) == 1,
            goal,
            name,
            unreadable=rows.unreadable,
            other_levels=other_levels,
            weights=rows.weights,
            candidates=_candidates(run) if is_validation else 1,
            temperature=temperature,
        )
    except HatekerasError as error:
        message = str(error)
        if attribute:
            message += f" Here a text counts as hateful if it is labelled {attribute!r}."
        raise HatekerasError(message) from error
    return found.model_copy(update={"attribute": attribute})


def _held_out_rows(
    run: Run, goal: Goal, corpus: Corpus | None, split: str | None, engine: EngineName
) -> tuple[Predictions, str]:
    """Returns predictions for the rows to calibrate on, and a name for those rows.

    The run's stored predictions are reused if possible. Otherwise the rows are scored again.
    """
    data = run.manifest.data
    is_same = corpus is None or run.is_trained_on(corpus)
    # Rows from the review store have sampling weights, which stored predictions do not record.
    is_weighted = data.is_weighted
    if is_same and not split and run.is_measured and not is_weighted:
        rows = run.read_predictions(split := next(filter(run.has_predictions, _SPLITS)))
        # A review budget must count the unreadable rows, which a run from the first release (format
        # 1) does not record.
        is_whole = rows.unreadable is not None or not goal.review_budget
        if is_whole and engine == run.manifest.engine:
            return rows, f"{data.name} {split}"
    corpus = corpus or _training_data(run)
    corpus = corpus.renamed(data.name) if is_same else corpus
    rows = _scored(run, engine, corpus, split)
    return rows, corpus.name if rows.split == "all" else f"{corpus.name} {rows.split}"


def _scored(run: Run, engine: EngineName, corpus: Corpus, split: str | None) -> Predictions:
    split, rows = select_rows(keeping_classes(corpus, run.manifest.task), split, _SPLITS)
    if split == "test":
        logger.warning("After this, those rows are no longer a fair test of the decisions.")
    # The new thresholds may be too low for early exits, so they are set without those.
    outputs = load(run.folder, engine).without_exits().outputs(rows.texts, calibrated=False)
    seen, unreadable = run.has_learnt(rows.texts), outputs["unreadable"]
    predictions = Predictions.of_split(rows, all_probabilities(outputs))
    return replace(
        predictions, split=split, seen=seen, unreadable=unreadable, weights=rows.fair_weights()
    )


def _training_data(run: Run) -> Corpus:
    data = run.manifest.data
    with suppress(HatekerasError):
        if "-" not in data.sources:
            corpus = load_data(data.sources, data.options, run.manifest.protocol, run.manifest.task)
            if run.is_trained_on(corpus):
                return corpus
    raise HatekerasError(
        f"The rows of {run.folder} must be scored again for this engine and goal, and "
        f"'{data.name}' is no longer where it was. Pass the rows with --data."
    )


def _candidates(run: Run) -> int:
    """Counts the models (one per epoch) that were compared on the validation split."""
    if ensemble := run.manifest.ensemble:
        return sum(_candidates(find_member(run, member)) for member in ensemble.members)
    return len(run.manifest.history)
