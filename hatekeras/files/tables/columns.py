"""Knows the usual names of columns, and picks the one that plays a part."""

import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from hatekeras.errors import HatekerasError, quoted, suggest
from hatekeras.files.tables.table import Table, TableOptions


class Part(NamedTuple):
    """A part that a column plays. A name in an earlier rank wins over one in a later rank."""

    noun: str
    ranks: tuple[frozenset[str], ...]

    @property
    def names(self) -> frozenset[str]:
        return frozenset().union(*self.ranks)


def _part(noun: str, *ranks: str) -> Part:
    return Part(noun, tuple(frozenset(rank.split()) for rank in ranks))


TEXT = _part(
    "text",
    "text",
    "comment comments commenttext commentbody tweet tweets tweettext fulltext message messages "
    "messagetext body content posttext postbody texts sentence testcase texto comentario "
    "commentaire texte kommentar",
    "post posts review msg",
)
LABEL = _part(
    "label",
    "label",
    "labels class labelgold goldlabel verdict classification annotation etiqueta clase klasse",
    "hs hate hateful hatespeech ishate ishateful ishatespeech decision",
    "category toxic istoxic offensive isoffensive abusive flagged",
    "target",
)
SPLIT = _part("split", "split")
_OTHER_NAMES = frozenset(
    {"id", "user", "userid", "username", "author", "date", "time", "timestamp", "createdat", "url"}
)


def fold(name: Any) -> str:
    """Returns a name without what people vary: case, spaces, quotes and joining marks."""
    return re.sub(r"[\s_\-\"'*:#\u200b\ufeff]", "", str(name).casefold())


def text_names(options: TableOptions) -> frozenset[str]:
    return frozenset(map(fold, options.text_column)) or TEXT.names


def count_known(cells: Iterable[Any], options: TableOptions) -> int:
    """Counts the cells that read like column names."""
    known = TEXT.names | LABEL.names | SPLIT.names | _OTHER_NAMES | text_names(options)
    return len(known.intersection(map(fold, cells)))


def find_column(table: Table, part: Part, named: Sequence[str]) -> str | None:
    """Returns the column that plays `part`: the one `named`, or else one with a usual name."""
    for name in named:
        if name in table.columns or (
            not table.is_rectangular and name.split(".")[0] in table.columns
        ):
            return name
    for rank in [{fold(name)} for name in named] or part.ranks:
        # A repeated name was numbered when the header was read.
        found = [name for name in table.columns if fold(re.sub(r" \(\d+\)$", "", name)) in rank]
        if len(found) > 1 and (table.is_rectangular or len(set(map(fold, found))) > 1):
            raise HatekerasError(
                f"{table.name} has several columns that could hold the {part.noun}: "
                f"{quoted(found)}. Choose one with --{part.noun}-column."
            )
        if found:
            return found[0]
    if named:
        listed = f"Its columns are {quoted(table.columns)}."
        raise HatekerasError(
            f"{table.name} has no column {quoted(named)} for --{part.noun}-column. "
            f"{suggest(named[0], table.columns, listed)}"
        )
    return None


def require_column(table: Table, part: Part, named: Sequence[str]) -> str:
    if (column := find_column(table, part, named)) is not None:
        return column
    if part is TEXT and table.columns == ["1"]:
        return "1"
    raise HatekerasError(
        f"{table.name} has no {part.noun} column with a usual name. Its columns are "
        f"{quoted(table.columns)}. Name one with --{part.noun}-column. If the file has no header, "
        "add --no-header, and the columns are named 1, 2 and so on."
    )


def cell(cells: dict[str, Any], column: str) -> Any:
    """Returns a row's value. In JSON, a key's case may vary, and `a.b` reaches inside `a`."""
    if column in cells:
        return cells[column]
    outer, _, inner = column.partition(".")
    if inner and isinstance(cells.get(outer), dict):
        return cell(cells[outer], inner)
    return next((value for name, value in cells.items() if fold(name) == fold(column)), None)
