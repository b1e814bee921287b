"""Audits a stored model."""

import logging
from itertools import compress
from typing import NamedTuple

import numpy as np

from hatekeras.data.alignment import align
from hatekeras.data.corpus import Corpus
from hatekeras.data.duplicates import duplicate_key, key_hashes
from hatekeras.data.functional_cases import Case
from hatekeras.errors import HatekerasError
from hatekeras.evaluation.audit import PUBLISHED, Findings, Labelled, Prober, accuracies, by_kind
from hatekeras.inference.measuring import is_learnt, select_rows
from hatekeras.inference.opening import open_model
from hatekeras.runs.exports import Export, run_of
from hatekeras.runs.run import Run

logger = logging.getLogger(__name__)

HATECHECK = "HateCheck"


class Suite(NamedTuple):
    name: str
    cases: list[Case]


def audit_model(
    found: Export | Run,
    suite: Suite | None,
    corpus: Corpus | None,
    role: str | None,
    threshold: float | None,
) -> Findings:
    """Returns what `audit --json` prints. Probes change the texts of `corpus`, or the cases."""
    caveats = list(found.manifest.caveats)
    if suite and (run := run_of(found)) and (unseen := _unseen(run, suite)) != suite:
        learnt, suite = len(suite.cases) - len(unseen.cases), unseen
        caveats.append(f"Cases left out because the model learnt from their text: {learnt:,}.")
    rows = _probed_rows(found, suite, corpus, role)
    classifier, manifest = open_model(found), found.manifest
    # A tuned threshold belongs to the scores from before any calibration.
    is_tuned = threshold is None and manifest.threshold is not None
    score = classifier._uncalibrated if is_tuned else classifier._probabilities
    prober = Prober(
        lambda texts: score(texts)[:, manifest.task.hateful_indices].sum(axis=1),
        next(each for each in (threshold, manifest.threshold, 0.5) if each is not None),
    )
    findings: Findings = {"model": manifest.name, "threshold": prober.threshold, "cases": None}
    if suite:
        logger.info("Scoring the %s cases of %s", f"{len(suite.cases):,}", suite.name)
        texts = [case.text for case in suite.cases]
        results = classifier.predict(texts)
        flagged = prober.hate_scores(texts) >= prober.threshold
        findings["cases"] = {
            "name": suite.name,
            **accuracies(suite.cases, flagged),
            "functions": by_kind(suite.cases, flagged, "function"),
            "targets": by_kind(suite.cases, flagged, "target"),
            "published": PUBLISHED if suite.name == HATECHECK else {},
        }
        if manifest.calibration:
            held = np.array([result.decision != "allow" for result in results])
            findings["cases"]["by_decision"] = accuracies(suite.cases, held)
        if unreadable := sum(bool(result.unreadable) for result in results):
            caveats.append(f"{unreadable:,} cases are in a script that the model has not learnt.")
    logger.info("Probing identities, disguises and lengths")
    return findings | {
        "probed": rows.name,
        "identities": prober.identities(),
        "swaps": prober.swaps(rows),
        "disguises": prober.disguises(rows),
        "lengths": prober.lengths(rows),
        "caveats": caveats,
    }


def _probed_rows(
    found: Export | Run, suite: Suite | None, corpus: Corpus | None, role: str | None
) -> Labelled:
    if corpus is not None:
        role, rows = select_rows(align(corpus, found.manifest.task), role, ("validation", "test"))
        if (run := run_of(found)) and (learnt := is_learnt(run, rows)).any():
            logger.info("Rows left out because the model learnt from their text: %d", learnt.sum())
            rows = rows.take(~learnt)
        kinds = (rows.texts[kind].tolist() for kind in (rows.is_hateful, ~rows.is_hateful))
        return Labelled(rows.name if role == "all" else f"{rows.name} {role}", *kinds)
    name, cases = suite or ("", [])
    # These are disguised already.
    plain = [case for case in cases if not case.function.startswith("spell_")]
    return Labelled(name, *([c.text for c in plain if c.is_hateful is k] for k in (True, False)))


def _unseen(run: Run, suite: Suite) -> Suite:
    hashes = key_hashes(duplicate_key(case.text) for case in suite.cases)
    cases = list(compress(suite.cases, ~np.isin(hashes, run.read_learnt_from())))
    if not cases:
        raise HatekerasError(
            f"The model learnt from every case of {suite.name}, so they cannot test it. Pass "
            "other --cases."
        )
    return suite._replace(cases=cases)
