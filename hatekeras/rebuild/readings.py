"""Maps each public dataset's own labels to training targets for a ready model's outputs."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from hatekeras.data.corpus import Corpus
from hatekeras.data.words import count_words
from hatekeras.rebuild.cues import (
    LEWD,
    SLURS,
    contains,
    hints_at_distress,
    names_group,
    states_own_risk,
)
from hatekeras.rebuild.distress import passage

# These datasets label hate of every kind, and their texts were written or sampled to be hard.
HATE_SETS = ("dynahate", "mhs", "hatemoji")
# These datasets label hate too, and their texts are real comments as people posted them.
COMMENT_SETS = ("cad", "ghc", "implicit-hate", "hatexplain")
# These datasets are ordinary, mostly harmless comments, like most of a site's traffic.
ORDINARY_SETS = ("wikitalk", "cmv", "goemotions")
# A ready model is evaluated on these datasets, whether or not it trains on them.
MEASURED_SETS = (
    *HATE_SETS,
    *COMMENT_SETS,
    *ORDINARY_SETS,
    "edos",
    "jigsaw",
    "davidson",
    "sbic",
    "cssrs",
)
# A window of 96 tokens holds about this many words.
WINDOW_WORDS = 68
# These are the soft targets for an attribute that is known to be absent, and to be present.
NO, YES = 0.002, 0.95

_FRIENDLY = ("admiration", "approval", "gratitude", "joy", "love")
_HOSTILE = ("anger", "annoyance", "disgust")
# These are the soft targets for less reliable labels: two negative ones and a positive one.
HARDLY, PROBABLY_NOT, SURELY = 0.02, 0.1, 0.9
_BRIEF_WORDS = 16


class Known(NamedTuple):
    """What a dataset's labels say of each row. NaN is a label that is not known.

    Attributes:
        interest: The row's sampling weight. A higher one tends to put it earlier in its pool, and 0
            leaves it out.
        texts: The texts to train on, if they differ from the published ones.
    """

    hate: ArrayLike = np.nan
    is_civil: ArrayLike = False
    is_friendly: ArrayLike = False
    interest: ArrayLike = 1.0
    attributes: dict[str, ArrayLike] | None = None
    texts: list[str] | None = None


def _has_any(rows: Corpus, names: tuple[str, ...]) -> np.ndarray:
    return np.any([rows.attribute(name) > 0 for name in names], axis=0)


def _texts(rows: Corpus) -> pd.Series:
    return pd.Series(rows.texts, dtype=str)


def _is_class(rows: Corpus, name: str) -> np.ndarray:
    return rows.labels == rows.task.classes.index(name)


def word_counts(texts: pd.Series, language: str) -> pd.Series:
    # English rows are counted by their spaces. `count_words` would count the few that have Chinese
    # characters differently, and so change the rows that the shipped stages take.
    return texts.str.split().str.len() if language == "en" else texts.map(count_words)


def brevity(texts: pd.Series, language: str = "en") -> pd.Series:
    """Returns sampling weights that favour short texts, which train fastest.

    A text that is longer than one window gets 0.
    """
    words = word_counts(texts, language).clip(lower=1)
    return (_BRIEF_WORDS / words).clip(upper=1) ** 1.5 * (words <= WINDOW_WORDS)


def _target(shares: np.ndarray) -> np.ndarray:
    """Clips raters' labels away from 0 and 1, as label smoothing. NaN stays NaN."""
    return np.clip(shares, NO, YES)


def _labelled(rows: Corpus) -> Known:
    # Training time grows with the number of tokens, so short texts get more sampling weight.
    words = np.array([len(text.split()) for text in rows.texts])
    return Known(rows.is_hateful, interest=np.minimum(30 / np.maximum(words, 1), 1) ** 2)


def _edos(rows: Corpus) -> Known:
    is_threat = rows.attribute("sexist_threat") > 0
    return Known(
        hate=np.where(rows.is_hateful, 1, np.nan),
        interest=1 + rows.is_hateful + 20 * is_threat,
        attributes={"threat": np.where(is_threat, 0.8, np.nan)},
    )


def _davidson(rows: Corpus) -> Known:
    # Davidson's raters labelled most slurs as only offensive, so its hate labels are not used.
    return Known(is_civil=_is_class(rows, "neither"))


