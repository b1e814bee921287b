"""The descriptions of named datasets, in configs/datasets/."""

from typing import Literal

from pydantic import BaseModel

from hatekeras.errors import HatekerasError, suggest
from hatekeras.files.configs import bundled_configs, parse_yaml
from hatekeras.files.downloads import find_local
from hatekeras.recipes.schema import Settings
from hatekeras.tasks import Task


class File(Settings):
    """A file, by its path under `$HATEKERAS_DATA`. With no `url`, it is never downloaded."""

    path: str
    url: str | None = None
    sha256: str | None = None


class Form(File):
    """One file format in which a split is distributed.

    Attributes:
        more: Further files with the same columns, or the others that `layout` reads.
        layout: For files that are not a table, the name of their reader in `layouts.py`.
        labels: A file with the labels: one a line, or `id,label` lines.
        plain_lines: Whether each line is a text.
        no_quotes: Whether quotes are ordinary characters.
        rows: The row counts that a file with no known checksum may have.
    """

    more: tuple[File, ...] = ()
    layout: str | None = None
    labels: File | None = None
    plain_lines: bool = False
    no_quotes: bool = False
    rows: tuple[int, ...] = ()

    @property
    def files(self) -> list[File]:
        return [self, *self.more, *([self.labels] if self.labels else [])]

    @property
    def is_local(self) -> bool:
        return all(find_local(file.path) for file in self.files)


class DatasetEntry(BaseModel):
    """One dataset.

    Attributes:
        source: Where its authors publish it, or take requests for it.
        test_caveat: A caveat that applies when the published test split is used.
        splits: The forms of each split, best first. `all` is a file with every split.
        optional: The splits that may be absent.
        bundled: The table that ships beside the entry, in place of `splits`.
        merge: The datasets that are pooled, in place of `splits`, each with its class renamings.
        label_columns: The columns whose values, joined, are the keys of `labels`.
        labels: The class of each value that is not itself a class's name.
        attributes: Each attribute's columns of votes, of which the highest counts. An empty cell
            is no label.
        votes_for: The words in those columns that are a vote, where they hold no numbers.
        raters: How many votes a row has.
        hateful_from: The attribute that makes a row hateful, where there are no `label_columns`.
        kept_out: Datasets whose texts occur in this one, and must not be trained on.
        finer: A dataset of the same rows, whose classes divide this one's hateful class.
    """

    model_config = Settings.model_config

    description: str
    source: str
    citation: str
    licence: str
    caveat: str | None = None
    test_caveat: str | None = None
    task: Task
    splits: dict[Literal["all", "train", "validation", "test"], tuple[Form, ...]] = {}
    optional: tuple[str, ...] = ()
    bundled: str | None = None
    merge: dict[str, dict[str, str]] = {}
    id_column: str | None = None
    text_column: str = "text"
    label_columns: tuple[str, ...] = ("label",)
    split_column: str | None = None
    labels: dict[str, str] = {}
    attributes: dict[str, tuple[str, ...]] = {}
    votes_for: tuple[str, ...] = ()
    raters: int = 1
    hateful_from: str | None = None
    kept_out: tuple[str, ...] = ()
    finer: str | None = None


def dataset_names() -> list[str]:
    return list(bundled_configs("datasets"))


def suite_names() -> list[str]:
    """HateCheck in each language. These are for testing only."""
    return [name for name in dataset_names() if name.partition("-")[0] == "hatecheck"]


def read_entry(name: str) -> DatasetEntry:
    configs = bundled_configs("datasets")
    if name not in configs:
        raise HatekerasError(f"Unknown dataset {name!r}. {suggest(name, configs)}")
    return DatasetEntry.model_validate(parse_yaml(configs[name].read_bytes(), str(configs[name])))


def related_names(name: str) -> set[str]:
    """Returns the named datasets that have a file in common with `name`, itself among them."""

    def paths(each: str) -> set[str]:
        entry = read_entry(each)
        own = {form.path for forms in entry.splits.values() for form in forms}
        return own.union([each], *map(paths, entry.merge))

    own = paths(name) if name in dataset_names() else set()
    return {other for other in dataset_names() if paths(other) & own}


def availability(entry: DatasetEntry) -> Literal["present", "download", "request"]:
    """Says, offline, whether the dataset is present or must be downloaded or requested."""
    needs = {availability(read_entry(name)) for name in entry.merge}
    for split, forms in entry.splits.items():
        if not any(form.is_local for form in forms):
            if any(form.url for form in forms):
                needs.add("download")
            elif split not in entry.optional:
                needs.add("request")
    return "request" if "request" in needs else "download" if "download" in needs else "present"
