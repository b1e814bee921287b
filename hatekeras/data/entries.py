"""The schema of the YAML files in configs/datasets/, each of which describes a named dataset."""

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
        more: Further files with the same columns, or the other files that `layout` needs.
        layout: The name of a custom reader in `layouts.LAYOUTS`, for files that are not plain
            tables.
        labels: A file with the labels: one a line, or `id,label` lines.
        plain_lines: Whether each line is a text.
        no_quotes: Whether quotes are ordinary characters.
        rows: The accepted row counts, which validate a file whose checksum is unknown.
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
    """The description of one named dataset.

    Attributes:
        source: Where its authors publish it, or take requests for it.
        test_caveat: A caveat that applies when the published test split is used.
        splits: The formats in which each split is distributed, in order of preference. The key
            `all` is for a file that contains every row.
        optional: The splits that may be absent.
        bundled: A table that ships in configs/datasets/. It replaces `splits`.
        merge: Other datasets to pool, each with its class renamings. It replaces `splits`.
        label_columns: The columns whose values are concatenated to give a row's raw label.
        labels: The class for each raw label that is not already a class name.
        attributes: The columns with the vote counts for each attribute. The highest count is used,
            and an empty cell means that the row was not rated.
        votes_for: The values that count as a yes, if those columns contain words.
        raters: The number of raters of each row, which turns a vote count into a share.
        hateful_from: The attribute that decides the class if there are no `label_columns`. A row is
            hateful if its share is 0.5 or more.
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
    """Returns the names of the HateCheck suites, one a language, which are for testing only."""
    return [name for name in dataset_names() if name.partition("-")[0] == "hatecheck"]


def read_entry(name: str) -> DatasetEntry:
    configs = bundled_configs("datasets")
    if name not in configs:
        raise HatekerasError(f"Unknown dataset {name!r}. {suggest(name, configs)}")
    return DatasetEntry.model_validate(parse_yaml(configs[name].read_bytes(), str(configs[name])))


def related_names(name: str) -> set[str]:
    """Returns the named datasets that share a file with `name`, including `name` itself."""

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
    if "request" in needs:
        return "request"
    return "download" if "download" in needs else "present"
