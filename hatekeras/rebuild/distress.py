"""Cuts short passages from the posts of `cssrs`, whose labels are of writers and not of posts."""

import re

from hatekeras.rebuild.cues import OWN_RISK

_MOST_WORDS = 36
# The set's authors put medical terms in place of some everyday words.
_EVERYDAY_WORDS = {
    "Hyperactive behavior": "like",
    "Irritable Mood": "mean",
    "Ventricular Dysfunction, Left": "left",
    "Anxiety Mental Depression": "anxiety",
    "Mental Depression": "depression",
    "Chest Pain": "hurt",
    "Asthenia": "week",
    "Exhaustion": "tired",
    "Hypersomnia": "sleep",
}
_CONTRACTION = re.compile(
    r"\b(I(?=(?:m|ve|d|ll)\b)|(?i:you|they)(?=(?:re|ve|ll|d)\b)|(?i:that|there|what|it)(?=s\b)"
    r"|(?i:don|doesn|didn|can|couldn|won|wouldn|shouldn|isn|aren|wasn|haven)(?=t\b))"
)


def restored(post: str) -> str:
    """Puts back apostrophes and everyday words, or a model would know the set by their lack."""
    for term, word in _EVERYDAY_WORDS.items():
        post = post.replace(term, word)
    return _CONTRACTION.sub(r"\1'", post)


def passage(post: str) -> str:
    """Returns the sentence that states the writer's risk, or else the first, and those after it."""
    sentences = re.split(r"(?<=[.!?])\s*(?=[^\s.!?])", restored(post))
    first = next((n for n, each in enumerate(sentences) if OWN_RISK.search(each)), 0)
    kept = sentences[first]
    for sentence in sentences[first + 1 :]:
        if len(f"{kept} {sentence}".split()) > _MOST_WORDS:
            break
        kept = f"{kept} {sentence}"
    return kept
