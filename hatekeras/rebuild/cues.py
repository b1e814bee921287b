"""Keyword patterns (cues) that suggest a text mentions a group, violence, sex or self-harm.

They help to choose and filter training rows. A match alone never gives a text a positive label.
"""

import re

import pandas as pd

from hatekeras.data.identities import GROUPS

_GENDERS = r"(?:wo)?m[ae]n\b|female|feminis|girl"
_OTHER_GROUPS = "|".join(
    [
        *(rf"{group.adjective}s?\b" for group in GROUPS if group.adjective != "female"),
        r"islam|jew|rac(?:e|es|ial)\b|ethnic|migra|illegals|homosex|queer|lgbt|hispanic|gyps|disab",
    ]
)
VIOLENCE = r"kill|shoot|shot\b|hang|burn|die\b|dead\b|death|beat|destroy|hurt|rape|punch|bomb"
# These slurs are seldom used in a friendly way, unlike the commonest ones in the `davidson` data.
SLURS = (
    r"nigger|nig(?:s|let|gress)?\b|fag|dyke|trann|retard|spic|chink|gook|kike|wetback|beaner|coon|"
    r"darkie|cracker|honk[ie]|whitey|redneck|towel ?head|monkey|homo"
)
# Clinical words such as "penis" are left out, since civil comments use them for medical talk.
LEWD = (
    r"fuck|fuk|suck|dick|cock|puss(?:y|ies)|tit(?:s|t)|boob|cum(?:s|m|\b)|horny|porn|blow ?job|"
    r"anal\b|orgasm|masturb|jerk(?:ing|ed)? off|nude|naked|sexy|slut|whore|dildo|boner|kink|lick|"
    r"ass\b|butt\b|hav(?:e|ing) sex|had sex"
)
# This matches a writer's explicit statement that they are suicidal or harm themselves.
OWN_RISK = re.compile(
    r"\b(?:(?:kill|hurt|harm|cut|hang|shoot)\w* myself|(?:end|tak)\w* my (?:own )?life|my suicid"
    r"|I\b(?:(?!you)[^.!?]){0,30}(?:suicidal"
    r"|(?:attempt|commit|consider|contemplat|about)\w* suicide"
    r"|(?:want|wanted|ready|going|deserve) to (?:die|end it|be dead)"
    r"|don't want to (?:live|be alive|exist|wake up)|wish I (?:was|were) dead))",
    re.IGNORECASE,
)
_LOW_MOOD = r"suicid|depress|hopeless|worthless|self.?harm|overdos|hate my(?:self| life)|kms\b"


def contains(texts: pd.Series, starts: str) -> pd.Series:
    """Whether each text has a word whose beginning matches the pattern `starts`."""
    return texts.str.contains(rf"\b(?:{starts})", case=False)


def names_group(texts: pd.Series, *, genders: bool = True) -> pd.Series:
    return contains(texts, f"{_OTHER_GROUPS}|{_GENDERS}" if genders else _OTHER_GROUPS)


def states_own_risk(texts: pd.Series) -> pd.Series:
    return texts.map(OWN_RISK.search).notna()


def hints_at_distress(texts: pd.Series) -> pd.Series:
    is_personal = contains(texts, r"(?:i|im|me|my|myself)\b")
    return states_own_risk(texts) | (is_personal & contains(texts, _LOW_MOOD))
