"""Writes scored rows in each output format.

Every writer escapes the users' text, so that it cannot act as a formula or a terminal command.
"""

import csv
import json
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import zip_longest
from typing import Any, NamedTuple, TextIO

from hatekeras.errors import HatekerasError
from hatekeras.files.escaping import csv_text, encodable, printable
from hatekeras.files.tables.columns import cell
from hatekeras.files.tables.workbook_writer import write_workbook
from hatekeras.limits import batches
from hatekeras.runs.manifests import Manifest
from hatekeras.scoring.result import (
    Explanation,
    Result,
    columns_of,
    fields_of,
    rename_clashing_columns,
)

_TABLE_TEXT_CHARACTERS = 80


class ScoredRow(NamedTuple):
    text: str
    cells: dict[str, Any]
    result: Result


@dataclass
class Layout:
    """What a writer needs to know about the output before the first row arrives.

    Attributes:
        columns: The input's columns, or None if its rows may differ in their keys, as in JSON.
        with_bom: Whether a CSV file starts with a byte order mark.
        explains: Whether the results have explanations.
    """

    manifest: Manifest
    columns: Sequence[str] | None
    with_bom: bool
    explains: bool
    has_policy: bool

    def __post_init__(self) -> None:
        self.task = self.manifest.task
        self.decides = self.has_policy or self.manifest.calibration is not None
        self._fields = partial(fields_of, self.manifest, has_policy=self.has_policy)
        self.json_keys = {"decision", *self._fields(decides=self.decides, explains=True)}

    def result_columns(self) -> dict[str, bool]:
        """Maps each column that scoring adds to a table to whether it is numeric."""
        columns = columns_of(self.task, self._fields(decides=self.decides, explains=self.explains))
        return {name: kind == float | None for name, kind in columns.items()}


def _as_json(row: ScoredRow, layout: Layout) -> str:
    record = rename_clashing_columns(row.cells, layout.json_keys) | row.result.as_json()
    line = json.dumps(record, ensure_ascii=False)
    # `json.dumps` leaves these Unicode line breaks as they are, but some readers split at them.
    for separator in "\x85\u2028\u2029":
        line = line.replace(separator, f"\\u{ord(separator):04x}")
    return line


def _write_jsonl(rows: Iterable[ScoredRow], layout: Layout, file: TextIO) -> None:
    for row in rows:
        file.write(_as_json(row, layout) + "\n")


def _write_json(rows: Iterable[ScoredRow], layout: Layout, file: TextIO) -> None:
    file.write("[")
    for index, row in enumerate(rows):
        file.write(("," if index else "") + "\n" + _as_json(row, layout))
    file.write("\n]\n")


def _grid(rows: Iterable[ScoredRow], layout: Layout) -> Iterator[list[Any]]:
    """Yields the header, and then each row's values: first the input's cells, then its result."""
    added = list(layout.result_columns())

    def flatten(row: ScoredRow) -> dict[str, Any]:
        return rename_clashing_columns(row.cells, added) | row.result.as_cells(added)

    def tabulate(columns: Iterable[str], records: Iterable[dict[str, Any]]) -> Iterator[list[Any]]:
        header = [name for name in columns if name not in added] + added
        yield header
        yield from ([_as_cell(record.get(name)) for name in header] for record in records)

    if layout.columns is not None:
        columns = rename_clashing_columns(dict.fromkeys(layout.columns), added)
        yield from tabulate(columns, map(flatten, rows))
        return
    # The header needs every key, and a key may first appear in the last record. The rows are
    # therefore spooled to a temporary file until all have been seen.
    with tempfile.TemporaryFile("w+") as spool:
        seen: dict[str, None] = {}
        for record in map(flatten, rows):
            seen |= dict.fromkeys(record)
            spool.write(json.dumps(record) + "\n")
        spool.seek(0)
        yield from tabulate(seen, map(json.loads, spool))


def _write_csv(rows: Iterable[ScoredRow], layout: Layout, file: TextIO, separator: str) -> None:
    # Without a byte order mark, Excel reads UTF-8 as Windows-1252.
    file.write("\ufeff" if layout.with_bom else "")
    csv.writer(file, delimiter=separator).writerows(
        [csv_text(value) if isinstance(value, str) else value for value in values]
        for values in _grid(rows, layout)
    )


def _write_xlsx(rows: Iterable[ScoredRow], layout: Layout, file: TextIO) -> None:
    write_workbook(_grid(rows, layout), file.buffer)


