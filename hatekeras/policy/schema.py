"""The keys of a policy file. docs/policy.md describes them."""

import math
from dataclasses import replace
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, model_validator

from hatekeras.errors import quoted
from hatekeras.policy.decisions import DECISIONS, Rules, Thresholds
from hatekeras.policy.folding import key_of


def _is_off(value: Any) -> bool:
    # A policy may come as a dict from a YAML 1.1 loader, which reads `off` as False.
    return value is False or str(value).lower() in ("off", "false")


def _threshold(value: Any) -> float:
    if _is_off(value):
        return math.inf
    try:
        score = float(str(value))
    except ValueError:
        score = math.nan
    if not 0 <= score <= 1:
        raise ValueError(f"is {quoted([value])}. Give a score from 0 to 1, such as 0.8, or off")
    return score


def _entries(value: Any) -> Any:
    if value in ("", None):
        return ()
    if not isinstance(value, list | tuple | set):
        raise ValueError("takes a list, such as [one word, another]")
    return value


def _entry(value: Any) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int) or not key_of(str(value)):
        raise ValueError(
            "has an entry that is empty or is not text. Put quotes around one that starts with a "
            "sign such as #, or that contains a colon"
        )
    # YAML does not split a list at Chinese, Japanese or Arabic commas. A list written with them
    # would silently become one long entry, so it is refused.
    if set("，、،") & set(entry := str(value).strip()):
        raise ValueError(f"has {quoted([entry])} as one entry. Separate entries with a plain comma")
    return entry


Threshold = Annotated[float | None, BeforeValidator(_threshold)]
Entries = Annotated[tuple[Annotated[str, BeforeValidator(_entry)], ...], BeforeValidator(_entries)]
# A key with nothing under it, as when its lines are commented out, is read as an empty mapping.
_MAY_BE_EMPTY = BeforeValidator(lambda value: {} if value in ("", None) else value)


class Keys(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)


class ThresholdSettings(Keys):
    """One score's thresholds. None keeps the inherited threshold, and infinity turns it off."""

    review: Threshold = None
    block: Threshold = None

    @model_validator(mode="before")
    @classmethod
    def _expand_off(cls, value: Any) -> Any:
        if _is_off(value):
            return {"review": value, "block": value}
        if not isinstance(value, dict):
            raise ValueError(f"is {quoted([value])}. Write it as {{review: 0.8}}, or as off")
        return value


class WordSettings(Keys):
    """The word lists. Each field is named after the decision that its entries lead to."""

    allow: Entries = ()
    review: Entries = ()
    block: Entries = ()

    @model_validator(mode="after")
    def _check_allowed(self) -> Self:
        allowed = set(map(key_of, self.allow))
        if both := allowed and [e for e in self.review + self.block if key_of(e) in allowed]:
            raise ValueError(f"both allows and holds {quoted(both)}. Keep each in one list")
        return self


class SectionSettings(Keys):
    thresholds: Annotated[dict[str, ThresholdSettings], _MAY_BE_EMPTY] = {}
    words: Annotated[WordSettings, _MAY_BE_EMPTY] = WordSettings()
    unreadable: Literal["allow", "review", "block"] | None = None

    def applied_to(self, rules: Rules) -> Rules:
        """Returns a copy of `rules` in which this section's settings override the existing ones."""
        thresholds, reviews_label = dict(rules.thresholds), rules.reviews_label
        for name, given in self.thresholds.items():
            attribute = None if name == "hate" else name
            earlier = thresholds.get(attribute, Thresholds())
            thresholds[attribute] = earlier._replace(**given.model_dump(exclude_none=True))
            if attribute is None and given.review is not None:
                reviews_label = False
        level = DECISIONS.index(self.unreadable) if self.unreadable else rules.unreadable
        return replace(rules, thresholds=thresholds, reviews_label=reviews_label, unreadable=level)


class PolicySettings(SectionSettings):
    sections: Annotated[dict[str, Annotated[SectionSettings, _MAY_BE_EMPTY]], _MAY_BE_EMPTY] = {}
