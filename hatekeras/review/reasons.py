"""The reasons that a moderator can give for a verdict, and the labels that each implies."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

HATE, THREAT, SELF_HARM = "hate", "threat", "self_harm"


class Reason(NamedTuple):
    """What a moderator's reason implies: a verdict, and training labels of 0 or 1.

    An output that `labels` does not name gets no label.
    """

    verdict: Literal["publish", "remove"]
    labels: Mapping[str, int]

    @property
    def upholds(self) -> bool:
        """Whether the model rightly flagged a comment: it is removed, or its author needs help."""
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

# These tables choose a reason for a correction that comes through Perspective's `suggestscore`.
# `_IF_HIGH` is used if an attribute's corrected score is 0.5 or more, and `_IF_LOW` if none is.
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
    """Returns the reason that best fits the scores of a Perspective `suggestscore` request."""
    if "APPROVED" in values:
        return "fine" if values["APPROVED"] >= 0.5 else "other"
    if high := [name for name, value in values.items() if value >= 0.5]:
        return next((reason for name, reason in _IF_HIGH.items() if name in high), "other")
    return next((reason for name, reason in _IF_LOW.items() if name in values), "unstated")
