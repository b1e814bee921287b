"""Builds an ensemble's run from its members' stored predictions. No encoder is run."""

import logging
import time
import uuid
from collections import ChainMap
from pathlib import Path

import numpy as np

from hatekeras.data.corpus import SPLITS
from hatekeras.ensembles.fitting import fit_ensemble
from hatekeras.ensembles.model import joint_task
from hatekeras.evaluation.comparison import COMPARED_SPLITS, Comparison, compare_predictions
from hatekeras.evaluation.metrics import compute_metrics
from hatekeras.evaluation.mistakes import worst_texts
from hatekeras.runs.costs import Cost, installed_versions
from hatekeras.runs.manifests import Ensemble, RunManifest
from hatekeras.runs.members import read_shared, refer_to
from hatekeras.runs.rollout import announce_inherited, inherited_calibration, standing_manifest
from hatekeras.runs.run import Run

logger = logging.getLogger(__name__)


def combine(
    runs: dict[str, Run], ensemble: Ensemble, name: str, workdir: Path, beam: int | None = None
) -> tuple[Run, Comparison]:
    """Stores the ensemble, and compares it with all of `runs`.

    Args:
        runs: The members by name, from `name_alike`.
        ensemble: The rule and its options.
        name: The new run's name.
        workdir: The folder that contains `runs/`.
        beam: If given, members are dropped by an ablation search of this width.
    """
    started = time.monotonic()
    if len(runs) == 1:
        logger.warning("Only one member was given, so there is nothing to fuse it with.")
    by_split = read_shared(runs, ensemble.fit_on)
    ensemble, kept, layer, predictions, ablation, influence = fit_ensemble(by_split, ensemble, beam)
    members, caveats = {name: runs[name] for name in kept}, []
    is_searched = beam and ensemble.rule != "stack"
    if ensemble.fit_on == "validation" or is_searched or ensemble.tune_threshold:
        caveats.append(
            "The ensemble's settings or members were chosen on the validation rows, so its "
            "validation metrics are a little high."
        )
    manifest = _manifest(members, ensemble, name, workdir, caveats, started)
    # The ensemble inherits its members' thresholds for attributes, such as toxicity, but not for
    # hate. Attribute scores are averaged and so keep their scale, whereas a fusion rule such as
    # voting changes the scale of the hate score.
    parents = list(map(standing_manifest, members.values()))
    calibration = inherited_calibration(parents, manifest.task.attributes)
    threshold = predictions["validation"].threshold
    manifest = manifest.model_copy(update={"threshold": threshold, "calibration": calibration})
    run = Run.write(
        workdir,
        manifest,
        assets=None,
        weights={weight.name: weight.numpy() for weight in layer.weights},
        predictions=predictions.values(),
        metrics={
            split: compute_metrics(each, manifest.data.name, manifest.caveats)
            for split, each in predictions.items()
            if split in SPLITS
        },
        learnt_from=np.concatenate([member.read_learnt_from() for member in members.values()]),
        mistakes=worst_texts(
            predictions["validation"], ChainMap(*(run.read_mistakes() for run in members.values()))
        ),
    )
    announce_inherited(run, parents)
    compared = {split: by_split[split] | {name: predictions[split]} for split in COMPARED_SPLITS}
    costs = {name: each.manifest.cost.serving for name, each in (runs | {name: run}).items()}
    found = {"ablation": ablation, "influence": influence, "costs": costs}
    comparison = compare_predictions(compared, name)
    return run, comparison.model_copy(update=found | {"caveats": manifest.caveats})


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
        origin="ensembled",
        task=joint_task([manifest.task for manifest in manifests]),
        caveats=tuple(dict.fromkeys([*inherited, *caveats])),
        protocol=manifests[0].protocol,
        scripts=manifests[0].scripts,
        languages=manifests[0].languages,
        detects_language=manifests[0].detects_language,
        is_demonstration=manifests[0].is_demonstration,
        ensemble=ensemble.model_copy(update={"members": references}),
        stand_ins=tuple(dict.fromkeys(s for manifest in manifests for s in manifest.stand_ins)),
        data=manifests[0].data,
        inherited_data=tuple(dict.fromkeys(name for m in manifests for name in m.learnt_data)),
        cost=Cost.of_ensemble(started, [manifest.cost for manifest in manifests]),
        versions=installed_versions(),
    )
