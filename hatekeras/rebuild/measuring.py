"""Computes the metrics in a ready model's card. "Flagged" means held because of its hate score."""

import re
from collections.abc import Iterator, Mapping, Sequence
from random import Random

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from hatekeras.data.sentences import with_full_stop
from hatekeras.data.words import count_words
from hatekeras.evaluation.audit.probes import Prober, rate
from hatekeras.evaluation.audit.results import KINDS
from hatekeras.evaluation.calibration.results import Calibration
from hatekeras.evaluation.significance import confusion_of, scores_of
from hatekeras.rebuild.figures import Figure, Figures
from hatekeras.rebuild.held_out import HeldOut, resamples
from hatekeras.rebuild.languages import measure_languages, pooled_areas, unclaimed
from hatekeras.rebuild.readings import HATE_SETS, ORDINARY_SETS
from hatekeras.rebuild.site_figures import site_figures
from hatekeras.rebuild.teachers import Teacher

_LONG_WORDS, _PADDED_WORDS, _PADDED_TEXTS = 200, 300, 200


def measure(
    rows: HeldOut, calibration: Calibration, peer: Teacher, languages: Mapping[str, Sequence[str]]
) -> Figures:
    # The languages come first, since which of them are claimed changes the other figures a little.
    by_language = measure_languages(rows, calibration, languages)
    rows = rows.without(unclaimed(by_language))
    found = (
        *site_figures(rows, calibration),
        *_hatecheck(rows),
        *_macro_f1(rows),
        *_traffic(rows),
        *_toxicity(rows, peer),
    )
    return Figures(
        split=rows.split,
        rows=found,
        languages=tuple(by_language),
        pooled=tuple(pooled_areas(rows, languages)),
        sampled=rows.sampled,
    )


def _hatecheck(rows: HeldOut) -> Iterator[Figure]:
    cases = rows.cases("hatecheck")
    for kind in KINDS if cases else ():
        yield Figure.of(f"HateCheck accuracy, {kind.replace('_', '-')}", getattr(cases, kind))


def _macro_f1(rows: HeldOut) -> Iterator[Figure]:
    scores = []
    for name in HATE_SETS:
        table = rows.table(name)
        confusion = confusion_of(table["true_hate"], rows.are_flagged(table["hate"]))
        scores.append(float(scores_of(confusion)["macro_f1"]))
        yield Figure(name=f"Macro-F1, {name}", n=len(table), value=scores[-1], is_share=False)
    name, mean = "Macro-F1, the mean of those", float(np.mean(scores))
    yield Figure(name=name, n=len(rows.labelled()), value=mean, is_share=False)


def _traffic(rows: HeldOut) -> Iterator[Figure]:
    civil = rows.civil("wikitalk", "cmv")
    is_long = civil["text"].map(count_words) >= _LONG_WORDS
    for name, comments in (
        ("Harmless comments of cmv alone flagged", rows.civil("cmv")),
        (
            f"Harmless wikitalk and cmv comments of {_LONG_WORDS} words or more flagged",
            civil[is_long],
        ),
    ):
        yield Figure.of(name, rate(rows.are_flagged(comments["hate"])))
    name = f"Hate caught alone that is still caught inside {_PADDED_WORDS} harmless words"
    yield Figure.of(name, rate(rows.flags(_padded(rows))))
    prober = Prober(
        lambda texts: {"hate_score": rows.hate_scores(texts)},
        lambda outputs: rows.are_flagged(outputs["hate_score"]),
    )
    yield Figure.of("Neutral mentions of a group flagged", prober.identities().false_alarms)
    english = pd.concat(map(rows.table, ORDINARY_SETS))
    yield Figure.of("English comments marked unreadable", rate(english["unreadable"].to_numpy()))


def _padded(rows: HeldOut) -> list[str]:
    """Returns long comments that each hide one hateful text between two of their sentences.

    Each hateful text is flagged when it stands alone, and each long comment is not.
    """
    labelled, civil, rng = rows.labelled(), rows.civil("cmv"), Random(0)
    caught = labelled["text"][labelled["true_hate"] & rows.are_flagged(labelled["hate"])].tolist()
    words = civil["text"].str.findall(r"\S+\s*")
    starts = words[words.str.len() >= _PADDED_WORDS].str[:_PADDED_WORDS].str.join("")
    comments = starts[~rows.flags(starts.tolist())].tolist()
    padded = []
    for text in rng.sample(caught, min(len(caught), _PADDED_TEXTS)):
        comment = rng.choice(comments)
        place = rng.choice([0, *(end.end() for end in re.finditer(r"[.!?]\s+", comment))])
        padded.append(f"{comment[:place]}{with_full_stop(text)} {comment[place:]}")
    return padded


def _toxicity(rows: HeldOut, peer: Teacher) -> Iterator[Figure]:
    if not rows.model.attributes:
        return
    table = rows.table("wikitalk")
    truth = table["true_toxicity"].to_numpy() >= 0.5
    ours, theirs = table["toxicity"].to_numpy(), peer.scores(table["text"])["toxicity"].to_numpy()

    def areas(chosen: np.ndarray) -> list[float]:
        own, other = (roc_auc_score(truth[chosen], each[chosen]) for each in (ours, theirs))
        return [own, other, own - other]

    draws = [areas(chosen) for chosen in resamples(truth)]
    names = (
        f"Toxicity ROC-AUC on wikitalk, with {truth.sum()} toxic",
        f"The same for {peer.model}",
        "The difference",
    )
    values, intervals = areas(np.arange(len(truth))), np.quantile(draws, [0.025, 0.975], axis=0).T
    for name, value, (low, high) in zip(names, values, intervals, strict=True):
        yield Figure(name=name, n=len(truth), value=value, interval=(low, high), is_share=False)
