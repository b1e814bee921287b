"""`hatekeras.audit`, which tests a model for failures and for bias."""

import logging
from collections.abc import Sequence
from itertools import compress
from typing import Any

import numpy as np

from hatekeras.api.arguments import Data, Place, data_options, public, sources_in
from hatekeras.api.labelled import labelled_data
from hatekeras.api.load import open_model
from hatekeras.api.locating import find_model
from hatekeras.data.alignment import align
from hatekeras.data.corpus import Corpus
from hatekeras.data.dialect import DialectTagger
from hatekeras.data.entries import dataset_names
from hatekeras.data.labels import attribute_name
from hatekeras.data.splits import select_rows
from hatekeras.errors import HatekerasError, UnavailableError, quoted
from hatekeras.evaluation.audit.bias import measure_bias
from hatekeras.evaluation.audit.bias_results import Bias
from hatekeras.evaluation.audit.cases import Suite, load_suite
from hatekeras.evaluation.audit.dialect import LEAST_TEXTS, default_tweets, measure_dialects
from hatekeras.evaluation.audit.identity_columns import read_identities
from hatekeras.evaluation.audit.mentions import find_mentions
from hatekeras.evaluation.audit.probes import Labelled, Prober, failed_cases, measure_cases
from hatekeras.evaluation.audit.results import Audit, Dialects
from hatekeras.files.tables.table import DataOptions
from hatekeras.reports.page import write_report
from hatekeras.reports.progress import tracked
from hatekeras.runs.cache import is_cached
from hatekeras.runs.run import Run
from hatekeras.runtime import EngineName
from hatekeras.scoring.classifier import Classifier
from hatekeras.scoring.unreadable import with_multilingual_hint
from hatekeras.tasks import Task

logger = logging.getLogger(__name__)


@public
def audit(
    model: Place,
    data: Data = None,
    *,
    cases: Data = "hatecheck",
    split: str | None = None,
    identity_column: str | Sequence[str] = (),
    attribute: str | None = None,
    threshold: float | None = None,
    engine: EngineName | None = None,
    **reading: Any,
) -> Audit:
    """Shows where a model fails, and adds that to its run's report.

    An audit of your own data or cases is not stored for a model that is in the cache.

    Args:
        model: Anything that `load` takes.
        data: Labelled texts, as in `fit`, on which bias is measured and which the probes perturb.
            By default the probes perturb the cases, and bias is not measured.
        cases: `hatecheck` or one of its kin such as `hatecheck-es`, cases in its layout, a list of
            those, or `"none"`.
        split: The split of `data` to use.
        identity_column: The columns of `data` that say which groups each text is about: a column
            of names, or one of shares for each group. By default, groups are found in the texts.
        attribute: Measure bias in this attribute's score, such as `toxicity`, in place of hate's.
        threshold: The lowest hate score that flags a text. By default, a text is flagged if the
            model holds it for hate or, with no calibration, gives it a hateful label.
        engine: `onnx` or `tensorflow`, as in `load`.
        **reading: How to read `data`, as in `fit`.

    Returns:
        Accuracy by function and by group, bias AUCs, false alarms by dialect, and what obfuscation
        and length do to the scores.

    Examples:
        >>> hatekeras.audit(run).accuracy("non_hateful")
        >>> hatekeras.audit(run, frame, identity_column="group").bias.to_frame()
    """
    sources, options = sources_in(data), data_options(reading)
    suites = [source for source in sources_in(cases) if source != "none"]
    columns = (identity_column,) if isinstance(identity_column, str) else tuple(identity_column)
    needing_data = {
        "--split": split,
        "--identity-column": columns,
        "--attribute": attribute,
        "--cases none": not suites,
    }
    for flag, is_given in needing_data.items():
        if is_given and not sources:
            raise HatekerasError(f"{flag} needs --data. Name labelled texts, or leave it out.")
    if threshold is not None and not 0 <= threshold <= 1:
        raise HatekerasError(f"--threshold got {threshold}. Give a hate score from 0 to 1.")
    found = find_model(model, engine)
    manifest, run = found.manifest, found.find_run()
    suite, caveats = None, list(manifest.caveats)
    try:
        suite = load_suite(suites, options) if suites else None
    except UnavailableError as error:
        # The identity probes need no download, so an audit can go on without a network.
        logger.warning("%s", error)
        caveats.append("HateCheck could not be downloaded, so its cases were not scored.")
    corpus = labelled_data(manifest, run, sources, options) if sources else None
    if suite and run and (unseen := _unseen(run, suite)) != suite:
        learnt, suite = len(suite.cases) - len(unseen.cases), unseen
        caveats.append(f"Cases left out because the model learnt from their text: {learnt:,}.")
    classifier, bias = open_model(found), None
    if corpus is None:
        rows = _plain_cases(suite)
    else:
        name, own = _own_rows(manifest.task, run, corpus, split)
        kinds = (own.is_hateful, ~own.is_hateful & (own.labels >= 0))
        rows = Labelled(name, *(own.texts[kind].tolist() for kind in kinds))
        bias = _bias(classifier, name, own, attribute, sources, columns, options)
        if own.weights is not None and not own.weights.all():
            caveats.append("Bias was measured on verdicts that cannot stand for all comments.")
    prober = Prober(classifier.outputs, classifier.flags)
    if threshold is not None:
        prober = Prober(classifier.outputs, lambda outputs: outputs["hate_score"] >= threshold)
    measured = failed = None
    if suite:
        logger.info("Scoring the %s cases of %s", f"{len(suite.cases):,}", suite.name)
        outputs = classifier.outputs(case.text for case in suite.cases)
        flagged = prober.flags(outputs)
        measured = measure_cases(suite, flagged, outputs.get("decision"))
        failed = failed_cases(suite, flagged, outputs["hate_score"])
        if unreadable := outputs["unreadable"].sum():
            message = f"{unreadable:,} cases are in a language that the model cannot read."
            met = outputs["language"][outputs["unreadable"]] if "language" in outputs else [None]
            caveats.append(with_multilingual_hint(message, manifest, met))
    logger.info("Probing identities, obfuscation and lengths")
    dialects = None
    # An export from the first release (format 1) does not record its languages.
    if "en" in (manifest.languages or ["en"]):
        dialects = _dialects(rows if sources else None, run, prober, caveats)
    result = Audit(
        model=manifest.name,
        threshold=manifest.flagged_from if threshold is None else threshold,
        calibration=manifest.calibration and manifest.calibration.checksum,
        cases=measured,
        failed_cases=failed,
        bias=bias,
        probed=rows.name,
        identities=prober.identities(),
        dialects=dialects,
        swaps=prober.swaps(rows),
        disguises=prober.obfuscation(rows),
        lengths=prober.lengths(rows),
        caveats=caveats,
    )
    if run:
        _keep(run, result, is_public=set(sources + suites) <= set(dataset_names()))
    return result


