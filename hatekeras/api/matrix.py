"""Scores any models on any datasets, for `compare --data`."""

import logging
import os
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hatekeras.api.arguments import Place
from hatekeras.api.evaluate import without_learnt
from hatekeras.api.load import open_model
from hatekeras.api.locating import find_model
from hatekeras.data.alignment import align
from hatekeras.data.combining import concatenate
from hatekeras.data.corpus import Corpus
from hatekeras.data.entries import related_names
from hatekeras.data.labels import attribute_name
from hatekeras.data.loading import load_data
from hatekeras.data.splits import select_rows
from hatekeras.errors import HatekerasError, quoted
from hatekeras.evaluation.matrix import Learnt, Matrix, column_of
from hatekeras.evaluation.outside_scores import OutsideScores
from hatekeras.evaluation.predictions import Predictions
from hatekeras.evaluation.rivals import Rivals, compare_decisions
from hatekeras.evaluation.score_matching import BY_ORDER
from hatekeras.files.tables.table import DataOptions
from hatekeras.policy.judge import Comment
from hatekeras.policy.loading import Policy
from hatekeras.reports.progress import tracked
from hatekeras.runs.manifests import UNKNOWN_DATA
from hatekeras.runs.run import Run
from hatekeras.runs.seeds import other_seeds
from hatekeras.scoring.classifier import Classifier
from hatekeras.scoring.engines import PROBE_TEXTS, Outputs
from hatekeras.scoring.resolver import Model
from hatekeras.tasks import HATEFUL_OR_NOT

logger = logging.getLogger(__name__)

_HATE = "hate"


class _Test(NamedTuple):
    """One dataset that the models are compared on.

    `question` is what is measured: "hate", or an attribute such as "toxicity". `rows` are the rows
    of `corpus` to score, with a yes or no label for that question.
    """

    corpus: Corpus
    rows: Corpus
    split: str
    question: str


def score_matrix(
    models: Sequence[Place],
    sources: Sequence[str],
    split: str | None,
    options: DataOptions,
    policy: Policy | None = None,
    outside: OutsideScores | None = None,
) -> Matrix:
    opened = [find_model(model) for model in models]
    if policy:
        for each in opened:
            policy.check(each.manifest.task)
    found = dict(zip(_names(models, opened), opened, strict=True))
    runs = {name: each.find_run() for name, each in found.items()}
    attributes = {name for each in opened for name in each.manifest.task.attributes}
    known = list(filter(None, runs.values()))
    score_columns = outside.score_columns if outside and not outside.tables else ()
    loaded = [_test(source, split, options, known, attributes, score_columns) for source in sources]
    tests = dict(zip(_distinct(sources, [each.rows.name for each in loaded]), loaded, strict=True))
    given: dict[str, dict[str, Predictions]] = {data: {} for data in tests}
    if outside:
        for data, source in zip(tests, sources, strict=True):
            tests[data], given[data] = _with_outside_scores(tests[data], source, outside)
            if clash := given[data].keys() & found.keys():
                raise HatekerasError(
                    f"{quoted(clash)} names both a model and outside scores. Rename the scores."
                )

    scored: dict[str, dict[str, list[Predictions]]] = {data: {} for data in tests}
    levels: dict[str, dict[str, list[int]]] = {data: {} for data in tests}
    rates, held_attributes = {}, set[str]()
    for name, model in found.items():
        run = runs[name]
        repeats = [find_model(each.folder) for each in (other_seeds(run) if run else ())]
        answerable = (_HATE, *model.manifest.task.attributes)
        asked = {data: test for data, test in tests.items() if test.question in answerable}
        # The generator opens the models one by one, so that they are not all in memory at once.
        for classifier in (open_model(each, policy) for each in (model, *repeats)):
            classifier.outputs(PROBE_TEXTS)
            started = time.perf_counter()
            for data, test in asked.items():
                logger.info("%s scores %s rows of %s", name, f"{len(test.rows):,}", data)
                outputs = classifier.outputs(tracked(test.rows.texts.tolist()))
                scored[data].setdefault(name, []).append(_predictions(classifier, test, outputs))
                if len(found) == 2 and name not in levels[data]:
                    rulings = classifier.rulings(list(map(Comment, test.rows.texts)), outputs)
                    levels[data][name] = [ruling.level for ruling in rulings]
                    held_attributes.update(classifier.judge.rules.in_use)
            count = sum(len(test.rows) for test in asked.values())
            rates[name] = count / (time.perf_counter() - started)

    columns = {}
    for data, test in tests.items():
        learnt = {name: _learnt(runs[name], test) for name in found}
        for name, predictions in given[data].items():
            scored[data][name], learnt[name] = [predictions], "outside"
        columns[data] = column_of(test.question, scored[data], learnt)
    caveats = [f"{name}: {note}" for name, each in found.items() for note in each.manifest.caveats]
    caveats += [f"{data}: {note}" for data, test in tests.items() for note in test.rows.caveats]
    if outside:
        caveats.append(f"For macro-F1, an outside score of {outside.yes_from:g} or more is a yes.")
        caveats += [
            f"{data}: {name} ranks worse than chance. Its scores may be for the harmless class."
            for data, column in columns.items()
            for name in given[data]
            if (area := column.cells[name].roc_auc) is not None and area < 0.5
        ]
    both = [(tests[data], each) for data, each in levels.items() if len(each) == 2]
    decisions = _rivals(both, held_attributes) if both else None
    return Matrix(
        columns=columns, texts_per_second=rates, caveats=tuple(caveats), decisions=decisions
    )


