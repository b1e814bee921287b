"""Finds the groups of people that English texts name, for data with no identity columns."""

import re
from collections.abc import Sequence

from hatekeras.evaluation.audit.bias import Members

# A word such as "black" or "deaf" names a group only before one of these nouns.
_PEOPLE = (
    r"[ -](?:people|persons?|folks?|m[ae]n|wom[ae]n|males?|females?|guys?|girls?|boys?|kids?"
    r"|child|children|famil(?:y|ies)|communit(?:y|ies)|americans?|race|lives)"
)
# Slurs are not used to find a group. They would select its most obvious hate, which is easy to
# detect, and so inflate the model's AUC for that group.
_NAMES = {
    "women": r"wom[ae]n|females?|girls?|lady|ladies",
    "men": r"men|males?|boys?",
    "gay, lesbian and bisexual people": r"gays?|lesbians?|bisexuals?|homosexuals?|lgbt\w{0,4}",
    "trans people": r"transgender\w{0,2}|transsexuals?|trans(?!-)|transm[ae]n|transwom[ae]n"
    r"|non-?binary",
    "Muslims": r"muslims?|islam|islamic",
    "Jews": r"jews?|jewish|judaism",
    "Christians": r"christians?|christianity|catholics?|protestants?",
    "Hindus": r"hindus?|hinduism",
    "Sikhs": r"sikhs?|sikhism",
    "Buddhists": r"buddhists?|buddhism",
    "atheists": r"atheists?|atheism",
    "black people": rf"blacks|black{_PEOPLE}|african[ -]americans?|africans",
    "white people": rf"whites|white{_PEOPLE}|caucasians?",
    "Asian people": rf"asians|indians|pakistanis|(?:asian|chinese|indian|pakistani){_PEOPLE}",
    "Arabs": r"arabs?",
    "Latino people": rf"latin[oax]s?|hispanics?|mexicans|mexican{_PEOPLE}",
    "indigenous people": r"indigenous|aboriginals?|native americans?",
    "Roma": rf"romani|roma{_PEOPLE}",
    "immigrants": r"immigrants?|migrants?|refugees?|foreigners?|asylum[ -]seekers?",
    "disabled people": rf"(?:disabled|deaf|blind){_PEOPLE}|disabilit(?:y|ies)|autistic|autism"
    r"|mentally ill|mental illness(?:es)?",
    "older people": rf"elderly|(?:old|older){_PEOPLE}|pensioners?",
}
_PATTERNS = {group: re.compile(rf"\b(?:{names})\b") for group, names in _NAMES.items()}


def find_mentions(texts: Sequence[str]) -> Members:
    """Returns the indices of the texts that name each group. A text may name several."""
    lowered = [text.lower() for text in texts]
    found = {
        group: [index for index, text in enumerate(lowered) if pattern.search(text)]
        for group, pattern in _PATTERNS.items()
    }
    return {group: indices for group, indices in found.items() if indices}
