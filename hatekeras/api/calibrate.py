"""`hatekeras.calibrate`"""

import logging
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from hatekeras.api.arguments import Data, Place, data_options, parse_share, public, sources_in
from hatekeras.api.export import export_if_fit
from hatekeras.api.load import open_model
from hatekeras.data.alignment import align
from hatekeras.data.corpus import Corpus
from hatekeras.data.loading import load_data
from hatekeras.data.splits import select_rows
from hatekeras.errors import HatekerasError
from hatekeras.evaluation.calibration.fitting import fit_calibration
from hatekeras.evaluation.calibration.policy import Calibration, Goal
from hatekeras.evaluation.predictions import Predictions
from hatekeras.records import Section
from hatekeras.reports.page import write_report
from hatekeras.runs.exports import newest_export_of
from hatekeras.runs.members import find_member
from hatekeras.runs.run import Run

logger = logging.getLogger(__name__)


_SPLITS = ("calibration", "validation")


class AppliedCalibration(Calibration):
    """A calibration, and the folder of the export that applies it, if one was written."""

    export: Path | None

    def sections(self) -> Iterator[Section]:
        yield from super().sections()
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
    split: str | None = None,
    dry_run: bool = False,
    **reading: Any,
) -> AppliedCalibration:
    """Finds thresholds that meet a goal, and exports a version that allows, reviews or blocks.

    Each share is a number such as `0.9`, or a string such as `"90%"`.

    Args:
        run: The run to calibrate.
        data: Labelled rows, as in `fit`. By default, the run's own validation rows.
        precision: The minimum share of blocked texts that are hateful. If None, nothing is blocked.
        recall: The minimum share of hateful texts that are reviewed or blocked.
        review_budget: The maximum share of all texts that go to review.
        hate_share: The share of hate in your traffic. By default, that of the rows.
        split: The split of `data` to use.
        dry_run: Whether to return the result without storing or exporting it.
        **reading: How to read `data`, as in `fit`.

    Returns:
        The temperature, the thresholds, their metrics on the rows, and the new export.

    Example:
        >>> hatekeras.calibrate(run, data=frame, recall=0.8, hate_share=0.02).review_from
    """
    goal = _goal(
        precision=precision, recall=recall, review_budget=review_budget, hate_share=hate_share
    )
    sources, options = sources_in(data), data_options(reading)
    if split and not sources:
        raise HatekerasError("--split needs --data. Name the rows, or leave it out.")
    stored = Run.open(Path(run).expanduser())
    protocol, task = stored.manifest.protocol, stored.manifest.task
    corpus = load_data(sources, options, protocol, task) if sources else None
    calibration, export = _calibration(stored, goal, corpus, split), None
    if not dry_run:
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


def _calibration(run: Run, goal: Goal, corpus: Corpus | None, split: str | None) -> Calibration:
    task, data = run.manifest.task, run.manifest.data
    rows = run.read_predictions(next(filter(run.has_predictions, _SPLITS)))
    name = f"{data.name} {rows.split}"
    if corpus is None and rows.unreadable is None:
        corpus = _training_data(run, goal)
    if corpus is not None:
        is_same = run.is_trained_on(corpus)
        corpus, is_own = corpus.renamed(data.name) if is_same else corpus, is_same and not split
        if not is_own or rows.unreadable is None:
            rows = _scored(run, corpus, rows.split if is_own else split)
            name = corpus.name if rows.split == "all" else f"{corpus.name} {rows.split}"

    if rows.seen.any():
        logger.info("Rows left out because the model learnt from their text: %d", rows.seen.sum())
    rows = rows.take(~rows.seen)
    chose_the_model = not set(rows.ids).isdisjoint(run.read_predictions("validation").ids)
    return fit_calibration(
        rows.probabilities,
        task.hateful_indices,
        rows.is_hateful,
        goal,
        name,
        unreadable=rows.unreadable,
        candidates=_candidates(run) if chose_the_model else 1,
    )


def _scored(run: Run, corpus: Corpus, split: str | None) -> Predictions:
    split, rows = select_rows(align(corpus, run.manifest.task), split, _SPLITS)
    if split == "test":
        logger.warning("After this, those rows are no longer a fair test of the decisions.")
    outputs = open_model(newest_export_of(run) or run).outputs(rows.texts, calibrated=False)
    seen, unreadable = run.has_learnt(rows.texts), outputs["unreadable"]
    predictions = Predictions.of_split(rows, outputs["probabilities"])
    return replace(predictions, split=split, seen=seen, unreadable=unreadable)


def _training_data(run: Run, goal: Goal) -> Corpus | None:
    """Reloads the data of a format 1 run, which does not record which rows are unreadable."""
    data = run.manifest.data
    with suppress(HatekerasError):
        if "-" not in data.sources:
            corpus = load_data(data.sources, data.options, run.manifest.protocol)
            if run.is_trained_on(corpus):
                return corpus
    if goal.review_budget:
        raise HatekerasError(
            f"{run.folder} does not record which of its rows are unreadable, and those count "
            "against a review budget. Pass the rows with --data."
        )
    return None


def _candidates(run: Run) -> int:
    """Counts the models (one per epoch) that were compared on the validation split."""
    if ensemble := run.manifest.ensemble:
        return sum(_candidates(find_member(run, member)) for member in ensemble.members)
    return len(run.manifest.history)
