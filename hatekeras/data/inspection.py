"""Computes the statistics of `data inspect`, and the warnings about data that `train` prints."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from unicodedata import category

import numpy as np

from hatekeras.data.corpus import SPLITS, UNLABELLED, Corpus, sources_of
from hatekeras.data.terms import TellingTerm, TermCounts, Usage, shifting_terms, telling_terms
from hatekeras.data.words import count_words
from hatekeras.files.escaping import unescape_html
from hatekeras.records import Record
from hatekeras.tasks import Task


class Summary(Record):
    n: int
    classes: dict[str, int]
    words: dict[str, int]
    empty: int


class AttributeCount(Record):
    labelled: int
    positive: int


class Duplicates(Record):
    texts: int
    extra_rows: int


class Conflict(Record):
    """A text whose duplicates have different labels, with the count of each label."""

    text: str
    labels: dict[str, int]


class Conflicts(Record):
    texts: int
    rows: int
    examples: list[Conflict]


class Overlap(Record):
    """The number of rows in `split` whose text is also in the split `also_in`."""

    split: str
    also_in: str
    rows: int


class Shift(Record):
    """A term's frequency and hate rate in the two splits that are compared."""

    term: str
    first: Usage
    second: Usage


class Inspection(Record):
    """The output of `data inspect --json`. `hateful` is None if no class is known to be hateful."""

    data: str
    task: Task
    n: int
    rows: int
    classes: dict[str, int]
    hateful: int | None
    attributes: dict[str, AttributeCount]
    splits: dict[str, Summary]
    sources: dict[str, Summary]
    duplicates: Duplicates
    conflicts: Conflicts
    overlap: list[Overlap]
    compared: tuple[str, str]
    telling_terms: dict[str, list[TellingTerm]]
    shifts: list[Shift]
    caveats: tuple[str, ...]
    warnings: tuple[str, ...] = ()


_MAX_TERMS = 10
_MAX_EXAMPLES = 5
_SERIOUS_SHARE = 0.01
_FEW_ROWS = 10


def inspect(corpus: Corpus, compared: Sequence[str] = (), terms: Sequence[str] = ()) -> Inspection:
    """Counts the classes, and looks for duplicates, label conflicts, leakage and shortcut terms.

    Args:
        corpus: The data.
        compared: The two splits whose terms are compared. The default is the first and the last.
        terms: More terms to compare. Terms that are joined by commas are counted as one.
    """
    splits = [split for split in SPLITS if split in corpus.splits]
    first, second = compared or (splits[0], splits[-1])
    before, after = TermCounts(corpus.split(first)), TermCounts(corpus.split(second))
    sources = sources_of(corpus.ids)
    asked = [*terms, *(shifting_terms(before, after, _MAX_TERMS) if first != second else ())]
    duplicates, conflicts, overlap = _repeats(corpus, splits)
    findings = Inspection(
        data=corpus.name,
        task=corpus.task,
        n=len(corpus),
        rows=len(corpus),
        classes=_summary(corpus).classes,
        hateful=int(corpus.is_hateful.sum()) if corpus.task.hateful else None,
        attributes={
            name: AttributeCount(labelled=np.isfinite(shares).sum(), positive=(shares >= 0.5).sum())
            for name, shares in corpus.attributes.items()
        },
        splits={split: _summary(corpus.split(split)) for split in splits},
        sources={name: _summary(corpus.take(sources == name)) for name in dict.fromkeys(sources)},
        duplicates=duplicates,
        conflicts=conflicts,
        overlap=overlap,
        compared=(first, second),
        telling_terms=telling_terms(before, _MAX_TERMS),
        shifts=[
            Shift(
                term=term,
                first=before.usage(before.of_any(term.casefold().split(","))),
                second=after.usage(after.of_any(term.casefold().split(","))),
            )
            for term in dict.fromkeys(asked)
        ],
        caveats=corpus.caveats,
    )
    return findings.model_copy(update={"warnings": tuple(_serious(findings))})


def _summary(rows: Corpus) -> Summary:
    words = list(map(count_words, rows.texts))
    median, long, longest = np.percentile(words, [50, 95, 100], method="nearest").tolist()
    return Summary(
        n=len(rows),
        classes=dict(zip(rows.task.classes, rows.class_counts().tolist(), strict=True)),
        words={"median": median, "95th_percentile": long, "max": longest},
        empty=words.count(0),
    )