def _dialects(
    own: Labelled | None, run: Run | None, prober: Prober, caveats: list[str]
) -> Dialects | None:
    """Measures false alarms by dialect. If that is not possible, adds the reason to `caveats`."""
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


def _keep(run: Run, result: Audit, *, is_public: bool) -> None:
    """Stores the audit with its run. `is_public` means that it used only public datasets."""
    # An audit names the user's files, columns and groups, and quotes their cases. So it must stay
    # out of the cache, which other users may read.
    if is_cached(run) and not is_public:
        logger.info(
            "This audit of your own data is not stored, since %s is in the cache, which others "
            "may share. To keep it, save what is printed.",
            run.manifest.name,
        )
        return
    try:
        run.add(result)
        logger.info("The audit is in %s", write_report(run))
    except HatekerasError as error:
        # This is only a warning, so that a check in CI can audit a model on a read-only disk.
        logger.warning("The audit is not kept with the run. %s", error)


def _own_rows(task: Task, run: Run | None, corpus: Corpus, split: str | None) -> tuple[str, Corpus]:
    """Returns a name for the chosen split, and its rows without any that the model trained on."""
    split, rows = select_rows(align(corpus, task), split, ("validation", "test"))
    if run and (learnt := run.has_learnt(rows.texts)).any():
        logger.info("Rows left out because the model learnt from their text: %d", learnt.sum())
        rows = rows.take(~learnt)
    return rows.name if split == "all" else f"{rows.name} {split}", rows


def _bias(
    classifier: Classifier,
    name: str,
    rows: Corpus,
    attribute: str | None,
    sources: Sequence[str],
    columns: tuple[str, ...],
    options: DataOptions,
) -> Bias:
    attribute = _measured_attribute(classifier, rows, attribute)
    rows = rows.take(np.isfinite(rows.attribute(attribute))) if attribute else rows.labelled
    is_positive = rows.attribute(attribute) >= 0.5 if attribute else rows.is_hateful
    texts, scores = rows.texts.tolist(), np.empty(0, np.float32)
    members = read_identities(rows, sources, columns, options) if columns else find_mentions(texts)
    if texts:
        logger.info("Scoring %s rows of %s to measure bias", f"{len(texts):,}", name)
        scores = classifier.column(classifier.outputs(tracked(texts)), attribute)
    weights = rows.weights if rows.weights is not None and rows.weights.all() else None
    question = attribute or "hate"
    return measure_bias(
        scores, is_positive, members, weights, data=name, question=question, columns=columns
    )


def _measured_attribute(classifier: Classifier, rows: Corpus, asked: str | None) -> str | None:
    """Returns the attribute whose score is checked for bias, or None for the hate score.

    If the data has no hate labels, the default is its first attribute that the model scores.
    """
    usable = [name for name in rows.attributes if name in classifier.attributes]
    if asked is None:
        return None if rows.class_counts().any() else next(iter(usable), None)
    if attribute_name(asked) not in usable:
        raise HatekerasError(
            f"--attribute {asked} needs both scores and labels. The model scores "
            f"{quoted(classifier.attributes) or 'no attribute'}, and the data labels "
            f"{quoted(rows.attributes) or 'none'}. --attribute-column names a column of labels."
        )
    return attribute_name(asked)


def _plain_cases(suite: Suite | None) -> Labelled:
    name, cases = suite or ("", [])
    # HateCheck's `spell_` cases are already obfuscated, so the probes must not start from them.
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
