"""Cuts short passages from the posts in `cssrs`, a Reddit dataset about suicide risk.

The dataset labels each writer and not each post, so a post may show no risk itself.
"""

import re

from hatekeras.rebuild.cues import OWN_RISK

_MOST_WORDS = 36
# The dataset's authors replaced some everyday words with medical terms. This maps them back.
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
    """Restores apostrophes and everyday words, whose absence a model could use as a shortcut."""
    for term, word in _EVERYDAY_WORDS.items():
        post = post.replace(term, word)
    return _CONTRACTION.sub(r"\1'", post)


def passage(post: str) -> str:
    """Returns a short passage that starts where the post states a risk, or else at its start."""
    sentences = re.split(r"(?<=[.!?])\s*(?=[^\s.!?])", restored(post))
    first = next((n for n, each in enumerate(sentences) if OWN_RISK.search(each)), 0)
    kept = sentences[first]
    for sentence in sentences[first + 1 :]:
        if len(f"{kept} {sentence}".split()) > _MOST_WORDS:
            break
        kept = f"{kept} {sentence}"
    return kept
