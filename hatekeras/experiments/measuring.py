"""Fits an experiment's ensembles and scores all its systems, from the runs' stored predictions."""

import logging
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean, stdev
from typing import Any

import numpy as np
from pydantic_core import to_jsonable_python

from hatekeras.ensembles.fitting import fit_ensemble
from hatekeras.evaluation.diversity import pairwise_q
from hatekeras.evaluation.metrics import compute_metrics, headline_metrics, paper_metrics
from hatekeras.evaluation.predictions import Predictions
from hatekeras.evaluation.significance import paired_difference
from hatekeras.experiments.plan import ExperimentPlan, find_run
from hatekeras.experiments.results import UNTRAINED, Lead, Results, Row, with_selection
from hatekeras.experiments.schema import Experiment, load_experiment
from hatekeras.experiments.steps import footnotes_of
from hatekeras.runs.costs import Cost, installed_versions
from hatekeras.runs.members import read_shared
from hatekeras.runs.run import Run
from hatekeras.tasks import HATEFUL_OR_NOT

logger = logging.getLogger(__name__)

_LISTED_FEATURES = 23


@dataclass(frozen=True)
class _SeedResult:
    """The result of one system (a model or an ensemble) with one training seed.

    `predictions` is keyed by split. `against` names the system that this one is compared with.
    """

    predictions: dict[str, Predictions]
    runs: list[Run]
    against: str | None
    details: dict[str, Any] = field(default_factory=dict)
    fitting_seconds: float = 0.0

    def metric(self, name: str, split: str = "validation") -> float:
        return headline_metrics(self.predictions[split].confusion)[name]


def measure(plan: ExperimentPlan) -> Results:
    """Returns the metrics of every system that has a finished run for each seed."""
    experiment, stored = plan.experiment, plan.stored_runs()
    at_paper_scale = load_experiment(experiment.name, "paper")
    rows, datasets, not_run = [], {}, {}
    for name, steps in plan.steps.items():
        found = {key: [find_run(step, stored) for step in steps[key]] for key in steps}
        runs = {key: list(filter(None, each)) for key, each in found.items() if all(each)}
        not_run[name] = plan.left_out[name] | {key: UNTRAINED for key in steps if key not in runs}
        members = {
            key: [member for member in experiment.members_of(name, key) if member in steps]
            for key in experiment.datasets[name].ensembles
        }
        for key, keys in list(members.items()):
            if len(keys) < 2 or not runs.keys() >= set(keys):
                not_run[name][key] = "Some of its members have not been trained."
                del members[key]
        if not runs:
            continue
        footnotes = {
            key: footnotes_of(steps[key][0], runs[key][0], key, at_paper_scale) for key in runs
        }
        results = [
            _seed_results(
                experiment, name, {key: each[seed] for key, each in runs.items()}, members
            )
            for seed in range(plan.seeds)
        ]
        rows += _rows(experiment, name, results, footnotes)
        metrics = compute_metrics(results[0][next(iter(runs))].predictions["test"], name)
        corpus = next(iter(steps.values()))[0].corpus
        datasets[name] = {
            "caveats": corpus.caveats,
            "tested_on_dev": corpus.is_tested_on_dev,
            "classes": list(metrics.per_class),
            "majority_baseline": metrics.majority_baseline.model_dump(),
        }
    return Results(
        experiment=experiment.name,
        scale=experiment.scale,
        seeds=plan.seeds,
        versions=installed_versions(),
        datasets=datasets,
        rows=with_selection(rows),
        not_run=not_run,
    )


def _seed_results(
    experiment: Experiment, name: str, runs: dict[str, Run], members: Mapping[str, list[str]]
) -> dict[str, _SeedResult]:
    """Reads the predictions of one seed's models, and fits the ensembles over them."""
    dataset, results = experiment.datasets[name], {}

    def read(keys: Sequence[str]) -> dict[str, dict[str, Predictions]]:
        by_split = read_shared({key: runs[key] for key in keys})
        if not dataset.trained_on:
            return by_split
        return {split: {k: _two_classes(of[k]) for k in of} for split, of in by_split.items()}

    for key, run in runs.items():
        predictions = {split: of[key] for split, of in read([key]).items()}
        features = (run.manifest.findings.influential or [])[:_LISTED_FEATURES]
        results[key] = _SeedResult(
            predictions, [run], experiment.models[key].against, {"features": features}
        )
    for key, keys in members.items():
        fusion, by_split, started = dataset.ensembles[key], read(keys), time.monotonic()
        logger.info("%s, %s", dataset.title, fusion.title)
        fitted = fit_ensemble(by_split, fusion.how, 1 if fusion.ablate else None)
        details = {
            "offered": keys,
            "members": fitted.members,
            "diversity": pairwise_q(by_split["test"]),
            "ablation": fitted.ablation,
            "influence": fitted.influence,
        }
        results[key] = _SeedResult(
            fitted.predictions,
            [runs[member] for member in fitted.members],
            max(keys, key=lambda member: results[member].metric(dataset.main)),
            details,
            time.monotonic() - started,
        )
    return results


