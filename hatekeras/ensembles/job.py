"""Builds an ensemble's run from its members' stored predictions. No encoder is run."""

import logging
import time
import uuid
from collections import ChainMap
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import keras
import numpy as np

from hatekeras.data.corpus import ROLES
from hatekeras.ensembles.ablation import ablate, best_step
from hatekeras.ensembles.rules import fuse, fusion_layer
from hatekeras.ensembles.stacker import FITTING_ROLES, Stacker
from hatekeras.evaluation.comparison import COMPARED_ROLES, Comparison, compare
from hatekeras.evaluation.metrics import compute_metrics, main_figure
from hatekeras.evaluation.mistakes import worst_texts
from hatekeras.evaluation.predictions import OUT_OF_FOLD, Predictions
from hatekeras.evaluation.thresholds import best_threshold
from hatekeras.runs.costs import installed_versions, serving_costs, spent_since
from hatekeras.runs.manifests import Ensemble, RunManifest
from hatekeras.runs.members import read_aligned, refer_to
from hatekeras.runs.run import Run

logger = logging.getLogger(__name__)


def combine(
    runs: dict[str, Run], ensemble: Ensemble, name: str, workdir: Path, beam: int | None = None
) -> tuple[Run, Comparison]:
    """Stores the ensemble, and compares it with all of `runs`.

    Args:
        runs: The members by name, from `open_alike`.
        ensemble: The rule and its options.
        name: The new run's name.
        workdir: Where `runs/` lies.
        beam: If given, members are dropped by an ablation search of this width.
    """
    started = time.monotonic()
    if len(runs) == 1:
        logger.warning("Only one member was given, so there is nothing to fuse it with.")
    stacker = _stacker(runs, ensemble) if ensemble.rule == "stack" else None
    findings: Comparison = {}
    members, caveats = runs, []
    if beam:
        chosen, findings["ablation"] = _search(runs, ensemble, stacker, beam)
        members = {name: run for index, (name, run) in enumerate(runs.items()) if index in chosen}
        stacker = stacker and stacker.of_members(chosen).tuned()
        logger.info("The search keeps %s", ", ".join(members))
    if stacker:
        ensemble = stacker.ensemble
        if len(members) > 1:
            findings["influence"] = dict(zip(members, stacker.influence(), strict=True))
    if ensemble.fit_on == "validation" or (beam and not stacker) or ensemble.tune_threshold:
        caveats.append(
            "The ensemble's settings or members were chosen on the validation rows, so its "
            "validation figures are a little high."
        )

    task = next(iter(runs.values())).manifest.task
    layer = stacker.fit() if stacker else fusion_layer(ensemble, len(members), task)
    predictions = _predictions(members, layer, stacker)
    manifest = _manifest(members, ensemble, name, workdir, caveats, started)
    if ensemble.tune_threshold:
        chosen_threshold = {"threshold": best_threshold(predictions["validation"])}
        manifest = manifest.model_copy(update=chosen_threshold)
        predictions = {
            role: replace(split, threshold=manifest.threshold)
            for role, split in predictions.items()
        }
    run = Run.write(
        workdir,
        manifest,
        assets=None,
        weights={weight.name: weight.numpy() for weight in layer.weights},
        predictions=predictions.values(),
        metrics={
            role: compute_metrics(split, manifest.data["name"], manifest.caveats)
            for role, split in predictions.items()
            if role in ROLES
        },
        learnt_from=np.concatenate([member.read_learnt_from() for member in members.values()]),
        mistakes=worst_texts(
            predictions["validation"], ChainMap(*(run.read_mistakes() for run in members.values()))
        ),
    )
    by_role = {
        role: read_aligned(runs, role) | {name: predictions[role]} for role in COMPARED_ROLES
    }
    costs = {name: serving_costs(each.manifest) for name, each in (runs | {name: run}).items()}
    return run, compare(by_role, name) | findings | {"costs": costs, "caveats": manifest.caveats}


def _shared_roles(runs: dict[str, Run], roles: Sequence[str]) -> list[str]:
    """Lists those of `roles` for which every run has predictions of the same rows."""
    shared = [role for role in roles if all(run.has_predictions(role) for run in runs.values())]
    if OUT_OF_FOLD in shared:
        sizes = {len(run.read_predictions(OUT_OF_FOLD).ids) for run in runs.values()}
        return shared if len(sizes) == 1 else [role for role in shared if role != OUT_OF_FOLD]
    return shared


def _stacker(runs: dict[str, Run], ensemble: Ensemble) -> Stacker:
    role = ensemble.fit_on or _shared_roles(runs, FITTING_ROLES)[0]
    members = list(read_aligned(runs, role).values())
    stacker = Stacker(ensemble.model_copy(update={"fit_on": role}), members)
    logger.info("Fitting the stacker on %s %s rows", f"{stacker.usable.sum():,}", role)
    if repeats := (~stacker.usable).sum():
        logger.info("Rows left out because a member was trained on their text: %d", repeats)
    return stacker.tuned()


def _search(
    runs: dict[str, Run], ensemble: Ensemble, stacker: Stacker | None, beam: int
) -> tuple[tuple[int, ...], list[dict[str, object]]]:
    validation = list(read_aligned(runs, "validation").values())

    def score(chosen: Sequence[int]) -> float:
        if stacker:
            return stacker.of_members(chosen).score()
        layer = fusion_layer(ensemble, len(chosen), validation[0].task)
        return main_figure(fuse(layer, [validation[index] for index in chosen]))

    steps, names = ablate(len(runs), score, beam), list(runs)
    listed = [{"members": [names[i] for i in step.members], "score": step.score} for step in steps]
    return best_step(steps).members, listed


def _predictions(
    members: dict[str, Run], layer: keras.Layer, stacker: Stacker | None
) -> dict[str, Predictions]:
    predictions = {
        role: fuse(layer, list(read_aligned(members, role).values()))
        for role in _shared_roles(members, [*ROLES, OUT_OF_FOLD])
    }
    if stacker:
        predictions[str(stacker.ensemble.fit_on)] = stacker.cross_validated()
    return predictions


def _manifest(
    members: dict[str, Run],
    ensemble: Ensemble,
    name: str,
    workdir: Path,
    caveats: list[str],
    started: float,
) -> RunManifest:
    manifests = [run.manifest for run in members.values()]
    references = tuple(refer_to(run, name, workdir / "runs") for name, run in members.items())
    inherited = (caveat for manifest in manifests for caveat in manifest.caveats)
    return RunManifest(
        run_id=uuid.uuid4().hex,
        name=name,
        task=manifests[0].task,
        caveats=tuple(dict.fromkeys([*inherited, *caveats])),
        protocol=manifests[0].protocol,
        scripts=manifests[0].scripts,
        ensemble=ensemble.model_copy(update={"members": references}),
        stand_ins=tuple(dict.fromkeys(s for manifest in manifests for s in manifest.stand_ins)),
        data=manifests[0].data,
        cost=spent_since(started)
        | {
            "members_seconds": round(sum(m.cost["seconds"] for m in manifests), 1),
            "parameters": sum(m.cost["parameters"] for m in manifests),
            "texts_per_second": round(
                1 / sum(1 / m.cost["texts_per_second"] for m in manifests), 1
            ),
        },
        versions=installed_versions(),
    )
