"""Plain wording of causes, verdicts and times, for moderators who know nothing about models."""

import time
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

# A cause is the rule that sent a comment to review or blocked it. Each has a short name, and a
# heading to show above such a comment.
_CAUSES = {
    "hate": ("Hate speech", "May be hate speech"),
    "threat": ("Threats", "May be a threat"),
    "self_harm": ("Self-harm", "This person may need help"),
    "insult": ("Insults", "May be an insult"),
    "identity_attack": ("Attacks on a group", "May attack a group of people"),
    "profanity": ("Swearing", "May contain swearing"),
    "toxicity": ("Rudeness", "May be rude"),
    "severe_toxicity": ("Severe abuse", "May be severe abuse"),
    "sexual_explicit": ("Sexual content", "May be sexually explicit"),
    "word": ("Listed words", "Has a word from your site’s list"),
    "unreadable": ("Other languages", "In a language that the filter cannot read"),
    "truncated": ("Very long comments", "Too long for the filter to read"),
}
OUTCOMES = {
    None: "Verdict taken back",
    "fine": "Published",
    "unstated": "Published",
    "not_hate": "Published as not hate speech",
    "not_self_harm": "Published as not about self-harm",
    "support": "Published, and marked as needing support",
    "self_harm": "Hidden, and marked as needing support",
    "hate": "Removed as hate speech",
    "threat": "Removed as a threat",
    "insult": "Removed as an insult",
    "sexual": "Removed as sexual content",
    "spam": "Removed as spam",
    "other": "Removed for another reason",
}
# These are the labels of the buttons that remove a comment, in the order of their shortcut keys.
REMOVALS = {
    "hate": "Hate",
    "threat": "Threat",
    "insult": "Insult",
    "sexual": "Sexual",
    "spam": "Spam",
    "other": "Other",
}
DECISIONS = {"allow": "Let through", "review": "Held", "block": "Blocked"}
_UNITS = (("day", 86_400), ("hour", 3_600), ("minute", 60))


def cause_name(cause: str) -> str:
    return _CAUSES[cause][0] if cause in _CAUSES else cause.replace("_", " ").capitalize()


def cause_heading(cause: str | None) -> str:
    if cause is None:
        return "The filter found nothing wrong"
    return _CAUSES[cause][1] if cause in _CAUSES else f"Held for {cause.replace('_', ' ')}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def duration(seconds: float) -> str:
    for unit, size in _UNITS:
        if seconds >= size:
            return counted(round(seconds / size), unit)
    return "under a minute"


def ago(moment: float) -> str:
    seconds = time.time() - moment
    return f"{duration(seconds)} ago" if seconds >= 60 else "just now"


def date_and_time(moment: float) -> str:
    return f"{datetime.fromtimestamp(moment, UTC):%d %b %Y, %H:%M} UTC".lstrip("0")


def short_date(day: str) -> str:
    return f"{datetime.fromisoformat(day):%d %b}".lstrip("0")


def percent(share: float) -> str:
    return f"{share:.1%}" if 0 < share < 0.1 or 0.99 < share < 1 else f"{share:.0%}"


def pieces(text: str, marks: Sequence[Sequence[int]] | None) -> Iterator[tuple[str, bool]]:
    """Splits a text at the `(start, end)` spans in `marks`, and yields `(piece, is_marked)`."""
    place = 0
    for start, end in sorted(map(tuple, marks or ())):
        yield text[place:start], False
        yield text[start:end], True
        place = end
    yield text[place:], False