def _toxic_spans(rows: Corpus) -> Known:
    interest = 1 + 30 * rows.attribute("threat") + 5 * rows.attribute("profanity")
    return Known(interest=interest, attributes=dict(rows.attributes))


def _wikitalk(rows: Corpus) -> Known:
    is_toxic = _has_any(rows, ("toxicity",))
    return Known(is_civil=~is_toxic, interest=1 + 50 * is_toxic, attributes=dict(rows.attributes))


def _cmv(rows: Corpus) -> Known:
    return Known(is_civil=~_has_any(rows, ("personal_attack",)))


def _goemotions(rows: Corpus) -> Known:
    is_civil = ~_has_any(rows, _HOSTILE)
    return Known(is_civil=is_civil, is_friendly=is_civil & _has_any(rows, _FRIENDLY))


def _germeval(rows: Corpus) -> Known:
    # GermEval's "abuse" may target any group, such as a political party, so it may not be hate.
    is_toxic = _has_any(rows, ("toxicity",))
    classes = np.array(rows.task.classes)[rows.labels]
    attributes: dict[str, ArrayLike] = {
        "toxicity": np.where(is_toxic, SURELY, HARDLY),
        "insult": np.where(classes == "insult", SURELY, np.where(is_toxic, np.nan, HARDLY)),
    }
    hate = np.where(classes == "abuse", np.nan, 0)
    return Known(hate, is_civil=~is_toxic, interest=1 + is_toxic, attributes=attributes)


def _told(rows: Corpus) -> Known:
    # If only one of the three raters saw an attack on identity, the hate label is left unknown.
    is_attack = _has_any(rows, ("identity_attack",))
    return Known(
        hate=np.where(is_attack & ~rows.is_hateful, np.nan, rows.is_hateful),
        is_civil=~_has_any(rows, ("toxicity",)),
        interest=1 + 10 * is_attack,
        attributes={name: np.clip(each, HARDLY, SURELY) for name, each in rows.attributes.items()},
    )


def _ousidhoum(rows: Corpus) -> Known:
    # These tweets were collected by searching for slurs. Many that are not labelled hateful still
    # are, so those get a target of 0.2.
    return Known(hate=np.where(rows.is_hateful, 1, 0.2), interest=1 + 5 * rows.is_hateful)


def _davidson_offensive(rows: Corpus) -> Known:
    # Davidson's "offensive" class is mostly swearing in African-American English, which is not
    # hate. Tweets with a harsher slur or a group's name often are hate, so they are left out.
    texts = _texts(rows)
    is_doubtful = contains(texts, SLURS) | names_group(texts, genders=False)
    return Known(hate=PROBABLY_NOT, interest=_is_class(rows, "offensive") & ~is_doubtful)


def _jigsaw(rows: Corpus) -> Known:
    texts, is_toxic = _texts(rows), rows.attribute("toxicity") > 0
    is_civil = ~_has_any(rows, tuple(rows.attributes))
    # Jigsaw's raters marked only the most obvious hate, so a toxic comment about a group may be
    # hateful despite its label. Its hate label is left unknown.
    is_doubtful = ~is_civil & ((rows.labels < 0) | names_group(texts) | contains(texts, SLURS))
    has_all_labels, is_threat = rows.labels >= 0, rows.attribute("threat") > 0
    return Known(
        hate=np.where(rows.is_hateful, SURELY, np.where(is_doubtful, np.nan, 0)),
        is_civil=is_civil,
        interest=brevity(texts) * (0.05 + has_all_labels) * (1 + is_toxic + 300 * is_threat),
        attributes={name: _target(each) for name, each in rows.attributes.items()},
    )


def _implicit_hate(rows: Corpus) -> Known:
    # These tweets all come from hate groups and raters often disagreed, so the targets are soft.
    # The "threatening" class is mostly calls to deport people, so it gives no `threat` target.
    hate = np.where(rows.is_hateful, SURELY, PROBABLY_NOT)
    return Known(hate, interest=brevity(_texts(rows)))


def _ghc(rows: Corpus) -> Known:
    texts, is_violent = _texts(rows), rows.attribute("call_for_violence") > 0
    is_only_vulgar = (rows.attribute("vulgarity") > 0) & ~rows.is_hateful
    weight = 1 + 2 * names_group(texts) + 25 * rows.is_hateful + 100 * is_violent
    return Known(
        hate=np.where(is_only_vulgar, np.nan, rows.is_hateful),
        interest=brevity(texts) * weight,
        attributes={"threat": np.where(is_violent, 0.8, np.nan)},
    )


