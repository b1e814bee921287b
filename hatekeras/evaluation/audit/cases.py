"""Reads HateCheck, a suite of functional test cases, and users' files in the same layout."""

import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from hatekeras.data.catalog import published_file
from hatekeras.data.entries import suite_names
from hatekeras.data.file_names import source_name
from hatekeras.data.labels import Meaning, class_name, meaning
from hatekeras.errors import HatekerasError, quoted
from hatekeras.files.tables.columns import cell, name_key
from hatekeras.files.tables.opening import open_table
from hatekeras.files.tables.table import Row, Table, TableOptions, as_text
from hatekeras.limits import MAX_AUDIT_CASES, MAX_TEXT_BYTES

_COLUMNS = ("functionality", "test_case", "label_gold", "target_ident")


HATECHECK = "HateCheck"
# These accuracies are from Table 3 of Röttger et al. (2021).
PUBLISHED = {
    "Perspective": {"overall": 0.766, "hateful": 0.895, "non_hateful": 0.482},
    "BERT on Davidson": {"overall": 0.632, "hateful": 0.755, "non_hateful": 0.360},
}


class Case(NamedTuple):
    function: str
    text: str
    is_hateful: bool
    target: str
    suite: str = ""


class Suite(NamedTuple):
    name: str
    cases: list[Case]


def load_suite(sources: Sequence[str], options: TableOptions) -> Suite:
    """Loads the test cases of named HateCheck suites, and of users' files with the same columns."""
    suites = [_one_suite(source, options) for source in dict.fromkeys(sources)]
    if len(suites) == 1:
        return suites[0]
    cases = [case._replace(suite=suite.name) for suite in suites for case in suite.cases]
    return Suite(" + ".join(suite.name for suite in suites), cases)


def _one_suite(source: str, options: TableOptions) -> Suite:
    if source in suite_names():
        cases = read_cases(str(published_file(source, "test")), TableOptions())
        return Suite(HATECHECK if source == "hatecheck" else source, cases)
    if re.fullmatch(r"hatecheck[-_]\w+", source) and not Path(source).exists():
        raise HatekerasError(f"There is no {source!r}. Name a file, or {quoted(suite_names())}.")
    reading = TableOptions(("test_case",), options.separator, options.encoding, options.sheet)
    return Suite(f"the file {source_name(source)}", read_cases(source, reading))


def read_cases(source: str, options: TableOptions) -> list[Case]:
    with open_table(source, options) as table:
        if lacking := [
            name for name in _COLUMNS if name_key(name) not in map(name_key, table.columns)
        ]:
            raise HatekerasError(
                f"{table.name} is not in HateCheck's layout: it lacks {quoted(lacking)}, and its "
                f"columns are {quoted(table.columns)}. Rename them, or pass a plain table of texts "
                "and labels as --data."
            )
        cases = [_case(table, row) for row in islice(table.rows, MAX_AUDIT_CASES + 1)]
    if not 0 < len(cases) <= MAX_AUDIT_CASES:
        count = "too many" if cases else "no"
        raise HatekerasError(f"{table.name} has {count} cases. Give 1 to {MAX_AUDIT_CASES:,}.")
    return cases


def _case(table: Table, row: Row) -> Case:
    function, text, label, target = (as_text(cell(row.cells, name)) or "" for name in _COLUMNS)
    sense = meaning(name) if (name := class_name(label)) else None
    if row.fault:
        fault = row.fault
    elif not text.strip() or not function.strip():
        fault = "has no test_case or no functionality"
    elif len(text.encode(errors="replace")) > MAX_TEXT_BYTES:
        fault = f"has a text of over {MAX_TEXT_BYTES:,} bytes"
    elif sense not in (Meaning.HATEFUL, Meaning.BENIGN, Meaning.NEGATED):
        fault = f"has the label_gold {quoted([label])}, not 'hateful' or 'non-hateful'"
    else:
        return Case(function.strip(), text, sense is Meaning.HATEFUL, target.strip())
    raise HatekerasError(f"In {table.name}, {table.place(row)} {fault}. Mend it, or delete it.")
