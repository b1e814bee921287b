"""Formats the results of `hatekeras data inspect` as tables and sentences."""

from collections.abc import Iterator

from hatekeras.data.inspection import Inspection, Summary
from hatekeras.sections import Section, notes


def inspection_sections(findings: Inspection) -> Iterator[Section]:
    hateful = ", ".join(findings.task.hateful) or "not known (pass --hateful for hate rates)"
    yield Section(f"{findings.data}: {findings.n:,} rows. Hateful: {hateful}")
    yield _summaries("split", findings.splits)
    if len(findings.sources) > 1:
        yield _summaries("source", findings.sources)
    counts = [[n, f"{c.labelled:,}", f"{c.positive:,}"] for n, c in findings.attributes.items()]
    if counts:
        yield Section("", ["attribute", "labelled", "yes"], counts)
    yield from map(Section, _repeats(findings))
    yield from (section for section in _terms(findings) if section.rows)
    yield from (Section(f"Serious: {warning}") for warning in findings.warnings)
    yield from notes(findings.caveats)


def _summaries(title: str, summaries: dict[str, Summary]) -> Section:
    rows = [
        [
            name,
            f"{summary.n:,}",
            *(f"{count:,} ({count / summary.n:.1%})" for count in summary.classes.values()),
            *(f"{value:,}" for value in (*summary.words.values(), summary.empty)),
        ]
        for name, summary in summaries.items()
    ]
    classes = next(iter(summaries.values())).classes
    return Section("", [title, "rows", *classes, "median words", "95%", "most", "empty"], rows)


def _repeats(findings: Inspection) -> Iterator[str]:
    duplicates, conflicts = findings.duplicates, findings.conflicts
    yield f"Duplicates: {duplicates.extra_rows:,} more rows of {duplicates.texts:,} texts"
    yield f"Conflicting labels: {conflicts.texts:,} texts, in {conflicts.rows:,} rows"
    for example in conflicts.examples:
        labels = ", ".join(f"{count} {name}" for name, count in example.labels.items())
        yield f"  {labels}: {example.text[:70]}"
    for overlap in findings.overlap:
        yield f"Overlap: {overlap.rows:,} {overlap.split} rows are in {overlap.also_in}"


def _terms(findings: Inspection) -> Iterator[Section]:
    first, second = findings.compared
    rows = [
        [
            each.term,
            name,
            f"{each.rows:,}",
            *map(_share, (each.precision, each.coverage)),
        ]
        for name, terms in findings.telling_terms.items()
        for each in terms
    ]
    header = ["term", "class", "rows", "in the class", "of the class"]
    yield Section(f"Terms that give a label away in {first}", header, rows)

    rows = [
        [term, *map(_share, (before.share, after.share, before.hate_rate, after.hate_rate))]
        for term, before, after in ((s.term, s.first, s.second) for s in findings.shifts)
    ]
    titles = [f"{what} {split}" for what in ("share of", "hateful in") for split in (first, second)]
    yield Section(
        f"Telling terms that change most from {first} to {second}", ["term", *titles], rows
    )


def _share(value: float | None) -> str:
    return "-" if value is None else f"{value:.1%}"