def _repeats(corpus: Corpus, splits: Sequence[str]) -> tuple[Duplicates, Conflicts, list[Overlap]]:
    """Finds duplicate texts, those with conflicting labels, and those shared between splits."""
    groups = defaultdict(list)
    for row, key in enumerate(corpus.duplicate_keys):
        groups[key].append(row)
    repeated = [rows for key, rows in groups.items() if len(rows) > 1 and key.strip()]
    # `duplicate_key` ignores emoji, but a different emoji can justify a different label. So label
    # conflicts and overlap between splits are counted only among duplicates with the same emoji.
    alike = defaultdict(list)
    for row in (row for rows in repeated for row in rows):
        emoji = frozenset(c for c in unescape_html(corpus.texts[row]) if category(c) == "So")
        alike[corpus.duplicate_keys[row], emoji].append(row)
    conflicts = [
        rows for rows in alike.values() if len(set(corpus.labels[rows]) - {UNLABELLED}) > 1
    ]
    overlap: Counter[tuple[str, str]] = Counter()
    for rows in alike.values():
        counts = Counter(corpus.splits[rows])
        for earlier, later in combinations(splits, 2):
            overlap[earlier, later] += counts[later] if counts[earlier] else 0
    examples = [
        Conflict(
            text=corpus.texts[rows[0]],
            labels=Counter(
                corpus.task.classes[label] for label in corpus.labels[rows] if label >= 0
            ),
        )
        for rows in conflicts[:_MAX_EXAMPLES]
    ]
    return (
        Duplicates(texts=len(repeated), extra_rows=sum(map(len, repeated)) - len(repeated)),
        Conflicts(texts=len(conflicts), rows=sum(map(len, conflicts)), examples=examples),
        [Overlap(split=b, also_in=a, rows=overlap[a, b]) for a, b in combinations(splits, 2)],
    )


def _serious(findings: Inspection) -> Iterator[str]:
    """Yields a sentence for each finding that would make a model's figures misleading."""
    sizes, conflicts = findings.splits, findings.conflicts
    if conflicts.rows >= _SERIOUS_SHARE * findings.n:
        yield (
            f"Conflicting labels: {conflicts.rows:,} rows share {conflicts.texts:,} text(s) "
            "and disagree about them."
        )
    for overlap in findings.overlap:
        size = sizes[overlap.split].n
        if overlap.also_in == "train" and overlap.rows >= _SERIOUS_SHARE * size:
            yield (
                f"Overlap between splits: {overlap.rows:,} of {size:,} {overlap.split} rows "
                "are duplicates of training rows, so they are no fair test."
            )
    counts = sizes["validation"].classes if "validation" in sizes else {}
    if few := [
        f"{count} {name!r}"
        for name, count in counts.items()
        if count < _FEW_ROWS and findings.classes[name]
    ]:
        yield f"Validation has few rows of a class ({', '.join(few)}), so its metrics are rough."
    for name, terms in findings.telling_terms.items():
        for term in terms[:1]:
            # If one class has nearly all the rows, any word has a high precision for it. So the
            # term's error rate must be at most 4% of the error rate of always guessing that class.
            is_telling = 1 - term.precision <= 0.04 * (1 - findings.classes[name] / findings.n)
            if term.coverage >= 0.5 and is_telling and term.rows >= _FEW_ROWS:
                yield (
                    f"The term {term.term!r} gives the class {name!r} away: it is in "
                    f"{term.coverage:.0%} of that class, and hardly elsewhere."
                )
    first, second = findings.compared
    for shift in filter(_is_serious_shift, findings.shifts[:3]):
        yield (
            f"Rows with {shift.term!r} are {shift.first.hate_rate:.0%} hateful in {first} "
            f"and {shift.second.hate_rate:.0%} in {second}, of which they are "
            f"{shift.second.share:.0%}: the two were labelled or collected differently."
        )


def _is_serious_shift(shift: Shift) -> bool:
    before, after = shift.first, shift.second
    if before.hate_rate is None or after.hate_rate is None:
        return False
    # The standard error of the difference uses p = 0.5, which gives the largest value.
    error = 0.5 * math.sqrt(1 / before.rows + 1 / after.rows)
    change = abs(after.hate_rate - before.hate_rate)
    return after.share >= 0.05 and change >= max(0.2, 4 * error)
