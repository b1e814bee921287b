"""Forecasts what a moderation policy would decide, from a sample of unlabelled comments."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from hatekeras.evaluation.significance import Share
from hatekeras.policy.decisions import DECISIONS, REVIEW
from hatekeras.policy.judge import HELD_WORD, Ruling
from hatekeras.records import Displayable, Record
from hatekeras.sections import Section

_EXAMPLES, _EXAMPLE_CHARACTERS, _PRINTED_RULES = 3, 100, 30


class RuleCount(Record):
    """How many comments one rule of a policy sends to review, and how many it blocks.

    `alone` counts the comments that trigger this rule and no other.
    """

    review: int
    block: int
    alone: int


class Example(Record):
    text: str
    section: str | None
    decided_by: str | None
    was_decided_by: str | None


class Change(Record):
    """The comments whose decision is `before` under the old policy and `after` under the new."""

    before: str
    after: str
    share: Share
    examples: tuple[Example, ...]


class Forecast(Displayable, Record):
    """A policy's decisions about `n` comments.

    Attributes:
        policy: The policy's name.
        against: The name of the policy that `changes` compares with. `default` stands for the
            model's own rules.
        by_section: The decisions in each of the policy's sections. The key "" is for all other
            comments.
        unknown_sections: How many comments name a section that the policy lacks.
        rules: The counts of each rule, under its name in `decided_by`. A listed word that holds no
            comment is left out.
    """

    policy: str
    against: str
    n: int
    decisions: dict[str, Share]
    by_section: dict[str, dict[str, Share]]
    unknown_sections: int
    rules: dict[str, RuleCount]
    changes: tuple[Change, ...]

    def sections(self) -> Iterator[Section]:
        groups = {"all": self.decisions}
        if any(self.by_section):
            groups |= {f"in {n}" if n else "elsewhere": v for n, v in self.by_section.items()}
        yield Section(
            f"Policy {self.policy} on {self.n:,} comments. Each share has its 95% interval.",
            ["comments", *DECISIONS],
            [[name, *map(str, shares.values())] for name, shares in groups.items()],
        )
        rows = [
            [name, f"{each.review:,}", f"{each.block:,}", f"{each.alone:,}"]
            for name, each in self.rules.items()
        ]
        header = ["rule", "reviews", "blocks", "held by no other rule"]
        yield Section("", header, rows[:_PRINTED_RULES])
        if more := len(rows[_PRINTED_RULES:]):
            yield Section(f"{more:,} more rules each hold as many or fewer. --json lists them.")
        against = "the model's own rules" if self.against == "default" else f"policy {self.against}"
        if not self.changes:
            yield Section(f"No decision changes against {against}.")
            return
        rows = [[f"{each.before} to {each.after}", str(each.share)] for each in self.changes]
        yield Section(f"Against {against}:", ["change", "comments"], rows)
        for change in self.changes:
            for each in change.examples:
                cause = each.decided_by or f"no longer {each.was_decided_by}"
                yield Section(f"{change.before} to {change.after} ({cause}): {each.text}")


def forecast(pairs: Iterable[tuple[Ruling, Ruling]]) -> Forecast | None:
    """Summarises how a new policy would change decisions, or returns None for no comments.

    Each pair is one comment's ruling under the old policy and under the new one.
    """
    decisions: defaultdict[str, Counter[str]] = defaultdict(Counter)
    rules: defaultdict[str, list[int]] = defaultdict(_zeros)
    changes: Counter[tuple[str, str]] = Counter()
    examples: defaultdict[tuple[str, str], list[Example]] = defaultdict(list)
    unknown = 0
    for before, after in pairs:
        decisions[after.section or ""][after.decision] += 1
        unknown += after.is_in_unknown_section
        # Give every active threshold rule an entry, so that it is reported even if no comment
        # triggers it.
        for name in after.rules.in_use:
            rules.setdefault(name, _zeros())
        for name, level in after.held_for.items():
            rules[name][0 if level == REVIEW else 1] += 1
            rules[name][2] += len(after.held_for) == 1
        if before.decision != after.decision:
            changes[change := (before.decision, after.decision)] += 1
            if len(examples[change]) < _EXAMPLES:
                examples[change].append(_example(before, after))
    if not (overall := sum(decisions.values(), Counter())):
        return None
    # Threshold rules are listed before word rules, of which a policy may have thousands. Within
    # each kind, the rules that match the most comments come first.
    order = sorted(rules, key=lambda n: (n.startswith(f"{HELD_WORD}:"), -sum(rules[n][:2])))
    return Forecast(
        policy=after.policy,
        against=before.policy,
        n=overall.total(),
        decisions=_shares(overall),
        by_section={name: _shares(decisions[name]) for name in sorted(decisions)},
        unknown_sections=unknown,
        rules={
            n: RuleCount(review=rules[n][0], block=rules[n][1], alone=rules[n][2]) for n in order
        },
        changes=tuple(
            Change(
                before=old,
                after=new,
                share=Share.of(count, overall.total()),
                examples=tuple(examples[old, new]),
            )
            for (old, new), count in changes.most_common()
        ),
    )


def _zeros() -> list[int]:
    """Returns a rule's initial counts, in the order of the fields of `RuleCount`."""
    return [0, 0, 0]


def _shares(counts: Counter[str]) -> dict[str, Share]:
    return {name: Share.of(counts[name], counts.total()) for name in DECISIONS}


def _example(before: Ruling, after: Ruling) -> Example:
    text = str(after.comment.text)
    if len(text) > _EXAMPLE_CHARACTERS:
        text = text[:_EXAMPLE_CHARACTERS] + "..."
    return Example(
        text=text,
        section=after.comment.section,
        decided_by=after.decided_by,
        was_decided_by=before.decided_by,
    )
