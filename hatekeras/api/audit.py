"""`hatekeras.audit`"""

import logging
from itertools import compress
from typing import Any

from hatekeras.api.arguments import Data, Place, data_options, public, sources_in
from hatekeras.api.labelled import labelled_data
from hatekeras.api.load import open_model
from hatekeras.api.locating import find_model
from hatekeras.data.alignment import align
from hatekeras.data.corpus import Corpus
from hatekeras.data.dialect import DialectTagger
from hatekeras.data.splits import select_rows
from hatekeras.errors import HatekerasError, UnavailableError
from hatekeras.evaluation.audit.cases import Suite, load_suite
from hatekeras.evaluation.audit.dialect import LEAST_TEXTS, default_tweets, measure_dialects
from hatekeras.evaluation.audit.probes import Labelled, Prober, measure_cases
from hatekeras.evaluation.audit.results import Audit, Dialects
from hatekeras.reports.page import write_report
from hatekeras.runs.run import Run
from hatekeras.runtime import EngineName
from hatekeras.scoring.unreadable import with_other_model
from hatekeras.tasks import Task

logger = logging.getLogger(__name__)


@public
def audit(
    model: Place,
    data: Data = None,
    *,
    cases: Data = "hatecheck",
    split: str | None = None,
    threshold: float | None = None,
    engine: EngineName | None = None,
    **reading: Any,
) -> Audit:
    """Shows where a model fails, and adds that to its run's report.

    Args:
        model: Anything that `load` takes.
        data: Labelled texts for the probes to perturb, as in `fit`. By default, the cases.
        cases: `hatecheck` or one of its kin such as `hatecheck-es`, cases in its layout, a list of
            those, or `"none"`.
        split: The split of `data` to use.
        threshold: The lowest hate score that flags a text. By default, a text is flagged if the
            model holds it for hate or, with no calibration, gives it a hateful label.
        engine: `onnx` or `tensorflow`, as in `load`.
        **reading: How to read `data`, as in `fit`.

    Returns:
        Accuracy by function and by group, false alarms by dialect, and what obfuscation and length
        do to the scores.

    Examples:
        >>> hatekeras.audit(run).accuracy("non_hateful")
    """
    sources, options = sources_in(data), data_options(reading)
    suites = [source for source in sources_in(cases) if source != "none"]
    if (not suites or split) and not sources:
        flag = "--split" if split else "--cases none"
        raise HatekerasError(f"{flag} needs --data. Name labelled texts, or leave it out.")
    if threshold is not None and not 0 <= threshold <= 1:
        raise HatekerasError(f"--threshold got {threshold}. Give a hate score from 0 to 1.")
    found = find_model(model, engine)
    manifest, run = found.manifest, found.find_run()
    suite, caveats = None, list(manifest.caveats)
    try:
        suite = load_suite(suites, options) if suites else None
    except UnavailableError as error:
        # The probes of identities need no file, so an audit with no network still says something.
        logger.warning("%s", error)
        caveats.append("HateCheck could not be downloaded, so its cases were not scored.")
    corpus = labelled_data(manifest, run, sources, options) if sources else None
    if suite and run and (unseen := _unseen(run, suite)) != suite:
        learnt, suite = len(suite.cases) - len(unseen.cases), unseen
        caveats.append(f"Cases left out because the model learnt from their text: {learnt:,}.")
    rows, classifier = _probed_rows(manifest.task, run, suite, corpus, split), open_model(found)
    prober, measured = Prober(classifier.outputs, classifier.flags), None
    if threshold is not None:
        prober = Prober(classifier.outputs, lambda outputs: outputs["hate_score"] >= threshold)
    if suite:
        logger.info("Scoring the %s cases of %s", f"{len(suite.cases):,}", suite.name)
        outputs = classifier.outputs(case.text for case in suite.cases)
        measured = measure_cases(suite, prober.flags(outputs), outputs.get("decision"))
        if unreadable := outputs["unreadable"].sum():
            message = f"{unreadable:,} cases are in a language that the model cannot read."
            met = outputs["language"][outputs["unreadable"]] if "language" in outputs else [None]
            caveats.append(with_other_model(message, manifest, met))
    logger.info("Probing identities, obfuscation and lengths")
    dialects = None
    # An export of format 1 does not record its languages.
    if "en" in (manifest.languages or ["en"]):
        dialects = _dialects(rows if sources else None, run, prober, caveats)
    result = Audit(
        model=manifest.name,
        threshold=manifest.flagged_from if threshold is None else threshold,
        calibration=manifest.calibration and manifest.calibration.checksum,
        cases=measured,
        probed=rows.name,
        identities=prober.identities(),
        dialects=dialects,
        swaps=prober.swaps(rows),
        disguises=prober.obfuscation(rows),
        lengths=prober.lengths(rows),
        caveats=caveats,
    )
    if run:
        _keep(run, result)
    return result


def _dialects(
    own: Labelled | None, run: Run | None, prober: Prober, caveats: list[str]
) -> Dialects | None:
    """Where dialect cannot be measured, adds the reason to `caveats`."""
    try:
        tagger = DialectTagger.published()
        rows = own or default_tweets(run.has_learnt if run else None)
    except UnavailableError as error:
        logger.warning("%s", error)
        caveats.append("Dialect was not measured, since its files could not be downloaded.")
        return None
    found = measure_dialects(rows, tagger, lambda texts: prober.flags(prober.score(texts)))
    if not found:
        caveats.append(
            f"Dialect was not measured: {rows.name} needs {LEAST_TEXTS} harmless texts in "
            "African-American English and as many others. Without --data, public tweets are used."
        )
    return found


def _keep(run: Run, result: Audit) -> None:
    try:
        run.add(result)
        logger.info("The audit is in %s", write_report(run))
    except HatekerasError as error:
        # A gate in CI must still work on a model that is mounted read-only.
        logger.warning("The audit is not kept with the run. %s", error)


def _probed_rows(
    task: Task, run: Run | None, suite: Suite | None, corpus: Corpus | None, split: str | None
) -> Labelled:
    if corpus is not None:
        split, rows = select_rows(align(corpus, task), split, ("validation", "test"))
        if run and (learnt := run.has_learnt(rows.texts)).any():
            logger.info("Rows left out because the model learnt from their text: %d", learnt.sum())
            rows = rows.take(~learnt)
        rows = rows.labelled
        kinds = (rows.texts[kind].tolist() for kind in (rows.is_hateful, ~rows.is_hateful))
        return Labelled(rows.name if split == "all" else f"{rows.name} {split}", *kinds)
    name, cases = suite or ("", [])
    # HateCheck's `spell_` cases are already obfuscated.
    plain = [case for case in cases if not case.function.startswith("spell_")]
    return Labelled(name, *([c.text for c in plain if c.is_hateful is k] for k in (True, False)))


def _unseen(run: Run, suite: Suite) -> Suite:
    cases = list(compress(suite.cases, ~run.has_learnt(case.text for case in suite.cases)))
    if not cases:
        raise HatekerasError(
            f"The model learnt from every case of {suite.name}, so they cannot test it. Pass "
            "other --cases."
        )
    return suite._replace(cases=cases)
