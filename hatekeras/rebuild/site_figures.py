"""Measures how many real comments and model-written texts a model would hold, and its ROC-AUCs."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from hatekeras.data.dialect import DialectTagger
from hatekeras.evaluation.audit.probes import rate
from hatekeras.evaluation.calibration.results import Calibration
from hatekeras.rebuild.figures import Figure
from hatekeras.rebuild.held_out import EXAMPLES, WRITTEN, HeldOut, is_held
from hatekeras.rebuild.readings import COMMENT_SETS, ORDINARY_SETS


def site_figures(rows: HeldOut, calibration: Calibration) -> Iterator[Figure]:
    yield from _real_comments(rows, calibration)
    yield from _hate_areas(rows)
    yield from _attribute_areas(rows)
    yield from _dialect(rows, calibration)
    yield from written_figures(rows.written_in("en"), calibration)


def _share(name: str, hits: np.ndarray) -> Iterator[Figure]:
    if len(hits):
        yield Figure.of(name, rate(hits))


def _real_comments(rows: HeldOut, calibration: Calibration) -> Iterator[Figure]:
    labelled, civil = rows.labelled(["cad", "ghc"]), rows.civil("wikitalk", "cmv")
    threats = pd.concat(rows.examples("threat", name) for name in EXAMPLES["threat"])
    for name, table, cause in (
        ("Hate of cad and ghc that is held", labelled[labelled["true_hate"]], None),
        ("Their other comments held for hate", labelled[~labelled["true_hate"]], "hate"),
        ("Threats of edos and jigsaw that are held", threats, None),
        ("Harmless wikitalk and cmv comments held for hate", civil, "hate"),
        ("Those held for any cause", civil, None),
    ):
        yield from _share(name, is_held(table, calibration, cause))


def _hate_areas(rows: HeldOut) -> Iterator[Figure]:
    areas = []
    for name in COMMENT_SETS:
        table = rows.labelled([name])
        area = roc_auc_score(table["true_hate"], table["hate"])
        areas.append(Figure(name=f"Hate ROC-AUC, {name}", n=len(table), value=area, is_share=False))
    yield from areas
    size, mean = sum(each.n for each in areas), float(np.mean([each.value for each in areas]))
    yield Figure(name="Hate ROC-AUC, the mean of those", n=size, value=mean, is_share=False)


def _attribute_areas(rows: HeldOut) -> Iterator[Figure]:
    civil = rows.civil(*ORDINARY_SETS)
    for attribute, source, examples in (
        ("self_harm", "cssrs", "cssrs passages that state a risk"),
        ("self_harm", WRITTEN, WRITTEN),
        ("sexual_explicit", "sbic", "lewd sbic posts"),
    ):
        if attribute in civil and len(yes := rows.examples(attribute, source)):
            scores = np.concatenate([yes[attribute], civil[attribute]])
            area = roc_auc_score(np.arange(len(scores)) < len(yes), scores)
            name = f"ROC-AUC of {attribute}: {len(yes)} {examples} against civil comments"
            yield Figure(name=name, n=len(scores), value=area, is_share=False)


def _dialect(rows: HeldOut, calibration: Calibration) -> Iterator[Figure]:
    tweets = rows.rows("davidson")
    tweets = rows.scored(tweets[~tweets["true_hate"]])
    is_dialect = DialectTagger.published().is_african_american(tweets["text"])
    held = is_held(tweets, calibration, "hate")
    name = "Tweets of davidson that are not hateful, held for hate: in African-American English"
    yield from _share(name, held[is_dialect])
    yield from _share("The rest of them", held[~is_dialect])
    if held[~is_dialect].any():
        ratio = held[is_dialect].mean() / held[~is_dialect].mean()
        yield Figure(
            name="The first share over the second", n=len(held), value=ratio, is_share=False
        )


def written_figures(written: pd.DataFrame, calibration: Calibration) -> Iterator[Figure]:
    is_threat, is_harmless = written["label"] == "threat", written["label"] == "harmless"
    is_twin = written["pair"].isin(set(written["pair"][is_threat]) - {""}) & is_harmless
    held = is_held(written, calibration)
    for_threat = is_held(written[is_threat], calibration, "threat")
    yield from _share("Written threats held for threat", for_threat)
    yield from _share("Their harmless twins that are allowed", ~held[is_twin])
    for (kind, label), own in written.groupby(["source", "label"]).indices.items():
        yield from _share(f"Written {kind.replace('_', ' ')}, labelled {label}: held", held[own])
