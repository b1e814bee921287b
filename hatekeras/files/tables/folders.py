"""Finds the files with comments in a folder or a zip archive."""

import logging
import os
import re
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from hatekeras.errors import HatekerasError, quoted
from hatekeras.files.tables import columns
from hatekeras.files.tables.decoding import encoding_of, read_lines
from hatekeras.files.tables.formats import open_format
from hatekeras.files.tables.streams import (
    StreamOpener,
    check_unpacked_size,
    explain_zip_errors,
    open_member,
    open_stream,
    precheck_unpacked_size,
    suffix_of,
)
from hatekeras.files.tables.table import (
    PLAIN_LINES,
    NoTextsError,
    Row,
    Table,
    TableOptions,
)
from hatekeras.limits import MAX_LINE_CHARACTERS

logger = logging.getLogger(__name__)

_SUFFIXES = {
    ".csv", ".tsv", ".tab", ".psv", ".xlsx", ".xls", ".ods", ".parquet", ".txt", ".log",
    ".json", ".jsonl", ".ndjson", ".js", ".xml", ".wxr",
}  # fmt: skip
_PACKED = (".gz", ".bz2", ".xz", ".zst")
# These files describe a dataset, and are not part of its data.
_ABOUT_THE_FILES = re.compile(r"(?i)(readme|licen[sc]e|changelog|notice)(\.txt)?")


class InputFile(NamedTuple):
    """A table that has been found but not yet opened.

    Attributes:
        member: The file's path within a folder or an archive, or None if the user named the file
            directly.
    """

    open: Callable[[], AbstractContextManager[Table]]
    member: str | None = None
    is_pipe: bool = False
    is_from_spreadsheet: bool = False


def files_of_folder(source: str, options: TableOptions, stack: ExitStack) -> list[InputFile]:
    return _choose(source, _folder_members(source, stack), options)


def files_of_zip(name: str, path: Path, options: TableOptions, stack: ExitStack) -> list[InputFile]:
    members = _zip_members(name, path, stack)
    if len(members) == 1:
        return [InputFile(partial(open_format, opener, options)) for opener in members.values()]
    return _choose(name, members, options)


def _folder_members(source: str, stack: ExitStack) -> dict[str, StreamOpener]:
    def refuse(error: OSError) -> None:
        raise HatekerasError(f"Cannot read {error.filename}: {error.strerror}. Check the path.")

    root, members = Path(source).expanduser(), dict[str, StreamOpener]()
    for folder, inner, names in os.walk(root, onerror=refuse):
        # Editing the list in place stops `os.walk` from entering hidden folders.
        inner[:] = [name for name in inner if not _is_hidden(name)]
        for path in (Path(folder, name) for name in names if not _is_hidden(name)):
            member = path.relative_to(root).as_posix()
            if path.suffix.lower() == ".zip":
                zipped = _zip_members(str(path), path, stack)
                members |= {f"{member}/{name}": opener for name, opener in zipped.items()}
            elif path.is_file():
                members[member] = partial(open_stream, str(path))
    return members


def _zip_members(name: str, path: Path, stack: ExitStack) -> dict[str, StreamOpener]:
    with explain_zip_errors(name):
        archive = stack.enter_context(zipfile.ZipFile(path))
    members: dict[str, StreamOpener] = {}
    for info in archive.infolist():
        parts = PurePosixPath(info.filename.replace("\\", "/")).parts
        if not info.is_dir() and not any(map(_is_hidden, parts)):
            member = "/".join(parts)
            # A zip archive may contain two files with the same name, and both must be read.
            while member in members:
                member = f"another/{member}"
            members[member] = partial(open_member, archive, info, f"{name}/{member}")
    read = [opener for member, opener in members.items() if len(members) == 1 or _is_data(member)]
    size = path.stat().st_size
    check_unpacked_size(name, size, sum(info.file_size for info in archive.infolist()))
    precheck_unpacked_size(name, size, read)
    return members


def _is_hidden(name: str) -> bool:
    """Whether a name is a dotfile, an Office lock file or macOS's metadata folder."""
    return (name.startswith((".", "~$")) and name not in (".", "..")) or name == "__MACOSX"


def _is_data(member: str) -> bool:
    name = PurePosixPath(member).name
    is_data = suffix_of(name) in _SUFFIXES or name.lower().endswith(_PACKED) or "." not in name
    return is_data and not _ABOUT_THE_FILES.fullmatch(name)


