"""The work of `hatekeras predict`: streams rows through a model, and writes them with scores."""

import bz2
import gzip
import io
import logging
import lzma
import os
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from hatekeras.errors import HatekerasError
from hatekeras.files.atomic import explain_write_errors, replacing_file
from hatekeras.files.tables.table import TableOptions
from hatekeras.files.tables.unlabelled import UnscoredRow, UnscoredRows, open_rows, rows_of_texts
from hatekeras.limits import batches
from hatekeras.scoring.classifier import Classifier, text_error
from hatekeras.scoring.result import Result
from hatekeras.scoring.site_sections import RowSections
from hatekeras.scoring.unreadable import with_multilingual_hint
from hatekeras.scoring.writers import WRITERS, Layout, ScoredRow

logger = logging.getLogger(__name__)

_BINARY_FORMATS = ("xlsx", "parquet")
_COMPRESSORS: dict[str, Callable[[BinaryIO], Any]] = {
    # The name is left empty, or gzip would record the name of the temporary file in its header.
    "gz": lambda file: gzip.GzipFile("", "wb", fileobj=file),
    "bz2": partial(bz2.open, mode="wb"),
    "xz": partial(lzma.open, mode="wb"),
}


def score_table(
    classifier: Classifier,
    texts: list[str] | None,
    sources: Sequence[str],
    options: TableOptions,
    output: Path | None,
    output_format: str | None,
    explain: bool,
    section: str | None = None,
    section_column: str | None = None,
) -> None:
    """Scores either `texts` or the files in `sources`. With no `output`, it prints the rows."""
    write, manifest = WRITERS[_format_name(output_format, output)], classifier.manifest
    sections = RowSections(classifier.judge.policy, section, section_column)
    with _open_input(texts, sources, options) as given, _open_output(output, sources) as file:
        for caveat in manifest.caveats:
            logger.warning("%s", caveat)
        with_bom = given.is_from_spreadsheet and file is not sys.stdout
        layout = Layout(manifest, given.columns, with_bom, explain, bool(classifier.judge.policy))
        write(_score(classifier, sections, given.rows, file, explain), layout, file)


def is_scorable(row: UnscoredRow) -> bool:
    """Whether the row was read without an error, and `Classifier.predict` accepts its text."""
    return not (row.error or text_error(row.text))


def _format_name(chosen: str | None, output: Path | None) -> str:
    """Picks the output format from `--format` or from the file's suffix, as in `out.csv.gz`."""
    suffixes = output.name.lower().split(".")[1:] if output else []
    is_compressed = bool(suffixes) and suffixes[-1] in _COMPRESSORS
    if is_compressed:
        suffixes.pop()
    suffix = suffixes[-1] if suffixes else ""
    if suffix in ("xls", "ods", "zip") or (is_compressed and suffix in _BINARY_FORMATS):
        raise HatekerasError(
            f"--output cannot write {output}. Name a .xlsx or .parquet file, or a .csv, .tsv, "
            ".json or .jsonl file, which may end in .gz, .bz2 or .xz."
        )
    if chosen and suffix not in _BINARY_FORMATS:
        return chosen
    if suffix in WRITERS:
        return suffix
    return "jsonl" if output else "table"


def _open_input(
    texts: list[str] | None, sources: Sequence[str], options: TableOptions
) -> AbstractContextManager[UnscoredRows]:
    if texts and not sources:
        # Path.is_file would raise on a text too long to be a file's name.
        if len(texts) == 1 and "." in texts[0] and os.path.isfile(texts[0]):  # noqa: PTH113
            logger.warning("Scoring the words '%s'. To score that file, use --input.", texts[0])
        return nullcontext(rows_of_texts(texts))
    if sources and not texts:
        return open_rows(sources, options)
    raise HatekerasError("Give either texts to score, or --input FILE ('-' for standard input).")


@contextmanager
def _open_output(output: Path | None, sources: Sequence[str]) -> Iterator[TextIO]:
    if output is None or output == Path("-"):
        with explain_write_errors("standard output"):
            yield sys.stdout
            sys.stdout.flush()
        return
    if output.is_file() and any(_is_input(output, source) for source in sources):
        raise HatekerasError(
            f"--output would overwrite the input, {output}. Name a file outside the input."
        )
    with replacing_file(output) as file:
        if compress := _COMPRESSORS.get(output.suffix.lower()[1:]):
            compressed = compress(file.buffer)
            with io.TextIOWrapper(compressed, file.encoding, file.errors, newline="") as text:
                yield text
        else:
            yield file


def _is_input(output: Path, source: str) -> bool:
    """Whether `output` is the file `source`, or is inside the folder `source`."""
    # Comparing inodes also catches links, and a file that is redirected to standard input.
    read = os.fstat(0) if source == "-" else Path(source).expanduser().stat()
    paths = [output, *output.resolve().parents]
    return any(os.path.samestat(read, path.stat()) for path in paths)


def _score(
    classifier: Classifier,
    sections: RowSections,
    rows: Iterable[UnscoredRow],
    file: TextIO,
    explain: bool,
) -> Iterator[ScoredRow]:
    total = failed = empty = 0
    unreadable = Counter[str | None]()
    for batch in batches(rows, lambda row: row.size):
        results = classifier.predict(
            [row.text for row in batch], section=sections.of(batch), explain=explain
        )
        for row, result in zip(batch, results, strict=True):
            if row.error:
                result = Result(error=row.error)
            total += 1
            if result.error is not None:
                failed += 1
            if result.unreadable:
                unreadable[result.language] += 1
            if not row.error and not row.text.strip():
                empty += 1
            yield ScoredRow(row.text, row.cells, result)
        # Piped input may pause for a long time, so write these results out before reading more.
        file.flush()
    sections.warn_of_unknown()
    if empty:
        logger.warning("%d of %d rows have no text, and were scored as empty.", empty, total)
    if unreadable:
        message = (
            f"{unreadable.total()} of {total} rows are in a language that the model cannot read. "
            "They are marked as unreadable, and their scores do not make them safe."
        )
        logger.warning("%s", with_multilingual_hint(message, classifier.manifest, unreadable))
    if failed:
        logger.warning(
            "%d of %d rows were not scored. Each has an error that says why.", failed, total
        )