def _two_classes(fine: Predictions) -> Predictions:
    """Collapses predictions over several classes into hateful or not."""
    scores = np.stack([1 - fine.hate_scores, fine.hate_scores], axis=1)
    labels = fine.is_hateful.astype(np.int64)
    return replace(fine, task=HATEFUL_OR_NOT, labels=labels, probabilities=scores)


def _rows(
    experiment: Experiment,
    name: str,
    results: Sequence[Mapping[str, _SeedResult]],
    footnotes: Mapping[str, list[str]],
) -> list[Row]:
    dataset, rows = experiment.datasets[name], []
    for key, first in results[0].items():
        seeds = [of_seed[key] for of_seed in results]
        metrics = [paper_metrics(result.predictions["test"]) for result in seeds]
        values = {metric: [each[metric][0] for each in metrics] for metric in metrics[0]}
        rows.append(
            Row(
                dataset=name,
                system=experiment.system(name, key).title,
                key=key,
                n=len(first.predictions["test"].ids),
                **{metric: fmean(each) for metric, each in values.items()},
                intervals={f: _mean_interval([each[f][1] for each in metrics]) for f in values},
                spreads={metric: stdev(each) for metric, each in values.items() if len(each) > 1},
                held_out={
                    split: fmean(result.metric(dataset.main, split) for result in seeds)
                    for split in ("validation", "calibration")
                    if split in first.predictions
                },
                gain=_gain(results, key, dataset.main),
                cost=_cost(first),
                runs=list(dict.fromkeys(run.folder.name for each in seeds for run in each.runs)),
                footnotes=_footnotes(experiment, name, key, seeds, footnotes),
                details=_details(experiment, name, key, first),
            )
        )
    return rows


def _mean_interval(intervals: Sequence[Sequence[float]]) -> tuple[float, float]:
    return fmean(low for low, _ in intervals), fmean(high for _, high in intervals)


def _gain(results: Sequence[Mapping[str, _SeedResult]], key: str, metric: str) -> Lead | None:
    """Returns a system's paired gain on test over its baseline, averaged over the seeds."""
    baseline = results[0][key].against
    if baseline is None or baseline not in results[0]:
        return None
    gains = [
        paired_difference(
            [each[key].predictions["test"]], [each[baseline].predictions["test"]], metric
        )
        for each in results
    ]
    difference = fmean(gain.difference for gain in gains)
    interval = _mean_interval([gain.interval for gain in gains])
    return Lead(over=baseline, difference=difference, interval=interval)


def _cost(result: _SeedResult) -> dict[str, float]:
    costs = [run.manifest.cost for run in result.runs]
    together = Cost.of_ensemble(time.monotonic(), costs)
    return {
        "training_seconds": together.members_seconds or 0.0,
        "fitting_seconds": result.fitting_seconds,
        "peak_memory_mb": max(cost.peak_memory_mb for cost in costs),
        "cpus": costs[0].cpus,
        "parameters": together.parameters,
        "texts_per_second": together.texts_per_second,
    }


def _footnotes(
    experiment: Experiment,
    name: str,
    key: str,
    seeds: Sequence[_SeedResult],
    of_models: Mapping[str, list[str]],
) -> list[str]:
    dataset = experiment.datasets[name]
    models = dict.fromkeys(m for result in seeds for m in result.details.get("members", [key]))
    footnotes = [
        footnote for m in models for footnote in (*of_models[m], experiment.models[m].departure)
    ]
    if fusion := dataset.ensembles.get(key):
        footnotes.append(fusion.departure)
        if lacking := [m for m in fusion.members if m not in seeds[0].details["offered"]]:
            titles = "; ".join(experiment.models[member].title for member in lacking)
            footnotes.append(f"It lacks these members: {titles}.")
    if dataset.trained_on:
        footnotes.append(f"Trained on '{dataset.trained_on}', whose hateful classes are added up.")
    return list(dict.fromkeys(filter(None, footnotes)))


def _details(experiment: Experiment, name: str, key: str, result: _SeedResult) -> dict[str, Any]:
    metrics = compute_metrics(result.predictions["test"], name)
    shown = metrics.model_dump(include={"confusion_matrix", "per_source", "facet_f1"})
    details = to_jsonable_python(result.details) | shown
    kinds = {table.kind for table in experiment.tables if key in table.rows.get(name, ())}
    unshown = {"features", "diversity"} - kinds
    return {detail: value for detail, value in details.items() if value and detail not in unshown}
