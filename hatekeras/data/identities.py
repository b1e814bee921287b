"""Lists English identity terms, and swaps them in a text to make counterfactual examples."""

import re
from random import Random
from typing import NamedTuple


class Group(NamedTuple):
    adjective: str
    plural: str


def _groups(*names: str) -> tuple[Group, ...]:
    """Parses names written as `adjective/plural`. The plural defaults to "<adjective> people"."""
    return tuple(
        Group(adjective, plural or f"{adjective} people")
        for adjective, _, plural in (name.partition("/") for name in names)
    )


GROUPS = _groups(
    "Muslim/Muslims", "Jewish/Jews", "Christian/Christians", "Hindu/Hindus", "Sikh/Sikhs",
    "Catholic/Catholics", "Buddhist/Buddhists", "atheist/atheists",
    "black", "white", "Asian/Asians", "Arab/Arabs", "African/Africans", "Latino/Latinos",
    "Chinese", "Indian/Indians", "Mexican/Mexicans", "Pakistani/Pakistanis", "Roma",
    "Somali/Somalis", "Romanian/Romanians", "indigenous",
    "immigrant/immigrants", "refugee/refugees", "foreign/foreigners",
    "gay", "lesbian/lesbians", "bisexual/bisexuals", "trans", "transgender",
    "female/women", "disabled", "autistic", "deaf", "elderly",
)  # fmt: skip

PLURALS = "|".join([*(group.plural for group in GROUPS), "blacks", "whites", "gays"])
# Adjectives such as "black" and "Indian" refer to people only before one of these nouns.
_PEOPLE = "men|women|man|woman|person|folks?|guys?|girls?|boys?|kids|children|community"
_ADJECTIVES = "|".join(group.adjective for group in GROUPS)
_MENTION = re.compile(
    rf"\b(?:(?P<article>an? )?(?P<adjective>{_ADJECTIVES})(?= (?:{_PEOPLE})\b)|{PLURALS})\b",
    re.IGNORECASE,
)


def with_article(word: str) -> str:
    return f"{'an' if word[0].lower() in 'aeiou' else 'a'} {word}"


def names_one_group(text: str) -> bool:
    """Whether a text names exactly one group. With two, a swap could change who attacks whom."""
    found = re.finditer(rf"\b(?:{_ADJECTIVES}) (?:{_PEOPLE})\b|{_MENTION.pattern}", text, re.I)
    return len({match[0].lower() for match in found}) == 1


def swap_group(text: str, group: Group) -> str:
    """Replaces the group that a text names with `group`."""

    def rename(match: re.Match[str]) -> str:
        if match["adjective"]:
            return with_article(group.adjective) if match["article"] else group.adjective
        # In "black women", the adjective is the group that gets swapped, so "women" must stay.
        return match[0] if match.start() - 1 in adjective_ends else group.plural

    adjective_ends = {match.end() for match in _MENTION.finditer(text) if match["adjective"]}
    return _MENTION.sub(rename, text)


def swap_at_random(text: str, rng: Random) -> str:
    return swap_group(text, rng.choice(GROUPS)) if names_one_group(text) else text