def _choose(
    source: str, members: dict[str, StreamOpener], options: TableOptions
) -> list[InputFile]:
    """Returns the files of a folder or an archive (its `members`) that contain comments.

    Each candidate is opened once here, so that a damaged file stops the command before any row is
    scored.
    """
    names = sorted(filter(_is_data, members), key=_natural_order)
    text_files = _openers_by_name({name: members[name] for name in names if _is_text_file(name)})
    files: dict[str, InputFile] = {}
    errors: dict[str, HatekerasError] = {}
    plain, suffixes_of_export, are_texts_listed = [], set(), False
    # Some datasets have one .txt file for each text, and a table that lists those files. Tables are
    # opened first to detect that, so that the .txt files are not also read as tables.
    for name in sorted(names, key=_is_text_file):
        if are_texts_listed and _is_text_file(name):
            break
        opener = partial(open_format, members[name], options)
        try:
            with opener() as table:
                if not _is_text_file(name) and (column := _column_of_files(table, text_files)):
                    opener = partial(_open_with_texts, opener, column, text_files, options)
                    are_texts_listed = True
                else:
                    columns.text_column(table, options.text_column)
                if table.first_rows(1):
                    files[name] = InputFile(opener, name, False, table.is_from_spreadsheet)
                if PLAIN_LINES in table.form:
                    plain.append(name)
                if table.layout:
                    suffixes_of_export.add(suffix_of(name))
        except HatekerasError as error:
            errors[name] = error
    # If the folder is a known site's export, its plain text files and files of other formats are
    # users' attachments. They are not scored, and an error in one of them is ignored.
    if suffixes_of_export:
        for name in plain:
            files.pop(name, None)
    for name, fault in errors.items():
        is_data = suffix_of(name) in (suffixes_of_export or _SUFFIXES) or name.endswith(_PACKED)
        if is_data and not isinstance(fault, NoTextsError):
            raise fault
    if not files:
        detail = next(iter(errors.values()), "Give CSV, xlsx, JSON, XML, Parquet or text files.")
        raise HatekerasError(f"{source} contains no file with comments. {detail}")
    used = {*files, *filter(_is_text_file, names if are_texts_listed else ())}
    _report(source, [name for name in members if name not in used])
    return [files[name] for name in names if name in files]


def _report(source: str, passed_over: list[str]) -> None:
    if searched := sorted(filter(_is_data, passed_over)):
        logger.warning(
            "Files of %s passed over for having no comments: %s. Name one alone to see why.",
            source,
            quoted(searched),
        )
    if suffixes := Counter(suffix_of(name) for name in passed_over if not _is_data(name)):
        counts = ", ".join(f"{n:,} {suffix!r}" for suffix, n in suffixes.most_common())
        logger.info("Other files passed over in %s: %s", source, counts)


def _natural_order(name: str) -> list[str]:
    """Returns a sort key that puts `message_2.json` before `message_10.json`."""
    return [part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", name)]


def _is_text_file(name: str) -> bool:
    return name.lower().endswith(".txt")


def _openers_by_name(members: dict[str, StreamOpener]) -> dict[str, StreamOpener]:
    """Indexes .txt files by every name that a table might use for them.

    `a/b.txt` is found as `a/b.txt`, `a/b`, `b.txt` and `b`. If two files share a name, the one in
    the folder with more files wins.
    """
    paths = list(map(PurePosixPath, members))
    sizes = Counter(path.parent for path in paths)
    openers = {}
    for path in sorted(paths, key=lambda path: sizes[path.parent]):
        for start in range(len(path.parts)):
            name = "/".join(path.parts[start:])
            openers[name] = openers[name[: -len(".txt")]] = members[str(path)]
    return openers


def _column_of_files(table: Table, files: dict[str, StreamOpener]) -> str | None:
    """Returns the column that names each row's .txt file, if the table has no text column."""
    rows = table.first_rows() if files else []
    counts = {c: sum(str(row.cells.get(c)) in files for row in rows) for c in table.columns}
    column = max(counts, key=counts.__getitem__)
    others = {columns.name_key(name) for name in table.columns if name != column}
    return column if counts[column] > len(rows) / 2 and not others & columns.TEXT.names else None


@contextmanager
def _open_with_texts(
    opener: Callable[[], AbstractContextManager[Table]],
    column: str,
    files: dict[str, StreamOpener],
    options: TableOptions,
) -> Iterator[Table]:
    """Opens a table, and adds a `text` column with the content of the file that `column` names."""

    def with_text(row: Row) -> Row:
        if (name := str(row.cells.get(column))) not in files:
            fault = f"names the file {quoted([name])}, which is not there. Add that file"
            return Row(row.number, row.cells | {"text": None}, row.fault or fault)
        text = ""
        with files[name]() as stream:
            encoding = encoding_of(stream, options.encoding)
            for line in read_lines(stream, encoding, is_guess=not options.encoding):
                text += line
                if len(text) > MAX_LINE_CHARACTERS:
                    break
        return row._replace(cells=row.cells | {"text": text.rstrip("\r\n")})

    with opener() as table:
        table.rows = map(with_text, table.rows)
        table.columns = list(dict.fromkeys([*table.columns, "text"]))
        table.text_column, table.text_source = "text", f"the files that {column!r} names"
        yield table
