"""Finds a table's text, label or split column by the names that such columns usually have."""

import functools
import itertools
import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from hatekeras.errors import HatekerasError, quoted, suggest
from hatekeras.files.tables.table import NoTextsError, Table, TableOptions, as_text


class ColumnRole(NamedTuple):
    """What a column is used for, such as the text or the label.

    Attributes:
        noun: The role's name in messages and in its flag, as in `--text-column`.
        ranks: Sets of usual column names. A name in an earlier set wins over a later one.
    """

    noun: str
    ranks: tuple[frozenset[str], ...]

    @property
    def names(self) -> frozenset[str]:
        return frozenset().union(*self.ranks)


def _role(noun: str, *ranks: str) -> ColumnRole:
    return ColumnRole(noun, tuple(frozenset(rank.split()) for rank in ranks))


TEXT = _role(
    "text",
    "text",
    "comment comments commenttext commentbody tweet tweets tweettext fulltext message messages "
    "messagetext body content posttext postbody texts sentence testcase texto comentario "
    "commentaire texte kommentar",
    "post posts review msg",
    "posttokens tokens",
)
LABEL = _role(
    "label",
    "label",
    "labels class labelgold goldlabel verdict classification annotation etiqueta clase klasse",
    "hs hate hateful hatespeech ishate ishateful ishatespeech decision",
    "identityhate identityattack",
    "category toxic istoxic offensive isoffensive abusive flagged",
    "target",
    "toxicity choice choices cats",
)
SPLIT = _role("split", "split")
GROUP = _role("group")
# When no text column is found, the error message suggests one. It never suggests a field whose name
# matches this pattern, since such a field is metadata.
_NEVER_TEXT = re.compile(
    r"(^|\.)(id|about|bio|type|kind|status|label|class|purpose.*|topic.*)$"
    r"|(title|name|author|user|date|time|url|email)$"
)
# These common column names are not the text, the label or the split, but a row that contains them
# is probably the header.
_OTHER_NAMES = frozenset(
    {"id", "user", "userid", "username", "author", "date", "time", "timestamp", "createdat", "url"}
)


def name_key(name: Any) -> str:
    """Returns a name without case, spaces, quotes or separators, so that its spellings match."""
    text = str(name)
    # Every record of a JSON file repeats the same short field names, so their keys are cached.
    return _cached_key(text) if len(text) < 100 else _make_key(text)


def _make_key(name: str) -> str:
    return re.sub(r"[\s_\-\"'*:#\u200b\ufeff]", "", name.casefold())


_cached_key = functools.lru_cache(4096)(_make_key)


def text_names(options: TableOptions) -> frozenset[str]:
    return frozenset(map(name_key, options.text_column)) or TEXT.names


def count_known_names(cells: Iterable[Any], options: TableOptions) -> int:
    """Counts the usual column names among `cells`, as evidence that they are a header row."""
    known = TEXT.names | LABEL.names | SPLIT.names | _OTHER_NAMES | text_names(options)
    return len(known.intersection(map(name_key, cells)))


def has_text(record: dict[str, Any], options: TableOptions) -> bool:
    """Whether a JSON record has a text field, with a usual name or one given by `--text-column`."""
    names = {name_key(name.rpartition(".")[2]) for name in options.text_column} or TEXT.names
    paths = nested_paths(record).items()
    return any(name_key(p.rpartition(".")[2]) in names and text_of(v) is not None for p, v in paths)


def find_column(table: Table, role: ColumnRole, named: Sequence[str]) -> str | None:
    """Returns the column for `role`: the first of `named` that exists, or one with a usual name.

    If the user named columns and the table has none of them, this raises an error.
    """
    for name in named:
        if found := named_column(table, role, name):
            return found
    if named:
        listed = f"Its columns are {quoted(table.columns)}."
        raise (NoTextsError if role is TEXT else HatekerasError)(
            f"{table.name} has no column {quoted(named)} for --{role.noun}-column. "
            f"{suggest(named[0], table.columns, listed)}"
        )
    paths = table.columns
    if role is TEXT and not table.is_rectangular:
        nested = (path for row in table.first_rows() for path in nested_paths(row.cells))
        paths = list(dict.fromkeys([*paths, *nested]))
    return usual_column(table, role, paths)


def named_column(table: Table, role: ColumnRole, name: str) -> str | None:
    """Returns the column or dotted path that the user means by `name`, or None if there is none."""
    if name in table.columns or name.split(".")[0] in table.columns:
        return name
    return _single_match(
        table,
        role,
        [column for column in table.columns if _key_without_number(column) == name_key(name)],
    )


