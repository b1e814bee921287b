"""Audits a stored model."""

import logging
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hatekeras.data.alignment import align
from hatekeras.data.corpus import Corpus
from hatekeras.data.duplicates import duplicate_key, key_hashes
from hatekeras.data.functional_cases import Case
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
    rows = _probed_rows(found, suite, corpus, role)
    classifier = open_model(found)
    manifest, hateful = classifier._manifest, found.manifest.task.hateful_indices
    prober = Prober(
        lambda texts: classifier._probabilities(texts)[:, hateful].sum(axis=1),
        next(each for each in (threshold, manifest.threshold, 0.5) if each is not None),
    )
    findings: Findings = {"model": manifest.name, "threshold": prober.threshold, "cases": None}
    caveats = list(manifest.caveats)
    if suite:
        logger.info("Scoring the %s cases of %s", f"{len(suite.cases):,}", suite.name)
        results = classifier.predict([case.text for case in suite.cases])
        flagged = np.array([result.hate_score for result in results]) >= prober.threshold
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
        if learnt := _count_learnt(found, suite.cases):
            caveats.append(f"The model learnt from {learnt:,} of the cases, which flatters it.")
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


def _count_learnt(found: Export | Run, cases: Sequence[Case]) -> int:
    run, hashes = run_of(found), key_hashes(duplicate_key(case.text) for case in cases)
    return int(np.isin(hashes, run.read_learnt_from()).sum()) if run else 0
