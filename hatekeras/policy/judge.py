"""Applies a site's policy to the outputs of any engine."""

import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from hatekeras.policy.decisions import ALLOW, BLOCK, DECISIONS, Rules
from hatekeras.policy.loading import DEFAULT_NAME, Policy
from hatekeras.policy.words import Clean, Found

# The SavedModel's outputs for one text.
Row = dict[str, Any]
# `decided_by` is one of these, a colon and the entry, where an entry of a list decided.
HELD_WORD, ALLOWED_WORD = "word", "allowed"


@dataclass(frozen=True)
class Comment:
    """A text to judge, and the section of the site that it was written in."""

    text: str | bytes
    section: str | None = None


def section_name(value: object) -> str | None:
    """Reads a table's cell. pandas makes a forum's number a float where its column has a gap."""
    if isinstance(value, float):
        return None if math.isnan(value) else str(value).removesuffix(".0")
    return None if value is None else str(value).strip() or None


class Ruling(NamedTuple):
    """What was decided about a comment.

    Attributes:
        row: The model's outputs that were judged. They leave out any allowed phrase.
        rules: The thresholds that applied.
        held_for: The level of each rule that holds the comment, by its name in `decided_by`.
        section: The comment's section, if the policy has one of that name.
        policy: The policy's name.
        allowed: The allowed phrase that was left out.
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
        """Of the rules that tie for the strictest decision, the first is named."""
        if self.held_for:
            return max(self.held_for, key=self.held_for.__getitem__)
        return self.allowed and f"{ALLOWED_WORD}:{self.allowed}"

    @property
    def cause(self) -> str | None:
        """`decided_by` without its word."""
        return self.decided_by and self.decided_by.partition(":")[0]

    @property
    def has_blocked_word(self) -> bool:
        # Words come first in `held_for`, so they win a tie.
        return self.cause == HELD_WORD and self.level == BLOCK

    @property
    def is_in_unknown_section(self) -> bool:
        return bool(self.comment.section) and self.section is None

    def reaches(self, attribute: str | None) -> bool:
        """Whether an attribute's score, or for None the hate score, is high enough to count."""
        row, attributes = self.row, self.rules.task.attributes
        score = row["attributes"][attributes.index(attribute)] if attribute else row["hate_score"]
        return bool(self.rules.flags(attribute, score, row["label"]))


class Judge:
    """One model's rules under one policy.

    Args:
        clean: Gives the readings in which words are sought. Only a policy with words calls it.
        read_anyway: Languages that are judged by their scores, though the model lacks them.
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

    def rule(
        self,
        comments: Sequence[Comment],
        rows: Sequence[Row],
        score: Callable[[list[str]], Iterable[Row]],
    ) -> list[Ruling]:
        """Judges comments by their `rows`. `score` gives those of what an allowed phrase leaves."""
        found = self.find_words(comments)
        return self.decide(comments, rows, found, list(score(rests_of(found))))

    def find_words(self, comments: Sequence[Comment]) -> list[Found]:
        """The first half of `rule`, for a caller that scores elsewhere."""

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
        """The second half of `rule`. `rest_rows` are the outputs for `rests_of(found)`."""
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
                # Leaving words out can raise a score, and an allowed phrase must do no harm.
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
        # The oldest exports, which a backend may serve, lack some outputs.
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
    return [each.rest for each in found if each.rest is not None]
