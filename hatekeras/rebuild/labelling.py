"""Combines a dataset's labels with a teacher model's scores, into one target for each output."""

import pandas as pd

from hatekeras.rebuild.cues import LEWD, contains, hints_at_distress, names_group
from hatekeras.rebuild.readings import NO
from hatekeras.tasks import KNOWN_ATTRIBUTES

ATTRIBUTES = list(KNOWN_ATTRIBUTES)
# For a text that is not hateful but names a group, the toxicity target is capped at this multiple
# of its highest score among these attributes.
RUDENESS, TOXICITY_PER_RUDENESS = ["insult", "profanity", "threat"], 3

# A row with no hate label is presumed harmless only if its `identity_attack` is below this.
_DOUBT = 0.1
# The teacher misses most hate that has no slur. So a hateful row's toxicity is raised to at least
# the first value, and `identity_attack` moves towards the hate label by the second fraction.
_TOXICITY_OF_HATE, _IDENTITY_FROM_HATE = 0.85, 0.7


def labelled(rows: pd.DataFrame, taught: pd.DataFrame) -> pd.DataFrame:
    """Returns `rows` with a target for each output. Rows with no target at all are dropped.

    Args:
        taught: The teacher's attributes for each row, which are NaN where it was not asked.
    """
    hate = rows["hate"].fillna(_presumed_hate(rows, taught))
    own = rows[ATTRIBUTES].astype(float)
    scores = (taught[ATTRIBUTES] + own.fillna(taught[ATTRIBUTES])) / 2
    # Threats are rare, and the teacher and the labels each miss many, so take the higher value.
    scores["threat"] = taught["threat"].clip(lower=own["threat"])
    scores = scores.fillna(own)
    # The teacher scores a mere mention of a group as toxic, so cap the toxicity of such rows.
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
    """Returns negative targets for self-harm and sexual content, which few datasets label.

    A row is a negative only if raters have labelled it and it has no keyword of that attribute.
    Hateful and rude texts are often lewd, so only civil ones are negatives for sexual content.
    """
    is_civil, text = rows["is_civil"].astype(bool), rows["text"]
    absent = {
        "self_harm": (is_civil | hate.notna()) & ~hints_at_distress(text),
        "sexual_explicit": is_civil & ~contains(text, LEWD),
    }
    return pd.DataFrame(NO, rows.index, list(absent)).where(pd.DataFrame(absent))


def _presumed_hate(rows: pd.DataFrame, taught: pd.DataFrame) -> pd.Series:
    """Returns the hate target of unlabelled rows: 0 if nothing suggests hate, or else NaN."""
    # EDOS is labelled only for sexism. A mention of a gender there is no sign of hate, but a
    # mention of another group may be.
    is_edos = rows["source"] == "edos"
    has_group = names_group(rows["text"]).where(~is_edos, names_group(rows["text"], genders=False))
    identity = taught["identity_attack"].clip(lower=rows["identity_attack"].astype(float))
    is_only_rude = ~has_group & (identity < _DOUBT) & (rows["source"] != "davidson")
    is_harmless = is_only_rude | (rows["is_civil"].astype(bool) & ~(identity >= _DOUBT))
    return pd.Series(0.0, rows.index).where(is_harmless)
