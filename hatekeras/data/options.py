"""What the user may say about the data on the command line."""

from dataclasses import dataclass

from hatekeras.data.tables.table import TableOptions


@dataclass(frozen=True)
class DataOptions(TableOptions):
    """How to read labelled data. Each field is the flag of the same name."""

    label_column: tuple[str, ...] = ()
    split_column: tuple[str, ...] = ()
    skip_bad_rows: bool = False
    hateful: tuple[str, ...] = ()
    map: tuple[str, ...] = ()
