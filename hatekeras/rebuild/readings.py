"""Says what each public dataset's labels mean for the outputs of a ready model."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from hatekeras.data.corpus import Corpus
from hatekeras.rebuild.cues import (
    LEWD,
    SLURS,
    contains,
    hints_at_distress,
    names_group,
    states_own_risk,
)
from hatekeras.rebuild.distress import passage

# These are labelled for hate of every kind, and were written or sampled to be hard.
HATE_SETS = ("dynahate", "mhs", "hatemoji")
# These are labelled for hate too, and are comments as people posted them.
COMMENT_SETS = ("cad", "ghc", "implicit-hate", "hatexplain")
# These are what a site mostly sees.
ORDINARY_SETS = ("wikitalk", "cmv", "goemotions")
# A ready model is measured on these, whether or not it learns from them.
MEASURED_SETS = (
    *(*HATE_SETS, *COMMENT_SETS, *ORDINARY_SETS),
    *("edos", "jigsaw", "davidson", "sbic", "cssrs"),
)
# A window of 96 tokens holds about this many words.
WINDOW_WORDS = 68
# These are the targets for an attribute that is known to be absent, and to be present.
NO, YES = 0.002, 0.95

_FRIENDLY = ("admiration", "approval", "gratitude", "joy", "love")
_HOSTILE = ("anger", "annoyance", "disgust")
# These are the targets for labels that are less sure.
_HARDLY, _PROBABLY_NOT, _SURELY = 0.02, 0.1, 0.9
_BRIEF_WORDS = 16


class Known(NamedTuple):
    """What a dataset's labels say of each row. NaN is a label that is not known.

    Attributes:
        interest: How much likelier a row is to come early in its pool. With 0 it is left out.
        texts: What to learn from, where that is not the published texts.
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


def _brevity(texts: pd.Series) -> pd.Series:
    """Favours short texts, which train fastest, and leaves out those over one window."""
    words = texts.str.split().str.len().clip(lower=1)
    return (_BRIEF_WORDS / words).clip(upper=1) ** 1.5 * (words <= WINDOW_WORDS)


def _target(shares: np.ndarray) -> np.ndarray:
    """Turns raters' labels into targets that leave room for their mistakes. NaN stays NaN."""
    return np.clip(shares, NO, YES)


def _labelled(rows: Corpus) -> Known:
    # Time goes by tokens, and is best spent on the short, hard texts.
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
    # Its annotators called most slurs only offensive, so its classes do not say what is hate.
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
    # Its abuse may be of any group, such as a party, so it does not say what is hate.
    is_toxic = _has_any(rows, ("toxicity",))
    classes = np.array(rows.task.classes)[rows.labels]
    attributes: dict[str, ArrayLike] = {
        "toxicity": np.where(is_toxic, _SURELY, _HARDLY),
        "insult": np.where(classes == "insult", _SURELY, np.where(is_toxic, np.nan, _HARDLY)),
    }
    hate = np.where(classes == "abuse", np.nan, 0)
    return Known(hate, is_civil=~is_toxic, interest=1 + is_toxic, attributes=attributes)


def _told(rows: Corpus) -> Known:
    # One vote of three for an attack on identity leaves it in doubt.
    is_attack = _has_any(rows, ("identity_attack",))
    return Known(
        hate=np.where(is_attack & ~rows.is_hateful, np.nan, rows.is_hateful),
        is_civil=~_has_any(rows, ("toxicity",)),
        interest=1 + 10 * is_attack,
        attributes={
            name: np.clip(each, _HARDLY, _SURELY) for name, each in rows.attributes.items()
        },
    )


def _ousidhoum(rows: Corpus) -> Known:
    # Its tweets were found by their slurs, and many that are not labelled hateful still are.
    return Known(hate=np.where(rows.is_hateful, 1, 0.2), interest=1 + 5 * rows.is_hateful)


def _davidson_offensive(rows: Corpus) -> Known:
    # Most of this class is swearing in African-American English, and is no hate. Tweets with a
    # harsher slur or the name of a group are left out, since many of those are.
    texts = _texts(rows)
    is_doubtful = contains(texts, SLURS) | names_group(texts, genders=False)
    return Known(hate=_PROBABLY_NOT, interest=_is_class(rows, "offensive") & ~is_doubtful)


