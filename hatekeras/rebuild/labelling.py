"""Joins what a pool's labels say with a teacher's attributes, into one target for each output."""

import pandas as pd

from hatekeras.rebuild.cues import LEWD, contains, hints_at_distress, names_group
from hatekeras.rebuild.readings import NO
from hatekeras.tasks import KNOWN_ATTRIBUTES

ATTRIBUTES = list(KNOWN_ATTRIBUTES)
# A text that attacks no identity is toxic only as far as it is one of these.
RUDENESS, TOXICITY_PER_RUDENESS = ["insult", "profanity", "threat"], 3

# From this score for `identity_attack`, a row is not taken to be harmless unless its label says so.
_DOUBT = 0.1
# Hate is toxic and an attack on identity, though the teacher misses most that has no slur.
_TOXICITY_OF_HATE, _IDENTITY_FROM_HATE = 0.85, 0.7


def labelled(rows: pd.DataFrame, taught: pd.DataFrame) -> pd.DataFrame:
    """Returns `rows` with targets, less those that have none.

    Args:
        taught: The teacher's attributes for each row, which are NaN where it was not asked.
    """
    hate = rows["hate"].fillna(_presumed_hate(rows, taught))
    own = rows[ATTRIBUTES].astype(float)
    scores = (taught[ATTRIBUTES] + own.fillna(taught[ATTRIBUTES])) / 2
    # Threats are rare, and each of the two misses many.
    scores["threat"] = taught["threat"].clip(lower=own["threat"])
    scores = scores.fillna(own)
    # The teacher finds the mere name of a group toxic.
    is_mention = (hate == 0) & names_group(rows["text"])
    rudeness = TOXICITY_PER_RUDENESS * scores[RUDENESS].max(axis=1)
    scores["toxicity"] = scores["toxicity"].clip(upper=rudeness.where(is_mention))
    scores["toxicity"] = scores["toxicity"].clip(lower=_TOXICITY_OF_HATE * hate)
    identity = scores["identity_attack"]
    scores["identity_attack"] += (_IDENTITY_FROM_HATE * (hate - identity)).fillna(0)
    scores = scores.fillna(_presumed_absent(rows, hate))
    rows = rows.assign(hate=hate, **scores)
    return rows.dropna(subset=["hate", *ATTRIBUTES], how="all")


def _presumed_absent(rows: pd.DataFrame, hate: pd.Series) -> pd.DataFrame:
    """Few datasets label self-harm or sexual text, and both need examples of other talk.

    A row gives one only if raters have judged it and no word of it casts doubt. Hateful and rude
    texts are often lewd, so only civil ones count as not explicit.
    """
    is_civil, text = rows["is_civil"].astype(bool), rows["text"]
    absent = {
        "self_harm": (is_civil | hate.notna()) & ~hints_at_distress(text),
        "sexual_explicit": is_civil & ~contains(text, LEWD),
    }
    return pd.DataFrame(NO, rows.index, list(absent)).where(pd.DataFrame(absent))


def _presumed_hate(rows: pd.DataFrame, taught: pd.DataFrame) -> pd.Series:
    """No ordinary dataset is labelled for hate. Gives 0 where nothing suggests it, or else NaN."""
    # EDOS's annotators have ruled out sexism, but no other hate.
    is_edos = rows["source"] == "edos"
    has_group = names_group(rows["text"]).where(~is_edos, names_group(rows["text"], genders=False))
    identity = taught["identity_attack"].clip(lower=rows["identity_attack"].astype(float))
    is_only_rude = ~has_group & (identity < _DOUBT) & (rows["source"] != "davidson")
    is_harmless = is_only_rude | (rows["is_civil"].astype(bool) & ~(identity >= _DOUBT))
    return pd.Series(0.0, rows.index).where(is_harmless)
