"""The reasons that a verdict can have, and what each one says about the text."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

HATE, THREAT, SELF_HARM = "hate", "threat", "self_harm"


class Reason(NamedTuple):
    """`labels` has 1 or 0 for hate and for attributes. What it leaves out stays unknown."""

    verdict: Literal["publish", "remove"]
    labels: Mapping[str, int]

    @property
    def upholds(self) -> bool:
        """Whether it was right to hold the comment, as it is for a person who needs support."""
        return self.verdict == "remove" or any(self.labels.values())


REASONS = {
    "fine": Reason("publish", {HATE: 0, THREAT: 0, "insult": 0, "sexual_explicit": 0}),
    "not_hate": Reason("publish", {HATE: 0}),
    "not_self_harm": Reason("publish", {SELF_HARM: 0}),
    "support": Reason("publish", {SELF_HARM: 1}),
    "unstated": Reason("publish", {}),
    "hate": Reason("remove", {HATE: 1}),
    "threat": Reason("remove", {THREAT: 1}),
    "insult": Reason("remove", {"insult": 1}),
    "sexual": Reason("remove", {"sexual_explicit": 1}),
    "self_harm": Reason("remove", {SELF_HARM: 1}),
    "spam": Reason("remove", {}),
    "other": Reason("remove", {}),
}

# The reasons that Perspective's attributes give, where their values are high and where all are low.
_IF_HIGH = {
    "IDENTITY_ATTACK": "hate",
    "THREAT": "threat",
    "INSULT": "insult",
    "SEXUALLY_EXPLICIT": "sexual",
    "SEXUAL_EXPLICIT": "sexual",
    "SELF_HARM": "self_harm",
    "SPAM": "spam",
}
_IF_LOW = {"TOXICITY": "fine", "IDENTITY_ATTACK": "not_hate", "SELF_HARM": "not_self_harm"}


def reason_for_scores(values: Mapping[str, float]) -> str:
    """Reads the scores of Perspective's `suggestscore` as a verdict."""
    if "APPROVED" in values:
        return "fine" if values["APPROVED"] >= 0.5 else "other"
    if high := [name for name, value in values.items() if value >= 0.5]:
        return next((reason for name, reason in _IF_HIGH.items() if name in high), "other")
    return next((reason for name, reason in _IF_LOW.items() if name in values), "unstated")
