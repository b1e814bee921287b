"""Prints what `data inspect` found."""

from typing import Any

from hatekeras.data.inspection import Inspection
from hatekeras.inert import printable
from hatekeras.reports.tables import print_caveats, print_table


def print_inspection(findings: Inspection) -> None:
    hateful = ", ".join(findings["task"]["hateful"]) or "not known (pass --hateful for hate rates)"
    print(printable(f"{findings['data']}: {findings['n']:,} rows. Hateful: {hateful}"), end="\n\n")
    _print_summaries("split", findings["splits"])
    if len(findings["sources"]) > 1:
        _print_summaries("source", findings["sources"])
    _print_repeats(findings)
    _print_terms(findings)
    for warning in findings["warnings"]:
        print(f"Serious: {printable(warning)}")
    print_caveats(findings["caveats"])


def _print_summaries(title: str, summaries: dict[str, Any]) -> None:
    rows = [
        [
            name,
            f"{summary['n']:,}",
            *(f"{count:,} ({count / summary['n']:.1%})" for count in summary["classes"].values()),
            *(f"{value:,}" for value in (*summary["words"].values(), summary["empty"])),
        ]
        for name, summary in summaries.items()
    ]
    classes = next(iter(summaries.values()))["classes"]
    header = [title, "rows", *classes, "median words", "95%", "most", "empty"]
    print_table(header, rows, figures=True)
    print()


def _print_repeats(findings: Inspection) -> None:
    duplicates, conflicts = findings["duplicates"], findings["conflicts"]
    print(f"Duplicates: {duplicates['extra_rows']:,} more rows of {duplicates['texts']:,} texts")
    print(f"Conflicting labels: {conflicts['texts']:,} texts, in {conflicts['rows']:,} rows")
    for example in conflicts["examples"]:
        labels = ", ".join(f"{count} {name}" for name, count in example["labels"].items())
        print(printable(f"  {labels}: {example['text'][:70]}"))
    for overlap in findings["overlap"]:
        print(f"Overlap: {overlap['rows']:,} {overlap['split']} rows are in {overlap['also_in']}")
    print()


def _print_terms(findings: Inspection) -> None:
    first, second = findings["compared"]
    rows = [
        [
            term["term"],
            name,
            f"{term['rows']:,}",
            _share(term["precision"]),
            _share(term["coverage"]),
        ]
        for name, terms in findings["telling_terms"].items()
        for term in terms
    ]
    if rows:
        print(f"Terms that give a label away in {first}")
        print_table(["term", "class", "rows", "in the class", "of the class"], rows, figures=True)
        print()
    rows = [
        [
            shift["term"],
            *(
                _share(shift[side][key])
                for key in ("share", "hate_rate")
                for side in ("first", "second")
            ),
        ]
        for shift in findings["shifts"]
    ]
    if rows:
        print(f"Telling terms that change most from {first} to {second}")
        titles = [
            f"{what} {role}" for what in ("share of", "hateful in") for role in (first, second)
        ]
        print_table(["term", *titles], rows, figures=True)
        print()


def _share(value: float | None) -> str:
    return "-" if value is None else f"{value:.1%}"
