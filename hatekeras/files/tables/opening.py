"""Opens what a user names: a file, a folder, a zip archive, standard input or a DataFrame."""

import itertools
import logging
import re
import zipfile
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, nullcontext
from functools import partial
from pathlib import Path

from hatekeras.errors import HatekerasError
from hatekeras.files.tables.folders import InputFile, files_of_folder, files_of_zip
from hatekeras.files.tables.formats import open_format
from hatekeras.files.tables.streams import copy_to_file, open_stream
from hatekeras.files.tables.table import FrameSource, Row, Table, TableOptions, plain_value

logger = logging.getLogger(__name__)

_OFFICE_MEMBER = re.compile(r"xl/.*|\[Content_Types\]\.xml|mimetype")


@contextmanager
def open_table(source: str, options: TableOptions) -> Iterator[Table]:
    """Opens a source that must contain exactly one table. Only workbooks are read whole."""
    with ExitStack() as stack:
        first, *others = find_files(source, options, stack)
        if others:
            raise HatekerasError(f"{source} contains several tables. Name one file.")
        yield stack.enter_context(first.open())


def find_files(source: str, options: TableOptions, stack: ExitStack) -> list[InputFile]:
    """Returns the tables in `source`: one for a file, or several for a folder or a zip archive.

    The tables are sorted by name, and can be opened until `stack` is closed.
    """
    if isinstance(source, FrameSource):
        return [InputFile(lambda: nullcontext(_frame_table(source)))]
    if source != "-" and Path(source).expanduser().is_dir():
        return files_of_folder(source, options, stack)
    with ExitStack() as own:
        stream = own.enter_context(open_stream(source))
        if stream.head.startswith(b"PK\x03\x04"):
            path = stream.path or copy_to_file(stream, stack)
            stream = stream._replace(path=path)
            if _is_archive(path):
                return files_of_zip(stream.name, path, options, stack)
        if not stream.is_pipe:
            reopen = partial(open_stream, source, is_checked=True)
            return [InputFile(partial(open_format, reopen, options))]
        # A pipe cannot be reopened, so the caller's stack takes over the open stream.
        stack.push(own.pop_all())
        return [InputFile(partial(open_format, lambda: nullcontext(stream), options), is_pipe=True)]


def log_detected(table: Table, findings: Mapping[str, str | None]) -> None:
    """Logs one line with the table's detected format and `findings`, such as its text column."""
    found = "; ".join(f"{what} {value}" for what, value in findings.items() if value)
    logger.info("%s: %s; %s", table.name, ", ".join(table.form), found)


def report_passed_over(name: str, passed_over: Counter[str]) -> None:
    if counts := ", ".join(f"{what}: {n:,}" for what, n in passed_over.items() if n):
        logger.info("Passed over in %s: %s", name, counts)


def _is_archive(path: Path) -> bool:
    """Whether a zip file is an archive of other files. Workbooks are zip files too."""
    try:
        with zipfile.ZipFile(path) as archive:
            return not any(map(_OFFICE_MEMBER.fullmatch, archive.namelist()))
    except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError):
        return False


def _frame_table(source: FrameSource) -> Table:
    frame = source.frame.astype(object).where(source.frame.notna(), None).rename(columns=str)
    rows = itertools.starmap(Row, enumerate(plain_value(frame.to_dict("records")), 1))
    return Table(source, ["a DataFrame"], list(frame.columns), rows, "row")
