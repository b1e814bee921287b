"""Fuses and measures an experiment's systems, from the predictions that its runs have stored."""

import logging
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean, stdev
from typing import Any

import numpy as np

from hatekeras.ensembles.fitting import fit_ensemble
from hatekeras.evaluation.diversity import pairwise_q
from hatekeras.evaluation.metrics import (
    compute_metrics,
    headline_metrics,
    paired_difference,
    paper_figures,
)
from hatekeras.evaluation.predictions import Predictions
from hatekeras.experiments.agenda import Agenda, find_run
from hatekeras.experiments.marks import marks_of
from hatekeras.experiments.results import Gain, Results, Row
from hatekeras.experiments.schema import Experiment, Fusion, load_experiment
from hatekeras.runs.costs import installed_versions, members_costs
from hatekeras.runs.members import read_shared
from hatekeras.runs.run import Run
from hatekeras.tasks import HATEFUL_OR_NOT

logger = logging.getLogger(__name__)

_UNTRAINED = "It has not been trained yet."
_LISTED_FEATURES = 23


@dataclass(frozen=True)
class _Trial:
    """One system with one seed. `predictions` are by split role."""

    predictions: dict[str, Predictions]
    runs: list[Run]
    against: str | None
    details: dict[str, Any] = field(default_factory=dict)
    fitting_seconds: float = 0.0

    def figure(self, name: str, role: str = "validation") -> float:
        return headline_metrics(self.predictions[role])[name]


def measure(agenda: Agenda) -> Results:
    """Returns the figures of every system whose runs are there for all seeds."""
    experiment, stored = agenda.experiment, agenda.stored_runs()
    at_paper_scale = load_experiment(experiment.name, "paper")
    rows, datasets, not_run = [], {}, {}
    for name, steps in agenda.steps.items():
        found = {key: [find_run(step, stored) for step in steps[key]] for key in steps}
        runs = {key: list(filter(None, each)) for key, each in found.items() if all(each)}
        not_run[name] = agenda.left_out[name] | {
            key: _UNTRAINED for key in steps if key not in runs
        }
        fusions = experiment.datasets[name].ensembles
        members = {key: _members(fusion, list(steps)) for key, fusion in fusions.items()}
        for key, keys in list(members.items()):
            if len(keys) < 2 or not runs.keys() >= set(keys):
                not_run[name][key] = "Some of its members have not been trained."
                del members[key]
        if not runs:
            continue
        marks = {key: marks_of(steps[key][0], runs[key][0], key, at_paper_scale) for key in runs}
        trials = [
            _trials(experiment, name, {key: each[seed] for key, each in runs.items()}, members)
            for seed in range(agenda.seeds)
        ]
        rows += _rows(experiment, name, trials, marks)
        metrics = compute_metrics(trials[0][next(iter(runs))].predictions["test"], name)
        datasets[name] = {
            "caveats": next(iter(steps.values()))[0].corpus.caveats,
            "classes": list(metrics["per_class"]),
            "majority_baseline": metrics["majority_baseline"],
        }
    return Results(
        experiment=experiment.name,
        scale=experiment.scale,
        seeds=agenda.seeds,
        versions=installed_versions(),
        datasets=datasets,
        rows=rows,
        not_run=not_run,
    )


def _members(fusion: Fusion, trainable: Sequence[str]) -> list[str]:
    return [key for key in fusion.members or trainable if key in trainable]


def _trials(
    experiment: Experiment, name: str, runs: dict[str, Run], members: Mapping[str, list[str]]
) -> dict[str, _Trial]:
    dataset, trials = experiment.datasets[name], {}

    def read(keys: Sequence[str]) -> dict[str, dict[str, Predictions]]:
        by_role = read_shared({key: runs[key] for key in keys})
        if not dataset.trained_on:
            return by_role
        return {role: {k: _two_classes(of[k]) for k in of} for role, of in by_role.items()}

    for key, run in runs.items():
        predictions = {role: of[key] for role, of in read([key]).items()}
        features = run.manifest.findings.get("influential", [])[:_LISTED_FEATURES]
        trials[key] = _Trial(
            predictions, [run], experiment.models[key].against, {"features": features}
        )
    for key, keys in members.items():
        fusion, by_role, started = dataset.ensembles[key], read(keys), time.monotonic()
        logger.info("%s, %s", dataset.title, fusion.title)
        fitted = fit_ensemble(by_role, fusion.how, 1 if fusion.ablate else None)
        details = {
            "offered": keys,
            "members": fitted.members,
            "diversity": pairwise_q(by_role["test"]),
        }
        trials[key] = _Trial(
            fitted.predictions,
            [runs[member] for member in fitted.members],
            max(keys, key=lambda member: trials[member].figure(dataset.main)),
            details | fitted.findings,
            time.monotonic() - started,
        )
    return trials