def usual_column(table: Table, role: ColumnRole, among: Sequence[str]) -> str | None:
    """Returns the column whose name ranks highest among the usual names for `role`, or None.

    A top-level column wins over a nested field.
    """
    for is_nested, rank in itertools.product((False, True), role.ranks):
        names = [name for name in among if is_nested == (name not in table.columns)]
        found = [
            n
            for n in names
            if _key_without_number(n.rpartition(".")[2] if is_nested else n) in rank
        ]
        if found:
            return _single_match(table, role, found)
    return None


def _key_without_number(name: str) -> str:
    # `headers.name_columns` renames a second "text" column to "text (2)", so drop that number.
    return name_key(re.sub(r" \(\d+\)$", "", name))


def _single_match(table: Table, role: ColumnRole, found: Sequence[str]) -> str | None:
    """Returns the one column in `found`, and raises if the user must choose among several."""
    # JSON records may spell one key in several ways ("text", "Text"), which is not ambiguous.
    if len(found) > 1 and (table.is_rectangular or len(set(map(name_key, found))) > 1):
        raise HatekerasError(
            f"{table.name} has several columns that could hold the {role.noun}: "
            f"{quoted(found)}. Choose one with --{role.noun}-column."
        )
    return found[0] if found else None


def text_column(table: Table, named: Sequence[str], is_labelled: bool = False) -> str:
    """Returns the text column, or raises an error that suggests the flags to pass."""
    if (column := table.text_column or find_column(table, TEXT, named)) is not None:
        return column
    # With `--no-header`, columns are named by number, and a single column must be the text.
    if table.columns == ["1"]:
        return "1"
    rows = [nested_paths(row.cells) for row in table.first_rows()]
    values = {
        name: [text_of(row.get(name)) or "" for row in rows]
        for name in (rows[0] if rows else table.columns)
    }
    advice = (
        "Name one with --text-column if it has the texts. If each text is in a file of its own, "
        "give the folder that contains both the table and those files."
    )
    if longest := likeliest_text(values):
        advice = f"Name one with --text-column, such as {quoted([longest])}."
    if table.is_rectangular and table.columns[0] != "1" and longest and longest in table.columns:
        flags = f"--no-header --text-column {table.columns.index(longest) + 1}"
        if is_labelled and (others := [name for name in table.columns if name != longest]):
            label_guess = min(others, key=lambda name: len(set(values.get(name, ()))))
            flags += f" --label-column {table.columns.index(label_guess) + 1}"
        advice = f"Name one with --text-column, or if the file has no header, pass {flags}."
    raise NoTextsError(
        f"{table.name} has no text column with a usual name. Its columns are "
        f"{quoted(values)}. {advice}"
    )


def likeliest_text(values: dict[str, list[str]]) -> str | None:
    """Returns the field with the most words, which an error message suggests as the text column."""
    words = {
        name: sum(word.strip(".,!?").isalpha() for text in texts for word in text.split())
        for name, texts in values.items()
        if not _NEVER_TEXT.search(name_key(name))
    }
    return max(filter(words.get, words), key=words.__getitem__, default=None)


class CollectedValues(list[Any]):
    """The values that a dotted path reached in a list of records, such as each rater's label.

    The subclass lets callers tell such values from an ordinary list stored in one cell.
    """


def cell(cells: dict[str, Any], column: str) -> Any:
    """Returns a row's value in `column`, whose spelling may vary as `name_key` allows.

    A dotted path reaches into a nested value: `a.b` is a field of `a`, and `a.0` is its first item.
    """
    if column in cells:
        return cells[column]
    outer, _, inner = column.partition(".")
    if inner and isinstance(cells.get(outer), dict | list):
        return _value_at_path(cells[outer], inner)
    return next(
        (value for name, value in cells.items() if name_key(name) == name_key(column)), None
    )


def _value_at_path(value: Any, path: str) -> Any:
    if not isinstance(value, list):
        return cell(value, path) if isinstance(value, dict) else None
    if path.partition(".")[0].isdecimal():
        return cell({str(index): item for index, item in enumerate(value)}, path)
    return CollectedValues(
        found for item in value if (found := _value_at_path(item, path)) is not None
    )


def nested_paths(cells: dict[str, Any]) -> dict[str, Any]:
    """Flattens a row by one level: `{"user": {"id": 1}}` becomes `{"user.id": 1}`."""
    paths: dict[str, Any] = {}
    for name, value in cells.items():
        is_object = isinstance(value, dict) and value
        paths |= {f"{name}.{key}": v for key, v in value.items()} if is_object else {name: value}
    return paths


def text_of(value: Any) -> str | None:
    """Returns a cell as one string, or None if the cell contains no text.

    A list of strings is taken for tokens and joined with spaces. A list with objects is taken for
    the formatted runs of one message, as Telegram exports them, and joined without spaces.
    """
    if not isinstance(value, list):
        return as_text(value)
    parts = [as_text(item.get("text") if isinstance(item, dict) else item) for item in value]
    separator = "" if any(isinstance(item, dict) for item in value) else " "
    return None if None in parts else separator.join(map(str, parts))