def _write_parquet(rows: Iterable[ScoredRow], layout: Layout, file: TextIO) -> None:
    """Writes the scores as floats, and all other columns as strings.

    Parquet fixes its schema before the first row, and a later input row may have other types.
    """
    import pyarrow.parquet

    grid = _grid(rows, layout)
    numbers = {name for name, is_number in layout.result_columns().items() if is_number}
    types = {
        name: pyarrow.float64() if name in numbers else pyarrow.string() for name in next(grid)
    }
    schema = pyarrow.schema(types)
    with pyarrow.parquet.ParquetWriter(file.buffer, schema) as writer:
        for batch in batches(grid, lambda values: len(str(values))):
            columns = {
                name: [v if v is None or name in numbers else encodable(str(v)) for v in values]
                for name, values in zip(types, zip(*batch, strict=True), strict=True)
            }
            writer.write_table(pyarrow.table(columns, schema))


def _write_table(rows: Iterable[ScoredRow], layout: Layout, file: TextIO) -> None:
    """Prints a table for the terminal. Its column widths are fixed, so that rows can stream."""
    label_width = max(map(len, ["unreadable", *layout.task.classes]))
    is_multilingual = layout.manifest.detects_language and len(layout.manifest.languages) > 1
    titles = ["hate_score", *map(printable, layout.task.attributes)]

    def write(
        label: str,
        scores: Sequence[str],
        decision: str | None,
        text: str,
        language: str | None = None,
    ) -> None:
        pairs = zip_longest(scores, titles, fillvalue="")
        numbers = "".join(f"{score:>{max(len(title), 6)}}  " for score, title in pairs)
        words = ""
        if layout.decides:
            words += f"{decision or '':8}  "
        if is_multilingual:
            words += f"{language or '':8}  "
        file.write(f"{printable(label):{label_width}}  {numbers}{words}{printable(text)}\n")

    def write_note(note: str) -> None:
        write("", (), None, f"  {note}")

    def explain(explanation: Explanation, suffix: str = "") -> None:
        if passage := explanation.passage:
            write_note(f"passage{suffix} {passage.start}-{passage.end}: {passage.text}")
        words = (f"{word.text} {word.weight:+.2f}" for word in explanation.words)
        write_note(f"words{suffix}: {', '.join(words) or 'none raises the score'}")
        for name, other in (explanation.attributes or {}).items():
            explain(other, f" for {name}")

    write("label", titles, "decision", "text", "language")
    for text, _, result in rows:
        if result.error:
            write("error", ["-"], None, result.error)
            continue
        label = "unreadable" if result.unreadable else result.label or ""
        scores = [f"{result.score(name):.4f}" for name in (None, *layout.task.attributes)]
        write(label, scores, result.decision, _shortened(text), result.language)
        if result.decision == "allow" and result.decided_by:
            # For an allowed text, `decided_by` is `allowed:ENTRY`, a phrase that the policy allows.
            write_note(f"scored without: {result.decided_by.partition(':')[2]}")
        elif result.decided_by:
            write_note(f"held for: {result.decided_by}")
        if result.explanation:
            explain(result.explanation)


def _shortened(text: str) -> str:
    if len(text) <= _TABLE_TEXT_CHARACTERS:
        return text
    return text[:_TABLE_TEXT_CHARACTERS] + "..."


def _write_submission(rows: Iterable[ScoredRow], layout: Layout, file: TextIO, size: int) -> None:
    """Writes a submission to the HatEval shared task: an id and `size` answers of 0 or 1 per line.

    Task A asks only whether a text is hate speech (HS). Task B also asks whether its target is an
    individual (TR), and whether it is aggressive (AG).
    """
    if size > 1 and list(layout.task.facets) != ["HS", "TR", "AG"]:
        raise HatekerasError(
            "This model does not answer task B. Train on hateval-en-b or hateval-es-b, or pass "
            "--format hateval-a."
        )
    answers = dict(zip(layout.task.classes, layout.task.answers, strict=True))
    for number, row in enumerate(rows, start=1):
        row_id = str(cell(row.cells, "id")).strip()
        if not row_id.isdecimal() or row.result.label is None:
            cause = row.result.error or "It has no number in a column named id."
            raise HatekerasError(
                f"Row {number} cannot go into a submission. {cause} Mend that row."
            )
        file.write("\t".join([row_id, *map(str, answers[row.result.label][:size])]) + "\n")


def _as_cell(value: Any) -> Any:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, dict | list | bool) else value


WRITERS: dict[str, Callable[[Iterable[ScoredRow], Layout, TextIO], None]] = {
    "table": _write_table,
    "jsonl": _write_jsonl,
    "json": _write_json,
    "csv": partial(_write_csv, separator=","),
    "tsv": partial(_write_csv, separator="\t"),
    "xlsx": _write_xlsx,
    "parquet": _write_parquet,
    "hateval-a": partial(_write_submission, size=1),
    "hateval-b": partial(_write_submission, size=3),
}
