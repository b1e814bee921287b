"""Applies a site's policy to the outputs of any engine."""

import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from hatekeras.policy.decisions import ALLOW, BLOCK, DECISIONS, Rules
from hatekeras.policy.loading import DEFAULT_NAME, Policy
from hatekeras.policy.words import Clean, Found

# A `Row` has the model's outputs for one text, under the names in the SavedModel's signature.
Row = dict[str, Any]
# When one of a policy's word lists decides, a result's `decided_by` is one of these prefixes and
# the listed word, as in "word:spam" or "allowed:kill the reds".
HELD_WORD, ALLOWED_WORD = "word", "allowed"


@dataclass(frozen=True)
class Comment:
    """A text to judge, and the section of the site that it was written in."""

    text: str | bytes
    section: str | None = None


def section_name(value: object) -> str | None:
    """Returns the section name in a table's cell, or None if the cell is empty.

    pandas reads a column of numbers with a gap as floats, so 12.0 is turned back into "12".
    """
    if isinstance(value, float):
        return None if math.isnan(value) else str(value).removesuffix(".0")
    return None if value is None else str(value).strip() or None


class Ruling(NamedTuple):
    """What was decided about a comment.

    Attributes:
        row: The model's outputs that were judged. If `allowed` is set, they are for the text
            without its allowed phrases.
        rules: The thresholds that applied.
        held_for: The level (`REVIEW` or `BLOCK`) of each rule that the comment triggers, keyed by
            the rule's name as `decided_by` gives it.
        section: The comment's section, if the policy has one of that name.
        policy: The policy's name.
        allowed: The phrase from the policy's allow list that was removed before scoring, if any.
    """

    comment: Comment
    row: Row
    rules: Rules
    held_for: Mapping[str, int]
    section: str | None
    policy: str
    allowed: str | None

    @property
    def level(self) -> int:
        return max(self.held_for.values(), default=ALLOW)

    @property
    def decision(self) -> str:
        return DECISIONS[self.level]

    @property
    def decided_by(self) -> str | None:
        """The name of the strictest rule that applied. If several tie, it is the first."""
        if self.held_for:
            return max(self.held_for, key=self.held_for.__getitem__)
        return self.allowed and f"{ALLOWED_WORD}:{self.allowed}"

    @property
    def cause(self) -> str | None:
        """The kind of rule that decided: `decided_by` with "word:spam" shortened to "word"."""
        return self.decided_by and self.decided_by.partition(":")[0]

    @property
    def has_blocked_word(self) -> bool:
        # `cause` is the first of the strictest rules, and word rules come first in `held_for`. So
        # this is true for a blocked word even if a score also blocks the comment.
        return self.cause == HELD_WORD and self.level == BLOCK

    @property
    def is_in_unknown_section(self) -> bool:
        return bool(self.comment.section) and self.section is None

    def reaches(self, attribute: str | None) -> bool:
        """Whether an attribute's score reaches its threshold. None stands for the hate score."""
        row, attributes = self.row, self.rules.task.attributes
        score = row["attributes"][attributes.index(attribute)] if attribute else row["hate_score"]
        return bool(self.rules.flags(attribute, score, row["label"]))


class Judge:
    """Decides on comments, from a model's thresholds and a site's policy.

    Args:
        clean: Returns the cleaned versions of a text, which are also searched for listed words. It
            is called only if the policy lists words.
        read_anyway: Languages that are judged by their scores, although the model was not trained
            on them.
    """

    def __init__(
        self,
        rules: Rules,
        policy: Policy | None = None,
        clean: Clean = str.splitlines,
        read_anyway: Collection[str] = (),
    ) -> None:
        self.policy, self._clean, self._read_anyway = policy, clean, read_anyway
        self.name = policy.name if policy else DEFAULT_NAME
        self._sections = policy.settings.sections if policy else {}
        self.rules = policy.settings.applied_to(rules) if policy else rules

    @property
    def every_rules(self) -> list[Rules]:
        """The rules at the top of the policy, and those of each section."""
        return list(map(self._rules_in, (None, *self._sections)))

    def rule(
        self,
        comments: Sequence[Comment],
        rows: Sequence[Row],
        score: Callable[[list[str]], Iterable[Row]],
    ) -> list[Ruling]:
        """Decides on comments, given the model's outputs for them in `rows`.

        A comment with an allowed phrase is scored again without that phrase, by calling `score`.
        """
        found = self.find_words(comments)
        return self.decide(comments, rows, found, list(score(rests_of(found))))

    def find_words(self, comments: Sequence[Comment]) -> list[Found]:
        """Finds each comment's listed words.

        This and `decide` are the two halves of `rule`. The server calls them separately, because it
        scores asynchronously in between.
        """

        def find(comment: Comment) -> Found:
            if not (words := self.policy and self.policy.words[self._section_of(comment)]):
                return Found()
            text = comment.text
            text = text.decode(errors="replace") if isinstance(text, bytes) else text
            return words.find(text, self._clean)

        return list(map(find, comments))

    def decide(
        self,
        comments: Sequence[Comment],
        rows: Sequence[Row],
        found: Sequence[Found],
        rest_rows: Sequence[Row],
    ) -> list[Ruling]:
        """Decides on comments, given their scores (`rows`) and their listed words (`found`).

        `rest_rows` has the scores of the texts that had an allowed phrase, with that phrase
        removed. `rests_of` gives those texts.
        """
        if not comments:
            return []
        sections = list(map(self._section_of, comments))
        rules = {name: self._rules_in(name) for name in set(sections)}
        levels = {name: self._levels(each, rows) for name, each in rules.items()}
        rests, rulings = iter(rest_rows), []
        for at, (comment, section, words) in enumerate(zip(comments, sections, found, strict=True)):
            row, own, allowed = rows[at], levels[section][at], None
            if words.rest is not None:
                rest = next(rests) | {"truncated": row.get("truncated", False)}
                (of_rest,) = self._levels(rules[section], [rest])
                # The text was scored again without its allowed phrase, which can raise a score as
                # well as lower it. An allow list must never make the decision stricter, so the new
                # scores are used only if they do not.
                if max(of_rest) <= max(own):
                    row, own, allowed = rest, of_rest, words.allowed
            held_for = {f"{HELD_WORD}:{word}": level for word, level in words.held.items()}
            held_for |= {c: level for c, level in zip(self.rules.causes, own, strict=True) if level}
            rulings.append(
                Ruling(comment, row, rules[section], held_for, section, self.name, allowed)
            )
        return rulings

    def _section_of(self, comment: Comment) -> str | None:
        return comment.section if comment.section in self._sections else None

    def _rules_in(self, section: str | None) -> Rules:
        return self.rules if section is None else self._sections[section].applied_to(self.rules)

    def _levels(self, rules: Rules, rows: Sequence[Row]) -> list[list[int]]:
        # `get` is used because a remote TF Serving may run an old export that lacks some outputs.
        unreadable = [
            row.get("unreadable", False) and row.get("language") not in self._read_anyway
            for row in rows
        ]
        outputs = {
            "hate_score": np.array([row["hate_score"] for row in rows], np.float32),
            "attributes": np.array([row.get("attributes", ()) for row in rows], np.float32),
            "unreadable": np.array(unreadable),
            "truncated": np.array([row.get("truncated", False) for row in rows]),
        }
        is_hateful = np.array([row["label"] in rules.task.hateful for row in rows])
        return rules.levels(np, outputs, is_hateful).tolist()


def rests_of(found: Iterable[Found]) -> list[str]:
    """Returns the texts to score again: what remains of each without its allowed phrases."""
    return [each.rest for each in found if each.rest is not None]
