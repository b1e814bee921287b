"""Turns a recipe's validation error into a message that suggests the closest valid name."""

import difflib
import re
from typing import Any, get_args

from pydantic import ValidationError

from hatekeras.errors import suggest
from hatekeras.recipes.schema import Recipe, Settings

# The loader consumes these keys, so only their misspellings reach the schema.
_LOADER_KEYS = ("extends", "paper")


def explain_mistake(error: ValidationError, tree: dict[Any, Any]) -> str:
    """Describes the first mistake in `tree`, the raw settings that raised `error`."""
    # A misspelt key also causes a "missing" error, but the misspelling is the one to report.
    mistake = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
    location = [str(part) for part in mistake["loc"]]
    if location[0] == "head":
        del location[1:2]  # pydantic puts the head's type in the path
    setting, value, context = ".".join(location), mistake["input"], mistake.get("ctx", {})

    match mistake["type"]:
        case "extra_forbidden":
            while isinstance(value, dict) and value:
                key, value = next(iter(value.items()))
                setting += f".{key}"
            return f"unknown setting {setting!r}. {_suggest_setting(setting, tree)}"
        case "literal_error" if setting == "format_version":
            return f"its format_version is {value!r}, and this release reads 1. Upgrade hatekeras."
        case "literal_error":
            choices = re.findall(r"'(\w+)'", context["expected"])
            return f"{setting} cannot be {value!r}. {suggest(str(value), choices)}"
        case "union_tag_invalid":
            choices = re.findall(r"'(\w+)'", context["expected_tags"])
            tag = context["tag"]
            return f"{setting}.type cannot be {tag!r}. {suggest(tag, choices)}"
        case "missing":
            return f"{setting} is missing. Add it, or start the file with 'extends: bert_cnn'."
        case "tuple_type":
            return f"{setting} is {value!r}, but takes a list, such as [{value}]."
        case "model_type" | "model_attributes_type":
            example = {"encoder": "source", "head": "type"}.get(setting, "NAME")
            return f"{setting} is {value!r}, but is a section. Set {setting}.{example} instead."
        case "value_error":
            return f"{setting}: {context['error']}."
    return f"{setting} is {value!r}, but {mistake['msg'].replace('Input', 'it', 1)}."


def _suggest_setting(setting: str, tree: dict[Any, Any]) -> str:
    known = setting_names(tree)
    section, _, leaf = setting.rpartition(".")
    by_leaf = {name.rpartition(".")[2]: name for name in known}
    siblings = {name.rpartition(".")[2]: name for name in known if name.startswith(f"{section}.")}
    # Look for a misspelt key in this section first, then for a key put in the wrong section.
    for candidates in (siblings, by_leaf):
        if nearest := difflib.get_close_matches(leaf.lower(), candidates, n=1):
            in_section = [name for name in known if name.endswith(nearest[0])]
            best = difflib.get_close_matches(setting, in_section, n=1, cutoff=0)
            return f"Did you mean '{best[0]}'?"
    if siblings:
        return f"The settings of '{section}' are: {', '.join(siblings)}."
    return suggest(setting.partition(".")[0], [*Recipe.model_fields, *_LOADER_KEYS])


def setting_names(tree: dict[Any, Any]) -> list[str]:
    """Lists every valid dotted setting name, given the section types that `tree` selects."""
    names = list(_LOADER_KEYS)
    for section, field in Recipe.model_fields.items():
        variants = [
            variant
            for variant in get_args(field.annotation) or [field.annotation]
            if isinstance(variant, type) and issubclass(variant, Settings)
        ]
        if len(variants) > 1 and isinstance(tree.get(section), dict):
            chosen = tree[section].get("type")
            variants = [v for v in variants if v.model_fields["type"].default == chosen]
        names += [f"{section}.{key}" for variant in variants for key in variant.model_fields]
    return names
