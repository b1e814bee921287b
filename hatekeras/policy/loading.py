"""Reads a site's policy. A mistake is reported with its line and, for a typo, a suggestion."""

import hashlib
import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

import yaml
from pydantic import ValidationError

from hatekeras.errors import HatekerasError, quoted, suggest
from hatekeras.files.configs import explain_yaml_errors
from hatekeras.limits import MAX_POLICY_BYTES
from hatekeras.policy.decisions import DECISIONS
from hatekeras.policy.schema import (
    PolicySettings,
    SectionSettings,
    ThresholdSettings,
    WordSettings,
)
from hatekeras.policy.words import WordList, entries_of
from hatekeras.tasks import Task

PolicySource: TypeAlias = str | os.PathLike[str] | Mapping[str, Any] | None
# A `Location` is the path of keys and list indices that leads to a value in the policy.
Location = tuple[str | int, ...]

DEFAULT_NAME = "default"
_MAX_DEPTH = len(("sections", "kids", "words", "block", 0))


class Policy:
    """A site's thresholds and word lists, which override a model's own rules. It can be pickled.

    Args:
        origin: The name of the policy in error messages, such as its file's path.
        lines: The line number of each key in that file.

    Attributes:
        name: A short hash of the rules. The file's name and layout do not affect it.
        words: The word list of each section. The key None has the list for all other comments.
    """

    def __init__(
        self, tree: Any, origin: str = "The policy", lines: Mapping[Location, int] | None = None
    ) -> None:
        self._origin, self._lines = origin, lines or {}
        try:
            self.settings = PolicySettings.model_validate(tree)
        except ValidationError as error:
            raise self._mistake(*_explain(error)) from None
        self.name = _digest(self.settings)
        shared = entries_of(self.settings.words)
        self.words: dict[str | None, WordList] = {None: WordList(shared)}
        for name, section in self.settings.sections.items():
            own = entries_of(section.words)
            self.words[name] = WordList(shared | own) if own else self.words[None]

    @property
    def has_words(self) -> bool:
        return any(self.words.values())

    def check(self, task: Task) -> None:
        """Refuses a threshold for something that the model does not score."""
        parts: dict[Location, SectionSettings] = {(): self.settings}
        parts |= {("sections", name): each for name, each in self.settings.sections.items()}
        scored = ("hate", *task.attributes)
        for place, part in parts.items():
            for name in (name for name in part.thresholds if name not in scored):
                cause = f"the model does not score {quoted([name])}. {suggest(name, scored)}"
                raise self._mistake((*place, "thresholds", name), cause)

    def _mistake(self, location: Location, cause: str) -> HatekerasError:
        line = f", line {self._lines[location]}" if location in self._lines else ""
        return HatekerasError(f"{self._origin}{line}: {cause}")


def load_policy(source: PolicySource) -> Policy | None:
    """Loads a policy from a YAML file's path or from a dict. Returns None if `source` is None."""
    if source is None:
        return None
    if isinstance(source, Mapping):
        return Policy(dict(source))
    return parse_policy(read_policy(path := Path(source).expanduser()), str(path))


def read_policy(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_POLICY_BYTES + 1)
    except OSError as error:
        raise HatekerasError(
            f"Cannot read the policy {path}: {error.strerror}. Check the path. "
            "'hatekeras policy show MODEL' prints a file to start from."
        ) from error
    if len(content) > MAX_POLICY_BYTES:
        raise HatekerasError(
            f"{path} is over the limit of {MAX_POLICY_BYTES:,} bytes for a policy. Shorten it."
        )
    return content


def parse_policy(content: bytes, origin: str) -> Policy:
    """Parses a policy file. Values stay strings, so that YAML cannot turn `no` into False."""
    lines: dict[Location, int] = {}
    written = content.decode(errors="replace").splitlines()

    def refuse(node: yaml.Node, problem: str) -> yaml.YAMLError:
        return yaml.MarkedYAMLError(problem=problem, problem_mark=node.start_mark)

    def value_of(node: yaml.Node, location: Location) -> Any:
        lines.setdefault(location, node.start_mark.line + 1)
        if node.tag.startswith("!"):
            raise refuse(node, "put quotes around text that starts with !")
        if isinstance(node, yaml.ScalarNode):
            is_bare_entry = "words" in location[-3:-1] and not node.style and node.value
            if is_bare_entry and (advice := _quoting_mistake(node, written[node.end_mark.line])):
                raise refuse(node, advice)
            return node.value
        if len(location) == _MAX_DEPTH:
            # Stop descending here: no valid policy nests deeper, and a YAML alias could recurse for
            # ever. The empty list is a placeholder that the schema then rejects with a clear
            # message.
            return []
        if isinstance(node, yaml.SequenceNode):
            return [value_of(each, (*location, at)) for at, each in enumerate(node.value)]
        mapping = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise refuse(key, "a key must be text")
            if key.value in mapping:
                raise refuse(key, f"{key.value!r} appears twice, so join the two")
            lines[(*location, key.value)] = key.start_mark.line + 1
            mapping[key.value] = value_of(value, (*location, key.value))
        return mapping

    with explain_yaml_errors(origin):
        root = yaml.compose(content, yaml.BaseLoader)
        tree = root and value_of(root, ())
    return Policy(tree or {}, origin, lines)


def _quoting_mistake(entry: yaml.ScalarNode, line: str) -> str | None:
    """Returns advice if YAML has probably misread an unquoted list entry, and otherwise None."""
    if entry.value.startswith(tuple("“‘„«")):
        return "use straight quotes, or none"
    if entry.start_mark.line != entry.end_mark.line:
        return "this entry runs into the next line, so indent the two alike"
    if ", " in entry.value:
        return "give each entry a line of its own, or put quotes around a phrase with a comma"
    if re.match(r" #\w", line[entry.end_mark.column :]):
        return "put quotes around an entry with a #, or a space after the # of a comment"
    return None


def _explain(error: ValidationError) -> tuple[Location, str]:
    mistake = error.errors()[0]
    location = mistake["loc"]
    key = ".".join(part for part in location if isinstance(part, str)) or "a policy"
    match mistake["type"]:
        case "extra_forbidden":
            name = str(location[-1])
            return (
                location,
                f"unknown key {quoted([name])}. {suggest(name, _keys_beside(location))}",
            )
        case "literal_error":
            value = str(mistake["input"])
            return location, f"{key} cannot be {quoted([value])}. {suggest(value, DECISIONS)}"
        case "value_error":
            return location, f"{key} {mistake['ctx']['error']}."
    return location, f"{key} takes lines of the form 'key: value'. docs/policy.md has an example."


def _keys_beside(location: Location) -> list[str]:
    """Returns the keys that are valid where an unknown key was found."""
    is_in_section = location[0] == "sections" and len(location) > 1
    match location[2:-1] if is_in_section else location[:-1]:
        case ("words",):
            return list(WordSettings.model_fields)
        case ("thresholds", _):
            return list(ThresholdSettings.model_fields)
    return list((SectionSettings if is_in_section else PolicySettings).model_fields)


def _digest(settings: PolicySettings) -> str:
    def in_order(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: in_order(value[key]) for key in sorted(value)}
        return sorted(set(value)) if isinstance(value, tuple) else value

    rules = in_order(settings.model_dump(exclude_defaults=True))
    return hashlib.sha256(json.dumps(rules).encode()).hexdigest()[:8] if rules else DEFAULT_NAME