def _cad(rows: Corpus) -> Known:
    texts, is_personal = _texts(rows), rows.attribute("personal_attack") > 0
    is_abuse = _has_any(rows, ("personal_attack", "affiliation_attack"))
    is_tricky = names_group(texts) | _has_any(rows, ("counter_speech",)) | is_abuse
    return Known(
        hate=np.where(rows.is_hateful, 1, np.where(is_abuse, PROBABLY_NOT, 0)),
        interest=brevity(texts) * (1 + 3 * is_tricky + 30 * rows.is_hateful),
        attributes={"insult": np.where(is_personal, 0.8, np.nan)},
    )


def _hatexplain(rows: Corpus) -> Known:
    # HateXplain's "offensive" class mixes hate with mere rudeness, so it is left out. Its "normal"
    # class has many slurs, so that gets a soft target.
    return Known(
        hate=np.where(rows.is_hateful, 1, PROBABLY_NOT),
        interest=brevity(_texts(rows)) * ~_is_class(rows, "offensive"),
    )


def _toxichat(rows: Corpus) -> Known:
    toxicity = rows.attribute("toxicity")
    return Known(
        is_civil=toxicity == 0,
        interest=brevity(_texts(rows)),
        attributes={"toxicity": _target(toxicity)},
    )


def _convabuse(rows: Corpus) -> Known:
    # Some messages are harassment only in the context of their conversation, so a message counts as
    # explicit only if it also has a sexual word.
    texts, is_civil = _texts(rows), rows.attribute("toxicity") == 0
    is_explicit = (rows.attribute("sexual_harassment") >= 0.5) & contains(texts, f"{LEWD}|sex")
    return Known(
        is_civil=is_civil,
        interest=brevity(texts) * (1 + 30 * is_explicit),
        attributes={
            "toxicity": _target(rows.attribute("toxicity")),
            "sexual_explicit": np.where(is_explicit, YES, np.where(is_civil, NO, np.nan)),
        },
    )


def _sbic(rows: Corpus) -> Known:
    # Texts with a lewd keyword get more weight, since those that only swear are hard negatives.
    texts, lewd = _texts(rows), rows.attribute("sexual_explicit")
    return Known(
        hate=np.where(rows.attribute("toxicity") == 0, 0, np.nan),
        interest=brevity(texts) * (1 + 4 * contains(texts, LEWD) + 20 * (lewd >= 0.5)),
        attributes={"sexual_explicit": _target(lewd)},
    )


def _cssrs(rows: Corpus) -> Known:
    # A passage is a positive only if its writer is labelled at risk and the passage states that
    # risk. Supportive replies discuss the same topics, so they serve as hard negatives.
    texts = pd.Series(map(passage, rows.texts), dtype=str)
    is_risk = (rows.attribute("writer_at_risk") > 0) & states_own_risk(texts)
    is_support = (rows.attribute("writer_supportive") > 0) & ~hints_at_distress(texts)
    return Known(
        hate=0,
        interest=brevity(texts) * (30 * is_risk + is_support),
        attributes={"self_harm": np.where(is_risk, YES, NO), "threat": NO, "insult": NO},
        texts=texts.tolist(),
    )


# Each key is a dataset's name. A key such as "davidson/offensive" is a second pool of its rows.
READINGS: dict[str, Callable[[Corpus], Known]] = {
    "dynahate": _labelled,
    "mhs": _labelled,
    "hatemoji": _labelled,
    "edos": _edos,
    "davidson": _davidson,
    "toxic-spans": _toxic_spans,
    "wikitalk": _wikitalk,
    "cmv": _cmv,
    "goemotions": _goemotions,
    "davidson/offensive": _davidson_offensive,
    "jigsaw": _jigsaw,
    "implicit-hate": _implicit_hate,
    "ghc": _ghc,
    "cad": _cad,
    "hatexplain": _hatexplain,
    "toxichat": _toxichat,
    "convabuse": _convabuse,
    "sbic": _sbic,
    "cssrs": _cssrs,
    "gahd": _labelled,
    "germeval2018": _germeval,
    "told-br": _told,
    "ousidhoum-fr": _ousidhoum,
    "ousidhoum-ar": _ousidhoum,
}