def _two_classes(fine: Predictions) -> Predictions:
    scores = np.stack([1 - fine.hate_scores, fine.hate_scores], axis=1)
    labels = fine.is_hateful.astype(np.int64)
    return replace(fine, task=HATEFUL_OR_NOT, labels=labels, probabilities=scores)


def _rows(
    experiment: Experiment,
    name: str,
    trials: Sequence[Mapping[str, _Trial]],
    marks: Mapping[str, list[str]],
) -> list[Row]:
    dataset, rows = experiment.datasets[name], []
    for key, first in trials[0].items():
        seeds = [of_seed[key] for of_seed in trials]
        figures = [paper_figures(trial.predictions["test"]) for trial in seeds]
        values = {figure: [each[figure][0] for each in figures] for figure in figures[0]}
        rows.append(
            Row(
                dataset=name,
                system=experiment.system(name, key).title,
                key=key,
                n=len(first.predictions["test"].ids),
                **{figure: fmean(each) for figure, each in values.items()},
                intervals={f: _mean_interval([each[f][1] for each in figures]) for f in values},
                spreads={figure: stdev(each) for figure, each in values.items() if len(each) > 1},
                held_out={
                    role: fmean(trial.figure(dataset.main, role) for trial in seeds)
                    for role in ("validation", "calibration")
                    if role in first.predictions
                },
                gain=_gain(trials, key, dataset.main),
                cost=_cost(first),
                runs=list(dict.fromkeys(run.folder.name for each in seeds for run in each.runs)),
                marks=_marks(experiment, name, key, seeds, marks),
                details=_details(experiment, name, key, first),
            )
        )
    # Of those that tie, the first is the simplest.
    max(rows, key=lambda row: row.held_out["validation"]).selected = True
    return rows


def _mean_interval(intervals: Sequence[Sequence[float]]) -> tuple[float, float]:
    return fmean(low for low, _ in intervals), fmean(high for _, high in intervals)


def _gain(trials: Sequence[Mapping[str, _Trial]], key: str, figure: str) -> Gain | None:
    rival = trials[0][key].against
    if rival is None or rival not in trials[0]:
        return None
    gains = [
        paired_difference(each[key].predictions["test"], each[rival].predictions["test"], figure)
        for each in trials
    ]
    difference = fmean(gain["difference"] for gain in gains)
    interval = _mean_interval([gain["interval"] for gain in gains])
    return Gain(over=rival, difference=difference, interval=interval)


def _cost(trial: _Trial) -> dict[str, float]:
    manifests = [run.manifest for run in trial.runs]
    costs = members_costs(manifests)
    return {
        "training_seconds": costs.pop("members_seconds"),
        "fitting_seconds": trial.fitting_seconds,
        "peak_memory_mb": max(manifest.cost["peak_memory_mb"] for manifest in manifests),
        "cpus": manifests[0].cost["cpus"],
    } | costs


def _marks(
    experiment: Experiment,
    name: str,
    key: str,
    seeds: Sequence[_Trial],
    of_models: Mapping[str, list[str]],
) -> list[str]:
    dataset = experiment.datasets[name]
    models = dict.fromkeys(m for trial in seeds for m in trial.details.get("members", [key]))
    marks = [mark for m in models for mark in (*of_models[m], experiment.models[m].departure)]
    if fusion := dataset.ensembles.get(key):
        marks.append(fusion.departure)
        if lacking := [m for m in fusion.members if m not in seeds[0].details["offered"]]:
            titles = "; ".join(experiment.models[member].title for member in lacking)
            marks.append(f"It lacks these members: {titles}.")
    if dataset.trained_on:
        marks.append(f"Trained on '{dataset.trained_on}', whose hateful classes are added up.")
    return list(dict.fromkeys(filter(None, marks)))


def _details(experiment: Experiment, name: str, key: str, trial: _Trial) -> dict[str, Any]:
    metrics = compute_metrics(trial.predictions["test"], name)
    details = trial.details | {
        figure: metrics.get(figure) for figure in ("confusion_matrix", "per_source", "facet_f1")
    }
    kinds = {table.kind for table in experiment.tables if key in table.rows.get(name, ())}
    unshown = {"features", "diversity"} - kinds
    return {detail: value for detail, value in details.items() if value and detail not in unshown}
