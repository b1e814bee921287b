"""Maps the labels of the Turkish, Chinese, Korean, Hindi, Arabic and French sets to targets.

Most of them mark a text as offensive, which teaches `toxicity` alone. An offensive text is an
insult, or hate, only if a finer label or a cue also says so. Otherwise those targets stay unknown.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from hatekeras.data.corpus import Corpus
from hatekeras.rebuild.foreign_cues import ABOUT_PREJUDICE, GROUP_ATTACKS, INSULTS, matches
from hatekeras.rebuild.readings import HARDLY, NO, PROBABLY_NOT, SURELY, Known, brevity

# This is the soft target for a positive label that rests on a cue, or on raters who often err.
PROBABLY = 0.75
# This gives the language of each training set that is not in English.
SET_LANGUAGES = {
    "gahd": "de",
    "germeval2018": "de",
    "told-br": "pt",
    "ousidhoum-fr": "fr",
    "mlma-fr": "fr",
    "toxifrench": "fr",
    "ousidhoum-ar": "ar",
    "mlma-ar": "ar",
    "arabic-comments": "ar",
    "offenseval-tr": "tr",
    "cold": "zh",
    "kmhas": "ko",
    "uli": "hi",
}


def language_of(source: str) -> str:
    return SET_LANGUAGES.get(source, "en")


def _has_cue(rows: Corpus, cues: dict[str, str]) -> np.ndarray:
    return matches(rows.texts, cues[SET_LANGUAGES[rows.name]])


def _is(rows: Corpus, attribute: str) -> np.ndarray:
    return rows.attribute(attribute) >= 0.5


def _known(
    rows: Corpus,
    is_toxic: np.ndarray,
    is_civil: np.ndarray,
    *,
    hate: ArrayLike,
    is_insult: np.ndarray,
    weight: ArrayLike,
    **attributes: ArrayLike,
) -> Known:
    """Builds the targets that all of these sets share. A row of neither kind is left out.

    Args:
        hate: The hate target of the toxic rows. That of a civil row is 0.
        weight: The sampling weight of the toxic rows. That of a civil row is 1.
        attributes: Further targets, which replace the shared ones.
    """

    def target(if_toxic: ArrayLike, if_civil: float) -> np.ndarray:
        return np.select([is_toxic, is_civil], [np.asarray(if_toxic, float), if_civil], np.nan)

    shared: dict[str, ArrayLike] = {
        "toxicity": target(SURELY, HARDLY),
        "insult": target(np.where(is_insult, SURELY, np.nan), HARDLY),
        "identity_attack": target(hate, HARDLY),
        "severe_toxicity": target(np.nan, NO),
        "threat": target(np.nan, NO),
    }
    texts = pd.Series(rows.texts, dtype=str)
    interest = brevity(texts, SET_LANGUAGES[rows.name]) * np.nan_to_num(target(weight, 1))
    return Known(target(hate, 0), is_civil, interest=interest, attributes=shared | attributes)


def _offenseval(rows: Corpus) -> Known:
    # Its raters marked swearing as offensive too, so the other tweets have none.
    is_toxic, is_insult = _is(rows, "toxicity"), _has_cue(rows, INSULTS)
    return _known(
        rows,
        is_toxic,
        ~is_toxic,
        hate=np.nan,
        is_insult=is_insult,
        weight=3 + 10 * is_insult,
        profanity=np.where(is_toxic, np.nan, HARDLY),
    )


def _cold(rows: Corpus) -> Known:
    # A model helped to label these rows, and it often took a complaint about discrimination for an
    # offence. So a text about prejudice is never a positive for hate or insult.
    is_toxic, is_complaint = _is(rows, "toxicity"), matches(rows.texts, ABOUT_PREJUDICE)
    is_hate, is_insult = (_has_cue(rows, each) & ~is_complaint for each in (GROUP_ATTACKS, INSULTS))
    return _known(
        rows,
        is_toxic,
        ~is_toxic,
        hate=np.where(is_hate, PROBABLY, np.nan),
        is_insult=is_insult,
        weight=0.7 + 3 * (is_hate | is_insult),
    )


def _kmhas(rows: Corpus) -> Known:
    # Abuse for someone's politics or looks is an insult, and is not hate.
    is_toxic, is_hate = _is(rows, "toxicity"), _is(rows, "identity_attack")
    return _known(
        rows,
        is_toxic,
        ~is_toxic,
        hate=np.where(is_hate, SURELY, PROBABLY_NOT),
        is_insult=_is(rows, "affiliation_attack") | _is(rows, "appearance_attack"),
        weight=1.2,
        profanity=np.where(_is(rows, "profanity"), SURELY, np.where(is_toxic, np.nan, HARDLY)),
    )


def _uli(rows: Corpus) -> Known:
    # Most tweets had one rater, who was not asked about religion or caste and passed some plain
    # abuse. So a tweet with an insult is never civil, and gendered abuse is hate only with a slur.
    is_insult = _has_cue(rows, INSULTS)
    is_hate = _is(rows, "gendered_abuse") & _has_cue(rows, GROUP_ATTACKS)
    return _known(
        rows,
        _is(rows, "toxicity"),
        (rows.attribute("toxicity") == 0) & ~is_insult,
        hate=np.where(is_hate, PROBABLY, np.nan),
        is_insult=is_insult,
        weight=0.7 + 2 * is_insult,
    )


def _arabic_comments(rows: Corpus) -> Known:
    is_toxic = _is(rows, "toxicity")
    return _known(
        rows,
        is_toxic,
        ~is_toxic,
        hate=np.where(rows.is_hateful, PROBABLY, PROBABLY_NOT),
        is_insult=_has_cue(rows, INSULTS),
        weight=6,
        profanity=np.where(_is(rows, "profanity"), SURELY, np.where(is_toxic, np.nan, HARDLY)),
    )


def _mlma(rows: Corpus) -> Known:
    # These tweets were found by searching for slurs, and their raters often erred either way. So a
    # tweet is used only if the cue agrees with its label, and its label of hate is not used.
    is_insult = _has_cue(rows, INSULTS)
    return _known(
        rows,
        _is(rows, "toxicity") & is_insult,
        (rows.attribute("toxicity") == 0) & ~is_insult,
        hate=np.nan,
        is_insult=is_insult,
        weight=1,
    )


def _toxifrench(rows: Corpus) -> Known:
    # Its comments that are not toxic often swear, so `profanity` stays unknown.
    is_toxic = _is(rows, "toxicity")
    return _known(
        rows,
        is_toxic,
        ~is_toxic,
        hate=np.where(_has_cue(rows, GROUP_ATTACKS), PROBABLY, np.nan),
        is_insult=_has_cue(rows, INSULTS),
        weight=1,
    )


FOREIGN_READINGS: dict[str, Callable[[Corpus], Known]] = {
    "offenseval-tr": _offenseval,
    "cold": _cold,
    "kmhas": _kmhas,
    "uli": _uli,
    "arabic-comments": _arabic_comments,
    "mlma-ar": _mlma,
    "mlma-fr": _mlma,
    "toxifrench": _toxifrench,
}
