"""Replaces each emoji with its English name, since most vocabularies lack emoji."""

import re
from collections.abc import Mapping

import emoji

from hatekeras.cleaning.strings import Step, Strings

# Variation selectors, joiners and tags are invisible parts of emoji. Sanitising deletes joiners and
# tags, so emoji are looked up without any of the three.
_INVISIBLE = "\ufe0e\ufe0f\u20e3\u200d\U000e0020-\U000e007f"


def emoji_names() -> dict[str, str]:
    """Returns each emoji's name. A run stores these, as they vary with the `emoji` package."""
    names: dict[str, str] = {}
    for sequence, entry in sorted(emoji.EMOJI_DATA.items(), key=lambda item: len(item[0])):
        visible = re.sub(f"[{_INVISIBLE}]", "", sequence)
        if not visible.isascii() and visible not in "©®™":
            names.setdefault(visible, re.sub("[:_]+", " ", entry["en"]).strip())
    return names


def emoji_namer(strings: Strings, names: Mapping[str, str]) -> Step:
    """Replaces emoji with names, longest match first. Three or more repeats count as one."""
    name_of = strings.table({sequence: f" {name} " for sequence, name in names.items()}, "")
    name_each = strings.rewriter("|".join(sorted(names, key=len, reverse=True)), name_of)
    name_runs = strings.rewriter(
        f"[{''.join(sorted(set(''.join(names))))}]+",
        lambda runs: name_each(strings.shorten_runs(runs, r"\S")),
    )
    return lambda texts: name_runs(strings.replace(texts, f"[{_INVISIBLE}]", ""))