def _rivals(
    judged: Sequence[tuple[_Test, dict[str, list[int]]]], held_attributes: set[str]
) -> Rivals:
    """Compares two models' decisions (allow, review or block) over all the datasets together.

    A comment counts as harmful if it is hateful or has one of `held_attributes`, the attributes for
    which a model's rules hold comments.
    """
    rows = concatenate([test.rows for test, _ in judged])
    others = (rows.attribute(name) >= 0.5 for name in held_attributes)
    is_harmful = np.any([rows.is_hateful, *others], axis=0)
    is_known, weights = is_harmful | (rows.labels >= 0), rows.fair_weights()
    levels = {
        name: np.concatenate([each[name] for _, each in judged])[is_known] for name in judged[0][1]
    }
    return compare_decisions(
        levels, is_harmful[is_known], None if weights is None else weights[is_known]
    )


def _names(models: Sequence[Place], opened: Sequence[Model]) -> list[str]:
    return _distinct([os.fspath(each) for each in models], [each.manifest.name for each in opened])


def _distinct(given: Sequence[str], names: Sequence[str]) -> list[str]:
    """Returns `names`, but with the user's own argument in place of any name that is repeated."""
    if twice := {each for each in given if given.count(each) > 1}:
        raise HatekerasError(f"{quoted(twice)} is given twice. Leave one out.")
    pairs = zip(given, names, strict=True)
    return [name if names.count(name) == 1 else str(typed) for typed, name in pairs]


def _test(
    source: str,
    split: str | None,
    options: DataOptions,
    runs: Sequence[Run],
    attributes: set[str],
    score_columns: Sequence[str],
) -> _Test:
    trained_with = next((run.manifest.data.options for run in runs if run.is_measured), None)
    task = HATEFUL_OR_NOT.with_attributes(attributes)
    corpus = load_data([source], options, "standard", task, trained_with)
    is_own = split is None and any(run.is_trained_on(corpus) for run in runs)
    chosen, rows = select_rows(align(corpus, HATEFUL_OR_NOT), "test" if is_own else split)
    for run in runs:
        run.warn_if_it_may_have_learnt(corpus)
        rows = without_learnt(run, rows) if split is None else rows
    # A column of scores that is named like an attribute, such as `toxicity`, is not a label.
    not_labels = set(map(attribute_name, score_columns))
    kept = {name: shares for name, shares in rows.attributes.items() if name not in not_labels}
    rows = replace(rows, attributes=kept)
    if rows.class_counts().any():
        # A row that is labelled only for an attribute, such as a threat, is no use for the hate
        # metrics. It is kept because the comparison of decisions uses it.
        return _Test(corpus, rows.take((rows.labels >= 0) | rows.has_attribute), chosen, _HATE)
    question = next((name for name in rows.attributes if name in attributes), None)
    if question is None:
        raise HatekerasError(
            f"'{rows.name}' labels only {quoted(rows.attributes)}, which no model here scores. "
            "Give data that labels hate."
        )
    rows = rows.take(np.isfinite(rows.attribute(question)))
    answers = (rows.attribute(question) >= 0.5).astype(int)
    return _Test(corpus, replace(rows, labels=answers), chosen, question)


def _with_outside_scores(
    test: _Test, source: str, outside: OutsideScores
) -> tuple[_Test, dict[str, Predictions]]:
    """Keeps the rows that every outside system scored, since a paired test needs the same rows."""
    matched = outside.of_rows(test.rows, source)
    systems = {name: each.scores for name, each in matched.items()}
    if by_order := [name for name, each in matched.items() if each.key == BY_ORDER]:
        caveat = (
            f"The scores of {quoted(by_order)} have no texts or ids, so they were matched by "
            "order. Their figures are wrong if that is not the order of the data."
        )
        test = test._replace(rows=replace(test.rows, caveats=(*test.rows.caveats, caveat)))
    is_scored = np.logical_and.reduce([np.isfinite(scores) for scores in systems.values()])
    if not is_scored.any():
        raise HatekerasError(
            f"No row of '{test.rows.name}' has a score from each of {quoted(systems)}. Compare "
            "them one at a time."
        )
    if not is_scored.all():
        caveat = (
            "Rows left out for all because an outside system has no score for them: "
            f"{(~is_scored).sum():,} of {len(is_scored):,}."
        )
        rows = replace(test.rows.take(is_scored), caveats=(*test.rows.caveats, caveat))
        test = test._replace(rows=rows)
    return test, {
        name: _two_class(test, scores[is_scored], scores[is_scored] >= outside.yes_from)
        for name, scores in systems.items()
    }


def _predictions(classifier: Classifier, test: _Test, outputs: Outputs) -> Predictions:
    attribute = None if test.question == _HATE else test.question
    scores, is_yes = classifier.column(outputs, attribute), classifier.flags(outputs, attribute)
    return _two_class(test, scores, is_yes)


def _two_class(test: _Test, scores: np.ndarray, is_yes: np.ndarray) -> Predictions:
    found = Predictions.of_split(test.rows, np.stack([1 - scores, scores], axis=1))
    found = replace(found, answers=is_yes.astype(int), weights=test.rows.fair_weights())
    return replace(found, split=test.split).take(test.rows.labels >= 0)


def _learnt(run: Run | None, test: _Test) -> Learnt:
    if run is None:
        return "unknown"
    if run.has_learnt(test.rows.texts).any():
        return "rows"
    learnt = set(run.manifest.learnt_data)
    if learnt & related_names(test.corpus.name) or run.is_trained_on(test.corpus):
        return "dataset"
    return "unknown" if UNKNOWN_DATA in learnt else "nothing"
