"""`hatekeras predict`"""

import logging
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TextIO

from typer import Argument, Option

from hatekeras.cli.arguments import Model
from hatekeras.data.text_stream import InputRow, InputRows, open_texts
from hatekeras.errors import HatekerasError
from hatekeras.evaluation.result import Result
from hatekeras.limits import batches
from hatekeras.reports.scored_rows import WRITERS, Layout, ScoredRow
from hatekeras.storage import explain_write_errors, replacing_file

if TYPE_CHECKING:
    from hatekeras.inference.classifier import Classifier

logger = logging.getLogger(__name__)


class Format(StrEnum):
    TABLE = "table"
    JSONL = "jsonl"
    CSV = "csv"


def predict(
    model: Model,
    texts: Annotated[list[str] | None, Argument(metavar="TEXT", help="Texts to score.")] = None,
    source: Annotated[
        str | None,
        Option("--input", metavar="FILE|-", help="One text a line, or JSON Lines with a text key."),
    ] = None,
    output: Annotated[
        Path | None, Option(metavar="FILE", help="Write here, not to standard output.")
    ] = None,
    output_format: Annotated[
        Format | None,
        Option("--format", help="[default: table; with --output, csv for .csv and else jsonl]"),
    ] = None,
) -> None:
    """Score texts with a trained model."""
    from hatekeras.inference.opening import open_model
    from hatekeras.runs.exports import find_model

    found = find_model(model)
    write = WRITERS[output_format or _default_format(output)]
    with _open_input(texts, source) as given, _open_output(output, source) as file:
        for caveat in found.manifest.caveats:
            logger.warning("%s", caveat)
        classifier = open_model(found)
        write(_score(classifier, given.rows, file), Layout(classifier.classes, given.columns), file)


def _default_format(output: Path | None) -> Format:
    if output is None:
        return Format.TABLE
    if output.suffix.lower() in (".xlsx", ".xls", ".parquet", ".tsv", ".gz"):
        raise HatekerasError(f"--output cannot write {output.suffix}. Name a .csv or .jsonl file.")
    return Format.CSV if output.suffix.lower() == ".csv" else Format.JSONL


def _open_input(texts: list[str] | None, source: str | None) -> AbstractContextManager[InputRows]:
    if texts and source is None:
        # Path.is_file would raise on a text too long to be a file's name.
        if len(texts) == 1 and "." in texts[0] and os.path.isfile(texts[0]):  # noqa: PTH113
            logger.warning("Scoring the words '%s'. To score that file, use --input.", texts[0])
        return nullcontext(InputRows(map(InputRow.of_text, texts), ["text"]))
    if source is not None and not texts:
        return open_texts(source)
    raise HatekerasError("Give either texts to score, or --input FILE ('-' for standard input).")


@contextmanager
def _open_output(output: Path | None, source: str | None) -> Iterator[TextIO]:
    if output is None or output == Path("-"):
        with explain_write_errors("standard output"):
            yield sys.stdout
            sys.stdout.flush()
        return
    if source is not None and output.is_file():
        read = os.fstat(0) if source == "-" else Path(source).expanduser().stat()
        if os.path.samestat(read, output.stat()):
            raise HatekerasError(
                f"--output would overwrite the input, {output}. Name another file."
            )
    with replacing_file(output) as file:
        yield file


def _score(classifier: "Classifier", rows: Iterable[InputRow], file: TextIO) -> Iterator[ScoredRow]:
    total = failed = 0
    for batch in batches(rows, lambda row: row.size):
        results = classifier.predict(row.text for row in batch)
        for row, result in zip(batch, results, strict=True):
            if row.error:
                result = Result(error=row.error)
            total += 1
            failed += result.error is not None
            yield ScoredRow(row.text, row.columns, result)
        # The next batch may be slow to come down a pipe.
        file.flush()
    if failed:
        logger.warning(
            "%d of %d rows were not scored. Each has an error that says why.", failed, total
        )
