"""What a policy would decide about a sample of comments, which need no labels."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from hatekeras.evaluation.significance import Share
from hatekeras.policy.decisions import DECISIONS, REVIEW
from hatekeras.policy.judge import HELD_WORD, Ruling
from hatekeras.records import Displayable, Record
from hatekeras.sections import Section

_EXAMPLES, _EXAMPLE_CHARACTERS, _PRINTED_RULES = 3, 100, 30


class RuleCount(Record):
    """How many comments a rule reviews and blocks, and how many of them no other rule holds."""

    review: int
    block: int
    alone: int


class Example(Record):
    text: str
    section: str | None
    decided_by: str | None
    was_decided_by: str | None


class Change(Record):
    """The comments that go from one decision to another."""

    before: str
    after: str
    share: Share
    examples: tuple[Example, ...]


class Forecast(Displayable, Record):
    """A policy's decisions about `n` comments.

    Attributes:
        policy: The policy's name.
        against: The name of the one that `changes` start from. The model's own is `default`.
        by_section: The decisions in each of the policy's sections, and under "" those elsewhere.
        unknown_sections: How many comments name a section that the policy lacks.
        rules: By each rule's name in `decided_by`. An entry that holds nothing is left out.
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
    """Counts a stream of each comment's rulings before and after. An empty one gives None."""
    decisions, rules = defaultdict[str, Counter[str]](Counter), defaultdict[str, list[int]](_zeros)
    changes, examples = (
        Counter[tuple[str, str]](),
        defaultdict[tuple[str, str], list[Example]](list),
    )
    unknown = 0
    for before, after in pairs:
        decisions[after.section or ""][after.decision] += 1
        unknown += after.is_in_unknown_section
        # A threshold is listed even if it holds nothing.
        for name in after.rules.in_use:
            rules.setdefault(name, _zeros())
        for name, level in after.held_for.items():
            rules[name][0 if level == REVIEW else 1] += 1
            rules[name][2] += len(after.held_for) == 1
        if before.decision != after.decision:
            changes[change := (before.decision, after.decision)] += 1
            if len(examples[change]) < _EXAMPLES:
                examples[change].append(_example(before, after))
    if not (every := sum(decisions.values(), Counter())):
        return None
    # Thresholds come before words, of which there may be thousands.
    order = sorted(rules, key=lambda n: (n.startswith(f"{HELD_WORD}:"), -sum(rules[n][:2])))
    return Forecast(
        policy=after.policy,
        against=before.policy,
        n=every.total(),
        decisions=_shares(every),
        by_section={name: _shares(decisions[name]) for name in sorted(decisions)},
        unknown_sections=unknown,
        rules={
            n: RuleCount(review=rules[n][0], block=rules[n][1], alone=rules[n][2]) for n in order
        },
        changes=tuple(
            Change(
                before=old,
                after=new,
                share=Share.of(count, every.total()),
                examples=tuple(examples[old, new]),
            )
            for (old, new), count in changes.most_common()
        ),
    )


def _zeros() -> list[int]:
    """A rule's counts, in the order of `RuleCount`."""
    return [0, 0, 0]


def _shares(counts: Counter[str]) -> dict[str, Share]:
    return {name: Share.of(counts[name], counts.total()) for name in DECISIONS}


def _example(before: Ruling, after: Ruling) -> Example:
    text = str(after.comment.text)
    return Example(
        text=text[:_EXAMPLE_CHARACTERS] + "..." * (len(text) > _EXAMPLE_CHARACTERS),
        section=after.comment.section,
        decided_by=after.decided_by,
        was_decided_by=before.decided_by,
    )