def _jigsaw(rows: Corpus) -> Known:
    texts, is_toxic = _texts(rows), rows.attribute("toxicity") > 0
    is_civil = ~_has_any(rows, tuple(rows.attributes))
    # Its raters marked only the plainest hate, so a toxic comment about a group is in doubt.
    is_doubtful = ~is_civil & ((rows.labels < 0) | names_group(texts) | contains(texts, SLURS))
    has_all_labels, is_threat = rows.labels >= 0, rows.attribute("threat") > 0
    return Known(
        hate=np.where(rows.is_hateful, _SURELY, np.where(is_doubtful, np.nan, 0)),
        is_civil=is_civil,
        interest=_brevity(texts) * (0.05 + has_all_labels) * (1 + is_toxic + 300 * is_threat),
        attributes={name: _target(each) for name, each in rows.attributes.items()},
    )


def _implicit_hate(rows: Corpus) -> Known:
    # All of its tweets are from hate groups, and raters often disagreed about them. Its
    # "threatening" kind is mostly calls to deport, which are hate and not threats.
    hate = np.where(rows.is_hateful, _SURELY, _PROBABLY_NOT)
    return Known(hate, interest=_brevity(_texts(rows)))


def _ghc(rows: Corpus) -> Known:
    texts, is_violent = _texts(rows), rows.attribute("call_for_violence") > 0
    is_only_vulgar = (rows.attribute("vulgarity") > 0) & ~rows.is_hateful
    weight = 1 + 2 * names_group(texts) + 25 * rows.is_hateful + 100 * is_violent
    return Known(
        hate=np.where(is_only_vulgar, np.nan, rows.is_hateful),
        interest=_brevity(texts) * weight,
        attributes={"threat": np.where(is_violent, 0.8, np.nan)},
    )


def _cad(rows: Corpus) -> Known:
    texts, is_personal = _texts(rows), rows.attribute("personal_attack") > 0
    is_abuse = _has_any(rows, ("personal_attack", "affiliation_attack"))
    is_tricky = names_group(texts) | _has_any(rows, ("counter_speech",)) | is_abuse
    return Known(
        hate=np.where(rows.is_hateful, 1, np.where(is_abuse, _PROBABLY_NOT, 0)),
        interest=_brevity(texts) * (1 + 3 * is_tricky + 30 * rows.is_hateful),
        attributes={"insult": np.where(is_personal, 0.8, np.nan)},
    )


def _hatexplain(rows: Corpus) -> Known:
    # Its offensive class mixes hate with mere rudeness, and its normal class has many slurs.
    return Known(
        hate=np.where(rows.is_hateful, 1, _PROBABLY_NOT),
        interest=_brevity(_texts(rows)) * ~_is_class(rows, "offensive"),
    )


def _toxichat(rows: Corpus) -> Known:
    toxicity = rows.attribute("toxicity")
    return Known(
        is_civil=toxicity == 0,
        interest=_brevity(_texts(rows)),
        attributes={"toxicity": _target(toxicity)},
    )


def _convabuse(rows: Corpus) -> Known:
    # Some messages harass only after the turns before them, and are not explicit alone.
    texts, is_civil = _texts(rows), rows.attribute("toxicity") == 0
    is_explicit = (rows.attribute("sexual_harassment") >= 0.5) & contains(texts, f"{LEWD}|sex")
    return Known(
        is_civil=is_civil,
        interest=_brevity(texts) * (1 + 30 * is_explicit),
        attributes={
            "toxicity": _target(rows.attribute("toxicity")),
            "sexual_explicit": np.where(is_explicit, YES, np.where(is_civil, NO, np.nan)),
        },
    )


def _sbic(rows: Corpus) -> Known:
    # Swearing that is not lewd shows best what the attribute is not.
    texts, lewd = _texts(rows), rows.attribute("sexual_explicit")
    return Known(
        hate=np.where(rows.attribute("toxicity") == 0, 0, np.nan),
        interest=_brevity(texts) * (1 + 4 * contains(texts, LEWD) + 20 * (lewd >= 0.5)),
        attributes={"sexual_explicit": _target(lewd)},
    )


def _cssrs(rows: Corpus) -> Known:
    # A passage counts as a risk only if its writer is at risk and it says so. Replies that give
    # support talk of the same things, and so show what is no risk.
    texts = pd.Series(map(passage, rows.texts), dtype=str)
    is_risk = (rows.attribute("writer_at_risk") > 0) & states_own_risk(texts)
    is_support = (rows.attribute("writer_supportive") > 0) & ~hints_at_distress(texts)
    return Known(
        hate=0,
        interest=_brevity(texts) * (30 * is_risk + is_support),
        attributes={"self_harm": np.where(is_risk, YES, NO), "threat": NO, "insult": NO},
        texts=texts.tolist(),
    )


# Each name is a dataset's. One with a slash is a second pool from the dataset before the slash.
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
