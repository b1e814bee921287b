"""Loads `configs/exports.yaml`, which describes the export formats of known sites and apps."""

import functools
import re
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict

from hatekeras.files.configs import CONFIGS, parse_yaml
from hatekeras.files.tables.columns import name_key

Keys = Annotated[frozenset[str], AfterValidator(lambda keys: frozenset(map(name_key, keys)))]


class _Entry(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class RecordLayout(_Entry):
    """How to recognise and read one site's records. `configs/exports.yaml` explains each field."""

    name: str = ""
    has: tuple[tuple[str, ...], ...] = ((),)
    at: str = ""
    is_post: bool = False
    text: tuple[str, ...] = ()
    unless: dict[str, tuple[str, ...]] = {}
    id: tuple[str, ...] = ()
    author: tuple[str, ...] = ()
    time: tuple[str, ...] = ()
    parent: tuple[str, ...] = ()
    thread: tuple[str, ...] = ()
    parent_id: re.Pattern[str] | None = None
    is_utf8_as_latin1: bool = False


class ChatLayout(_Entry):
    """A chat app's text export. `line` is a regular expression for the start of a message."""

    name: str
    line: str


class NotTexts(_Entry):
    """A kind of text file, such as HTML or a log, whose lines must not be scored as comments."""

    name: str
    start: str | None = None
    suffixes: tuple[str, ...] = ()
    line: str | None = None


class ExportLayouts(_Entry):
    fields: dict[str, tuple[str, ...]]
    names_of_objects: dict[str, tuple[str, ...]]
    comment_lists: re.Pattern[str]
    lists_of_texts: Keys
    passed_over: Keys
    passed_over_in_comments: Keys
    records: tuple[RecordLayout, ...]
    chats: tuple[ChatLayout, ...]
    chat_parts: dict[str, str]
    not_texts: tuple[NotTexts, ...]


@functools.cache
def export_layouts() -> ExportLayouts:
    path = CONFIGS / "exports.yaml"
    return ExportLayouts(**parse_yaml(path.read_bytes(), str(path)))
